// SPDX-License-Identifier: MIT
/*
 * A command that nothing holds back is run by the thread that adds it. The
 * others wait in their stream, which has a thread of its own while any does.
 */
#include "runtime/cuda/stream.h"

#include <errno.h>
#include <stdlib.h>

#include "runtime/cuda/event.h"
#include "runtime/cuda/graph/capture.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/output.h"

#define GREATEST_PRIORITY (-5)

struct callback {
	struct command command;
	cudaStream_t handle;
	cudaStreamCallback_t with_status;
	cudaHostFn_t plain;
	void *data;
};

__thread bool default_is_per_thread;

static LIST_HEAD(, CUstream_st) streams;
static __thread char thread_mark;
static pthread_cond_t thread_ended = PTHREAD_COND_INITIALIZER;

static const struct command_type mark_type;

static void free_stream(cudaStream_t stream)
{
	capture_forget_stream(stream);
	LIST_REMOVE(stream, link);
	command_put(stream->last);
	free(stream);
}

static void free_destroyed_streams(void)
{
	for (cudaStream_t s = LIST_FIRST(&streams), next; s; s = next) {
		next = LIST_NEXT(s, link);
		if (s->is_destroyed && !s->has_thread &&
		    command_is_done(s->last))
			free_stream(s);
	}
}

static unsigned int most_queues(void)
{
	const char *chosen = getenv("CUDA_DEVICE_MAX_CONNECTIONS");
	unsigned long count = chosen ? strtoul(chosen, NULL, 10) : 0;

	return count && count < runtime.chip->hardware_queues ?
		       count :
		       runtime.chip->hardware_queues;
}

static cudaError_t acquire_queue(cudaStream_t stream, int priority)
{
	int error = queue_acquire(&context->queues, -priority, most_queues(),
				  &stream->queue);

	return error == -EACCES ? cudaErrorNotPermitted :
				  cuda_from_errno(error);
}

/* CUDA moves a priority that is out of range to the nearest that is not. */
static cudaError_t create(cudaStream_t *result, unsigned int flags,
			  int priority)
{
	static uint64_t last_id;
	cudaStream_t stream = calloc(1, sizeof(*stream));
	cudaError_t error = cudaSuccess;

	if (!stream)
		return cudaErrorMemoryAllocation;
	free_destroyed_streams();
	if (priority < GREATEST_PRIORITY)
		priority = GREATEST_PRIORITY;
	if (priority < 0 && runtime.chip->hardware_queues > 1 &&
	    !acquire_queue(stream, priority))
		stream->priority = priority;
	else
		error = acquire_queue(stream, 0);
	if (error) {
		free(stream);
		return error;
	}
	stream->id = ++last_id;
	stream->context = context;
	stream->flags = flags;
	STAILQ_INIT(&stream->held);
	LIST_INSERT_HEAD(&streams, stream, link);
	*result = stream;
	return cudaSuccess;
}

static cudaError_t need_default_stream(void)
{
	return context->default_stream ? cudaSuccess :
					 create(&context->default_stream, 0, 0);
}

static void mark_destroyed(cudaStream_t stream)
{
	for (int n = 0; n < MAX_BRANCHES; n++)
		if (stream->branches[n])
			mark_destroyed(stream->branches[n]);
	capture_forget_stream(stream);
	stream->thread = NULL;
	stream->is_destroyed = true;
	stream->queue->streams--;
}

static void destroy_thread_streams(void *mark)
{
	cudaStream_t stream;

	pthread_mutex_lock(&runtime.lock);
	LIST_FOREACH(stream, &streams, link)
		if (stream->thread == mark)
			mark_destroyed(stream);
	pthread_mutex_unlock(&runtime.lock);
}

static cudaError_t find_thread_stream(cudaStream_t *result)
{
	static pthread_key_t at_exit;
	static bool has_key;
	cudaError_t error;

	LIST_FOREACH(*result, &streams, link)
		if ((*result)->thread == &thread_mark &&
		    (*result)->context == context)
			return cudaSuccess;
	has_key = has_key ||
		  !pthread_key_create(&at_exit, destroy_thread_streams);
	if (!has_key || pthread_setspecific(at_exit, &thread_mark))
		return cudaErrorOperatingSystem;
	error = create(result, 0, 0);
	if (!error)
		(*result)->thread = &thread_mark;
	return error;
}

cudaError_t stream_find(cudaStream_t *handle)
{
	cudaError_t error = need_default_stream();
	cudaStream_t stream;

	if (error)
		return error;
	if (*handle == cudaStreamPerThread ||
	    (!*handle && default_is_per_thread))
		return find_thread_stream(handle);
	if (!*handle || *handle == cudaStreamLegacy) {
		*handle = context->default_stream;
		return cudaSuccess;
	}
	LIST_FOREACH(stream, &streams, link)
		if (stream == *handle && !stream->is_destroyed)
			return cudaSuccess;
	return cudaErrorInvalidResourceHandle;
}

