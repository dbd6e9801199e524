/* SPDX-License-Identifier: MIT */
/*
 * Between a texel in memory and its four channels, by Vulkan's rules. This is
 * built without AVX: see leave_vector_code().
 */
#ifndef FORMAT_H
#define FORMAT_H

#include <stdbool.h>
#include <stdint.h>

#include "tycho_format.h"

#define CHANNELS 4
#define ALPHA 3

/* Red, green, blue and alpha: words for the integer kinds, and else reals. */
union texel {
	uint32_t words[CHANNELS];
	float reals[CHANNELS];
};

/* What each 8-bit sRGB code stands for. */
extern float srgb_to_linear[256];

/* What the channels that a format lacks are read as. */
static inline union texel format_blank(uint32_t format)
{
	return tycho_format_is_integer(format) ?
		       (union texel){ .words[ALPHA] = 1 } :
		       (union texel){ .reals[ALPHA] = 1 };
}

/* Which of red, green, blue and alpha lies at a position in memory. */
static inline int format_channel_at(uint32_t format, int position)
{
	if (format & TYCHO_FORMAT_ALPHA_FIRST)
		position = position ? position - 1 : ALPHA;
	return format & TYCHO_FORMAT_BGR && position < ALPHA ? 2 - position :
							       position;
}

static inline int32_t with_sign(uint32_t bits, uint32_t width)
{
	return (int32_t)(bits << (32 - width)) >> (32 - width);
}

/* These two take a valid format that is not compressed. */
union texel format_unpack(uint32_t format, const void *memory);
/* Clamps to the format's range, and rounds to the nearest. */
void format_pack(uint32_t format, union texel texel, void *memory);

#endif
