/* SPDX-License-Identifier: MIT */
/*
 * A streaming multiprocessor (SM).
 *
 * An SM has a fixed number of warp slots, each served by one of its schedulers.
 * A block takes a slot for each of its warps, with registers and shared memory,
 * and holds them until its last warp ends. A set of warps is a 64-bit mask with
 * a bit for each warp slot.
 *
 * This folder has that state, the decoder and the context image. It knows the
 * instructions only as a struct executor, which execute/ provides.
 *
 * sm_run() is fast timing: every instruction takes one issue slot of its warp's
 * scheduler, and memory traffic drains at a set rate. It runs for a quantum,
 * the step of device time that all SMs take together, and changes nothing but
 * its own SM and memory.
 */
#ifndef SM_H
#define SM_H

#include "emulator/base/bits.h"
#include "emulator/sm/port.h"
#include "emulator/sm/texels.h"
#include "tycho_hw_engine.h"

struct scheduler {
	/*
	 * The warp slots that it serves, and the cycle in which it can next
	 * issue.
	 */
	uint64_t warp_slots;
	uint64_t cycle;
};

/*
 * Pool n has buffers of 8 << n registers, so that small kernels take few of the
 * host's pages. The lowest free one is the next used, as the host has it cached.
 */
#define REGISTER_POOLS 6

struct register_pool {
	uint8_t *buffers;
	size_t stride;
	uint64_t free;
};

struct sm {
	/* The engine works on these between runs, so they are kept together. */
	struct scheduler schedulers[CHIP_MAX_SCHEDULERS];
	const struct chip *chip;
	/*
	 * Masks of warp slots. A runnable warp has lanes that are not at a
	 * barrier; a stopped one is held by the firmware; a stalled one waits
	 * for bandwidth.
	 */
	uint64_t free_warp_slots;
	uint64_t runnable;
	uint64_t stopped;
	uint64_t stalled;
	/* Those that sleep, none of which wakes before wake_cycle. */
	uint64_t sleeping, wake_cycle;
	/* Those that have stopped at an absent page. */
	uint64_t wanting_pages;
	/*
	 * Masks of blocks[]: all in use, those yet to start, and those that
	 * have ended.
	 */
	uint32_t resident;
	uint32_t arriving;
	uint32_t leaving;
	uint32_t free_warps, free_blocks;
	uint32_t free_registers;
	uint32_t free_shared_bytes;
	uint8_t blocks_of_grid[TYCHO_GRIDS];
	/* When a block last made room for another, within the quantum. */
	uint64_t room_cycle;
	/* When it has changed mode; and when its last block's stores were done. */
	uint64_t usable_cycle, vacated_cycle;
	/* It holds something of a block that has ended. */
	bool is_dirty;
	/* The end of the last quantum in which it had memory traffic. */
	uint64_t traffic_cycle;
	uint64_t quantum_start;
	uint64_t quantum_end;
	/* Warps keep their schedulers for a time slice at most: its length, and its end. */
	uint64_t slice_cycles, slice_end;
	/* It has stopped short of the quantum's end, to be given blocks. */
	bool is_paused;
	double bytes_per_cycle;
	/* Memory traffic left over from earlier quanta, and that of this one. */
	double backlog_bytes;
	int64_t quantum_bytes;
	/*
	 * Memory instructions stall once quantum_bytes has reached the limit; or,
	 * for warps that began to run before then, the limit plus the bytes in flight.
	 */
	int64_t quantum_byte_limit, bytes_in_flight;
	struct link_port port;

	struct block blocks[CHIP_MAX_BLOCKS_PER_SM];
	uint64_t first_issue_cycle[TYCHO_GRIDS];
	uint64_t restored_cycle[TYCHO_GRIDS];
	/* The sum of its blocks' waits to be read back, until the engine takes it. */
	uint64_t restoring_cycles[TYCHO_GRIDS];

