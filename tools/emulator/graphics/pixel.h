/* SPDX-License-Identifier: MIT */
/* Pixels in memory, as four floats; or for a format of integers, as their bits. */
#ifndef PIXEL_H
#define PIXEL_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "emulator/execute/format.h"
#include "tycho_graphics.h"

#define BYTES_FORMAT TYCHO_FORMAT(TYCHO_LAYOUT_8_8_8_8, TYCHO_CHANNEL_UNORM)

typedef float float4 __attribute__((__vector_size__(16)));
typedef int32_t int4 __attribute__((__vector_size__(16)));

static inline float4 all_four(float value)
{
	return (float4){ value, value, value, value };
}

static inline float4 choose_floats(int4 condition, float4 yes, float4 no)
{
	return (float4)(((int4)yes & condition) | ((int4)no & ~condition));
}

/* NaN becomes 0. */
static inline float4 clamp_to_unit(float4 value)
{
	value = choose_floats(value > 0, value, all_four(0));
	return choose_floats(value < 1, value, all_four(1));
}

static inline uint64_t pixel_address(const struct tycho_surface *surface,
				     uint64_t x, uint64_t y)
{
	return surface->address + y * surface->pitch +
	       x * tycho_pixel_bytes(surface->format);
}

/* Any surface's format, as from TYCHO_FORMAT(). None counts as one single. */
static inline uint32_t full_format(uint32_t format)
{
	if (format & TYCHO_FORMAT_MARK)
		return format;
	if (format == TYCHO_PIXEL_RGBA8)
		return BYTES_FORMAT;
	return TYCHO_FORMAT(format == TYCHO_PIXEL_RGBA32F ?
				    TYCHO_LAYOUT_32_32_32_32 :
				    TYCHO_LAYOUT_32,
			    TYCHO_CHANNEL_FLOAT);
}

static inline enum tycho_channel_kind channel_kind(uint32_t format)
{
	return TYCHO_FORMAT_KIND(full_format(format));
}

/* Four bytes from 0 to 1, in either order. */
static inline bool is_bytes_format(uint32_t format)
{
	return format == TYCHO_PIXEL_RGBA8 ||
	       (format & ~TYCHO_FORMAT_BGR) == BYTES_FORMAT;
}

/* From red, green, blue and alpha to the order in memory, or back. */
static inline float4 reorder(float4 value, uint32_t format)
{
	if (format & TYCHO_FORMAT_BGR)
		return (float4){ value[2], value[1], value[0], value[3] };
	return value;
}

static inline float4 load_pixel(const void *memory, uint32_t format)
{
	float4 value = { 0, 0, 0, 1 };
	union texel texel;
	int32_t word;
	int4 bytes;

	if (is_bytes_format(format)) {
		memcpy(&word, memory, sizeof(word));
		bytes = (int4){ word, word >> 8, word >> 16, word >> 24 } & 255;
		value = reorder(__builtin_convertvector(bytes, float4) / 255,
				format);
	} else if (format == TYCHO_PIXEL_RGBA32F) {
		memcpy(&value, memory, sizeof(value));
	} else if (format == TYCHO_PIXEL_R32F) {
		value[0] = *(const float *)memory;
	} else {
		texel = format_unpack(format, memory);
		memcpy(&value, &texel, sizeof(value));
	}
	return value;
}

static inline void store_pixel(void *memory, uint32_t format, float4 value)
{
	union texel texel;
	uint32_t word;
	int4 bytes;

	if (is_bytes_format(format)) {
		value = clamp_to_unit(reorder(value, format));
		bytes = __builtin_convertvector(value * 255 + 0.5F, int4);
		word = bytes[0] | bytes[1] << 8 | bytes[2] << 16 |
		       (uint32_t)bytes[3] << 24;
		memcpy(memory, &word, sizeof(word));
	} else if (format == TYCHO_PIXEL_RGBA32F) {
		memcpy(memory, &value, sizeof(value));
	} else if (format == TYCHO_PIXEL_R32F) {
		*(float *)memory = value[0];
	} else {
		memcpy(&texel, &value, sizeof(texel));
		format_pack(format, texel, memory);
	}
}

#endif
