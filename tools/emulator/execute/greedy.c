// SPDX-License-Identifier: MIT
/*
 * Fast timing's greedy scheduling. A few warps keep their schedulers until they
 * wait or their time slice ends. That costs the same device time as interleaving
 * them with others, and keeps their registers in the host's cache. Those with
 * the lowest PC run as a gang, on one clock, until they catch up with others or
 * part.
 */
#include "emulator/execute/forming.h"

#define FEW_INSTRUCTIONS 64

/* The busiest scheduler sets the pace. */
FORCE_INLINE uint32_t cycles_per_instruction(const struct gang *gang)
{
	const struct sm *sm = gang->sm;
	unsigned int most = 1;

	for (unsigned int i = 0; i < sm->chip->warp_schedulers; i++)
		most = MAX(most, count_bits(gang->warp_slots &
					    sm->schedulers[i].warp_slots));
	return most * sm->issue_cycles;
}

FORCE_INLINE void charge(struct sm *sm, struct warp *warp, uint64_t cycles,
			 uint64_t until)
{
	sm->schedulers[warp->scheduler].cycle += cycles;
	warp->ready_cycle = until;
	warp->block->end_cycle = MAX(warp->block->end_cycle, until);
}

FORCE_INLINE void charge_gang(struct gang *gang, uint64_t cycles,
			      uint64_t until)
{
	struct block *block = gang->members->warp->block;
	struct sm *sm = gang->sm;

	if (gang->warp_slots & ~block->warp_slots) {
		for_each_member(member, gang)
			charge(sm, member->warp, cycles, until);
		return;
	}
	for (unsigned int i = 0; i < sm->chip->warp_schedulers; i++)
		sm->schedulers[i].cycle +=
			cycles * count_bits(gang->warp_slots &
					    sm->schedulers[i].warp_slots);
	for_each_member(member, gang)
		member->warp->ready_cycle = until;
	block->end_cycle = MAX(block->end_cycle, until);
}

/* Most warps end all at once, with nobody waiting for them. */
FORCE_INLINE bool exit_quietly(struct sm *sm, struct warp *warp,
			       const struct op *op)
{
	struct block *block = warp->block;
	uint32_t lanes = warp->active & predicate(warp, op->guard);

	if (op->opcode != TYCHO_OP_EXIT || lanes != warp->state.alive ||
	    block->live_warp_slots & ~sm->runnable || block->busy_barriers)
		return false;
	block->live_threads -= count_bits(lanes);
	warp->state.alive = 0;
	return true;
}

/* Most reach a plain barrier all at once, with others of the block yet to come. */
FORCE_INLINE bool arrive_quietly(struct sm *sm, struct warp *warp,
				 uint32_t number)
{
	struct block *block = warp->block;
	struct tycho_barrier *barrier = &block->barriers[number];
	uint32_t threads = count_bits(warp->active);
	uint64_t others = sm->runnable & ~BIT64(warp->warp_slot);

	if (warp->active != warp->state.alive ||
	    !(block->live_warp_slots & others) ||
	    block->busy_barriers & ~BIT(number) ||
	    barrier->arrived + threads >= block->live_threads)
		return false;
	barrier->arrived += threads;
	barrier->tally += threads;
	barrier->expected = 0;
	block->busy_barriers = BIT(number);
	fill_lanes(warp->waits, number, warp->active);
	warp->state.at_barrier = warp->active;
	warp->pc++;
	sm->runnable = others;
	return true;
}

FORCE_INLINE void steer_members(struct gang *gang, const struct op *op,
				uint64_t cycle)
{
	struct block *block = gang->members->warp->block;
	struct sm *sm = gang->sm;
	uint32_t barrier = 0;
	/* A probe must see each step. */
	bool is_quiet = !gang->grid->probe;
	/* The plain path, against which tests compare, goes the long way. */
	bool plain_barrier = op->opcode == TYCHO_OP_BAR && is_quiet &&
			     gang->grid->tracks_affine &&
			     op->guard == TYCHO_PREDICATE_TRUE &&
			     is_plain_barrier(op, &barrier);

	if (op->opcode == TYCHO_OP_EXIT && op->guard == TYCHO_PREDICATE_TRUE &&
	    gang->whole && !block->busy_barriers && is_quiet) {
		block->live_threads = 0;
		leave_vector_code();
		sm_end_block(sm, block);
		return;
	}
	if (gang->affine)
		prepare_operands(gang, op);
	for_each_member(member, gang) {
		/* Another's fault may have ended its block. */
		if (!(sm->runnable & BIT64(member->warp->warp_slot)) ||
		    (plain_barrier &&
		     arrive_quietly(sm, member->warp, barrier)))
			continue;
		if (!is_quiet || !exit_quietly(sm, member->warp, op))
			ON_PATH(run_control)(op, gang, member, cycle);
		leave_vector_code();
		sm_settle_warp(sm, member->warp);
	}
}

