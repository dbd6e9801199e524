// SPDX-License-Identifier: MIT
#include "grid.h"

#include "overlap.h"
#include "sms.h"
#include "wait.h"

struct slot *grid_drawer;

static uint32_t grids_in_use, kernel_count;
/* A bit for each slot whose own grid is on the chip, and for some that have left. */
static uint32_t slots_on_chip;

static uint32_t free_grid(void)
{
	uint32_t grid = 0;

	while (grid < TYCHO_GRIDS && grids_in_use & BIT(grid))
		grid++;
	return grid;
}

static bool shuts_out(const struct slot *other, const struct slot *slot)
{
	return other->rank < slot->rank && sms_cover(other, slot);
}

bool grid_is_shut_out(const struct slot *slot)
{
	if (slot->record.mode == TYCHO_MODE_COMPUTE)
		return grid_drawer && shuts_out(grid_drawer, slot);
	for (uint32_t index = 0, left = slots_on_chip; left;
	     index++, left >>= 1) {
		const struct slot *other = &slots[index];

		if (!(left & 1))
			continue;
		if (!slot_on_chip(other))
			slots_on_chip &= ~BIT(index);
		else if (other != grid_drawer && shuts_out(other, slot))
			return true;
	}
	return false;
}

bool grid_kernels_are_full(void)
{
	return kernel_count == control.identity.limits.concurrent_kernels;
}

bool grid_fits(const struct slot *slot)
{
	if (!grids_in_use)
		return true;
	if (slot->record.mode == TYCHO_MODE_GRAPHICS ? !!grid_drawer :
						       grid_kernels_are_full())
		return false;
	return ~grids_in_use && !grid_is_shut_out(slot);
}

static void enter_mode(enum tycho_mode mode)
{
	volatile struct tycho_modes *modes = &control.firmware.modes;

	if (modes->mode == mode)
		return;
	modes->mode = mode;
	modes->switches_to[mode]++;
}

bool grid_load(const struct slot *slot, enum tycho_engine_command command,
	       uint64_t area, void *buffer, uint32_t *grid)
{
	*grid = free_grid();
	engine.grid = *grid;
	if (!space_command(command, slot->index, area, buffer, 0))
		return false;
	grids_in_use |= BIT(*grid);
	slots_on_chip |= BIT(slot->index);
	if (command >= TYCHO_ENGINE_LOAD_DRAW)
		grid_drawer = &slots[slot->index];
	else
		kernel_count++;
	return true;
}

static bool unload(enum tycho_engine_command command, uint32_t grid)
{
	grids_in_use &= ~BIT(grid);
	if (grid_drawer && grid_drawer->grid == grid)
		grid_drawer = NULL;
	else
		kernel_count--;
	return grid_command(command, grid);
}

bool grid_write_out(uint32_t grid)
{
	return unload(TYCHO_ENGINE_SAVE, grid);
}

void grid_free(uint32_t grid)
{
	unload(TYCHO_ENGINE_FREE, grid);
}

void grid_give_way_to(const struct slot *incoming)
{
	uint32_t flags = incoming ? slot_preempt_flags(incoming) : 0;

	engine.space = incoming ? incoming->index : TYCHO_NO_SPACE;
	engine.preempt_flags = flags;
	if (flags & TYCHO_PREEMPT_AUTO)
		engine.deadline_low = incoming->asked_low +
				      (flags >> TYCHO_PREEMPT_BOUND_SHIFT);
}

static bool lost_blocks(const struct slot *slot)
{
	return slot->blocks == BLOCKS_EVICTED ||
	       slot->blocks == BLOCKS_RETURNING;
}

static void forget_grid(struct slot *slot)
{
	slot->grid_state = GRID_NONE;
	slot->blocks = BLOCKS_RESIDENT;
}

void grid_drop(struct slot *slot)
{
	overlap_drop(slot);
	if (!slot_on_chip(slot))
		return;
	grid_free(slot->grid);
	forget_grid(slot);
}

void grid_note_request(struct slot *slot, uint64_t now_ns)
{
	slot->switch_state = SWITCH_MEASURING;
	slot->awaits_drain = false;
	slot->measured.request_ns = now_ns;
	slot->measured.stop_ns = 0;
	slot->measured.save_ns = 0;
	slot->measured.launch_ns = 0;
	slot->measured.saved_bytes = 0;
	slot->asked_low = now_ns;
	engine.forget_costs = slot->index;
}

void grid_set_rank(struct slot *slot)
{
	if (slot->grid_state == GRID_THROTTLED && lost_blocks(slot)) {
		slot->room_ns = device_time_ns();
		slot->blocks = BLOCKS_RETURNING;
		grid_note_request(slot, slot->room_ns);
	}
	engine.rank = slot->rank;
	grid_command(TYCHO_ENGINE_START, slot->grid);
	if (slot->grid_state == GRID_THROTTLED)
		slot_publish_timing(slot);
	if (slot->grid_state != GRID_RUNNING)
		enter_mode(slot->record.mode);
	slot->grid_state = GRID_RUNNING;
	if (slot->early_on_chip)
		overlap_set_rank(slot);
}

