// SPDX-License-Identifier: MIT
/*
 * The firmware's scheduler
 *
 * The driver decides who runs, and says so in a run list: slots, the most urgent
 * first. This file carries that out, and has no policy. When a time slice ends it
 * only tells the driver, and goes on with the same list.
 *
 * Each event (a doorbell, a grid's end, the timer) causes one pass down the list,
 * which runs each slot's packets up to its next grid. Grids share the chip while
 * they fit. When one does not, less urgent ones give way, the last first:
 *
 * - If it cannot be loaded at all, as when a draw finds another on the chip, that
 *   is saved whole: preempt_grids().
 * - If it is loaded, but its SMs are full or in the other mode, the engine saves or
 *   restarts just the blocks that are in its way: preempt_blocks().
 * - If its packet asks for a drain, their blocks are left to end instead.
 *
 * For example, take the list [A, B], with A idle and B's kernel filling the chip.
 * A gets a job of one block. The pass evicts a block of B, which runs on with the
 * rest but may start no more (GRID_THROTTLED). When A is idle again, that same
 * pass gives B its room back, with no word from the driver. slot.h has the states.
 *
 * A preempted slot does not come back merely because there is room. It would slip
 * in between two of A's kernels, and have to be saved again. It waits until a more
 * urgent slot runs out of work, or the list changes.
 *
 * A slot whose packet is a copy, or that is blocked on a value or a page, has
 * nothing on the SMs, so those that it has preempted come back meanwhile. Copy
 * engines go by the same list: see copy.c.
 *
 * Running one slot at a time, and saving the whole chip at each switch, would need
 * few of these states. But a small urgent kernel would wait for megabytes to be
 * saved, and leave most SMs idle while it ran.
 *
 * These instructions take device time, and are part of every latency measured.
 * So what can wait, such as accounting, comes after the grid has been started.
 */
#include "schedule.h"

#include "copy.h"
#include "grid.h"
#include "overlap.h"
#include "packets.h"
#include "recovery.h"
#include "sms.h"
#include "table.h"
#include "timer.h"
#include "usage.h"
#include "wait.h"

#define ALL_SLOTS UINT32_MAX

/* The run list. An "entry" below is an index into it. */
static struct slot *order[TYCHO_SLOTS];
static uint32_t count;
static uint32_t list_id;
/* Slots that the last list dropped while their grids were on the chip. */
static uint32_t dropped;
/* The time slice of a new list, until the timer is set to it. */
static uint32_t pending_slice_ns;

static void clear_preemption(struct slot *slot)
{
	if (slot->grid_state == GRID_PREEMPTED)
		slot->grid_state = GRID_READY;
}

void schedule_set_list(const struct tycho_run_list *list)
{
	uint32_t listed = 0;

	require(list->count <= TYCHO_SLOTS);
	for (uint32_t i = 0; i < count; i++)
		dropped |= BIT(order[i]->index);
	for (count = 0; count < list->count; count++) {
		uint32_t index = list->slots[count];
		struct slot *slot;

		require(index < TYCHO_SLOTS && !(listed & BIT(index)));
		slot = &slots[index];
		require(slot->state != TYCHO_SLOT_FREE);
		listed |= BIT(index);
		order[count] = slot;
		slot->rank = count;
		if (slot_on_chip(slot))
			grid_set_rank(slot);
		else
			clear_preemption(slot);
	}
	dropped &= ~listed;
	list_id = list->id;
	pending_slice_ns = list->slice_ns;
	timer_cancel_slice();
}

/* The others keep their ranks, which stay in order. */
void schedule_remove(const struct slot *slot)
{
	uint32_t kept = 0;

	for (uint32_t i = 0; i < count; i++) {
		clear_preemption(order[i]);
		if (order[i] == slot)
			continue;
		if (order[i]->grid_state == GRID_THROTTLED)
			grid_set_rank(order[i]);
		order[kept++] = order[i];
	}
	count = kept;
	dropped &= ~BIT(slot->index);
}

void schedule_slice_ended(void)
{
	usage_publish();
	fence();
	control.firmware.expired_list = list_id;
	request_interrupt();
}

static void save_dropped_slots(void)
{
	for (uint32_t index = 0; dropped; index++, dropped >>= 1) {
		struct slot *slot = &slots[index];

		if (!(dropped & 1))
			continue;
		if (slot->wait == WAIT_COPY)
			copy_stop(slot);
		if (slot_on_chip(slot))
			grid_save(slot, NULL);
		else if (slot->state == TYCHO_SLOT_RUNNING ||
			 slot->state == TYCHO_SLOT_WAITING)
			slot_set_state(slot, TYCHO_SLOT_WAITING);
		slot->switch_state = SWITCH_NONE;
	}
}

