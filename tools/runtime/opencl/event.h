/* SPDX-License-Identifier: MIT */
/* An event stands for a command, whether the program asks for it or not, or is a user event. */
#ifndef EVENT_H
#define EVENT_H

#include "runtime/opencl/command_queue.h"

struct event_need {
	cl_event event;
	/* It is from the wait list, so its failure is the waiting command's too. */
	bool is_listed;
};

struct _cl_event {
	struct object object;
	cl_context context;
	/* NULL for a user event. */
	cl_command_queue queue;
	cl_command_type type;
	/* It only falls. A command is CL_QUEUED while it is held, and never CL_RUNNING. */
	cl_int status;
	struct callback_list callbacks;
	/* In device time, if the queue has profiling. */
	cl_ulong queued_ns, submit_ns, start_ns, end_ns;
	/* A queue counts its commands from 1. */
	uint64_t number;
	/* The rest lasts until the command is finished. */
	TAILQ_ENTRY(_cl_event) link;
	struct work *work;
	struct event_need *needs;
	size_t need_count;
};

extern struct object_type event_type;

cl_event event_new(cl_context context, cl_command_queue queue,
		   cl_command_type type);
/* For a command that needs the event, until it ends. */
cl_event event_depend_on(cl_event event);
void event_end_dependence(cl_event event);
/* Posts the callbacks that waited for it. */
void event_set_status(cl_event event, cl_int status);

static inline bool event_is_finished(cl_event event)
{
	return event->status <= CL_COMPLETE;
}

#endif
