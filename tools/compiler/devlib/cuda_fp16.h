/* SPDX-License-Identifier: MIT */
/*
 * Half precision. An operation is made on singles, and then rounded to a half.
 * Singles have over twice the bits, so that is the correctly rounded result.
 */
#ifndef TYCHO_CUDA_FP16_H
#define TYCHO_CUDA_FP16_H

#ifndef __CUDACC_RTC__
#include "cuda_runtime.h"
#endif

/* Without this header, these names take a short that holds a half's bits. */
#define __float2half_rn __tycho_float2half_rn
#define __half2float __tycho_half2float

/* clang-format off */
/* For an overload that must not be reached by a conversion. */
template <class A, class B> struct __tycho_same {};
template <class T> struct __tycho_same<T, T> { typedef int type; };
#define TYCHO_ONLY(Type) template <class T, typename __tycho_same<T, Type>::type = 0>

typedef struct __align__(2) { unsigned short x; } __half_raw;
typedef struct __align__(4) { unsigned short x, y; } __half2_raw;

struct __half {
	_Float16 __value;

	__half() = default;
	/* Every NaN becomes the one that the hardware makes. */
	__host__ __device__ __half(float value)
	{
		short bits = 0x7fff;

#ifdef __CUDA_ARCH__
		asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#else
		bits = value == value ? __builtin_bit_cast(short, (_Float16)value) : bits;
#endif
		__value = __builtin_bit_cast(_Float16, bits);
	}
	TYCHO_ONLY(double) __host__ __device__ __half(T value) : __value((_Float16)value) {}
	__host__ __device__ __half(__half_raw raw) : __value(__builtin_bit_cast(_Float16, raw)) {}
	__host__ __device__ operator __half_raw() const { return __builtin_bit_cast(__half_raw, __value); }
	__host__ __device__ operator float() const
	{
#ifdef __CUDA_ARCH__
		float single;

		/* After a cast, LLVM could fuse two operations that must each round. */
		asm("cvt.f32.f16 %0, %1;" : "=f"(single) : "h"(__builtin_bit_cast(short, __value)));
		return single;
#else
		return (float)__value;
#endif
	}
};

struct __align__(4) __half2 {
	__half x, y;

	__half2() = default;
	__host__ __device__ __half2(__half low, __half high) : x(low), y(high) {}
	__host__ __device__ __half2(__half2_raw raw) : x(__half_raw{ raw.x }), y(__half_raw{ raw.y }) {}
	__host__ __device__ operator __half2_raw() const { return __builtin_bit_cast(__half2_raw, *this); }
};

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;

#define TYCHO_HALF(T, name, parameters, ...) \
	TYCHO_ANYWHERE T name parameters { return __VA_ARGS__; }

TYCHO_HALF(unsigned short, __half_as_ushort, (__half x), __builtin_bit_cast(unsigned short, x))
TYCHO_HALF(short, __half_as_short, (__half x), __builtin_bit_cast(short, x))
TYCHO_HALF(__half, __ushort_as_half, (unsigned short x), __builtin_bit_cast(__half, x))
TYCHO_HALF(__half, __short_as_half, (short x), __builtin_bit_cast(__half, x))

/* The nearest half, or its neighbour if that lies on the wrong side of x. */
TYCHO_ANYWHERE __half __tycho_half_directed(float x, bool away_from_zero)
{
	__half nearest = x;
	float size = __builtin_fabsf(x), rounded = __builtin_fabsf(nearest);

	return __ushort_as_half(__half_as_ushort(nearest) +
				(away_from_zero ? rounded < size : -(rounded > size)));
}

TYCHO_HALF(__half, __float2half, (float x), x)
TYCHO_HALF(__half, __float2half_rn, (float x), x)
TYCHO_HALF(__half, __float2half_rz, (float x), __tycho_half_directed(x, false))
TYCHO_HALF(__half, __float2half_rd, (float x), __tycho_half_directed(x, x < 0))
TYCHO_HALF(__half, __float2half_ru, (float x), __tycho_half_directed(x, x > 0))
TYCHO_HALF(__half, __double2half, (double x), x)
TYCHO_HALF(float, __half2float, (__half x), x)

