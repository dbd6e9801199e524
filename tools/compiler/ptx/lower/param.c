// SPDX-License-Identifier: MIT
/*
 * What calls pass. A parameter becomes variables, a word each, unless its
 * address is taken.
 */
#include "compiler/ptx/lower/lower.h"

static struct operand param_variable(struct lowering *l,
				     const struct ptx_symbol *param,
				     uint32_t word)
{
	union slot *slot = &l->instance->slots[param->index];

	if (!slot->variable) {
		slot->variable = l->kernel->values.count;
		for (uint32_t i = 0; i < param_words(param); i++)
			ir_new_variable(l->kernel, 1);
	}
	return ir_whole_value(l->kernel, slot->variable + word);
}

struct operand frame_address(struct lowering *l, uint32_t offset)
{
	return compute(l, IADD, 0, ir_frame(l->kernel),
		       imm(l->instance->frame + offset));
}

struct operand read_param_word(struct lowering *l,
			       const struct ptx_symbol *param, uint32_t word)
{
	if (param->is_kernel_param)
		return (struct operand){ OPERAND_PARAM, 1,
					 .bits = param->offset + 4ULL * word };
	if (param->in_frame)
		return compute(l, LDL, size_modifier(4),
			       frame_address(l, param->offset + 4 * word));
	return param_variable(l, param, word);
}

void write_param_word(struct lowering *l, const struct ptx_symbol *param,
		      uint32_t word, struct operand value)
{
	if (param->is_kernel_param)
		refuse(l, "a kernel cannot write its parameter '%s'",
		       param->name);
	if (param->in_frame)
		compute(l, STL, size_modifier(4),
			frame_address(l, param->offset + 4 * word), value);
	else
		assign(l, param_variable(l, param, word), value);
}

/*
 * Gives it a value. A store of one byte reads the rest of its word, which would
 * otherwise be live from the start of the kernel.
 */
void clear_param(struct lowering *l, const struct ptx_symbol *param)
{
	for (uint32_t word = 0; word < param_words(param); word++)
		write_param_word(l, param, word, imm(0));
}

static bool is_param(const struct ptx_operand *o)
{
	return o->kind == PTX_NAME && o->symbol &&
	       o->symbol->kind == PTX_VARIABLE && o->symbol->space == PTX_PARAM;
}

static void check_match(struct lowering *l, const struct ptx_operand *o,
			const struct ptx_symbol *formal)
{
	if (is_param(o) ? param_words(o->symbol) != param_words(formal) ||
				  formal->type.kind == 'p' ||
				  (o->symbol->is_kernel_param &&
				   o->symbol->offset % 4) :
			  formal->is_array || formal->elements > 1)
		refuse(l, "what is passed does not match '%s'", formal->name);
}

static struct operand read_scalar(struct lowering *l,
				  const struct ptx_operand *o,
				  struct ptx_type type)
{
	struct operand first;

	if (!is_param(o))
		return read_loosely(l, o, type);
	first = read_param_word(l, o->symbol, 0);
	if (words_of(type) == 1)
		return first;
	return compute(l, PACK, 0, first, read_param_word(l, o->symbol, 1));
}

void pass(struct lowering *l, struct instance *from,
	  const struct ptx_operand *a, struct instance *to,
	  const struct ptx_operand *d, const struct ptx_symbol *formal)
{
	struct instance *caller = l->instance;
	struct operand value;

	check_match(l, a, formal);
	check_match(l, d, formal);
	if (is_param(a) && is_param(d)) {
		for (uint32_t word = 0; word < param_words(formal); word++) {
			l->instance = from;
			value = read_param_word(l, a->symbol, word);
			l->instance = to;
			write_param_word(l, d->symbol, word, value);
		}
	} else {
		l->instance = from;
		value = read_scalar(l, a, formal->type);
		l->instance = to;
		if (!is_param(d))
			write_loosely(l, d, formal->type, value);
		for (uint32_t word = 0; is_param(d) && word < value.words;
		     word++)
			write_param_word(l, d->symbol, word,
					 ir_part(value, word, 1));
	}
	l->instance = caller;
}

struct ptx_operand name_of(struct ptx_symbol *formal)
{
	return (struct ptx_operand){ .kind = PTX_NAME,
				     .name = formal->name,
				     .symbol = formal };
}

uint32_t passed_words(const struct ptx_operand *o)
{
	if (is_param(o))
		return param_words(o->symbol);
	return ptx_is_register(o->symbol) ? words_of(o->symbol->type) : 0;
}

void store_passed(struct lowering *l, const struct ptx_operand *a,
		  const struct ptx_symbol *formal, uint32_t *offset)
{
	struct operand whole = { 0 };

	check_match(l, a, formal);
	if (!is_param(a))
		whole = read_loosely(l, a, formal->type);
	if (formal->type.kind == 'p')
		whole = compute(l, SEL, 0, imm(1), imm(0), whole);
	for (uint32_t word = 0; word < param_words(formal); word++) {
		compute(l, STL, size_modifier(4), imm(*offset),
			is_param(a) ? read_param_word(l, a->symbol, word) :
				      ir_part(whole, word, 1));
		*offset += 4;
	}
}

void load_passed(struct lowering *l, const struct ptx_operand *d,
		 const struct ptx_symbol *formal, uint32_t *offset)
{
	struct operand whole = { 0 };

	check_match(l, d, formal);
	for (uint32_t word = 0; word < param_words(formal); word++) {
		struct operand part =
			compute(l, LDL, size_modifier(4), imm(*offset));

		if (is_param(d))
			write_param_word(l, d->symbol, word, part);
		else
			whole = word ? compute(l, PACK, 0, whole, part) : part;
		*offset += 4;
	}
	if (formal->type.kind == 'p')
		whole = compute(l, ISETP, IS_UNEQUAL, whole, imm(0));
	if (!is_param(d))
		write_loosely(l, d, formal->type, whole);
}
