/* SPDX-License-Identifier: MIT */
/*
 * Command packets. A job is a buffer of them in the queue's address space, and
 * each ends before the next begins, unless that is an early launch.
 *
 * Packets are only ever added, and grow only at their end, by fields for which
 * zero means the old behaviour.
 */
#ifndef TYCHO_PACKETS_H
#define TYCHO_PACKETS_H

#include <linux/types.h>

/* The GPU maps memory in pages of this size, whatever the CPU's is. */
#define TYCHO_PAGE_SHIFT 12
#define TYCHO_PAGE_BYTES (1ULL << TYCHO_PAGE_SHIFT)

#define TYCHO_PACKET_ALIGN 8
#define TYCHO_MAX_PACKET_BYTES 256
#define TYCHO_MAX_JOB_BYTES (16 << 20)

enum tycho_packet_type {
	TYCHO_PACKET_NOP = 1,
	TYCHO_PACKET_LAUNCH = 2,
	TYCHO_PACKET_WRITE = 3,
	TYCHO_PACKET_TIMESTAMP = 4,
	/* See tycho_graphics.h. */
	TYCHO_PACKET_DRAW = 5,
	TYCHO_PACKET_CLEAR = 6,
	TYCHO_PACKET_INDIRECT = 7,
	TYCHO_PACKET_REPEAT = 8,
	TYCHO_PACKET_COPY = 9,
	TYCHO_PACKET_WAIT = 10,
	TYCHO_PACKET_TABLE = 11,
	TYCHO_PACKET_DISPATCH = 12,
};

/**
 * struct tycho_packet_header - the start of every packet, and all of a NOP
 * @type: an &enum tycho_packet_type
 * @bytes: the whole packet's size, a multiple of 8; bytes past the fields that
 *	the device knows must be zero
 * @flags: the packet type's flags; the others must be zero
 */
struct tycho_packet_header {
	__u16 type;
	__u16 bytes;
	__u32 flags;
};

/**
 * struct tycho_launch - a grid to run
 * @code_address: the start of the code, a multiple of 16; branch targets and
 *	@entry count from here
 * @code_bytes: the size of the code, a multiple of 16
 * @entry: the offset of the first instruction
 * @grid: blocks in x, y and z
 * @block: threads in x, y and z
 * @registers: registers per thread, at least 1
 * @shared_bytes: shared memory per block, static and dynamic together
 * @param_address: the parameters, which are copied when the grid starts
 * @param_bytes: their size
 * @local_bytes: local memory per thread, a multiple of 16
 * @local_address: the memory behind it, a multiple of 128; each block in flight
 *	takes @local_bytes for every lane of its warps
 * @local_blocks: the blocks that it has room for, and so the most in flight;
 *	ignored without local memory
 * @counted_instructions: how many instructions, from the start of the code, have
 *	counters of their own
 * @counters_address: if not zero, a &struct tycho_counters to add to; a draw's
 *	shaders have none
 * @live_address: the code's table of live registers, which &struct
 *	tycho_kernel_record describes. A save leaves out what it calls dead, and
 *	nothing where it cannot be read.
 * @live_entry_bytes: the size of its entries, or zero if there is no table
 * @pad: zero
 */
struct tycho_launch {
	__u64 code_address;
	__u32 code_bytes;
	__u32 entry;
	__u32 grid[3];
	__u32 block[3];
	__u32 registers;
	__u32 shared_bytes;
	__u64 param_address;
	__u32 param_bytes;
	__u32 local_bytes;
	__u64 local_address;
	__u32 local_blocks;
	__u32 counted_instructions;
	__u64 counters_address;
	__u64 live_address;
	__u32 live_entry_bytes;
	__u32 pad;
};

/*
 * How a launch, draw or clear takes room from less urgent work. With no flag,
 * blocks are stopped and their live registers saved. It may have one method.
 */