TYCHO_HALF(__half2, make_half2, (__half x, __half y), __half2(x, y))
TYCHO_HALF(__half2, __halves2half2, (__half x, __half y), __half2(x, y))
TYCHO_HALF(__half2, __half2half2, (__half x), __half2(x, x))
TYCHO_HALF(__half2, __floats2half2_rn, (float x, float y), __half2(x, y))
TYCHO_HALF(__half2, __float2half2_rn, (float x), __half2(x, x))
TYCHO_HALF(__half2, __float22half2_rn, (float2 v), __half2(v.x, v.y))
TYCHO_HALF(float2, __half22float2, (__half2 v), make_float2(v.x, v.y))
TYCHO_HALF(__half, __low2half, (__half2 v), v.x)
TYCHO_HALF(__half, __high2half, (__half2 v), v.y)
TYCHO_HALF(float, __low2float, (__half2 v), v.x)
TYCHO_HALF(float, __high2float, (__half2 v), v.y)
TYCHO_HALF(__half2, __low2half2, (__half2 v), __half2(v.x, v.x))
TYCHO_HALF(__half2, __high2half2, (__half2 v), __half2(v.y, v.y))
TYCHO_HALF(__half2, __lowhigh2highlow, (__half2 v), __half2(v.y, v.x))
TYCHO_HALF(__half2, __lows2half2, (__half2 a, __half2 b), __half2(a.x, b.x))
TYCHO_HALF(__half2, __highs2half2, (__half2 a, __half2 b), __half2(a.y, b.y))