cudaError_t stream_enter(cudaStream_t *handle)
{
	cudaError_t error = stream_find(handle);

	if (!error)
		context = (*handle)->context;
	error = error ?: capture_check_stream(*handle);
	return error ?: (cudaError_t)context->queues.failure;
}

cudaError_t stream_branch(cudaStream_t stream, unsigned int number,
			  cudaStream_t *branch)
{
	cudaError_t error = cudaSuccess;

	if (number && !stream->branches[number])
		error = create(&stream->branches[number], cudaStreamNonBlocking,
			       stream->priority);
	*branch = number ? stream->branches[number] : stream;
	return error;
}

/*
 * A command waits for the one before it in its stream. CUDA also makes the
 * default stream and the blocking streams wait for each other. With a NULL
 * stream, it waits for all of the context's.
 */
static cudaError_t add_needs(cudaStream_t stream, struct command *command)
{
	int error = 0;
	cudaStream_t other;

	if (stream && stream != context->default_stream) {
		if (!stream->flags)
			error = command_need(command,
					     context->default_stream->last);
		return cuda_from_errno(
			error ?: command_need(command, stream->last));
	}
	LIST_FOREACH(other, &streams, link)
		if (!error && other->context == context &&
		    (!stream || !other->flags))
			error = command_need(command, other->last);
	return cuda_from_errno(error);
}

static void *run_held_commands(void *argument)
{
	cudaStream_t stream = argument;
	struct command *command;

	pthread_mutex_lock(&runtime.lock);
	while ((command = STAILQ_FIRST(&stream->held))) {
		command_wait_to_run(command);
		STAILQ_REMOVE_HEAD(&stream->held, link);
		command_run(command, stream->queue);
		command_put(command);
	}
	stream->has_thread = false;
	pthread_cond_broadcast(&thread_ended);
	pthread_mutex_unlock(&runtime.lock);
	return NULL;
}

static cudaError_t need_thread(cudaStream_t stream)
{
	pthread_t thread;

	if (stream->has_thread)
		return cudaSuccess;
	if (pthread_create(&thread, NULL, run_held_commands, stream))
		return cudaErrorOperatingSystem;
	pthread_detach(thread);
	stream->has_thread = true;
	return cudaSuccess;
}

cudaError_t stream_add(cudaStream_t stream, struct command *command)
{
	cudaError_t error = stream_enter(&stream);
	bool is_held;

	/* A kernel or an event is of one context, but a callback works for any. */
	if (!error && command->type->submit &&
	    command->group != &context->queues)
		error = cudaErrorInvalidResourceHandle;
	command->group = &context->queues;
	error = error ?: add_needs(stream, command);
	is_held = !error && (stream->has_thread || command->type->perform ||
			     command_obstacle(command));
	if (is_held)
		error = need_thread(stream);
	if (error) {
		command->state = COMMAND_DONE;
		command_put(command);
		return error;
	}
	command_put(stream->last);
	stream->last = command_get(command);
	if (is_held) {
		STAILQ_INSERT_TAIL(&stream->held, command, link);
	} else {
		command_run(command, stream->queue);
		command_put(command);
	}
	return context->queues.failure;
}

cudaError_t stream_add_copy(cudaStream_t stream, struct command *command,
			    unsigned int engine)
{
	cudaError_t error = stream_enter(&stream);

	error = error ?:
			cuda_from_errno(queue_for_copy(stream->queue, engine,
						       &command->queue));
	if (!error)
		return stream_add(stream, command);
	command->state = COMMAND_DONE;
	command_put(command);
	return error;
}

cudaError_t stream_follow(cudaStream_t stream, struct command *const *earlier,
			  size_t count)
{
	struct command *mark =
		command_new(&context->queues, &mark_type, sizeof(*mark));
	int error = mark ? 0 : -ENOMEM;

	for (size_t n = 0; n < count && !error; n++)
		error = command_need(mark, earlier[n]);
	if (!error)
		return stream_add(stream, mark);
	command_put(mark);
	return cudaErrorMemoryAllocation;
}

cudaError_t stream_wait_for(struct command *command)
{
	cudaError_t error = command_wait(&context->queues, command);

	output_flush(context);
	return error;
}

static cudaError_t wait_for_needs(cudaStream_t stream)
{
	struct command *mark =
		command_new(&context->queues, &mark_type, sizeof(*mark));
	cudaError_t error = mark ? add_needs(stream, mark) :
				   cudaErrorMemoryAllocation;

	for (size_t n = 0; !error && n < mark->need_count; n++)
		error = command_wait(&context->queues, mark->needs[n]);
	command_put(mark);
	return error ?: stream_wait_for(NULL);
}

