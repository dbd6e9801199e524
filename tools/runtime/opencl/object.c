// SPDX-License-Identifier: MIT
/*
 * The loader reads a handle's first word before we see the call. So that a stale
 * handle gets its error, an object's memory is never freed: it waits in line, and
 * then serves a new object of its type.
 */
#include "runtime/opencl/object.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#define QUARANTINED_OBJECTS 1024

static void *live_objects;

cl_int api_enter(void)
{
	pthread_mutex_lock(&runtime.lock);
	return runtime.is_forked ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int api_leave(cl_int error)
{
	callbacks_run();
	pthread_mutex_unlock(&runtime.lock);
	return error;
}

static int compare_handles(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

static void retire(struct object_type *type, struct object *object)
{
	/* A leak checker must not find the old pointers. */
	memset(&object->type, 0, type->bytes - offsetof(struct object, type));
	if (!type->retired_count++)
		STAILQ_INIT(&type->retired);
	STAILQ_INSERT_TAIL(&type->retired, object, link);
}

void *object_new(struct object_type *type)
{
	struct object *object = STAILQ_FIRST(&type->retired);

	if (type->retired_count > QUARANTINED_OBJECTS) {
		STAILQ_REMOVE_HEAD(&type->retired, link);
		type->retired_count--;
	} else {
		object = calloc(1, type->bytes);
	}
	if (!object)
		return NULL;
	*object = (struct object){ &dispatch_table, type, 1 };
	if (tsearch(object, &live_objects, compare_handles))
		return object;
	retire(type, object);
	return NULL;
}

cl_int object_check(const struct object_type *type, const void *handle)
{
	const struct object *object = handle;

	if (!tfind(handle, &live_objects, compare_handles) ||
	    object->type != type)
		return type->invalid;
	return object->references || object->holds ? CL_SUCCESS : type->invalid;
}

static void destroy_if_unused(struct object *object)
{
	if (object->references || object->holds || object->uses)
		return;
	tdelete(object, &live_objects, compare_handles);
	callbacks_post_all(&object->destructors);
	object->type->destroy(object);
	retire(object->type, object);
}

cl_int object_retain(const struct object_type *type, void *handle)
{
	cl_int error = object_check(type, handle);

	if (!error)
		((struct object *)handle)->references++;
	return error;
}

cl_int object_release(const struct object_type *type, void *handle)
{
	struct object *object = handle;

	if (object_check(type, handle) || !object->references)
		return type->invalid;
	object->references--;
	destroy_if_unused(object);
	return CL_SUCCESS;
}

void *object_hold(void *handle)
{
	if (handle)
		((struct object *)handle)->holds++;
	return handle;
}

void object_drop(void *handle)
{
	struct object *object = handle;

	if (!object)
		return;
	object->holds--;
	destroy_if_unused(object);
}

void *object_use(void *handle)
{
	if (handle)
		((struct object *)handle)->uses++;
	return handle;
}

void object_end_use(void *handle)
{
	struct object *object = handle;

	if (!object)
		return;
	object->uses--;
	destroy_if_unused(object);
}

cl_int object_abandon(void *handle, cl_int error)
{
	object_release(((struct object *)handle)->type, handle);
	return error;
}

cl_int object_add_destructor(void *handle, const struct callback *model)
{
	return callback_add(&((struct object *)handle)->destructors, model);
}
