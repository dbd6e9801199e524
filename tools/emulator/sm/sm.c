// SPDX-License-Identifier: MIT
/* Which warp an SM runs when. */
#include "emulator/sm/sm.h"

#include "emulator/base/bits.h"
#include "emulator/base/clock.h"
#include "emulator/sm/executor.h"

/* The baseline x86-64 has no instruction for ceil(). */
static int64_t round_up(double value)
{
	int64_t whole = (int64_t)value;

	return whole + ((double)whole < value);
}

/* Those that wake within the quantum wait as for any other instruction. */
static void wake_warps(struct sm *sm)
{
	sm->wake_cycle = NEVER;
	for_each_bit(warp_slot, sm->sleeping) {
		struct warp *warp = &sm->warps[warp_slot];

		if (warp->wake_cycle < sm->quantum_end) {
			sm->sleeping &= ~BIT64(warp_slot);
			warp->ready_cycle =
				MAX(warp->ready_cycle, warp->wake_cycle);
		} else {
			sm->wake_cycle = MIN(sm->wake_cycle, warp->wake_cycle);
		}
	}
}

void sm_begin_quantum(struct sm *sm, uint64_t start, uint64_t end,
		      double bytes_per_cycle)
{
	sm->quantum_start = start;
	sm->quantum_end = end;
	if (sm->sleeping && sm->wake_cycle < end)
		wake_warps(sm);
	sm->bytes_per_cycle = bytes_per_cycle;
	sm->quantum_byte_limit = round_up(
		(double)(end - start) * bytes_per_cycle - sm->backlog_bytes);
	sm->bytes_in_flight =
		(int64_t)(sm->chip->latency.memory * bytes_per_cycle);
	for (unsigned int i = 0; i < sm->chip->warp_schedulers; i++)
		sm->schedulers[i].cycle = MAX(sm->schedulers[i].cycle, start);
}

void sm_end_quantum(struct sm *sm, uint64_t end)
{
	double drained =
		(double)(end - sm->quantum_start) * sm->bytes_per_cycle;

	if (sm->quantum_bytes || sm->backlog_bytes > 0)
		sm->traffic_cycle = end;
	sm->backlog_bytes =
		MAX(0, sm->backlog_bytes + (double)sm->quantum_bytes - drained);
	sm->quantum_bytes = 0;
	sm->quantum_start = end;
}

uint64_t sm_drained_cycle(const struct sm *sm)
{
	double bytes = sm->backlog_bytes + (double)sm->quantum_bytes;

	return MAX(sm->quantum_start + round_up(bytes / sm->bytes_per_cycle),
		   sm->port.done_cycle);
}

static uint64_t eligible_warps(const struct sm *sm)
{
	uint64_t eligible = sm_awake_warps(sm);

	return sm_memory_full(sm) ? eligible & ~sm->stalled : eligible;
}

/*
 * The warps that may run with the leader: its block's, and more if blocks are
 * small.
 */
static uint64_t gang_candidates(const struct sm *sm, const struct warp *leader,
				uint64_t eligible)
{
	const struct block *own = leader->block;
	uint32_t warps = own->grid->footprint.warps;
	uint64_t warp_slots = own->live_warp_slots & eligible,
		 others = eligible & ~warp_slots;

	for (uint32_t count = 2 * warps; others && count <= GANG_WARPS;) {
		const struct warp *warp =
			&sm->warps[next_bit(others, leader->warp_slot)];

		others &= ~warp->block->warp_slots;
		if (warp->block->grid == own->grid &&
		    warp->ready_cycle <= sm_earliest_issue(sm, leader)) {
			warp_slots |= warp->block->live_warp_slots & eligible;
			count += warps;
		}
	}
	return warp_slots;
}

/* Returns the first warp slot after the leader's whose warp did not run. */
static unsigned int run_greedily(struct sm *sm, struct warp *leader)
{
	uint64_t done;

	sm->slice_end = MIN(sm_earliest_issue(sm, leader) + sm->slice_cycles,
			    sm->quantum_end);
	done = leader->block->grid->executor->run_greedily(
		sm, leader, gang_candidates(sm, leader, eligible_warps(sm)));
	return ~done ? next_bit(~done, leader->warp_slot) : 0;
}

/*
 * The next ready warp in round robin, or else the first to be ready in this
 * quantum.
 */
static struct warp *choose_warp(struct sm *sm)
{
	uint64_t warp_slots = eligible_warps(sm), soonest = sm->quantum_end;
	struct warp *chosen = NULL;

	for (unsigned int i = 0; i < sm->chip->warp_schedulers; i++)
		if (sm->schedulers[i].cycle >= sm->quantum_end)
			warp_slots &= ~sm->schedulers[i].warp_slots;
	while (warp_slots) {
		struct warp *warp =
			&sm->warps[next_bit(warp_slots, sm->next_warp_slot)];

		if (warp->ready_cycle <= sm->schedulers[warp->scheduler].cycle)
			return warp;
		if (warp->ready_cycle < soonest) {
			chosen = warp;
			soonest = warp->ready_cycle;
		}
		/* A new block's warps are all ready at the same time. */
		warp_slots &= warp->block->is_new ? ~warp->block->warp_slots :
						    ~BIT64(warp->warp_slot);
	}
	if (chosen)
		sm->schedulers[chosen->scheduler].cycle = soonest;
	return chosen;
}

/* Stalled warps go first in round robin, or some might never reach memory. */
static void serve_stalled_warp(struct sm *sm)
{
	uint64_t waiting = sm->stalled & eligible_warps(sm);
	struct warp *warp;

	if (!waiting)
		return;
	warp = &sm->warps[next_bit(waiting, sm->next_stalled)];
	if (sm_earliest_issue(sm, warp) >= sm->quantum_end)
		return;
	run_greedily(sm, warp);
	sm->next_stalled = warp->warp_slot + 1;
}

void sm_run(struct sm *sm)
{
	struct warp *warp;

	sm_start_arrivals(sm);
	serve_stalled_warp(sm);
	while (!sm->is_paused && (warp = choose_warp(sm))) {
		sm->next_warp_slot = run_greedily(sm, warp);
		/* A block has ended. Pause for the next, or the others would use its issue slots. */
		sm->is_paused = sm->leaving &&
				sm->slice_end < sm->quantum_end &&
				warp->block->live_warp_slots &&
				sm_earliest_issue(sm, warp) >= sm->slice_end;
	}
}
