/* SPDX-License-Identifier: MIT */
/* Where a pixel's samples lie, and which of them a batch of pixels covers. */
#ifndef SAMPLES_H
#define SAMPLES_H

#include "emulator/execute/lanes.h"
#include "tycho_hw_draw.h"

/* No sample is further than this from its pixel's centre, along either axis. */
#define SAMPLE_REACH 0.375F

/* Vulkan's standard positions for four samples: x and y, from the centre. */
static const float sample_offsets[TYCHO_MAX_SAMPLES][2] = {
	{ -0.125F, -0.375F },
	{ 0.375F, -0.125F },
	{ -0.375F, 0.125F },
	{ 0.125F, 0.375F },
};

/* 1 in those of a chunk's lanes that are in a warp's mask, and 0 in the others. */
FORCE_INLINE u32v lane_bits(uint32_t mask, int chunk)
{
	return (u32v)chunk_condition(mask, chunk) >> 31;
}

/* A chunk of the row TYCHO_IO_PIXEL_FLAGS, as the shader is to find it. */
FORCE_INLINE u32v pixel_flags(const struct tycho_batch *record,
			      uint32_t samples, int chunk)
{
	u32v covered = lane_bits(record->covered[0], chunk);

	for (uint32_t sample = 1; sample < samples; sample++)
		covered |= lane_bits(record->covered[sample], chunk) << sample;
	return lane_bits(~record->back, chunk) * TYCHO_PIXEL_FRONT |
	       ((u32v)(covered == 0) & TYCHO_PIXEL_HELPER) |
	       covered << TYCHO_PIXEL_COVERED_SHIFT;
}

#endif
