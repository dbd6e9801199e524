// SPDX-License-Identifier: MIT
#include "runtime/opencl/schedule.h"

#include <stdlib.h>

#include "lib/clock.h"
#include "runtime/opencl/thread.h"

/* How soon a wait does a watcher's work, should that not have started. */
#define PATIENCE_NS 1000000000

/* Signalled when an event's status changes. */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

void schedule_wake(void)
{
	pthread_cond_broadcast(&changed);
}

static void end(cl_event event, cl_int status)
{
	cl_command_queue queue = event->queue;

	if (event->status == CL_QUEUED) {
		TAILQ_REMOVE(&queue->held, event, link);
	} else {
		TAILQ_REMOVE(&queue->submitted, event, link);
		if (event->work->type->writes_host)
			LIST_REMOVE(event->work, download_link);
	}
	if (queue->barrier == event)
		queue->barrier = NULL;
	event_set_status(event, status);
	work_free(event->work);
	event->work = NULL;
	while (event->need_count)
		event_end_dependence(event->needs[--event->need_count].event);
	free(event->needs);
	event->needs = NULL;
	object_end_use(event);
	schedule_wake();
}

/* Of the events that a command needs, whether any is so. */
struct needs_summary {
	bool is_unfinished;
	/* The device cannot wait for it: it is held, or a user event. */
	bool is_off_device;
	bool has_failed;
	/* It is unfinished, and keeps the order of the queue. */
	bool is_ahead;
};

static struct needs_summary survey(cl_event event)
{
	struct needs_summary any = { 0 };

	for (size_t n = 0; n < event->need_count; n++) {
		const struct event_need *need = &event->needs[n];

		any.has_failed |= need->is_listed && need->event->status < 0;
		if (event_is_finished(need->event))
			continue;
		any.is_unfinished = true;
		any.is_ahead |= !need->is_listed;
		any.is_off_device |= !need->event->queue ||
				     need->event->status == CL_QUEUED;
	}
	return any;
}

/* Returns whether to look again: a command has ended, or waits only for another queue's turn. */
static bool finish_ended(cl_command_queue queue)
{
	bool any = false;
	cl_event event;

	while ((event = TAILQ_FIRST(&queue->submitted)) &&
	       work_has_ended(event->work)) {
		any = true;
		if (survey(event).is_unfinished)
			break;
		work_finish(event);
		end(event, CL_COMPLETE);
	}
	return any;
}

static void submit(cl_event event)
{
	cl_command_queue queue = event->queue;

	for (size_t n = 0; n < event->need_count; n++) {
		struct work *earlier = event->needs[n].event->work;

		if (earlier &&
		    command_need(&event->work->command, &earlier->command)) {
			event->context->group.failure = CL_OUT_OF_HOST_MEMORY;
			return;
		}
	}
	work_submit(event);
	TAILQ_REMOVE(&queue->held, event, link);
	TAILQ_INSERT_TAIL(&queue->submitted, event, link);
	if (event->work->type->writes_host)
		LIST_INSERT_HEAD(&event->context->downloads, event->work,
				 download_link);
	event_set_status(event, CL_SUBMITTED);
	schedule_wake();
}

static bool must_wait_on_cpu(cl_event event)
{
	const struct work *work = event->work, *other;

	if (!work->host_end)
		return false;
	LIST_FOREACH(other, &event->context->downloads, download_link)
		if (other->host_start < work->host_end &&
		    work->host_start < other->host_end)
			return true;
	return work->type->runs_on_cpu;
}

/* CL_SUCCESS if the command can start, CL_QUEUED if not yet, or why it never will. */
static cl_int claim_start(cl_event event, struct needs_summary any)
{
	const struct work_type *type = event->work->type;

	if (any.has_failed)
		return CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
	if (any.is_off_device || (any.is_unfinished && must_wait_on_cpu(event)))
		return CL_QUEUED;
	return type->reserve ? type->reserve(event->work) : CL_SUCCESS;
}

/* Returns whether the command is held no longer. Even one that fails keeps its order. */
static bool try_to_start(cl_event event)
{
	struct needs_summary any = survey(event);
	cl_int status = claim_start(event, any);

	if (status == CL_QUEUED || (status && any.is_ahead))
		return false;
	if (status == CL_OUT_OF_RESOURCES)
		context_explain(event->context, status, gpu_error());
	if (status ||
	    (!any.is_unfinished && event->work->type == &marker_work &&
	     !event->work->times.slab))
		end(event, status);
	else
		submit(event);
	return true;
}

