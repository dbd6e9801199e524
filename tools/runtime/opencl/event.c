// SPDX-License-Identifier: MIT
#include "runtime/opencl/event.h"

#include <stdlib.h>

#include "runtime/opencl/query.h"
#include "runtime/opencl/schedule.h"

static void destroy(void *handle)
{
	cl_event event = handle;

	while (event->callbacks.first)
		free(callback_take(&event->callbacks));
	object_drop(event->queue);
	object_drop(event->context);
}

struct object_type event_type = { sizeof(struct _cl_event), CL_INVALID_EVENT,
				  destroy };

cl_event event_new(cl_context context, cl_command_queue queue,
		   cl_command_type type)
{
	cl_event event = object_new(&event_type);

	if (!event)
		return NULL;
	event->context = object_hold(context);
	event->queue = object_hold(queue);
	event->type = type;
	event->status = queue ? CL_QUEUED : CL_SUBMITTED;
	return event;
}

cl_event event_depend_on(cl_event event)
{
	if (event->queue)
		event->queue->dependent_count++;
	return object_use(event);
}

void event_end_dependence(cl_event event)
{
	if (event->queue)
		event->queue->dependent_count--;
	object_end_use(event);
}

/* Posts those that wait for one status. After a failure they are told that instead. */
static void post_callbacks(cl_event event, cl_int awaited)
{
	for (struct callback **at = &event->callbacks.first; *at;) {
		struct callback *callback = *at;

		if (callback->status != awaited) {
			at = &STAILQ_NEXT(callback, link);
			continue;
		}
		*at = STAILQ_NEXT(callback, link);
		if (event->status < 0)
			callback->status = event->status;
		callback_post(callback);
	}
}

void event_set_status(cl_event event, cl_int status)
{
	event->status = status;
	for (cl_int each = CL_SUBMITTED; each >= status && each >= CL_COMPLETE;
	     each--)
		post_callbacks(event, each);
}

static cl_int create_user_event(cl_context context, cl_event *result)
{
	*result = event_new(context, NULL, CL_COMMAND_USER);
	return *result ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

cl_event clCreateUserEvent(cl_context context, cl_int *error)
{
	cl_event event = NULL;

	report(error, LOCKED(object_check(&context_type, context) ?:
				     create_user_event(context, &event)));
	return event;
}

static cl_int set_user_status(cl_event event, cl_int status)
{
	if (event->queue)
		return CL_INVALID_EVENT;
	if (status > CL_COMPLETE)
		return CL_INVALID_VALUE;
	if (event_is_finished(event))
		return CL_INVALID_OPERATION;
	event_set_status(event, status);
	schedule_wake();
	schedule_advance(event->context);
	return CL_SUCCESS;
}

cl_int clSetUserEventStatus(cl_event event, cl_int status)
{
	return LOCKED(object_check(&event_type, event) ?:
			      set_user_status(event, status));
}

cl_int clRetainEvent(cl_event event)
{
	return LOCKED(object_retain(&event_type, event));
}

cl_int clReleaseEvent(cl_event event)
{
	return LOCKED(object_release(&event_type, event));
}

static cl_int add_callback(cl_event event, const struct callback *callback)
{
	if (!callback->on_event || callback->status < CL_COMPLETE ||
	    callback->status > CL_SUBMITTED)
		return CL_INVALID_VALUE;
	if (callback_add(&event->callbacks, callback))
		return CL_OUT_OF_HOST_MEMORY;
	event_set_status(event, event->status);
	if (event->callbacks.first)
		schedule_watch(event->context);
	callbacks_hand_over();
	return CL_SUCCESS;
}

cl_int clSetEventCallback(cl_event event, cl_int status,
			  void (*notify)(cl_event, cl_int, void *), void *data)
{
	const struct callback callback = { .on_event = notify,
					   .data = data,
					   .subject = event,
					   .status = status };

	return LOCKED(object_check(&event_type, event) ?:
			      add_callback(event, &callback));
}

static cl_int wait_for(cl_uint count, const cl_event *events)
{
	cl_int error = CL_SUCCESS;

	if (!count || !events)
		return CL_INVALID_VALUE;
	for (cl_uint n = 0; n < count; n++) {
		if (object_check(&event_type, events[n]))
			return CL_INVALID_EVENT;
		if (events[n]->context != events[0]->context)
			return CL_INVALID_CONTEXT;
	}
	/* A callback may release any of them meanwhile. */
	for (cl_uint n = 0; n < count; n++)
		object_hold(events[n]);
	for (cl_uint n = 0; n < count; n++) {
		if (schedule_wait(events[n]))
			error = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
		object_drop(events[n]);
	}
	callbacks_await();
	return error;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
	return LOCKED(wait_for(count, events));
}

static cl_int get_info(cl_event event, cl_event_info name, struct query q)
{
	switch (name) {
	case CL_EVENT_COMMAND_QUEUE:
		return answer_pointer(q, event->queue);
	case CL_EVENT_CONTEXT:
		return answer_pointer(q, event->context);
	case CL_EVENT_COMMAND_TYPE:
		return answer_uint(q, event->type);
	case CL_EVENT_COMMAND_EXECUTION_STATUS:
		return answer_uint(q, schedule_poll(event));
	case CL_EVENT_REFERENCE_COUNT:
		return answer_uint(q, event->object.references);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room,
		      void *value, size_t *bytes)
{
	return LOCKED(object_check(&event_type, event) ?:
			      get_info(event, name,
				       (struct query){ room, value, bytes }));
}

static cl_int get_time(cl_event event, cl_profiling_info name, struct query q)
{
	if (!event->queue ||
	    !(event->queue->flags & CL_QUEUE_PROFILING_ENABLE) ||
	    schedule_poll(event) != CL_COMPLETE)
		return CL_PROFILING_INFO_NOT_AVAILABLE;
	switch (name) {
	case CL_PROFILING_COMMAND_QUEUED:
		return answer_ulong(q, event->queued_ns);
	case CL_PROFILING_COMMAND_SUBMIT:
		return answer_ulong(q, event->submit_ns);
	case CL_PROFILING_COMMAND_START:
		return answer_ulong(q, event->start_ns);
	case CL_PROFILING_COMMAND_END:
	case CL_PROFILING_COMMAND_COMPLETE:
		return answer_ulong(q, event->end_ns);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name,
			       size_t room, void *value, size_t *bytes)
{
	return LOCKED(object_check(&event_type, event) ?:
			      get_time(event, name,
				       (struct query){ room, value, bytes }));
}
