/* SPDX-License-Identifier: MIT */
/*
 * The context image: what a queue's save area holds. The firmware writes the
 * queue's record, and the engine all the others.
 *
 * Each block in flight has a number, the lowest free when it started, which
 * picks both its record and its part of local memory. A block's record is a
 * struct tycho_block_record, its shared memory padded to 16 bytes, and a record
 * for each warp. A warp's is a struct tycho_warp_record, a struct
 * tycho_lane_records, a struct tycho_register_forms, and room for 128 bytes of
 * each register, lane 0 first.
 */
#ifndef TYCHO_HW_CONTEXT_H
#define TYCHO_HW_CONTEXT_H

#include "tycho_hw_engine.h"
#include "tycho_hw_mmu.h"
#include "tycho_save_area.h"

#define TYCHO_CONTEXT_QUEUE 0x0000
#define TYCHO_CONTEXT_GRID 0x0400
#define TYCHO_CONTEXT_PARAMS 0x1000

/* Past this many packets and jobs with no launch, none starts early. */
#define TYCHO_MAX_AHEAD_STEPS 16

#define TYCHO_GRID_MAGIC 0x44495247 /* "GRID" */
#define TYCHO_MAX_BLOCKS_IN_FLIGHT 4096
/* What each lane of a register that was not saved comes back as. */
#define TYCHO_DEAD_REGISTER 0xdeadc0deU

/* A lane's PC: its next instruction's number, and its call depth above it. */
#define TYCHO_PC_DEPTH_SHIFT 19
#define TYCHO_PC_INSTRUCTION ((1U << TYCHO_PC_DEPTH_SHIFT) - 1)

/**
 * struct tycho_queue_record - how far a queue has got
 * @jobs_done: its completed jobs
 * @packet_offset: the offset of the next packet in the current job
 * @has_grid: 1 if the packet before that has a grid or draw that is saved here
 * @mode: the &enum tycho_mode of that grid, or else of the latest or next one
 * @area_page: the page of the save area from which that grid's offsets count
 * @notifications: as in &struct tycho_slot_status
 * @timing: likewise
 * @indirect_address: that grid's &struct tycho_indirect, if it has a swap area
 * @swap_address: that area, in which the grid is saved instead; or zero
 * @reads_ahead: 1 while the firmware looks for early launches
 * @ahead_job: the job that it has got to
 * @ahead_offset: the packet there
 * @ahead_steps: the packets and jobs that it has passed since the last launch
 * @early_first: where in @early_pages the oldest early grid is
 * @early_count: how many have started
 * @early_pages: as @area_page, for each; a ring
 * @table_weights: in its stead, the weight of each started grid of a table
 * @weight: that of the latest grid or draw; see &struct tycho_slot_status
 * @preempt_flags: those in the header of that grid's or draw's packet
 * @copied_bytes: how much is done of the copy at @packet_offset
 * @table_address: the &struct tycho_grid_table of the packet before that
 * @table_busy: a bit for each of its entries that is to run or has started; with
 *	none, the packet has ended
 * @table_started: those that have started. All but @table_own are saved in their
 *	swap areas, and that one too if @has_grid is set.
 * @table_ended: those whose ends the manager is yet to be told of
 * @table_own: the entry to which @has_grid refers
 * @table_weight: the sum of @table_weights
 */
struct tycho_queue_record {
	__u32 jobs_done;
	__u32 packet_offset;
	__u32 has_grid;
	__u32 mode;
	__u32 area_page;
	__u32 notifications;
	struct tycho_timing timing;
	__u64 indirect_address;
	__u64 swap_address;
	__u32 reads_ahead;
	__u32 ahead_job;
	__u32 ahead_offset;
	__u32 ahead_steps;
	__u32 early_first;
	__u32 early_count;
	union {
		__u16 early_pages[TYCHO_GRIDS];
		__u16 table_weights[TYCHO_TABLE_GRIDS];
	};
	__u32 weight;
	__u32 preempt_flags;
	__u64 copied_bytes;
	__u64 table_address;
	__u32 table_busy;
	__u32 table_started;
	__u32 table_ended;
	__u16 table_own;
	__u16 table_weight;
};

/**
 * struct tycho_grid_record - how far a grid has got
 * @magic: %TYCHO_GRID_MAGIC
 * @next_block: the first block not started, x counting fastest; z is the grid's
 *	once all have been
 * @launch: the grid
 * @saved_blocks: a bit for each block number whose record is in use
 * @block_cycles: how long the slowest of its recent blocks ran, or zero
 */
struct tycho_grid_record {
	__u32 magic;
	__u32 next_block[3];
	struct tycho_launch launch;
	__u64 saved_blocks[TYCHO_MAX_BLOCKS_IN_FLIGHT / 64];
	__u64 block_cycles;
};

