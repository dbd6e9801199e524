/* SPDX-License-Identifier: MIT */
/* What a renderer made of a scene. */
#ifndef PICTURE_H
#define PICTURE_H

#include "scene.h"

/* Two pictures agree if all but that share of pixels are within that, or one step. */
#define PICTURE_TOLERANCE (2.0 / 255)
#define PICTURE_STRAY_SHARE 0.005

struct picture {
	/* Samples lie side by side, and layers below each other. */
	uint32_t width, height;
	uint32_t formats[SCENE_SURFACES];
	/* Rows without gaps. */
	void *pixels[SCENE_SURFACES];
	uint64_t samples_passed;
};

void picture_init(struct picture *picture, const struct scene *scene);
void picture_release(struct picture *picture);

bool picture_identical(const struct picture *a, const struct picture *b);
/* The share of pixels that are past the tolerance in any channel or surface. */
double picture_difference(const struct picture *a, const struct picture *b);
/* The share of the first target that is not the background. */
double picture_coverage(const struct picture *picture,
			const struct scene *scene);

/* A PNG with a row for each surface: a, b, and their difference magnified. */
void picture_write_comparison(const struct picture *a, const struct picture *b,
			      const char *path);

#endif
