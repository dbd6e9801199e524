/* SPDX-License-Identifier: MIT */
/* Forming a gang: which of some warps run together next, and from when. */
#ifndef FORMING_H
#define FORMING_H

#include "emulator/execute/control.h"

FORCE_INLINE void clear_registers(uint8_t *buffer, size_t first, size_t end)
{
	u32v *registers = (u32v *)buffer;

	for (size_t n = first; n < end; n++) {
		for_each_chunk(i)
			registers[n * CHUNKS + i] = (u32v){};
		/* Or the compiler would call memset(), which is slower for so few. */
		__asm__("");
	}
}

/* When all of a new block's warps can start. */
FORCE_INLINE uint64_t start_of_block(const struct sm *sm,
				     const struct block *block)
{
	uint64_t start = block->start_cycle;

	for (unsigned int i = 0; i < sm->chip->warp_schedulers; i++)
		if (sm->schedulers[i].warp_slots & block->warp_slots)
			start = MAX(start, sm->schedulers[i].cycle);
	return start;
}

/*
 * As form_gang(), for a new block. Its registers start as affine zeros,
 * unwritten.
 */
FORCE_INLINE void form_new_gang(struct gang *gang, struct block *block)
{
	struct sm *sm = gang->sm;
	struct affine_regs *regs = &sm->affine[block - sm->blocks];
	unsigned int registers = gang->grid->record.launch.registers;
	struct register_pool *pool =
		&sm->register_pools[sm->warps[lowest_bit(block->warp_slots)]
					    .pool];
	struct register_pool left = *pool;
	struct member *member = gang->members;

	for_each_bit(warp_slot, block->warp_slots) {
		struct warp *warp = &sm->warps[warp_slot];

		*member++ = (struct member){ warp, take_buffer(&left, warp),
					     ALL_LANES };
	}
	pool->free = left.free;
	gang->end = member;
	if (registers > AFFINE_REGISTERS)
		for_each_member(each, gang)
			clear_registers(each->registers, AFFINE_REGISTERS,
					registers);
	regs->known = affine_register_bits(0, registers);
	regs->unwritten = regs->known;
	regs->inferable = 0;
	for_each_bit(number, regs->known)
		regs->of[number] = (struct affine){};

	block->is_new = false;
	block->affine = regs;
	gang->affine = regs;
	gang->is_full = true;
	gang->whole = AFFINE_WHOLE_BLOCK;
	gang->warp_slots = block->warp_slots;
	gang->pc = grid_entry_pc(gang->grid);
	gang->reconvergence_pc = PC_NONE;
}

/*
 * A block whose warps started apart gets affine registers when they first all
 * meet.
 */
FORCE_INLINE struct affine_regs *affine_regs_for(const struct gang *gang,
						 struct block *block)
{
	if (block->affine) {
		if (!gang->whole)
			block->affine->inferable = low_bits(AFFINE_REGISTERS);
	} else if (gang->whole && gang->grid->tracks_affine) {
		block->affine = &gang->sm->affine[block - gang->sm->blocks];
		block->affine->known = 0;
		block->affine->unwritten = 0;
		block->affine->inferable = low_bits(AFFINE_REGISTERS);
	}
	return block->affine;
}

/*
 * Makes a gang of those of some warps that have the lowest PC. Returns the
 * cycle at which it can start, or the time slice's end if there is none.
 */
FORCE_INLINE uint64_t form_gang(struct gang *gang, uint64_t warp_slots)
{
	uint32_t least = PC_NONE, reconvergence_pc = PC_NONE, in_all = 0;
	struct member *member = gang->members;
	struct sm *sm = gang->sm;
	uint64_t slice_end = sm->slice_end, start = slice_end, chosen = 0;

	for_each_bit(warp_slot, warp_slots) {
		struct warp *warp = &sm->warps[warp_slot];
		uint64_t earliest = sm_earliest_issue(sm, warp);

		if (earliest >= slice_end)
			continue;
		have_active_lanes(warp);
		if (warp->pc > least) {
			reconvergence_pc = MIN(reconvergence_pc, warp->pc);
			continue;
		}
		if (warp->pc < least) {
			reconvergence_pc = MIN(reconvergence_pc, least);
			least = warp->pc;
			member = gang->members;
			in_all = ALL_LANES;
			start = 0;
			chosen = 0;
		}
		if (!warp->registers)
			clear_registers(sm_take_register_buffer(sm, warp), 0,
					gang->grid->record.launch.registers);
		in_all &= warp->active;
		reconvergence_pc =
			MIN(reconvergence_pc, warp->reconvergence_pc);
		start = MAX(start, earliest);
		chosen |= BIT64(warp_slot);
		*member++ =
			(struct member){ warp, warp->registers, warp->active };
	}
	gang->end = member;
	gang->warp_slots = chosen;
	gang->pc = least;
	gang->reconvergence_pc = reconvergence_pc;
	if (chosen) {
		struct block *block = gang->members->warp->block;

		gang->is_full = in_all == ALL_LANES;
		gang->whole = gang->is_full &&
					      chosen == block->live_warp_slots ?
				      AFFINE_WHOLE_BLOCK :
				      0;
		gang->affine = affine_regs_for(gang, block);
	}
	return start;
}

/*
 * Drops the warps with a lower PC than the leader's: if one spun, it would
 * starve it.
 */
FORCE_INLINE uint64_t not_behind(struct sm *sm, struct warp *leader,
				 uint64_t warp_slots)
{
	have_active_lanes(leader);
	for_each_bit(warp_slot, warp_slots) {
		have_active_lanes(&sm->warps[warp_slot]);
		if (sm->warps[warp_slot].pc < leader->pc)
			warp_slots &= ~BIT64(warp_slot);
	}
	return warp_slots;
}

#endif
