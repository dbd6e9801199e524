// SPDX-License-Identifier: MIT
/* Storing halves, rounded up or down. libclc's take the smallest values to zero. */
#include <opencl-c.h>

#define BUILTIN __attribute__((__overloadable__))

/* clang-format off */
#define SCALAR(mode, rounding, T, type, constraint, space) \
	BUILTIN void vstore_half_##mode(T x, size_t offset, space half *to) \
	{ \
		ushort bits; \
		\
		__asm__("cvt." rounding ".f16." type " %0, %1;" : "=h"(bits) : constraint(x)); \
		((space ushort *)to)[offset] = bits; \
	}

#define VECTOR(name, n, stride, mode, T, space) \
	BUILTIN void name##n##_##mode(T##n x, size_t offset, space half *to) \
	{ \
		_Pragma("unroll") for (int i = 0; i < n; i++) \
			vstore_half_##mode(x[i], offset * stride + i, to); \
	}

#define VECTORS(name, stride_of_three, ...) \
	VECTOR(name, 2, 2, __VA_ARGS__) VECTOR(name, 3, stride_of_three, __VA_ARGS__) \
	VECTOR(name, 4, 4, __VA_ARGS__) VECTOR(name, 8, 8, __VA_ARGS__) VECTOR(name, 16, 16, __VA_ARGS__)

#define STORES(mode, rounding, T, type, constraint, space) \
	SCALAR(mode, rounding, T, type, constraint, space) \
	VECTORS(vstore_half, 3, mode, T, space) VECTORS(vstorea_half, 4, mode, T, space)

#define IN_SPACES(...) STORES(__VA_ARGS__, private) STORES(__VA_ARGS__, local) STORES(__VA_ARGS__, global)

IN_SPACES(rtp, "rp", float, "f32", "f") IN_SPACES(rtp, "rp", double, "f64", "d")
IN_SPACES(rtn, "rm", float, "f32", "f") IN_SPACES(rtn, "rm", double, "f64", "d")
/* clang-format on */
