/* SPDX-License-Identifier: MIT */
/*
 * Commands, and the hardware queues that run them. A command is one piece of
 * work, such as a launch or a copy, with the commands that must end before it
 * starts. A GPU has few queues, so several of an API's streams may share one.
 */
#ifndef QUEUE_H
#define QUEUE_H

#include <stdbool.h>
#include <sys/queue.h>

#include "runtime/common/runtime.h"

/* Queues that fail together: those of one of the API's contexts. */
struct queue_group {
	/* Passes on what its kernels have printed so far. */
	void (*flush)(struct queue_group *group);
	/* Gives the API's code, not 0, for the failure that gpu_error() describes. */
	int (*diagnose)(struct queue_group *group, struct gpu_queue *queue);
	/* That code, once a queue has failed. Nothing more is then submitted. */
	int failure;
	/* Its waits keep the processor, and end a few microseconds sooner. */
	bool polls;
};

struct command;

struct command_type {
	/*
	 * A command for the GPU has this, which submits its packets as one job.
	 */
	int (*submit)(struct command *command, struct gpu_queue *queue,
		      uint32_t launch_flags);
	/*
	 * One for the CPU has this, which runs without the lock and is told the
	 * group's failure. One with neither only waits for others.
	 */
	void (*perform)(struct command *command, int failure);
	/* May be NULL. */
	void (*release)(struct command *command);
	/* It may start while independent commands before it in its queue run. */
	bool overlaps;
	/* It runs the program's code, so kernels' output is flushed first. */
	bool calls_back;
	/* It needs no SM, and so may go into whichever queue its needs are in. */
	bool follows;
};

enum command_state {
	/* Not run yet. */
	COMMAND_HELD,
	COMMAND_SUBMITTED,
	COMMAND_DONE,
};

/* The start of a larger structure, from command_new(). */
struct command {
	const struct command_type *type;
	unsigned int references;
	/* Valid until the command is done. */
	struct queue_group *group;
	enum command_state state;
	/*
	 * Once submitted, it is in its queue's list. Until then the front end may
	 * use the link, as CUDA does for a stream's waiting commands.
	 */
	STAILQ_ENTRY(command) link;
	/* While it is held: the commands that must end before it starts. */
	struct command **needs;
	size_t need_count;
	/* Once it is submitted. Before, it may name a queue to use instead. */
	struct queue *queue;
	uint64_t job;
};

STAILQ_HEAD(command_list, command);

struct queue {
	LIST_ENTRY(queue) link;
	struct queue_group *group;
	struct gpu_queue *gpu;
	/* 0 for normal, or one more than its level of the high priority. */
	unsigned int priority;
	unsigned int streams;
	/* It has no streams, but the copies of those that share a queue. */
	bool only_copies;
	unsigned int engine;
	/* Threads that wait on it without the lock, perhaps of other groups. */
	unsigned int sleepers;
	/* The last job that waited for all before it. */
	uint64_t barrier_job;
	struct command_list submitted;
};

/* Zeroed, with one reference; NULL if there is no memory. */
void *command_new(struct queue_group *group, const struct command_type *type,
		  size_t bytes);
/* These take NULL too. */
struct command *command_get(struct command *command);
void command_put(struct command *command);
/* Also true if it will never run, since its group has failed. */
bool command_is_done(struct command *command);
/* Makes the command wait for an earlier one. */
int command_need(struct command *command, struct command *earlier);
/*
 * Sleeps without the lock until the command is done or the group, which need
 * not be the command's, fails. Returns the group's failure.
 */
int command_wait(struct queue_group *group, struct command *command);

/* A command that has to get further before this one can be run, or NULL. */
struct command *command_obstacle(struct command *command);
/* Sleeps without the lock until the command has no obstacle. */
void command_wait_to_run(struct command *command);
/* The queue is its stream's. */
void command_run(struct command *command, struct queue *queue);

/* For an API that shares no queue. No thread may be waiting on one that is destroyed. */
int queue_create(struct queue_group *group, struct queue **result);
void queue_destroy(struct queue *queue);
/*
 * Finds the group's queue with the fewest streams, and counts one more. It
 * makes a new one rather than share, while the group has fewer than the most.
 */
int queue_acquire(struct queue_group *group, unsigned int priority,
		  unsigned int most, struct queue **result);
/*
 * Finds the queue for the copies of a stream that has its own or shares one. With a
 * copy engine, a copy should not hold up other streams' kernels.
 */
int queue_for_copy(struct queue *own, unsigned int engine,
		   struct queue **result);
/* Looks for failures without waiting, and returns this group's. */
int queues_poll(struct queue_group *group);
void queues_clear(struct queue_group *group);

#endif
