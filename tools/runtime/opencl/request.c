// SPDX-License-Identifier: MIT
/* Turns a call into an event, with the events that it must follow. Also markers and barriers. */
#include "runtime/opencl/request.h"

#include <stdlib.h>

#include "runtime/opencl/schedule.h"

cl_int request_check(const struct request *r)
{
	if (command_queue_check(r->queue))
		return CL_INVALID_COMMAND_QUEUE;
	if (!r->waits != !r->wait_count)
		return CL_INVALID_EVENT_WAIT_LIST;
	for (cl_uint n = 0; n < r->wait_count; n++) {
		if (object_check(&event_type, r->waits[n]))
			return CL_INVALID_EVENT_WAIT_LIST;
		if (r->waits[n]->context != r->queue->context)
			return CL_INVALID_CONTEXT;
	}
	return r->queue->context->group.failure;
}

/* Gives the events that a command follows without being told, and counts them. */
static size_t list_implicit(const struct request *r, struct event_need *needs)
{
	cl_command_queue queue = r->queue;
	const struct event_list *lists[] = { &queue->submitted, &queue->held };
	size_t count = 0;
	cl_event event;

	if (is_in_order(queue) || r->wait_count ||
	    (r->type != CL_COMMAND_MARKER && r->type != CL_COMMAND_BARRIER)) {
		if (needs && queue->barrier)
			needs->event = event_depend_on(queue->barrier);
		return !!queue->barrier;
	}
	for (size_t n = 0; n < COUNT_OF(lists); n++) {
		TAILQ_FOREACH(event, lists[n], link) {
			if (needs)
				needs[count].event = event_depend_on(event);
			count++;
		}
	}
	return count;
}

static cl_int add_needs(const struct request *r, cl_event event)
{
	cl_uint listed = r->wait_count;

	event->needs = calloc(listed + list_implicit(r, NULL) + 1,
			      sizeof(*event->needs));
	if (!event->needs)
		return CL_OUT_OF_HOST_MEMORY;
	for (cl_uint n = 0; n < listed; n++)
		event->needs[n] =
			(struct event_need){ event_depend_on(r->waits[n]),
					     true };
	event->need_count = listed + list_implicit(r, event->needs + listed);
	if (is_in_order(r->queue) || r->type == CL_COMMAND_BARRIER)
		r->queue->barrier = event;
	return CL_SUCCESS;
}

cl_int request_enqueue(const struct request *r, struct work *work)
{
	cl_event event;
	cl_int error;

	if (!work)
		return CL_OUT_OF_HOST_MEMORY;
	event = event_new(r->queue->context, r->queue, r->type);
	if (!event || add_needs(r, event)) {
		work_free(work);
		return event ? object_abandon(event, CL_OUT_OF_HOST_MEMORY) :
			       CL_OUT_OF_HOST_MEMORY;
	}
	event->work = work;
	schedule_add(event);
	error = r->blocks ? schedule_wait(event) : CL_SUCCESS;
	if (!error && r->event)
		*r->event = event;
	else
		object_release(&event_type, event);
	if (r->blocks)
		callbacks_await();
	return error;
}

cl_int request_enqueue_marker(const struct request *r)
{
	return request_enqueue(r, work_new(r->queue, &marker_work,
					   sizeof(struct work), 0));
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint wait_count,
				   const cl_event *waits, cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_MARKER, wait_count, waits,
				   event };

	return ENQUEUE(&r, request_enqueue_marker(&r));
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint wait_count,
				    const cl_event *waits, cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_BARRIER, wait_count, waits,
				   event };

	return ENQUEUE(&r, request_enqueue_marker(&r));
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_MARKER, .event = event };

	return ENQUEUE(&r,
		       event ? request_enqueue_marker(&r) : CL_INVALID_VALUE);
}

cl_int clEnqueueBarrier(cl_command_queue queue)
{
	return clEnqueueBarrierWithWaitList(queue, 0, NULL, NULL);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count,
			      const cl_event *events)
{
	cl_int error;

	if (!count || !events)
		return CL_INVALID_VALUE;
	error = clEnqueueBarrierWithWaitList(queue, count, events, NULL);
	return error == CL_INVALID_EVENT_WAIT_LIST ? CL_INVALID_EVENT : error;
}
