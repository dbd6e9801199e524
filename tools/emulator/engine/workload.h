/* SPDX-License-Identifier: MIT */
/*
 * What the engine's grid register selects: a kernel launch, a draw or a clear.
 * A launch has one struct grid, a draw one for each shader, and a clear none.
 */
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include "emulator/graphics/draw.h"

struct workload {
	unsigned int index;
	const struct space *space;
	/* NULL for a kernel launch. */
	struct draw *draw;
	/* The kernel, or the shaders with the last stage first; then NULL. */
	struct grid *grids[TYCHO_DRAW_STAGES + 1];

	/* Its space's SMs, and those of them on which it may start no blocks. */
	__uint128_t sms, closed_sms;
	/*
	 * The distributor's findings: the SMs that it can use now, those that it has
	 * yet to take from the other mode, and whether it is left with none at all.
	 */
	__uint128_t open_sms, foreign_sms;
	bool is_shut_out;
	/* A draw has had an SM, in whose shared memory its batches may lie. */
	bool has_entered;

	bool running;
	uint32_t rank;
	/* For traces: where the firmware read its packet, or 0. */
	uint64_t packet_address;
	uint64_t loaded_cycle;
	/* How long its fetches take, and when they, and a draw's SMs, are ready. */
	uint64_t cold_cycles, ready_cycle;
	/* When it was last given leave to run on all its SMs. */
	uint64_t started_cycle;
	uint64_t first_issue_cycle;
	uint64_t restored_cycle;
	uint64_t end_cycle;
	/* When it last stopped running. */
	uint64_t held_cycle;
	struct tycho_fault fault;
};

static inline bool workload_wants_room(const struct workload *work)
{
	for (int i = 0; work->running && work->grids[i]; i++)
		if (grid_wants_room(work->grids[i]))
			return true;
	return false;
}

static inline bool workload_is_throttled(const struct workload *work)
{
	return work->closed_sms ||
	       (!work->draw && work->grids[0]->resident_limit != UINT32_MAX);
}

static inline bool workload_is_privileged(const struct workload *work)
{
	return work->draw || !work->grids[0]->is_swappable;
}

static inline bool workload_has_work(const struct workload *work)
{
	const struct grid *grid = work->grids[0];

	if (work->draw)
		return !draw_finished(work->draw);
	return grid->resident_blocks || grid_has_pending_blocks(grid);
}

static inline bool workload_is_drained(const struct workload *work)
{
	for (int i = 0; work->grids[i]; i++)
		if (work->grids[i]->resident_blocks)
			return false;
	return workload_has_work(work) &&
	       (work->is_shut_out ||
		(!work->draw && work->grids[0]->resident_limit != UINT32_MAX));
}

/* NULL for a draw or a clear, and for a launch that failed to load. */
static inline const struct grid *workload_kernel(const struct workload *work)
{
	return work->draw ? NULL : work->grids[0];
}

static inline bool workload_wants_swap(const struct workload *work)
{
	const struct grid *kernel = workload_kernel(work);

	return kernel && kernel->wants_swap && workload_has_work(work);
}

static inline bool workload_wants_pages(const struct workload *work)
{
	const struct grid *kernel = workload_kernel(work);

	return kernel && kernel->wants_pages && !work->fault.kind;
}

#endif
