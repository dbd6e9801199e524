// SPDX-License-Identifier: MIT
/* The special registers. */
#include <string.h>

#include "compiler/ptx/lower/lower.h"

/* In the order of enum tycho_special. */
#define HARDWARE_REGISTERS                                          \
	"%tid.x %tid.y %tid.z %ntid.x %ntid.y %ntid.z "             \
	"%ctaid.x %ctaid.y %ctaid.z %nctaid.x %nctaid.y %nctaid.z " \
	"%laneid %warpid %smid %nwarpid %nsmid %total_smem_size"

static struct operand read_time(struct lowering *l, int which)
{
	struct operand time = which < 3 ? compute(l, CLOCK, 0, { 0 }) :
					  compute(l, TIMER, 0, { 0 });

	return which % 3 ? ir_part(time, which % 3 - 1, 1) : time;
}

static struct operand read_lane_mask(struct lowering *l, int which)
{
	static const uint32_t from_lane[] = { 1, ~0U, ~1U, ~0U, ~1U };
	struct operand lane = compute(l, S2R, TYCHO_SPECIAL_LANEID, { 0 });
	struct operand mask = compute(l, SHL, 0, imm(from_lane[which]), lane);

	return which < 3 ? mask : compute(l, XOR, 0, mask, imm(~0U));
}

static struct operand read_environment(struct lowering *l, const char *name)
{
	uint32_t bytes = l->kernel->unit->options->environment_bytes;
	char known[32];

	for (uint32_t word = 0; word < bytes / 4; word++) {
		snprintf(known, sizeof(known), "%%envreg%u", word);
		if (!strcmp(name, known))
			return (struct operand){ OPERAND_PARAM, 1,
						 .bits = 4ULL * word };
	}
	return (struct operand){ 0 };
}

struct operand read_special(struct lowering *l, const char *name)
{
	int which = ptx_choice(name, HARDWARE_REGISTERS);

	if (which >= 0)
		return compute(l, S2R, which, { 0 });
	which = ptx_choice(
		name,
		"%clock64 %clock %clock_hi %globaltimer %globaltimer_lo %globaltimer_hi");
	if (which >= 0)
		return read_time(l, which);
	which = ptx_choice(
		name,
		"%lanemask_eq %lanemask_ge %lanemask_gt %lanemask_lt %lanemask_le");
	if (which >= 0)
		return read_lane_mask(l, which);
	if (!ptx_choice(name, "%dynamic_smem_size"))
		return compute(l, ISUB, 0, read_special(l, "%total_smem_size"),
			       low(l->dynamic_shared));
	return read_environment(l, name);
}
