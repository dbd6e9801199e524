/* SPDX-License-Identifier: MIT */
/*
 * Formats of render targets and views: how wide the channels are, and what they
 * hold. They serve wherever an &enum tycho_pixel_format does in a surface.
 */
#ifndef TYCHO_FORMAT_H
#define TYCHO_FORMAT_H

#include "tycho_image.h"

/*
 * Each layout's name, the bytes of a texel or of a compressed block of 4 by 4, and
 * the bits of red, green, blue and alpha, from the least significant. Channels
 * that are missing read 0, 0 and 1.
 */
#define TYCHO_LAYOUTS(X)                   \
	X(8, 1, 8, 0, 0, 0)                \
	X(8_8, 2, 8, 8, 0, 0)              \
	X(8_8_8_8, 4, 8, 8, 8, 8)          \
	X(16, 2, 16, 0, 0, 0)              \
	X(16_16, 4, 16, 16, 0, 0)          \
	X(16_16_16_16, 8, 16, 16, 16, 16)  \
	X(32, 4, 32, 0, 0, 0)              \
	X(32_32, 8, 32, 32, 0, 0)          \
	X(32_32_32_32, 16, 32, 32, 32, 32) \
	X(24, 4, 24, 0, 0, 0)              \
	X(5_6_5, 2, 5, 6, 5, 0)            \
	X(5_5_5_1, 2, 5, 5, 5, 1)          \
	X(4_4_4_4, 2, 4, 4, 4, 4)          \
	X(10_10_10_2, 4, 10, 10, 10, 2)    \
	X(11_11_10, 4, 11, 11, 10, 0)      \
	X(9_9_9_E5, 4, 9, 9, 9, 0)         \
	X(BC1_RGB, 8, 0, 0, 0, 0)          \
	X(BC1_RGBA, 8, 0, 0, 0, 0)         \
	X(BC2, 16, 0, 0, 0, 0)             \
	X(BC3, 16, 0, 0, 0, 0)             \
	X(BC4, 8, 0, 0, 0, 0)              \
	X(BC5, 16, 0, 0, 0, 0)             \
	X(BC6H_UNSIGNED, 16, 0, 0, 0, 0)   \
	X(BC6H_SIGNED, 16, 0, 0, 0, 0)     \
	X(BC7, 16, 0, 0, 0, 0)

/* From 9_9_9_E5 on they cannot be drawn into. */
enum tycho_layout {
#define TYCHO_LAYOUT_ENUMERATOR(name, ...) TYCHO_LAYOUT_##name,
	TYCHO_LAYOUTS(TYCHO_LAYOUT_ENUMERATOR)
#undef TYCHO_LAYOUT_ENUMERATOR
	TYCHO_LAYOUT_COUNT
};

#define TYCHO_FORMAT_MARK 0x2000
/* The kind is an &enum tycho_channel_kind. The flags below may be added. */
#define TYCHO_FORMAT(layout, kind) (TYCHO_FORMAT_MARK | (kind) << 8 | (layout))
#define TYCHO_FORMAT_LAYOUT(format) ((format) & 0xff)
#define TYCHO_FORMAT_KIND(format) ((format) >> 8 & 15)
/* Blue comes first, and red third. */
#define TYCHO_FORMAT_BGR 0x4000
/* Red, green and blue are 8-bit UNORM or compressed, and encoded as sRGB. */
#define TYCHO_FORMAT_SRGB 0x8000
/* Alpha comes before the other three. */
#define TYCHO_FORMAT_ALPHA_FIRST 0x10000
#define TYCHO_FORMAT_FLAGS \
	(TYCHO_FORMAT_BGR | TYCHO_FORMAT_SRGB | TYCHO_FORMAT_ALPHA_FIRST)

#define TYCHO_BLOCK_TEXELS 4

static inline int tycho_format_is_compressed(__u32 format)
{
	return TYCHO_FORMAT_LAYOUT(format) >= TYCHO_LAYOUT_BC1_RGB;
}

/* Of a texel, or of a compressed block; 0 for an unknown layout. */
static inline __u32 tycho_format_bytes(__u32 format)
{
#define TYCHO_LAYOUT_BYTES(name, bytes, ...) bytes,
	static const __u8 bytes[] = { TYCHO_LAYOUTS(TYCHO_LAYOUT_BYTES) };
#undef TYCHO_LAYOUT_BYTES
	__u32 layout = TYCHO_FORMAT_LAYOUT(format);

	return layout < TYCHO_LAYOUT_COUNT ? bytes[layout] : 0;
}