	/* That of the host thread which runs it. */
	struct tlb *tlb;
	/* NULL under fast timing. */
	struct timed_sm *timed;
	unsigned int index;
	unsigned int issue_cycles;
	/*
	 * The warp slots at which round robin goes on: among all warps, and the
	 * stalled.
	 */
	unsigned int next_warp_slot, next_stalled;
	struct register_pool register_pools[REGISTER_POOLS];
	uint8_t *shared_buffers;
	struct warp warps[CHIP_MAX_WARPS_PER_SM];
	struct affine_regs affine[CHIP_MAX_BLOCKS_PER_SM];
	/* For each warp that wants pages. */
	struct tycho_fault absent_faults[CHIP_MAX_WARPS_PER_SM];
	/* Kept only under cycle timing. */
	struct texel_list texels;
};

void sm_init(struct sm *sm, const struct chip *chip, struct link *link,
	     unsigned int index);
void sm_release(struct sm *sm);

/* sm.c: running. */
void sm_begin_quantum(struct sm *sm, uint64_t start, uint64_t end,
		      double bytes_per_cycle);
void sm_run(struct sm *sm);
void sm_end_quantum(struct sm *sm, uint64_t end);
/* When the traffic so far will have drained. */
uint64_t sm_drained_cycle(const struct sm *sm);

/* A set of SMs has a bit for each. */
static inline __uint128_t sm_bit(const struct sm *sm)
{
	return (__uint128_t)1 << sm->index;
}

static inline uint64_t sm_awake_warps(const struct sm *sm)
{
	return sm->runnable & ~(sm->stopped | sm->sleeping);
}

static inline bool sm_memory_full(const struct sm *sm)
{
	return sm->quantum_bytes >= sm->quantum_byte_limit;
}

static inline uint64_t sm_earliest_issue(const struct sm *sm,
					 const struct warp *warp)
{
	return MAX(warp->ready_cycle, sm->schedulers[warp->scheduler].cycle);
}

/* residency.c: blocks coming and going. */
bool sm_has_room(const struct sm *sm, const struct grid *grid);
/* The block starts no sooner than the given cycle. */
void sm_admit(struct sm *sm, struct grid *grid, uint64_t cycle);
void sm_start_arrivals(struct sm *sm);
void sm_give_registers(struct sm *sm, struct warp *warp);
void sm_end_block(struct sm *sm, struct block *block);
void sm_remove(struct sm *sm, struct block *block);

/* Gives a warp room for its registers, which the caller must clear. */
static inline uint8_t *take_buffer(struct register_pool *pool,
				   struct warp *warp)
{
	warp->buffer = lowest_bit(pool->free);
	warp->registers = pool->buffers + lowest_bit(pool->free) * pool->stride;
	pool->free &= pool->free - 1;
	return warp->registers;
}

static inline uint8_t *sm_take_register_buffer(struct sm *sm, struct warp *warp)
{
	warp->block->is_new = false;
	return take_buffer(&sm->register_pools[warp->pool], warp);
}

static inline void sm_end_warp(struct sm *sm, struct warp *warp)
{
	uint64_t warp_slot = BIT64(warp->warp_slot);

	if (warp->registers)
		sm->register_pools[warp->pool].free |= BIT64(warp->buffer);
	warp->registers = NULL;
	warp->block->live_warp_slots &= ~warp_slot;
	sm->runnable &= ~warp_slot;
	sm->stalled &= ~warp_slot;
}

/* Acts on a warp's having ended, blocked or faulted. */
static inline void sm_settle_warp(struct sm *sm, struct warp *warp)
{
	struct block *block = warp->block;

	if (!warp->state.alive)
		sm_end_warp(sm, warp);
	else if (!warp_unblocked_lanes(warp))
		sm->runnable &= ~BIT64(warp->warp_slot);
	if (block->fault.kind || !(block->live_warp_slots & sm->runnable))
		sm_end_block(sm, block);
}

#endif
