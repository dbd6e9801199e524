/* SPDX-License-Identifier: MIT */
/*
 * What every handle points to, and the lock around each call.
 *
 * runtime.lock guards all of the library. Only waits, builds and the program's
 * callbacks run without it.
 */
#ifndef OBJECT_H
#define OBJECT_H

#include <CL/cl_icd.h>
#include <sys/queue.h>

#include "runtime/common/runtime.h"
#include "runtime/opencl/callback.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct object_type {
	size_t bytes;
	/* For a handle that is none of these, such as CL_INVALID_EVENT. */
	cl_int invalid;
	/* Frees what the object owns, even if it was never completed. */
	void (*destroy)(void *handle);
	/* Destroyed objects, oldest first. */
	STAILQ_HEAD(, object) retired;
	size_t retired_count;
};

/*
 * A handle is valid while the program has a reference, or the library holds it for
 * something that can give it back, as a kernel does its program. Commands that use the
 * object keep only the object, so that a stale handle is refused however late they end.
 */
struct object {
	/* The loader calls through this. */
	const cl_icd_dispatch *dispatch;
	struct object_type *type;
	cl_uint references;
	unsigned int holds, uses;
	struct callback_list destructors;
	STAILQ_ENTRY(object) link;
};

extern const cl_icd_dispatch dispatch_table;

/* It takes the lock even if it fails. */
cl_int api_enter(void);
/* Runs the callbacks that are ready, gives up the lock, and returns its argument. */
cl_int api_leave(cl_int error);

#define LOCKED(...) api_leave(api_enter() ?: (__VA_ARGS__))

/* For the errcode_ret of a call that returns something else. */
static inline void report(cl_int *result, cl_int error)
{
	if (result)
		*result = error;
}

/* Zeroed, with one reference; NULL if there is no memory. */
void *object_new(struct object_type *type);
/* These three take any pointer. */
cl_int object_check(const struct object_type *type, const void *handle);
cl_int object_retain(const struct object_type *type, void *handle);
cl_int object_release(const struct object_type *type, void *handle);
/* These four take NULL too. */
void *object_hold(void *handle);
void object_drop(void *handle);
void *object_use(void *handle);
void object_end_use(void *handle);
/* Releases a new object after an error, which it returns. */
cl_int object_abandon(void *handle, cl_int error);
/* The newest is called first. */
cl_int object_add_destructor(void *handle, const struct callback *model);

#endif
