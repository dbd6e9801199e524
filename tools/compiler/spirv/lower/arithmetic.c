// SPDX-License-Identifier: MIT
/*
 * The core's operations on each component. A multiplication and an addition that are
 * two instructions are never fused, so Invariant and NoContraction ask nothing here.
 */
#include "compiler/spirv/lower/lower.h"

#define SIGNED TYCHO_MOD_SIGNED
#define UNORDERED TYCHO_COMPARE_UNORDERED
/* For shfl: segments of four lanes, and the last lane of one. */
#define WITHIN_QUAD (0x1c << 8 | 3)

static struct operand negate(struct lowering *l, const struct operand *x)
{
	return emit(l, ISUB, 0, imm(0), x[0]);
}

static struct operand flip_sign(struct lowering *l, const struct operand *x)
{
	return float_negate(l, x[0]);
}

static struct operand flip_bits(struct lowering *l, const struct operand *x)
{
	return emit(l, XOR, 0, x[0], imm(~0U));
}

/* It has the divisor's sign. */
static struct operand modulo(struct lowering *l, const struct operand *x)
{
	struct operand rest = emit(l, IREM, SIGNED, x[0], x[1]);
	struct operand signs_differ = emit(l, ISETP, SIGNED | IS_LESS,
					   emit(l, XOR, 0, rest, x[1]), imm(0));

	return pick(l, emit(l, PAND, 0, signs_differ, rest),
		    emit(l, IADD, 0, rest, x[1]), rest);
}

static struct operand float_rest(struct lowering *l, const struct operand *x,
				 unsigned int rounding)
{
	struct operand times =
		emit(l, FROUND, rounding, float_divide(l, x[0], x[1]));

	return float_subtract(l, x[0], float_multiply(l, x[1], times));
}

static struct operand float_remainder(struct lowering *l,
				      const struct operand *x)
{
	return float_rest(l, x, ROUND_TO(ZERO));
}

static struct operand float_modulo(struct lowering *l, const struct operand *x)
{
	return float_rest(l, x, ROUND_TO(DOWN));
}

static struct operand quantize(struct lowering *l, const struct operand *x)
{
	struct operand half = emit(l, H2F, 0, emit(l, F2H, 0, x[0]));

	return pick(l, float_less(l, float_abs(l, half), single(0x1p-14F)),
		    emit(l, AND, 0, half, imm(SIGN_BIT)), half);
}

static struct operand is_nan(struct lowering *l, const struct operand *x)
{
	return emit(l, FSETP, UNORDERED, x[0], x[0]);
}

static struct operand is_infinite(struct lowering *l, const struct operand *x)
{
	return emit(l, FSETP, IS_EQUAL, float_abs(l, x[0]),
		    single(__builtin_inff()));
}

static struct operand logical_not(struct lowering *l, const struct operand *x)
{
	return ir_not(as_predicate(l, x[0]));
}

static struct operand logical_equal(struct lowering *l, const struct operand *x)
{
	return ir_not(emit(l, PXOR, 0, x[0], x[1]));
}

static struct operand choose_one(struct lowering *l, const struct operand *x)
{
	return pick(l, x[0], x[1], x[2]);
}

static struct operand insert_field(struct lowering *l, const struct operand *x)
{
	return emit(l, BFI, 0, x[1], x[0],
		    emit(l, IMAD, 0, x[3], imm(1 << 8), x[2]));
}

/* The step is 1 to the pixel on the right, and 2 to the one below. */
static struct operand difference(struct lowering *l, struct operand value,
				 unsigned int step, bool is_fine)
{
	struct operand first = imm(0), second = imm(step);

	require_stage(l, SPIRV_FRAGMENT);
	if (is_fine) {
		first = emit(l, AND, 0, l->lane, imm(~step));
		second = emit(l, OR, 0, l->lane, imm(step));
	}
	first = emit(l, SHFL, TYCHO_SHUFFLE_INDEX, value, first,
		     imm(WITHIN_QUAD));
	second = emit(l, SHFL, TYCHO_SHUFFLE_INDEX, value, second,
		      imm(WITHIN_QUAD));
	return float_subtract(l, second, first);
}

/* The opcodes run x, y and width: first plain, then fine, then coarse. */
static struct operand derivative(struct lowering *l, const struct operand *x)
{
	unsigned int which = l->module->now.opcode - SpvOpDPdx;
	bool is_fine = which < 6;
	struct operand across;

	if (which % 3 < 2)
		return difference(l, x[0], 1 + which % 3, is_fine);
	across = float_abs(l, difference(l, x[0], 1, is_fine));
	return float_add(l, across,
			 float_abs(l, difference(l, x[0], 2, is_fine)));
}

