/* SPDX-License-Identifier: MIT */
/* The gamma function, the error functions, and what libclc gets wrong. */

#define ROOT_PI 1.772453850905516
#define ROOT_TWO 1.4142135623730951
#define ROOT_TWO_TAIL (-9.667293313452913e-17)
#define NOT_A_NUMBER __builtin_nan("")

/* These singles need a chip with double precision. */
#define THROUGH_DOUBLE(name)                   \
	OVERLOADED float name(float x)         \
	{                                      \
		return (float)name((double)x); \
	}

OVERLOADED double cbrt(double x);
OVERLOADED float cbrt(float x);
OVERLOADED double erf(double x);
OVERLOADED double erfc(double x);
OVERLOADED double exp(double x);
OVERLOADED double pow(double x, double y);

/* Given NaN, that of libclc reads far outside its table. */
OVERLOADED double cosh(double x)
{
	struct pair up, down;
	int power;

	if (!(__builtin_fabs(x) < 711))
		return x * x * __builtin_inf();
	up = pair_exp(__builtin_fabs(x), &power);
	down = pair_divide(pair_of(ldexp(1.0, -2 * power)), up);
	return ldexp(pair_add(up, down).head, power - 1);
}

#define INVERSE_CUBE_ROOT(T)                                                   \
	OVERLOADED T rcbrt(T x)                                                \
	{                                                                      \
		T y = 1 / cbrt(x), square = y * y, product = x * y;            \
		T error = __builtin_elementwise_fma(-square, product, (T)1) -  \
			  __builtin_elementwise_fma(y, y, -square) * product - \
			  __builtin_elementwise_fma(x, y, -product) * square;  \
                                                                               \
		return __builtin_isfinite(error) ? y + error * y / 3 : y;      \
	}

INVERSE_CUBE_ROOT(float)
INVERSE_CUBE_ROOT(double)

/* Stirling's series, for x from 12. The result is the product of the two. */
static struct pair stirling(double x, double *half_power)
{
	static const double terms[] = { 1.0 / 156,  -691.0 / 360360,
					1.0 / 1188, -1.0 / 1680,
					1.0 / 1260, -1.0 / 360,
					1.0 / 12 };
	const struct pair root_two_pi = { 2.5066282746310007,
					  -1.8328579980459167e-16 };
	struct pair factor;
	double sum = 0;
	int power, none;

	for (int n = 0; n < 7; n++)
		sum = sum / (x * x) + terms[n];
	*half_power = pow(x, x / 2 - 0.25);
	factor = pair_multiply(pair_exp(-x, &power), pair_exp(sum / x, &none));
	return pair_multiply(pair_multiply(factor, root_two_pi),
			     pair_of(ldexp(*half_power, power)));
}

OVERLOADED double tgamma(double x)
{
	struct pair below = { 1, 0 }, shifted = { x, 0 }, result;
	double half_power;

	if (__builtin_fabs(x) < 0x1p-60)
		return 1 / x;
	if (!(x < 172))
		return x * __builtin_inf();
	if (x < 0 && x == __builtin_floor(x))
		return NOT_A_NUMBER;
	if (x < -200)
		return 0 * sinpi_double(x);
	if (x < -12) {
		result = pair_multiply(stirling(-x, &half_power), pair_of(-x));
		return pair_divide(pi, result).head / sinpi_double(x) /
		       half_power;
	}
	for (; shifted.head < 12; shifted = pair_add(shifted, pair_of(1)))
		below = pair_multiply(below, shifted);
	result = pair_divide(stirling(shifted.head, &half_power), below);
	/* The derivative of its logarithm, near 12, makes up for the tail. */
	return pair_multiply(result, exact_sum(1, 2.48 * shifted.tail)).head *
	       half_power;
}

OVERLOADED double erfcx(double x)
{
	double square = x * x, sum = 1;

	if (x < -27)
		return __builtin_inf();
	if (x < 25) {
		int power;
		struct pair grown = pair_multiply(
			pair_exp(square, &power),
			exact_sum(1, __builtin_fma(x, x, -square)));

		return ldexp(pair_multiply(grown, pair_of(erfc(x))).head,
			     power);
	}
	for (int n = 17; n > 0; n -= 2)
		sum = 1 - sum * n / (2 * square);
	return sum / ROOT_PI / x;
}

/* Both by Newton's method; erfc's is on its logarithm. For y up to 1/2. */
static double small_erfinv(double y)
{
	double x = y * (ROOT_PI / 2);

	for (int n = 0; n < 4 && __builtin_fabs(y) > 0x1p-30; n++)
		x += (y - erf(x)) * (ROOT_PI / 2) * exp(x * x);
	return x;
}

