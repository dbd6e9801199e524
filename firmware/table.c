// SPDX-License-Identifier: MIT
#include "table.h"

#include "grid.h"
#include "usage.h"

#define MANAGER BIT(TYCHO_TABLE_MANAGER)

/* What a grid on the chip is in its table, by the engine's number for it. */
static struct member {
	uint64_t swap_address;
	uint32_t entry;
} members[TYCHO_GRIDS];

/* A bit for each of a slot's grids that are set aside. Stale while there are none. */
static struct aside {
	uint32_t grids;
	uint32_t entries;
} asides[TYCHO_SLOTS];

static uint32_t lowest_bit(uint32_t bits)
{
	uint32_t index = 0;

	for (uint32_t width = 16; width; width /= 2)
		if (!(bits >> index & (BIT(width) - 1)))
			index += width;
	return index;
}

static struct aside aside_of(const struct slot *slot)
{
	return slot->early_on_chip ? asides[slot->index] : (struct aside){};
}

static uint64_t entry_address(const struct slot *slot, uint32_t entry)
{
	return slot->record.table_address +
	       offsetof(struct tycho_grid_table, grids) +
	       entry * sizeof(struct tycho_indirect);
}

static bool refuse(struct slot *slot, uint64_t address)
{
	struct tycho_fault fault = { TYCHO_FAULT_PACKET, TYCHO_ACCESS_READ,
				     .address = address };

	slot_fail(slot, &fault);
	return false;
}

static void note_own(struct slot *slot, struct member member)
{
	slot->record.table_own = member.entry;
	slot->record.indirect_address = entry_address(slot, member.entry);
	slot->record.swap_address = member.swap_address;
}

/* The own grid, if there is one, goes to the end of the list. */
static void make_own(struct slot *slot, uint32_t grid)
{
	const struct tycho_queue_record *record = &slot->record;

	if (slot_on_chip(slot)) {
		struct aside aside = aside_of(slot);

		members[slot->grid] = (struct member){ record->swap_address,
						       record->table_own };
		aside.grids |= BIT(slot->grid);
		aside.entries |= BIT(record->table_own);
		asides[slot->index] = aside;
		slot->early_grids[slot->early_on_chip++] = slot->grid;
	}
	note_own(slot, members[grid]);
	slot->grid = grid;
	slot->grid_state = GRID_RUNNING;
	slot->blocks = BLOCKS_RESIDENT;
}

static uint32_t take_from_list(struct slot *slot, uint32_t index)
{
	uint32_t grid = slot->early_grids[index];

	slot->early_grids[index] = slot->early_grids[--slot->early_on_chip];
	asides[slot->index].grids &= ~BIT(grid);
	asides[slot->index].entries &= ~BIT(members[grid].entry);
	return grid;
}

/* The slot is charged for all its grids together. */
static void set_weight(struct tycho_queue_record *record, uint32_t entry,
		       uint32_t weight)
{
	if (record->table_started & BIT(entry))
		record->table_weight -= record->table_weights[entry];
	record->table_weights[entry] = weight;
	record->table_weight += weight;
	record->weight = record->table_weight < TYCHO_MAX_WEIGHT ?
				 record->table_weight :
				 TYCHO_MAX_WEIGHT;
}

void table_begin(struct slot *slot, uint64_t address, uint64_t packet_address)
{
	struct tycho_queue_record *record = &slot->record;

	slot->grid_state = GRID_NONE;
	if (!(control.identity.limits.features & TYCHO_FEATURE_DEVICE_LAUNCH) ||
	    address % sizeof(uint64_t)) {
		refuse(slot, packet_address);
		return;
	}
	record->early_first = 0;
	record->table_address = address;
	record->table_busy = MANAGER;
	record->table_started = 0;
	record->table_ended = 0;
	record->table_weight = 0;
	table_start_first(slot);
}

/* The entries whose grids are to be started or restored. */
static uint32_t off_chip(const struct slot *slot)
{
	const struct tycho_queue_record *record = &slot->record;

	return record->table_busy & ~aside_of(slot).entries &
	       ~(slot_on_chip(slot) ? BIT(record->table_own) : 0);
}

struct next_grid {
	uint32_t entry;
	enum tycho_engine_command command;
	struct tycho_indirect indirect;
};

static bool brief_manager(struct slot *slot)
{
	static uint32_t words[2];

	words[0] = slot->record.table_ended;
	slot->record.table_ended = 0;
	return slot_command(slot, TYCHO_ENGINE_WRITE,
			    slot->record.table_address, words, sizeof(words));
}

/*
 * Saved grids come first. The manager comes last, so that it hears of many ends at
 * once, and cannot keep an entry waiting for ever. With NULL the slot has failed.
 */
static struct next_grid *read_next(struct slot *slot)
{
	uint32_t wanted = off_chip(slot);
	uint32_t saved = wanted & slot->record.table_started;
	static struct next_grid next;
	const struct tycho_indirect *grid = &next.indirect;
	uint64_t address;