/* Wait for running blocks to end. The wait counts towards the job's timeout. */
#define TYCHO_PREEMPT_DRAIN (1 << 0)
/* Save every register, whole. */
#define TYCHO_PREEMPT_SAVE_ALL (1 << 1)
#define TYCHO_PREEMPT_FLAGS (TYCHO_PREEMPT_DRAIN | TYCHO_PREEMPT_SAVE_ALL)
/* Throw away the blocks that can be run again, and save the others. */
#define TYCHO_PREEMPT_RESTART (1 << 4)
/* Save, drain or restart each block, whichever loses least within the bound. */
#define TYCHO_PREEMPT_AUTO (1 << 5)
#define TYCHO_PREEMPT_METHODS \
	(TYCHO_PREEMPT_DRAIN | TYCHO_PREEMPT_RESTART | TYCHO_PREEMPT_AUTO)
/* That bound: the most ns that the switch should take. Zero for other methods. */
#define TYCHO_PREEMPT_BOUND_SHIFT 8
#define TYCHO_PREEMPT_MAX_BOUND_NS 0xffffffU

/* Early launches that follow may start while this one runs. */
#define TYCHO_LAUNCH_OPEN (1 << 2)
/*
 * It may start as soon as the launch before it has, if that one is open or
 * early, and only writes, timestamps and the ends of jobs lie between them.
 * Those still take place in order.
 */
#define TYCHO_LAUNCH_EARLY (1 << 3)
#define TYCHO_LAUNCH_FLAGS \
	(TYCHO_PREEMPT_FLAGS | TYCHO_LAUNCH_OPEN | TYCHO_LAUNCH_EARLY)

/**
 * struct tycho_packet_launch - run a grid to its end
 * @header: %TYCHO_PACKET_LAUNCH, with ``TYCHO_PREEMPT_*`` and ``TYCHO_LAUNCH_*`` flags
 * @launch: the grid
 */
struct tycho_packet_launch {
	struct tycho_packet_header header;
	struct tycho_launch launch;
};

/**
 * struct tycho_packet_dispatch - run a grid whose size lies in memory
 * @packet: as for a launch, but with %TYCHO_PACKET_DISPATCH and the size of the
 *	whole. Its grid is ignored, and it never starts early.
 * @grid_address: the blocks in x, y and z, as three 32-bit words at a multiple of
 *	4. They are read when the packet is reached. If any is zero, nothing runs.
 */
struct tycho_packet_dispatch {
	struct tycho_packet_launch packet;
	__u64 grid_address;
};

/* Interrupt after the write, to wake those who sleep on the value. */
#define TYCHO_WRITE_NOTIFY (1 << 0)

/**
 * struct tycho_packet_write - store 64 bits, all at once
 * @header: %TYCHO_PACKET_WRITE, with %TYCHO_WRITE_NOTIFY or no flags
 * @address: where, a multiple of 8
 * @value: what
 */
struct tycho_packet_write {
	struct tycho_packet_header header;
	__u64 address;
	__u64 value;
};

/**
 * struct tycho_packet_timestamp - store the device time, in nanoseconds
 * @header: %TYCHO_PACKET_TIMESTAMP, with no flags
 * @address: where the 64 bits go, a multiple of 8
 */
struct tycho_packet_timestamp {
	struct tycho_packet_header header;
	__u64 address;
};

enum tycho_indirect_action {
	TYCHO_INDIRECT_NONE,
	TYCHO_INDIRECT_LAUNCH,
	/* Go on with the grid that was swapped out to the area. */
	TYCHO_INDIRECT_RESUME,
};

/**
 * struct tycho_indirect - a grid that an earlier one has described
 * @action: an &enum tycho_indirect_action
 * @swapped: the device sets this to 1 if the packet ends with the grid swapped
 *	out, rather than finished
 * @swap_address: zero, or writable memory at a multiple of 4 KiB that lets the
 *	grid run ``swap``. It is the grid's save area when it is preempted too.
 * @launch: the grid to launch
 */
struct tycho_indirect {
	__u32 action;
	__u32 swapped;
	__u64 swap_address;
	struct tycho_launch launch;
};

