/* SPDX-License-Identifier: MIT */
/* What Vulkan's registry says of the formats of 1.0; formats.py makes the table. */
#ifndef FORMATS_H
#define FORMATS_H

#include <vulkan/vulkan.h>

#define FORMAT_COUNT (VK_FORMAT_ASTC_12x12_SRGB_BLOCK + 1)

enum number {
	NUMBER_UNORM,
	NUMBER_SNORM,
	NUMBER_USCALED,
	NUMBER_SSCALED,
	NUMBER_UINT,
	NUMBER_SINT,
	NUMBER_UFLOAT,
	NUMBER_SFLOAT,
	NUMBER_SRGB,
};

struct format {
	VkFormat format;
	const char *name;
	enum number number;
	uint32_t block_bytes, block_width;
	/* Of red, or else of depth or stencil; 0 if it is compressed. */
	uint32_t bits;
	VkImageAspectFlags aspects;
};

extern const struct format formats[FORMAT_COUNT];

#endif
