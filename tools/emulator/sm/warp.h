/* SPDX-License-Identifier: MIT */
/*
 * The state of the warps and blocks that are on an SM.
 *
 * Each of a warp's 32 lanes has its own program counter (PC), so that lanes can
 * part at a branch. The warp runs those with the lowest PC, its active lanes,
 * and the others wait. After "if (x) A; else B;" the lanes at A run to its end
 * and jump past B. Those at B are now lowest, run B, and arrive at the PC of
 * the first: the warp has reconverged.
 */
#ifndef WARP_H
#define WARP_H

#include "emulator/base/allocate.h"
#include "emulator/sm/affine.h"
#include "emulator/sm/grid.h"

/*
 * A PC is an instruction's number, with the call depth in the bits above it.
 * Lanes in a call must run before those that wait in its caller. So here,
 * unlike in the context image, the depth is inverted: instruction 90 at depth 1
 * is less than instruction 10 at depth 0, and one comparison picks the lanes to
 * run.
 */
#define PC_DEPTH (~TYCHO_PC_INSTRUCTION)
#define PC_NONE UINT32_MAX

struct warp {
	struct tycho_warp_state state;
	/*
	 * The lanes that are running, all at pc; 0 if they are yet to be
	 * chosen. At a barrier they stay active only if no other lane is alive.
	 */
	uint32_t active;
	uint32_t pc;
	/*
	 * The lowest PC of the other runnable lanes: on reaching it, choose
	 * again.
	 */
	uint32_t reconvergence_pc;
	/* Its number in the block. */
	uint8_t index;
	/*
	 * Indices into the SM's warps, schedulers and register pools, and into
	 * that pool.
	 */
	uint8_t warp_slot, scheduler, pool, buffer;
	/* NULL until it first runs. */
	uint8_t *registers;
	struct block *block;
	uint64_t ready_cycle;
	/* When its last read of system memory comes back; see port.h. */
	uint64_t link_cycle;
	/* The end of its last sleep, and where a save puts what is left of that. */
	uint64_t wake_cycle;
	uint8_t *sleep_result;
	uint32_t sleep_lanes;
	struct tycho_spin_state spin;
	/* The PC of each live lane that is not active. */
	uint32_t pcs[TYCHO_WARP_LANES]
		__attribute__((__aligned__(HOST_LINE_BYTES)));
	/* What each lane waits for; see struct tycho_lane_records. */
	uint32_t waits[TYCHO_WARP_LANES];
};

struct block {
	/* The engine sets these on admission, and the SM the rest. */
	struct grid *grid;
	/* A bit for each of the SM's warp slots that it holds. */
	uint64_t warp_slots;
	uint64_t start_cycle;
	/* When it could first issue: later, if it had to be read back. */
	uint64_t running_cycle;
	/* When it last issued. */
	uint64_t end_cycle;
	struct block_order order;

	/* When its memory traffic was done. */
	uint64_t drained_cycle;
	/* Those of them whose warps have not ended. */
	uint64_t live_warp_slots;
	uint32_t live_threads;
	/* None of its warps has run, and all are at the entry. */
	bool is_new;
	/* It has made a write that it could not repeat, or has been saved. */
	bool is_committed;
	uint32_t restarts;
	struct tycho_fault fault;

	struct tycho_barrier barriers[TYCHO_BARRIERS];
	/* A bit for each barrier that some thread has reached. */
	uint32_t busy_barriers;
	uint8_t *shared;
	/* NULL until all its warps have run together; see affine.h. */
	struct affine_regs *affine;
} __attribute__((__aligned__(HOST_LINE_BYTES)));

static inline bool block_can_restart(const struct block *block)
{
	return !block->is_committed && !block->grid->source &&
	       block->restarts < TYCHO_MAX_RESTARTS;
}

static inline uint32_t grid_entry_pc(const struct grid *grid)
{
	return PC_DEPTH |
	       grid->record.launch.entry / sizeof(struct tycho_instruction);
}

/* The lanes of a block's warp that have a thread. */
static inline uint32_t warp_lanes(const struct block *block, uint32_t index)
{
	uint32_t threads = block->order.threads - index * TYCHO_WARP_LANES;

	return threads < TYCHO_WARP_LANES ? (1U << threads) - 1 : UINT32_MAX;
}

static inline uint32_t warp_pc(const struct warp *warp, unsigned int lane)
{
	return warp->active >> lane & 1 ? warp->pc : warp->pcs[lane];
}

/* The lanes of an instruction's source. Its next word follows them. */
static inline const uint32_t *warp_source(const struct warp *warp,
					  const struct op *op, int index)
{
	const struct op_source *in = &op->sources[index];

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): see struct op_source. */
	return (const void *)(((uintptr_t)warp->registers & in->in_registers) +
			      in->offset);
}

static inline uint32_t warp_unblocked_lanes(const struct warp *warp)
{
	return warp->state.alive &
	       ~(warp->state.at_barrier | warp->state.at_sync);
}

#endif