/*
 * When one new block stalls within its first few instructions, the other new
 * ones would too. Leaving those few for the next quantum spares the host's
 * cache.
 */
static void hold_new_blocks(struct sm *sm, const struct grid *grid)
{
	for_each_bit(index, sm->resident) {
		const struct block *block = &sm->blocks[index];

		if (block->grid == grid && block->live_warp_slots &&
		    !sm->warps[lowest_bit(block->live_warp_slots)].registers)
			sm->stalled |= block->live_warp_slots;
	}
}

/* The members before the one that stopped have issued one instruction more. */
static void stop_short(struct gang *gang, const struct member *undone,
		       uint64_t cycle)
{
	struct sm *sm = gang->sm;
	struct warp *warp = undone->warp;

	for (const struct member *member = gang->members; member < undone;
	     member++)
		charge(sm, member->warp, sm->issue_cycles, cycle);
	if (warp->block->fault.kind)
		handle_access_fault(sm, warp);
	if (warp->block->fault.kind)
		sm_settle_warp(sm, warp);
	else
		sm->stalled |= gang->warp_slots & ~low_bits(warp->warp_slot);
}

FORCE_INLINE void advance_gang(struct gang *gang, uint64_t start)
{
	struct sm *sm = gang->sm;
	uint32_t pace = cycles_per_instruction(gang);
	struct progress progress =
		ON_PATH(run_gang)(gang, sm->slice_end - start, pace);
	bool control = progress.unhandled && needs_control(progress.unhandled);
	uint64_t issued = progress.issued + control,
		 until = start + issued * pace;
	uint64_t *first_issue = &sm->first_issue_cycle[gang->grid->index];

	if (issued)
		charge_gang(gang, issued * sm->issue_cycles, until);
	if (start < *first_issue && (issued || progress.undone > gang->members))
		*first_issue = start;

	if (control) {
		steer_members(gang, progress.unhandled, until - pace);
	} else if (progress.undone) {
		stop_short(gang, progress.undone, until + pace);
		if (issued < FEW_INSTRUCTIONS &&
		    gang->pc == grid_entry_pc(gang->grid))
			hold_new_blocks(sm, gang->grid);
	} else if (progress.unhandled || !issued) {
		decode_next(gang->members->warp);
		sm_settle_warp(sm, gang->members->warp);
	}
}

uint64_t ON_PATH(run_greedily)(struct sm *sm, struct warp *leader,
			       uint64_t warp_slots)
{
	struct block *block = leader->block;
	uint64_t took_part = 0, start = sm->slice_end;
	struct gang gang;

	gang.sm = sm;
	gang.grid = block->grid;
	gang.byte_limit = sm->quantum_byte_limit +
			  (sm_memory_full(sm) ? 0 : sm->bytes_in_flight);
	if (block->is_new && gang.grid->tracks_affine &&
	    warp_slots == block->warp_slots)
		start = start_of_block(sm, block);
	if (start < sm->slice_end) {
		form_new_gang(&gang, block);
	} else {
		warp_slots = not_behind(sm, leader, warp_slots);
		start = form_gang(&gang, warp_slots & sm->runnable);
	}
	sm->stalled &= ~warp_slots;
	while (start < sm->slice_end) {
		took_part |= gang.warp_slots;
		advance_gang(&gang, start);
		start = form_gang(&gang, warp_slots & sm->runnable &
						 ~(sm->stalled | sm->sleeping));
	}
	leave_vector_code();
	return took_part;
}
