/* SPDX-License-Identifier: MIT */
/*
 * Dynamic parallelism: a module's grids that launch each other.
 *
 * One table packet runs them all. A launch, an event's record or a wait for one
 * only adds an *operation* to a list of the calling grid's (nest.c). When that grid
 * leaves the chip, the manager kernel (manager.c) links its operations by their
 * streams and events, and starts each launch that waits for no other. An operation
 * is complete once it and all that it launched have ended. A grid that waits for its
 * children swaps itself out, and is resumed when they are complete.
 *
 * A manager that stayed on the chip could start children while their parent runs.
 * But it would take room that a parent which fills the GPU counts on, and every
 * list would need a lock that a swapped-out thread might hold.
 */
#ifndef NEST_H
#define NEST_H

#include <stdbool.h>
#include <stdint.h>

#include "tycho_counters.h"
#include "tycho_save_area.h"

#define NEST_SYMBOL "__tycho_nest"
#define NEST_MANAGER_KERNEL "__tycho_manager"
/* The host's grid is at depth 0. */
#define NEST_MAX_DEPTH 24
#define NEST_PARAM_ALIGN 64
#define NEST_BUCKETS 256
/* The arena is handed out in so many equal units, a bit for each. */
#define NEST_ARENA_UNITS 64

/* A handle is only a name: its kind in the top bits, and a number below. */
#define NEST_HANDLE_NUMBER ((1ULL << 48) - 1)
#define NEST_STREAM (0x5354ULL << 48)
#define NEST_EVENT (0x4556ULL << 48)
/* Each block has its own stream 0, which has the block's number. */
#define NEST_BLOCK_STREAM (0x424cULL << 48)

struct nest_request {
	/* Among the module's kernels. */
	uint32_t kernel;
	uint32_t shared_bytes;
	uint32_t grid[3];
	uint32_t block[3];
};

enum nest_kind {
	NEST_LAUNCH,
	NEST_RECORD,
	NEST_WAIT,
};

/* A launch's parameters follow it. */
struct nest_operation {
	uint32_t in_use;
	/* The thread that makes it clears the rest, and sets these. */
	enum nest_kind kind;
	uint64_t stream;
	uint64_t event;
	struct nest_request request;
	uint32_t depth;
	/* Its memory is local memory for so many blocks, and then a swap area. */
	uint32_t local_blocks;
	uint32_t swap_offset;
	uint32_t bytes;
	/* In its parent's list, and later in one of the manager's. */
	struct nest_operation *next;

	/* While its grid runs, that adds to these two. The newest comes first. */
	struct nest_operation *issued;
	int32_t pending_launches;

	/* The manager sets the rest. */
	uint32_t resumptions;
	struct nest_operation *parent;
	/* The next in its stream; and for a record, the waits that it ends. */
	struct nest_operation *successor;
	struct nest_operation *waits;
	/* Its tail launches so far, the newest first. */
	struct nest_operation *tails;
	/* The first links a bucket or those tails, the second a bucket or waits. */
	struct nest_operation *stream_link;
	struct nest_operation *event_link;
	/* How many it waits for, and how many of its own are not complete. */
	uint32_t blockers;
	uint32_t unfinished;
	/* The memory of its ancestors that are swapped out. */
	uint64_t stack_offset;
	/* Its memory, once it has started: these units of the arena, or the stack. */
	uint64_t address;
	uint64_t units;
	struct nest_operation *stack_below;
} __attribute__((__aligned__(NEST_PARAM_ALIGN)));

/* A kernel's launch, but for its shape and its memory. */
struct nest_kernel {
	struct tycho_launch launch;
	uint32_t max_threads;
	uint32_t pad;
};

/* For a profiler. A struct tycho_counters and its instructions follow. */
struct nest_log_entry {
	struct tycho_launch launch;
	uint64_t queued_ns;
	uint64_t kernel;
};

/* Entries follow, in zeroed memory. */
struct nest_log {
	uint64_t used_bytes;
	uint64_t lost_entries;
};

