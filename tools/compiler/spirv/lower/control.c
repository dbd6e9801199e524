// SPDX-License-Identifier: MIT
/*
 * Functions, blocks and phis. A phi becomes variables that each predecessor assigns, and
 * the "ssa" pass makes a phi of them again.
 */
#include "compiler/spirv/lower/lower.h"
#include "tycho_shader_io.h"

#define QUAD_LANES 4

struct phi {
	struct spirv_block *block;
	uint32_t at;
	const struct operand *variables;
};

/* One inlined copy of a function. */
struct call {
	struct block *end;
	const struct operand *results;
	VECTOR(struct phi) phis;
};

static void define_from_variables(struct lowering *l,
				  const struct operand *variables,
				  uint32_t count)
{
	struct operand *words = spirv_new_words(l->module, count);

	for (uint32_t n = 0; n < count; n++)
		words[n] = get_variable(l, variables[n]);
	spirv_define_as(l->module, words, count);
}

static void set_variables(struct lowering *l, const struct operand *variables,
			  uint32_t operand, uint32_t count)
{
	const struct operand *words = spirv_words(l->module, operand, count);

	for (uint32_t n = 0; n < count; n++)
		set_variable(l, variables[n], words[n]);
}

static void begin_phi(struct lowering *l)
{
	struct spirv_module *m = l->module;
	uint32_t count = spirv_result_type(m)->words;
	struct phi phi = { m->block, m->now.at, new_variables(l, count) };

	vector_push(l->kernel->scratch, &l->call->phis, phi);
	define_from_variables(l, phi.variables, count);
}

static void finish_phi(struct lowering *l, const struct phi *phi)
{
	struct spirv_module *m = l->module;

	spirv_seek(m, phi->at);
	m->block = phi->block;
	for (uint32_t n = 0; n < m->now.count; n += 2) {
		m->block = spirv_label(m, spirv_literal(m, n + 1));
		l->block = m->block->exit;
		if (m->block->order)
			set_variables(l, phi->variables, n,
				      spirv_result_type(m)->words);
	}
}

/*
 * A killed fragment that runs on may be in a loop that only its end would have ended.
 * So it goes round again only beside a lane of its quad that was not killed.
 */
static struct block *leave_if_all_killed(struct lowering *l,
					 struct block *header)
{
	struct block *before = l->block, *check = new_block(l);
	struct operand lives, living, first;

	l->block = check;
	lives = ir_not(as_predicate(l, emit(l, AND, 0, l->flags,
					    imm(TYCHO_PIXEL_DISCARD))));
	living = emit(l, BALLOT, 0, lives);
	first = emit(l, AND, 0, l->lane, imm(-QUAD_LANES));
	ir_branch(check,
		  as_predicate(l,
			       emit(l, BFE, 0, living, first, imm(QUAD_LANES))),
		  header, l->epilogue);
	l->block = before;
	return check;
}

/* Where to go for the current block's nth successor. */
static struct block *edge(struct lowering *l, uint32_t n)
{
	const struct spirv_module *m = l->module;
	const struct spirv_block *to = m->block->successors.at[n];

	if (to->order <= m->block->order && m->kills && m->has_derivatives &&
	    m->stage == SPIRV_FRAGMENT)
		return leave_if_all_killed(l, to->entry);
	return to->entry;
}

/*
 * Where a killed fragment goes on, so that its quad keeps derivatives: after the
 * innermost "if" whose end needs no value that the fragment has passed by.
 */
static struct block *after_kill(struct lowering *l)
{
	struct spirv_module *m = l->module;
	const struct spirv_block *block = m->block;

	for (const struct spirv_block *b = block; b; b = b->dominator) {
		const struct spirv_block *merge =
			b->merge ? spirv_label(m, b->merge) : NULL;

		spirv_spend(m, 1);
		if (merge && merge->dominator &&
		    !spirv_dominates(merge, block) &&
		    spirv_dominates(merge->dominator, block))
			return merge->entry;
	}
	return l->call->end;
}

static void lower_kill(struct lowering *l)
{
	require_stage(l, SPIRV_FRAGMENT);
	set_variable(l, l->flags,
		     emit(l, OR, 0, l->flags, imm(TYCHO_PIXEL_DISCARD)));
	ir_jump(l->block,
		l->module->has_derivatives ? after_kill(l) : l->epilogue);
}

static void lower_switch(struct lowering *l)
{
	struct spirv_module *m = l->module;
	struct operand selector = *spirv_words(m, 0, 1);

	for (uint32_t n = 1; n < m->block->successors.count; n++) {
		struct operand is_it = emit(l, ISETP, IS_EQUAL, selector,
					    imm(m->now.operands[2 * n]));
		struct block *next = new_block(l);

		ir_branch(l->block, is_it, edge(l, n), next);
		l->block = next;
	}
	ir_jump(l->block, edge(l, 0));
}

