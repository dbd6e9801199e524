// SPDX-License-Identifier: MIT
/*
 * A function's blocks, in an order that puts each value before its uses, and their
 * dominators, by which those uses are checked. The passes count on both.
 */
#include "compiler/spirv/module.h"

struct spirv_block *spirv_label(struct spirv_module *m, uint32_t id)
{
	const struct spirv_id *label = spirv_id(m, id);

	if (label->opcode != SpvOpLabel ||
	    label->block->function != m->block->function)
		spirv_fail(m, "%%%u is not a label of this function", id);
	return label->block;
}

static void add_successor(struct spirv_module *m, uint32_t n)
{
	struct spirv_block *target = spirv_label(m, spirv_literal(m, n));

	if (target == m->block->function->blocks.at[0])
		spirv_fail(m, "it goes to the function's first block");
	vector_push(&m->unit->scratch, &m->block->successors, target);
}

static void find_successors(struct spirv_module *m, struct spirv_block *block)
{
	m->block = block;
	spirv_seek(m, block->last);
	if (m->now.opcode == SpvOpBranch) {
		add_successor(m, 0);
	} else if (m->now.opcode == SpvOpBranchConditional) {
		add_successor(m, 1);
		add_successor(m, 2);
	} else if (m->now.opcode == SpvOpSwitch) {
		/* The default comes first, and then each case's value and label. */
		for (uint32_t n = 0; !n || n < m->now.count; n += 2)
			add_successor(m, n + 1);
	}
}

/* Leaves only the blocks that are reached, in reverse postorder. */
static void order_blocks(struct spirv_module *m, struct spirv_function *f)
{
	uint32_t count = f->blocks.count, depth = 0, first = count;
	struct arena *scratch = &m->unit->scratch;
	struct spirv_block **stack =
		arena_new(scratch, struct spirv_block *, count);
	struct spirv_block **order =
		arena_new(scratch, struct spirv_block *, count);

	stack[depth++] = f->blocks.at[0];
	stack[0]->order = 1;
	find_successors(m, stack[0]);
	while (depth) {
		struct spirv_block *block = stack[depth - 1], *next;

		/* Until the end, order is one more than the edges followed. */
		if (block->order > block->successors.count) {
			order[--first] = stack[--depth];
			continue;
		}
		next = block->successors.at[block->order++ - 1];
		if (!next->order) {
			next->order = 1;
			find_successors(m, next);
			stack[depth++] = next;
		}
	}
	f->blocks.at = order + first;
	f->blocks.count = count - first;
	for (uint32_t n = 0; n < f->blocks.count; n++)
		f->blocks.at[n]->order = n + 1;
}

static struct spirv_block *common_dominator(struct spirv_module *m,
					    struct spirv_block *a,
					    struct spirv_block *b)
{
	while (a && a != b) {
		spirv_spend(m, 1);
		if (a->order > b->order)
			a = a->dominator;
		else
			b = b->dominator;
	}
	return b;
}

/* One pass is enough, if every backward branch goes to a dominator. */
static void find_dominators(struct spirv_module *m, struct spirv_function *f)
{
	for (uint32_t n = 0; n < f->blocks.count; n++) {
		struct spirv_block *block = f->blocks.at[n];

		/* Latest first, so that the search climbs the tree once. */
		for (uint32_t p = block->predecessors.count; p--;)
			block->dominator = common_dominator(
				m, block->dominator, block->predecessors.at[p]);
		block->tree_size = 1;
		for (uint32_t s = 0; s < block->successors.count; s++) {
			struct spirv_block *next = block->successors.at[s];

			if (next->order > block->order)
				vector_push(&m->unit->scratch,
					    &next->predecessors, block);
		}
	}
}

static void number_tree(struct spirv_module *m, struct spirv_function *f)
{
	uint32_t *used =
		arena_new(&m->unit->scratch, uint32_t, f->blocks.count + 1);

	for (uint32_t n = f->blocks.count - 1; n; n--)
		f->blocks.at[n]->dominator->tree_size +=
			f->blocks.at[n]->tree_size;
	for (uint32_t n = 1; n < f->blocks.count; n++) {
		struct spirv_block *block = f->blocks.at[n];
		const struct spirv_block *above = block->dominator;

		block->tree_index = above->tree_index + 1 + used[above->order];
		used[above->order] += block->tree_size;
	}
}

static void check_loops(struct spirv_module *m, const struct spirv_block *block)
{
	for (uint32_t s = 0; s < block->successors.count; s++) {
		const struct spirv_block *next = block->successors.at[s];

		if (next->order <= block->order &&
		    !spirv_dominates(next, block)) {
			spirv_seek(m, block->last);
			spirv_fail(m,
				   "it closes a loop that has several ways in");
		}
	}
}

void spirv_analyze_flow(struct spirv_module *m, struct spirv_function *f)
{
	if (f->blocks.at[0]->order)
		return;
	order_blocks(m, f);
	find_dominators(m, f);
	number_tree(m, f);
	for (uint32_t n = 0; n < f->blocks.count; n++)
		check_loops(m, f->blocks.at[n]);
}
