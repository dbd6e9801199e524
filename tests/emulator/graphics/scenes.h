/* SPDX-License-Identifier: MIT */
/* The scenes that are compared with Mesa. */
#ifndef SCENES_H
#define SCENES_H

#include "scene.h"

/* Each variant must look unlike the one before it. */
struct scene_group {
	const char *name;
	void (*build)(struct scene *scene, unsigned int variant);
	unsigned int variants;
};

#define SCENE_GROUP(function, variants) { #function, function, variants }

/* Each list ends with a group that has no name. */
extern const struct scene_group primitive_scenes[], pixel_scenes[];
extern const struct scene_group raster_scenes[], output_scenes[];

#endif
