// SPDX-License-Identifier: MIT
#include "runtime/opencl/callback.h"

#include <stdlib.h>

#include "runtime/opencl/object.h"

static STAILQ_HEAD(, callback) posted = STAILQ_HEAD_INITIALIZER(posted);

cl_int callback_add(struct callback_list *list, const struct callback *model)
{
	struct callback *callback = malloc(sizeof(*callback));

	if (!callback)
		return CL_OUT_OF_HOST_MEMORY;
	*callback = *model;
	STAILQ_NEXT(callback, link) = list->first;
	list->first = callback;
	return CL_SUCCESS;
}

struct callback *callback_take(struct callback_list *list)
{
	struct callback *first = list->first;

	if (first)
		list->first = STAILQ_NEXT(first, link);
	return first;
}

void callback_post(struct callback *callback)
{
	if (callback->on_event)
		object_hold(callback->subject);
	STAILQ_INSERT_TAIL(&posted, callback, link);
}

void callbacks_post_all(struct callback_list *list)
{
	while (list->first)
		callback_post(callback_take(list));
}

static void run(const struct callback *c)
{
	pthread_mutex_unlock(&runtime.lock);
	if (c->on_event)
		c->on_event(c->subject, c->status, c->data);
	else if (c->on_memory)
		c->on_memory(c->subject, c->data);
	else if (c->on_context)
		c->on_context(c->subject, c->data);
	else
		c->on_error(c->subject, NULL, 0, c->data);
	pthread_mutex_lock(&runtime.lock);
	if (c->on_event)
		object_drop(c->subject);
	else if (c->on_error)
		free(c->subject);
}

bool callbacks_run(void)
{
	bool any = !STAILQ_EMPTY(&posted);
	struct callback *callback;

	while ((callback = STAILQ_FIRST(&posted))) {
		STAILQ_REMOVE_HEAD(&posted, link);
		run(callback);
		free(callback);
	}
	return any;
}
