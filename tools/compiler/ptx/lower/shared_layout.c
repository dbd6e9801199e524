// SPDX-License-Identifier: MIT
#include "compiler/ptx/lower/shared_layout.h"

#include <string.h>

struct shared_layout {
	VECTOR(struct ptx_symbol *) variables;
};

struct planner {
	struct unit *unit;
	/* By a function's number: what it names itself, and who last asked. */
	struct shared_layout *named;
	const struct call_graph **visitors;
	VECTOR(struct shared_layout *) layouts;
};

static void scan_operand(struct unit *unit, const struct ptx_operand *o,
			 struct shared_layout *named)
{
	if (o->symbol && space_of(o->symbol) == PTX_SHARED)
		vector_push(&unit->scratch, &named->variables, o->symbol);
	for (uint32_t n = 0; n < o->items.count; n++)
		scan_operand(unit, &o->items.at[n], named);
}

static void scan_function(struct planner *p, struct ptx_function *f)
{
	struct shared_layout *named = &p->named[f->number];

	for (uint32_t n = 0; n < f->body.count; n++) {
		const struct ptx_statement *s = f->body.at[n];

		for (uint32_t o = 0; o < s->operands.count; o++)
			scan_operand(p->unit, &s->operands.at[o], named);
	}
	f->base.uses_shared = named->variables.count;
}

/* One step from callees to their callers. Returns whether it marked any. */
static bool mark_callers(const struct module *module)
{
	bool marked = false;

	for (uint32_t n = 0; n < module->functions.count; n++) {
		struct ptx_function *f =
			ptx_function_of(module->functions.at[n]);

		/* One that no kernel reaches has no size, and no limit on depth. */
		for (uint32_t c = 0; c < f->callees.count && f->inlined_size &&
				     !f->base.uses_shared;
		     c++)
			if (f->callees.at[c].function->base.uses_shared)
				marked = f->base.uses_shared = true;
	}
	return marked;
}

static void collect(struct planner *p, const struct call_graph *graph,
		    const struct ptx_function *f, struct shared_layout *layout)
{
	const struct shared_layout *named = &p->named[f->number];

	if (!f->base.uses_shared || p->visitors[f->number] == graph)
		return;
	p->visitors[f->number] = graph;
	for (uint32_t n = 0; n < named->variables.count; n++) {
		struct ptx_symbol *variable = named->variables.at[n];

		if (variable->offset_for != graph->kernel)
			vector_push(&p->unit->module, &layout->variables,
				    variable);
		variable->offset_for = graph->kernel;
	}
	for (uint32_t n = 0; n < f->callees.count; n++)
		collect(p, graph, f->callees.at[n].function, layout);
}

static bool are_alike(const struct shared_layout *a,
		      const struct shared_layout *b)
{
	return a->variables.count == b->variables.count &&
	       (!a->variables.count ||
		!memcmp(a->variables.at, b->variables.at,
			a->variables.count * sizeof(struct ptx_symbol *)));
}

static const struct shared_layout *find_layout(struct planner *p,
					       const struct call_graph *graph)
{
	struct shared_layout *layout =
		arena_new(&p->unit->module, struct shared_layout, 1);

	for (uint32_t n = 0; n < graph->subroutines.count; n++)
		collect(p, graph, ptx_function_of(graph->subroutines.at[n]),
			layout);
	/* collect() used it as a mark, but they have no offsets yet. */
	for (uint32_t n = 0; n < layout->variables.count; n++)
		layout->variables.at[n]->offset_for = NULL;
	for (uint32_t n = 0; n < p->layouts.count; n++)
		if (are_alike(p->layouts.at[n], layout))
			return p->layouts.at[n];
	vector_push(&p->unit->scratch, &p->layouts, layout);
	return layout;
}

void plan_shared_layouts(struct unit *unit, struct module *module)
{
	uint32_t count = module->functions.count;
	struct planner p = {
		unit,
		arena_new(&unit->scratch, struct shared_layout, count),
		arena_new(&unit->scratch, const struct call_graph *, count),
	};

	for (uint32_t n = 0; n < count; n++)
		scan_function(&p, ptx_function_of(module->functions.at[n]));
	while (mark_callers(module))
		;
	for (uint32_t n = 0; n < module->kernels.count; n++)
		module->kernels.at[n].shared_layout =
			find_layout(&p, &module->kernels.at[n]);
}

/* Taking an address assigns the offset. The code for that is dead. */
void place_shared_layout(struct lowering *l)
{
	const struct call_graph *graph = l->kernel->graph;
	const struct shared_layout *layout = graph->shared_layout;

	for (uint32_t n = 0; layout && n < layout->variables.count; n++) {
		struct ptx_operand name = name_of(layout->variables.at[n]);

		/* An earlier function of this kernel has placed them all. */
		if (name.symbol->offset_for == graph->kernel)
			return;
		address_of(l, &name);
	}
}
