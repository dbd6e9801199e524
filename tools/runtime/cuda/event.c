// SPDX-License-Identifier: MIT
#include "runtime/cuda/event.h"

#include <search.h>
#include <stdlib.h>

#include "runtime/common/pool.h"
#include "runtime/cuda/graph/capture.h"
#include "runtime/cuda/ipc/event.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/stream.h"

#define NS_PER_MS 1e6
#define KNOWN_FLAGS \
	(cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess)

struct timestamp {
	struct command command;
	struct allocation ns;
};

/* The same events, as a tree to check handles and as a list. */
static void *events;
static LIST_HEAD(, CUevent_st) event_list;

cudaError_t event_check(cudaEvent_t event)
{
	return tfind(event, &events, compare_handles) ?
		       cudaSuccess :
		       cudaErrorInvalidResourceHandle;
}

static void free_event(cudaEvent_t event)
{
	tdelete(event, &events, compare_handles);
	LIST_REMOVE(event, link);
	command_put(event->record);
	node_set_clear(&event->captured);
	shared_event_put(event->shared);
	free(event);
}

void events_clear(void)
{
	for (cudaEvent_t e = LIST_FIRST(&event_list), next; e; e = next) {
		next = LIST_NEXT(e, link);
		if (e->context == context)
			free_event(e);
	}
}

cudaError_t event_create(cudaEvent_t *result, unsigned int flags,
			 struct shared_event *shared)
{
	cudaEvent_t event = calloc(1, sizeof(*event));

	if (!event || !tsearch(event, &events, compare_handles)) {
		shared_event_put(shared);
		free(event);
		return cudaErrorMemoryAllocation;
	}
	LIST_INSERT_HEAD(&event_list, event, link);
	event->context = context;
	event->flags = flags;
	event->shared = shared;
	*result = event;
	return cudaSuccess;
}

static cudaError_t create(cudaEvent_t *result, unsigned int flags)
{
	struct shared_event *shared = NULL;
	cudaError_t error = cudaSuccess;

	if (!result || flags & ~KNOWN_FLAGS)
		return cudaErrorInvalidValue;
	if (flags & cudaEventInterprocess)
		error = flags & cudaEventDisableTiming ?
				shared_event_create(&shared) :
				cudaErrorInvalidValue;
	return error ?: event_create(result, flags, shared);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags)
{
	return LOCKED(create(event, flags));
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
	return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
	cudaError_t error = cuda_enter() ?: event_check(event);

	if (!error)
		free_event(event);
	return cuda_leave(error);
}

static int submit_timestamp(struct command *command, struct gpu_queue *queue,
			    uint32_t launch_flags)
{
	return gpu_queue_timestamp(queue,
				   ((struct timestamp *)command)->ns.address);
}

static void release_timestamp(struct command *command)
{
	pool_free(&((struct timestamp *)command)->ns);
}

static cudaError_t add_record(cudaEvent_t event, cudaStream_t stream)
{
	static const struct command_type type = {
		.submit = submit_timestamp,
		.release = release_timestamp,
		.follows = true,
	};
	struct timestamp *t;

	if (event->shared)
		return shared_event_record(event->shared, stream);
	if (event->flags & cudaEventDisableTiming)
		return stream_follow(stream, NULL, 0);
	t = command_new(&event->context->queues, &type, sizeof(*t));
	if (!t || pool_allocate(sizeof(int64_t), MEMORY_HOST, &t->ns)) {
		free(t);
		return cudaErrorMemoryAllocation;
	}
	return stream_add(stream, &t->command);
}

cudaError_t event_record(cudaEvent_t event, cudaStream_t stream)
{
	cudaError_t error = add_record(event, stream);

	if (error)
		return error;
	command_put(event->record);
	event->record = command_get(stream->last);
	event->frees = memory_pools_frees_of(stream);
	event->capture_id = 0;
	return cudaSuccess;
}

static cudaError_t record(cudaEvent_t event, cudaStream_t stream,
			  unsigned int flags)
{
	const struct work work = { cudaGraphNodeTypeEventRecord,
				   .event = event };

	if (flags & ~cudaEventRecordExternal)
		return cudaErrorInvalidValue;
	if (stream->capturing)
		return flags ? capture_add(stream, &work) :
			       capture_record(stream, event);
	return flags ? cudaErrorIllegalState : event_record(event, stream);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream,
				     unsigned int flags)
{
	return LOCKED(event_check(event)	   ?:
			      stream_find(&stream) ?:
			      record(event, stream, flags));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
	return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}

/* Before a call that asks whether the event has happened. */
static cudaError_t check_observable(cudaEvent_t event)
{
	return event_check(event)		  ?:
		       capture_check_event(event) ?:
						    capture_check_unsafe();
}

static cudaError_t synchronize(cudaEvent_t event)
{
	context = event->context;
	if (!event->shared)
		return stream_wait_for(event->record);
	shared_event_synchronize(event->shared);
	queues_poll(&context->queues);
	return stream_wait_for(NULL);
}

static cudaError_t query(cudaEvent_t event)
{
	if (event->shared ? !shared_event_is_done(event->shared) :
			    !command_is_done(event->record))
		return queues_poll(&context->queues) ?: cudaErrorNotReady;
	context = event->context;
	return stream_wait_for(NULL);
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
	return LOCKED(check_observable(event) ?: query(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
	return LOCKED(check_observable(event)	 ?:
			      synchronize(event) ?:
						   memory_pools_settle());
}

static cudaError_t read_time(cudaEvent_t event, int64_t *ns)
{
	cudaError_t error = event_check(event) ?: capture_check_event(event);

	if (error)
		return error;
	if (!event->record || event->flags & cudaEventDisableTiming)
		return cudaErrorInvalidResourceHandle;
	if (!command_is_done(event->record))
		return cudaErrorNotReady;
	*ns = *(int64_t *)((struct timestamp *)event->record)->ns.cpu;
	return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
	int64_t start_ns = 0, end_ns = 0;
	cudaError_t error;

	if (!ms)
		return cuda_result(cudaErrorInvalidValue);
	error = LOCKED(read_time(start, &start_ns) ?: read_time(end, &end_ns));
	if (!error)
		*ms = (float)((double)(end_ns - start_ns) / NS_PER_MS);
	return error;
}

cudaError_t event_wait(cudaEvent_t event, cudaStream_t stream)
{
	cudaError_t error;

	if (event->capture_id)
		return cudaErrorCapturedEvent;
	if (event->shared)
		return shared_event_wait(event->shared, stream);
	error = stream_follow(stream, &event->record, 1);
	if (!error)
		memory_pools_follow(stream, event->frees);
	return error;
}

static cudaError_t wait_for_event(cudaStream_t stream, cudaEvent_t event,
				  unsigned int flags)
{
	const struct work work = { cudaGraphNodeTypeWaitEvent, .event = event };

	if (flags & ~cudaEventWaitExternal)
		return cudaErrorInvalidValue;
	if (flags)
		return stream->capturing ? capture_add(stream, &work) :
					   cudaErrorIllegalState;
	if (stream->capturing || event->capture_id)
		return capture_wait(stream, event);
	return event_wait(event, stream);
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
				unsigned int flags)
{
	return LOCKED(event_check(event)	   ?:
			      stream_find(&stream) ?:
			      wait_for_event(stream, event, flags));
}
