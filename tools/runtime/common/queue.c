// SPDX-License-Identifier: MIT
/*
 * A hardware queue keeps its own commands in order, and waits on the device for
 * those of its group's other queues. What must follow a command of the CPU's, or
 * of another group's, which might fail, is held back until that has ended.
 */
#include "runtime/common/queue.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

/* How long a wait may overlook the failure of another queue. */
#define POLL_NS 10000000

static LIST_HEAD(, queue) queues;
/* Signalled when a held command has been run, or a group has failed. */
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
/* Signalled when the last thread that waits on a queue has woken. */
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;

void *command_new(struct queue_group *group, const struct command_type *type,
		  size_t bytes)
{
	struct command *command = calloc(1, bytes);

	if (command)
		*command = (struct command){ type, 1, group };
	return command;
}

struct command *command_get(struct command *command)
{
	if (command)
		command->references++;
	return command;
}

static void drop_needs(struct command *command)
{
	while (command->need_count)
		command_put(command->needs[--command->need_count]);
	free(command->needs);
	command->needs = NULL;
}

void command_put(struct command *command)
{
	if (!command || --command->references)
		return;
	if (command->type->release)
		command->type->release(command);
	drop_needs(command);
	free(command);
}

static void retire(struct queue *queue, uint64_t job)
{
	struct command *first;

	while ((first = STAILQ_FIRST(&queue->submitted)) && first->job <= job) {
		STAILQ_REMOVE_HEAD(&queue->submitted, link);
		first->state = COMMAND_DONE;
		command_put(first);
	}
}

bool command_is_done(struct command *command)
{
	if (!command || command->state == COMMAND_DONE ||
	    command->group->failure)
		return true;
	return command->state == COMMAND_SUBMITTED &&
	       command->job <= gpu_queue_ended_job(command->queue->gpu);
}

int command_need(struct command *command, struct command *earlier)
{
	struct command **grown;

	if (command_is_done(earlier))
		return 0;
	grown = reallocarray(command->needs, command->need_count + 1,
			     sizeof(struct command *));
	if (!grown)
		return -ENOMEM;
	command->needs = grown;
	command->needs[command->need_count++] = command_get(earlier);
	return 0;
}

/* gpu_error() has the cause. */
static void fail(struct queue *queue)
{
	struct queue_group *group = queue->group;

	if (group->failure)
		return;
	gpu_check_note(runtime.device, GPU_CHECK_FAULT, 0, 0);
	group->flush(group);
	group->failure = group->diagnose(group, queue->gpu);
	pthread_cond_broadcast(&progress);
}

int queues_poll(struct queue_group *group)
{
	struct queue *queue;

	LIST_FOREACH(queue, &queues, link) {
		int error;

		retire(queue, gpu_queue_ended_job(queue->gpu));
		if (STAILQ_EMPTY(&queue->submitted))
			continue;
		error = gpu_queue_wait(queue->gpu, 0);
		if (error && error != -ETIME)
			fail(queue);
	}
	return group->failure;
}

static void sleep_on_job(struct queue_group *group, struct queue *queue,
			 uint64_t job)
{
	bool polls = group->polls;
	int error;

	queue->sleepers++;
	pthread_mutex_unlock(&runtime.lock);
	error = (polls ? gpu_queue_poll_job : gpu_queue_wait_job)(queue->gpu,
								  job, POLL_NS);
	pthread_mutex_lock(&runtime.lock);
	if (!--queue->sleepers)
		pthread_cond_broadcast(&woken);
	if (error == -ETIME) {
		group->flush(group);
		queues_poll(group);
	} else if (error) {
		fail(queue);
	}
}

int command_wait(struct queue_group *group, struct command *command)
{
	command_get(command);
	while (!group->failure && !command_is_done(command)) {
		if (command->state == COMMAND_HELD)
			pthread_cond_wait(&progress, &runtime.lock);
		else
			sleep_on_job(group, command->queue, command->job);
	}
	command_put(command);
	return group->failure;
}

static bool device_can_order(const struct command *command,
			     const struct command *need)
{
	return !command->type->perform && need->group == command->group;
}