static uint64_t save_area(const struct slot *slot)
{
	if (slot->record.swap_address)
		return slot->record.swap_address | TYCHO_AREA_SWAPPABLE;
	return slot->queue.context_address +
	       (uint32_t)(slot->record.area_page * TYCHO_PAGE_BYTES);
}

void grid_start(struct slot *slot, enum tycho_engine_command command,
		void *buffer, uint64_t packet_address)
{
	if (!grid_load(slot, command, save_area(slot), buffer, &slot->grid)) {
		if (engine_fault.kind == TYCHO_FAULT_LAUNCH ||
		    command == TYCHO_ENGINE_LOAD_CLEAR)
			engine_fault.address = packet_address;
		slot_fail(slot, &engine_fault);
		return;
	}
	slot->measured.launch_ns = engine.command_ns;
	slot->blocks = slot->record.has_grid ? BLOCKS_RESTORING :
					       BLOCKS_RESIDENT;
	slot->record.has_grid = false;
	grid_set_rank(slot);
	slot->room_ns = command_end_ns();
}

bool grid_lacks_room(const struct slot *slot)
{
	return engine.grids_waiting & BIT(slot->grid);
}

static void read_report(const struct slot *slot,
			struct tycho_grid_report *report)
{
	engine.buffer = (uintptr_t)report;
	grid_command(TYCHO_ENGINE_REPORT, slot->grid);
}

/* When the instruction that ends the switch ran, or 0 if it is yet to. */
static uint64_t first_instruction_ns(const struct slot *slot)
{
	static struct tycho_grid_report report;

	if (!slot_on_chip(slot) || !(engine.grids_issued & BIT(slot->grid)))
		return 0;
	read_report(slot, &report);
	return lost_blocks(slot) ? report.first_restored_ns :
				   report.first_instruction_ns;
}

/* Completes the switch being measured, if the grid has issued. */
static void note_first_instruction(struct slot *slot)
{
	struct tycho_timing *timing = &slot->record.timing;
	const struct tycho_timing *measured = &slot->measured;
	uint64_t first_ns = slot->switch_state == SWITCH_MEASURING ?
				    first_instruction_ns(slot) :
				    0;
	uint64_t wait_ns;

	if (!first_ns)
		return;
	wait_ns = first_ns > slot->room_ns ? first_ns - slot->room_ns : 0;
	timing->switches++;
	timing->request_ns = measured->request_ns;
	timing->first_instruction_ns = first_ns;
	timing->stop_ns =
		measured->stop_ns + (slot->awaits_drain ? wait_ns : 0);
	timing->save_ns = measured->save_ns;
	timing->launch_ns =
		measured->launch_ns + (slot->awaits_drain ? 0 : wait_ns);
	timing->saved_bytes = measured->saved_bytes;
	space_command(TYCHO_ENGINE_REPORT_COSTS, slot->index, 0, &slot->costs,
		      0);
	slot->switch_state = SWITCH_DONE;
	if (slot->blocks == BLOCKS_RETURNING)
		slot->blocks = BLOCKS_RESTORING;
	slot_publish_timing(slot);
}

static void note_restore(struct slot *slot)
{
	static struct tycho_grid_report report;

	if (slot->blocks != BLOCKS_RESTORING ||
	    slot->switch_state == SWITCH_MEASURING ||
	    engine.grids_restoring & BIT(slot->grid))
		return;
	read_report(slot, &report);
	slot->record.timing.restored_ns = report.last_restored_ns;
	slot->blocks = BLOCKS_RESIDENT;
	slot_publish_timing(slot);
}

/*
 * Saves a grid that has asked to leave the chip, as a kernel does to wait for
 * those that it launched. Its packet ends here, and a later one may resume it.
 */
static void swap_out(struct slot *slot)
{
	static uint32_t swapped = 1;
	bool saved;

	grid_give_way_to(NULL);
	grid_command(TYCHO_ENGINE_STOP, slot->grid);
	saved = grid_write_out(slot->grid);
	forget_grid(slot);
	if (saved)
		slot_command(slot, TYCHO_ENGINE_WRITE,
			     slot->record.indirect_address +
				     offsetof(struct tycho_indirect, swapped),
			     &swapped, sizeof(swapped));
	else
		slot_fail(slot, &engine_fault);
}

