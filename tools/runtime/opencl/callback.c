// SPDX-License-Identifier: MIT
#include "runtime/opencl/callback.h"

#include <stdlib.h>

#include "lib/clock.h"
#include "runtime/opencl/object.h"
#include "runtime/opencl/thread.h"

#define COURTESY_NS 20000000

STAILQ_HEAD(callback_line, callback);

static struct callback_line posted = STAILQ_HEAD_INITIALIZER(posted);
static struct callback_line handed = STAILQ_HEAD_INITIALIZER(handed);
/* Some that were handed over have yet to return. */
static bool is_busy;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static __thread bool is_server;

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

static void run_all(struct callback_line *line)
{
	struct callback *callback;

	while ((callback = STAILQ_FIRST(line))) {
		STAILQ_REMOVE_HEAD(line, link);
		run(callback);
		free(callback);
	}
}

void callbacks_run(void)
{
	run_all(&posted);
}

static void *serve(void *unused)
{
	is_server = true;
	pthread_mutex_lock(&runtime.lock);
	for (;;) {
		run_all(&handed);
		/* Those of the objects that went with an event. */
		callbacks_hand_over();
		is_busy = !STAILQ_EMPTY(&handed);
		pthread_cond_broadcast(&changed);
		if (!is_busy)
			pthread_cond_wait(&changed, &runtime.lock);
	}
	return NULL;
}

void callbacks_hand_over(void)
{
	static bool has_server;

	if (STAILQ_EMPTY(&posted))
		return;
	has_server = has_server || thread_start(serve, NULL);
	if (!has_server)
		return;
	STAILQ_CONCAT(&handed, &posted);
	is_busy = true;
	pthread_cond_broadcast(&changed);
}

bool callbacks_yield(void)
{
	if (!is_server || STAILQ_EMPTY(&handed))
		return false;
	run_all(&handed);
	return true;
}

void callbacks_await(void)
{
	uint64_t until_ns = is_busy ? monotonic_ns() + COURTESY_NS : 0;

	while (is_busy && !is_server && thread_sleep(&changed, until_ns))
		;
}
