// SPDX-License-Identifier: MIT
#include "emulator/timing/counters/lane_access.h"

#include "emulator/base/bits.h"

static enum reach reach_of_window(uint32_t high_word)
{
	switch ((uint64_t)high_word << 32) {
	case TYCHO_WINDOW_SHARED:
		return REACH_SHARED;
	case TYCHO_WINDOW_LOCAL:
		return REACH_LOCAL;
	case TYCHO_WINDOW_PARAM:
		return REACH_CONSTANT;
	default:
		return REACH_GLOBAL;
	}
}

static void resolve_generic(struct lane_access *access, const uint32_t *high)
{
	access->reach = reach_of_window(high[lowest_bit(access->lanes)]);
	for_each_bit(lane, access->lanes)
		if (reach_of_window(high[lane]) != access->reach)
			access->lanes &= ~BIT(lane);
}

/* A warp's lanes are interleaved, so that one word of each fills a line. */
static void interleave_local(struct lane_access *access,
			     struct pattern_key *key, const struct warp *warp,
			     const uint32_t *a, uint32_t immediate)
{
	const struct grid *grid = warp->block->grid;
	const struct tycho_launch *launch = &grid->record.launch;
	uint32_t first_word = (a[lowest_bit(key->lanes)] + immediate) / 4;
	uint64_t number =
		warp->block->order.number * grid->footprint.warps + warp->index;

	for (uint32_t lane = 0; lane < TYCHO_WARP_LANES; lane++)
		key->offsets[lane] =
			((a[lane] + immediate) / 4 - first_word) * LINE_BYTES +
			4 * lane;
	access->line = launch->local_address / LINE_BYTES +
		       number * launch->local_bytes / 4 + first_word;
	access->repeats = howmany(key->bytes, 4);
	key->bytes = MIN(key->bytes, 4);
}

void lane_access_find(struct lane_access *access, const struct warp *warp,
		      const struct op *op, const struct cost *cost,
		      uint32_t lanes)
{
	const uint32_t *a = warp_source(warp, op, 0);
	uint32_t first = lowest_bit(lanes), start;
	/* 1.0 asks whether 16 words of 16 bytes are aligned, so keep two lines. */
	uint32_t kept = 2 * LINE_BYTES;
	uint64_t address = a[first];
	struct pattern_key key;

	access->reach = cost->reach;
	access->lanes = lanes;
	access->repeats = 1;
	if (cost->reach == REACH_GENERIC)
		resolve_generic(access, a + TYCHO_WARP_LANES);
	key.lanes = access->lanes;
	key.capability = warp->block->grid->chip->limits.capability;
	key.reach = access->reach;
	key.bytes = cost->bytes;
	key.atomic = cost->access == TYCHO_ACCESS_ATOMIC;

	if (access->reach == REACH_LOCAL) {
		interleave_local(access, &key, warp, a, op->immediate);
	} else {
		if (access->reach == REACH_GLOBAL)
			address |= (uint64_t)a[TYCHO_WARP_LANES + first] << 32;
		else
			kept = 4;
		address += (uint64_t)op->immediate;
		start = a[first] - (address & (kept - 1));
		for (int lane = 0; lane < TYCHO_WARP_LANES; lane++)
			key.offsets[lane] = a[lane] - start;
		access->line = (address & -(uint64_t)kept) / LINE_BYTES;
	}
	access->pattern = pattern_of(&key);
}

bool branch_diverges(const struct warp *warp, const struct op *op)
{
	uint32_t lanes = guarded_lanes(warp, op);
	const uint32_t *targets;

	if (lanes != warp->active)
		return lanes;
	if (op->opcode == TYCHO_OP_BRA || op->opcode == TYCHO_OP_CALL)
		return false;
	targets = warp_source(warp, op, 0);
	for_each_bit(lane, lanes)
		if (targets[lane] != targets[lowest_bit(lanes)])
			return true;
	return false;
}