#define COMPARISON(name, outcomes)                               \
	[SpvOpFOrd##name] = ONE_INSTRUCTION(2, FSETP, outcomes), \
	[SpvOpFUnord##name] =                                    \
		ONE_INSTRUCTION(2, FSETP, UNORDERED | (outcomes))
#define ORDERING(name, outcomes)                                      \
	COMPARISON(name, outcomes),                                   \
		[SpvOpU##name] = ONE_INSTRUCTION(2, ISETP, outcomes), \
		[SpvOpS##name] =                                      \
			ONE_INSTRUCTION(2, ISETP, SIGNED | (outcomes))

static const struct operation operations[] = {
	[SpvOpConvertFToU] = ONE_INSTRUCTION(1, F2I, ROUND_TO(ZERO)),
	[SpvOpConvertFToS] = ONE_INSTRUCTION(1, F2I, ROUND_TO(ZERO) | SIGNED),
	[SpvOpConvertSToF] = ONE_INSTRUCTION(1, I2F, SIGNED),
	[SpvOpConvertUToF] = ONE_INSTRUCTION(1, I2F, 0),
	[SpvOpQuantizeToF16] = BUILT_BY(1, quantize),
	[SpvOpSNegate] = BUILT_BY(1, negate),
	[SpvOpFNegate] = BUILT_BY(1, flip_sign),
	[SpvOpIAdd] = ONE_INSTRUCTION(2, IADD, 0),
	[SpvOpFAdd] = ONE_INSTRUCTION(2, FADD, 0),
	[SpvOpISub] = ONE_INSTRUCTION(2, ISUB, 0),
	[SpvOpFSub] = ONE_INSTRUCTION(2, FADD, TYCHO_MOD_NEGATE_B),
	[SpvOpIMul] = ONE_INSTRUCTION(2, IMUL, 0),
	[SpvOpFMul] = ONE_INSTRUCTION(2, FMUL, 0),
	[SpvOpUDiv] = ONE_INSTRUCTION(2, IDIV, 0),
	[SpvOpSDiv] = ONE_INSTRUCTION(2, IDIV, SIGNED),
	[SpvOpFDiv] = ONE_INSTRUCTION(2, FDIV, 0),
	[SpvOpUMod] = ONE_INSTRUCTION(2, IREM, 0),
	[SpvOpSRem] = ONE_INSTRUCTION(2, IREM, SIGNED),
	[SpvOpSMod] = BUILT_BY(2, modulo),
	[SpvOpFRem] = BUILT_BY(2, float_remainder),
	[SpvOpFMod] = BUILT_BY(2, float_modulo),
	[SpvOpVectorTimesScalar] = { 2, TYCHO_OP_FMUL, .scalars = 1 << 1 },
	[SpvOpMatrixTimesScalar] = { 2, TYCHO_OP_FMUL, .scalars = 1 << 1 },
	[SpvOpIsNan] = BUILT_BY(1, is_nan),
	[SpvOpIsInf] = BUILT_BY(1, is_infinite),
	[SpvOpLogicalEqual] = BUILT_BY(2, logical_equal),
	[SpvOpLogicalNotEqual] = ONE_INSTRUCTION(2, PXOR, 0),
	[SpvOpLogicalOr] = ONE_INSTRUCTION(2, POR, 0),
	[SpvOpLogicalAnd] = ONE_INSTRUCTION(2, PAND, 0),
	[SpvOpLogicalNot] = BUILT_BY(1, logical_not),
	[SpvOpSelect] = { 3, .build = choose_one, .scalars = 1 << 0 },
	[SpvOpIEqual] = ONE_INSTRUCTION(2, ISETP, IS_EQUAL),
	[SpvOpINotEqual] = ONE_INSTRUCTION(2, ISETP, IS_UNEQUAL),
	COMPARISON(Equal, IS_EQUAL),
	COMPARISON(NotEqual, IS_UNEQUAL),
	ORDERING(LessThan, IS_LESS),
	ORDERING(GreaterThan, IS_GREATER),
	ORDERING(LessThanEqual, IS_LESS | IS_EQUAL),
	ORDERING(GreaterThanEqual, IS_GREATER | IS_EQUAL),
	[SpvOpShiftRightLogical] = ONE_INSTRUCTION(2, SHR, 0),
	[SpvOpShiftRightArithmetic] = ONE_INSTRUCTION(2, SHR, SIGNED),
	[SpvOpShiftLeftLogical] = ONE_INSTRUCTION(2, SHL, 0),
	[SpvOpBitwiseOr] = ONE_INSTRUCTION(2, OR, 0),
	[SpvOpBitwiseXor] = ONE_INSTRUCTION(2, XOR, 0),
	[SpvOpBitwiseAnd] = ONE_INSTRUCTION(2, AND, 0),
	[SpvOpNot] = BUILT_BY(1, flip_bits),
	[SpvOpBitFieldInsert] = { 4, .build = insert_field, .scalars = 3 << 2 },
	[SpvOpBitFieldSExtract] = { 3, TYCHO_OP_BFE, SIGNED,
				    .scalars = 3 << 1 },
	[SpvOpBitFieldUExtract] = { 3, TYCHO_OP_BFE, .scalars = 3 << 1 },
	[SpvOpBitReverse] = ONE_INSTRUCTION(1, BREV, 0),
	[SpvOpBitCount] = ONE_INSTRUCTION(1, POPC, 0),
	[SpvOpDPdx... SpvOpFwidthCoarse] = BUILT_BY(1, derivative),
};

/* Constants are folded at once, so that an index made of them is known. */
static struct operand apply(struct lowering *l,
			    const struct operation *operation,
			    const struct operand *x)
{
	unsigned int known = 0;
	uint32_t bits;

	while (is_constant(x[known]))
		known++;
	if (known == operation->sources &&
	    spirv_fold(l->module->now.opcode, x, &bits))
		return imm(bits);
	if (operation->build)
		return operation->build(l, x);
	return emit_operation(l, operation->opcode, operation->modifiers, x);
}

void lower_operation(struct lowering *l, const struct operation *operation)
{
	struct spirv_module *m = l->module;
	const struct operand *inputs[MAX_OPERATION_SOURCES];
	struct operand x[MAX_OPERATION_SOURCES + 1] = { 0 }, *results;
	uint32_t count = spirv_result_type(m)->words;
	unsigned int sources = operation->sources, scalars = 0;

	for (unsigned int s = 0; s < sources; s++) {
		if (operation->scalars >> s & 1 &&
		    spirv_data(m, s)->type->words == 1)
			scalars |= 1U << s;
		inputs[s] = spirv_words(m, s, scalars >> s & 1 ? 1 : count);
	}
	results = spirv_define_words(m);
	for (uint32_t n = 0; n < count; n++) {
		for (unsigned int s = 0; s < sources; s++)
			x[s] = inputs[s][scalars >> s & 1 ? 0 : n];
		results[n] = apply(l, operation, x);
	}
}

/* The result is a structure of the low words and the high ones. */
static void lower_double_width(struct lowering *l)
{
	struct spirv_module *m = l->module;
	SpvOp opcode = m->now.opcode;
	uint32_t count = spirv_data(m, 0)->type->words;
	const struct operand *a = spirv_words(m, 0, count);
	const struct operand *b = spirv_words(m, 1, count);
	struct operand *lows = spirv_new_words(m, 2 * count);
	struct operand *highs = lows + count;

	for (uint32_t n = 0; n < count; n++) {
		if (opcode == SpvOpIAddCarry) {
			lows[n] = emit(l, IADD, 0, a[n], b[n]);
			highs[n] = emit(l, ISETP, IS_LESS, lows[n], a[n]);
		} else if (opcode == SpvOpISubBorrow) {
			lows[n] = emit(l, ISUB, 0, a[n], b[n]);
			highs[n] = emit(l, ISETP, IS_LESS, a[n], b[n]);
		} else {
			lows[n] = emit(l, IMUL, 0, a[n], b[n]);
			highs[n] =
				emit(l, IMULHI,
				     opcode == SpvOpSMulExtended ? SIGNED : 0,
				     a[n], b[n]);
		}
	}
	spirv_define_as(m, lows, 2 * count);
}

static void lower_any_or_all(struct lowering *l)
{
	const struct spirv_value *vector = spirv_data(l->module, 0);
	bool wants_all = l->module->now.opcode == SpvOpAll;
	struct operand result = imm(wants_all);

	for (uint32_t n = 0; n < vector->type->words; n++)
		result = wants_all ?
				 emit(l, PAND, 0, vector->words[n], result) :
				 emit(l, POR, 0, vector->words[n], result);
	spirv_define_as(l->module, &result, 1);
}

static void lower_dynamic_component(struct lowering *l)
{
	struct spirv_module *m = l->module;
	bool inserts = m->now.opcode == SpvOpVectorInsertDynamic;
	const struct spirv_value *vector = spirv_data(m, 0);
	struct operand scalar = inserts ? *spirv_words(m, 1, 1) : imm(0);
	struct operand index = *spirv_words(m, 1 + inserts, 1);
	uint32_t count = vector->type->words;
	struct operand *words = spirv_new_words(m, count);

	for (uint32_t n = 0; n < count; n++) {
		struct operand is_it = emit(l, ISETP, IS_EQUAL, index, imm(n));

		if (inserts)
			words[n] = pick(l, is_it, scalar, vector->words[n]);
		else
			scalar = pick(l, is_it, vector->words[n], scalar);
	}
	spirv_define_as(m, inserts ? words : &scalar, inserts ? count : 1);
}

bool lower_arithmetic(struct lowering *l)
{
	SpvOp opcode = l->module->now.opcode;

	if (opcode < ARRAY_SIZE(operations) && operations[opcode].sources)
		lower_operation(l, &operations[opcode]);
	else if (opcode >= SpvOpIAddCarry && opcode <= SpvOpSMulExtended)
		lower_double_width(l);
	else if (opcode == SpvOpAny || opcode == SpvOpAll)
		lower_any_or_all(l);
	else if (opcode == SpvOpVectorExtractDynamic ||
		 opcode == SpvOpVectorInsertDynamic)
		lower_dynamic_component(l);
	else
		return false;
	return true;
}
