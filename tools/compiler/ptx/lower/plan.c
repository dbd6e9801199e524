// SPDX-License-Identifier: MIT
/*
 * Decides which calls are inlined. Those that are not go to subroutines:
 * recursive and indirect calls, and those of large functions with many callers.
 */
#include <sys/param.h>

#include "compiler/ptx/lower/lower.h"
#include "compiler/ptx/lower/shared_layout.h"
#include "tycho_occupancy.h"

/* These sizes count statements and declarations, with calls inlined. */
#define MAX_MODULE_SIZE 1000000
#define MAX_REPEATED_SIZE 2000
/* A smaller one is inlined if its copies come to no more than this, or it is tiny. */
#define MAX_SIZE_OF_COPIES 16000
#define TINY_SIZE 100

struct call_operands call_operands(const struct ptx_statement *call)
{
	static const struct ptx_operand empty = { .kind = PTX_LIST };
	const struct ptx_operand *at = call->operands.at;
	uint32_t count = call->operands.count;
	struct call_operands parts = { &empty, &empty, &empty };

	if (count > 1 && at[0].kind == PTX_LIST)
		parts.results = &at[parts.count++];
	if (count > parts.count)
		parts.callee = &at[parts.count++];
	if (count > parts.count && at[parts.count].kind != PTX_NAME)
		parts.arguments = &at[parts.count++];
	return parts;
}

static bool list_matches(const struct ptx_operand *list,
			 struct ptx_symbol *const *formals, uint32_t count)
{
	if (list->items.count != count)
		return false;
	for (uint32_t n = 0; n < count; n++) {
		const struct ptx_operand *o = &list->items.at[n];

		if (o->kind == PTX_NAME &&
		    passed_words(o) != param_words(formals[n]))
			return false;
	}
	return true;
}

bool call_matches(const struct call_operands *call,
		  const struct ptx_function *f)
{
	return f->is_defined && !f->is_kernel &&
	       list_matches(call->arguments, f->params.at, f->params.count) &&
	       list_matches(call->results, f->results.at, f->results.count);
}

static bool is_library(const struct unit *unit, const struct ptx_function *f)
{
	return unit->texts[f->base.location.text].is_library;
}

static void add_callee(struct unit *unit, struct ptx_function *caller,
		       struct ptx_function *callee, bool is_indirect)
{
	vector_push(&unit->module, &caller->callees, { callee, is_indirect });
	callee->call_sites++;
	if (is_library(unit, callee) && !is_library(unit, caller))
		callee->stands_alone = true;
}

static void find_callees(struct unit *unit, const struct ptx_module *module,
			 struct ptx_function *f)
{
	for (uint32_t i = 0; i < f->body.count; i++) {
		const struct ptx_statement *s = f->body.at[i];
		const struct ptx_symbol *symbol;
		struct call_operands call;

		if (!s->mnemonic || s->mnemonic->lower != lower_call)
			continue;
		call = call_operands(s);
		symbol = call.callee->symbol;
		if (symbol && symbol->function &&
		    symbol->function->is_defined &&
		    !symbol->function->is_kernel)
			add_callee(unit, f, symbol->function, false);
		if (!ptx_is_register(symbol))
			continue;
		for (uint32_t n = 0; n < module->addressed.count; n++)
			if (call_matches(&call,
					 module->addressed.at[n]->function))
				add_callee(unit, f,
					   module->addressed.at[n]->function,
					   true);
	}
}

static bool is_worth_sharing(const struct ptx_function *f)
{
	if (f->call_sites < 2 || f->inlined_size <= TINY_SIZE)
		return false;
	return f->inlined_size > MAX_REPEATED_SIZE ||
	       f->inlined_size * f->call_sites > MAX_SIZE_OF_COPIES;
}

