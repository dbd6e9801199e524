// SPDX-License-Identifier: MIT
/* Reads and writes an instruction's operands, and checks their sizes. */
#include "compiler/ptx/lower/lower.h"

void expect_operands(struct lowering *l, unsigned int count)
{
	if (l->statement->operands.count != count)
		refuse(l, "expected %u operand%s, not %u", count,
		       count == 1 ? "" : "s", l->statement->operands.count);
}

const struct ptx_operand *operand_at(struct lowering *l, unsigned int n)
{
	if (n >= l->statement->operands.count)
		expect_operands(l, n + 1);
	return &l->statement->operands.at[n];
}

static struct operand register_variable(struct lowering *l,
					const struct ptx_operand *o,
					struct ptx_type type, bool loosely)
{
	const struct ptx_symbol *symbol = o->symbol;
	union slot *slot;

	if (o->kind == PTX_NAME && !symbol)
		refuse(l, "'%s' is not declared", o->name);
	if (o->kind != PTX_NAME || !ptx_is_register(symbol) || o->bits)
		refuse(l, "expected a register");
	if (symbol->type.bits != type.bits &&
	    (!loosely || symbol->type.bits < type.bits || type.kind == 'p'))
		refuse(l, "'%s' has %u bit%s where the operand has %u", o->name,
		       symbol->type.bits, symbol->type.bits == 1 ? "" : "s",
		       type.bits);
	if (o->negated && type.kind != 'p')
		refuse(l, "only a predicate can be negated");
	slot = &l->instance->slots[symbol->index + o->element];
	if (!slot->variable)
		slot->variable =
			ir_new_variable(l->kernel, words_of(symbol->type)).id;
	return ir_whole_value(l->kernel, slot->variable);
}

static struct operand read_name(struct lowering *l, const struct ptx_operand *o,
				struct ptx_type type)
{
	struct operand value;

	if (type.kind == 'f' || type.kind == 'p' || o->negated)
		return register_variable(l, o, type, false);
	if (o->symbol) {
		if (type.bits < (space_of(o->symbol) <= PTX_CONST ? 64 : 32))
			refuse(l, "the address of '%s' does not fit %u bits",
			       o->name, type.bits);
		return ir_part(address_of(l, o), 0, words_of(type));
	}
	value = read_special(l, o->name);
	if (!value.kind || o->bits)
		refuse(l, "'%s' is not declared", o->name);
	return resized(l, value, value.words == 2 ? U64 : U32, words_of(type));
}

/* register + constant */
static struct operand read_sum(struct lowering *l, struct ptx_operand o,
			       struct ptx_type type, bool loosely)
{
	uint64_t addend = o.bits;

	if (type.kind == 'f' || type.kind == 'p')
		refuse(l, "a constant can be added only to an integer");
	o.bits = 0;
	return compute(l, IADD, 0,
		       ir_part(register_variable(l, &o, type, loosely), 0,
			       words_of(type)),
		       imm(addend));
}

static struct operand read_any(struct lowering *l, const struct ptx_operand *o,
			       struct ptx_type type, bool loosely)
{
	struct operand value;

	if (o->kind <= PTX_DOUBLE)
		return ir_constant(words_of(type),
				   ptx_constant_bits(l->unit, o, type));
	if (o->kind == PTX_NAME && !ptx_is_register(o->symbol))
		return read_name(l, o, type);
	if (o->kind == PTX_NAME && o->bits)
		return read_sum(l, *o, type, loosely);
	value = ir_part(register_variable(l, o, type, loosely), 0,
			words_of(type));
	value.negated = o->negated;
	return value;
}

struct operand read_operand(struct lowering *l, const struct ptx_operand *o,
			    struct ptx_type type)
{
	return read_any(l, o, type, false);
}

struct operand read_loosely(struct lowering *l, const struct ptx_operand *o,
			    struct ptx_type type)
{
	return read_any(l, o, type, true);
}

static void write_any(struct lowering *l, const struct ptx_operand *o,
		      struct ptx_type type, struct operand value, bool loosely)
{
	struct operand variable;

	if (o->kind == PTX_SINK)
		return;
	if (o->negated)
		refuse(l, "a destination cannot be negated");
	variable = register_variable(l, o, type, loosely);
	if (o->symbol->type.bits > type.bits)
		value = resized(l, value, type, variable.words);
	assign(l, variable, value);
}

void write_operand(struct lowering *l, const struct ptx_operand *o,
		   struct ptx_type type, struct operand value)
{
	write_any(l, o, type, value, false);
}

void write_loosely(struct lowering *l, const struct ptx_operand *o,
		   struct ptx_type type, struct operand value)
{
	write_any(l, o, type, value, true);
}

struct operand source(struct lowering *l, unsigned int n, struct ptx_type type)
{
	/* There are few 8-bit registers, so such types use wider ones. */
	return read_any(l, operand_at(l, n), type, type.bits == 8);
}

struct operand extended_source(struct lowering *l, unsigned int n,
			       struct ptx_type type)
{
	return extended(l, source(l, n, type), type);
}

void set_result(struct lowering *l, struct ptx_type type, struct operand value)
{
	write_any(l, operand_at(l, 0), type, value, type.bits == 8);
}

const struct ptx_operand *
set_first_result(struct lowering *l, struct ptx_type type, struct operand value)
{
	const struct ptx_operand *d = operand_at(l, 0);
	bool is_pair = d->kind == PTX_PAIR;

	write_operand(l, is_pair ? &d->items.at[0] : d, type, value);
	return is_pair ? &d->items.at[1] : NULL;
}
