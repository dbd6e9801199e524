// SPDX-License-Identifier: MIT
/* Adds instructions to the end of the current block. */
#include "compiler/ptx/lower/lower.h"

struct instruction *append(struct lowering *l, struct instruction model)
{
	model.location = l->statement ? &l->statement->location : NULL;
	return ir_insert(l->kernel, l->block->last, &model);
}

struct operand append_operation(struct lowering *l, unsigned int opcode,
				unsigned int modifiers,
				const struct operand sources[SOURCES])
{
	return append(l, ir_operation(l->kernel, opcode, modifiers, sources))->d;
}

void assign(struct lowering *l, struct operand variable, struct operand value)
{
	append(l, ir_assignment(variable, value));
}

struct operand extended(struct lowering *l, struct operand value,
			struct ptx_type type)
{
	if (type.bits >= 32 || type.kind == 'p')
		return value;
	return compute(l, BFE, sign_of(type), value, imm(0), imm(type.bits));
}

struct operand resized(struct lowering *l, struct operand value,
		       struct ptx_type type, unsigned int words)
{
	if (value.words > words || type.bits <= 32)
		value = low(value);
	value = extended(l, value, type);
	if (value.words < words)
		return compute(l, EXTEND, sign_of(type), value);
	return value;
}
