// SPDX-License-Identifier: MIT
/* Conversions between integers, halves, singles and doubles. */
#include "emulator/execute/half.h"

FORCE_INLINE f32v signed_to_singles(u32v value)
{
	return __builtin_convertvector((s32v)value, f32v);
}

/* Both terms are exact, so only the sum is rounded. */
FORCE_INLINE f32v unsigned_to_singles(u32v value)
{
	return signed_to_singles(value >> 16) * 0x1p16F +
	       signed_to_singles(value & UINT16_MAX);
}

FORCE_INLINE u32v singles_to_words(f32v value, const struct op *op)
{
	float least = is_signed(op) ? -0x1p31F : 0, past_most = least + 0x1p32F;
	f32v whole = round_singles(value, rounding_of(op));
	s32v fits = (whole >= least) & (whole < past_most);
	s32v is_high = fits & (whole >= 0x1p31F);
	f32v low = (f32v)((s32v)whole & fits) -
		   (f32v)((s32v)((f32v){} + 0x1p31F) & is_high);
	uint32_t bias = is_signed(op) ? SIGN_BIT : 0;

	return (u32v) __builtin_convertvector(low, s32v) |
	       ((u32v)is_high & SIGN_BIT) | ((u32v)(whole < least) & bias) |
	       ((u32v)(whole >= past_most) & ~bias);
}

FORCE_INLINE f64v doubles_to_words(f64v value, const struct op *op)
{
	f64v least = (f64v){} + (is_signed(op) ? INT32_MIN : 0);
	f64v most = least + UINT32_MAX;
	f64v whole = round_doubles(value, rounding_of(op));

	whole = pick_doubles(whole < least, least, whole);
	whole = pick_doubles(whole > most, most, whole);
	return pick_doubles(whole >= least, whole, (f64v){} + INT32_MIN) +
	       ROUNDER;
}

#define SINGLES chunk_in(LO(a), op->modifiers &TYCHO_MOD_FTZ, 0)

VECTOR_OP(i2f,
	  is_signed(op) ? signed_to_singles(LO(a)) : unsigned_to_singles(LO(a)))
VECTOR_OP(f2i, singles_to_words(SINGLES, op))
PAIR_OP(i2d, 2,
	is_signed(op) ? unsigned_to_doubles(LO(a) ^ SIGN_BIT, odd) - 0x1p31 :
			unsigned_to_doubles(LO(a), odd))
PAIR_OP(d2i, 1, doubles_to_words((f64v)PAIR(a), op))
PAIR_OP(f2d, 2, doubles_out(singles_to_doubles(SINGLES, odd)))
SINGLE_VERSION(d2f, op->modifiers,
	       doubles_to_singles((f64v)joined(LO(a), HI(a), false),
				  (f64v)joined(LO(a), HI(a), true)))

/* The rest are rare, and go lane by lane. */
FORCE_INLINE uint32_t single_out(float value)
{
	uint32_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return isnan(value) ? TYCHO_NAN_F32 : bits;
}

FORCE_INLINE uint64_t double_out(double value)
{
	uint64_t bits;

	memcpy(&bits, &value, sizeof(bits));
	return isnan(value) ? TYCHO_NAN_F64 : bits;
}

FORCE_INLINE double single_in(uint32_t bits, const struct op *op)
{
	bool flush = op->modifiers & TYCHO_MOD_FTZ && !(bits & F32_EXPONENT);

	return as_float(flush ? bits & SIGN_BIT : bits);
}

static uint64_t to_integer(double value, const struct op *op)
{
	uint64_t most = low_bits(64 - is_signed(op));
	double past_most = 2 * (double)((most >> 1) + 1);

	if (isnan(value))
		return BIT64(63);
	value = round_whole(value, rounding_of(op));
	if (value >= past_most)
		return most;
	if (!is_signed(op))
		return value > 0 ? (uint64_t)value : 0;
	return value <= -past_most ? ~most : (uint64_t)(int64_t)value;
}

/* Zero goes through int64_t, since compilers' tricks for unsigned ones can give -0. */
#define FROM_64(type, source)                                     \
	(is_signed(op) || !X(source) ? (type)(int64_t)X(source) : \
				       (type)X(source))

LANE_OP(l2f, 1, single_out(FROM_64(float, a)))
LANE_OP(l2d, 2, double_out(FROM_64(double, a)))
LANE_OP(f2l, 2, to_integer(single_in(W(a), op), op))
LANE_OP(d2l, 2, to_integer(as_double(X(a)), op))
LANE_OP(f2h, 1, to_half(as_float(W(a)), rounding_of(op)))
LANE_OP(h2f, 1, single_out(from_half(W(a))))

op_handler ON_PATH(choose_conversion)(enum tycho_opcode opcode, struct op *op)
{
	static const op_handler host_rounded[TYCHO_OP_COUNT] = {
		[TYCHO_OP_I2F] = i2f,
		[TYCHO_OP_L2F] = l2f,
		[TYCHO_OP_L2D] = l2d,
		[TYCHO_OP_D2F] = d2f,
	};
	static const op_handler others[TYCHO_OP_COUNT] = {
		[TYCHO_OP_I2D] = i2d, [TYCHO_OP_F2I] = f2i,
		[TYCHO_OP_F2L] = f2l, [TYCHO_OP_D2I] = d2i,
		[TYCHO_OP_D2L] = d2l, [TYCHO_OP_F2D] = f2d,
		[TYCHO_OP_F2H] = f2h, [TYCHO_OP_H2F] = h2f,
	};

	return ON_PATH(round_on_host)(op, host_rounded[opcode]) ?:
								  others[opcode];
}
