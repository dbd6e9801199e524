// SPDX-License-Identifier: MIT
/* Shows each access to a grid's probe, and then has the usual handler make it. */
#include "emulator/execute/access.h"
#include "emulator/sm/probe.h"

/* Fills in the first of some lanes, and all that share its upper word. */
FORCE_INLINE void find_group(const struct access *access, const u32v *a,
			     uint32_t lanes, struct probed_access *group)
{
	const struct op *op = group->op;
	const uint32_t *words = (const uint32_t *)a;
	unsigned int first = lowest_bit(lanes);
	struct location at = locate(access, op, words, first);
	uint32_t step = op->immediate;
	u32v *lows = (u32v *)group->lows, least = splat(UINT32_MAX),
	     inverted = least;

	for_each_chunk(i)
		lows[i] = LO(a) + step;
	if (has_wide_address(access))
		lanes &= lanes_where(HI(a) - (u32v)(lows[i] < step) ==
				     words[TYCHO_WARP_LANES + first] +
					     (words[first] + step < step));
	for_each_chunk(i) {
		least = pick_lanes(lanes, i, unsigned_min(least, lows[i]),
				   least);
		inverted = pick_lanes(
			lanes, i, unsigned_min(inverted, ~lows[i]), inverted);
	}
	group->high = at.address >> 32 << 32;
	group->least = least_lane(least);
	group->most = ~least_lane(inverted);
	group->lanes = lanes;
	group->misaligned = lanes &
			    lanes_where((lows[i] & (access->bytes - 1)) != 0);
	group->memory = at.memory;
}

GANG_HANDLER(probed)
{
	const struct access access = access_of(op);
	struct probe *probe = gang->grid->probe;
	struct probed_access group;

	group.op = op;
	group.kind = access.kind;
	group.bytes = access.bytes;
	for (const struct member *member = first; member < end; member++) {
		group.warp = member->warp;
		for (uint32_t left = member->mask; left; left &= ~group.lanes) {
			find_group(&access,
				   (const u32v *)warp_source(member->warp, op,
							     0),
				   left, &group);
			leave_vector_code();
			probe->access(probe, &group);
		}
		/* The probe must find what the warp before has written. */
		if (access.kind != TYCHO_ACCESS_READ &&
		    op->unprobed(op, gang, member, member + 1) == member)
			return member;
	}
	return access.kind == TYCHO_ACCESS_READ ?
		       op->unprobed(op, gang, first, end) :
		       end;
}

GANG_HANDLER(probed_fence)
{
	struct probe *probe = gang->grid->probe;

	leave_vector_code();
	for (const struct member *member = first; member < end; member++)
		probe->step(probe,
			    &(struct probed_step){ op, gang->sm, member->warp,
						   member->mask });
	return op->unprobed(op, gang, first, end);
}

op_handler ON_PATH(add_probe)(enum tycho_opcode opcode, struct op *op,
			      op_handler handler)
{
	op->unprobed = handler;
	if (opcode == TYCHO_OP_MEMBAR)
		return probed_fence;
	return isa_opcode(opcode)->format & TYCHO_FORMAT_MEMORY ? probed :
								  handler;
}
