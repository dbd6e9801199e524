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

/* From 9_9_9_E5 on they can only be sampled. */
enum tycho_layout {
#define TYCHO_LAYOUT_ENUMERATOR(name, ...) TYCHO_LAYOUT_##name,
	TYCHO_LAYOUTS(TYCHO_LAYOUT_ENUMERATOR)
#undef TYCHO_LAYOUT_ENUMERATOR
	TYCHO_LAYOUT_COUNT
};

#define TYCHO_FORMAT_MARK 0x2000
/* The kind is an &enum tycho_channel_kind. Either flag below may be added. */
#define TYCHO_FORMAT(layout, kind) (TYCHO_FORMAT_MARK | (kind) << 8 | (layout))
#define TYCHO_FORMAT_LAYOUT(format) ((format) & 0xff)
#define TYCHO_FORMAT_KIND(format) ((format) >> 8 & 15)
/* Blue comes first, and red third. */
#define TYCHO_FORMAT_BGR 0x4000
/* Red, green and blue are 8-bit UNORM or compressed, and encoded as sRGB. */
#define TYCHO_FORMAT_SRGB 0x8000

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

#endif