struct command *command_obstacle(struct command *command)
{
	for (size_t n = 0; n < command->need_count && !command->group->failure;
	     n++) {
		struct command *need = command->needs[n];

		/* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the command holds a reference */
		if (!command_is_done(need) &&
		    (need->state == COMMAND_HELD ||
		     !device_can_order(command, need)))
			return need;
	}
	return NULL;
}

void command_wait_to_run(struct command *command)
{
	struct command *obstacle;

	while ((obstacle = command_obstacle(command))) {
		if (obstacle->state == COMMAND_HELD)
			pthread_cond_wait(&progress, &runtime.lock);
		else
			command_wait(command->group, obstacle);
	}
}

/* The last job of a queue that a command has to wait for, or 0. */
static uint64_t needed_job(struct command *command, const struct queue *queue)
{
	uint64_t job = 0;

	for (size_t n = 0; n < command->need_count; n++) {
		struct command *need = command->needs[n];

		if (!command_is_done(need) && need->queue == queue &&
		    need->job > job)
			job = need->job;
	}
	return job;
}

/* The one queue that has all that a command waits for, or NULL. */
static struct queue *queue_of_needs(struct command *command)
{
	struct queue *queue = NULL;

	for (size_t n = 0; n < command->need_count; n++) {
		struct command *need = command->needs[n];

		if (command_is_done(need))
			continue;
		if (queue && need->queue != queue)
			return NULL;
		queue = need->queue;
	}
	return queue;
}

/* Behind another stream's work, a command would wait for more than it needs. */
static struct queue *choose_queue(struct command *command, struct queue *own)
{
	struct queue *ahead = queue_of_needs(command);

	if (ahead && !command->type->submit)
		return ahead;
	if (ahead && ahead->only_copies && command->type->follows &&
	    needed_job(command, ahead) == gpu_queue_last_job(ahead->gpu))
		return ahead;
	return command->queue ?: own;
}

/* Returns how many waits it has put into the queue's next job, or an error. */
static int add_waits(struct command *command, struct queue *queue)
{
	int count = 0;

	for (size_t n = 0; n < command->need_count; n++) {
		struct command *need = command->needs[n];
		int error;

		if (command_is_done(need) || need->queue == queue)
			continue;
		error = gpu_queue_after(queue->gpu, need->queue->gpu,
					need->job);
		if (error)
			return error;
		count++;
	}
	return count;
}

/*
 * A launch may overlap the ones before it in its queue if it needs none of
 * them. That costs the firmware work, so it is asked for only where streams may
 * have to share a queue.
 */
static uint32_t launch_flags(const struct queue *queue, uint64_t needed)
{
	if (queue->streams == 1 &&
	    runtime.chip->hardware_queues >= runtime.chip->concurrent_kernels)
		return 0;
	return needed < queue->barrier_job ? GPU_LAUNCH_EARLY : GPU_LAUNCH_OPEN;
}

static uint64_t unfinished_jobs(const struct queue *queue)
{
	return gpu_queue_last_job(queue->gpu) - gpu_queue_ended_job(queue->gpu);
}

static bool is_near_job_limit(void)
{
	const struct queue *queue;
	uint64_t jobs = 0;

	LIST_FOREACH(queue, &queues, link)
		jobs += unfinished_jobs(queue);
	return jobs >= runtime.max_jobs - runtime.max_jobs / 8;
}

/*
 * At the limit libgpu would wait too, but for ever if the queue is waiting for
 * another that has failed.
 */
static void make_room(struct queue *queue)
{
	uint64_t job =
		gpu_queue_last_job(queue->gpu) - unfinished_jobs(queue) / 2;

	while (is_near_job_limit() &&
	       gpu_queue_wait_job(queue->gpu, job, POLL_NS) == -ETIME)
		if (queues_poll(queue->group))
			break;
}

