// SPDX-License-Identifier: MIT
/* Instructions that look across the lanes of a warp. */
#include "compiler/ptx/lower/lower.h"

/* With .sync, a mask of the lanes to wait for follows the other operands. */
static struct operand synchronize(struct lowering *l, unsigned int operands)
{
	bool sync = take(l, "sync");
	struct operand mask = imm(~0U);

	expect_operands(l, operands + sync);
	if (sync) {
		mask = source(l, operands, U32);
		compute(l, WARPSYNC_ALIGNED, 0, mask);
	}
	return mask;
}

/* Whether the lane that is picked lies in the segment. If not, a lane reads itself. */
static struct operand shuffle_in_range(struct lowering *l,
				       enum tycho_shuffle mode,
				       struct operand b, struct operand c,
				       struct operand *picked)
{
	struct operand lane = read_special(l, "%laneid");
	struct operand segment = compute(l, BFE, 0, c, imm(8), imm(5));
	struct operand within = compute(l, XOR, 0, segment, imm(31));
	struct operand base = compute(l, AND, 0, lane, segment);
	struct operand bound =
		compute(l, OR, 0, base, compute(l, AND, 0, c, within));

	b = compute(l, AND, 0, b, imm(31));
	if (mode == TYCHO_SHUFFLE_UP) {
		*picked = compute(l, ISUB, 0, lane, b);
		return compute(l, ISETP,
			       TYCHO_MOD_SIGNED | IS_GREATER | IS_EQUAL,
			       *picked, bound);
	}
	if (mode == TYCHO_SHUFFLE_DOWN)
		*picked = compute(l, IADD, 0, lane, b);
	else if (mode == TYCHO_SHUFFLE_BUTTERFLY)
		*picked = compute(l, XOR, 0, lane, b);
	else
		*picked =
			compute(l, OR, 0, base, compute(l, AND, 0, b, within));
	return compute(l, ISETP, IS_LESS | IS_EQUAL, *picked, bound);
}

/*
 * PTX leaves open what is read from a lane that takes no part. Programs count on zero,
 * as NVIDIA's reduction sample does, and our hardware would give a stale register.
 */
static struct operand zero_if_absent(struct lowering *l, struct operand value,
				     struct operand mask, struct operand lane)
{
	struct operand bit;

	if (mask.kind == OPERAND_CONSTANT && mask.bits == UINT32_MAX)
		return value;
	mask = compute(l, OR, 0, mask, compute(l, BALLOT, 0, imm(1)));
	bit = compute(l, AND, 0, compute(l, SHR, 0, mask, lane), imm(1));
	return compute(l, SEL, 0, imm(0), value,
		       compute(l, ISETP, IS_EQUAL, bit, imm(0)));
}

void lower_shfl(struct lowering *l)
{
	enum tycho_shuffle mode = must_choose(l, "idx up down bfly");
	struct ptx_type type = take_type(l, "b32");
	struct operand b = source(l, 2, type), c = source(l, 3, type), picked;
	struct operand in_range = shuffle_in_range(l, mode, b, c, &picked);
	struct operand mask = synchronize(l, 4);
	struct operand value = compute(l, SHFL, mode, source(l, 1, type), b, c);
	const struct ptx_operand *second;

	picked = compute(l, SEL, 0, picked, read_special(l, "%laneid"),
			 in_range);
	second = set_first_result(l, type,
				  zero_if_absent(l, value, mask, picked));
	if (second)
		write_operand(l, second, PRED, in_range);
}

static struct operand ballot(struct lowering *l, struct operand vote,
			     struct operand mask)
{
	return compute(l, AND, 0, compute(l, BALLOT, 0, vote), mask);
}

static struct operand nobody(struct lowering *l, struct operand vote,
			     struct operand mask)
{
	return compute(l, ISETP, IS_EQUAL, ballot(l, vote, mask), imm(0));
}

void lower_vote(struct lowering *l)
{
	enum {
		ALL,
		ANY,
		UNI,
		BALLOT
	} mode = must_choose(l, "all any uni ballot");
	struct ptx_type type = take_type(l, mode == BALLOT ? "b32" : "pred");
	struct operand mask = synchronize(l, 2), vote = source(l, 1, PRED);
	struct operand result;

	if (mode == BALLOT)
		result = ballot(l, vote, mask);
	else if (mode == ANY)
		result = ir_not(nobody(l, vote, mask));
	else
		result = nobody(l, ir_not(vote), mask);
	if (mode == UNI)
		result = compute(l, POR, 0, result, nobody(l, vote, mask));
	set_result(l, type, result);
}

void lower_activemask(struct lowering *l)
{
	set_result(l, take_type(l, "b32"), compute(l, BALLOT, 0, imm(1)));
}

/* The lanes of the mask whose word is the same as this one's. */
static struct operand lanes_alike(struct lowering *l, struct operand word,
				  struct operand mask)
{
	for (int bit = 0; bit < 32; bit++) {
		struct operand spread = compute(l, BFE, TYCHO_MOD_SIGNED, word,
						imm(bit), imm(1));
		struct operand clear =
			compute(l, BALLOT, 0,
				compute(l, ISETP, IS_EQUAL, spread, imm(0)));

		mask = compute(l, AND, 0, mask,
			       compute(l, XOR, 0, clear, spread));
	}
	return mask;
}

void lower_match(struct lowering *l)
{
	bool wants_all = must_choose(l, "any all");
	struct operand a = source(l, 1, take_type(l, "b32 b64"));
	struct operand mask = ballot(l, imm(1), synchronize(l, 2));
	struct operand alike = mask, all;
	const struct ptx_operand *second;

	for (unsigned int word = 0; word < a.words; word++)
		alike = lanes_alike(l, ir_part(a, word, 1), alike);
	if (!wants_all) {
		set_result(l, U32, alike);
		return;
	}
	all = compute(l, ISETP, IS_EQUAL, alike, mask);
	second =
		set_first_result(l, U32, compute(l, SEL, 0, mask, imm(0), all));
	if (second)
		write_operand(l, second, PRED, all);
}
