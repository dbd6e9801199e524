// SPDX-License-Identifier: MIT
/* What SPIR-V has and glslang does not use. */
#include <spirv/unified1/GLSL.std.450.h>

#include "words.h"

#define NOT_A_NUMBER 0x7fc00000
#define TWO 0x40000000
#define MINUS_SEVEN 0xc0e00000

static void run_and_expect(const uint32_t *wanted, size_t count)
{
	const uint32_t *got = bench.out.cpu;

	bench_translate();
	bench_dispatch(1, 1, 1);
	for (size_t n = 0; n < count; n++)
		if (got[n] != wanted[n])
			fail_msg("word %zu is %#x, not %#x", n, got[n],
				 wanted[n]);
}

#define RUN_AND_EXPECT(...)                               \
	run_and_expect((const uint32_t[]){ __VA_ARGS__ }, \
		       sizeof((const uint32_t[]){ __VA_ARGS__ }) / 4)

/* Word n of out, which the translator cannot know. */
static uint32_t load(uint32_t index)
{
	uint32_t pointer = VALUE(AccessChain, TO_WORD, OUT, ZERO, index);

	return VALUE(Load, UINT, pointer);
}

static const struct row {
	SpvOp opcode;
	uint32_t a, b, result;
} rows[] = {
	{ SpvOpSRem, -7, 3, -1 },
	{ SpvOpSMod, -7, 3, 2 },
	{ SpvOpSMod, 7, -3, -2 },
	{ SpvOpSMod, 6, -3, 0 },
	{ SpvOpSDiv, 0x80000000, -1, 0x80000000 },
	{ SpvOpSDiv, -7, 2, -3 },
	{ SpvOpUDiv, -7, 2, 0x7ffffffc },
	{ SpvOpUMod, -7, 10, 9 },
	{ SpvOpISub, 2, 5, -3 },
	{ SpvOpSNegate, 5, 0, -5 },
	{ SpvOpNot, 5, 0, -6 },
	{ SpvOpShiftRightArithmetic, -8, 2, -2 },
	{ SpvOpShiftRightLogical, -8, 28, 15 },
	{ SpvOpBitwiseOr, 6, 3, 7 },
	{ SpvOpBitwiseXor, 6, 3, 5 },
	{ SpvOpBitwiseAnd, 6, 3, 2 },
	{ SpvOpSLessThan, -1, 1, 1 },
	{ SpvOpULessThan, -1, 1, 0 },
	{ SpvOpSLessThanEqual, 1, -1, 0 },
	{ SpvOpULessThanEqual, 1, -1, 1 },
	{ SpvOpSGreaterThanEqual, -1, 1, 0 },
	{ SpvOpUGreaterThanEqual, -1, 1, 1 },
	{ SpvOpUGreaterThan, 1, 1, 0 },
	{ SpvOpINotEqual, 1, 2, 1 },
	{ SpvOpLogicalOr, 0, 1, 1 },
	{ SpvOpLogicalEqual, 0, 0, 1 },
	{ SpvOpLogicalNotEqual, 1, 1, 0 },
	{ SpvOpLogicalNot, 1, 0, 0 },
	/* 1 + 3/2048 is a tie; 65520 is too large for a half, and 2^-15 too small. */
	{ SpvOpQuantizeToF16, 0x3f803000, 0, 0x3f804000 },
	{ SpvOpQuantizeToF16, 0x477ff000, 0, 0x7f800000 },
	{ SpvOpQuantizeToF16, 0xb8000000, 0, 0x80000000 },
	/* Constants cannot have the rest. */
	{ SpvOpFRem, MINUS_SEVEN, TWO, 0xbf800000 },
	{ SpvOpFUnordEqual, NOT_A_NUMBER, TWO, 1 },
	{ SpvOpFOrdNotEqual, NOT_A_NUMBER, TWO, 0 },
	{ SpvOpFUnordLessThan, TWO, MINUS_SEVEN, 0 },
	{ SpvOpFUnordGreaterThanEqual, TWO, NOT_A_NUMBER, 1 },
};

#define CONSTANT_ROWS (COUNT(rows) - 5)

static void operations_agree_in_constants_and_at_run_time(void **state)
{
	uint32_t ids[COUNT(rows)][2], wanted[COUNT(rows) + CONSTANT_ROWS],
		count = 0;
	uint32_t folded[CONSTANT_ROWS], zero;

	begin_module();
	declare_types();
	for (size_t n = 0; n < COUNT(rows); n++) {
		ids[n][0] = VALUE(Constant, UINT, rows[n].a);
		ids[n][1] = VALUE(Constant, UINT, rows[n].b);
		if (n < CONSTANT_ROWS)
			folded[n] = VALUE(SpecConstantOp, UINT, rows[n].opcode,
					  ids[n][0], ids[n][1]);
	}
	begin_function(MAIN, ENTRY);
	zero = load(ZERO);
	for (size_t n = 0; n < COUNT(rows); n++) {
		uint32_t operands[] = { UINT, new_id(), 0, ids[n][1] };

		operands[2] = VALUE(IAdd, UINT, zero, ids[n][0]);
		add_instruction(rows[n].opcode, operands, COUNT(operands));
		put(operands[1]);
		wanted[count++] = rows[n].result;
		if (n >= CONSTANT_ROWS)
			continue;
		put(folded[n]);
		wanted[count++] = rows[n].result;
	}
	end_function();
	run_and_expect(wanted, count);
}

