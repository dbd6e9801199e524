// SPDX-License-Identifier: MIT
/* Adds instructions to the end of the current block. */
#include "compiler/spirv/lower/lower.h"

static void count_instruction(struct lowering *l)
{
	if (++l->instructions > SPIRV_MAX_INSTRUCTIONS)
		spirv_lack(
			l->module,
			"with calls inlined, the shader takes over %d instructions",
			SPIRV_MAX_INSTRUCTIONS);
}

struct operand emit_instruction(struct lowering *l, struct instruction model)
{
	count_instruction(l);
	return ir_insert(l->kernel, l->block->last, &model)->d;
}

struct operand emit_operation(struct lowering *l, unsigned int opcode,
			      unsigned int modifiers,
			      const struct operand sources[SOURCES])
{
	const struct isa_opcode *form = isa_opcode(opcode);
	struct operand converted[SOURCES] = { 0 };

	for (int n = 0; n < SOURCES && form->source[n]; n++)
		converted[n] = form->source[n] == TYCHO_OPERAND_P ?
				       as_predicate(l, sources[n]) :
				       as_word(l, sources[n]);
	return emit_instruction(l, ir_operation(l->kernel, opcode, modifiers,
						converted));
}

struct operand as_word(struct lowering *l, struct operand scalar)
{
	if (scalar.words)
		return scalar;
	return is_constant(scalar) ? imm(scalar.bits) :
				     pick(l, scalar, imm(1), imm(0));
}

struct operand as_predicate(struct lowering *l, struct operand scalar)
{
	if (is_constant(scalar))
		return ir_constant(0, !!scalar.bits);
	return scalar.words ? emit(l, ISETP, IS_UNEQUAL, scalar, imm(0)) :
			      scalar;
}

struct operand join_into_one(struct lowering *l, const struct operand *words,
			     unsigned int count)
{
	struct operand pair, third, fourth;

	if (count == 1)
		return as_word(l, words[0]);
	pair = emit(l, PACK, 0, words[0], words[1]);
	if (count == 2)
		return pair;
	third = as_word(l, words[2]);
	fourth = as_word(l, words[3]);
	return emit_instruction(l, ir_join(l->kernel, pair, third, fourth));
}

struct operand *new_variables(struct lowering *l, uint32_t count)
{
	struct operand *variables = spirv_new_words(l->module, count);

	for (uint32_t n = 0; n < count; n++) {
		count_instruction(l);
		variables[n] = ir_new_variable(l->kernel, 1);
	}
	return variables;
}

void set_variable(struct lowering *l, struct operand variable,
		  struct operand value)
{
	emit_instruction(l, ir_assignment(variable, as_word(l, value)));
}

struct operand get_variable(struct lowering *l, struct operand variable)
{
	return emit_instruction(l, ir_assignment(ir_new_value(l->kernel, 1),
						 variable));
}

struct operand load_from(struct lowering *l, unsigned int opcode,
			 struct operand address, size_t offset,
			 unsigned int bytes)
{
	struct instruction load =
		ir_operation(l->kernel, opcode, size_modifier(bytes),
			     (struct operand[SOURCES]){ address });

	load.offset = (int32_t)offset;
	return emit_instruction(l, load);
}

struct operand zero_unless(struct lowering *l, struct operand value,
			   struct operand guard)
{
	return guard.kind ? pick(l, guard, value, imm(0)) : value;
}

struct block *new_block(struct lowering *l)
{
	count_instruction(l);
	return ir_new_block(l->kernel);
}

struct block *enter_prologue(struct lowering *l)
{
	struct block *before = l->block;

	l->block = l->prologue;
	return before;
}
