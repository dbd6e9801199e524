// SPDX-License-Identifier: MIT
/*
 * The maths of vectors, an element at a time, which is all that a lane can do anyway.
 * libclc has other code for vectors than for scalars, and it goes wrong at infinities
 * and subnormals.
 */
#include <opencl-c.h>

#define BUILTIN __attribute__((__overloadable__))

/* clang-format off */
/* Each width, its two parts, and their widths. */
#define WIDTHS(define, ...) \
	define(2, s0, s1, , , __VA_ARGS__) define(3, s01, s2, 2, , __VA_ARGS__) \
	define(4, lo, hi, 2, 2, __VA_ARGS__) define(8, lo, hi, 4, 4, __VA_ARGS__) \
	define(16, lo, hi, 8, 8, __VA_ARGS__)

#define ONE(n, a, b, an, bn, f, R, X) \
	BUILTIN R##n f(X##n x) { return (R##n)(f(x.a), f(x.b)); }
#define TWO(n, a, b, an, bn, f, X, Y) \
	BUILTIN X##n f(X##n x, Y##n y) { return (X##n)(f(x.a, y.a), f(x.b, y.b)); }
#define THREE(n, a, b, an, bn, f, X) \
	BUILTIN X##n f(X##n x, X##n y, X##n z) { return (X##n)(f(x.a, y.a, z.a), f(x.b, y.b, z.b)); }

/* These have a second result, of type P. */
#define ONE_TO(n, a, b, an, bn, f, X, P, space) \
	BUILTIN X##n f(X##n x, space P##n *to) \
	{ \
		P##an first; \
		P##bn second; \
		X##n result = (X##n)(f(x.a, &first), f(x.b, &second)); \
		\
		*to = (P##n)(first, second); \
		return result; \
	}
#define TWO_TO(n, a, b, an, bn, f, X, P, space) \
	BUILTIN X##n f(X##n x, X##n y, space P##n *to) \
	{ \
		P##an first; \
		P##bn second; \
		X##n result = (X##n)(f(x.a, y.a, &first), f(x.b, y.b, &second)); \
		\
		*to = (P##n)(first, second); \
		return result; \
	}

#define SINGLE(f) WIDTHS(ONE, f, float, float)
#define UNARY(f) SINGLE(f) WIDTHS(ONE, f, double, double)
#define BINARY(f) WIDTHS(TWO, f, float, float) WIDTHS(TWO, f, double, double)
#define WITH_INT(f) WIDTHS(TWO, f, float, int) WIDTHS(TWO, f, double, int)
#define APPROXIMATE(f) SINGLE(half_##f) SINGLE(native_##f)

UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi)
UNARY(atan) UNARY(atanh) UNARY(atanpi) UNARY(cbrt) UNARY(cos) UNARY(cosh) UNARY(cospi)
UNARY(erf) UNARY(erfc) UNARY(exp) UNARY(exp10) UNARY(exp2) UNARY(expm1) UNARY(lgamma)
UNARY(log) UNARY(log10) UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(sign) UNARY(sin)
UNARY(sinh) UNARY(sinpi) UNARY(tan) UNARY(tanh) UNARY(tanpi) UNARY(tgamma)
BINARY(atan2) BINARY(atan2pi) BINARY(fmod) BINARY(hypot) BINARY(pow) BINARY(powr) BINARY(remainder)
WITH_INT(ldexp) WITH_INT(pown) WITH_INT(rootn)
APPROXIMATE(cos) APPROXIMATE(exp) APPROXIMATE(exp10) APPROXIMATE(exp2) APPROXIMATE(log)
APPROXIMATE(log10) APPROXIMATE(log2) APPROXIMATE(sin) APPROXIMATE(tan)
WIDTHS(TWO, half_powr, float, float) WIDTHS(TWO, native_powr, float, float)
WIDTHS(THREE, mad_sat, long)

#define IN_SPACE(X, space) \
	WIDTHS(ONE_TO, fract, X, X, space) WIDTHS(ONE_TO, modf, X, X, space) \
	WIDTHS(ONE_TO, sincos, X, X, space) WIDTHS(ONE_TO, frexp, X, int, space) \
	WIDTHS(ONE_TO, lgamma_r, X, int, space) WIDTHS(TWO_TO, remquo, X, int, space)

/* True is -1 in a vector. */
#define OTHERS(n, a, b, an, bn, X, TRUTH) \
	BUILTIN TRUTH##n isinf(X##n x) { return fabs(x) == (X)INFINITY; } \
	BUILTIN X##n ldexp(X##n x, int power) { return ldexp(x, (int##n)power); }

#define SATURATE(n, a, b, an, bn, R, X, mode) \
	BUILTIN R##n convert_##R##n##_sat##mode(X##n x) \
	{ \
		return (R##n)(convert_##R##an##_sat##mode(x.a), convert_##R##bn##_sat##mode(x.b)); \
	}
#define SATURATE_TO(R, X) \
	WIDTHS(SATURATE, R, X, ) WIDTHS(SATURATE, R, X, _rte) WIDTHS(SATURATE, R, X, _rtn) \
	WIDTHS(SATURATE, R, X, _rtp) WIDTHS(SATURATE, R, X, _rtz)

#define REAL(X, TRUTH) \
	IN_SPACE(X, private) IN_SPACE(X, local) IN_SPACE(X, global) \
	WIDTHS(ONE, ilogb, int, X) WIDTHS(OTHERS, X, TRUTH) \
	SATURATE_TO(char, X) SATURATE_TO(uchar, X) SATURATE_TO(short, X) SATURATE_TO(ushort, X) \
	SATURATE_TO(int, X) SATURATE_TO(uint, X) SATURATE_TO(long, X) SATURATE_TO(ulong, X)

REAL(float, int) REAL(double, long)
/* clang-format on */
