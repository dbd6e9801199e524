// SPDX-License-Identifier: MIT
/* The statements of a function. */
#include <string.h>

#include "compiler/ptx/parser.h"

struct ptx_statement *add_statement(struct parser *p)
{
	struct ptx_statement *s = arena_new(p->arena, struct ptx_statement, 1);

	s->location = p->unit->location;
	s->scope = p->scope;
	vector_push(p->arena, &p->function->body, s);
	return s;
}

static void skip_unsupported(struct parser *p, const char *what)
{
	fail_later(p, "instruction '%s' is unknown or not supported", what);
	lex_skip_past(p, ";");
}

/* What may follow a name: .x of a vector or special register. */
static void parse_component(struct parser *p, struct ptx_operand *operand)
{
	const char *word = lex_take(p).text;
	int element = ptx_choice(word, "x y z w r g b a");
	uint32_t elements = operand->symbol ? operand->symbol->elements : 3;

	if (element < 0 || elements < 2 || element % 4U >= elements)
		unit_fail(p->unit, "'%s' has no component '.%s'", operand->name,
			  word);
	operand->element = element % 4;
	if (!operand->symbol) {
		size_t bytes = strlen(operand->name) + sizeof(".x");
		char *name = arena_alloc(p->arena, bytes);

		snprintf(name, bytes, "%s.%s", operand->name, word);
		operand->name = name;
	}
}

static void spread_vector(struct parser *p, struct ptx_operand *operand)
{
	struct ptx_operand item = *operand;

	*operand = (struct ptx_operand){ .kind = PTX_VECTOR };
	for (uint32_t n = 0; n < item.symbol->elements; n++) {
		item.element = n;
		vector_push(p->arena, &operand->items, item);
	}
}

static struct ptx_operand parse_name(struct parser *p)
{
	struct ptx_operand operand = { .kind = PTX_NAME };
	struct ptx_symbol *symbol;

	operand.name = lex_expect(p, TOKEN_NAME, "a name").text;
	if (!strcmp(operand.name, "_"))
		return (struct ptx_operand){ .kind = PTX_SINK };
	symbol = scope_resolve(p, operand.name);
	operand.symbol = symbol;
	if (p->token.kind == TOKEN_DOT &&
	    (!symbol || ptx_is_register(symbol))) {
		parse_component(p, &operand);
	} else if (ptx_is_register(symbol) && symbol->elements > 1) {
		spread_vector(p, &operand);
	} else if (symbol && symbol->is_array && lex_accept_mark(p, "[")) {
		operand.bits = parse_integer(p) * symbol->elements *
			       (symbol->type.bits / 8);
		lex_expect_mark(p, "]");
	}
	operand.bits += parse_addend(p);
	return operand;
}

static bool at_name(const struct parser *p)
{
	return p->token.kind == TOKEN_NAME && strcmp(p->token.text, "WARP_SZ");
}

static struct ptx_operand parse_simple(struct parser *p)
{
	bool negated = lex_accept_mark(p, "!");
	struct ptx_operand operand;

	if (!at_name(p))
		return negated ? parse_negated_constant(p) : parse_constant(p);
	operand = parse_name(p);
	if (negated && operand.kind != PTX_NAME)
		unit_fail(p->unit, "only a predicate can be negated");
	operand.negated = negated;
	return operand;
}

static struct ptx_operand
parse_items(struct parser *p, enum ptx_operand_kind kind, const char *close)
{
	struct ptx_operand operand = { .kind = kind };

	if (lex_accept_mark(p, close))
		return operand;
	do {
		struct ptx_operand item =
			kind == PTX_LIST && lex_accept_mark(p, "{") ?
				parse_items(p, PTX_VECTOR, "}") :
				parse_simple(p);

		/* A call passes a vector's elements one by one. */
		if (kind != PTX_LIST || item.kind != PTX_VECTOR)
			vector_push(p->arena, &operand.items, item);
		for (uint32_t n = 0; kind == PTX_LIST && n < item.items.count;
		     n++)
			vector_push(p->arena, &operand.items, item.items.at[n]);
	} while (lex_accept_mark(p, ","));
	lex_expect_mark(p, close);
	return operand;
}

static struct ptx_operand parse_texture(struct parser *p,
					struct ptx_operand handle)
{
	struct ptx_operand operand = { .kind = PTX_TEXTURE };

