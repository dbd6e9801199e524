/* SPDX-License-Identifier: MIT */
/* A triangle that the rasteriser walks, and whose pixels are then interpolated. */
#ifndef RASTERISER_H
#define RASTERISER_H

#include "emulator/graphics/samples.h"
#include "emulator/graphics/setup.h"

/* Pixels, with both ends included. */
struct box {
	int32_t left, top, right, bottom;
};

/*
 * Not negative inside, at the centre of pixel (x, y): at_origin + x * per_x +
 * y * per_y. These are whole numbers, and small enough for doubles to be exact.
 */
struct edge {
	double at_origin, per_x, per_y;
	/* The least of that for which each sample is inside, and for which any is. */
	double least[TYCHO_MAX_SAMPLES], least_for_any;
};

struct triangle {
	const struct primitive *primitive;
	const struct polygon *polygon;
	const struct window_vertex *vertices[3];
	/* Each lies opposite the vertex of its number. */
	struct edge edges[3];
	float per_area;
	struct box box;
	/* Its lanes in the batch being filled that are yet to be interpolated. */
	struct batch *batch;
	uint32_t new_lanes;
};

bool ON_PATH(run_rasteriser)(struct draw *draw);
/* Gives the new lanes, which have their pixels and coverage, all their other inputs. */
void ON_PATH(interpolate)(const struct draw *draw, struct triangle *triangle);

#endif
