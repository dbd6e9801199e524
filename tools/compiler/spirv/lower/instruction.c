// SPDX-License-Identifier: MIT
/* Hands each instruction to the file that lowers it. */
#include "compiler/spirv/lower/lower.h"

void require_stage(struct lowering *l, enum spirv_stage stage)
{
	if (l->module->stage != stage)
		spirv_fail(l->module, "a %s shader cannot do that",
			   l->module->base.name);
}

void lower_plain_instruction(struct lowering *l)
{
	struct spirv_module *m = l->module;

	switch (m->now.opcode) {
	case SpvOpNop:
	case SpvOpLine:
	case SpvOpNoLine:
	/* The passes find loops, and where lanes meet again, for themselves. */
	case SpvOpLoopMerge:
	case SpvOpSelectionMerge:
		break;
	case SpvOpVariable:
		lower_variable(l);
		break;
	case SpvOpAccessChain:
	case SpvOpInBoundsAccessChain:
		lower_access_chain(l);
		break;
	case SpvOpArrayLength:
		lower_array_length(l);
		break;
	case SpvOpLoad:
		lower_load(l);
		break;
	case SpvOpStore:
		lower_store(l);
		break;
	case SpvOpCopyMemory:
		lower_copy_memory(l);
		break;
	case SpvOpExtInst:
		lower_extended(l);
		break;
	case SpvOpControlBarrier:
	case SpvOpMemoryBarrier:
		lower_barrier(l);
		break;
	case SpvOpEmitVertex:
		lower_emit_vertex(l);
		break;
	case SpvOpEndPrimitive:
		lower_end_primitive(l);
		break;
	default:
		if (!spirv_rearrange(m, m->now.opcode) &&
		    !lower_arithmetic(l) && !lower_product(l) &&
		    !lower_sample(l) && !lower_image(l) && !lower_atomic(l))
			spirv_lack(m, "it is not supported in a function");
	}
}
