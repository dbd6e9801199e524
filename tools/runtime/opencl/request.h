/* SPDX-License-Identifier: MIT */
/* What all the clEnqueue*() calls have in common. */
#ifndef REQUEST_H
#define REQUEST_H

#include "runtime/opencl/work.h"

struct request {
	cl_command_queue queue;
	cl_command_type type;
	cl_uint wait_count;
	const cl_event *waits;
	cl_event *event;
	cl_bool blocks;
};

/* Of the queue and the wait list. */
cl_int request_check(const struct request *request);
/* Takes the work, even if it fails. NULL stands for no memory. */
cl_int request_enqueue(const struct request *request, struct work *work);
/* For a command that has nothing to do but wait. */
cl_int request_enqueue_marker(const struct request *request);

#define ENQUEUE(request, ...) LOCKED(request_check(request) ?: (__VA_ARGS__))

#endif
