// SPDX-License-Identifier: MIT
/* The transcendental functions of GLSL.std.450, to Vulkan's precision. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/lower/lower.h"

static struct operand exponential(struct lowering *l, const struct operand *x)
{
	return emit(l, FEX2, 0, float_multiply(l, x[0], single(M_LOG2E)));
}

static struct operand logarithm(struct lowering *l, const struct operand *x)
{
	return float_multiply(l, emit(l, FLG2, 0, x[0]), single(M_LN2));
}

static struct operand power(struct lowering *l, const struct operand *x)
{
	return emit(l, FEX2, 0,
		    float_multiply(l, emit(l, FLG2, 0, x[0]), x[1]));
}

static struct operand tangent(struct lowering *l, const struct operand *x)
{
	struct operand sine = emit(l, FSIN, 0, x[0]);

	return float_divide(l, sine, emit(l, FCOS, 0, x[0]));
}

static struct operand with_sign_of(struct lowering *l, struct operand positive,
				   struct operand model)
{
	return emit(l, OR, 0, positive, emit(l, AND, 0, model, imm(SIGN_BIT)));
}

/* From 0 to 1, within 2e-8: Abramowitz and Stegun, 4.4.49. */
static struct operand small_arctangent(struct lowering *l, struct operand t)
{
	static const float terms[] = { -0.0161657367F, 0.0429096138F,
				       -0.0752896400F, 0.1065626393F,
				       -0.1420889944F, 0.1999355085F,
				       -0.3333314528F, 1 };
	struct operand square = float_multiply(l, t, t);
	struct operand sum = single(0.0028662257F);

	for (size_t n = 0; n < ARRAY_SIZE(terms); n++)
		sum = emit(l, FFMA, 0, sum, square, single(terms[n]));
	return float_multiply(l, sum, t);
}

static struct operand angle_of(struct lowering *l, struct operand y,
			       struct operand x)
{
	struct operand up = float_abs(l, y), along = float_abs(l, x);
	struct operand is_steep = float_less(l, along, up);
	struct operand less = pick(l, is_steep, along, up);
	struct operand more = pick(l, is_steep, up, along);
	/* Saturating turns the 0 / 0 of the origin into 0. */
	struct operand angle = small_arctangent(
		l, emit(l, FADD, TYCHO_MOD_SAT, float_divide(l, less, more),
			single(0)));

	angle = pick(l, is_steep, float_subtract(l, single(M_PI_2), angle),
		     angle);
	angle = pick(l, float_less(l, x, single(0)),
		     float_subtract(l, single(M_PI), angle), angle);
	return with_sign_of(l, angle, y);
}

/* The cosine for a sine, and the other way round. */
static struct operand other_side(struct lowering *l, struct operand side)
{
	return emit(l, FSQRT, 0,
		    emit(l, FFMA, TYCHO_MOD_NEGATE_A, side, side, single(1)));
}

static struct operand arcsine(struct lowering *l, const struct operand *x)
{
	return angle_of(l, x[0], other_side(l, x[0]));
}

static struct operand arccosine(struct lowering *l, const struct operand *x)
{
	return angle_of(l, other_side(l, x[0]), x[0]);
}

static struct operand arctangent(struct lowering *l, const struct operand *x)
{
	return angle_of(l, x[0], single(1));
}

static struct operand arctangent2(struct lowering *l, const struct operand *x)
{
	return angle_of(l, x[0], x[1]);
}

/* (e^x + sign * e^-x) / 2 */
static struct operand hyperbolic(struct lowering *l, struct operand x,
				 float sign)
{
	struct operand up = exponential(l, &x);

	return emit(l, FFMA, 0, up, single(0.5F),
		    float_divide(l, single(sign / 2), up));
}

static struct operand hyperbolic_sine(struct lowering *l,
				      const struct operand *x)
{
	return with_sign_of(l, hyperbolic(l, float_abs(l, x[0]), -1), x[0]);
}

static struct operand hyperbolic_cosine(struct lowering *l,
					const struct operand *x)
{
	return hyperbolic(l, float_abs(l, x[0]), 1);
}

/* (1 - e) / (1 + e) with e = exp(-2|x|), which cannot overflow. */
static struct operand hyperbolic_ratio(struct lowering *l,
				       const struct operand *x)
{
	struct operand e = emit(l, FEX2, 0,
				float_multiply(l, float_abs(l, x[0]),
					       single(-2 * M_LOG2E)));
	struct operand above = float_subtract(l, single(1), e);

	return with_sign_of(
		l, float_divide(l, above, float_add(l, e, single(1))), x[0]);
}

/* log(x + sqrt(x * x + term)) */
static struct operand area(struct lowering *l, struct operand x, float term)
{
	struct operand sum = float_add(
		l, x, emit(l, FSQRT, 0, emit(l, FFMA, 0, x, x, single(term))));

	return logarithm(l, &sum);
}

static struct operand area_sine(struct lowering *l, const struct operand *x)
{
	return with_sign_of(l, area(l, float_abs(l, x[0]), 1), x[0]);
}

static struct operand area_cosine(struct lowering *l, const struct operand *x)
{
	return area(l, x[0], -1);
}

static struct operand area_tangent(struct lowering *l, const struct operand *x)
{
	struct operand above = float_add(l, single(1), x[0]);
	struct operand ratio =
		float_divide(l, above, float_subtract(l, single(1), x[0]));

	return float_multiply(l, emit(l, FLG2, 0, ratio), single(M_LN2 / 2));
}

static const struct operation functions[] = {
	[GLSLstd450Sin] = ONE_INSTRUCTION(1, FSIN, 0),
	[GLSLstd450Cos] = ONE_INSTRUCTION(1, FCOS, 0),
	[GLSLstd450Tan] = BUILT_BY(1, tangent),
	[GLSLstd450Asin] = BUILT_BY(1, arcsine),
	[GLSLstd450Acos] = BUILT_BY(1, arccosine),
	[GLSLstd450Atan] = BUILT_BY(1, arctangent),
	[GLSLstd450Sinh] = BUILT_BY(1, hyperbolic_sine),
	[GLSLstd450Cosh] = BUILT_BY(1, hyperbolic_cosine),
	[GLSLstd450Tanh] = BUILT_BY(1, hyperbolic_ratio),
	[GLSLstd450Asinh] = BUILT_BY(1, area_sine),
	[GLSLstd450Acosh] = BUILT_BY(1, area_cosine),
	[GLSLstd450Atanh] = BUILT_BY(1, area_tangent),
	[GLSLstd450Atan2] = BUILT_BY(2, arctangent2),
	[GLSLstd450Pow] = BUILT_BY(2, power),
	[GLSLstd450Exp] = BUILT_BY(1, exponential),
	[GLSLstd450Log] = BUILT_BY(1, logarithm),
	[GLSLstd450Exp2] = ONE_INSTRUCTION(1, FEX2, 0),
	[GLSLstd450Log2] = ONE_INSTRUCTION(1, FLG2, 0),
	[GLSLstd450Sqrt] = ONE_INSTRUCTION(1, FSQRT, 0),
	[GLSLstd450InverseSqrt] = ONE_INSTRUCTION(1, FRSQRT, 0),
};

bool lower_transcendental_function(struct lowering *l, uint32_t function)
{
	if (function >= ARRAY_SIZE(functions) || !functions[function].sources)
		return false;
	lower_operation(l, &functions[function]);
	return true;
}
