// SPDX-License-Identifier: MIT
/*
 * Arithmetic on halves, alone or two to a word. The hardware only converts them, so an
 * operation is made on singles and then rounded to a half. A single has more than twice
 * a half's bits, so for sums and products the second rounding changes nothing.
 */
#include "compiler/ptx/lower/lower.h"

#define HALF_BITS 16
#define HALF_SIGN 0x8000
#define HALF_EXPONENT 0x7c00
#define HALF_ONE 0x3c00
#define ROUNDED(mode) (TYCHO_ROUND_##mode << TYCHO_MOD_ROUND_SHIFT)

/* An instruction's type and modifiers. */
struct halves {
	/* .f16, or .b32 for .f16x2. */
	struct ptx_type type;
	unsigned int count;
	bool ftz, sat, relu;
	/* min and max: .NaN, and .xorsign.abs. */
	bool keeps_nan, xors_signs;
};

/* From the bits of each source's half to those of the result's. */
typedef struct operand (*half_operation)(struct lowering *l,
					 const struct halves *h,
					 const struct operand *in);

static struct halves take_halves(struct lowering *l)
{
	struct halves h = { .type = take_type(l, HALF_TYPES) };

	h.count = h.type.bits / HALF_BITS;
	h.ftz = take(l, "ftz");
	return h;
}

static struct operand flushed(struct lowering *l, const struct halves *h,
			      struct operand half)
{
	struct operand is_subnormal;

	if (!h->ftz)
		return half;
	is_subnormal = compute(l, ISETP, IS_EQUAL,
			       compute(l, AND, 0, half, imm(HALF_EXPONENT)),
			       imm(0));
	return compute(l, SEL, 0, compute(l, AND, 0, half, imm(HALF_SIGN)),
		       half, is_subnormal);
}

/* One half of the word, with any bits above it. */
static struct operand element(struct lowering *l, const struct halves *h,
			      struct operand word, unsigned int index)
{
	return flushed(l, h,
		       unpack_element(l, &word, index * HALF_BITS, HALF_BITS));
}

static struct operand widened(struct lowering *l, struct operand half)
{
	return compute(l, H2F, 0, half);
}

struct operand rectified(struct lowering *l, struct operand single)
{
	return compute(l, SEL, 0, imm(0), single,
		       compute(l, FSETP, IS_LESS | IS_EQUAL, single, imm(0)));
}

static struct operand narrowed(struct lowering *l, const struct halves *h,
			       struct operand single)
{
	single = finish_single(l, single, h->sat ? TYCHO_MOD_SAT : 0);
	if (h->relu)
		single = rectified(l, single);
	return flushed(l, h, compute(l, F2H, 0, single));
}

static struct operand apply_to_words(struct lowering *l, const struct halves *h,
				     half_operation operation,
				     const struct operand *words,
				     unsigned int sources)
{
	struct operand in[SOURCES], results[2], word;

	for (unsigned int index = 0; index < h->count; index++) {
		for (unsigned int n = 0; n < sources; n++)
			in[n] = element(l, h, words[n], index);
		results[index] = operation(l, h, in);
	}
	pack_elements(l, results, h->count, HALF_BITS, &word);
	return word;
}

static void apply(struct lowering *l, const struct halves *h,
		  half_operation operation)
{
	unsigned int sources = l->statement->operands.count - 1;
	struct operand words[SOURCES];

	for (unsigned int n = 0; n < sources; n++)
		words[n] = source(l, n + 1, h->type);
	set_result(l, h->type, apply_to_words(l, h, operation, words, sources));
}

static struct halves take_arithmetic(struct lowering *l)
{
	struct halves h = take_halves(l);

	take(l, "rn");
	h.sat = take(l, "sat");
	return h;
}

static struct operand sum(struct lowering *l, const struct halves *h,
			  const struct operand *in)
{
	unsigned int negate = variant(l) == TYCHO_OP_ISUB ? TYCHO_MOD_NEGATE_B :
							    0;

	return narrowed(l, h,
			compute(l, FADD, negate, widened(l, in[0]),
				widened(l, in[1])));
}

void lower_half_add(struct lowering *l)
{
	struct halves h = take_arithmetic(l);

	apply(l, &h, sum);
}

static struct operand product(struct lowering *l, const struct halves *h,
			      const struct operand *in)
{
	return narrowed(l, h,
			compute(l, FMUL, 0, widened(l, in[0]),
				widened(l, in[1])));
}

void lower_half_mul(struct lowering *l)
{
	struct halves h = take_arithmetic(l);

	apply(l, &h, product);
}

/*
 * Here a second rounding could matter. So the single is rounded towards zero, and its
 * last bit is set if any were lost: it then never looks like a tie unless it is one.
 */
static struct operand fused(struct lowering *l, const struct halves *h,
			    const struct operand *in)
{
	struct operand a = widened(l, in[0]), b = widened(l, in[1]);
	struct operand c = widened(l, in[2]);
	struct operand is_inexact = compute(
		l, FSETP, IS_LESS, compute(l, FFMA, ROUNDED(DOWN), a, b, c),
		compute(l, FFMA, ROUNDED(UP), a, b, c));

	return narrowed(
		l, h,
		compute(l, OR, 0, compute(l, FFMA, ROUNDED(ZERO), a, b, c),
			compute(l, SEL, 0, imm(1), imm(0), is_inexact)));
}