	vector_push(p->arena, &operand.items, handle);
	do {
		vector_push(p->arena, &operand.items,
			    lex_accept_mark(p, "{") ?
				    parse_items(p, PTX_VECTOR, "}") :
				    parse_simple(p));
	} while (lex_accept_mark(p, ","));
	lex_expect_mark(p, "]");
	return operand;
}

static struct ptx_operand parse_address(struct parser *p)
{
	struct ptx_operand operand = parse_simple(p);

	if (lex_accept_mark(p, ","))
		return parse_texture(p, operand);
	if (operand.negated ||
	    (operand.kind != PTX_NAME && operand.kind != PTX_INTEGER))
		unit_fail(p->unit, "malformed address");
	operand.kind = PTX_ADDRESS;
	lex_expect_mark(p, "]");
	return operand;
}

static struct ptx_operand parse_operand(struct parser *p, bool is_call)
{
	struct ptx_operand first, pair = { .kind = PTX_PAIR };
	struct ptx_symbol *symbol;

	if (lex_accept_mark(p, "["))
		return parse_address(p);
	if (lex_accept_mark(p, "{"))
		return parse_items(p, PTX_VECTOR, "}");
	if (is_call && lex_accept_mark(p, "("))
		return parse_items(p, PTX_LIST, ")");
	first = parse_simple(p);
	symbol = first.symbol;
	if (symbol && symbol->function && !is_call)
		link_take_address(p, symbol);
	if (symbol && symbol->space == PTX_PARAM && !symbol->is_kernel_param &&
	    !symbol->in_frame)
		allocate_in_frame(p, symbol);
	if (!lex_accept_mark(p, "|"))
		return first;
	vector_push(p->arena, &pair.items, first);
	vector_push(p->arena, &pair.items, parse_simple(p));
	return pair;
}

static void parse_instruction(struct parser *p, const char *name,
			      struct ptx_operand *guard)
{
	const struct mnemonic *mnemonic = mnemonic_find(name);
	struct ptx_statement *s;

	if (!mnemonic) {
		skip_unsupported(p, name);
		return;
	}
	s = add_statement(p);
	s->mnemonic = mnemonic;
	s->guard = guard;
	while (p->token.kind == TOKEN_DOT) {
		if (s->modifiers.count == PTX_MAX_MODIFIERS)
			unit_fail(p->unit, "too many modifiers");
		vector_push(p->arena, &s->modifiers, lex_take(p).text);
	}
	if (lex_accept_mark(p, ";"))
		return;
	do {
		vector_push(p->arena, &s->operands,
			    parse_operand(p, !strcmp(name, "call")));
	} while (lex_accept_mark(p, ","));
	if (!lex_accept_mark(p, ";"))
		unit_fail(p->unit, "expected ',' or ';' after the operand");
}

static void parse_label(struct parser *p, const char *name)
{
	struct ptx_symbol label = { .name = name, .kind = PTX_LABEL };

	if (lex_accept_dot(p, "callprototype calltargets")) {
		/*
		 * Not needed: the operands of a call show which functions it
		 * may reach.
		 */
		lex_skip_past(p, ";");
	} else if (lex_accept_dot(p, "branchtargets")) {
		label.kind = PTX_BRANCH_TARGETS;
		do {
			vector_push(p->arena, &label.targets,
				    lex_expect(p, TOKEN_NAME, "a label").text);
		} while (lex_accept_mark(p, ","));
		lex_expect_mark(p, ";");
		scope_declare(p, &label);
	} else {
		add_statement(p)->declared = scope_declare(p, &label);
	}
}

static void parse_statement(struct parser *p)
{
	struct ptx_operand *guard = NULL;
	const char *name;

	if (lex_accept_mark(p, "@")) {
		guard = arena_new(p->arena, struct ptx_operand, 1);
		*guard = parse_simple(p);
	}
	name = lex_expect(p, TOKEN_NAME, "an instruction or '}'").text;
	if (!guard && lex_accept_mark(p, ":"))
		parse_label(p, name);
	else
		parse_instruction(p, name, guard);
}

void parse_body(struct parser *p)
{
	while (!lex_accept_mark(p, "}")) {
		if (lex_accept_mark(p, "{")) {
			scope_open(p);
			parse_body(p);
			scope_close(p);
		} else if (!lex_accept_mark(p, ";") && !parse_annotation(p) &&
			   !parse_variables(p, lex_choose_dot(p, "extern"))) {
			parse_statement(p);
		}
	}
}
