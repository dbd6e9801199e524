/* SPDX-License-Identifier: MIT */
/* A queue slot, and the status that the driver sees of it. */
#ifndef SLOT_H
#define SLOT_H

#include <stddef.h>

#include "hardware.h"
#include "tycho_hw_context.h"

/*
 * The grid or draw of the slot's current packet. Negative states need the chip
 * and positive ones are on it, so that either test is one branch.
 */
enum grid_state {
	/* Saved for a more urgent slot. It waits, even if there is room. */
	GRID_PREEMPTED = -2,
	/* To be started or restored as soon as it fits. */
	GRID_READY,
	/* There is none: the slot is idle, or runs packets such as writes. */
	GRID_NONE,
	GRID_RUNNING,
	/* For a more urgent slot's sake, it may start no more blocks. */
	GRID_THROTTLED,
};

/* The grid's saved blocks. Always BLOCKS_RESIDENT while it is off the chip. */
enum blocks_state {
	BLOCKS_RESIDENT,
	/* They are being read back, and the timing lacks the end of that. */
	BLOCKS_RESTORING,
	/* Some were saved to make room, while the rest of the grid ran on. */
	BLOCKS_EVICTED,
	/* Those may come back. Once one of them runs, it is BLOCKS_RESTORING. */
	BLOCKS_RETURNING,
};

/* The context switch to the slot, which struct tycho_timing reports. */
enum switch_state {
	/* It has not asked for the GPU since it was last idle or saved. */
	SWITCH_NONE,
	/* It has, and its first instruction is yet to come. */
	SWITCH_MEASURING,
	SWITCH_DONE,
};

/* What the slot's current packet waits for, other than a grid. It has none loaded. */
enum wait_state {
	WAIT_NONE,
	/* The end of its copy, which has an engine. */
	WAIT_COPY,
	WAIT_COPY_ENGINE,
	WAIT_VALUE,
	WAIT_PAGES,
};

struct slot {
	uint32_t index;
	enum tycho_slot_state state;
	struct tycho_bind queue;
	struct tycho_queue_record record;

	/* The ring entry of job number record.jobs_done, once it is read. */
	bool has_job;
	struct tycho_ring_entry job;
	/* The interrupts that its packets have raised since the last heartbeat. */
	uint32_t packet_interrupts;

	/* A bit for each type of packet that it may have. */
	uint32_t packet_types;
	/* It has only some of the SMs, and so at most this weight. */
	bool is_masked;
	uint32_t max_weight;

	enum wait_state wait;
	enum grid_state grid_state;
	enum blocks_state blocks;
	/* The engine's number for the grid, while it is on the chip. */
	uint32_t grid;
	/*
	 * The launch whose share of the chip is yet to be worked out. Doing that
	 * before the grid starts would delay its first instruction.
	 */
	const struct tycho_launch *unweighed;
	/*
	 * How many early grids (overlap.h), or others of a table (table.h), are on
	 * the chip, and their numbers.
	 */
	uint32_t early_on_chip;
	uint8_t early_grids[TYCHO_GRIDS];

	/* Its index in the run list when that was set; 0 is the most urgent. */
	uint32_t rank;
	/* The low word of the time from which the bound in its preempt_flags counts. */
	uint32_t asked_low;

	enum switch_state switch_state;
	/* The phases of that switch so far. */
	struct tycho_timing measured;
	/* Those of the last one that is over. */
	struct tycho_switch_costs costs;
	/* When the firmware had done its part; the rest is waiting for the SMs. */
	uint64_t room_ns;
	/* Since room_ns it has waited for other grids to drain. */
	bool awaits_drain;
};

static inline bool slot_on_chip(const struct slot *slot)
{
	return slot->grid_state > GRID_NONE;
}

/* It has asked for the GPU, and none of its blocks has run since. */
static inline bool slot_is_switching_in(const struct slot *slot)
{
	return slot->switch_state == SWITCH_MEASURING &&
	       slot->blocks != BLOCKS_RETURNING;
}

/* It cannot go on without starting or restoring a grid. */
static inline bool slot_needs_grid(const struct slot *slot)
{
	return slot->grid_state < GRID_NONE;
}

/* How others give way to it: as the driver says, or else as its packet does. */
static inline uint32_t slot_preempt_flags(const struct slot *slot)
{
	return control.settings[slot->index].preempt_flags ?:
		       slot->record.preempt_flags;
}

extern struct slot slots[TYCHO_SLOTS];

void slot_bind(uint32_t index, const struct tycho_bind *queue);
void slot_unbind(struct slot *slot, bool save);
bool slot_has_work(const struct slot *slot);
void slot_set_state(struct slot *slot, enum tycho_slot_state state);
/* Sets TYCHO_SLOT_WAITING, but charges the slot for the chip that it empties. */
void slot_set_draining(struct slot *slot);
void slot_interrupt_from_packet(struct slot *slot);
void slot_set_mode(struct slot *slot, enum tycho_mode mode);
/* The first only takes note, since copying would be on the way to an urgent grid. */
void slot_publish_timing(const struct slot *slot);
void slots_flush_timings(void);
/* Drops the slot's work and tells the driver. */
void slot_fail(struct slot *slot, const struct tycho_fault *fault);

/* A command in the slot's address space, which fails the slot if it fails. */
bool slot_command(struct slot *slot, enum tycho_engine_command command,
		  uint64_t address, void *buffer, uint32_t bytes);

#endif