/* The least urgent slot after an entry that is on the chip, but for one; or NULL. */
static struct slot *last_on_chip(uint32_t entry, const struct slot *spared)
{
	for (uint32_t i = count - 1; i > entry; i--)
		if (slot_on_chip(order[i]) && order[i] != spared)
			return order[i];
	return NULL;
}

static void preempt_grid(struct slot *slot, struct slot *incoming)
{
	grid_save(slot, incoming);
	slot->grid_state = GRID_PREEMPTED;
}

/* The less urgent slot whose grid keeps this one's from being loaded, or NULL. */
static struct slot *find_obstacle(uint32_t entry)
{
	const struct slot *slot = order[entry];

	if (grid_is_shut_out(slot))
		return NULL;
	if (slot->record.mode == TYCHO_MODE_GRAPHICS && grid_drawer)
		return grid_drawer->rank > slot->rank ? grid_drawer : NULL;
	/* A draw is not one of the kernels, though it has one of their numbers. */
	return last_on_chip(entry, grid_kernels_are_full() &&
						   slot->record.mode ==
							   TYCHO_MODE_COMPUTE ?
					   grid_drawer :
					   NULL);
}

/*
 * Saves less urgent grids until the engine can load this slot's. Returns false if
 * it must wait: for a drain, or because a more urgent grid is in the way.
 */
static bool preempt_grids(uint32_t entry)
{
	struct slot *slot = order[entry];

	while (!grid_fits(slot)) {
		struct slot *obstacle = find_obstacle(entry);
		bool waits = false;

		if (obstacle && grid_should_drain(obstacle, slot)) {
			grid_drain(obstacle, NULL);
			waits = slot_on_chip(obstacle) &&
				!grid_is_drained(obstacle);
		}
		grid_await_drain(slot, waits);
		if (!obstacle || waits)
			return false;
		if (slot_on_chip(obstacle))
			preempt_grid(obstacle, slot);
	}
	return true;
}

static bool is_rival(const struct slot *other, const struct slot *slot)
{
	return slot_on_chip(other) && sms_overlap(other, slot);
}

static void evict_blocks(uint32_t entry, uint32_t first_rival)
{
	struct slot *slot = order[entry];
	uint32_t losers;

	for (uint32_t i = first_rival; i < count; i++) {
		if (!order[i]->early_on_chip || !sms_overlap(order[i], slot))
			continue;
		if (!table_is_active(order[i]))
			overlap_save(order[i], slot);
		else if (table_make_room(order[i], slot))
			return;
	}
	losers = grid_evict_for(slot);
	for (uint32_t i = first_rival; i < count; i++)
		if (slot_on_chip(order[i]) && losers & BIT(order[i]->grid))
			grid_note_eviction(order[i]);
}

/* A draw holds on to its last SM until all of it has been saved. */
static void preempt_drained_draw(struct slot *slot)
{
	if (!grid_drawer || grid_drawer->rank <= slot->rank ||
	    !(engine.grids_drained & ~engine.grids_ended &
	      BIT(grid_drawer->grid)))
		return;
	grid_await_drain(slot, false);
	preempt_grid(grid_drawer, slot);
}

/*
 * Makes room on the SMs for a loaded grid, by evicting or draining less urgent
 * blocks. Returns false if some of its own must still wait.
 */
static bool preempt_blocks(uint32_t entry)
{
	struct slot *slot = order[entry];
	uint32_t later = entry + 1;

	while (later < count && !is_rival(order[later], slot))
		later++;
	if (later == count)
		return false;
	if (slot_preempt_flags(slot) & TYCHO_PREEMPT_DRAIN)
		grid_await_drain(slot, true);
	else
		evict_blocks(entry, later);
	preempt_drained_draw(slot);
	if (!grid_lacks_room(slot))
		return true;
	/*
	 * Keep less urgent grids from starting blocks. They would take the room
	 * that this kernel frees as it ends, just before the slot's next needs it.
	 */
	for (; later < count; later++)
		if (is_rival(order[later], slot))
			grid_drain(order[later], slot);
	return false;
}

static bool is_first_with_work(uint32_t entry)
{
	for (uint32_t i = 0; i < entry; i++)
		if (slot_has_work(order[i]))
			return false;
	return true;
}

