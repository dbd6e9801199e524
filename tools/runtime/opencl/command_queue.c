// SPDX-License-Identifier: MIT
#include "runtime/opencl/command_queue.h"

#include <errno.h>

#include "runtime/opencl/query.h"
#include "runtime/opencl/schedule.h"

#define ON_DEVICE (CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT)

struct settings {
	cl_command_queue_properties flags;
	enum gpu_priority priority;
	const cl_queue_properties *list;
	size_t count;
};

static void destroy(void *handle)
{
	cl_command_queue queue = handle;

	if (queue->hardware && !queue->context->is_lost)
		queue_destroy(queue->hardware);
	LIST_REMOVE(queue, link);
	object_drop(queue->device);
	object_drop(queue->context);
}

struct object_type command_queue_type = { sizeof(struct _cl_command_queue),
					  CL_INVALID_COMMAND_QUEUE, destroy };

cl_int command_queue_check(cl_command_queue queue)
{
	return object_check(&command_queue_type, queue) ||
			       !queue->object.references || !queue->hardware ?
		       CL_INVALID_COMMAND_QUEUE :
		       CL_SUCCESS;
}

static bool is_idle(cl_command_queue queue)
{
	return TAILQ_EMPTY(&queue->held) && TAILQ_EMPTY(&queue->submitted);
}

void command_queue_tidy(cl_command_queue queue)
{
	if (queue->object.references || queue->dependent_count ||
	    !queue->hardware || queue->hardware->sleepers || !is_idle(queue))
		return;
	queue_destroy(queue->hardware);
	queue->hardware = NULL;
}

static cl_int read_property(struct settings *s, const cl_queue_properties *pair)
{
	if (pair[0] == CL_QUEUE_PROPERTIES)
		s->flags = pair[1];
	else if (pair[0] == CL_QUEUE_PRIORITY_KHR &&
		 pair[1] == CL_QUEUE_PRIORITY_HIGH_KHR)
		s->priority = GPU_PRIORITY_HIGH;
	else if (pair[0] == CL_QUEUE_PRIORITY_KHR &&
		 pair[1] == CL_QUEUE_PRIORITY_LOW_KHR)
		s->priority = GPU_PRIORITY_LOW;
	else if (pair[0] != CL_QUEUE_PRIORITY_KHR ||
		 pair[1] != CL_QUEUE_PRIORITY_MED_KHR)
		return CL_INVALID_VALUE;
	return CL_SUCCESS;
}

static cl_int read_properties(struct settings *s)
{
	for (; s->list && s->list[s->count]; s->count += 2) {
		for (size_t n = 0; n < s->count; n += 2)
			if (s->list[n] == s->list[s->count])
				return CL_INVALID_VALUE;
		if (read_property(s, s->list + s->count))
			return CL_INVALID_VALUE;
		if (s->flags & CL_QUEUE_ON_DEVICE &&
		    s->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE &&
		    !(s->flags &
		      ~(cl_ulong)(DEVICE_QUEUE_PROPERTIES | ON_DEVICE)))
			return CL_INVALID_QUEUE_PROPERTIES;
	}
	s->count += !!s->list;
	return s->flags & ~(cl_ulong)DEVICE_QUEUE_PROPERTIES ?
		       CL_INVALID_VALUE :
		       CL_SUCCESS;
}

static int start_hardware(cl_command_queue queue, enum gpu_priority priority)
{
	int error = queue_create(&queue->context->group, &queue->hardware);

	if (error)
		return error;
	/* Out of order, its launches overlap as those of several streams would. */
	queue->hardware->streams = is_in_order(queue) ? 1 : 2;
	if (priority != GPU_PRIORITY_NORMAL)
		error = gpu_queue_set_priority(queue->hardware->gpu, priority,
					       0);
	/* A priority is only a hint. */
	if (error == -EACCES)
		error = context_explain(
			queue->context, CL_SUCCESS,
			"CL_QUEUE_PRIORITY_HIGH_KHR needs CAP_SYS_NICE; the queue has the medium priority");
	if (!error && queue->device->parent)
		error = gpu_queue_set_sms(queue->hardware->gpu,
					  &queue->device->sms);
	return error;
}

