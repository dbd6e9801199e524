/* SPDX-License-Identifier: MIT */
/*
 * Grid tables: the table packet, whose grids run side by side and end in any order.
 *
 * The rest of the firmware knows one grid of a slot, its own. Here that is the
 * newest, since only the newest can lack room and have to preempt. The others are
 * set aside in the slot's list of early grids (overlap.h), and so are saved, ranked
 * and dropped as those are. One that needs attention becomes the own grid first.
 *
 * Each has a swap area, so any that were saved come back from the table alone.
 */
#ifndef TABLE_H
#define TABLE_H

#include "slot.h"

static inline bool table_is_active(const struct slot *slot)
{
	return slot->record.table_busy;
}

void table_begin(struct slot *slot, uint64_t address, uint64_t packet_address);

/* The rest are for an active table. */
/* For a slot that has no grid, once the engine has room for one. */
void table_start_first(struct slot *slot);
/* Starts one more grid if it can, so that an urgent doorbell is not kept waiting. */
void table_start_another(struct slot *slot);
/* As grid_collect(), for one of those that have ended. */
void table_collect(struct slot *slot);
/* Saves grids that are set aside until the incoming slot has room; true if it has. */
bool table_make_room(struct slot *slot, struct slot *incoming);
bool table_has_work(const struct slot *slot);

#endif
