// SPDX-License-Identifier: MIT
/* Kernels, subroutines and calls. plan.c says which calls are inlined. */
#include <sys/param.h>

#include "compiler/ptx/lower/lower.h"
#include "compiler/ptx/lower/shared_layout.h"

/* Frames are laid out as a stack would be, but at fixed addresses. */
static struct instance new_instance(struct lowering *l,
				    const struct ptx_function *function)
{
	const struct instance *caller = l->instance;
	struct kernel *k = l->kernel;
	struct instance instance = {
		.function = function,
		.slots = arena_new(k->scratch, union slot, function->slots),
		.end = ir_new_block(k),
	};

	instance.frame = align_up(
		caller ? caller->frame + caller->function->frame_bytes :
			 k->record.local_bytes,
		function->frame_align);
	k->record.local_bytes = MAX(k->record.local_bytes,
				    instance.frame + function->frame_bytes);
	return instance;
}

static void lower_body(struct lowering *l, struct instance *instance)
{
	const struct ptx_function *function = instance->function;
	struct lowering caller = *l;

	l->instance = instance;
	for (uint32_t i = 0; i < function->results.count; i++)
		if (function->results.at[i]->space == PTX_PARAM)
			clear_param(l, function->results.at[i]);
	for (uint32_t i = 0; i < function->body.count; i++)
		lower_statement(l, function->body.at[i]);
	fall_into(l, instance->end);
	l->instance = caller.instance;
	l->statement = caller.statement;
	l->taken = caller.taken;
	l->unit->location = l->statement ? l->statement->location :
					   function->base.location;
}

/* A function that no kernel reaches is lowered only to be checked. */
static bool makes_code(const struct lowering *l)
{
	return ptx_function_of(l->kernel->graph->kernel)->is_kernel;
}

static void inline_call(struct lowering *l, const struct call_operands *call,
			const struct ptx_function *callee)
{
	struct instance instance = new_instance(l, callee);

	for (uint32_t i = 0; i < call->arguments->items.count; i++) {
		struct ptx_operand formal = name_of(callee->params.at[i]);

		pass(l, l->instance, &call->arguments->items.at[i], &instance,
		     &formal, formal.symbol);
	}
	if (makes_code(l))
		lower_body(l, &instance);
	for (uint32_t i = 0; i < call->results->items.count; i++) {
		struct ptx_operand formal = name_of(callee->results.at[i]);

		pass(l, &instance, &formal, l->instance,
		     &call->results->items.at[i], formal.symbol);
	}
}

static void store_arguments(struct lowering *l,
			    const struct call_operands *call,
			    const struct ptx_function *callee)
{
	uint32_t offset = LOCAL_ARGUMENTS;

	for (uint32_t i = 0; i < call->arguments->items.count; i++)
		store_passed(l, &call->arguments->items.at[i],
			     callee->params.at[i], &offset);
}

static void load_results(struct lowering *l, const struct call_operands *call,
			 const struct ptx_function *callee)
{
	uint32_t offset = LOCAL_ARGUMENTS;

	for (uint32_t i = 0; i < call->results->items.count; i++)
		load_passed(l, &call->results->items.at[i],
			    callee->results.at[i], &offset);
}

static void append_call(struct lowering *l, const struct ptx_function *callee)
{
	append(l, (struct instruction){ .opcode = TYCHO_OP_CALL,
					.is_volatile = true,
					.offset = (int32_t)callee->number });
}

static void call_directly(struct lowering *l, const struct call_operands *call)
{
	const struct ptx_operand *o = call->callee;
	const struct ptx_function *callee;

	expect_operands(l, call->count);
	if (o->kind != PTX_NAME)
		refuse(l, "expected a function");
	if (!o->symbol || !o->symbol->function)
		refuse(l, "'%s' is not declared as a function", o->name);
	callee = o->symbol->function;
	if (callee->is_kernel)
		refuse(l, "'%s' is a kernel", o->name);
	if (!callee->is_defined && makes_code(l))
		refuse(l, "'%s' is not defined", o->name);
	if (call->arguments->items.count != callee->params.count ||
	    (call->results->items.count &&
	     call->results->items.count != callee->results.count))
		refuse(l, "'%s' has %u parameters and %u results",
		       callee->base.name, callee->params.count,
		       callee->results.count);
	if (!callee->stands_alone) {
		inline_call(l, call, callee);
		return;
	}
	store_arguments(l, call, callee);
	append_call(l, callee);
	load_results(l, call, callee);
}

