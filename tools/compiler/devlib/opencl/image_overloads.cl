// SPDX-License-Identifier: MIT
/* OpenCL C's image functions, for each type of image, coordinate and colour. */
#include "compiler/devlib/opencl/images.h"

#define BUILTIN __attribute__((__overloadable__, __always_inline__))
#define ADDRESS(image) __builtin_astype(image, ulong)
#define BITS(sampler) (uint)__builtin_astype(sampler, ulong)
#define QUERY(property) image_query(ADDRESS(image), IMAGE_##property)

/* clang-format off */
/* Each type's coordinates as x, y, and z or the layer. */
#define POSITION_1d(T, at) (T)(at, 0, 0, 0)
#define POSITION_1d_buffer POSITION_1d
#define POSITION_1d_array(T, at) (T)(at.x, 0, at.y, 0)
#define POSITION_2d(T, at) (T)(at, 0, 0)
#define POSITION_2d_array(T, at) at
#define POSITION_3d(T, at) at

/*
 * The hardware takes a layer as an integer. It mirrors texels rather than coordinates,
 * which differs on the line between two.
 */
static quad sample(ulong image, uint sampler, float4 at, bool is_array, uint one)
{
	quad position = as_uint4(sampler & CLK_ADDRESS_MIRRORED_REPEAT ? fabs(at - 2 * rint(at / 2)) : at);

	if (is_array)
		position.z = clamp(convert_int_sat_rte(at.z), 0, image_query(image, IMAGE_DEPTH) - 1);
	return image_sample(image, sampler, position, one);
}

/* Integer coordinates name a texel, whose centre a sampler's address mode applies to. */
static float4 centre(int4 at, bool is_array)
{
	return convert_float4(at) + (float4)(0.5f, 0.5f, is_array ? 0.0f : 0.5f, 0.0f);
}

#define ACCESS(kind, n, suffix, T, one) \
	BUILTIN T##4 read_image##suffix(read_only image##kind##_t image, int##n at) \
	{ \
		return as_##T##4(image_fetch(ADDRESS(image), as_uint4(POSITION_##kind(int4, at)), one)); \
	} \
	BUILTIN void write_image##suffix(write_only image##kind##_t image, int##n at, T##4 colour) \
	{ \
		image_store(ADDRESS(image), as_uint4(POSITION_##kind(int4, at)), as_uint4(colour)); \
	}

#define SAMPLE(kind, n, is_array, suffix, T, one) \
	BUILTIN T##4 read_image##suffix(read_only image##kind##_t image, sampler_t sampler, float##n at) \
	{ \
		return as_##T##4(sample(ADDRESS(image), BITS(sampler), POSITION_##kind(float4, at), is_array, one)); \
	} \
	BUILTIN T##4 read_image##suffix(read_only image##kind##_t image, sampler_t sampler, int##n at) \
	{ \
		float4 position = centre(POSITION_##kind(int4, at), is_array); \
		\
		return as_##T##4(sample(ADDRESS(image), BITS(sampler), position, is_array, one)); \
	}

#define FOR_COLOURS(define, ...) \
	define(__VA_ARGS__, f, float, as_uint(1.0f)) define(__VA_ARGS__, i, int, 1) define(__VA_ARGS__, ui, uint, 1)

#define GET(kind, T, name, ...) \
	BUILTIN T get_image_##name(read_only image##kind##_t image) { return (T)(__VA_ARGS__); } \
	BUILTIN T get_image_##name(write_only image##kind##_t image) { return (T)(__VA_ARGS__); }

#define IMAGE(kind, n) \
	FOR_COLOURS(ACCESS, kind, n) \
	GET(kind, int, width, QUERY(WIDTH)) \
	GET(kind, int, channel_order, QUERY(ORDER)) \
	GET(kind, int, channel_data_type, QUERY(TYPE))

#define SAMPLED_IMAGE(kind, n, is_array) IMAGE(kind, n) FOR_COLOURS(SAMPLE, kind, n, is_array)

IMAGE(1d_buffer, )
SAMPLED_IMAGE(1d, , false)
SAMPLED_IMAGE(1d_array, 2, true)
SAMPLED_IMAGE(2d, 2, false)
SAMPLED_IMAGE(2d_array, 4, true)
SAMPLED_IMAGE(3d, 4, false)

GET(2d, int, height, QUERY(HEIGHT))
GET(2d_array, int, height, QUERY(HEIGHT))
GET(3d, int, height, QUERY(HEIGHT))
GET(3d, int, depth, QUERY(DEPTH))
GET(1d_array, size_t, array_size, QUERY(DEPTH))
GET(2d_array, size_t, array_size, QUERY(DEPTH))
GET(2d, int2, dim, QUERY(WIDTH), QUERY(HEIGHT))
GET(2d_array, int2, dim, QUERY(WIDTH), QUERY(HEIGHT))
GET(3d, int4, dim, QUERY(WIDTH), QUERY(HEIGHT), QUERY(DEPTH), 0)
/* clang-format on */