/* Of the channel that lies first, second, third or last; 0 if compressed. */
static inline __u32 tycho_format_bits(__u32 format, __u32 channel)
{
#define TYCHO_LAYOUT_BITS(name, bytes, ...) { __VA_ARGS__ },
	static const __u8 bits[][4] = { TYCHO_LAYOUTS(TYCHO_LAYOUT_BITS) };
#undef TYCHO_LAYOUT_BITS
	__u32 layout = TYCHO_FORMAT_LAYOUT(format);

	return layout < TYCHO_LAYOUT_COUNT ? bits[layout][channel] : 0;
}

static inline __u32 tycho_format_channels(__u32 format)
{
	__u32 channels = 4;

	switch (TYCHO_FORMAT_LAYOUT(format)) {
	case TYCHO_LAYOUT_BC4:
		return 1;
	case TYCHO_LAYOUT_BC5:
		return 2;
	case TYCHO_LAYOUT_BC1_RGB:
	case TYCHO_LAYOUT_BC6H_UNSIGNED:
	case TYCHO_LAYOUT_BC6H_SIGNED:
		return 3;
	default:
		while (tycho_format_bits(format, 0) &&
		       !tycho_format_bits(format, channels - 1))
			channels--;
		return channels;
	}
}

static inline int tycho_format_is_integer(__u32 format)
{
	return TYCHO_FORMAT_KIND(format) <= TYCHO_CHANNEL_SIGNED;
}

/* What a layout may go with: a bit for each kind, and the flags. */
static inline __u32 tycho_layout_options(__u32 layout)
{
	const __u32 unorm = 1 << TYCHO_CHANNEL_UNORM;
	const __u32 normalized = unorm | 1 << TYCHO_CHANNEL_SNORM;
	const __u32 floats = 1 << TYCHO_CHANNEL_FLOAT;
	const __u32 integers = 1 << TYCHO_CHANNEL_UNSIGNED |
			       1 << TYCHO_CHANNEL_SIGNED;

	switch (layout) {
	case TYCHO_LAYOUT_8:
	case TYCHO_LAYOUT_8_8:
		return integers | normalized | TYCHO_FORMAT_SRGB;
	case TYCHO_LAYOUT_8_8_8_8:
		return integers | normalized | TYCHO_FORMAT_SRGB |
		       TYCHO_FORMAT_BGR;
	case TYCHO_LAYOUT_16:
	case TYCHO_LAYOUT_16_16:
	case TYCHO_LAYOUT_16_16_16_16:
		return integers | normalized | floats;
	case TYCHO_LAYOUT_32:
	case TYCHO_LAYOUT_32_32:
	case TYCHO_LAYOUT_32_32_32_32:
		return integers | floats;
	case TYCHO_LAYOUT_24:
		return unorm;
	case TYCHO_LAYOUT_5_6_5:
	case TYCHO_LAYOUT_5_5_5_1:
		return unorm | TYCHO_FORMAT_BGR;
	case TYCHO_LAYOUT_4_4_4_4:
		return unorm | TYCHO_FORMAT_BGR | TYCHO_FORMAT_ALPHA_FIRST;
	case TYCHO_LAYOUT_10_10_10_2:
		return integers | normalized | TYCHO_FORMAT_BGR;
	case TYCHO_LAYOUT_11_11_10:
	case TYCHO_LAYOUT_9_9_9_E5:
	case TYCHO_LAYOUT_BC6H_UNSIGNED:
	case TYCHO_LAYOUT_BC6H_SIGNED:
		return floats;
	case TYCHO_LAYOUT_BC1_RGB:
	case TYCHO_LAYOUT_BC1_RGBA:
	case TYCHO_LAYOUT_BC2:
	case TYCHO_LAYOUT_BC3:
	case TYCHO_LAYOUT_BC7:
		return unorm | TYCHO_FORMAT_SRGB;
	case TYCHO_LAYOUT_BC4:
	case TYCHO_LAYOUT_BC5:
		return normalized;
	default:
		return 0;
	}
}

/* Whether a view may have it. */
static inline int tycho_format_is_valid(__u32 format)
{
	__u32 layout = TYCHO_FORMAT_LAYOUT(format);
	__u32 kind = TYCHO_FORMAT_KIND(format);
	__u32 options = tycho_layout_options(layout);
	__u32 flags = format & options & TYCHO_FORMAT_FLAGS;

	return kind <= TYCHO_CHANNEL_FLOAT && options >> kind & 1 &&
	       format == (TYCHO_FORMAT(layout, kind) | flags) &&
	       (!(flags & TYCHO_FORMAT_SRGB) || kind == TYCHO_CHANNEL_UNORM);
}

/* Whether a render target may have it. */
static inline int tycho_format_is_drawable(__u32 format)
{
	return tycho_format_is_valid(format) &&
	       TYCHO_FORMAT_LAYOUT(format) < TYCHO_LAYOUT_9_9_9_E5;
}

#endif
