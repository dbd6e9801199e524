// SPDX-License-Identifier: MIT
/* Atomics, barriers and fences. The one fence serves for every scope. */
#include "compiler/spirv/lower/lower.h"

#define BOTH_WAYS                               \
	(SpvMemorySemanticsAcquireReleaseMask | \
	 SpvMemorySemanticsSequentiallyConsistentMask)
#define ACQUIRES (SpvMemorySemanticsAcquireMask | BOTH_WAYS)
#define RELEASES (SpvMemorySemanticsReleaseMask | BOTH_WAYS)

static void fence_if(struct lowering *l, bool is_needed)
{
	if (is_needed)
		emit(l, MEMBAR, 0, { 0 });
}

/* The operands start with the pointer, the scope and the semantics. */
static struct operand update(struct lowering *l, const struct spirv_pointer *p)
{
	static const uint16_t functions[] = {
		TYCHO_ATOMIC_ADD,
		TYCHO_ATOMIC_ADD,
		TYCHO_ATOMIC_MIN | TYCHO_MOD_SIGNED,
		TYCHO_ATOMIC_MIN,
		TYCHO_ATOMIC_MAX | TYCHO_MOD_SIGNED,
		TYCHO_ATOMIC_MAX,
		TYCHO_ATOMIC_AND,
		TYCHO_ATOMIC_OR,
		TYCHO_ATOMIC_XOR,
	};
	struct spirv_module *m = l->module;
	unsigned int function = TYCHO_ATOMIC_ADD;
	SpvOp opcode = m->now.opcode;
	struct operand b, c = imm(0);

	if (opcode == SpvOpAtomicCompareExchange) {
		function = TYCHO_ATOMIC_CAS;
		c = *spirv_words(m, 4, 1);
		b = *spirv_words(m, 5, 1);
	} else if (opcode == SpvOpAtomicIIncrement ||
		   opcode == SpvOpAtomicIDecrement) {
		b = imm(opcode == SpvOpAtomicIIncrement ? 1 : UINT32_MAX);
	} else {
		function = opcode == SpvOpAtomicExchange ?
				   TYCHO_ATOMIC_EXCH :
				   functions[opcode - SpvOpAtomicIAdd];
		b = *spirv_words(m, 3, 1);
	}
	if (opcode == SpvOpAtomicISub)
		b = emit(l, ISUB, 0, imm(0), b);
	return update_memory(l, p, function, b, c);
}

bool lower_atomic(struct lowering *l)
{
	struct spirv_module *m = l->module;
	SpvOp opcode = m->now.opcode;
	struct spirv_pointer p;
	uint32_t semantics;

	if (opcode < SpvOpAtomicLoad || opcode > SpvOpAtomicXor ||
	    opcode == SpvOpAtomicCompareExchangeWeak)
		return false;
	p = *spirv_pointer(m, 0);
	p.is_volatile = true;
	if (p.type->kind != SpvOpTypeInt && p.type->kind != SpvOpTypeFloat)
		spirv_fail(m, "%%%u does not point to a number",
			   m->now.operands[0]);
	semantics = spirv_constant(m, 2);
	fence_if(l, semantics & RELEASES);
	if (opcode == SpvOpAtomicStore) {
		store_words(l, &p, spirv_words(m, 3, 1));
	} else {
		struct operand old;

		if (opcode == SpvOpAtomicLoad)
			load_words(l, &p, &old);
		else
			old = update(l, &p);
		spirv_define_as(m, &old, 1);
	}
	fence_if(l, semantics & ACQUIRES);
	return true;
}

void lower_barrier(struct lowering *l)
{
	struct spirv_module *m = l->module;

	if (m->now.opcode == SpvOpMemoryBarrier) {
		fence_if(l, spirv_constant(m, 1));
		return;
	}
	require_stage(l, SPIRV_COMPUTE);
	/* The barrier itself orders all that its workgroup sees. */
	fence_if(l, spirv_constant(m, 1) < SpvScopeWorkgroup &&
			    spirv_constant(m, 2) &
				    (SpvMemorySemanticsUniformMemoryMask |
				     SpvMemorySemanticsImageMemoryMask));
	if (spirv_constant(m, 0) == SpvScopeSubgroup)
		emit(l, WARPSYNC, 0, imm(~0U));
	else
		emit(l, BAR, 0, imm(0), imm(0), imm(1));
}
