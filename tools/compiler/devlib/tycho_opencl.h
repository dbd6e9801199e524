/* SPDX-License-Identifier: MIT */
/* Read before every OpenCL C file: it mends libclc 22 at the edges of ranges. */
#ifndef TYCHO_OPENCL_H
#define TYCHO_OPENCL_H

#pragma clang system_header

/* Before OpenCL C 1.2, a function cannot be static. */
#define TYCHO_MENDED \
	inline __attribute__((__overloadable__, __always_inline__, __nodebug__))

/* clang-format off */
#ifdef cl_khr_fp64
#define TYCHO_DOUBLES(...) __VA_ARGS__
#else
#define TYCHO_DOUBLES(...)
/* Singles are not promoted then. */
int __tycho_printf_singles(__constant const char *__format, ...) __attribute__((__format__(printf, 1, 2)));
#define printf __tycho_printf_singles
#define TYCHO_GAMMA(n) __attribute__((__overloadable__, __const__)) float##n __tycho_tgamma(float##n __x);
TYCHO_GAMMA() TYCHO_GAMMA(2) TYCHO_GAMMA(3) TYCHO_GAMMA(4) TYCHO_GAMMA(8) TYCHO_GAMMA(16)
#define tgamma(...) __tycho_tgamma(__VA_ARGS__)
#endif

/* Past 2^64, an exponent is even, and any power of it is 0, 1 or infinite. */
#define TYCHO_MEND_POWERS(n) \
	TYCHO_MENDED float##n __tycho_pow(float##n __x, float##n __y) { return pow(__x, __y); } \
	TYCHO_MENDED float##n __tycho_powr(float##n __x, float##n __y) { return powr(__x, __y); } \
	TYCHO_DOUBLES(TYCHO_MEND_DOUBLE_POWERS(n))

#define TYCHO_MEND_DOUBLE_POWERS(n) \
	TYCHO_MENDED double##n __tycho_exponent(double##n __y) \
	{ \
		return fabs(__y) > 0x1p64 && isfinite(__y) ? copysign((double##n)0x1p64, __y) : __y; \
	} \
	TYCHO_MENDED double##n __tycho_pow(double##n __x, double##n __y) { return pow(__x, __tycho_exponent(__y)); } \
	TYCHO_MENDED double##n __tycho_powr(double##n __x, double##n __y) { return powr(__x, __tycho_exponent(__y)); }

#define TYCHO_MEND_LGAMMA_R(n, space) \
	TYCHO_DOUBLES(TYCHO_MENDED double##n __tycho_lgamma_r(double##n __x, space int##n *__sign) { return lgamma_r(__x, __sign); }) \
	TYCHO_MENDED float##n __tycho_lgamma_r(float##n __x, space int##n *__sign) \
	{ \
		float##n __size = fabs(__x), __usual = lgamma_r(__x, __sign); \
		\
		return __size < 0x1p-30f ? -log(__size) : isinf(__x) ? __size : __usual; \
	}

#define TYCHO_MEND(n) \
	TYCHO_MEND_POWERS(n) \
	TYCHO_MEND_LGAMMA_R(n, private) TYCHO_MEND_LGAMMA_R(n, local) TYCHO_MEND_LGAMMA_R(n, global) \
	TYCHO_DOUBLES(TYCHO_MENDED double##n __tycho_lgamma(double##n __x) { return lgamma(__x); }) \
	TYCHO_MENDED float##n __tycho_lgamma(float##n __x) { int##n __sign; return __tycho_lgamma_r(__x, &__sign); }

TYCHO_MEND() TYCHO_MEND(2) TYCHO_MEND(3) TYCHO_MEND(4) TYCHO_MEND(8) TYCHO_MEND(16)
/* clang-format on */

#define pow(...) __tycho_pow(__VA_ARGS__)
#define powr(...) __tycho_powr(__VA_ARGS__)
#define lgamma(...) __tycho_lgamma(__VA_ARGS__)
#define lgamma_r(...) __tycho_lgamma_r(__VA_ARGS__)

#endif