/* Works out the share of device time that a new grid is charged. */
static void weigh(struct slot *slot)
{
	if (slot->unweighed)
		slot->record.weight = usage_weigh(slot->unweighed);
	slot->unweighed = NULL;
}

static void publish_state(uint32_t entry, enum progress progress)
{
	struct slot *slot = order[entry];

	if (slot->state == TYCHO_SLOT_FAULTED)
		return;
	if (!slot_has_work(slot)) {
		slot->switch_state = SWITCH_NONE;
		recovery_set(slot, TYCHO_RESUME_NEXT_JOB);
		slot_set_state(slot, TYCHO_SLOT_IDLE);
	} else if (progress == PROGRESS_NEEDS_GRID ||
		   (slot_on_chip(slot) && slot_is_switching_in(slot))) {
		if (slot->awaits_drain && is_first_with_work(entry))
			slot_set_draining(slot);
		else
			slot_set_state(slot, TYCHO_SLOT_WAITING);
	} else {
		slot_set_state(slot, TYCHO_SLOT_RUNNING);
	}
}

/* Running makes the save area stale, so first say that a reset loses the queue. */
static enum progress run_packets(struct slot *slot, bool may_start_grid)
{
	if (!slot_needs_grid(slot) || (may_start_grid && grid_fits(slot)))
		recovery_set(slot, TYCHO_RESUME_NEVER);
	return packets_run(slot, may_start_grid);
}

/* What one pass down the list has found so far. */
struct pass {
	uint64_t woke_ns;
	/* A bit for each slot all of whose SMs a more urgent one is waiting for. */
	uint32_t blocked;
	/* A more urgent slot has just left the SMs, so preempted ones resume. */
	bool vacated;
	/* A bit for each copy engine that a more urgent slot is waiting for. */
	uint32_t wanted_engines;
};

static bool is_blocked(const struct pass *pass, const struct slot *slot)
{
	return pass->blocked & BIT(slot->index);
}

/* The engine keeps the others off those SMs, and lets them have the rest. */
static void block_later_slots(struct pass *pass, uint32_t entry)
{
	if (!order[entry]->is_masked) {
		pass->blocked = ALL_SLOTS;
		return;
	}
	for (uint32_t i = entry + 1; i < count; i++)
		if (sms_cover(order[entry], order[i]))
			pass->blocked |= BIT(order[i]->index);
}

/* Lets a throttled grid run freely again, or unloads it once it has no blocks. */
static void serve_throttled(const struct pass *pass, struct slot *slot)
{
	if (pass->vacated && !is_blocked(pass, slot)) {
		grid_set_rank(slot);
	} else if (grid_is_drained(slot) &&
		   !(engine.grids_ended & BIT(slot->grid))) {
		preempt_grid(slot, NULL);
	}
}

/* Where there is no copy engine, a copy takes the whole chip. */
static bool take_chip_for_copy(struct pass *pass, uint32_t entry)
{
	struct slot *other;

	for (uint32_t i = 0; i < entry; i++)
		if (slot_on_chip(order[i]))
			return false;
	if (pass->blocked)
		return false;
	while ((other = last_on_chip(entry, NULL)))
		preempt_grid(other, order[entry]);
	pass->blocked = ALL_SLOTS;
	return true;
}

static void serve_copy(struct pass *pass, uint32_t entry)
{
	struct slot *slot = order[entry];
	uint32_t engine_bit = BIT(copy_engine_of(slot));

	if (!control.identity.memory.copy_engines &&
	    !take_chip_for_copy(pass, entry)) {
		if (slot->wait == WAIT_COPY)
			copy_stop(slot);
		return;
	}
	if (slot->wait == WAIT_COPY_ENGINE &&
	    !(pass->wanted_engines & engine_bit))
		copy_try_start(slot);
	if (slot->wait == WAIT_COPY_ENGINE)
		pass->wanted_engines |= engine_bit;
}

static void serve_wait(struct pass *pass, uint32_t entry)
{
	static const enum tycho_slot_state states[] = {
		[WAIT_COPY] = TYCHO_SLOT_RUNNING,
		[WAIT_COPY_ENGINE] = TYCHO_SLOT_WAITING,
		[WAIT_VALUE] = TYCHO_SLOT_BLOCKED,
		[WAIT_PAGES] = TYCHO_SLOT_BLOCKED,
	};
	struct slot *slot = order[entry];

	slot->switch_state = SWITCH_NONE;
	if (slot->wait <= WAIT_COPY_ENGINE)
		serve_copy(pass, entry);
	if (slot->wait)
		slot_set_state(slot, states[slot->wait]);
}

