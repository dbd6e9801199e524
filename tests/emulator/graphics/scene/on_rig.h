/* SPDX-License-Identifier: MIT */
/* Draws scenes with Tycho. */
#ifndef ON_RIG_H
#define ON_RIG_H

#include "picture.h"
#include "rig_driver.h"

struct staged_draw {
	struct gpu_draw call;
	struct tycho_pipeline pipeline;
	struct scene_arguments arguments;
	struct gpu_arg argument;
	struct rig_buffer inputs[SCENE_INPUTS], descriptor;
};

/* A scene in a rig's memory. It points into itself, so it cannot be moved. */
struct staged_scene {
	struct rig *rig;
	const struct scene *scene;
	struct rig_buffer buffers[SCENE_SURFACES];
	struct tycho_surface surfaces[SCENE_SURFACES];
	struct rig_buffer occlusion;
	struct staged_draw draws[SCENE_MAX_DRAWS];
	/* Of all its buffers. */
	size_t bytes;
};

/* The compiled shaders.cu, for rig_load(). */
const struct gpu_object *scene_shaders(void);

/* The shaders must be loaded. */
void staged_init(struct staged_scene *staged, struct rig *rig,
		 const struct gpu_object *shaders, const struct scene *scene);

/* These abort on a fault, and the last if a row's margin has been written. */
void staged_clear(const struct staged_scene *staged);
/* Returns the device time that the draws took. */
uint64_t staged_draw(const struct staged_scene *staged);
void staged_read(const struct staged_scene *staged, struct picture *picture);

/* All the above with scene_shaders(), into a new picture. */
uint64_t rig_render(struct rig *rig, const struct scene *scene,
		    struct picture *picture);

#endif
