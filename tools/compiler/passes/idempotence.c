// SPDX-License-Identifier: MIT
/*
 * Marks the stores that a block may make twice. The hardware can throw a block away
 * and run it again until it makes one that is not marked.
 *
 * A second run repeats the first if all that the kernel reads stays as it is, as in
 * out[i] = f(in[i]) with a const __restrict__ in. Then each store is marked. In
 * y[i] += x[i] it does not, so none is, and a block can be restarted until its first.
 */
#include "compiler/passes/passes.h"

/* Whether a second run could get another result, or another thread could tell. */
static bool breaks_idempotence(const struct instruction *i)
{
	unsigned int special = i->modifiers & TYCHO_MOD_FUNCTION;

	switch (i->opcode) {
	case TYCHO_OP_LD:
	case TYCHO_OP_LDG:
		return !i->is_invariant;
	case TYCHO_OP_ST:
	case TYCHO_OP_STG:
		return i->is_volatile;
	case TYCHO_OP_S2R:
		return special == TYCHO_SPECIAL_SMID ||
		       special == TYCHO_SPECIAL_WARPID;
	case TYCHO_OP_ATOM:
	case TYCHO_OP_ATOMG:
	case TYCHO_OP_ATOMS:
	case TYCHO_OP_CALL:
	case TYCHO_OP_CALLX:
	case TYCHO_OP_CLOCK:
	case TYCHO_OP_MEMBAR:
	case TYCHO_OP_SWAP:
	/* Programs do write, in place, what they have read through a texture. */
	case TYCHO_OP_TEX ... TYCHO_OP_TEX_IMAGE:
	case TYCHO_OP_SAMPLE ... TYCHO_OP_SAMPLE_FETCH:
	case TYCHO_OP_TIMER:
		return true;
	default:
		return false;
	}
}

void mark_idempotent_stores(struct kernel *k)
{
	if (is_subroutine(k))
		return;
	for_each_block(block, k)
		for_each_instruction(i, block)
			if (breaks_idempotence(i))
				return;
	for_each_block(block, k)
		for_each_instruction(i, block)
			if (i->opcode == TYCHO_OP_ST ||
			    i->opcode == TYCHO_OP_STG)
				i->modifiers |= TYCHO_MOD_IDEMPOTENT;
}
