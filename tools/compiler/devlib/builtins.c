// SPDX-License-Identifier: MIT
/* The functions that libclc calls, or that OpenCL has, but libclc lacks. */
#include <stddef.h>

#define NAMED(symbol) __asm__(symbol)
#define OVERLOADED __attribute__((__overloadable__))

float square_root_single(float x) NAMED("__nv_sqrtf");
double square_root_double(double x) NAMED("__nv_sqrt");
float inverse_root_single(float x) NAMED("__nv_rsqrtf");
double inverse_root_double(double x) NAMED("__nv_rsqrt");
int is_infinite_single(float x) NAMED("__nv_isinff");
int is_infinite_double(double x) NAMED("__nv_isinfd");
float log_single(float x) NAMED("__nv_logf");
double log_double(double x) NAMED("__nv_log");
float sinpi_single(float x) NAMED("__nv_sinpif");
double sinpi_double(double x) NAMED("__nv_sinpi");
unsigned int work_dimensions(void) NAMED("_Z12get_work_dimv");
size_t global_offset(unsigned int axis) NAMED("_Z17get_global_offsetj");

float square_root_single(float x)
{
	return __builtin_elementwise_sqrt(x);
}

double square_root_double(double x)
{
	return __builtin_elementwise_sqrt(x);
}

float inverse_root_single(float x)
{
	return __nvvm_rsqrt_approx_f(x);
}

double inverse_root_double(double x)
{
	double y = 1 / __builtin_elementwise_sqrt(x), product = x * y;
	/* One step of Newton's method undoes the second rounding. */
	double error = __builtin_elementwise_fma(-product, y, 1.0) -
		       __builtin_elementwise_fma(x, y, -product) * y;

	return y > 0 && x > 0 ? __builtin_elementwise_fma(error / 2, y, y) : y;
}

int is_infinite_single(float x)
{
	return __builtin_isinf(x);
}

int is_infinite_double(double x)
{
	return __builtin_isinf(x);
}

/* Single precision uses no doubles, since some chips have none. */
#define REAL float
#define WORD unsigned int
#define FUNCTION(name) name##_single
#define FRACTION_BITS 23
#define EXPONENT_BIAS 127
#define LOG_TERMS 5
#define SINE_TERMS 5
#define SMALL_ANGLE 0x1p15F
#define PI_THIRD_PART (-3.430249e-15)
#include "maths/series.h"

#define REAL double
#define WORD unsigned long
#define FUNCTION(name) name##_double
#define FRACTION_BITS 52
#define EXPONENT_BIAS 1023
#define LOG_TERMS 11
#define SINE_TERMS 9
#define SMALL_ANGLE 0x1p30
#define PI_THIRD_PART (-2.9947698097183397e-33)
#include "maths/series.h"

/* A launch always has three dimensions, so count those that it uses. */
unsigned int work_dimensions(void)
{
	if (__nvvm_read_ptx_sreg_ntid_z() > 1 ||
	    __nvvm_read_ptx_sreg_nctaid_z() > 1)
		return 3;
	return 1 + (__nvvm_read_ptx_sreg_ntid_y() > 1 ||
		    __nvvm_read_ptx_sreg_nctaid_y() > 1);
}

size_t global_offset(unsigned int axis)
{
	return 0;
}

/* clang-format off */
#define ATOMIC(name, builtin, T, SPACE)                            \
	OVERLOADED T atom_##name(volatile SPACE T *at, T value)    \
	{                                                          \
		return builtin(at, value, __ATOMIC_RELAXED);       \
	}

#define ATOMICS(T, SPACE)                                                   \
	ATOMIC(add, __atomic_fetch_add, T, SPACE)                           \
	ATOMIC(sub, __atomic_fetch_sub, T, SPACE)                           \
	ATOMIC(min, __atomic_fetch_min, T, SPACE)                           \
	ATOMIC(max, __atomic_fetch_max, T, SPACE)                           \
	ATOMIC(and, __atomic_fetch_and, T, SPACE)                           \
	ATOMIC(or, __atomic_fetch_or, T, SPACE)                             \
	ATOMIC(xor, __atomic_fetch_xor, T, SPACE)                           \
	ATOMIC(xchg, __atomic_exchange_n, T, SPACE)                         \
	OVERLOADED T atom_inc(volatile SPACE T *at)                         \
	{                                                                   \
		return atom_add(at, 1);                                     \
	}                                                                   \
	OVERLOADED T atom_dec(volatile SPACE T *at)                         \
	{                                                                   \
		return atom_sub(at, 1);                                     \
	}                                                                   \
	OVERLOADED T atom_cmpxchg(volatile SPACE T *at, T old, T value)     \
	{                                                                   \
		__atomic_compare_exchange_n(at, &old, value, 0,             \
					    __ATOMIC_RELAXED,               \
					    __ATOMIC_RELAXED);              \
		return old;                                                 \
	}

#define GLOBAL __attribute__((address_space(1)))
#define LOCAL __attribute__((address_space(3)))

ATOMICS(long, GLOBAL) ATOMICS(unsigned long, GLOBAL)
ATOMICS(long, LOCAL) ATOMICS(unsigned long, LOCAL)
/* clang-format on */

#define REAL float
#include "maths/exact.h"
#define REAL double
#include "maths/exact.h"
#include "maths/pairs.h"
#include "maths/special.h"

#include "maths/bessel.h"

/* Clang cannot compile libclc's own native_* functions for PTX. */
/* clang-format off */
#define NATIVE(name, result) OVERLOADED float native_##name(float x) { return result; }

NATIVE(exp2, __nvvm_ex2_approx_f(x))
NATIVE(exp, native_exp2(x * 1.44269504F))
NATIVE(exp10, native_exp2(x * 3.32192809F))
NATIVE(log2, __nvvm_lg2_approx_f(x))
NATIVE(log, native_log2(x) * 0.693147181F)
NATIVE(log10, native_log2(x) * 0.301029996F)
NATIVE(sin, __nvvm_sin_approx_f(x))
NATIVE(cos, __nvvm_cos_approx_f(x))
NATIVE(tan, native_sin(x) / native_cos(x))

OVERLOADED float native_powr(float x, float y)
{
	return native_exp2(y * native_log2(x));
}

/* clang-format on */