/* What the host sets, once. It is the manager's parameter too. */
struct nest_settings {
	struct tycho_limits chip;
	const struct nest_kernel *kernels;
	uint32_t kernel_count;
	int32_t most_pending;
	/* The one after the last is for the host's launch. */
	char *operations;
	uint32_t operation_count;
	uint32_t operation_bytes;
	/*
	 * A grid finds its operation through a pointer after its parameters. If
	 * some kernel leaves no room for that, one grid runs at a time.
	 */
	uint32_t pointer_offset;
	/* A bit for each entry of the table that grids may have. */
	uint32_t usable_entries;
	/* The most local memory that one grid gets. */
	uint64_t local_share;
	/*
	 * Grids take their memory from the arena. So that waiting parents cannot
	 * starve their children of it, a grid and its ancestors can always use the
	 * stack instead. A grid may wait only if it ends within waiting_bytes there.
	 */
	uint64_t arena;
	uint64_t unit_bytes;
	uint64_t stack;
	uint64_t waiting_bytes;
	/* NULL without a profiler. */
	struct nest_log *log;
	uint64_t log_bytes;
	uint32_t counted_instructions;
};

/* What the manager keeps from one run to the next. */
struct nest_state {
	uint32_t busy_entries;
	/* A bit for each list of ready grids that has any. */
	uint32_t ready_depths;
	uint64_t used_units;
	struct nest_operation *stack_top;
};

struct nest {
	struct nest_settings settings;
	/* The job writes this: when the host queued it, for the log. */
	uint64_t queued_ns;
	/* Any thread may change these two. */
	uint32_t operations_in_use;
	uint32_t search_start;

	/* The rest is the manager's. */
	struct tycho_grid_table table;
	struct nest_state state;
	struct nest_operation *running[TYCHO_TABLE_GRIDS];
	/* Grids to start or resume, by depth. */
	struct nest_operation *ready[NEST_MAX_DEPTH + 1];
	/* Empty except while it links a grid's operations. */
	struct nest_operation *streams[NEST_BUCKETS];
	struct nest_operation *events[NEST_BUCKETS];
};

#define NEST_LONE_ENTRY (TYCHO_TABLE_MANAGER + 1)

#ifdef __NVPTX__
extern struct nest nest __asm__(NEST_SYMBOL);

void nest_release(struct nest_operation *operation) __asm__("__tycho_release");
#endif

static inline bool nest_is_handle(const void *handle, uint64_t kind)
{
	return ((uintptr_t)handle & ~NEST_HANDLE_NUMBER) == kind;
}

static inline bool nest_has_pointers(const struct nest_settings *settings)
{
	return settings->pointer_offset < TYCHO_MAX_PARAM_BYTES;
}

static inline struct nest_operation *
nest_operation_at(const struct nest_settings *settings, uint64_t index)
{
	return (void *)(settings->operations +
			index * settings->operation_bytes);
}

static inline uint64_t nest_log_entry_bytes(uint64_t counted_instructions)
{
	return sizeof(struct nest_log_entry) + sizeof(struct tycho_counters) +
	       counted_instructions * sizeof(struct tycho_instruction_counters);
}

static inline struct tycho_launch
nest_shape_launch(const struct nest_kernel *kernel,
		  const struct nest_request *request)
{
	struct tycho_launch launch = kernel->launch;

	for (int axis = 0; axis < 3; axis++) {
		launch.grid[axis] = request->grid[axis];
		launch.block[axis] = request->block[axis];
	}
	launch.shared_bytes += request->shared_bytes;
	if (launch.shared_bytes < request->shared_bytes)
		launch.shared_bytes = UINT32_MAX;
	return launch;
}

/* Works out the memory that a valid launch needs. */
static inline void nest_measure(const struct nest_settings *settings,
				struct nest_operation *grid,
				struct tycho_launch launch)
{
	const struct tycho_limits *chip = &settings->chip;
	uint32_t block_bytes = launch.local_bytes * TYCHO_WARP_LANES *
			       tycho_launch_footprint(chip, &launch).warps;

	if (block_bytes) {
		launch.local_blocks = settings->local_share / block_bytes;
		launch.local_blocks = tycho_blocks_in_flight(chip, &launch);
	}
	grid->local_blocks = launch.local_blocks;
	grid->swap_offset = tycho_round_up(launch.local_blocks * block_bytes,
					   TYCHO_PAGE_BYTES);
	grid->bytes =
		grid->swap_offset + tycho_grid_context_bytes(chip, &launch);
}

#endif
