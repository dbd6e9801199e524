/* SPDX-License-Identifier: MIT */
/*
 * The last unit. It takes a batch one sample at a time: sample s of pixel x is
 * just column 4x + s of each surface.
 */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "emulator/graphics/draw.h"
#include "emulator/graphics/pixel.h"
#include "emulator/graphics/samples.h"

/* One sample of each lane's pixel. In a restored batch, those may be anywhere. */
struct pixels {
	u32v x[CHUNKS], y[CHUNKS];
	const struct batch *batch;
	uint32_t sample;
	/* Those in which it is still to be drawn. */
	uint32_t lanes;
};

/* Those samples on one surface. */
struct plane {
	u32v offsets[CHUNKS];
	/* The surface's start, or NULL unless all the samples lie in one extent. */
	uint8_t *host;
	const struct tycho_surface *surface;
	uint32_t layer_pitch;
	enum tycho_requester requester;
};

/* The index is the surface's in the pipeline's layer_pitches. */
void ON_PATH(find_plane)(const struct draw *draw, const struct pixels *pixels,
			 uint32_t index, struct plane *plane);
void *ON_PATH(reach_far_pixel)(struct draw *draw, const struct plane *plane,
			       const struct pixels *pixels, size_t lane,
			       enum tycho_access access);

/* NULL after a fault. */
FORCE_INLINE void *reach_pixel(struct draw *draw, const struct plane *plane,
			       const struct pixels *pixels, size_t lane,
			       enum tycho_access access)
{
	if (likely(plane->host))
		return plane->host + ((const uint32_t *)plane->offsets)[lane];
	return ON_PATH(reach_far_pixel)(draw, plane, pixels, lane, access);
}

/* NaN becomes the least. */
FORCE_INLINE f32v clamp_chunk(f32v value, float least, float most)
{
	value = (f32v)pick(value > least, (u32v)value,
			   (u32v)((f32v){} + least));
	return (f32v)pick(value < most, (u32v)value, (u32v)((f32v){} + most));
}

/* These two return the bytes that they have moved. This one drops lanes that fail. */
uint32_t ON_PATH(test_depth_stencil)(struct draw *draw, struct pixels *pixels);
uint32_t ON_PATH(write_target)(struct draw *draw, const struct pixels *pixels,
			       uint32_t index);

/* Lets the batch of pixels that is being filled run, after any early tests. */
bool ON_PATH(close_pixels)(struct draw *draw);

#endif
