/* SPDX-License-Identifier: MIT */
/* Cuts a primitive down to what can be seen, in clip space. */
#ifndef CLIP_H
#define CLIP_H

#include "emulator/execute/lanes.h"
#include "emulator/graphics/primitive.h"

/*
 * Sideways, polygons are clipped only this many half viewports from the centre.
 * That is rare, and keeps the rasteriser's products within 52 bits.
 */
#define GUARD_BAND 8
/* Fourteen planes add a vertex each, but rounding can make a sliver zigzag. */
#define MAX_POLYGON_VERTICES 24

enum {
	X,
	Y,
	Z,
	W
};

struct clip_vertex {
	double position[4];
	/* The share that each of the primitive's corners has in it. */
	double weights[3];
};

/* Returns how many vertices are left. */
unsigned int ON_PATH(clip)(const struct tycho_pipeline *pipeline,
			   const struct primitive *primitive,
			   struct clip_vertex vertices[MAX_POLYGON_VERTICES]);

#endif