static cl_int create(cl_context context, cl_device_id device, struct settings s,
		     cl_command_queue *result)
{
	cl_int error = object_check(&context_type, context);
	cl_command_queue queue;

	if (!error && !device_list_has(&context->devices, device))
		error = CL_INVALID_DEVICE;
	error = error ?: read_properties(&s) ?: context->group.failure;
	if (error)
		return error;
	queue = object_new(&command_queue_type);
	if (!queue)
		return CL_OUT_OF_HOST_MEMORY;
	queue->context = object_hold(context);
	queue->device = object_hold(device);
	queue->flags = s.flags;
	for (size_t n = 0; n < s.count; n++)
		queue->properties[queue->property_count++] = s.list[n];
	TAILQ_INIT(&queue->held);
	TAILQ_INIT(&queue->submitted);
	LIST_INSERT_HEAD(&context->queues, queue, link);
	if (start_hardware(queue, s.priority))
		return object_abandon(
			queue, context_explain(context, CL_OUT_OF_RESOURCES,
					       gpu_error()));
	*result = queue;
	return CL_SUCCESS;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
				      cl_command_queue_properties flags,
				      cl_int *error)
{
	cl_command_queue queue = NULL;

	report(error, LOCKED(create(context, device, (struct settings){ flags },
				    &queue)));
	return queue;
}

cl_command_queue
clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
				   const cl_queue_properties *properties,
				   cl_int *error)
{
	cl_command_queue queue = NULL;

	report(error,
	       LOCKED(create(context, device,
			     (struct settings){ .list = properties }, &queue)));
	return queue;
}

cl_int clRetainCommandQueue(cl_command_queue queue)
{
	return LOCKED(object_retain(&command_queue_type, queue));
}

static cl_int release(cl_command_queue queue)
{
	if (!queue->object.references)
		return CL_INVALID_COMMAND_QUEUE;
	object_release(&command_queue_type, object_hold(queue));
	schedule_advance(queue->context);
	/* No call may come that would free what its commands hold. */
	if (!queue->object.references && !is_idle(queue))
		schedule_watch(queue->context);
	object_drop(queue);
	return CL_SUCCESS;
}

cl_int clReleaseCommandQueue(cl_command_queue queue)
{
	return LOCKED(object_check(&command_queue_type, queue) ?:
								 release(queue));
}

static cl_int get_info(cl_command_queue queue, cl_command_queue_info name,
		       struct query q)
{
	switch (name) {
	case CL_QUEUE_CONTEXT:
		return answer_pointer(q, queue->context);
	case CL_QUEUE_DEVICE:
		return answer_pointer(q, queue->device);
	case CL_QUEUE_REFERENCE_COUNT:
		return answer_uint(q, queue->object.references);
	case CL_QUEUE_PROPERTIES:
		return answer_ulong(q, queue->flags);
	case CL_QUEUE_PROPERTIES_ARRAY:
		return answer(q, queue->properties,
			      queue->property_count *
				      sizeof(*queue->properties));
	case CL_QUEUE_DEVICE_DEFAULT:
		return answer_pointer(q, NULL);
	case CL_QUEUE_SIZE:
		/* Only a queue on the device has one. */
		return CL_INVALID_COMMAND_QUEUE;
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name,
			     size_t room, void *value, size_t *bytes)
{
	return LOCKED(object_check(&command_queue_type, queue) ?:
			      get_info(queue, name,
				       (struct query){ room, value, bytes }));
}

/* A command goes to the device as soon as it can. */
cl_int clFlush(cl_command_queue queue)
{
	return LOCKED(command_queue_check(queue) ?:
						   queue->context->group.failure);
}

static cl_event last_up_to(struct event_list *list, uint64_t number)
{
	cl_event event = TAILQ_LAST(list, event_list);

	while (event && event->number > number)
		event = TAILQ_PREV(event, event_list, link);
	return event;
}

/* What another thread adds meanwhile may be waiting for this one. */
static cl_int finish(cl_command_queue queue)
{
	uint64_t count = queue->command_count;
	cl_event last;
	cl_int error;

	object_hold(queue);
	while ((last = last_up_to(&queue->held, count) ?:
			       last_up_to(&queue->submitted, count)))
		schedule_wait(last);
	error = queue->context->group.failure;
	object_drop(queue);
	callbacks_await();
	return error;
}

cl_int clFinish(cl_command_queue queue)
{
	return LOCKED(command_queue_check(queue) ?: finish(queue));
}
