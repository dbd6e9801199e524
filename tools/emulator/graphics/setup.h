/* SPDX-License-Identifier: MIT */
/* From a primitive in clip space to a convex polygon in the window. */
#ifndef SETUP_H
#define SETUP_H

#include "emulator/graphics/clip.h"

#define SUBPIXELS (1 << TYCHO_SUBPIXEL_BITS)

struct window_vertex {
	/* In subpixels. */
	int32_t x, y;
	float depth;
	/* The share that each of the primitive's corners has in it, over w. */
	float weights[3];
};

struct polygon {
	/* 0 if nothing is to be drawn. */
	unsigned int count;
	bool front;
	/* A point's square, with vertex 0 at the top left and 2 at the bottom right. */
	bool is_point;
	/* The sign of its area: 1 or -1. */
	int winding;
	uint32_t layer;
	struct window_vertex vertices[MAX_POLYGON_VERTICES];
};

void ON_PATH(set_up)(const struct tycho_pipeline *pipeline,
		     const struct primitive *primitive,
		     struct polygon *polygon);
/* For a polygon that is not filled: the point at a vertex, or the line from it. */
void ON_PATH(set_up_outline)(const struct tycho_pipeline *pipeline,
			     const struct primitive *primitive,
			     const struct polygon *whole, unsigned int vertex,
			     struct polygon *part);

static inline bool is_outlined(const struct tycho_pipeline *pipeline,
			       const struct primitive *primitive)
{
	return pipeline->polygon_mode && primitive->corner_count == 3;
}

/* Twice a triangle's area, with a sign. */
static inline int64_t doubled_area(const struct window_vertex *a,
				   const struct window_vertex *b,
				   const struct window_vertex *c)
{
	return (int64_t)(b->x - a->x) * (c->y - a->y) -
	       (int64_t)(c->x - a->x) * (b->y - a->y);
}

#endif
