/* SPDX-License-Identifier: MIT */
/* Half precision. It avoids libm, whose SSE code would stall after AVX code. */
#ifndef HALF_H
#define HALF_H

#include "emulator/execute/floating.h"

enum {
	HALF_SIGN = 0x8000,
	HALF_INFINITY = 0x7c00,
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

#endif
