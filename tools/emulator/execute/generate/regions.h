/* SPDX-License-Identifier: MIT */
/* Running a gang through a region (sm/region.h). */
#ifndef REGIONS_H
#define REGIONS_H

#include "emulator/execute/affine_operands.h"
#include "emulator/sm/executor.h"

/* No more code is to be generated from this instruction on. */
#define COLD UINT32_MAX

bool region_may_hold(const struct executor *executor, const struct op *op,
		     enum tycho_opcode opcode);
/* Makes a region from an instruction on, or replaces one that does not suit a gang. */
void region_generate(const struct gang *gang, const struct op *op,
		     size_t most_ops);

FORCE_INLINE bool region_suits(const struct region *region,
			       const struct gang *gang, size_t most_ops)
{
	uint64_t known = gang->affine ? gang->affine->known : 0;

	if (region->op_count > most_ops || region->uniforms & ~known)
		return false;
	for_each_bit(number, region->uniforms)
		if (!is_uniform(gang->affine->of[number]))
			return false;
	for (uint32_t i = 0; gang->whole && i < region->derivable_count; i++)
		if (!(region->derivable[i] & ~(known | AFFINE_WHOLE_BLOCK)))
			return false;
	return true;
}

/* The region that starts at an instruction and suits a gang, or NULL. */
FORCE_INLINE const struct region *
region_at(const struct gang *gang, const struct op *op, size_t most_ops)
{
	const struct program *program = &gang->grid->program;
	struct hot_spot *spot = &program->hot_spots[op - program->ops];
	const struct region *region =
		__atomic_load_n(&spot->region, __ATOMIC_ACQUIRE);
	uint32_t runs;

	if (region && region_suits(region, gang, most_ops))
		return region;
	runs = __atomic_load_n(&spot->runs, __ATOMIC_RELAXED);
	if (runs < gang->grid->executor->hot_runs) {
		__atomic_store_n(&spot->runs,
				 runs + (gang->end - gang->members),
				 __ATOMIC_RELAXED);
	} else if (unlikely(runs != COLD)) {
		leave_vector_code();
		region_generate(gang, op, most_ops);
	}
	return NULL;
}

FORCE_INLINE void region_run(const struct region *region,
			     const struct gang *gang)
{
	struct affine_regs *regs = gang->affine;

	if (regs) {
		materialise(gang,
			    (region->reads & ~region->uniforms) |
				    (gang->whole ? 0 : region->writes),
			    region->writes);
		regs->inferable |= region->inferable;
	}
	region->run(gang->members, gang->end, region->constants,
		    regs ? regs->of : NULL);
}

#endif
