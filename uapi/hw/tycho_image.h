/* SPDX-License-Identifier: MIT */
/*
 * Images: the textures of compute kernels, with up to three dimensions, layers,
 * integer texels and every address mode. The ``tex`` instructions take one
 * wherever they take a &struct tycho_texture, and tell them apart by the format.
 */
#ifndef TYCHO_IMAGE_H
#define TYCHO_IMAGE_H

#include <linux/types.h>

#define TYCHO_IMAGE_ALIGN 64
#define TYCHO_MAX_IMAGE_WIDTH (1 << 27)
#define TYCHO_MAX_IMAGE_SIZE (1 << 16)
/* The fractions of a mipmap level in which &struct tycho_image counts. */
#define TYCHO_LEVEL_STEPS 256

/**
 * enum tycho_channel_kind - what a texel's channels hold, and how they are read
 * @TYCHO_CHANNEL_UNSIGNED: integers, read as 32 bits and never filtered
 * @TYCHO_CHANNEL_SIGNED: likewise, with their sign
 * @TYCHO_CHANNEL_UNORM: 8 or 16 bits, read as singles from 0 to 1
 * @TYCHO_CHANNEL_SNORM: likewise, from -1 to 1
 * @TYCHO_CHANNEL_FLOAT: halves or singles, read as singles
 */
enum tycho_channel_kind {
	TYCHO_CHANNEL_UNSIGNED,
	TYCHO_CHANNEL_SIGNED,
	TYCHO_CHANNEL_UNORM,
	TYCHO_CHANNEL_SNORM,
	TYCHO_CHANNEL_FLOAT,
};

/* A texel has 1, 2 or 4 channels of 1, 2 or 4 bytes. The rest read 0, 0, 1. */
#define TYCHO_IMAGE_MARK 0x1000
#define TYCHO_IMAGE_FORMAT(kind, channel_bytes, channels) \
	(TYCHO_IMAGE_MARK | (kind) << 8 | (channel_bytes) << 4 | (channels))
#define TYCHO_IMAGE_KIND(format) ((format) >> 8 & 15)
#define TYCHO_IMAGE_CHANNEL_BYTES(format) ((format) >> 4 & 15)
#define TYCHO_IMAGE_CHANNELS(format) ((format) & 15)

/* Coordinates run from 0 to 1, rather than count texels. */
#define TYCHO_IMAGE_NORMALIZED (1 << 0)
/* Mix neighbouring texels, with weights of 8 fractional bits. */
#define TYCHO_IMAGE_LINEAR (1 << 1)
#define TYCHO_IMAGE_MIPMAP_LINEAR (1 << 2)
/* The depth counts layers, or the faces of cubes: z picks one, unfiltered. */
#define TYCHO_IMAGE_LAYERED (1 << 3)
#define TYCHO_IMAGE_FLAGS 0xf

/**
 * enum tycho_address_mode - what lies beyond an image's edge
 * @TYCHO_ADDRESS_WRAP: the image again; as clamp unless it is normalized
 * @TYCHO_ADDRESS_CLAMP: the texel at the edge
 * @TYCHO_ADDRESS_MIRROR: its reflection; as clamp unless it is normalized
 * @TYCHO_ADDRESS_BORDER: the border's colour
 */
enum tycho_address_mode {
	TYCHO_ADDRESS_WRAP,
	TYCHO_ADDRESS_CLAMP,
	TYCHO_ADDRESS_MIRROR,
	TYCHO_ADDRESS_BORDER,
};

/**
 * struct tycho_image - what ``tex`` reads, at a multiple of 64 in GPU memory
 * @address: level 0, aligned to a texel. Each further level follows the one
 *	before with no gaps, and has each side but the layers halved, rounded
 *	down, but at least 1.
 * @width: level 0's columns, up to %TYCHO_MAX_IMAGE_WIDTH
 * @height: its rows, up to %TYCHO_MAX_IMAGE_SIZE; 0 for one dimension
 * @levels: from 1 up to those that end at one texel
 * @format: from TYCHO_IMAGE_FORMAT()
 * @flags: ``TYCHO_IMAGE_*`` bits
 * @depth: its slices or layers, likewise; 0 for none
 * @pitch_bytes: from one row of level 0 to the next, in whole texels; 0 for
 *	rows with no gaps. A slice is @height rows.
 * @address_modes: an &enum tycho_address_mode for x, y and z
 * @pad: zero
 * @border: the bits of four channels, as they are to be read
 * @level_bias: added to the level that is asked for, in %TYCHO_LEVEL_STEPS
 * @min_level: the least level after that, likewise
 * @level_margin: how far below the last level the greatest is, likewise. Integer
 *	coordinates disregard these three.
 * @reserved: zero
 */
struct tycho_image {
	__u64 address;
	__u32 width;
	__u32 height;
	__u32 levels;
	__u32 format;
	__u32 flags;
	__u32 depth;
	__u32 pitch_bytes;
	__u8 address_modes[3];
	__u8 pad;
	__u32 border[4];
	__s16 level_bias;
	__u16 min_level;
	__u16 level_margin;
	__u16 reserved;
};

#endif
