/* SPDX-License-Identifier: MIT */
/*
 * Block compression, BC1 to BC7, from the Khronos Data Format Specification. This
 * is built without AVX: see leave_vector_code().
 */
#ifndef COMPRESSED_H
#define COMPRESSED_H

#include "emulator/execute/format.h"

/* One of a block's 16 texels, which are numbered row by row. */
union texel compressed_texel(uint32_t format, const void *block,
			     unsigned int number);

/* bptc.c. BC7 leaves sRGB encoded, and its four channels as 8-bit words. */
union texel bc6h_texel(const void *block, unsigned int number, bool is_signed);
union texel bc7_texel(const void *block, unsigned int number);

#endif