cudaError_t stream_wait(cudaStream_t stream)
{
	return stream_enter(&stream) ?: wait_for_needs(stream);
}

static bool has_work_ahead(cudaStream_t stream)
{
	cudaStream_t legacy = stream->context->default_stream, other;

	if (stream != legacy)
		return !command_is_done(stream->last) ||
		       (!stream->flags && !command_is_done(legacy->last));
	LIST_FOREACH(other, &streams, link)
		if (other->context == stream->context && !other->flags &&
		    !command_is_done(other->last))
			return true;
	return false;
}

bool stream_is_busy(cudaStream_t stream)
{
	return !stream_find(&stream) && has_work_ahead(stream);
}

cudaError_t streams_wait_all(void)
{
	return wait_for_needs(NULL);
}

bool streams_are_idle(void)
{
	cudaStream_t stream;

	LIST_FOREACH(stream, &streams, link)
		if (stream->context == context &&
		    !command_is_done(stream->last))
			return false;
	return true;
}

static cudaStream_t first_of_context(void)
{
	cudaStream_t stream = LIST_FIRST(&streams);

	while (stream && stream->context != context)
		stream = LIST_NEXT(stream, link);
	return stream;
}

void streams_clear(void)
{
	cudaStream_t stream;

	/* A stream's thread does not look at the other streams. */
	while ((stream = first_of_context())) {
		if (stream->has_thread)
			pthread_cond_wait(&thread_ended, &runtime.lock);
		else
			free_stream(stream);
	}
	context->default_stream = NULL;
	events_clear();
	queues_clear(&context->queues);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream,
					 unsigned int flags, int priority)
{
	if (!stream || flags & ~cudaStreamNonBlocking)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(need_default_stream() ?: create(stream, flags, priority));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags)
{
	return cudaStreamCreateWithPriority(stream, flags, 0);
}

cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
	return cudaStreamCreateWithPriority(stream, cudaStreamDefault, 0);
}

static cudaError_t destroy(cudaStream_t stream)
{
	if (stream == stream->context->default_stream || stream->thread)
		return cudaErrorInvalidResourceHandle;
	mark_destroyed(stream);
	return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
	return LOCKED(stream_find(&stream) ?: destroy(stream));
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned int *flags)
{
	cudaError_t error = cuda_enter() ?: stream_find(&stream);

	if (!error && flags)
		*flags = stream->flags;
	return cuda_leave(flags ? error : cudaErrorInvalidValue);
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
	cudaError_t error = cuda_enter() ?: stream_find(&stream);

	if (!error && priority)
		*priority = stream->priority;
	return cuda_leave(priority ? error : cudaErrorInvalidValue);
}

/* Whether the process may have the higher ones shows only in trying. */
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest)
{
	cudaStream_t trial = NULL;
	cudaError_t error = cuda_enter() ?: need_default_stream();

	error = error ?: create(&trial, 0, GREATEST_PRIORITY);
	if (error)
		return cuda_leave(error);
	if (least)
		*least = 0;
	if (greatest)
		*greatest = trial->priority;
	return cuda_leave(destroy(trial));
}

static cudaError_t query(cudaStream_t stream)
{
	if (has_work_ahead(stream))
		return queues_poll(&context->queues) ?: cudaErrorNotReady;
	return stream_wait_for(NULL);
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
	return LOCKED(stream_enter(&stream) ?: query(stream));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
	return LOCKED(stream_wait(stream) ?: memory_pools_settle());
}

static void call_back(struct command *command, int status)
{
	const struct callback *c = (struct callback *)command;

	if (c->with_status)
		c->with_status(c->handle, status, c->data);
	else if (!status)
		c->plain(c->data);
}

static cudaError_t add_callback(struct callback model)
{
	static const struct command_type type = { .perform = call_back,
						  .calls_back = true };
	struct callback *c;

	if (!model.with_status && !model.plain)
		return cudaErrorInvalidValue;
	c = command_new(&context->queues, &type, sizeof(*c));
	if (!c)
		return cudaErrorMemoryAllocation;
	model.command = c->command;
	*c = model;
	return stream_add(c->handle, &c->command);
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream,
				  cudaStreamCallback_t callback, void *data,
				  unsigned int flags)
{
	if (flags)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(add_callback((struct callback){
		.handle = stream, .with_status = callback, .data = data }));
}

cudaError_t stream_call(cudaStream_t stream, cudaHostFn_t function, void *data)
{
	const struct work work = { cudaGraphNodeTypeHost,
				   .host = { function, data } };

	if (is_capturing(&stream))
		return capture_add(stream, &work);
	return add_callback((struct callback){
		.handle = stream, .plain = function, .data = data });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function,
			       void *data)
{
	return LOCKED(stream_call(stream, function, data));
}