static void lower_terminator(struct lowering *l)
{
	struct spirv_module *m = l->module;
	struct operand condition;
	struct block *yes;

	m->block->exit = l->block;
	switch (m->now.opcode) {
	case SpvOpBranch:
		ir_jump(l->block, edge(l, 0));
		break;
	case SpvOpBranchConditional:
		condition = as_predicate(l, *spirv_words(m, 0, 1));
		yes = edge(l, 0);
		ir_branch(l->block, condition, yes, edge(l, 1));
		break;
	case SpvOpSwitch:
		lower_switch(l);
		break;
	case SpvOpKill:
		lower_kill(l);
		break;
	case SpvOpReturnValue:
		set_variables(l, l->call->results, 0,
			      m->block->function->result->words);
		ir_jump(l->block, l->call->end);
		break;
	case SpvOpReturn:
		ir_jump(l->block, l->call->end);
		break;
	default:
		ir_jump(l->block, l->epilogue);
	}
}

static void lower_function_call(struct lowering *l);

static void lower_block(struct lowering *l, struct spirv_block *block)
{
	struct spirv_module *m = l->module;

	m->block = block;
	l->block = block->entry;
	for (uint32_t at = block->first; at <= block->last; at = m->now.next) {
		spirv_seek(m, at);
		spirv_spend(m, m->now.next - at);
		if (at == block->last)
			lower_terminator(l);
		else if (m->now.opcode == SpvOpPhi)
			begin_phi(l);
		else if (m->now.opcode == SpvOpFunctionCall)
			lower_function_call(l);
		else
			lower_plain_instruction(l);
	}
}

/* Returns the variables that hold its result. */
static const struct operand *inline_function(struct lowering *l,
					     struct spirv_function *f)
{
	struct spirv_module *m = l->module;
	struct call call = { new_block(l), new_variables(l, f->result->words) };
	struct spirv_instruction instruction = m->now;
	struct spirv_block *block = m->block;
	struct call *caller = l->call;

	if (f->is_being_lowered)
		spirv_fail(m, "recursion is not allowed");
	if (++l->call_depth > MAX_NESTING)
		spirv_lack(m, "calls are nested more than %d deep",
			   MAX_NESTING);
	f->is_being_lowered = true;
	l->call = &call;
	spirv_analyze_flow(m, f);
	for (uint32_t n = 0; n < f->blocks.count; n++)
		f->blocks.at[n]->entry = new_block(l);
	ir_jump(l->block, f->blocks.at[0]->entry);
	for (uint32_t n = 0; n < f->blocks.count; n++)
		lower_block(l, f->blocks.at[n]);
	for (uint32_t n = 0; n < call.phis.count; n++)
		finish_phi(l, &call.phis.at[n]);
	f->is_being_lowered = false;
	l->call_depth--;
	l->call = caller;
	l->block = call.end;
	m->block = block;
	m->now = instruction;
	return call.results;
}

static struct spirv_function *function_of(struct spirv_module *m, uint32_t id,
					  uint32_t arguments)
{
	struct spirv_function *f = spirv_id(m, id)->function;

	if (!f)
		spirv_fail(m, "%%%u is not a function", id);
	if (f->parameters.count != arguments)
		spirv_fail(m, "%%%u takes %u arguments, not %u", id,
			   f->parameters.count, arguments);
	return f;
}

static void lower_function_call(struct lowering *l)
{
	struct spirv_module *m = l->module;
	uint32_t id = spirv_literal(m, 0);
	struct spirv_function *f = function_of(m, id, m->now.count - 1);
	const struct operand *results;

	for (uint32_t n = 0; n < f->parameters.count; n++)
		spirv_id(m, f->parameters.at[n])->value =
			spirv_value(m, m->now.operands[1 + n]);
	results = inline_function(l, f);
	if (f->result->kind != SpvOpTypeVoid)
		define_from_variables(l, results, f->result->words);
}

void lower_shader(struct kernel *k)
{
	struct spirv_module *m = (struct spirv_module *)k->function;
	struct lowering l = { m, k, ((struct spirv_unit *)k->unit)->pipeline };

	k->record.param_bytes = sizeof(struct shader_parameters);
	ir_new_value(k, 0);
	l.prologue = new_block(&l);
	if (!m->entry)
		return;
	l.epilogue = new_block(&l);
	l.block = l.prologue;
	begin_inputs(&l);
	begin_outputs(&l);
	inline_function(&l, function_of(m, m->entry, 0));
	ir_jump(l.block, l.epilogue);
	l.block = l.epilogue;
	finish_outputs(&l);
}
