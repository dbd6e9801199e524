// SPDX-License-Identifier: MIT
/* tgamma() for a chip without doubles, in which our usual one computes. */

#define BUILTIN __attribute__((__overloadable__))
/* From here on, three terms of Stirling's series are enough. */
#define LARGE 6

/* Gamma(x) is the result times *half_power; apart, neither overflows. */
static float stirling(float x, float *half_power)
{
	float r = 1 / x, square = r * r;
	float series = r * (1.0f / 12 - square * (1.0f / 360 - square / 1260));

	*half_power = pow(x, x / 2 - 0.25f);
	return *half_power * exp(-x) * (2.50662827f * exp(series));
}

BUILTIN float tgamma(float x)
{
	float below = 1, steps = 0, half_power, result, tail;

	if (fabs(x) < 0x1p-30f)
		return 1 / x;
	if (!(x < 36))
		return x * INFINITY;
	if (x < 0 && x == floor(x))
		return NAN;
	if (x < -48)
		return 0 * sinpi(x);
	if (x < -LARGE) {
		result = stirling(-x, &half_power);
		return M_PI_F / (result * -x * sinpi(x)) / half_power;
	}
	for (; x + steps < LARGE; steps++)
		below *= x + steps;
	/* The derivative of its logarithm, near 6.5, makes up for the sum's rounding. */
	tail = x - (x + steps - steps);
	result = stirling(x + steps, &half_power);
	return fma(result, 1.8f * tail, result) / below * half_power;
}
