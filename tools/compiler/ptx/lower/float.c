// SPDX-License-Identifier: MIT
/* Floating-point arithmetic. The approximate forms get exact results. */
#include <math.h>
#include <string.h>

#include "compiler/ptx/lower/lower.h"

struct operand float_constant(struct ptx_type type, float value)
{
	double wide = value;
	uint64_t bits = 0;

	if (type.bits == 64)
		memcpy(&bits, &wide, sizeof(wide));
	else
		memcpy(&bits, &value, sizeof(value));
	return ir_constant(words_of(type), bits);
}

struct operand finish_single(struct lowering *l, struct operand value,
			     unsigned int modifiers)
{
	if (!modifiers)
		return value;
	return compute(l, FMUL, modifiers, value,
		       float_constant(TYPE('f', 32), 1));
}

static unsigned int take_rounding(struct lowering *l)
{
	int rounding = choose(l, ROUNDINGS);

	return rounding < 0 ? 0 : rounding << TYCHO_MOD_ROUND_SHIFT;
}

static void apply(struct lowering *l, struct ptx_type type, unsigned int opcode,
		  unsigned int modifiers)
{
	struct operand sources[SOURCES] = { 0 };

	for (uint32_t n = 1; n < l->statement->operands.count; n++)
		sources[n - 1] = source(l, n, type);
	set_result(l, type,
		   append_operation(l, opcode, modifiers | take_ftz(l, type),
				    sources));
}

static void arithmetic(struct lowering *l, unsigned int opcode,
		       unsigned int modifiers)
{
	struct ptx_type type = take_type(l, FLOAT_TYPES);

	apply(l, type, opcode,
	      modifiers | take_rounding(l) | take_sat(l, type));
}

void lower_float_add(struct lowering *l)
{
	arithmetic(l, TYCHO_OP_FADD,
		   variant(l) == TYCHO_OP_ISUB ? TYCHO_MOD_NEGATE_B : 0);
}

void lower_float_mul(struct lowering *l)
{
	arithmetic(l, TYCHO_OP_FMUL, 0);
}

void lower_fma(struct lowering *l)
{
	arithmetic(l, TYCHO_OP_FFMA, 0);
}

void lower_sqrt(struct lowering *l)
{
	struct ptx_type type = take_type(l, FLOAT_TYPES);

	apply(l, type, TYCHO_OP_FSQRT,
	      take(l, "approx") ? 0 : take_rounding(l));
}

void lower_float_extreme(struct lowering *l)
{
	apply(l, take_type(l, FLOAT_TYPES),
	      variant(l) == TYCHO_OP_IMIN ? TYCHO_OP_FMIN : TYCHO_OP_FMAX, 0);
}

/* sin, cos, ex2 and lg2 */
void lower_transcendental(struct lowering *l)
{
	take(l, "approx");
	apply(l, take_type(l, "f32"), variant(l), 0);
}

static struct operand sign_bit(struct ptx_type type)
{
	return imm(1ULL << (type.bits - 1));
}

static struct operand magnitude(struct lowering *l, struct operand a,
				struct ptx_type type)
{
	return compute(l, AND, 0, a, imm(low_mask(type.bits - 1)));
}

/* 1 - 2 / (e^2x + 1). Near 0 that would cancel, and x itself is closer. */
struct operand hyperbolic_tangent(struct lowering *l, struct operand single)
{
	const struct ptx_type type = TYPE('f', 32);
	struct operand one = float_constant(type, 1);
	struct operand power =
		compute(l, FEX2, 0,
			compute(l, FMUL, 0, single,
				float_constant(type, (float)(2 * M_LOG2E))));
	struct operand rest = compute(l, FDIV, 0, float_constant(type, -2),
				      compute(l, FADD, 0, power, one));

	return compute(l, SEL, 0, single, compute(l, FADD, 0, rest, one),
		       compute(l, FSETP, IS_LESS, magnitude(l, single, type),
			       float_constant(type, 0x1p-7F)));
}

void lower_tanh(struct lowering *l)
{
	struct ptx_type type = take_type(l, "f32");

	must_choose(l, "approx");
	set_result(l, type, hyperbolic_tangent(l, source(l, 1, type)));
}

/* div.approx multiplies by a reciprocal, which is 0 where it is subnormal. */
static void divide_approximately(struct lowering *l, struct ptx_type type)
{
	struct operand b = source(l, 2, type);
	struct operand is_huge = compute(l, FSETP, IS_GREATER,
					 magnitude(l, b, type),
					 float_constant(type, 0x1p126F));
	struct operand infinity =
		compute(l, FMUL, 0, b, float_constant(type, 4));

	set_result(l, type,
		   compute(l, FDIV, take_ftz(l, type), source(l, 1, type),
			   compute(l, SEL, 0, infinity, b, is_huge)));
}

void lower_float_div(struct lowering *l)
{
	struct ptx_type type = take_type(l, FLOAT_TYPES);

	if (type.bits == 32 && take(l, "approx"))
		divide_approximately(l, type);
	else
		apply(l, type, TYCHO_OP_FDIV,
		      type.bits == 32 && take(l, "full") ? 0 :
							   take_rounding(l));
}

static struct operand flush_double(struct lowering *l, struct operand a)
{
	struct operand exponent = compute(l, BFE, 0, high(a), imm(20), imm(11));
	struct operand zero = compute(l, AND, 0, a, sign_bit(U64));

	return compute(l, SEL, 0, zero, a,
		       compute(l, ISETP, IS_EQUAL, exponent, imm(0)));
}

/* rcp, or with the variant rsqrt. */
void lower_reciprocal(struct lowering *l)
{
	struct ptx_type type = take_type(l, FLOAT_TYPES);
	bool approximate = take(l, "approx") || variant(l);
	bool flush = type.bits == 64 && take(l, "ftz");
	unsigned int modifiers = take_ftz(l, type) |
				 (approximate ? 0 : take_rounding(l));
	struct operand a = source(l, 1, type);

	if (variant(l) && type.bits == 32) {
		set_result(l, type, compute(l, FRSQRT, modifiers, a));
		return;
	}
	if (flush)
		a = flush_double(l, a);
	if (variant(l))
		a = compute(l, DSQRT, 0, a);
	a = compute(l, FDIV, modifiers, float_constant(type, 1), a);
	set_result(l, type, flush ? flush_double(l, a) : a);
}

static struct operand flushed_source(struct lowering *l, struct ptx_type type)
{
	return finish_single(l, source(l, 1, type), take_ftz(l, type));
}

void lower_float_neg(struct lowering *l)
{
	struct ptx_type type = take_type(l, FLOAT_TYPES);

	set_result(l, type,
		   compute(l, XOR, 0, flushed_source(l, type), sign_bit(type)));
}

void lower_float_abs(struct lowering *l)
{
	struct ptx_type type = take_type(l, FLOAT_TYPES);

	set_result(l, type, magnitude(l, flushed_source(l, type), type));
}

void lower_copysign(struct lowering *l)
{
	struct ptx_type type = take_type(l, FLOAT_TYPES);
	struct operand sign =
		compute(l, AND, 0, source(l, 1, type), sign_bit(type));

	set_result(l, type,
		   compute(l, OR, 0, magnitude(l, source(l, 2, type), type),
			   sign));
}