static void groups_copies_and_initializers_work(void **state)
{
	uint32_t pair, to_pair, to_private, both, source, copy, value, changed;

	((uint32_t *)bench.out.cpu)[0] = 1;
	begin_module();
	OP(Decorate, A, SpvDecorationOffset, 16);
	OP(DecorationGroup, A);
	OP(GroupMemberDecorate, A, B, 0);
	OP(Decorate, C, SpvDecorationBinding, 1);
	OP(DecorationGroup, C);
	OP(GroupDecorate, C, D);
	declare_types();
	OP(TypeStruct, B, UVEC2);
	OP(TypePointer, E, SpvStorageClassStorageBuffer, B);
	OP(Variable, E, D, SpvStorageClassStorageBuffer);
	OP(TypePointer, to_pair = new_id(), SpvStorageClassStorageBuffer,
	   UVEC2);
	OP(TypePointer, to_private = new_id(), SpvStorageClassPrivate, UVEC2);
	OP(Constant, UINT, F, 7);
	both = VALUE(ConstantComposite, UVEC2, ONE, F);
	source = VALUE(Variable, to_private, SpvStorageClassPrivate, both);
	OP(ConstantNull, UVEC2, G);
	begin_function(MAIN, ENTRY);
	pair = VALUE(InBoundsAccessChain, to_pair, D, ZERO);
	copy = VALUE(CopyObject, to_pair, pair);
	OP(CopyMemory, copy, source);
	value = load(ZERO);
	changed = VALUE(VectorInsertDynamic, UVEC2, G, F, value);
	put(VALUE(CompositeExtract, UINT, changed, 0));
	put(VALUE(VectorExtractDynamic, UINT, changed, value));
	end_function();
	RUN_AND_EXPECT(0, 7, 0, 0, 1, 7);
}

static void the_other_atomics_work(void **state)
{
	uint32_t at;

	begin_module();
	declare_types();
	OP(Constant, UINT, A, 9);
	OP(Constant, UINT, B, SpvMemorySemanticsAcquireReleaseMask);
	begin_function(MAIN, ENTRY);
	at = VALUE(AccessChain, TO_WORD, OUT, ZERO, A);
	OP(AtomicStore, at, ONE, ZERO, A);
	put(VALUE(AtomicIIncrement, UINT, at, ONE, B));
	put(VALUE(AtomicISub, UINT, at, ONE, ZERO, B));
	put(VALUE(AtomicIDecrement, UINT, at, ONE, ZERO));
	put(VALUE(AtomicLoad, UINT, at, ONE, ZERO));
	end_function();
	RUN_AND_EXPECT(9, 10, 2, 1);
}

static void a_number_beats_nan_and_a_split_returns_both_parts(void **state)
{
	uint32_t parts;

	begin_module();
	declare_types();
	OP(Constant, FLOAT, A, NOT_A_NUMBER);
	OP(Constant, FLOAT, B, MINUS_SEVEN);
	OP(Constant, FLOAT, C, TWO);
	OP(TypeStruct, D, FLOAT, UINT);
	begin_function(MAIN, ENTRY);
	put(VALUE(ExtInst, FLOAT, GLSL, GLSLstd450NMin, A, C));
	put(VALUE(ExtInst, FLOAT, GLSL, GLSLstd450NMax, B, A));
	put(VALUE(ExtInst, FLOAT, GLSL, GLSLstd450NClamp, A, B, C));
	parts = VALUE(ExtInst, D, GLSL, GLSLstd450ModfStruct, B);
	put(VALUE(CompositeExtract, UINT, parts, 1));
	end_function();
	RUN_AND_EXPECT(TWO, MINUS_SEVEN, MINUS_SEVEN, MINUS_SEVEN);
}

/* More than the passes keep in registers, and than a kernel could have. */
static void thousands_of_values_live_across_a_branch(void **state)
{
	uint32_t *out = bench.out.cpu, values[2000], sum, is_odd;

	*out = 3;
	begin_module();
	declare_types();
	begin_function(MAIN, ENTRY);
	values[0] = load(ZERO);
	for (size_t n = 1; n < COUNT(values); n++)
		values[n] = VALUE(IMul, UINT, values[n - 1], values[0]);
	is_odd = VALUE(INotEqual, BOOL, values[0], ZERO);
	OP(SelectionMerge, B, 0);
	OP(BranchConditional, is_odd, A, B);
	OP(Label, A);
	put(ONE);
	OP(Branch, B);
	OP(Label, B);
	sum = VALUE(Select, UINT, is_odd, ONE, ZERO);
	for (size_t n = 0; n < COUNT(values); n++)
		sum = VALUE(IAdd, UINT, sum, values[n]);
	OP(Store, VALUE(AccessChain, TO_WORD, OUT, ZERO, ONE), sum);
	end_function();
	sum = 1;
	for (size_t n = 0; n < COUNT(values); n++)
		sum = 3 * sum + 1;
	RUN_AND_EXPECT(1, sum);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(operations_agree_in_constants_and_at_run_time),
		BENCH_TEST(groups_copies_and_initializers_work),
		BENCH_TEST(the_other_atomics_work),
		BENCH_TEST(a_number_beats_nan_and_a_split_returns_both_parts),
		BENCH_TEST(thousands_of_values_live_across_a_branch),
	};

	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
