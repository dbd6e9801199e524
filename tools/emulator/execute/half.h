/* SPDX-License-Identifier: MIT */
/* Half precision. Reading it avoids libm, whose SSE code would stall after AVX code. */
#ifndef HALF_H
#define HALF_H

#include "emulator/execute/floating.h"

enum {
	HALF_SIGN = 0x8000,
	HALF_INFINITY = 0x7c00,
	HALF_FRACTION_BITS = 10,
	HALF_MIN_EXPONENT = -14
};

/* For exponents from -126 to 127. */
FORCE_INLINE float two_to_the(int exponent)
{
	return as_float((uint32_t)(exponent + 127) << 23);
}

FORCE_INLINE float from_half(uint32_t half)
{
	int exponent = (int)(half >> 10 & 31), fraction = (int)(half & 1023);
	float magnitude;

	if (exponent == 31)
		magnitude = fraction ? NAN : INFINITY;
	else
		magnitude = (float)(fraction + (exponent ? 1024 : 0)) *
			    two_to_the(MAX(exponent, 1) - 25);
	return half & HALF_SIGN ? -magnitude : magnitude;
}

static inline double round_whole(double value, enum tycho_round rounding)
{
	switch (rounding) {
	case TYCHO_ROUND_ZERO:
		return trunc(value);
	case TYCHO_ROUND_DOWN:
		return floor(value);
	case TYCHO_ROUND_UP:
		return ceil(value);
	default:
		return rint(value);
	}
}

/*
 * The magnitude of a finite value, with a half's exponent and so many bits of
 * fraction. One that is too large gives infinity's bits or more.
 */
static inline uint32_t to_small_float(float value, int fraction_bits,
				      enum tycho_round rounding)
{
	uint32_t bits;
	int exponent;

	memcpy(&bits, &value, sizeof(bits));
	exponent = MAX((int)((bits & F32_EXPONENT) >> 23) - 127,
		       HALF_MIN_EXPONENT);
	/*
	 * The rounded significand keeps its leading 1, which adds one to the
	 * exponent field. So subnormals and carries need no special case.
	 */
	return ((exponent - HALF_MIN_EXPONENT) << fraction_bits) +
	       (int)fabs(round_whole(
		       (double)value * two_to_the(fraction_bits - exponent),
		       rounding));
}

static inline uint32_t to_half(float value, enum tycho_round rounding)
{
	uint32_t sign = signbit(value) ? HALF_SIGN : 0, magnitude;
	bool inwards = rounding == TYCHO_ROUND_ZERO ||
		       rounding == (sign ? TYCHO_ROUND_UP : TYCHO_ROUND_DOWN);

	if (!isfinite(value))
		return isnan(value) ? TYCHO_NAN_F16 : sign | HALF_INFINITY;
	magnitude = to_small_float(value, HALF_FRACTION_BITS, rounding);
	return sign | MIN(magnitude, (uint32_t)HALF_INFINITY - inwards);
}

#endif