/* Going through float rounds only integers that are too large for a half anyway. */
#define TYCHO_TO_HALF(name, T) \
	TYCHO_HALF(__half, __##name##2half_rn, (T x), __float2half_rn((float)x)) \
	TYCHO_HALF(__half, __##name##2half_rz, (T x), __float2half_rz((float)x)) \
	TYCHO_HALF(__half, __##name##2half_rd, (T x), __float2half_rd((float)x)) \
	TYCHO_HALF(__half, __##name##2half_ru, (T x), __float2half_ru((float)x))

TYCHO_TO_HALF(short, short) TYCHO_TO_HALF(ushort, unsigned short)
TYCHO_TO_HALF(int, int) TYCHO_TO_HALF(uint, unsigned int)
TYCHO_TO_HALF(ll, long long) TYCHO_TO_HALF(ull, unsigned long long)

/* An operator of a half and anything else is that of singles. */
#define TYCHO_HALF_OPERATOR(sign) \
	TYCHO_ONLY(__half) TYCHO_HALF(T, operator sign, (T a, T b), (float)a sign (float)b) \
	TYCHO_HALF(__half &, operator sign##=, (__half &a, __half b), a = a sign b) \
	TYCHO_HALF(__half2, operator sign, (__half2 a, __half2 b), __half2(a.x sign b.x, a.y sign b.y)) \
	TYCHO_HALF(__half2 &, operator sign##=, (__half2 &a, __half2 b), a = a sign b)

TYCHO_HALF_OPERATOR(+) TYCHO_HALF_OPERATOR(-) TYCHO_HALF_OPERATOR(*) TYCHO_HALF_OPERATOR(/)
TYCHO_ONLY(__half) TYCHO_HALF(T, operator-, (T a), -(float)a)
TYCHO_HALF(__half2, operator-, (__half2 a), __half2(-a.x, -a.y))
TYCHO_HALF(__half2, operator+, (__half2 a), a)

#define TYCHO_HALF_STEP(T, sign, one) \
	TYCHO_HALF(T &, operator sign##sign, (T &a), a sign##= one) \
	TYCHO_ANYWHERE T operator sign##sign(T &a, int) { T old = a; sign##sign a; return old; }
/* Of pairs, it must hold for both. */
#define TYCHO_PAIR_COMPARISON(sign) \
	TYCHO_HALF(bool, operator sign, (__half2 a, __half2 b), a.x sign b.x && a.y sign b.y)

TYCHO_HALF_STEP(__half, +, __half(1)) TYCHO_HALF_STEP(__half2, +, __half2(1, 1))
TYCHO_HALF_STEP(__half, -, __half(1)) TYCHO_HALF_STEP(__half2, -, __half2(1, 1))
TYCHO_PAIR_COMPARISON(==) TYCHO_PAIR_COMPARISON(!=) TYCHO_PAIR_COMPARISON(<)
TYCHO_PAIR_COMPARISON(<=) TYCHO_PAIR_COMPARISON(>) TYCHO_PAIR_COMPARISON(>=)

#ifdef __CUDA__
#define TYCHO_FROM_HALF(mode) \
	TYCHO_INTRINSIC(int, __half2int_##mode, (__half x), __float2int_##mode(x)) \
	TYCHO_INTRINSIC(unsigned int, __half2uint_##mode, (__half x), __float2uint_##mode(x)) \
	TYCHO_INTRINSIC(long long, __half2ll_##mode, (__half x), __float2ll_##mode(x)) \
	TYCHO_INTRINSIC(unsigned long long, __half2ull_##mode, (__half x), __float2ull_##mode(x)) \
	TYCHO_INTRINSIC(short, __half2short_##mode, (__half x), \
			max(min(__float2int_##mode(x), 32767), -32768)) \
	TYCHO_INTRINSIC(unsigned short, __half2ushort_##mode, (__half x), \
			min(__float2uint_##mode(x), 65535U))

TYCHO_FROM_HALF(rn) TYCHO_FROM_HALF(rz) TYCHO_FROM_HALF(rd) TYCHO_FROM_HALF(ru)

#define TYCHO_HALF_FUSED(suffix, modifiers) \
	TYCHO_DEVICE __half __hfma##suffix(__half a, __half b, __half c) \
	{ \
		short d; \
		asm("fma.rn" modifiers ".f16 %0, %1, %2, %3;" : "=h"(d) \
		    : "h"(__half_as_short(a)), "h"(__half_as_short(b)), "h"(__half_as_short(c))); \
		return __short_as_half(d); \
	} \
	TYCHO_INTRINSIC(__half2, __hfma2##suffix, (__half2 a, __half2 b, __half2 c), \
			__half2(__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)))

TYCHO_HALF_FUSED(, "") TYCHO_HALF_FUSED(_sat, ".sat") TYCHO_HALF_FUSED(_relu, ".relu")
/* a * b + c, where each pair is a complex number. */
TYCHO_INTRINSIC(__half2, __hcmadd, (__half2 a, __half2 b, __half2 c),
		__half2(__hfma(-a.y, b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))))

/* These define a function of halves, and its twin for pairs. */
#define TYCHO_HALF_UNARY(name, pairs, ...) \
	TYCHO_INTRINSIC(__half, name, (__half a), __VA_ARGS__) \
	TYCHO_INTRINSIC(__half2, pairs, (__half2 a), __half2(name(a.x), name(a.y)))
#define TYCHO_HALF_BINARY(name, pairs, ...) \
	TYCHO_INTRINSIC(__half, name, (__half a, __half b), __VA_ARGS__) \
	TYCHO_INTRINSIC(__half2, pairs, (__half2 a, __half2 b), __half2(name(a.x, b.x), name(a.y, b.y)))
#define TYCHO_HALF_ARITHMETIC(name, sign) \
	TYCHO_HALF_BINARY(__h##name, __h##name##2, a sign b) \
	TYCHO_HALF_BINARY(__h##name##_rn, __h##name##2_rn, a sign b) \
	TYCHO_HALF_BINARY(__h##name##_sat, __h##name##2_sat, __saturatef(a sign b))
#define TYCHO_HALF_MATHS(name) TYCHO_HALF_UNARY(h##name, h2##name, __tycho_##name((float)a))
#define TYCHO_HALF_COMPARISON(name, ...) \
	TYCHO_INTRINSIC(bool, __h##name, (__half a, __half b), __VA_ARGS__) \
	TYCHO_INTRINSIC(__half2, __h##name##2, (__half2 a, __half2 b), \
			__half2(__h##name(a.x, b.x), __h##name(a.y, b.y))) \
	TYCHO_INTRINSIC(bool, __hb##name##2, (__half2 a, __half2 b), \
			__h##name(a.x, b.x) && __h##name(a.y, b.y)) \
	TYCHO_INTRINSIC(unsigned int, __h##name##2_mask, (__half2 a, __half2 b), \
			__h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * 0xffff0000U)
/* The second of each is true also if either is NaN. */
#define TYCHO_HALF_COMPARISONS(name, ...) \
	TYCHO_HALF_COMPARISON(name, __VA_ARGS__) \
	TYCHO_HALF_COMPARISON(name##u, __hisnan(a) || __hisnan(b) || __h##name(a, b))

TYCHO_HALF_ARITHMETIC(add, +) TYCHO_HALF_ARITHMETIC(sub, -) TYCHO_HALF_ARITHMETIC(mul, *)
TYCHO_HALF_BINARY(__hdiv, __h2div, a / b)
TYCHO_HALF_BINARY(__hmin, __hmin2, fminf(a, b))
TYCHO_HALF_BINARY(__hmax, __hmax2, fmaxf(a, b))
TYCHO_HALF_BINARY(__hmin_nan, __hmin2_nan, __builtin_isunordered((float)a, (float)b) ? a + b : __hmin(a, b))
TYCHO_HALF_BINARY(__hmax_nan, __hmax2_nan, __builtin_isunordered((float)a, (float)b) ? a + b : __hmax(a, b))
TYCHO_HALF_UNARY(__hneg, __hneg2, -a)
TYCHO_HALF_UNARY(__habs, __habs2, fabsf(a))
TYCHO_HALF_UNARY(hrcp, h2rcp, 1 / (float)a)

TYCHO_HALF_MATHS(ceil) TYCHO_HALF_MATHS(floor) TYCHO_HALF_MATHS(rint) TYCHO_HALF_MATHS(trunc)
TYCHO_HALF_MATHS(sqrt) TYCHO_HALF_MATHS(rsqrt) TYCHO_HALF_MATHS(log2) TYCHO_HALF_MATHS(tanh)

/*
 * A few results lie so near the middle between two halves that a single cannot tell on which
 * side. These list the bits of such arguments, each followed by those of its result.
 */
#define TYCHO_HALF_HARD_CASES(name, ...) \
	TYCHO_HALF_UNARY(h##name, h2##name, __tycho_unless(a, __tycho_##name((float)a), __VA_ARGS__))

TYCHO_INTRINSIC(__half, __tycho_unless, (__half, __half usual), usual)
template <class... More>
TYCHO_INTRINSIC(__half, __tycho_unless, (__half a, __half usual, int hard, int result, More... more),
		__half_as_ushort(a) == hard ? __ushort_as_half(result) : __tycho_unless(a, usual, more...))

TYCHO_HALF_HARD_CASES(sin, 0x32b3, 0x32a7, 0xb2b3, 0xb2a7, 0x5cb0, 0xbbff, 0xdcb0, 0x3bff)
TYCHO_HALF_HARD_CASES(cos, 0x2b7c, 0x3bfd, 0xab7c, 0x3bfd)
TYCHO_HALF_HARD_CASES(exp, 0x1f79, 0x3c07, 0x25cf, 0x3c17)
TYCHO_HALF_HARD_CASES(exp2, 0x11c5, 0x3c01)
TYCHO_HALF_HARD_CASES(exp10, 0xbf0a, 0x2473)
TYCHO_HALF_HARD_CASES(log, 0x1d78, 0xc53b)
TYCHO_HALF_HARD_CASES(log10, 0x338f, 0xb903, 0x33f8, 0xb8d5, 0x57e1, 0x4033, 0x69d0, 0x42f3, 0x719d, 0x440f)

TYCHO_INTRINSIC(bool, __hisnan, (__half a), __builtin_isnan((float)a))
TYCHO_INTRINSIC(__half2, __hisnan2, (__half2 a), __half2(__hisnan(a.x), __hisnan(a.y)))
TYCHO_INTRINSIC(int, __hisinf, (__half a), __builtin_isinf_sign((float)a))
TYCHO_HALF_COMPARISONS(eq, a == b) TYCHO_HALF_COMPARISONS(ne, a < b || a > b)
TYCHO_HALF_COMPARISONS(lt, a < b) TYCHO_HALF_COMPARISONS(le, a <= b)
TYCHO_HALF_COMPARISONS(gt, a > b) TYCHO_HALF_COMPARISONS(ge, a >= b)

/* The general shuffles would promote a half to a single. */
#define TYCHO_HALF_SHUFFLE(name) \
	TYCHO_INTRINSIC(__half, name##_sync, (unsigned int mask, __half value, int lane, int width = warpSize), \
			__short_as_half(name##_sync(mask, __half_as_short(value), lane, width))) \
	TYCHO_INTRINSIC(__half, name, (__half value, int lane, int width = warpSize), \
			name##_sync(__activemask(), value, lane, width))

TYCHO_HALF_SHUFFLE(__shfl) TYCHO_HALF_SHUFFLE(__shfl_up)
TYCHO_HALF_SHUFFLE(__shfl_down) TYCHO_HALF_SHUFFLE(__shfl_xor)

/* Templates, so that a program's own for older chips are preferred. */
#define TYCHO_HALF_ATOMIC(T, Bits, type, constraint) \
	template <class = void> TYCHO_DEVICE T atomicAdd(T *address, T value) \
	{ \
		Bits old; \
		asm volatile("atom.add.noftz." type " %0, [%1], %2;" : "=" constraint(old) \
			     : "l"(address), constraint(__builtin_bit_cast(Bits, value)) : "memory"); \
		return __builtin_bit_cast(T, old); \
	}

TYCHO_HALF_ATOMIC(__half, short, "f16", "h") TYCHO_HALF_ATOMIC(__half2, int, "f16x2", "r")
#endif
/* clang-format on */

#endif
