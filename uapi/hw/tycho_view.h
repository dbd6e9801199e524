/* SPDX-License-Identifier: MIT */
/*
 * Views and samplers, which the ``sample`` instructions take apart from each
 * other: a view says where texels lie, and a sampler how to filter them.
 */
#ifndef TYCHO_VIEW_H
#define TYCHO_VIEW_H

#include "tycho_format.h"

#define TYCHO_VIEW_ALIGN 64
#define TYCHO_SAMPLER_ALIGN 32
/* From a view's first texel to the end of its last layer. */
#define TYCHO_MAX_VIEW_BYTES 0xffffffffULL
/* The biases of a sampler and an instruction add up to at most so many levels. */
#define TYCHO_MAX_LEVEL_BIAS 16

enum tycho_view_shape {
	TYCHO_VIEW_1D,
	TYCHO_VIEW_2D,
	TYCHO_VIEW_3D,
	/* Each six layers are the faces +x, -x, +y, -y, +z and -z. */
	TYCHO_VIEW_CUBE,
};

enum tycho_swizzle {
	TYCHO_SWIZZLE_RED,
	TYCHO_SWIZZLE_GREEN,
	TYCHO_SWIZZLE_BLUE,
	TYCHO_SWIZZLE_ALPHA,
	TYCHO_SWIZZLE_ZERO,
	TYCHO_SWIZZLE_ONE,
};

/**
 * struct tycho_view - texels, at a multiple of 64 in GPU memory
 * @address: level 0 of layer 0, aligned to a texel or block. A layer's levels
 *	follow each other with no gaps. Each has the sides of the one before,
 *	halved and rounded down but at least 1, and then covered by whole blocks.
 * @layer_pitch: bytes from one layer to the next, in whole texels or blocks
 * @width: level 0's columns, up to %TYCHO_MAX_IMAGE_WIDTH
 * @height: its rows, from 1 to %TYCHO_MAX_IMAGE_SIZE; 1 in one dimension, and
 *	@width for a cube
 * @depth: its slices, likewise; 1 unless it has three dimensions
 * @layers: likewise; a multiple of 6 for a cube
 * @format: from TYCHO_FORMAT()
 * @pitch_bytes: from one row of level 0 to the next; 0 for rows with no gaps
 * @swizzle: the &enum tycho_swizzle of each result
 * @shape: an &enum tycho_view_shape
 * @levels: from 1 up to those that end at one texel
 * @samples: 1, or 4 for a texel whose samples lie side by side; such a view
 *	has two dimensions and one level, is not compressed, and can only be fetched
 * @pad: zero
 * @reserved: zero
 */
struct tycho_view {
	__u64 address;
	__u64 layer_pitch;
	__u32 width;
	__u32 height;
	__u32 depth;
	__u32 layers;
	__u32 format;
	__u32 pitch_bytes;
	__u8 swizzle[4];
	__u8 shape;
	__u8 levels;
	__u8 samples;
	__u8 pad;
	__u32 reserved[4];
};

#define TYCHO_SAMPLER_MAGNIFY_LINEAR (1 << 0)
#define TYCHO_SAMPLER_MINIFY_LINEAR (1 << 1)
#define TYCHO_SAMPLER_MIPMAP_LINEAR (1 << 2)
/* Coordinates count texels, rather than run from 0 to 1. */
#define TYCHO_SAMPLER_UNNORMALIZED (1 << 3)
/* Each face of a cube is filtered alone, with the address modes. */
#define TYCHO_SAMPLER_CUBE_SEAMS (1 << 4)
#define TYCHO_SAMPLER_FLAGS 0x1f

/* For a sampler only: one reflection about zero, and then the edge. */
#define TYCHO_ADDRESS_MIRROR_ONCE 4

/**
 * struct tycho_sampler - filtering, at a multiple of 32 in GPU memory
 * @flags: ``TYCHO_SAMPLER_*`` bits
 * @address_modes: an &enum tycho_address_mode for x, y and z
 * @compare: for an instruction that compares, the ``TYCHO_COMPARE_*`` outcomes
 *	of its reference against a texel's red that give 1
 * @level_bias: added to the level of detail, in %TYCHO_LEVEL_STEPS
 * @min_level: the least level after that, likewise
 * @max_level: the greatest, likewise
 * @pad: zero
 * @border: the bits of a texel beyond the edge, before the swizzle
 */
struct tycho_sampler {
	__u32 flags;
	__u8 address_modes[3];
	__u8 compare;
	__s16 level_bias;
	__s16 min_level;
	__s16 max_level;
	__u16 pad;
	__u32 border[4];
};

#endif
