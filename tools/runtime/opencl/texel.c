// SPDX-License-Identifier: MIT
#include "runtime/opencl/texel.h"

#include <CL/cl_half.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/opencl/compiler/compiler.h"

static size_t channel_bytes(cl_channel_type type)
{
	switch (type) {
	case CL_SNORM_INT8:
	case CL_UNORM_INT8:
	case CL_SIGNED_INT8:
	case CL_UNSIGNED_INT8:
		return 1;
	case CL_SNORM_INT16:
	case CL_UNORM_INT16:
	case CL_SIGNED_INT16:
	case CL_UNSIGNED_INT16:
	case CL_HALF_FLOAT:
		return 2;
	case CL_SIGNED_INT32:
	case CL_UNSIGNED_INT32:
	case CL_FLOAT:
		return 4;
	default:
		return 0;
	}
}

static bool is_integer(cl_channel_type type)
{
	return type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32;
}

size_t texel_bytes(const cl_image_format *format)
{
	cl_channel_type type = format->image_channel_data_type;
	size_t channel = channel_bytes(type);

	switch (format->image_channel_order) {
	case CL_R:
	case CL_A:
		return channel;
	case CL_INTENSITY:
	case CL_LUMINANCE:
	case CL_DEPTH:
		return is_integer(type) ? 0 : channel;
	case CL_RG:
	case CL_RA:
	case CL_Rx:
		return 2 * channel;
	case CL_RGx:
	case CL_sRGB:
		return 3 * channel;
	case CL_RGBA:
		return 4 * channel;
	case CL_ARGB:
	case CL_BGRA:
	case CL_ABGR:
	case CL_sRGBA:
	case CL_sBGRA:
	case CL_sRGBx:
		return channel == 1 ? 4 : 0;
	case CL_RGB:
	case CL_RGBx:
		if (type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555)
			return 2;
		return type == CL_UNORM_INT_101010 ? 4 : 0;
	default:
		return 0;
	}
}

bool texel_is_supported(const cl_image_format *format)
{
	cl_image_format each;

	for (size_t n = 0; clc_image_format_at(n, &each); n++)
		if (!memcmp(&each, format, sizeof(each)))
			return true;
	return false;
}

static uint32_t normalize(float value, float least, float scale)
{
	return isnan(value) ? 0 : lrintf(MIN(MAX(value, least), 1) * scale);
}

static uint32_t encode_channel(cl_channel_type type, uint32_t bits)
{
	int32_t number = (int32_t)bits;
	float real;

	memcpy(&real, &bits, sizeof(real));
	switch (type) {
	case CL_SNORM_INT8:
		return normalize(real, -1, INT8_MAX);
	case CL_SNORM_INT16:
		return normalize(real, -1, INT16_MAX);
	case CL_UNORM_INT8:
		return normalize(real, 0, UINT8_MAX);
	case CL_UNORM_INT16:
		return normalize(real, 0, UINT16_MAX);
	case CL_SIGNED_INT8:
		return MIN(MAX(number, INT8_MIN), INT8_MAX);
	case CL_SIGNED_INT16:
		return MIN(MAX(number, INT16_MIN), INT16_MAX);
	case CL_UNSIGNED_INT8:
		return MIN(bits, UINT8_MAX);
	case CL_UNSIGNED_INT16:
		return MIN(bits, UINT16_MAX);
	case CL_HALF_FLOAT:
		return cl_half_from_float(real, CL_HALF_RTE);
	default:
		return bits;
	}
}

void texel_encode(const struct image *image, const void *colour,
		  char texel[MAX_TEXEL_BYTES])
{
	cl_channel_type type = image->format.image_channel_data_type;
	uint32_t swizzle = image->write_swizzle, components[4];
	size_t bytes = channel_bytes(type);

	memcpy(components, colour, sizeof(components));
	for (size_t at = 0; at < image->texel_bytes;
	     at += bytes, swizzle >>= 8) {
		uint32_t channel =
			encode_channel(type, components[swizzle % 4]);

		memcpy(texel + at, &channel, bytes);
	}
}