/**
 * struct tycho_packet_indirect - run a grid until it ends or is swapped out
 * @header: %TYCHO_PACKET_INDIRECT, with any ``TYCHO_PREEMPT_*`` flags; it needs
 *	%TYCHO_FEATURE_DEVICE_LAUNCH
 * @address: a &struct tycho_indirect, which is read when the packet is reached
 */
struct tycho_packet_indirect {
	struct tycho_packet_header header;
	__u64 address;
};

/**
 * struct tycho_packet_repeat - go back in the job, unless a word is zero
 * @header: %TYCHO_PACKET_REPEAT, with no flags
 * @address: the 32-bit word
 * @back_bytes: from this packet's start to that of the one to go to
 * @pad: zero
 */
struct tycho_packet_repeat {
	struct tycho_packet_header header;
	__u64 address;
	__u32 back_bytes;
	__u32 pad;
};

#define TYCHO_TABLE_GRIDS 32
/* The entry of the grid that chooses the others. */
#define TYCHO_TABLE_MANAGER 0

/**
 * struct tycho_grid_table - grids that run side by side
 * @ended: before it starts the manager, the device writes a bit here for each
 *	other entry whose grid has ended or been swapped out since the last time
 * @start: zeroed then too. The manager sets a bit for each entry to run: not its
 *	own, nor one that it has started and not yet seen in @ended.
 * @grids: each needs an action and a swap area, and must stay as it is from when
 *	it is started until it is in @ended
 */
struct tycho_grid_table {
	__u32 ended;
	__u32 start;
	struct tycho_indirect grids[TYCHO_TABLE_GRIDS];
};

/**
 * struct tycho_packet_table - run the grids that a manager chooses
 * @header: %TYCHO_PACKET_TABLE, with any ``TYCHO_PREEMPT_*`` flags; it needs
 *	%TYCHO_FEATURE_DEVICE_LAUNCH
 * @address: a writable &struct tycho_grid_table, at a multiple of 8
 *
 * The manager runs first, and again after any other grid has ended. The packet
 * ends when the manager does, with no other grid left.
 */
struct tycho_packet_table {
	struct tycho_packet_header header;
	__u64 address;
};

/* The most bytes that one copy may move. */
#define TYCHO_MAX_COPY_BYTES (1ULL << 40)

/**
 * struct tycho_copy_end - where a copy reads or writes
 * @address: of the first row's first byte; it needs no alignment
 * @row_pitch: the bytes from one row's start to the next one's
 * @slice_pitch: likewise for slices
 */
struct tycho_copy_end {
	__u64 address;
	__u64 row_pitch;
	__u64 slice_pitch;
};

/**
 * struct tycho_copy - a box of bytes to copy or fill
 * @to: where they go
 * @from: where they come from; all zeros for a fill. What a copy leaves where
 *	this overlaps @to is undefined.
 * @row_bytes: the bytes in a row, at least 1
 * @rows: the rows in a slice, at least 1
 * @slices: the slices, at least 1
 * @pattern: for a fill, 8 bytes that repeat from the start of each row
 * @fills: 1 for a fill, or 0
 * @engine: the copy engine, modulo the number that the chip has
 */
struct tycho_copy {
	struct tycho_copy_end to;
	struct tycho_copy_end from;
	__u64 row_bytes;
	__u32 rows;
	__u32 slices;
	__u64 pattern;
	__u32 fills;
	__u32 engine;
};

/**
 * struct tycho_packet_copy - run a copy to its end, on a copy engine
 * @header: %TYCHO_PACKET_COPY, with no flags
 * @copy: the copy
 */
struct tycho_packet_copy {
	struct tycho_packet_header header;
	struct tycho_copy copy;
};

/**
 * struct tycho_packet_wait - wait until 64 bits reach a value
 * @header: %TYCHO_PACKET_WAIT, with no flags; it needs a long-running queue
 * @address: the bits, at a multiple of 8
 * @value: the least value, unsigned, that ends the wait
 *
 * A write packet of the same address space ends the wait at once. Any other
 * write is noticed at the driver's next heartbeat, of which there are 50 a second.
 */
struct tycho_packet_wait {
	struct tycho_packet_header header;
	__u64 address;
	__u64 value;
};

#endif
