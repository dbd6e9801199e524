// SPDX-License-Identifier: MIT
/* Gives each decoded instruction its handler. */
#include "emulator/execute/control.h"
#include "emulator/execute/generate/regions.h"
#include "emulator/sm/executor.h"

/* Generating a region takes about as long as its handlers do for so many warps. */
#define HOT_RUNS 768

GANG_HANDLER(guarded)
{
	struct member chosen[CHIP_MAX_WARPS_PER_SM], *last = chosen;
	const struct member *undone;

	for (const struct member *member = first; member < end; member++) {
		*last = *member;
		last->mask &= predicate(member->warp, op->guard);
		last += last->mask != 0;
	}
	undone = last == chosen ? last : op->unguarded(op, gang, chosen, last);
	if (likely(undone == last))
		return end;
	while (first->warp != undone->warp)
		first++;
	return first;
}

GANG_HANDLER(committing)
{
	for (const struct member *member = first; member < end; member++)
		member->warp->block->is_committed = true;
	return op->unrounded(op, gang, first, end);
}

static bool moves_bytes(enum tycho_opcode opcode)
{
	static const bool table[TYCHO_OP_COUNT] = {
		[TYCHO_OP_LD] = true,	     [TYCHO_OP_LDG] = true,
		[TYCHO_OP_LDL] = true,	     [TYCHO_OP_ST] = true,
		[TYCHO_OP_STG] = true,	     [TYCHO_OP_STL] = true,
		[TYCHO_OP_ATOM] = true,	     [TYCHO_OP_ATOMG] = true,
		[TYCHO_OP_TEX] = true,	     [TYCHO_OP_TEX_LEVEL] = true,
		[TYCHO_OP_TEX_IMAGE] = true,
	};

	return table[opcode] ||
	       (opcode >= TYCHO_OP_SAMPLE && opcode <= TYCHO_OP_SAMPLE_FETCH);
}

static op_handler choose(const struct grid *grid, enum tycho_opcode opcode,
			 struct op *op)
{
	uint32_t target =
		(uint32_t)op->immediate / sizeof(struct tycho_instruction);
	bool always = op->guard == TYCHO_PREDICATE_TRUE;
	op_handler handler = ON_PATH(choose_move)(opcode, op);

	if (opcode == TYCHO_OP_BRA && target < grid->program.op_count) {
		op->target = &grid->program.ops[target];
		return NULL;
	}
	if (!handler)
		handler = ON_PATH(choose_compare)(opcode, op);
	if (!handler)
		handler = ON_PATH(choose_integer)(opcode, op);
	if (!handler)
		handler = ON_PATH(choose_float)(opcode, op);
	if (!handler)
		handler = ON_PATH(choose_double)(opcode, op);
	if (!handler)
		handler = ON_PATH(choose_conversion)(opcode, op);
	if (!handler)
		handler = ON_PATH(choose_special)(opcode, op);
	if (!handler && !grid->executor->choose_affine)
		handler = ON_PATH(choose_plain_access)(opcode);
	if (!handler)
		handler = ON_PATH(choose_memory)(opcode, op);
	if (!handler)
		handler = ON_PATH(choose_texture)(opcode);
	if (!handler)
		handler = ON_PATH(choose_sample)(opcode);
	if (!handler)
		return NULL;
	op->uses_bandwidth = moves_bytes(opcode);
	op->fits_region = region_may_hold(grid->executor, op, opcode);
	if (op_commits(opcode, op)) {
		op->unrounded = handler;
		handler = committing;
	}
	if (grid->probe)
		handler = ON_PATH(add_probe)(opcode, op, handler);
	op->unguarded = handler;
	return always ? handler : guarded;
}

static op_handler choose_affine(const struct grid *grid,
				enum tycho_opcode opcode, struct op *op)
{
	op_handler derivation = ON_PATH(choose_derivation)(opcode, op);

	return derivation || grid->probe ?
		       derivation :
		       ON_PATH(choose_rows)(grid, opcode, op);
}

static void write_out(struct sm *sm, const struct block *block, uint64_t which)
{
	ON_PATH(write_out)(sm, block, which);
	leave_vector_code();
}

#define ENTRIES                                                               \
	.lanes = CHUNK_LANES, .choose = choose,                               \
	.run_greedily = ON_PATH(run_greedily), .run_warp = ON_PATH(run_warp), \
	.next_instruction = ON_PATH(next_instruction)
#define AFFINE_ENTRIES .choose_affine = choose_affine, .write_out = write_out

#if defined(EXECUTE_AVX512) || defined(EXECUTE_AVX2)
/* Each chunk has a fixed cost in a region, which a shorter one would not earn back. */
const struct executor ON_PATH(executor) = { PATH_NAME, CHUNKS, HOT_RUNS,
					    ENTRIES, AFFINE_ENTRIES };
const struct executor ON_PATH(executor_eager) = { "eager-" PATH_NAME, 1, 1,
						  ENTRIES, AFFINE_ENTRIES };
#else
const struct executor executor_portable = { PATH_NAME, ENTRIES,
					    AFFINE_ENTRIES };
const struct executor executor_plain = { "plain", ENTRIES };
#endif
