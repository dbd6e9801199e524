// SPDX-License-Identifier: MIT
/* GLSL.std.450, the only extended instruction set: its common functions. */
#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#include "compiler/spirv/lower/lower.h"

#define SIGNED TYCHO_MOD_SIGNED
#define FRACTION_BITS 23
#define EXPONENT_BITS 8
#define EXPONENT_BIAS 127

static struct operand magnitude(struct lowering *l, const struct operand *x)
{
	return float_abs(l, x[0]);
}

static struct operand float_sign(struct lowering *l, const struct operand *x)
{
	struct operand one =
		emit(l, OR, 0, emit(l, AND, 0, x[0], imm(SIGN_BIT)), single(1));

	return pick(l, emit(l, FSETP, IS_UNEQUAL, x[0], single(0)), one,
		    single(0));
}

static struct operand clamp_integer(struct lowering *l, unsigned int sign,
				    struct operand x, struct operand least,
				    struct operand most)
{
	return emit(l, IMIN, sign, emit(l, IMAX, sign, x, least), most);
}

static struct operand integer_sign(struct lowering *l, const struct operand *x)
{
	return clamp_integer(l, SIGNED, x[0], imm(-1), imm(1));
}

static struct operand clamp_unsigned(struct lowering *l,
				     const struct operand *x)
{
	return clamp_integer(l, 0, x[0], x[1], x[2]);
}

static struct operand clamp_signed(struct lowering *l, const struct operand *x)
{
	return clamp_integer(l, SIGNED, x[0], x[1], x[2]);
}

static struct operand saturate(struct lowering *l, struct operand x)
{
	return emit(l, FADD, TYCHO_MOD_SAT, x, single(0));
}

static struct operand clamp_float(struct lowering *l, const struct operand *x)
{
	if (equals_constant(x[1], 0) && equals_constant(x[2], single(1).bits))
		return saturate(l, x[0]);
	return emit(l, FMIN, 0, emit(l, FMAX, 0, x[0], x[1]), x[2]);
}

static struct operand fraction(struct lowering *l, const struct operand *x)
{
	return float_subtract(l, x[0], emit(l, FROUND, ROUND_TO(DOWN), x[0]));
}

static struct operand radians(struct lowering *l, const struct operand *x)
{
	return float_multiply(l, x[0], single(M_PI / 180));
}

static struct operand degrees(struct lowering *l, const struct operand *x)
{
	return float_multiply(l, x[0], single(180 / M_PI));
}

/* In this form, weights of 0 and 1 give the ends exactly. */
static struct operand mix(struct lowering *l, const struct operand *x)
{
	struct operand first =
		float_multiply(l, x[0], float_subtract(l, single(1), x[2]));

	return float_add(l, first, float_multiply(l, x[1], x[2]));
}

static struct operand step(struct lowering *l, const struct operand *x)
{
	return pick(l, float_less(l, x[1], x[0]), single(0), single(1));
}

static struct operand smooth_step(struct lowering *l, const struct operand *x)
{
	struct operand width = float_subtract(l, x[1], x[0]);
	struct operand t = saturate(
		l, float_divide(l, float_subtract(l, x[2], x[0]), width));
	struct operand square = float_multiply(l, t, t);

	return float_multiply(l, square,
			      emit(l, FFMA, 0, t, single(-2), single(3)));
}

static struct operand times_power_of_two(struct lowering *l, struct operand x,
					 struct operand exponent)
{
	return float_multiply(l, x,
			      emit(l, IMAD, 0, exponent,
				   imm(1 << FRACTION_BITS), single(1)));
}

/* In two halves, since the whole power need not fit a single. */
static struct operand load_exponent(struct lowering *l, const struct operand *x)
{
	struct operand exponent = clamp_integer(l, SIGNED, x[1],
						imm(2 - 2 * EXPONENT_BIAS),
						imm(2 * EXPONENT_BIAS));
	struct operand half = emit(l, SHR, SIGNED, exponent, imm(1));
	struct operand partly = times_power_of_two(l, x[0], half);

	return times_power_of_two(l, partly, emit(l, ISUB, 0, exponent, half));
}

/* -1 for 0. */
static struct operand highest_bit(struct lowering *l, const struct operand *x)
{
	return emit(l, ISUB, 0, imm(31), emit(l, CLZ, 0, x[0]));
}

static struct operand lowest_bit(struct lowering *l, const struct operand *x)
{
	struct operand bit =
		emit(l, AND, 0, x[0], emit(l, ISUB, 0, imm(0), x[0]));

	return highest_bit(l, &bit);
}

static struct operand highest_signed_bit(struct lowering *l,
					 const struct operand *x)
{
	struct operand bits =
		emit(l, XOR, 0, x[0], emit(l, SHR, SIGNED, x[0], imm(31)));

	return highest_bit(l, &bits);
}

