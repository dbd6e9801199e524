// SPDX-License-Identifier: MIT
/* Where variables lie, and conversions between address spaces. */
#include <inttypes.h>
#include <sys/param.h>

#include "compiler/ptx/lower/lower.h"

static const uint64_t windows[] = {
	[PTX_SHARED] = TYCHO_WINDOW_SHARED,
	[PTX_LOCAL] = TYCHO_WINDOW_LOCAL,
	[PTX_PARAM] = TYCHO_WINDOW_PARAM,
	[PTX_GENERIC] = 0,
};

enum ptx_space space_of(const struct ptx_symbol *variable)
{
	if (variable->kind != PTX_VARIABLE)
		return PTX_GLOBAL;
	return variable->in_frame ? PTX_LOCAL : variable->space;
}

enum ptx_space take_space(struct lowering *l)
{
	int space = choose(l, PTX_MEMORY_SPACES);

	if (space >= 0)
		return space;
	if (take(l, "shared::cta"))
		return PTX_SHARED;
	return take(l, "param::entry param::func") ? PTX_PARAM : PTX_GENERIC;
}

/* A kernel has room for only those shared variables that it names. */
static uint64_t shared_offset(struct lowering *l, struct ptx_symbol *variable)
{
	const struct tycho_limits *chip = l->unit->options->chip;
	struct call_graph *graph = l->kernel->graph;
	uint64_t end;

	if (variable->offset_for == graph->kernel)
		return variable->offset;
	variable->offset_for = graph->kernel;
	variable->offset = align_up(graph->shared_bytes, variable->align);
	end = variable->offset + variable->bytes;
	if (end > chip->shared_bytes_per_block)
		unit_fail(
			l->unit,
			"'%s' needs %" PRIu64
			" bytes of shared memory or more; %s has %u for a block",
			graph->kernel->name, end, chip->name,
			chip->shared_bytes_per_block);
	graph->shared_bytes = end;
	return variable->offset;
}

static struct operand variable_address(struct lowering *l,
				       struct ptx_symbol *variable)
{
	struct call_graph *graph = l->kernel->graph;
	struct operand address;

	if (variable->in_frame)
		return compute(l, EXTEND, 0,
			       frame_address(l, variable->offset));
	if (variable->is_kernel_param)
		return ir_constant(2, variable->offset);
	if (variable->space == PTX_SHARED && !variable->is_extern)
		return ir_constant(2, shared_offset(l, variable));
	if (variable->space == PTX_SHARED) {
		graph->dynamic_align =
			MAX(graph->dynamic_align, variable->align);
		return l->dynamic_shared;
	}
	if (variable->space > PTX_CONST)
		refuse(l, "'%s' has no address here", variable->name);
	if (variable->is_extern)
		refuse(l, "'%s' is not defined", variable->name);
	address = ir_new_value(l->kernel, 2);
	assign(l, address,
	       (struct operand){ OPERAND_ADDRESS, 2, .id = variable->index });
	return address;
}

struct operand address_of(struct lowering *l, const struct ptx_operand *o)
{
	if (o->symbol->kind == PTX_FUNCTION)
		return ir_constant(
			2, ptx_function_address(l->unit, o->symbol->function));
	if (o->symbol->kind != PTX_VARIABLE)
		refuse(l, "'%s' is not a variable", o->name);
	return compute(l, IADD, 0, variable_address(l, o->symbol),
		       imm(o->bits));
}

struct operand generic_address(struct lowering *l, struct operand address,
			       enum ptx_space space)
{
	if (!windows[space])
		return address;
	return compute(l, PACK, 0, low(address), imm(windows[space] >> 32));
}

void lower_cvta(struct lowering *l)
{
	const struct ptx_symbol *symbol = operand_at(l, 1)->symbol;
	bool to_space = take(l, "to");
	enum ptx_space space = take_space(l);
	struct operand a = source(l, 1, take_type(l, "u64"));

	if (space == PTX_GENERIC)
		must_choose(l, PTX_MEMORY_SPACES);
	if (space == PTX_PARAM && !l->instance->function->is_kernel)
		space = PTX_LOCAL;
	if (symbol && !ptx_is_register(symbol) &&
	    (to_space || space_of(symbol) != space))
		refuse(l, "'%s' is in another state space", symbol->name);
	/* One from outside the window, such as NULL, stays unlike all within it. */
	if (to_space && windows[space])
		a = compute(l, PACK, 0, low(a),
			    compute(l, XOR, 0, high(a),
				    imm(windows[space] >> 32)));
	else if (!to_space)
		a = generic_address(l, a, space);
	set_result(l, U64, a);
}

/* Constant memory has no window: it is where the module's constants lie. */
static struct operand in_constant_memory(struct lowering *l,
					 struct operand address)
{
	const struct ptx_module *module = ptx_module_of(l->kernel->module);
	struct operand found = ir_constant(0, false);

	for (uint32_t n = 0; n < module->variables.count; n++) {
		struct ptx_symbol *variable = module->variables.at[n];
		struct operand offset;

		if (variable->space != PTX_CONST || variable->is_extern)
			continue;
		offset = compute(l, ISUB, 0, address,
				 variable_address(l, variable));
		found = compute(l, POR, 0, found,
				compute(l, ISETP, IS_LESS, offset,
					imm(variable->bytes)));
	}
	return found;
}

void lower_isspacep(struct lowering *l)
{
	enum ptx_space space = must_choose(l, PTX_MEMORY_SPACES);
	struct operand a = source(l, 1, U64), result;

	if (windows[space])
		result = compute(l, ISETP, IS_EQUAL, high(a),
				 imm(windows[space] >> 32));
	else if (space == PTX_CONST)
		result = in_constant_memory(l, a);
	else
		result = compute(l, PAND, 0, ir_not(in_constant_memory(l, a)),
				 compute(l, ISETP, IS_LESS, high(a),
					 imm(TYCHO_WINDOW_SHARED >> 32)));
	set_result(l, PRED, result);
}
