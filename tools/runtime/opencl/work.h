/* SPDX-License-Identifier: MIT */
/* What a command does. It becomes one job, between two timestamps if it is profiled. */
#ifndef WORK_H
#define WORK_H

#include "runtime/common/pool.h"
#include "runtime/opencl/event.h"

struct work;

/* Any of the functions may be NULL. A marker has none. */
struct work_type {
	/* The CPU's part before the job. */
	void (*prepare)(struct work *work);
	/* Adds packets to the open job. */
	int (*submit)(struct work *work, struct gpu_queue *queue,
		      uint32_t launch_flags);
	/* The CPU's part after a job that has ended well. */
	void (*finish)(struct work *work);
	/* Whether it has run or not. */
	void (*release)(struct work *work);
	/* Takes what is scarce, just before the job. CL_QUEUED means once others have ended. */
	cl_int (*reserve)(struct work *work);
	bool is_launch;
	bool writes_host;
	/* The CPU's part is the whole, so all that it needs must have finished. */
	bool runs_on_cpu;
};

/* The start of a larger structure, from work_new(). */
struct work {
	struct command command;
	const struct work_type *type;
	/* Two device times, if it is profiled. */
	struct allocation times;
	/* The program's memory that it reads or writes, which the device cannot keep in order. */
	uint64_t host_start, host_end;
	LIST_ENTRY(work) download_link;
	/* The objects that it uses. */
	void **objects;
	size_t object_count;
};

extern const struct work_type marker_work;

/* Zeroed, with room to use that many objects; NULL if there is no memory. */
void *work_new(cl_command_queue queue, const struct work_type *type,
	       size_t bytes, size_t most_objects);
void work_use(struct work *work, void *object);
void work_free(struct work *work);

/* For an event that has its work. */
void work_note_queued(cl_event event);
void work_submit(cl_event event);
bool work_has_ended(const struct work *work);
void work_finish(cl_event event);

#endif