static void measure(struct unit *unit, struct ptx_function *f, uint32_t depth)
{
	uint64_t size = 1 + f->body.count + f->slots / 4;

	if (depth + f->call_depth > MAX_NESTING)
		unit_fail(unit, "calls are nested more than %d deep",
			  MAX_NESTING);
	f->stands_alone |= f->being_measured;
	if (f->being_measured || f->inlined_size)
		return;
	f->being_measured = true;
	for (uint32_t i = 0; i < f->callees.count; i++) {
		struct ptx_function *callee = f->callees.at[i].function;

		if (f->callees.at[i].is_indirect)
			continue;
		unit->location = f->base.location;
		measure(unit, callee, depth + 1);
		f->call_depth = MAX(f->call_depth, callee->call_depth + 1);
		if (!callee->stands_alone)
			size += callee->inlined_size;
	}
	f->being_measured = false;
	f->inlined_size = size;
	f->stands_alone |= is_worth_sharing(f);
}

static uint32_t list_bytes(struct ptx_symbol *const *formals, uint32_t count)
{
	uint64_t bytes = 0;

	for (uint32_t n = 0; n < count; n++)
		bytes += 4ULL * param_words(formals[n]);
	return MIN(bytes, TYCHO_MAX_LOCAL_BYTES);
}

static void add_subroutine(struct unit *unit, struct call_graph *graph,
			   struct ptx_function *f)
{
	uint32_t passed = MAX(list_bytes(f->params.at, f->params.count),
			      list_bytes(f->results.at, f->results.count));

	if (f->subroutine_of == graph->kernel)
		return;
	f->subroutine_of = graph->kernel;
	measure(unit, f, 0);
	vector_push(&unit->module, &graph->subroutines, &f->base);
	graph->fixed_local_bytes =
		MAX(graph->fixed_local_bytes, LOCAL_ARGUMENTS + passed);
}

static void reach(struct unit *unit, struct call_graph *graph,
		  struct ptx_function *f, uint32_t depth)
{
	graph->recurses |= f->being_reached;
	if (f->reached_by == graph->kernel)
		return;
	if (depth > 4 * MAX_NESTING)
		unit_fail(unit, "calls are nested more than %d deep",
			  MAX_NESTING);
	f->reached_by = graph->kernel;
	f->being_reached = true;
	graph->features |= unit->texts[f->base.location.text].features;
	graph->frame_align = MAX(graph->frame_align, f->frame_align);
	for (uint32_t i = 0; i < f->callees.count; i++) {
		const struct ptx_callee *callee = &f->callees.at[i];

		if (callee->is_indirect || callee->function->stands_alone)
			add_subroutine(unit, graph, callee->function);
		reach(unit, graph, callee->function, depth + 1);
	}
	f->being_reached = false;
}

/* Returns the size of the kernel, and of the subroutines that none before has. */
static uint64_t find_call_graph(struct unit *unit, struct call_graph *graph,
				bool *counted)
{
	struct ptx_function *kernel = ptx_function_of(graph->kernel);
	uint64_t size = kernel->inlined_size;

	graph->frame_align = TYCHO_LOCAL_UNIT_BYTES;
	unit->location = graph->kernel->location;
	reach(unit, graph, kernel, 0);
	for (uint32_t i = 0; i < graph->subroutines.count; i++) {
		const struct ptx_function *f =
			ptx_function_of(graph->subroutines.at[i]);

		size += counted[f->number] ? 0 : f->inlined_size;
		counted[f->number] = true;
	}
	return size;
}

void plan_calls(struct unit *unit, struct ptx_module *module)
{
	struct call_graph *graphs = module->base.kernels.at;
	uint32_t count = module->base.kernels.count;
	bool *counted =
		arena_new(&unit->scratch, bool, module->base.functions.count);
	uint64_t size = 0;

	for (uint32_t i = 0; i < count; i++)
		find_callees(unit, module, ptx_function_of(graphs[i].kernel));
	for (uint32_t i = 0; i < module->base.functions.count; i++)
		find_callees(unit, module,
			     ptx_function_of(module->base.functions.at[i]));
	for (uint32_t i = 0; i < count; i++)
		measure(unit, ptx_function_of(graphs[i].kernel), 0);
	for (uint32_t i = 0; i < count; i++) {
		size += find_call_graph(unit, &graphs[i], counted);
		if (size > MAX_MODULE_SIZE)
			unit_fail(
				unit,
				"with calls inlined, '%s' takes the module past the limit of %d statements",
				graphs[i].kernel->name, MAX_MODULE_SIZE);
	}
	plan_shared_layouts(unit, &module->base);
}
