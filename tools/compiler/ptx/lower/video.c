// SPDX-License-Identifier: MIT
/*
 * The video instructions that work on the two or four integers in a word, such as
 * vabsdiff4. The hardware has none, so each element is computed in a word of its own.
 */
#include <string.h>

#include "compiler/ptx/lower/lower.h"

#define VIDEO_TYPES "u32 s32"
#define MAX_ELEMENTS 4

/* The name's last digit says how many share a word. */
static unsigned int element_bits(const struct lowering *l)
{
	const char *name = l->statement->mnemonic->name;

	return name[strlen(name) - 1] == '4' ? 8 : 16;
}

static struct operand operate(struct lowering *l, struct operand a,
			      struct operand b, unsigned int comparison)
{
	struct operand sum;

	switch (variant(l)) {
	case VIDEO_ADD:
		return compute(l, IADD, 0, a, b);
	case VIDEO_SUB:
		return compute(l, ISUB, 0, a, b);
	case VIDEO_MIN:
		return compute(l, IMIN, TYCHO_MOD_SIGNED, a, b);
	case VIDEO_MAX:
		return compute(l, IMAX, TYCHO_MOD_SIGNED, a, b);
	case VIDEO_ABSDIFF:
		return compute(l, IMAX, TYCHO_MOD_SIGNED,
			       compute(l, ISUB, 0, a, b),
			       compute(l, ISUB, 0, b, a));
	case VIDEO_AVERAGE:
		/* A half is rounded away from zero. */
		sum = compute(l, IADD, 0, a, b);
		sum = compute(l, SEL, 0, sum, compute(l, IADD, 0, sum, imm(1)),
			      compute(l, ISETP, IS_LESS | TYCHO_MOD_SIGNED, sum,
				      imm(0)));
		return compute(l, SHR, TYCHO_MOD_SIGNED, sum, imm(1));
	default:
		return compute(l, SEL, 0, imm(1), imm(0),
			       compute(l, ISETP, comparison | TYCHO_MOD_SIGNED,
				       a, b));
	}
}

static struct operand saturated(struct lowering *l, struct operand value,
				struct ptx_type to, unsigned int bits)
{
	uint32_t greatest = low_mask(bits - (to.kind == 's'));

	value = compute(l, IMIN, TYCHO_MOD_SIGNED, value, imm(greatest));
	return compute(l, IMAX, TYCHO_MOD_SIGNED, value,
		       imm(to.kind == 's' ? ~greatest : 0));
}

/* With .add the results are summed with the last operand; otherwise they are packed. */
void lower_video(struct lowering *l)
{
	bool compares = variant(l) == VIDEO_SET;
	struct ptx_type to = compares ? U32 : take_type(l, VIDEO_TYPES);
	struct ptx_type a_type = take_type(l, VIDEO_TYPES);
	struct ptx_type b_type = take_type(l, VIDEO_TYPES);
	unsigned int comparison = compares ? take_comparison(l, TYPE('s', 32)) :
					     0;
	bool sums = take(l, "add"), sat = !sums && !compares && take(l, "sat");
	struct operand a = source(l, 1, U32), b = source(l, 2, U32);
	struct operand d = source(l, 3, U32), results[MAX_ELEMENTS];
	unsigned int bits = element_bits(l), count = 32 / bits;

	for (unsigned int n = 0; n < count; n++) {
		struct operand at = imm((uint64_t)n * bits);

		results[n] = operate(
			l, compute(l, BFE, sign_of(a_type), a, at, imm(bits)),
			compute(l, BFE, sign_of(b_type), b, at, imm(bits)),
			comparison);
		if (sat)
			results[n] = saturated(l, results[n], to, bits);
		if (sums)
			d = compute(l, IADD, 0, d, results[n]);
	}
	if (!sums)
		pack_elements(l, results, count, bits, &d);
	set_result(l, U32, d);
}
