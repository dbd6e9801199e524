/* SPDX-License-Identifier: MIT */
/* A context owns queues, memory and programs, and fails alone. All share one address space. */
#ifndef CONTEXT_H
#define CONTEXT_H

#include "runtime/common/queue.h"
#include "runtime/opencl/device.h"

struct _cl_context {
	struct object object;
	LIST_ENTRY(_cl_context) link;
	struct device_list devices;
	/* Each of the two properties may be there once. */
	cl_context_properties properties[5];
	size_t property_count;
	struct callback on_error;
	/* Its failure is the status of the events that it cuts short. */
	struct queue_group group;
	/* After a failure: its hardware queues are going, or gone. */
	bool is_lost;
	LIST_HEAD(, _cl_command_queue) queues;
	/* Commands on the device that write the program's memory. */
	LIST_HEAD(, work) downloads;
	/* Those that launches on the device have. */
	unsigned int print_buffers;
	/* Something must happen when a command ends, even if no call waits for it. */
	bool is_watched;
};

extern struct object_type context_type;
extern LIST_HEAD(context_list, _cl_context) contexts;

/*
 * Says what an error's code cannot, on standard error and to the context's callback.
 * Returns the code.
 */
cl_int context_explain(cl_context context, cl_int error, const char *text);

#endif
