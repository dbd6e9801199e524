// SPDX-License-Identifier: MIT
/* Arithmetic in single precision. */
#include <fenv.h>

#include "emulator/execute/floating.h"

#define NEGATIONS (TYCHO_MOD_NEGATE_A | TYCHO_MOD_NEGATE_B | TYCHO_MOD_NEGATE_C)
/* Subtraction is common enough for a third. */
#define NEGATING_OP(name, expression) \
	SINGLE_OP(name, expression)   \
	SINGLE_VERSION(name##_negated, op->modifiers &NEGATIONS, expression)

#define A chunk_in(LO(a), flags, 0)
#define B chunk_in(LO(b), flags, 1)
#define C chunk_in(LO(c), flags, 2)

/* Equal values have equal bits, but for the two zeros. */
FORCE_INLINE f32v extreme(f32v a, f32v b, bool least)
{
	u32v x = (u32v)a, y = (u32v)b;
	s32v b_is_nan = (y & ~SIGN_BIT) > F32_EXPONENT;

	return (f32v)pick(a == b, least ? x | y : x & y,
			  pick((least ? a < b : a > b) | b_is_nan, x, y));
}

NEGATING_OP(fadd_32, A + B)
NEGATING_OP(fmul_32, (A) * (B))
NEGATING_OP(ffma_32, fused_multiply_add(A, B, C))
SINGLE_OP(fdiv_32, A / B)
SINGLE_OP(fsqrt_32, square_root(A))
SINGLE_OP(fmin_32, extreme(A, B, true))
SINGLE_OP(fmax_32, extreme(A, B, false))
SINGLE_VERSION(fround, op->modifiers, round_singles(A, rounding_of(op)))

static const struct handlers host_rounded[TYCHO_OP_COUNT] = {
	[TYCHO_OP_FADD] = { fadd_32, fadd_32_modified },
	[TYCHO_OP_FMUL] = { fmul_32, fmul_32_modified },
	[TYCHO_OP_FFMA] = { ffma_32, ffma_32_modified },
	[TYCHO_OP_FDIV] = { fdiv_32, fdiv_32_modified },
	[TYCHO_OP_FSQRT] = { fsqrt_32, fsqrt_32_modified },
};

static const op_handler negated[TYCHO_OP_COUNT] = {
	[TYCHO_OP_FADD] = fadd_32_negated,
	[TYCHO_OP_FMUL] = fmul_32_negated,
	[TYCHO_OP_FFMA] = ffma_32_negated,
};

static const struct handlers others[TYCHO_OP_COUNT] = {
	[TYCHO_OP_FMIN] = { fmin_32, fmin_32_modified },
	[TYCHO_OP_FMAX] = { fmax_32, fmax_32_modified },
	[TYCHO_OP_FROUND] = { fround },
};

/* The indirect call keeps the compiler from moving work past fesetround(). */
GANG_HANDLER(with_rounding)
{
	static const int host_modes[] = {
		[TYCHO_ROUND_ZERO] = FE_TOWARDZERO,
		[TYCHO_ROUND_DOWN] = FE_DOWNWARD,
		[TYCHO_ROUND_UP] = FE_UPWARD,
	};

	leave_vector_code();
	fesetround(host_modes[rounding_of(op)]);
	first = op->unrounded(op, gang, first, end);
	leave_vector_code();
	fesetround(FE_TONEAREST);
	return first;
}

op_handler ON_PATH(round_on_host)(struct op *op, op_handler handler)
{
	op->unrounded = handler;
	return handler && rounding_of(op) ? with_rounding : handler;
}

op_handler ON_PATH(choose_float)(enum tycho_opcode opcode, struct op *op)
{
	if (negated[opcode] && op->modifiers && !(op->modifiers & ~NEGATIONS))
		return negated[opcode];
	return ON_PATH(round_on_host)(op, choose_from(&host_rounded[opcode], op)) ?:
		       choose_from(&others[opcode], op);
}
