/* SPDX-License-Identifier: MIT */
/* Each command queue is a queue of the GPU's. */
#ifndef COMMAND_QUEUE_H
#define COMMAND_QUEUE_H

#include "runtime/opencl/context.h"

TAILQ_HEAD(event_list, _cl_event);

struct _cl_command_queue {
	struct object object;
	cl_context context;
	cl_device_id device;
	LIST_ENTRY(_cl_command_queue) link;
	cl_command_queue_properties flags;
	/* Each of the two properties may be there once. */
	cl_queue_properties properties[5];
	size_t property_count;
	/* Not once the context is lost. NULL once it is released and idle. */
	struct queue *hardware;
	/* Commands that need one of its own, and so may have the device watch it. */
	size_t dependent_count;
	/* Its unfinished commands. Those on the device end in this order. */
	struct event_list held, submitted;
	/* The unfinished one that all new ones follow: a barrier, or the last in order. */
	cl_event barrier;
	uint64_t command_count;
	bool has_watcher;
};

extern struct object_type command_queue_type;

/* Its events keep a released queue's handle valid, but not for new commands. */
cl_int command_queue_check(cl_command_queue queue);
/* Gives up the hardware queue if nothing will need that again. */
void command_queue_tidy(cl_command_queue queue);

static inline bool is_in_order(cl_command_queue queue)
{
	return !(queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
}

#endif
