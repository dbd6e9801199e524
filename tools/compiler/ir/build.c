// SPDX-License-Identifier: MIT
#include "compiler/ir/build.h"

struct instruction ir_operation(struct kernel *k, unsigned int opcode,
				unsigned int modifiers,
				const struct operand sources[SOURCES])
{
	struct instruction i = { .opcode = opcode, .modifiers = modifiers };
	const struct isa_opcode *form;

	if (sources[0].words == 2 || sources[1].words == 2)
		i.opcode = ir_wide_opcode(opcode);
	form = isa_opcode(i.opcode);
	for (int n = 0; n < SOURCES; n++) {
		i.in[n] = sources[n];
		if (is_constant(sources[n]))
			i.in[n] = ir_constant(isa_operand_words(form->source[n],
								modifiers),
					      sources[n].bits);
	}
	if (form->d != TYCHO_OPERAND_NONE)
		i.d = ir_new_value(k, isa_operand_words(form->d, modifiers));
	return i;
}

struct instruction ir_join(struct kernel *k, struct operand pair,
			   struct operand third, struct operand fourth)
{
	return (struct instruction){ .opcode = IR_JOIN,
				     .d = ir_new_value(k, 4),
				     .in = { pair, third, fourth } };
}

struct operand ir_new_variable(struct kernel *k, unsigned int words)
{
	struct operand variable = ir_new_value(k, words);

	value_of(k, variable)->is_variable = true;
	return variable;
}

struct instruction ir_assignment(struct operand variable, struct operand value)
{
	if (is_constant(value))
		value = ir_constant(variable.words, value.bits);
	return (struct instruction){ .opcode = IR_COPY,
				     .d = variable,
				     .in = { value } };
}
