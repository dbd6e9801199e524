/* SPDX-License-Identifier: MIT */
/* Vulkan's "Image Operations", one lane at a time and in double precision. */
#ifndef SAMPLING_REFERENCE_H
#define SAMPLING_REFERENCE_H

#include "requests.h"

struct color {
	double channels[CHANNELS];
};

struct lookup {
	const struct tycho_view *view;
	const struct tycho_sampler *sampler;
	const uint8_t *texels;
	const struct request *request;
	int offsets[3];
	bool compares;
};

/* Where a level starts in a layer; past the last, the size of the layer. */
size_t reference_level_offset(const struct tycho_view *view, int level);
/* The level of detail for a change of the coordinates. */
double reference_detail(const struct lookup *lookup, const double step[3]);
/* The level that is read for a biased level of detail. */
double reference_level(const struct lookup *lookup, double detail);
struct color reference_sample(const struct lookup *lookup, double detail);
struct color reference_gather(const struct lookup *lookup, int channel);
struct color reference_fetch(const struct lookup *lookup);

#endif