/* Returns whether the slot can go on to its next packet. */
static bool end_wait(struct pass *pass, uint32_t entry)
{
	struct slot *slot = order[entry];

	if (slot->wait == WAIT_COPY && copy_has_ended(slot))
		copy_stop(slot);
	else if (slot->wait == WAIT_PAGES && wait_pages_have_come(slot))
		slot->wait = WAIT_NONE;
	if (!slot->wait)
		return true;
	serve_wait(pass, entry);
	return false;
}

/* For a grid that is on the chip, and lacks room or SMs. */
static void serve_starved(struct pass *pass, uint32_t entry)
{
	struct slot *slot = order[entry];

	if (slot->grid_state == GRID_RUNNING &&
	    engine.grids_drained & BIT(slot->grid))
		preempt_grid(slot, NULL);
	else if (!is_blocked(pass, slot) && !preempt_blocks(entry))
		block_later_slots(pass, entry);
}

static void serve(struct pass *pass, uint32_t entry)
{
	struct slot *slot = order[entry];
	bool is_free = !is_blocked(pass, slot);
	enum progress progress;

	if (slot->wait && !end_wait(pass, entry))
		return;
	if (slot->grid_state == GRID_THROTTLED)
		serve_throttled(pass, slot);
	if (slot->grid_state == GRID_PREEMPTED) {
		if (!pass->vacated) {
			/* A later slot that got the room first could not be stopped. */
			if (slot_preempt_flags(slot) & TYCHO_PREEMPT_DRAIN &&
			    !grid_is_shut_out(slot))
				block_later_slots(pass, entry);
			return;
		}
		slot->grid_state = GRID_READY;
		grid_note_request(slot, device_time_ns());
	} else if (slot->switch_state == SWITCH_NONE) {
		grid_note_request(slot, pass->woke_ns);
	}

	if (slot_on_chip(slot) && table_is_active(slot))
		table_collect(slot);
	else if (slot_on_chip(slot))
		grid_collect(slot);
	progress = run_packets(slot, is_free);
	if (progress == PROGRESS_NEEDS_GRID && is_free && preempt_grids(entry))
		progress = run_packets(slot, true);
	else if (progress == PROGRESS_NEEDS_GRID && slot->awaits_drain)
		block_later_slots(pass, entry);

	if (table_is_active(slot) && is_free)
		table_start_another(slot);
	if (slot_on_chip(slot) && grid_lacks_room(slot))
		serve_starved(pass, entry);
	if (overlap_is_active(slot) && is_free && overlap_has_work(slot)) {
		overlap_advance(slot);
		request_pass();
	}
	if (progress == PROGRESS_PAUSED)
		request_pass();
	weigh(slot);
	if (slot->wait)
		serve_wait(pass, entry);
	else
		publish_state(entry, progress);
	pass->vacated |= slot->wait || slot->state == TYCHO_SLOT_IDLE ||
			 slot->state == TYCHO_SLOT_FAULTED;
}

/* A grid that is simply running needs nothing until it ends or lacks room. */
static bool needs_service(const struct slot *slot, uint32_t eventful_grids)
{
	if (slot->grid_state == GRID_RUNNING &&
	    slot->switch_state == SWITCH_DONE &&
	    slot->blocks == BLOCKS_RESIDENT)
		return eventful_grids & BIT(slot->grid) ||
		       (overlap_is_active(slot) && overlap_has_work(slot)) ||
		       (table_is_active(slot) && table_has_work(slot));
	return slot_has_work(slot);
}

void schedule(uint64_t woke_ns)
{
	struct pass pass = { woke_ns };
	uint32_t eventful_grids;

	save_dropped_slots();
	eventful_grids = engine.grids_ended | engine.grids_waiting;
	for (uint32_t entry = 0; entry < count; entry++) {
		if (!needs_service(order[entry], eventful_grids))
			continue;
		serve(&pass, entry);
		/* Its owner need not wait while less urgent grids are restored. */
		if (pass.vacated)
			deliver_interrupt();
	}

	slots_flush_timings();

	/* A slice is time to run, so it does not include the switch. */
	if (pending_slice_ns && !engine.grids_restoring) {
		timer_start_slice(pending_slice_ns);
		pending_slice_ns = 0;
	}
}