void grid_collect(struct slot *slot)
{
	bool ended = engine.grids_ended & BIT(slot->grid);
	static struct tycho_grid_report report;

	note_first_instruction(slot);
	note_restore(slot);
	if (!ended)
		return;
	read_report(slot, &report);
	if (report.wants_pages) {
		/* Off the chip, it can keep no other queue waiting. */
		grid_save(slot, NULL);
		if (slot->state != TYCHO_SLOT_FAULTED)
			wait_for_pages(slot, report.absent_pages,
				       &report.fault);
		return;
	}
	if (report.fault.kind) {
		slot_fail(slot, &report.fault);
		return;
	}
	if (report.wants_swap) {
		swap_out(slot);
		return;
	}
	grid_free(slot->grid);
	forget_grid(slot);
	slot->record.timing.last_instruction_ns = report.end_ns;
	slot_publish_timing(slot);
}

/*
 * Adds a save to the incoming slot's switch, unless that slot ran before the save
 * ended, in room that a third grid left meanwhile.
 */
static void charge_save(struct slot *incoming, uint32_t stop_ns,
			uint32_t save_ns)
{
	uint32_t bytes = engine.bytes;
	uint64_t saved_ns = command_end_ns();
	uint64_t first_ns = first_instruction_ns(incoming);

	if (first_ns && first_ns < saved_ns)
		return;
	incoming->measured.stop_ns += stop_ns;
	incoming->measured.save_ns += save_ns;
	incoming->measured.saved_bytes += bytes;
	incoming->room_ns = saved_ns;
}

void grid_save(struct slot *slot, struct slot *incoming)
{
	/* The eviction of its blocks has counted as this preemption. */
	bool counted = slot->grid_state == GRID_THROTTLED && lost_blocks(slot);
	uint32_t stop_ns;
	bool saved;

	if (slot->early_on_chip && !overlap_save(slot, incoming))
		return;
	grid_give_way_to(incoming);
	grid_command(TYCHO_ENGINE_STOP, slot->grid);
	stop_ns = engine.command_ns;
	note_first_instruction(slot);
	grid_give_way_to(incoming);
	saved = grid_write_out(slot->grid);
	if (incoming)
		charge_save(incoming, stop_ns, engine.command_ns);

	forget_grid(slot);
	if (!saved) {
		slot_fail(slot, &engine_fault);
		return;
	}
	slot->record.has_grid = true;
	slot->grid_state = GRID_READY;
	slot->record.timing.preemptions += !counted;
	slot->switch_state = SWITCH_NONE;
	slot_set_state(slot, TYCHO_SLOT_WAITING);
	slot_publish_timing(slot);
}

bool grid_save_other(uint32_t grid, struct slot *incoming)
{
	uint32_t stop_ns;

	grid_give_way_to(incoming);
	grid_command(TYCHO_ENGINE_STOP, grid);
	stop_ns = engine.command_ns;
	if (!grid_write_out(grid))
		return false;
	charge_save(incoming, stop_ns, engine.command_ns);
	return true;
}

uint32_t grid_evict_for(struct slot *incoming)
{
	uint32_t losers, stop_ns;

	grid_await_drain(incoming, false);
	grid_give_way_to(incoming);
	grid_command(TYCHO_ENGINE_EVICT, incoming->grid);
	losers = engine.losers;
	stop_ns = engine.stop_ns;
	if (losers)
		charge_save(incoming, stop_ns, engine.command_ns - stop_ns);
	else if (engine.waits)
		grid_await_drain(incoming, true);
	return losers;
}

void grid_note_eviction(struct slot *slot)
{
	note_first_instruction(slot);
	if (slot_is_switching_in(slot)) {
		/* It has not run yet, so the same switch goes on. */
		slot->blocks = BLOCKS_RESIDENT;
	} else {
		slot->switch_state = SWITCH_DONE;
		slot->blocks = BLOCKS_EVICTED;
	}
	slot->grid_state = GRID_THROTTLED;
	slot->record.timing.preemptions++;
	slot_publish_timing(slot);
}

void grid_drain(struct slot *slot, const struct slot *incoming)
{
	if (slot->early_on_chip && !overlap_save(slot, NULL))
		return;
	grid_give_way_to(incoming);
	grid_command(TYCHO_ENGINE_DRAIN, slot->grid);
	slot->grid_state = GRID_THROTTLED;
}

bool grid_should_drain(const struct slot *slot, const struct slot *incoming)
{
	uint32_t flags = slot_preempt_flags(incoming);

	if (!(flags & TYCHO_PREEMPT_AUTO))
		return flags & TYCHO_PREEMPT_DRAIN;
	grid_give_way_to(incoming);
	grid_command(TYCHO_ENGINE_PLAN_SAVE, slot->grid);
	return engine.waits;
}

bool grid_is_drained(const struct slot *slot)
{
	return (engine.grids_drained | engine.grids_ended) & BIT(slot->grid);
}

void grid_await_drain(struct slot *incoming, bool waits)
{
	if (waits == incoming->awaits_drain)
		return;
	incoming->awaits_drain = waits;
	if (!waits)
		incoming->measured.stop_ns +=
			device_time_ns() - incoming->room_ns;
	else
		incoming->room_ns = device_time_ns();
}
