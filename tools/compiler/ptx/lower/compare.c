// SPDX-License-Identifier: MIT
/* setp, set and testp. */
#include "compiler/ptx/lower/lower.h"

/* A name's index in its list is its TYCHO_COMPARE_* bits: le is LESS | EQUAL. */
#define ORDERED "- lt eq le gt ne ge"
#define UNSIGNED_ORDER "- lo - ls hi - hs"
#define FLOAT_ORDER ORDERED " num nan ltu equ leu gtu neu geu"

unsigned int take_comparison(struct lowering *l, struct ptx_type type)
{
	int test;

	if (type.kind == 'f') {
		test = choose(l, FLOAT_ORDER);
	} else {
		test = choose(l, type.kind == 'b' ? "- - eq - - ne" : ORDERED);
		if (test < 0 && type.kind == 'u')
			test = choose(l, UNSIGNED_ORDER);
	}
	if (test < 0)
		refuse(l, "needs a comparison that suits its type");
	return test;
}

static struct operand compare(struct lowering *l, struct ptx_type type)
{
	struct operand a = extended_source(l, 1, type);
	struct operand b = extended_source(l, 2, type);
	unsigned int test = take_comparison(l, type);

	if (type.kind == 'f')
		return compute(l, FSETP, test | take_ftz(l, type), a, b);
	return compute(l, ISETP, test | sign_of(type), a, b);
}

void combine_with_predicate(struct lowering *l, struct operand results[2])
{
	int logic = choose(l, "and or xor");

	expect_operands(l, logic < 0 ? 3 : 4);
	for (int i = 0; i < 2 && logic >= 0; i++)
		results[i] = append_operation(
			l, TYCHO_OP_PAND + logic, 0,
			(struct operand[SOURCES]){ results[i],
						   source(l, 3, PRED) });
}

void compare_and_combine(struct lowering *l, struct operand results[2])
{
	results[0] = compare(l, take_type(l, DATA_TYPES));
	results[1] = ir_not(results[0]);
	combine_with_predicate(l, results);
}

void set_predicates(struct lowering *l, const struct operand results[2])
{
	const struct ptx_operand *second =
		set_first_result(l, PRED, results[0]);

	if (second)
		write_operand(l, second, PRED, results[1]);
}

void lower_setp(struct lowering *l)
{
	struct operand results[2];

	compare_and_combine(l, results);
	set_predicates(l, results);
}

void lower_set(struct lowering *l)
{
	struct ptx_type type = take_type(l, "u32 s32 f32");
	struct operand yes = type.kind == 'f' ? float_constant(type, 1) :
						imm(~0U);
	struct operand results[2];

	compare_and_combine(l, results);
	set_result(l, type, compute(l, SEL, 0, yes, imm(0), results[0]));
}

void lower_testp(struct lowering *l)
{
	int test = must_choose(
		l, "finite infinite number notanumber normal subnormal");
	struct ptx_type type = take_type(l, FLOAT_TYPES);
	uint64_t all = low_mask(type.bits - 1);
	uint64_t normal = 1ULL << (type.bits == 32 ? 23 : 52);
	uint64_t infinity = all & -normal;
	/* The first and last magnitude of each class. */
	const uint64_t classes[][2] = {
		{ 0, infinity - 1 },	  { infinity, infinity },
		{ 0, infinity },	  { infinity + 1, all },
		{ normal, infinity - 1 }, { 1, normal - 1 },
	};
	const uint64_t *range = classes[test];
	struct operand size = compute(l, AND, 0, source(l, 1, type), imm(all));
	struct operand result =
		compute(l, ISETP, IS_LESS | IS_EQUAL,
			compute(l, ISUB, 0, size, imm(range[0])),
			imm(range[1] - range[0]));

	/* PTX counts the zeros as normal. */
	if (range[0] == normal)
		result = compute(l, POR, 0, result,
				 compute(l, ISETP, IS_EQUAL, size, imm(0)));
	set_result(l, PRED, result);
}
