// SPDX-License-Identifier: MIT
/* Lowers one statement: its guard, and the modifiers that it must use up. */
#include <stdarg.h>
#include <string.h>

#include "compiler/ptx/lower/lower.h"

void refuse(struct lowering *l, const char *format, ...)
{
	const struct ptx_statement *s = l->statement;
	char name[128], reason[384];
	va_list args;

	snprintf(name, sizeof(name), "%s", s->mnemonic->name);
	for (uint32_t i = 0; i < s->modifiers.count; i++)
		snprintf(name + strlen(name), sizeof(name) - strlen(name),
			 ".%s", s->modifiers.at[i]);
	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	unit_fail(l->unit, "%s: %s", name, reason);
}

/* The index of the first such modifier that has not been taken, or -1. */
static int find_word(const struct lowering *l, const char *choices)
{
	for (uint32_t i = 0; i < l->statement->modifiers.count; i++)
		if (!(l->taken & 1U << i) &&
		    ptx_choice(l->statement->modifiers.at[i], choices) >= 0)
			return (int)i;
	return -1;
}

static const char *take_word(struct lowering *l, const char *choices)
{
	int index = find_word(l, choices);

	if (index < 0)
		return NULL;
	l->taken |= 1U << index;
	return l->statement->modifiers.at[index];
}

int choose(struct lowering *l, const char *choices)
{
	const char *word = take_word(l, choices);

	return word ? ptx_choice(word, choices) : -1;
}

int must_choose(struct lowering *l, const char *choices)
{
	int choice = choose(l, choices);

	if (choice < 0)
		refuse(l, "needs one of these modifiers: %s", choices);
	return choice;
}

bool take(struct lowering *l, const char *choices)
{
	return take_word(l, choices);
}

bool has_modifier(const struct lowering *l, const char *choices)
{
	return find_word(l, choices) >= 0;
}

struct ptx_type take_type(struct lowering *l, const char *choices)
{
	const char *word = take_word(l, choices);
	struct ptx_type type;

	/* A statement with none of the float types gets here as an integer's. */
	if (!word || !ptx_type_named(word, &type))
		refuse(l,
		       "the type is missing or not supported; it may be %s%s",
		       choices,
		       l->statement->mnemonic->lower_float ? " " FLOAT_TYPES :
							     "");
	return type;
}

static bool is_single(struct ptx_type type)
{
	return type.kind == 'f' && type.bits == 32;
}

unsigned int take_ftz(struct lowering *l, struct ptx_type type)
{
	return is_single(type) && take(l, "ftz") ? TYCHO_MOD_FTZ : 0;
}

unsigned int take_sat(struct lowering *l, struct ptx_type type)
{
	return is_single(type) && take(l, "sat") ? TYCHO_MOD_SAT : 0;
}

static void lower_instruction(struct lowering *l, const struct ptx_statement *s)
{
	const struct mnemonic *m = s->mnemonic;

	l->taken = 0;
	if (s->operands.count < m->least_operands)
		expect_operands(l, m->least_operands);
	if (s->operands.count > m->most_operands)
		expect_operands(l, m->most_operands);
	if (m->lower_half && has_modifier(l, HALF_TYPES))
		m->lower_half(l);
	else if (m->lower_float && has_modifier(l, FLOAT_TYPES))
		m->lower_float(l);
	else
		m->lower(l);
	for (uint32_t i = 0; i < s->modifiers.count; i++)
		if (!(l->taken & 1U << i))
			refuse(l, "'.%s' is not supported here",
			       s->modifiers.at[i]);
}

/* A guard becomes a branch; the "predicate" pass makes guards of short ones. */
static void lower_guarded(struct lowering *l, const struct ptx_statement *s)
{
	struct operand guard = read_operand(l, s->guard, PRED);
	struct block *body = ir_new_block(l->kernel);
	struct block *after = ir_new_block(l->kernel);

	ir_branch(l->block, guard, body, after);
	l->block = body;
	lower_instruction(l, s);
	fall_into(l, after);
}

void lower_statement(struct lowering *l, const struct ptx_statement *s)
{
	l->statement = s;
	l->unit->location = s->location;
	if (s->guard)
		lower_guarded(l, s);
	else if (s->mnemonic)
		lower_instruction(l, s);
	else if (s->declared->kind == PTX_LABEL)
		fall_into(l, label_block(l, s->declared));
	else if (!s->declared->in_frame)
		clear_param(l, s->declared);
}