/*
 * A subroutine may have several versions, so a function pointer is only a
 * number. The call compares it with that of each function that could be meant.
 */
static void call_indirectly(struct lowering *l,
			    const struct call_operands *call)
{
	const struct ptx_module *module = ptx_module_of(l->kernel->module);
	struct operand address = read_operand(l, call->callee, U64);
	struct block *after = ir_new_block(l->kernel);
	const struct ptx_function *model = NULL;

	expect_operands(l, call->count + 1);
	for (uint32_t n = 0; n < module->addressed.count; n++) {
		const struct ptx_function *f =
			module->addressed.at[n]->function;
		struct block *yes, *no;

		if (!call_matches(call, f))
			continue;
		if (!model)
			store_arguments(l, call, f);
		model = f;
		yes = ir_new_block(l->kernel);
		no = ir_new_block(l->kernel);
		ir_branch(l->block,
			  compute(l, ISETP, IS_EQUAL, address,
				  imm(ptx_function_address(l->unit, f))),
			  yes, no);
		l->block = yes;
		append_call(l, f);
		ir_jump(yes, after);
		l->block = no;
	}
	compute(l, TRAP, 0, { 0 });
	l->block = after;
	if (model)
		load_results(l, call, model);
}

void lower_call(struct lowering *l)
{
	struct call_operands call = call_operands(l->statement);

	take(l, "uni");
	if (call.arguments->kind != PTX_LIST)
		refuse(l, "expected a list of arguments");
	if (ptx_is_register(call.callee->symbol))
		call_indirectly(l, &call);
	else
		call_directly(l, &call);
}

static void lower_subroutine(struct lowering *l, struct instance *instance)
{
	const struct ptx_function *f = instance->function;
	uint32_t offset = LOCAL_ARGUMENTS;

	l->instance = instance;
	assign(l, l->dynamic_shared,
	       compute(l, EXTEND, 0,
		       compute(l, LDL, size_modifier(4),
			       imm(LOCAL_DYNAMIC_SHARED))));
	for (uint32_t i = 0; i < f->params.count; i++) {
		struct ptx_operand formal = name_of(f->params.at[i]);

		load_passed(l, &formal, formal.symbol, &offset);
	}
	lower_body(l, instance);
	offset = LOCAL_ARGUMENTS;
	for (uint32_t i = 0; i < f->results.count; i++) {
		struct ptx_operand formal = name_of(f->results.at[i]);

		store_passed(l, &formal, formal.symbol, &offset);
	}
	compute(l, RET, 0, imm(0));
}

/*
 * The start of a kernel is lowered last, when its body and its subroutines have
 * all laid out their shared variables.
 */
static void lower_entry(struct lowering *l)
{
	struct kernel *k = l->kernel;
	const struct call_graph *graph = k->graph;

	k->record.param_bytes =
		align_up(ptx_function_of(k->function)->param_bytes, 4);
	k->record.shared_bytes =
		align_up(graph->shared_bytes, graph->dynamic_align ?: 1);
	assign(l, l->dynamic_shared, imm(k->record.shared_bytes));
	if (!graph->subroutines.count)
		return;
	compute(l, STL, size_modifier(4), imm(LOCAL_DYNAMIC_SHARED),
		imm(k->record.shared_bytes));
	compute(l, STL, size_modifier(4), imm(TYCHO_LOCAL_LAST_ERROR), imm(0));
}

void lower_kernel(struct kernel *k)
{
	struct lowering l = { .kernel = k, .unit = k->unit };
	struct block *entry = ir_new_block(k);
	struct instance instance;

	k->record.local_bytes = is_subroutine(k) ? RETURN_ADDRESS_BYTES :
						   k->graph->fixed_local_bytes;
	instance = new_instance(&l, ptx_function_of(k->function));
	ir_new_value(k, 0);
	l.carry = ir_new_variable(k, 1);
	l.dynamic_shared = ir_new_variable(k, 2);
	l.block = entry;
	place_shared_layout(&l);
	fall_into(&l, ir_new_block(k));
	if (is_subroutine(k)) {
		/* Every kernel that may call it has these. */
		k->record.param_bytes = k->unit->options->environment_bytes;
		lower_subroutine(&l, &instance);
		return;
	}
	lower_body(&l, &instance);
	l.block = entry;
	lower_entry(&l);
}