static bool start_ready(cl_command_queue queue)
{
	cl_event event = TAILQ_FIRST(&queue->held), next;
	bool any = false;

	for (; event && !queue->context->group.failure; event = next) {
		next = TAILQ_NEXT(event, link);
		if (try_to_start(event))
			any = true;
		else if (is_in_order(queue))
			break;
	}
	return any;
}

static bool fail_all(cl_command_queue queue)
{
	cl_event event;

	while ((event = TAILQ_FIRST(&queue->submitted) ?:
				TAILQ_FIRST(&queue->held)))
		end(event, queue->context->group.failure);
	return false;
}

static void *watch(void *handle)
{
	cl_command_queue queue = handle;

	api_enter();
	while (!TAILQ_EMPTY(&queue->submitted))
		schedule_wait(TAILQ_FIRST(&queue->submitted));
	queue->has_watcher = false;
	object_drop(queue);
	api_leave(CL_SUCCESS);
	return NULL;
}

static bool start_watcher(cl_command_queue queue)
{
	if (queue->has_watcher || TAILQ_EMPTY(&queue->submitted))
		return false;
	queue->has_watcher = thread_start(watch, queue);
	if (queue->has_watcher)
		object_hold(queue);
	return false;
}

static bool tidy(cl_command_queue queue)
{
	command_queue_tidy(queue);
	return false;
}

static bool has_held(cl_command_queue queue)
{
	return !TAILQ_EMPTY(&queue->held);
}

/* Returns whether any visit did. A queue may go with its last command. */
static bool visit_queues(cl_context context, bool (*visit)(cl_command_queue))
{
	cl_command_queue queue = object_hold(LIST_FIRST(&context->queues));
	bool any = false;

	while (queue) {
		cl_command_queue next = object_hold(LIST_NEXT(queue, link));

		any |= visit(queue);
		object_drop(queue);
		queue = next;
	}
	return any;
}

/* The other queues are stopped first, or their kernels could write to freed memory. */
static void lose(cl_context context)
{
	while (visit_queues(context, finish_ended))
		;
	context->is_lost = true;
	queues_clear(&context->group);
	visit_queues(context, fail_all);
}

void schedule_advance(cl_context context)
{
	bool again = true;

	if (context->is_lost) {
		callbacks_hand_over();
		return;
	}
	object_hold(context);
	while (again && !context->group.failure) {
		again = visit_queues(context, finish_ended);
		again |= visit_queues(context, start_ready);
	}
	if (context->group.failure) {
		lose(context);
	} else {
		visit_queues(context, tidy);
		if (context->is_watched || visit_queues(context, has_held))
			visit_queues(context, start_watcher);
	}
	object_drop(context);
	callbacks_hand_over();
}

void schedule_watch(cl_context context)
{
	context->is_watched = true;
	schedule_advance(context);
}

void schedule_add(cl_event event)
{
	object_use(event);
	event->number = ++event->queue->command_count;
	work_note_queued(event);
	TAILQ_INSERT_TAIL(&event->queue->held, event, link);
	schedule_advance(event->context);
}

static void sleep_on(cl_event event)
{
	struct queue_group *group = &event->context->group;

	if (event->work && event->status == CL_SUBMITTED && !group->failure)
		command_wait(group, &event->work->command);
	else if (!thread_sleep(&changed, monotonic_ns() + PATIENCE_NS))
		queues_poll(group);
}

cl_int schedule_wait(cl_event event)
{
	cl_int status;

	object_hold(event);
	schedule_advance(event->context);
	while (!event_is_finished(event)) {
		if (!callbacks_yield())
			sleep_on(event);
		schedule_advance(event->context);
	}
	status = event->status;
	object_drop(event);
	return status;
}

cl_int schedule_poll(cl_event event)
{
	cl_int status;

	object_hold(event);
	if (!event_is_finished(event)) {
		queues_poll(&event->context->group);
		schedule_advance(event->context);
	}
	status = event->status;
	object_drop(event);
	return status;
}

static cl_event find_keeper(cl_command_queue queue,
			    const struct object_type *type)
{
	cl_event event;

	TAILQ_FOREACH(event, &queue->submitted, link) {
		for (size_t n = 0; n < event->work->object_count; n++) {
			const struct object *object = event->work->objects[n];

			if (object && object->type == type &&
			    !object->references)
				return event;
		}
	}
	return NULL;
}

bool schedule_wait_for_released(const struct object_type *type)
{
	cl_command_queue queue;
	cl_context context;

	LIST_FOREACH(context, &contexts, link) {
		LIST_FOREACH(queue, &context->queues, link) {
			cl_event event = find_keeper(queue, type);

			if (event) {
				schedule_wait(event);
				return true;
			}
		}
	}
	return false;
}
