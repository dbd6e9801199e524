// SPDX-License-Identifier: MIT
/*
 * Which variable the address in a register comes from, so that `tycho check` can tell
 * a[32] from b[0]. It looks at one function at a time, and not at the order of its
 * statements: a register that ever holds anything else has no origin.
 */
#include <string.h>

#include "compiler/ptx/lower/lower.h"

#define MOST_SWEEPS 8

/* Beside the variables: a value that has no address in it, and one that may have any. */
static struct ptx_symbol number, mixed;

/* The origins by slot are NULL until the first assignment has been seen. */
static struct ptx_symbol *origin_in(struct ptx_symbol **origins,
				    const struct ptx_operand *o)
{
	struct ptx_symbol *symbol = o->symbol;

	if (!symbol || symbol->kind != PTX_VARIABLE)
		return &number;
	if (ptx_is_register(symbol))
		return origins[symbol->index];
	return symbol->is_extern || symbol->is_image ||
			       symbol->space == PTX_PARAM ?
		       &mixed :
		       symbol;
}

static struct ptx_symbol *either(struct ptx_symbol *a, struct ptx_symbol *b)
{
	if (!a || !b)
		return a ?: b;
	return a == b ? a : &mixed;
}

static struct ptx_symbol *sum(struct ptx_symbol *a, struct ptx_symbol *b)
{
	if (!a || !b)
		return NULL;
	if (a == &number || b == &number)
		return a == &number ? b : a;
	return &mixed;
}

/* As for a product, of which an address can be no part. */
static struct ptx_symbol *spoiled(struct ptx_symbol *a)
{
	return a && a != &number ? &mixed : a;
}

static struct ptx_symbol *result_of(struct ptx_symbol **origins,
				    const struct ptx_statement *s)
{
	struct ptx_symbol *in[3] = { &number, &number, &number };
	const char *name = s->mnemonic->name;

	for (uint32_t n = 1; n < s->operands.count && n <= ARRAY_SIZE(in); n++)
		in[n - 1] = s->operands.at[n].kind == PTX_ADDRESS ?
				    &number :
			    s->operands.at[n].items.count ?
				    &mixed :
				    origin_in(origins, &s->operands.at[n]);
	switch (ptx_choice(name, "mov cvta cvt add or sub mad selp")) {
	case 0 ... 2:
		return in[0];
	case 3 ... 4:
		return sum(in[0], in[1]);
	case 5:
		return sum(in[0], spoiled(in[1]));
	case 6:
		return sum(spoiled(sum(in[0], in[1])), in[2]);
	case 7:
		return either(in[0], in[1]);
	default:
		return spoiled(sum(sum(in[0], in[1]), in[2]));
	}
}

/* Returns whether anything has changed. */
static bool assign_origin(struct ptx_symbol **origins,
			  const struct ptx_operand *d,
			  struct ptx_symbol *origin)
{
	bool has_changed = false;

	for (uint32_t n = 0; n < d->items.count; n++)
		has_changed |= assign_origin(origins, &d->items.at[n],
					     spoiled(origin));
	if (d->kind == PTX_NAME && ptx_is_register(d->symbol)) {
		struct ptx_symbol **known = &origins[d->symbol->index];

		origin = either(*known, origin);
		has_changed = *known != origin;
		*known = origin;
	}
	return has_changed;
}

static struct ptx_symbol **find_origins(struct unit *unit,
					const struct ptx_function *f)
{
	struct ptx_symbol **origins =
		arena_new(&unit->module, struct ptx_symbol *, f->slots + 1);
	bool has_changed = true;

	for (uint32_t n = 0; n < f->params.count; n++)
		if (ptx_is_register(f->params.at[n]))
			origins[f->params.at[n]->index] = &number;
	for (int sweep = 0; has_changed && sweep < MOST_SWEEPS; sweep++) {
		has_changed = false;
		for (uint32_t n = 0; n < f->body.count; n++) {
			const struct ptx_statement *s = f->body.at[n];

			if (s->mnemonic && s->operands.count)
				has_changed |=
					assign_origin(origins, s->operands.at,
						      result_of(origins, s));
		}
	}
	if (has_changed)
		memset((void *)origins, 0, f->slots * sizeof(*origins));
	return origins;
}

const struct origin *origin_of(struct lowering *l,
			       const struct ptx_operand *address)
{
	struct ptx_function *f = (struct ptx_function *)l->instance->function;
	struct ptx_symbol *variable;
	struct origin *origin;

	f->origins = f->origins ?: find_origins(l->unit, f);
	variable = origin_in(f->origins, address);
	if (!variable || variable == &number || variable == &mixed)
		return NULL;
	/* Where a subroutine's frame lies is not known until it runs. */
	if (variable->in_frame ?
		    is_subroutine(l->kernel) :
		    variable->space == PTX_SHARED &&
			    variable->offset_for != l->kernel->graph->kernel)
		return NULL;
	origin = arena_new(&l->unit->module, struct origin, 1);
	if (variable->in_frame)
		*origin =
			(struct origin){ variable->name, TYCHO_ACCESS_TO_LOCAL,
					 l->instance->frame + variable->offset,
					 variable->bytes };
	else if (variable->space == PTX_SHARED)
		*origin = (struct origin){ variable->name,
					   TYCHO_ACCESS_TO_SHARED,
					   variable->offset, variable->bytes };
	else
		*origin = (struct origin){ NULL, TYCHO_ACCESS_TO_SYMBOL,
					   variable->index };
	return origin;
}
