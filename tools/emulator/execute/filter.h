/* SPDX-License-Identifier: MIT */
/* Applies a struct tycho_sampler to one level of a view, a chunk at a time. */
#ifndef FILTER_H
#define FILTER_H

#include "emulator/execute/view.h"

struct filter {
	struct view view;
	struct tycho_sampler sampler;
	/* Red becomes 1 or 0, as the reference compares with it. */
	bool compares;
};

/* What each lane asks for. */
struct point {
	/* For a cube, on its face. */
	f32v at[AXES];
	u32v offsets[AXES];
	/* For a cube the layer is that of its first face; otherwise face is 0. */
	u32v layer, face;
	f32v reference;
};

/* Lanes that are not linear take the nearest texel. */
void ON_PATH(filter_level)(const struct filter *filter, struct part part,
			   const struct point *point, u32v level, s32v linear,
			   struct colors *colors);
/* The texels of level 0 that a linear filter would mix. */
void ON_PATH(filter_gather)(const struct filter *filter, struct part part,
			    const struct point *point,
			    struct colors square[SQUARE_TEXELS]);

#endif
