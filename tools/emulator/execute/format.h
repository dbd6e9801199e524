/* SPDX-License-Identifier: MIT */
/*
 * Between a texel in memory and its four channels, by Vulkan's rules. This is
 * built without AVX: see leave_vector_code().
 */
#ifndef FORMAT_H
#define FORMAT_H

#include <stdint.h>

#include "tycho_format.h"

#define CHANNELS 4

/* Red, green, blue and alpha: words for the integer kinds, and else reals. */
union texel {
	uint32_t words[CHANNELS];
	float reals[CHANNELS];
};

/* What each 8-bit sRGB code stands for. */
extern float srgb_to_linear[256];

/* These two take a valid format that is not compressed. */
union texel format_unpack(uint32_t format, const void *memory);
/* Clamps to the format's range, and rounds to the nearest. */
void format_pack(uint32_t format, union texel texel, void *memory);

#endif
