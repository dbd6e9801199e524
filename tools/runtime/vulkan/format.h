/* SPDX-License-Identifier: MIT */
#ifndef VULKAN_FORMAT_H
#define VULKAN_FORMAT_H

#include "runtime/vulkan/tables.h"

/* Never NULL: an unknown format has no planes. */
static inline const struct format *format_of(VkFormat format)
{
	return &formats[(size_t)format < format_count ? format : 0];
}

/* How many blocks cover so many texels; a texel that is not compressed is a block. */
static inline uint32_t blocks_of(uint32_t hardware_format, uint32_t texels)
{
	return tycho_format_is_compressed(hardware_format) ?
		       howmany(texels, TYCHO_BLOCK_TEXELS) :
		       texels;
}

#endif