static const struct operation functions[] = {
	[GLSLstd450Round] = ONE_INSTRUCTION(1, FROUND, 0),
	[GLSLstd450RoundEven] = ONE_INSTRUCTION(1, FROUND, 0),
	[GLSLstd450Trunc] = ONE_INSTRUCTION(1, FROUND, ROUND_TO(ZERO)),
	[GLSLstd450FAbs] = BUILT_BY(1, magnitude),
	[GLSLstd450SAbs] = ONE_INSTRUCTION(1, IABS, 0),
	[GLSLstd450FSign] = BUILT_BY(1, float_sign),
	[GLSLstd450SSign] = BUILT_BY(1, integer_sign),
	[GLSLstd450Floor] = ONE_INSTRUCTION(1, FROUND, ROUND_TO(DOWN)),
	[GLSLstd450Ceil] = ONE_INSTRUCTION(1, FROUND, ROUND_TO(UP)),
	[GLSLstd450Fract] = BUILT_BY(1, fraction),
	[GLSLstd450Radians] = BUILT_BY(1, radians),
	[GLSLstd450Degrees] = BUILT_BY(1, degrees),
	[GLSLstd450FMin] = ONE_INSTRUCTION(2, FMIN, 0),
	[GLSLstd450UMin] = ONE_INSTRUCTION(2, IMIN, 0),
	[GLSLstd450SMin] = ONE_INSTRUCTION(2, IMIN, SIGNED),
	[GLSLstd450FMax] = ONE_INSTRUCTION(2, FMAX, 0),
	[GLSLstd450UMax] = ONE_INSTRUCTION(2, IMAX, 0),
	[GLSLstd450SMax] = ONE_INSTRUCTION(2, IMAX, SIGNED),
	[GLSLstd450FClamp] = BUILT_BY(3, clamp_float),
	[GLSLstd450UClamp] = BUILT_BY(3, clamp_unsigned),
	[GLSLstd450SClamp] = BUILT_BY(3, clamp_signed),
	[GLSLstd450FMix] = BUILT_BY(3, mix),
	[GLSLstd450Step] = BUILT_BY(2, step),
	[GLSLstd450SmoothStep] = BUILT_BY(3, smooth_step),
	[GLSLstd450Fma] = ONE_INSTRUCTION(3, FFMA, 0),
	[GLSLstd450Ldexp] = BUILT_BY(2, load_exponent),
	[GLSLstd450FindILsb] = BUILT_BY(1, lowest_bit),
	[GLSLstd450FindSMsb] = BUILT_BY(1, highest_signed_bit),
	[GLSLstd450FindUMsb] = BUILT_BY(1, highest_bit),
	[GLSLstd450NMin] = ONE_INSTRUCTION(2, FMIN, 0),
	[GLSLstd450NMax] = ONE_INSTRUCTION(2, FMAX, 0),
	[GLSLstd450NClamp] = BUILT_BY(3, clamp_float),
};

/* A subnormal counts as zero, which Vulkan allows. */
static struct operand split_exponent(struct lowering *l, struct operand x,
				     struct operand *exponent)
{
	struct operand field =
		emit(l, BFE, 0, x, imm(FRACTION_BITS), imm(EXPONENT_BITS));
	struct operand is_normal = as_predicate(l, field);
	struct operand scaled = emit(l, BFI, 0, imm(EXPONENT_BIAS - 1), x,
				     imm(EXPONENT_BITS << 8 | FRACTION_BITS));

	*exponent = pick(l, is_normal,
			 emit(l, ISUB, 0, field, imm(EXPONENT_BIAS - 1)),
			 imm(0));
	return pick(l, is_normal, scaled, emit(l, AND, 0, x, imm(SIGN_BIT)));
}

static struct operand split_fraction(struct lowering *l, struct operand x,
				     struct operand *whole)
{
	*whole = emit(l, FROUND, ROUND_TO(ZERO), x);
	return float_subtract(l, x, *whole);
}

/* Modf and Frexp store their second result, and their twins return both. */
static void lower_split(struct lowering *l, uint32_t function)
{
	struct spirv_module *m = l->module;
	const struct spirv_value *x = spirv_data(m, 0);
	uint32_t count = x->type->words;
	struct operand *words = spirv_new_words(m, 2 * count);
	const struct spirv_pointer *p;

	for (uint32_t n = 0; n < count; n++)
		words[n] = function >= GLSLstd450Frexp ?
				   split_exponent(l, x->words[n],
						  &words[count + n]) :
				   split_fraction(l, x->words[n],
						  &words[count + n]);
	if (function == GLSLstd450ModfStruct ||
	    function == GLSLstd450FrexpStruct) {
		spirv_define_as(m, words, 2 * count);
		return;
	}
	p = spirv_pointer(m, 1);
	if (!p->type->is_data || p->type->words != count)
		spirv_fail(m, "%%%u does not point to %u components",
			   m->now.operands[1], count);
	store_words(l, p, words + count);
	spirv_define_as(m, words, count);
}

void lower_extended(struct lowering *l)
{
	struct spirv_module *m = l->module;
	uint32_t function = spirv_literal(m, 1);

	if (spirv_id(m, m->now.operands[0])->opcode != SpvOpExtInstImport)
		spirv_fail(m, "%%%u is not an instruction set",
			   m->now.operands[0]);
	m->now.operands += 2;
	m->now.count -= 2;
	if (function < ARRAY_SIZE(functions) && functions[function].sources)
		lower_operation(l, &functions[function]);
	else if (function == GLSLstd450Modf ||
		 function == GLSLstd450ModfStruct ||
		 function == GLSLstd450Frexp ||
		 function == GLSLstd450FrexpStruct)
		lower_split(l, function);
	else if (!lower_transcendental_function(l, function) &&
		 !lower_geometric(l, function) && !lower_packing(l, function))
		spirv_lack(m, "%s (%u) is not supported",
			   spirv_glsl_name(function), function);
}
