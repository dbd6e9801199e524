// SPDX-License-Identifier: MIT
/*
 * Barriers and warp masks that do not match.
 *
 * A barrier does not wait for a thread that has returned, and programs count on that.
 * A thread that skips it, as in "if (x) __syncthreads(); a[i] = 0;", is a bug, but the
 * hardware cannot tell the two apart. Here such a thread is known by its last access,
 * which lies past the barrier, and which the waiting threads later make too.
 */
#include "emulator/check/process.h"
#include "emulator/sm/sm.h"

static struct thread_at thread_in(const struct run *run,
				  const struct probed_step *step,
				  unsigned int lane)
{
	return (struct thread_at){ instruction_of(run, step->op),
				   thread_of(step->warp, lane) };
}

static void confirm(struct run *run, const struct block_watch *block,
		    const struct bypass *bypass, uint32_t instruction,
		    enum check_problem problem)
{
	if (bypass->exists && bypass->passer.instruction == instruction)
		finding_between(run, problem, block, bypass->waiter,
				block->serial, bypass->passer);
}

void sync_note_access(struct run *run, struct block_watch *block,
		      const struct probed_access *access)
{
	struct warp_watch *warp = &block->warps[access->warp->index];
	uint32_t instruction = instruction_of(run, access->op);

	warp->last_access = instruction;
	warp->last_lanes = access->lanes;
	confirm(run, block, &block->of_barrier, instruction,
		CHECK_SKIPPED_BARRIER);
	confirm(run, block, &block->of_warp_sync, instruction,
		CHECK_SKIPPED_WARP_SYNC);
}

/* A barrier with a count is for threads that mean to be in different places. */
static void arrive(struct run *run, struct block_watch *block,
		   const struct probed_step *step)
{
	const struct warp_watch *warp = &block->warps[step->warp->index];
	struct thread_at here = thread_in(run, step, lowest_bit(step->lanes));

	if (warp_source(step->warp, step->op, 1)[lowest_bit(step->lanes)])
		return;
	if (warp->last_lanes & step->lanes)
		block->furthest_access =
			MAX(block->furthest_access, warp->last_access);
	if (!block->has_waiter)
		block->waiter = here;
	block->has_waiter = true;
	if (block->waiter.instruction != here.instruction)
		finding_between(run, CHECK_OTHER_BARRIER, block, here,
				block->serial, block->waiter);
}

static void open_barrier(struct run *run, struct block_watch *block)
{
	if (block->has_waiter && block->ended.exists &&
	    block->ended.passer.instruction >
		    MAX(block->waiter.instruction, block->furthest_access))
		block->of_barrier = (struct bypass){ block->waiter,
						     block->ended.passer,
						     true };
	block->has_waiter = false;
	block->ended.exists = false;
	block->furthest_access = 0;
	for (uint32_t i = 0; i < run->grid->footprint.warps; i++)
		block->warps[i].last_lanes = 0;
	races_note_barrier(run, block);
}

static void end_lanes(struct block_watch *block, const struct probed_step *step)
{
	const struct warp_watch *warp = &block->warps[step->warp->index];
	uint32_t passers = warp->last_lanes & step->lanes;

	if (!passers)
		return;
	block->ended = (struct bypass){
		.passer = { warp->last_access,
			    thread_of(step->warp, lowest_bit(passers)) },
		true
	};
	for_each_bit(lane, warp->last_access > warp->sync_instruction ?
				   step->at_sync :
				   0) {
		uint32_t awaited = step->warp->waits[lane] & passers;

		if (!awaited)
			continue;
		block->of_warp_sync = (struct bypass){
			{ warp->sync_instruction, thread_of(step->warp, lane) },
			{ warp->last_access,
			  thread_of(step->warp, lowest_bit(awaited)) },
			true
		};
		break;
	}
}

static void order_lanes(struct run *run, struct warp_watch *warp,
			uint32_t lanes)
{
	run->time++;
	for_each_bit(lane, lanes)
		warp->sync_times[lane] = run->time;
}

static void sync_warp(struct run *run, struct block_watch *block,
		      const struct probed_step *step)
{
	const uint32_t *masks = warp_source(step->warp, step->op, 0);
	struct warp_watch *warp = &block->warps[step->warp->index];

	warp->sync_instruction = instruction_of(run, step->op);
	for (uint32_t left = step->lanes, alike; left; left &= ~alike) {
		unsigned int first = lowest_bit(left);
		uint32_t mask = masks[first];
		struct check_finding *finding = NULL;

		order_lanes(run, warp, mask);
		alike = 0;
		for_each_bit(lane, left)
			alike |= (uint32_t)(masks[lane] == mask) << lane;
		if (alike & ~mask)
			finding = finding_at(
				run, CHECK_LANE_NOT_IN_MASK, block,
				thread_in(run, step,
					  lowest_bit(alike & ~mask)));
		else if (mask & step->lanes & ~alike)
			finding = finding_at(run, CHECK_OTHER_MASK, block,
					     thread_in(run, step, first));
		if (finding)
			finding->address = mask;
	}
}

/* Names two of the instructions at which threads wait, a warpsync first. */
static void report_deadlock(struct run *run, const struct block_watch *block,
			    const struct probed_step *step)
{
	struct thread_at places[2];
	unsigned int count = 0;

	for (int barriers = 0; barriers < 2; barriers++) {
		for_each_bit(slot, step->warp->block->live_warp_slots) {
			const struct warp *warp = &step->sm->warps[slot];

			for_each_bit(lane, barriers ? warp->state.at_barrier :
						      warp->state.at_sync) {
				uint32_t instruction = (warp_pc(warp, lane) &
							TYCHO_PC_INSTRUCTION) -
						       1;

				if (!count ||
				    (count == 1 &&
				     instruction != places[0].instruction))
					places[count++] = (struct thread_at){
						instruction,
						thread_of(warp, lane)
					};
			}
		}
	}
	if (!count)
		places[count++] = thread_in(run, step, lowest_bit(step->lanes));
	finding_between(run, CHECK_DEADLOCK, block, places[0],
			count > 1 ? block->serial : 0, places[count - 1]);
}

void sync_note_step(struct run *run, struct block_watch *block,
		    const struct probed_step *step)
{
	struct warp_watch *warp = &block->warps[step->warp->index];
	const struct block *state = step->warp->block;
	uint32_t were_busy = step->busy_barriers;

	switch (step->op->opcode) {
	case TYCHO_OP_BAR:
		arrive(run, block, step);
		__attribute__((__fallthrough__));
	case TYCHO_OP_BAR_ARRIVE:
		were_busy |= BIT(warp_source(step->warp, step->op,
					     0)[lowest_bit(step->lanes)] %
				 TYCHO_BARRIERS);
		break;
	case TYCHO_OP_EXIT:
		end_lanes(block, step);
		break;
	case TYCHO_OP_WARPSYNC:
	case TYCHO_OP_WARPSYNC_ALIGNED:
		sync_warp(run, block, step);
		break;
	case TYCHO_OP_MEMBAR:
		races_note_fence(run, block);
		order_lanes(run, warp, UINT32_MAX);
		break;
	case TYCHO_OP_CALL:
	case TYCHO_OP_CALLX:
		if (!(site_of(run, step->op)->flags & CHECK_LIBRARY))
			warp->last_call = instruction_of(run, step->op);
		break;
	default:
		break;
	}
	if (were_busy & ~state->busy_barriers)
		open_barrier(run, block);
	if (state->fault.kind == TYCHO_FAULT_DEADLOCK)
		report_deadlock(run, block, step);
}
