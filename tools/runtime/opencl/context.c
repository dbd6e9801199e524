// SPDX-License-Identifier: MIT
#include "runtime/opencl/context.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/opencl/platform.h"
#include "runtime/opencl/query.h"

struct context_list contexts;

static void destroy(void *handle)
{
	cl_context context = handle;

	LIST_REMOVE(context, link);
	device_list_free(&context->devices);
}

struct object_type context_type = { sizeof(struct _cl_context),
				    CL_INVALID_CONTEXT, destroy };

cl_int context_explain(cl_context context, cl_int error, const char *text)
{
	struct callback *callback;

	fprintf(stderr, "tycho: %s\n", text);
	callback = context->on_error.on_error ? malloc(sizeof(*callback)) :
						NULL;
	if (!callback)
		return error;
	*callback = context->on_error;
	callback->subject = strdup(text);
	if (callback->subject)
		callback_post(callback);
	else
		free(callback);
	return error;
}

/* Each launch has a print buffer of its own, which is flushed when it ends. */
static void flush(struct queue_group *group)
{
}

static int diagnose(struct queue_group *group, struct gpu_queue *queue)
{
	cl_context context = (cl_context)((char *)group -
					  offsetof(struct _cl_context, group));

	return context_explain(context, CL_OUT_OF_RESOURCES, gpu_error());
}

static cl_int set_properties(cl_context context,
			     const cl_context_properties *list)
{
	cl_context_properties *kept = context->properties;
	size_t count = 0;

	if (!list)
		return CL_SUCCESS;
	for (; *list; list += 2) {
		bool is_platform = list[0] == CL_CONTEXT_PLATFORM;
		bool is_sync = list[0] == CL_CONTEXT_INTEROP_USER_SYNC &&
			       (list[1] == CL_TRUE || list[1] == CL_FALSE);

		if ((!is_platform && !is_sync) || list[0] == kept[0] ||
		    list[0] == kept[2])
			return CL_INVALID_PROPERTY;
		if (is_platform &&
		    list[1] != (cl_context_properties)&tycho_platform)
			return CL_INVALID_PLATFORM;
		kept[count++] = list[0];
		kept[count++] = list[1];
	}
	context->property_count = count + 1;
	return CL_SUCCESS;
}

static cl_int create(const cl_context_properties *properties,
		     const cl_device_id *devices, cl_uint count,
		     const struct callback *on_error, cl_context *result)
{
	cl_context context;
	cl_int error;

	if (!devices || !count || (!on_error->on_error && on_error->data))
		return CL_INVALID_VALUE;
	context = object_new(&context_type);
	if (!context)
		return CL_OUT_OF_HOST_MEMORY;
	LIST_INSERT_HEAD(&contexts, context, link);
	context->on_error = *on_error;
	context->group = (struct queue_group){ flush, diagnose };
	error = set_properties(context, properties);
	for (cl_uint n = 0; n < count; n++)
		error = error ?: object_check(&device_type, devices[n]);
	error = error ?: device_list_copy(&context->devices, devices, count);
	if (error)
		return object_abandon(context, error);
	*result = context;
	return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties,
			   cl_uint count, const cl_device_id *devices,
			   void (*notify)(const char *, const void *, size_t,
					  void *),
			   void *data, cl_int *error)
{
	const struct callback on_error = { .on_error = notify, .data = data };
	cl_context context = NULL;

	report(error,
	       LOCKED(create(properties, devices, count, &on_error, &context)));
	return context;
}

cl_context clCreateContextFromType(const cl_context_properties *properties,
				   cl_device_type type,
				   void (*notify)(const char *, const void *,
						  size_t, void *),
				   void *data, cl_int *error)
{
	const struct callback on_error = { .on_error = notify, .data = data };
	cl_context context = NULL;
	cl_device_id device;

	report(error, LOCKED(device_find(type, &device) ?:
				     create(properties, &device, 1, &on_error,
					    &context)));
	return context;
}

cl_int clRetainContext(cl_context context)
{
	return LOCKED(object_retain(&context_type, context));
}

cl_int clReleaseContext(cl_context context)
{
	return LOCKED(object_release(&context_type, context));
}

static cl_int get_info(cl_context context, cl_context_info name, struct query q)
{
	switch (name) {
	case CL_CONTEXT_REFERENCE_COUNT:
		return answer_uint(q, context->object.references);
	case CL_CONTEXT_NUM_DEVICES:
		return answer_uint(q, context->devices.count);
	case CL_CONTEXT_DEVICES:
		return answer(q, context->devices.devices,
			      context->devices.count * sizeof(cl_device_id));
	case CL_CONTEXT_PROPERTIES:
		return answer(q, context->properties,
			      context->property_count *
				      sizeof(*context->properties));
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t room,
			void *value, size_t *bytes)
{
	return LOCKED(object_check(&context_type, context) ?:
			      get_info(context, name,
				       (struct query){ room, value, bytes }));
}

cl_int clSetContextDestructorCallback(cl_context context,
				      void (*notify)(cl_context, void *),
				      void *data)
{
	const struct callback callback = { .on_context = notify,
					   .data = data,
					   .subject = context };

	return LOCKED(object_check(&context_type, context) ?:
			      notify ?
			      object_add_destructor(context, &callback) :
			      CL_INVALID_VALUE);
}