void lower_half_fma(struct lowering *l)
{
	struct halves h = take_arithmetic(l);

	h.relu = !h.sat && take(l, "relu");
	apply(l, &h, fused);
}

static struct operand negation(struct lowering *l, const struct halves *h,
			       const struct operand *in)
{
	return compute(l, XOR, 0, in[0], imm(HALF_SIGN));
}

void lower_half_neg(struct lowering *l)
{
	struct halves h = take_halves(l);

	apply(l, &h, negation);
}

static struct operand magnitude(struct lowering *l, const struct halves *h,
				const struct operand *in)
{
	return compute(l, AND, 0, in[0], imm(HALF_SIGN - 1));
}

void lower_half_abs(struct lowering *l)
{
	struct halves h = take_halves(l);

	apply(l, &h, magnitude);
}

static struct operand extreme(struct lowering *l, const struct halves *h,
			      const struct operand *in)
{
	struct operand x[SOURCES] = { 0 }, single, half, signs;

	for (int n = 0; n < 2; n++)
		x[n] = widened(l,
			       h->xors_signs ? magnitude(l, h, &in[n]) : in[n]);
	single = append_operation(
		l, variant(l) == TYCHO_OP_IMIN ? TYCHO_OP_FMIN : TYCHO_OP_FMAX,
		0, x);
	if (h->keeps_nan)
		single = compute(l, SEL, 0, imm(TYCHO_NAN_F32), single,
				 compute(l, FSETP, TYCHO_COMPARE_UNORDERED,
					 x[0], x[1]));
	half = narrowed(l, h, single);
	if (!h->xors_signs)
		return half;
	signs = compute(l, AND, 0, compute(l, XOR, 0, in[0], in[1]),
			imm(HALF_SIGN));
	return compute(l, SEL, 0, half, compute(l, OR, 0, half, signs),
		       compute(l, FSETP, TYCHO_COMPARE_UNORDERED, single,
			       single));
}

void lower_half_extreme(struct lowering *l)
{
	struct halves h = take_halves(l);

	h.keeps_nan = take(l, "NaN");
	h.xors_signs = take(l, "xorsign");
	if (h.xors_signs)
		must_choose(l, "abs");
	apply(l, &h, extreme);
}

static struct operand approximation(struct lowering *l, const struct halves *h,
				    const struct operand *in)
{
	struct operand x = widened(l, in[0]);

	return narrowed(l, h,
			variant(l) == TYCHO_OP_FEX2 ? compute(l, FEX2, 0, x) :
						      hyperbolic_tangent(l, x));
}

/* ex2 and tanh */
void lower_half_approximation(struct lowering *l)
{
	struct halves h = take_halves(l);

	must_choose(l, "approx");
	apply(l, &h, approximation);
}

/* Gives a predicate for each half, and for a lone half its opposite as the second. */
static void compare(struct lowering *l, const struct halves *h,
		    struct operand results[2])
{
	struct operand a = source(l, 1, h->type), b = source(l, 2, h->type);
	unsigned int test = take_comparison(l, TYPE('f', HALF_BITS));

	for (unsigned int n = 0; n < h->count; n++)
		results[n] = compute(l, FSETP, test,
				     widened(l, element(l, h, a, n)),
				     widened(l, element(l, h, b, n)));
	if (h->count == 1)
		results[1] = ir_not(results[0]);
	combine_with_predicate(l, results);
}

void lower_half_setp(struct lowering *l)
{
	struct halves h = take_halves(l);
	struct operand results[2];

	compare(l, &h, results);
	set_predicates(l, results);
}

/* The result, what is compared, or both are halves. */
void lower_half_set(struct lowering *l)
{
	struct ptx_type to = take_type(l, HALF_TYPES " u16 s16 u32 s32");
	bool is_integer = to.kind == 'u' || to.kind == 's';
	struct operand results[2], word;
	struct halves h = { .count = 1 };
	uint32_t yes;

	if (has_modifier(l, HALF_TYPES)) {
		h = take_halves(l);
		compare(l, &h, results);
	} else {
		compare_and_combine(l, results);
	}
	if (h.count == 2 ? to.bits != 32 : to.kind == 'b')
		refuse(l, "the two types do not go together");
	yes = is_integer ? low_mask(to.bits / h.count) : HALF_ONE;
	for (unsigned int n = 0; n < h.count; n++)
		results[n] = compute(l, SEL, 0, imm(yes), imm(0), results[n]);
	pack_elements(l, results, h.count, HALF_BITS, &word);
	set_result(l, to, word);
}

struct operand add_halves(struct lowering *l, struct ptx_type type,
			  struct operand a, struct operand b)
{
	const struct halves h = { type, type.bits / HALF_BITS };

	return apply_to_words(l, &h, sum, (struct operand[]){ a, b }, 2);
}
