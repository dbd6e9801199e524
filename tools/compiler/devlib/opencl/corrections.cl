// SPDX-License-Identifier: MIT
/* The functions for which libclc 22 does not give what OpenCL C specifies. */
#include <opencl-c.h>

#define BUILTIN __attribute__((__overloadable__))
/* remquo() gives seven bits of the quotient. */
#define QUOTIENT_MODULUS 128

/* Those of builtins.c, from where libclc's of the usual names can be reached. */
BUILTIN float mended_erfc(float x);
BUILTIN float mended_lgamma(float x);
BUILTIN float mended_rootn(float x, int n);
BUILTIN double mended_pow(double x, double y);
BUILTIN double mended_powr(double x, double y);
BUILTIN float divide_round(float x, float y, int *low_bits);
BUILTIN double divide_round(double x, double y, int *low_bits);

BUILTIN float erfc(float x)
{
	return mended_erfc(x);
}

BUILTIN float lgamma(float x)
{
	return mended_lgamma(x);
}

BUILTIN float rootn(float x, int n)
{
	return mended_rootn(x, n);
}

BUILTIN double pow(double x, double y)
{
	return mended_pow(x, y);
}

BUILTIN double powr(double x, double y)
{
	return mended_powr(x, y);
}

BUILTIN long mad_sat(long x, long y, long z)
{
	ulong low = (ulong)x * y + z;
	long high = mul_hi(x, y) + (z >> 63) + (low < (ulong)z);

	if (high == (long)low >> 63)
		return low;
	return high < 0 ? LONG_MIN : LONG_MAX;
}

/* clang-format off */
/* The gamma function is negative from -1 to 0, from -3 to -2, and so on. */
#define IN_SPACE(T, space) \
	BUILTIN T lgamma_r(T x, space int *sign) \
	{ \
		bool is_pole = x <= 0 && x == floor(x); \
		\
		*sign = is_pole ? 0 : x < 0 && floor(x) != 2 * floor(x / 2) ? -1 : 1; \
		return lgamma(x); \
	} \
	BUILTIN T remquo(T x, T y, space int *quotient) \
	{ \
		int low_bits; \
		T rest = divide_round(x, y, &low_bits); \
		\
		*quotient = low_bits % QUOTIENT_MODULUS; \
		return rest; \
	}

/* NaN gives 0. */
#define SATURATE(R, least, most, T, mode, round) \
	BUILTIN R convert_##R##_sat##mode(T x) \
	{ \
		T whole = round(x); \
		\
		return isnan(x) ? 0 : whole <= (T)least ? least : whole >= (T)most ? most : (R)whole; \
	}
#define MODES(...) \
	SATURATE(__VA_ARGS__, , ) SATURATE(__VA_ARGS__, _rtz, ) SATURATE(__VA_ARGS__, _rte, rint) \
	SATURATE(__VA_ARGS__, _rtn, floor) SATURATE(__VA_ARGS__, _rtp, ceil)

/* Beside an infinite element, the finite ones count as zero. */
#define NORMALIZE(T, n, tiny, up, down) \
	BUILTIN T##n normalize(T##n v) \
	{ \
		T square = dot(v, v); \
		\
		if (square < tiny || square == INFINITY) { \
			v = square < tiny ? v * up : v * down; \
			if (dot(v, v) == INFINITY) \
				v = copysign(fabs(v) == (T)INFINITY ? (T##n)1 : (T##n)0, v); \
			square = dot(v, v); \
		} \
		return square == 0 ? v : v * rsqrt(square); \
	}

#define REAL(T, tiny, up, down) \
	IN_SPACE(T, private) IN_SPACE(T, local) IN_SPACE(T, global) \
	MODES(char, CHAR_MIN, CHAR_MAX, T) MODES(uchar, 0, UCHAR_MAX, T) \
	MODES(short, SHRT_MIN, SHRT_MAX, T) MODES(ushort, 0, USHRT_MAX, T) \
	MODES(int, INT_MIN, INT_MAX, T) MODES(uint, 0, UINT_MAX, T) \
	MODES(long, LONG_MIN, LONG_MAX, T) MODES(ulong, 0, ULONG_MAX, T) \
	BUILTIN T sign(T x) { return isnan(x) ? 0 : x == 0 ? x : copysign((T)1, x); } \
	BUILTIN T normalize(T x) { return x == 0 || isnan(x) ? x : copysign((T)1, x); } \
	NORMALIZE(T, 2, tiny, up, down) NORMALIZE(T, 3, tiny, up, down) NORMALIZE(T, 4, tiny, up, down)

REAL(float, 0x1p-100f, 0x1p100f, 0x1p-66f) REAL(double, 0x1p-900, 0x1p600, 0x1p-514)
/* clang-format on */