	next.entry = lowest_bit(saved ?: wanted & ~MANAGER ?: MANAGER);
	address = entry_address(slot, next.entry);
	if (!saved && next.entry == TYCHO_TABLE_MANAGER && !brief_manager(slot))
		return NULL;
	if (!slot_command(slot, TYCHO_ENGINE_READ, address, &next.indirect,
			  sizeof(*grid)))
		return NULL;
	if (!grid->action || grid->action > TYCHO_INDIRECT_RESUME ||
	    !grid->swap_address || grid->swap_address % TYCHO_PAGE_BYTES) {
		refuse(slot, address);
		return NULL;
	}
	next.command = saved || grid->action == TYCHO_INDIRECT_RESUME ?
			       TYCHO_ENGINE_RESTORE :
			       TYCHO_ENGINE_LOAD;
	if (slot->switch_state != SWITCH_MEASURING)
		slot->asked_low = engine.time_low;
	return &next;
}

static void note_start(struct slot *slot, const struct next_grid *next)
{
	set_weight(&slot->record, next->entry,
		   usage_weigh(&next->indirect.launch));
	slot->record.table_started |= BIT(next->entry);
}

void table_start_first(struct slot *slot)
{
	struct next_grid *next;

	slot->grid_state = GRID_NONE;
	next = read_next(slot);
	if (!next)
		return;
	note_own(slot,
		 (struct member){ next->indirect.swap_address, next->entry });
	grid_start(slot, next->command, &next->indirect.launch,
		   slot->record.indirect_address);
	note_start(slot, next);
}

/* A switch is measured on the own grid, so that stays until the switch is over. */
static bool can_start_another(const struct slot *slot)
{
	return slot->grid_state == GRID_RUNNING && off_chip(slot) &&
	       slot->switch_state == SWITCH_DONE &&
	       slot->blocks == BLOCKS_RESIDENT && !grid_lacks_room(slot) &&
	       grid_fits(slot);
}

void table_start_another(struct slot *slot)
{
	struct next_grid *next = can_start_another(slot) ? read_next(slot) :
							   NULL;
	uint32_t grid;

	if (!next)
		return;
	if (!grid_load(slot, next->command,
		       next->indirect.swap_address | TYCHO_AREA_SWAPPABLE,
		       &next->indirect.launch, &grid)) {
		if (engine_fault.kind == TYCHO_FAULT_LAUNCH)
			engine_fault.address = entry_address(slot, next->entry);
		slot_fail(slot, &engine_fault);
		return;
	}
	engine.rank = slot->rank;
	grid_command(TYCHO_ENGINE_START, grid);
	members[grid] =
		(struct member){ next->indirect.swap_address, next->entry };
	make_own(slot, grid);
	note_start(slot, next);
	if (off_chip(slot))
		request_pass();
}

static void hear_manager(struct slot *slot)
{
	struct tycho_queue_record *record = &slot->record;
	uint64_t address = record->table_address +
			   offsetof(struct tycho_grid_table, start);
	static uint32_t start;

	if (!slot_command(slot, TYCHO_ENGINE_READ, address, &start,
			  sizeof(start)))
		return;
	if (start & (MANAGER | record->table_busy | record->table_ended))
		refuse(slot, address);
	else
		record->table_busy |= start;
}

static void note_end(struct slot *slot)
{
	struct tycho_queue_record *record = &slot->record;
	uint32_t entry = record->table_own % TYCHO_TABLE_GRIDS;

	set_weight(record, entry, 0);
	record->table_busy &= ~BIT(entry);
	record->table_started &= ~BIT(entry);
	if (entry == TYCHO_TABLE_MANAGER)
		hear_manager(slot);
	else
		record->table_ended |= BIT(entry);
	if (record->table_ended)
		record->table_busy |= MANAGER;
}

void table_collect(struct slot *slot)
{
	uint32_t ended = engine.grids_ended, index = 0;

	if (!(ended & BIT(slot->grid)) && ended & aside_of(slot).grids) {
		while (!(ended & BIT(slot->early_grids[index])))
			index++;
		make_own(slot, take_from_list(slot, index));
	}
	grid_collect(slot);
	if (slot_on_chip(slot) || slot->record.has_grid ||
	    slot->state == TYCHO_SLOT_FAULTED)
		return;
	note_end(slot);
	if (!slot->early_on_chip)
		return;
	if (ended & asides[slot->index].grids)
		request_pass();
	make_own(slot, take_from_list(slot, slot->early_on_chip - 1));
}

bool table_make_room(struct slot *slot, struct slot *incoming)
{
	slot->record.timing.preemptions++;
	slot_publish_timing(slot);
	grid_await_drain(incoming, false);
	while (slot->early_on_chip && grid_lacks_room(incoming))
		if (!grid_save_other(take_from_list(slot,
						    slot->early_on_chip - 1),
				     incoming))
			slot_fail(slot, &engine_fault);
	return !grid_lacks_room(incoming);
}

bool table_has_work(const struct slot *slot)
{
	return engine.grids_ended & aside_of(slot).grids ||
	       can_start_another(slot);
}
