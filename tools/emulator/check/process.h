/* SPDX-License-Identifier: MIT */
/* The checker's state: of a process, of its modules, and of the grids that it runs. */
#ifndef CHECK_PROCESS_H
#define CHECK_PROCESS_H

#include "emulator/check/allocations.h"
#include "emulator/check/check.h"
#include "emulator/check/races.h"

/* What the compiler knew of an instruction. */
struct site {
	uint64_t variable_address;
	uint32_t variable_bytes;
	/* See enum check_instruction_flag. */
	uint32_t flags;
};

struct check_module {
	LIST_ENTRY(check_module) link;
	struct checker *checker;
	uint32_t id, site_count;
	uint64_t address;
	struct site *sites;
	/* The process, while it has the module loaded, and each run. */
	unsigned int users;
	/* A tree of the problems and instructions that have had a finding. */
	void *reported;
};

struct check_process {
	LIST_ENTRY(check_process) link;
	struct checker *checker;
	uint64_t number;
	/* See enum check_tool. None once it has ended, though a grid may still run. */
	unsigned int tools;
	bool has_ended;
	struct allocations allocations;
	/* The newest first. */
	LIST_HEAD(, check_module) modules;
	LIST_HEAD(, run) runs;
	/* Those that have not been taken. */
	struct check_finding *findings;
	size_t finding_count;
};

/* A thread of some block, at an instruction. */
struct thread_at {
	uint32_t instruction, thread;
};

/* A thread has ended, and its last access lay beyond where others were waiting. */
struct bypass {
	struct thread_at waiter, passer;
	bool exists;
};

struct warp_watch {
	/* When a fence or warpsync last named each lane, and the last warpsync. */
	uint64_t sync_times[TYCHO_WARP_LANES];
	uint32_t sync_instruction;
	/* Its last access since a barrier, and its last call from outside the library. */
	uint32_t last_access, last_lanes, last_call;
};

struct block_watch {
	/* Its place in the grid's order, counting from 1. */
	uint64_t serial;
	uint64_t barrier_time;
	/* When it last read what may be a signal, and when it did so in a waiting loop. */
	uint64_t acquire_time, poll_time;
	struct shadow *shared;
	/* As in struct allocation. Local memory has one thread's after another's. */
	uint8_t *set_shared, *set_local;

	/* sync.c: since the last barrier, its first waiter and the furthest access of any. */
	bool has_waiter;
	struct thread_at waiter;
	uint32_t furthest_access;
	struct bypass ended, of_barrier, of_warp_sync;
	struct warp_watch warps[TYCHO_WARP_LANES];
};

/* When a block last fenced, and last wrote what may be a signal. */
struct releases {
	uint64_t fence_time, signal_time;
};

/* A grid, from its launch to its end. It outlasts saves, which a struct grid does not. */
struct run {
	struct probe probe;
	LIST_ENTRY(run) link;
	struct check_process *process;
	struct check_module *module;
	/* NULL while it is saved. */
	struct grid *grid;
	uint64_t context_address;
	struct tycho_launch launch;

	/* A count of barriers, fences and signals, by which accesses are ordered. */
	uint64_t time;
	LIST_HEAD(, shadow) shadows;
	/* By serial. */
	struct releases *releases;
	size_t release_count;
	/* By the number that a block has while it is in flight. */
	struct block_watch *blocks[TYCHO_MAX_BLOCKS_IN_FLIGHT];
};

static inline uint32_t instruction_of(const struct run *run,
				      const struct op *op)
{
	return op - run->grid->program.ops;
}

static inline const struct site *site_of(const struct run *run,
					 const struct op *op)
{
	static const struct site unknown;
	uint32_t index = instruction_of(run, op);

	return index < run->module->site_count ? &run->module->sites[index] :
						 &unknown;
}

static inline uint32_t thread_of(const struct warp *warp, unsigned int lane)
{
	return warp->index * TYCHO_WARP_LANES + lane;
}

/* process.c */
struct check_process *process_of(const struct checker *checker,
				 const struct space *space);
/* The one with that code, or else a new one that knows nothing. Adds a user. */
struct check_module *module_get(struct check_process *process,
				uint64_t address);
void module_put(struct check_module *module);
void process_free_if_unused(struct check_process *process);

/* run.c */
void run_free(struct run *run);

/*
 * findings.c. The first gives a finding to fill in, or NULL if the same problem has
 * been found at that instruction; the second, for that pair.
 */
struct check_finding *finding_at(struct run *run, enum check_problem problem,
				 const struct block_watch *block,
				 struct thread_at here);
struct check_finding *
finding_between(struct run *run, enum check_problem problem,
		const struct block_watch *block, struct thread_at here,
		uint64_t other_serial, struct thread_at other);
struct check_finding *finding_of_access(struct run *run,
					enum check_problem problem,
					const struct block_watch *block,
					const struct probed_access *access,
					unsigned int lane);
/* With no place in the code. It is NULL if there are too many. */
struct check_finding *finding_new(struct check_process *process,
				  enum check_problem problem);
void finding_describe_access(struct check_finding *finding,
			     const struct probed_access *access,
			     unsigned int lane);
void finding_describe_allocation(struct check_finding *finding,
				 const struct allocation *allocation);

/* accesses.c */
void check_access(struct run *run, struct block_watch *block,
		  const struct probed_access *access);

/* sync.c */
void sync_note_access(struct run *run, struct block_watch *block,
		      const struct probed_access *access);
void sync_note_step(struct run *run, struct block_watch *block,
		    const struct probed_step *step);

/* unset.c. The allocation is NULL but for global memory. */
void check_set(struct run *run, struct block_watch *block,
	       const struct probed_access *access, uint32_t lanes,
	       const struct allocation *allocation);

#endif
