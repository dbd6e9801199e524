// SPDX-License-Identifier: MIT
/* cvt */
#include "compiler/ptx/lower/lower.h"

#define CVT_TYPES INTEGER_TYPES " f16 " FLOAT_TYPES
#define WHOLE_ROUNDINGS "rni rzi rmi rpi"
#define TOWARDS_ZERO (TYCHO_ROUND_ZERO << TYCHO_MOD_ROUND_SHIFT)

struct conversion {
	struct ptx_type to;
	struct ptx_type from;
	/* As TYCHO_MOD_* bits. */
	unsigned int ftz;
	unsigned int sat;
};

static unsigned int need_rounding(struct lowering *l, const char *choices)
{
	return must_choose(l, choices) << TYCHO_MOD_ROUND_SHIFT;
}

static uint64_t greatest(struct ptx_type type)
{
	return low_mask(type.bits - (type.kind == 's'));
}

static struct operand clamp(struct lowering *l, struct operand a,
			    struct ptx_type from, struct ptx_type to)
{
	if (from.kind == 's' && (to.kind == 'u' || to.bits < from.bits))
		a = compute(l, IMAX, TYCHO_MOD_SIGNED, a,
			    imm(to.kind == 'u' ? 0 : ~greatest(to)));
	if (greatest(to) < greatest(from))
		a = compute(l, IMIN, sign_of(from), a, imm(greatest(to)));
	return a;
}

static struct operand between_integers(struct lowering *l,
				       const struct conversion *c,
				       struct operand a)
{
	if (c->sat)
		a = clamp(l, extended(l, a, c->from), c->from, c->to);
	if (c->to.bits <= c->from.bits)
		return ir_part(a, 0, words_of(c->to));
	return resized(l, a, c->from, words_of(c->to));
}

static struct operand float_to_integer(struct lowering *l,
				       const struct conversion *c,
				       struct operand a)
{
	unsigned int modifiers = need_rounding(l, WHOLE_ROUNDINGS) |
				 sign_of(c->to) | c->ftz;
	struct operand d;

	if (c->to.bits == 64)
		return compute(l, F2L, modifiers, a);
	d = clamp(l, compute(l, F2I, modifiers, a), TYPE(c->to.kind, 32),
		  c->to);
	if (c->from.bits < 64 || c->to.bits == 32)
		return d;
	return compute(l, SEL, 0, imm((low_mask(c->to.bits) + 1) / 2), d,
		       compute(l, DSETP, TYCHO_COMPARE_UNORDERED, a, a));
}

/* Keeps in the last bit whether any were lost, so as to round only once. */
static struct operand round_to_odd(struct lowering *l, struct operand a)
{
	struct operand single = compute(l, D2F, TOWARDS_ZERO, a);
	struct operand inexact =
		compute(l, DSETP, IS_UNEQUAL, compute(l, F2D, 0, single), a);

	return compute(l, OR, 0, single,
		       compute(l, SEL, 0, imm(1), imm(0), inexact));
}

/* From a single, or from a double to a double. */
static struct operand finish_float(struct lowering *l,
				   const struct conversion *c, struct operand a,
				   unsigned int rounding)
{
	if (c->to.bits < 64) {
		a = finish_single(l, a, c->ftz | c->sat);
		return c->to.bits == 16 ? compute(l, F2H, rounding, a) : a;
	}
	if (a.words == 1)
		a = compute(l, F2D, c->ftz, a);
	if (!c->sat)
		return a;
	return compute(l, DMIN, 0, compute(l, DMAX, 0, a, imm(0)),
		       float_constant(c->to, 1));
}

static struct operand integer_to_float(struct lowering *l,
				       const struct conversion *c,
				       struct operand a)
{
	unsigned int rounding = need_rounding(l, ROUNDINGS);
	unsigned int sign = sign_of(c->from);

	a = extended(l, a, c->from);
	if (c->to.bits < 64)
		a = compute(l, I2F, sign | rounding, a);
	else
		a = compute(l, I2D, sign | (a.words == 2 ? rounding : 0), a);
	return finish_float(l, c, a, rounding);
}

static struct operand
between_floats(struct lowering *l, const struct conversion *c, struct operand a)
{
	unsigned int rounding = 0;

	if (c->to.bits == c->from.bits) {
		int whole = choose(l, WHOLE_ROUNDINGS);

		if (whole >= 0)
			a = compute(l, FROUND,
				    whole << TYCHO_MOD_ROUND_SHIFT | c->ftz, a);
	} else if (c->to.bits < c->from.bits) {
		rounding = need_rounding(l, ROUNDINGS);
		if (c->from.bits == 64)
			a = c->to.bits == 16 ? round_to_odd(l, a) :
					       compute(l, D2F, rounding, a);
	}
	return finish_float(l, c, a, rounding);
}

/* To a pair, whose upper half comes first, or with .relu. */
static void singles_to_halves(struct lowering *l)
{
	struct ptx_type to = take_type(l, HALF_TYPES),
			from = take_type(l, "f32");
	unsigned int rounding = need_rounding(l, "rn rz"), count = to.bits / 16;
	bool rectifies = take(l, "relu");
	struct operand halves[2], word;

	expect_operands(l, 1 + count);
	for (unsigned int n = 0; n < count; n++) {
		struct operand a = source(l, count - n, from);

		halves[n] = compute(l, F2H, rounding,
				    rectifies ? rectified(l, a) : a);
	}
	pack_elements(l, halves, count, 16, &word);
	set_result(l, to, word);
}

void lower_cvt(struct lowering *l)
{
	struct conversion c;
	struct operand a;

	if (has_modifier(l, "f16x2 relu")) {
		singles_to_halves(l);
		return;
	}
	expect_operands(l, 2);
	c.to = take_type(l, CVT_TYPES);
	c.from = take_type(l, CVT_TYPES);
	c.ftz = take_ftz(l, c.from) ?: take_ftz(l, c.to);
	c.sat = take(l, "sat") ? TYCHO_MOD_SAT : 0;
	a = read_loosely(l, operand_at(l, 1), c.from);
	if (c.from.kind == 'f' && c.from.bits == 16)
		a = compute(l, H2F, 0, a);
	if (c.from.kind == 'f')
		a = c.to.kind == 'f' ? between_floats(l, &c, a) :
				       float_to_integer(l, &c, a);
	else
		a = c.to.kind == 'f' ? integer_to_float(l, &c, a) :
				       between_integers(l, &c, a);
	write_loosely(l, operand_at(l, 0), c.to, a);
}