/**
 * struct tycho_barrier - one of a block's barriers
 * @arrived: threads that wait at it, and 32 for each ``bar.arrive``
 * @expected: threads that open it, or 0 for all that live
 * @tally: true predicates among the arrived
 * @last_tally: the same, when it last opened
 */
struct tycho_barrier {
	__u16 arrived;
	__u16 expected;
	__u16 tally;
	__u16 last_tally;
};

/**
 * struct tycho_block_record - the start of a block's record
 * @id: its index in the grid
 * @live_warps: a bit for each warp that has not ended; only those are written.
 *	With none, the block is to be run from its start, and ends at @restarts.
 * @barriers: its barriers
 * @restarts: how often it has been thrown away
 */
struct tycho_block_record {
	__u32 id[3];
	__u32 live_warps;
	union {
		struct tycho_barrier barriers[TYCHO_BARRIERS];
		__u32 restarts;
	};
};

/**
 * struct tycho_warp_state - a warp's lane masks, lane 0 in bit 0
 * @alive: lanes that have not ended
 * @at_barrier: those that wait at a barrier
 * @at_sync: those that wait at a ``warpsync``
 * @yielded: those that have stepped aside
 * @yields: not a mask: the ``yield`` instructions since lanes last did
 * @predicates: each predicate; the last is all ones
 */
struct tycho_warp_state {
	__u32 alive;
	__u32 at_barrier;
	__u32 at_sync;
	__u32 yielded;
	__u32 yields;
	__u32 predicates[TYCHO_PREDICATES + 1];
};

/**
 * struct tycho_warp_record - the start of a warp's record
 * @state: its masks
 * @diverged: 1 if its lanes are apart, wait for different things, or have any
 *	spin state; only then are the lane records written
 * @packed: 1 if its registers are as their forms say; 0 if all are there, whole
 * @pc: if it is not diverged, the PC of all its lanes
 * @wait: likewise, what those that wait are waiting for
 */
struct tycho_warp_record {
	struct tycho_warp_state state;
	__u16 diverged;
	__u16 packed;
	__u32 pc;
	__u32 wait;
};

/**
 * enum tycho_spin_level - to whom a warp's spinning lanes have given way
 * @TYCHO_SPIN_NOBODY: nobody so far
 * @TYCHO_SPIN_HOLDERS: lanes that hold a lock
 * @TYCHO_SPIN_ANYBODY: any lane, and they go on doing so
 */
enum tycho_spin_level {
	TYCHO_SPIN_NOBODY,
	TYCHO_SPIN_HOLDERS,
	TYCHO_SPIN_ANYBODY,
};

/**
 * struct tycho_spin_state - what the ``spin`` instructions keep for a warp
 * @hash: of the values that this iteration has watched
 * @last_hash: the same for the one before
 * @repeats: how many iterations in a row have been alike
 * @level: an &enum tycho_spin_level
 * @holders: lanes that hold the lock which their wait word names
 * @outer_holders: lanes that held a lock when they entered another loop
 * @entered: lanes that entered the last loop; once any have given way, every one
 * @pad: zero
 */
struct tycho_spin_state {
	__u32 hash;
	__u32 last_hash;
	__u32 repeats;
	__u32 level;
	__u32 holders;
	__u32 outer_holders;
	__u32 entered;
	__u32 pad;
};

/**
 * struct tycho_lane_records - where the lanes of a diverged warp are
 * @pc: each lane's PC
 * @wait: the barrier's number, or the ``warpsync`` mask, that it waits for; or
 *	the low word of the address of the lock that it holds
 * @spin: all zeros in a warp that has no lane records
 */
struct tycho_lane_records {
	__u32 pc[TYCHO_WARP_LANES];
	__u32 wait[TYCHO_WARP_LANES];
	struct tycho_spin_state spin;
};

/**
 * struct tycho_register_group - 32 registers of a packed warp, a bit for each
 * @live: those that are saved, one after another with no gaps
 * @series: those of them whose lanes rise in equal steps, modulo 2^32; only
 *	lanes 0 and 1 are saved
 */
struct tycho_register_group {
	__u32 live;
	__u32 series;
};

/**
 * struct tycho_register_forms - how a packed warp's registers are saved
 * @groups: only those that the grid has registers in are written
 */
struct tycho_register_forms {
	struct tycho_register_group groups[(TYCHO_MAX_REGISTERS + 31) / 32];
};

TYCHO_ASSERT_SIZE(tycho_launch, 104);
TYCHO_ASSERT_SIZE(tycho_queue_record, 240);
TYCHO_ASSERT_SIZE(tycho_grid_record, 640);
TYCHO_ASSERT_SIZE(tycho_block_record, TYCHO_BLOCK_HEADER_BYTES);
TYCHO_ASSERT_SIZE(tycho_warp_record, 96);
TYCHO_ASSERT_SIZE(tycho_lane_records, 288);
TYCHO_ASSERT_SIZE(tycho_register_forms, TYCHO_WARP_RECORD_BYTES - 96 - 288);

#endif
