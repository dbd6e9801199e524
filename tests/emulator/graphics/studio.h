/* SPDX-License-Identifier: MIT */
/* For each test, a rig with the shaders loaded and a scene to build. */
#ifndef STUDIO_H
#define STUDIO_H

#include "fixture.h"
#include "on_rig.h"

struct studio {
	struct rig *rig;
	struct scene scene;
	struct staged_scene staged;
};

int studio_set_up(void **state);
int studio_tear_down(void **state);
#define STUDIO_TEST(function)                                    \
	cmocka_unit_test_setup_teardown(function, studio_set_up, \
					studio_tear_down)

void studio_change_rig(struct studio *studio,
		       const struct rig_options *options);
/* A new rig with one key of the chip changed. */
void studio_change_chip(struct studio *studio, const char *override);

uint32_t studio_below(struct studio *studio, uint32_t limit);

/* Begins a scene in which each pixel counts how often it has been drawn. */
struct scene_draw *studio_begin_counting(struct studio *studio, uint32_t width,
					 uint32_t height, uint32_t topology);
/* Adds one triangle that covers the picture, and reaches that far beyond. */
void studio_cover(struct studio *studio, float reach);
/* Begins a scene that uses every stage, indices, a texture, depth and blending. */
struct scene_draw *studio_begin_busy(struct studio *studio);
/* The same with restarts, adjacency, invocations, samples, stencil and a counter. */
struct scene_draw *studio_begin_busier(struct studio *studio);

/* Puts the scene on the rig, and clears. */
void studio_stage(struct studio *studio);
/* The same, and draws. Returns the draws' device time. */
uint64_t studio_draw(struct studio *studio);

float studio_count_at(const struct studio *studio, uint32_t x, uint32_t y);
/* How many pixels have been drawn exactly that often. */
uint32_t studio_pixels_drawn(const struct studio *studio, float times);

/* A new picture of what is on the rig now. */
struct picture studio_picture(const struct studio *studio);
bool studio_shows(const struct studio *studio, const struct picture *picture);

#endif