static double small_erfcinv(double y)
{
	double goal = log_double(y), x = __builtin_sqrt(-goal);

	if (!(y > 0))
		return y == 0 ? __builtin_inf() : NOT_A_NUMBER;
	for (int n = 0; n < 6; n++) {
		double scaled = erfcx(x);

		x += (__builtin_fma(-x, x, -goal) + log_double(scaled)) *
		     scaled * (ROOT_PI / 2);
	}
	return x;
}

OVERLOADED double erfinv(double y)
{
	double size = __builtin_fabs(y);

	return size <= 0.5 ? small_erfinv(y) :
			     __builtin_copysign(small_erfcinv(1 - size), y);
}

OVERLOADED double erfcinv(double y)
{
	double nearest = y > 1 ? 2 - y : y;

	return nearest >= 0.5 ?
		       small_erfinv(1 - y) :
		       __builtin_copysign(small_erfcinv(nearest), 1 - y);
}

OVERLOADED double normcdf(double x)
{
	struct pair t = pair_multiply(
		pair_of(-x), (struct pair){ ROOT_TWO / 2, ROOT_TWO_TAIL / 2 });
	double result;

	if (__builtin_fabs(x) > 40)
		return x > 0;
	result = erfc(t.head) / 2;
	return x < -1 ? result - result * 2 * t.head * t.tail : result;
}

OVERLOADED double normcdfinv(double p)
{
	return 0 - ROOT_TWO * erfcinv(2 * p);
}

THROUGH_DOUBLE(tgamma)
THROUGH_DOUBLE(erfcx)
THROUGH_DOUBLE(erfinv)
THROUGH_DOUBLE(erfcinv)
THROUGH_DOUBLE(normcdfinv)

OVERLOADED float erfc(float x);
OVERLOADED float lgamma(float x);

OVERLOADED float cospi(float x)
{
	return wave_single(x, 1);
}

/* libclc's singles give zero in place of a subnormal result. */
OVERLOADED float exp2(float x)
{
	return __nvvm_ex2_approx_f(x);
}

OVERLOADED float exp(float x)
{
	float power = x * 1.44269502F, result = exp2(power);
	float lost = __builtin_fmaf(x, 1.92596299e-8F,
				    __builtin_fmaf(x, 1.44269502F, -power));

	if (!(__builtin_fabsf(x) < 110) || __builtin_isinf(result))
		return result;
	return __builtin_fmaf(result, lost * 0.693147181F, result);
}

OVERLOADED float mended_erfc(float x)
{
	float square = x * x, half, sum = 1;

	if (!(x > 9.19F && x < 11))
		return erfc(x);
	for (int n = 7; n > 0; n -= 2)
		sum = 1 - sum * (float)n / (2 * square);
	half = exp(-square / 2);
	sum -= sum * __builtin_fmaf(x, x, -square);
	return sum / (x * (float)ROOT_PI) * half * half;
}

OVERLOADED float mended_lgamma(float x)
{
	float size = __builtin_fabsf(x);

	if (size < 0x1p-30F)
		return -log_single(size);
	return __builtin_isinf(x) ? size : lgamma(x);
}

OVERLOADED float rootn(float x, int n);
OVERLOADED double powr(double x, double y);

/* Only these two roots can be subnormal. */
OVERLOADED float mended_rootn(float x, int n)
{
	return n == 1 ? x : n == -1 ? 1 / x : rootn(x, n);
}

/* Past 2^64, an exponent is even, and any power of it is 0, 1 or infinite. */
static double bounded_exponent(double y)
{
	return __builtin_fabs(y) > 0x1p64 && __builtin_isfinite(y) ?
		       __builtin_copysign(0x1p64, y) :
		       y;
}

OVERLOADED double mended_pow(double x, double y)
{
	return pow(x, bounded_exponent(y));
}

OVERLOADED double mended_powr(double x, double y)
{
	return powr(x, bounded_exponent(y));
}

OVERLOADED float normcdf(float x)
{
	const float factor = (float)(-ROOT_TWO / 2);
	float t = x * factor, result = mended_erfc(t) / 2;
	float tail = __builtin_fmaf(x, (float)(-ROOT_TWO / 2 - factor),
				    __builtin_fmaf(x, factor, -t));

	return x < -1 && x > -40 ? result - result * 2 * t * tail : result;
}