static void submit(struct command *command, struct queue *queue)
{
	uint64_t job = needed_job(command, queue);
	uint32_t flags = launch_flags(queue, job);
	int waits = add_waits(command, queue), error = MIN(waits, 0);

	retire(queue, gpu_queue_ended_job(queue->gpu));
	if (!error && command->type->submit)
		error = command->type->submit(command, queue->gpu, flags);
	else if (waits > 0)
		error = gpu_queue_begin(queue->gpu) ?:
				gpu_queue_submit(queue->gpu);
	if (error)
		fail(queue);
	if (command->type->submit || waits)
		job = gpu_queue_last_job(queue->gpu);
	if (command->type->overlaps && flags != GPU_LAUNCH_EARLY)
		queue->barrier_job = job;
	if (!job || queue->group->failure)
		return;
	command->state = COMMAND_SUBMITTED;
	command->queue = queue;
	command->job = job;
	command_get(command);
	STAILQ_INSERT_TAIL(&queue->submitted, command, link);
}

void command_run(struct command *command, struct queue *queue)
{
	struct queue_group *group = command->group;
	int failure = group->failure;

	if (command->type->perform) {
		if (command->type->calls_back)
			group->flush(group);
		pthread_mutex_unlock(&runtime.lock);
		command->type->perform(command, failure);
		pthread_mutex_lock(&runtime.lock);
	} else if (!failure) {
		queue = choose_queue(command, queue);
		make_room(queue);
		if (!group->failure)
			submit(command, queue);
	}
	if (command->state == COMMAND_HELD)
		command->state = COMMAND_DONE;
	drop_needs(command);
	pthread_cond_broadcast(&progress);
}

static int add_queue(struct queue_group *group, unsigned int priority,
		     uint32_t flags, struct queue **added)
{
	const struct gpu_queue_options options = { GPU_QUEUE_LONG_RUNNING |
						   flags };
	struct queue *queue = calloc(1, sizeof(*queue));
	int error = queue ? gpu_queue_create(runtime.device, &options,
					     &queue->gpu) :
			    -ENOMEM;

	if (!error && priority)
		error = gpu_queue_set_priority(queue->gpu, GPU_PRIORITY_HIGH,
					       priority - 1);
	if (error) {
		gpu_queue_destroy(queue ? queue->gpu : NULL);
		free(queue);
		return error;
	}
	queue->group = group;
	queue->priority = priority;
	queue->only_copies = flags & GPU_QUEUE_COPY;
	STAILQ_INIT(&queue->submitted);
	LIST_INSERT_HEAD(&queues, queue, link);
	*added = queue;
	return 0;
}

int queue_create(struct queue_group *group, struct queue **result)
{
	return add_queue(group, 0, 0, result);
}

void queue_destroy(struct queue *queue)
{
	gpu_queue_destroy(queue->gpu);
	retire(queue, UINT64_MAX);
	LIST_REMOVE(queue, link);
	free(queue);
}

int queue_acquire(struct queue_group *group, unsigned int priority,
		  unsigned int most, struct queue **result)
{
	struct queue *queue, *best = NULL;
	unsigned int count = 0;
	int error = 0;

	/* The oldest wins a tie: it has the default stream, which often idles. */
	LIST_FOREACH(queue, &queues, link) {
		if (queue->group != group || queue->only_copies)
			continue;
		count++;
		if (queue->priority == priority &&
		    (!best || queue->streams <= best->streams))
			best = queue;
	}
	if (!best || (best->streams && count < most))
		error = add_queue(group, priority, 0, &best);
	if (!best)
		return error;
	best->streams++;
	*result = best;
	return 0;
}

int queue_for_copy(struct queue *own, unsigned int engine,
		   struct queue **result)
{
	int error;

	*result = own;
	if (own->streams <= 1 || !runtime.card.copy_engines)
		return 0;
	engine %= runtime.card.copy_engines;
	LIST_FOREACH(*result, &queues, link)
		if ((*result)->group == own->group && (*result)->only_copies &&
		    (*result)->engine == engine)
			return 0;
	error = add_queue(own->group, 0, GPU_QUEUE_COPY, result);
	if (!error)
		(*result)->engine = engine;
	return error;
}

static struct queue *first_of_group(const struct queue_group *group)
{
	struct queue *queue = LIST_FIRST(&queues);

	while (queue && queue->group != group)
		queue = LIST_NEXT(queue, link);
	return queue;
}

void queues_clear(struct queue_group *group)
{
	struct queue *queue;

	while ((queue = first_of_group(group))) {
		if (queue->sleepers)
			pthread_cond_wait(&woken, &runtime.lock);
		else
			queue_destroy(queue);
	}
}
