// SPDX-License-Identifier: MIT
/* Scenes for textures, the depth test and blending. */
#include <string.h>

#include "scenes.h"

#define FACTORS (TYCHO_BLEND_SOURCE_ALPHA_SATURATE + 1)
#define OPERATIONS (TYCHO_BLEND_MAX + 1)
#define FILTERS (2 * TYCHO_TEXTURE_MIPMAP_LINEAR)

/* Level triangles at three depths, so that many are exactly equal. */
static struct scene_draw *add_terraces(struct scene *scene)
{
	struct scene_draw *draw = scene_add_triangles(scene);
	struct scene_vertex *vertices = draw->inputs[SCENE_VERTICES].data;

	for (uint32_t i = 0; i < draw->counts.vertices; i++) {
		float *position = vertices[i].position;
		int terrace = i / 3 % 3;

		position[0] /= position[3];
		position[1] /= position[3];
		position[2] = 0.5F * (terrace - 1);
		position[3] = 1;
	}
	return draw;
}

static void every_depth_comparison(struct scene *scene, unsigned int variant)
{
	scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	scene->background_depth = 0.5F;
	add_terraces(scene)->state.depth_compare = TYCHO_COMPARE_UNORDERED - 1;
	add_terraces(scene)->state.depth_compare = variant;
}

static void depth_is_written_unless_read_only(struct scene *scene,
					      unsigned int variant)
{
	scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	scene_add_triangles(scene);
	scene_add_triangles(scene)->state.flags =
		variant ? TYCHO_PIPELINE_DEPTH_READ_ONLY : 0;
}

static void shaders_discard_and_set_depth(struct scene *scene,
					  unsigned int variant)
{
	scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	scene_add_triangles(scene)->shaders[SCENE_PIXEL] =
		variant ? "pixel_depth" : "pixel_discard";
	scene_add_triangles(scene);
}

/*
 * Each factor takes each of its four places, in bytes and in floats. There is one
 * sheet, since factors such as the target squared magnify rounding at each layer,
 * and llvmpipe blends bytes in 8-bit arithmetic.
 */
static void every_blend_factor(struct scene *scene, unsigned int variant)
{
	struct tycho_pipeline *state;
	struct tycho_target *target;

	scene->formats[0] = variant < FACTORS ? TYCHO_PIXEL_RGBA8 :
						TYCHO_PIXEL_RGBA32F;
	scene_add_triangles(scene);
	state = &scene_add_sheet(scene)->state;
	memcpy(state->blend_constant, (float[]){ 0.9F, 1.3F, 0.2F, 0.35F },
	       sizeof(state->blend_constant));
	target = state->targets;
	target->color = (struct tycho_blend){ TYCHO_BLEND_ADD,
					      variant % FACTORS,
					      (variant + 3) % FACTORS };
	target->alpha = (struct tycho_blend){ TYCHO_BLEND_ADD,
					      (variant + 6) % FACTORS,
					      (variant + 5) % FACTORS };
}

static void every_blend_operation(struct scene *scene, unsigned int variant)
{
	struct scene_draw *draw;

	scene->formats[0] = TYCHO_PIXEL_RGBA8 + variant / OPERATIONS;
	scene_add_triangles(scene);
	draw = scene_add_triangles(scene);
	scene_set_blend(draw, variant % OPERATIONS, TYCHO_BLEND_SOURCE_ALPHA,
			TYCHO_BLEND_ONE_MINUS_SOURCE);
	draw->state.targets[0].alpha.operation = (variant + 2) % OPERATIONS;
}

/* Thousands of primitives, each pixel under dozens. */
static void blending_keeps_primitive_order(struct scene *scene,
					   unsigned int variant)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);

	scene->formats[0] = TYCHO_PIXEL_RGBA32F;
	scene_scatter(scene, 2500, 3, 0.3F);
	scene_set_blend(draw, TYCHO_BLEND_ADD, TYCHO_BLEND_SOURCE_ALPHA,
			TYCHO_BLEND_ONE_MINUS_SOURCE_ALPHA);
	if (variant)
		scene_set_geometry(draw, "geometry_corners",
				   TYCHO_TOPOLOGY_TRIANGLE_STRIP, 9);
}

static void four_targets_blend_apart(struct scene *scene, unsigned int variant)
{
	struct scene_draw *draw = scene_add_triangles(scene);

	scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	draw->shaders[SCENE_PIXEL] = "pixel_four_targets";
	for (int i = 0; i < TYCHO_MAX_TARGETS; i++) {
		scene->formats[i] = TYCHO_PIXEL_RGBA8 + (variant + i) % 3;
		draw->state.targets[i].color =
			(struct tycho_blend){ i, TYCHO_BLEND_TARGET_ALPHA,
					      TYCHO_BLEND_SOURCE_ALPHA };
	}
}

/* A slanted floor: magnified in front, and shrunk many times behind. */
static struct scene_draw *add_floor(struct scene *scene, float far_w,
				    float reach)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLE_STRIP);

	for (int i = 0; i < 4; i++) {
		float x = i & 1 ? 1 : -1, y = i & 2 ? 1 : -1;
		float w = i & 2 ? far_w : 1;
		struct scene_vertex *vertex =
			scene_add_vertex(scene, x, y, 0, w);

		vertex->uv[0] = 0.4F + reach * (0.9F * x * w + 0.3F * w);
		vertex->uv[1] = 0.3F + reach * (0.3F * x * w - 0.9F * w);
	}
	return draw;
}

static void every_filter_of_every_format(struct scene *scene,
					 unsigned int variant)
{
	add_floor(scene, 40, 0.4F);
	scene_add_texture(scene,
			  (struct tycho_texture){ .width = 128,
						  .height = 64,
						  .levels = 8,
						  .format = TYCHO_PIXEL_RGBA8 +
							    variant / FILTERS,
						  .flags = variant % FILTERS });
}

static void coordinates_wrap_or_clamp(struct scene *scene, unsigned int variant)
{
	uint32_t flags = (variant & 1 ? TYCHO_TEXTURE_CLAMP_U : 0) |
			 (variant & 2 ? TYCHO_TEXTURE_CLAMP_V : 0) |
			 (variant & 4 ? TYCHO_TEXTURE_MAGNIFY_LINEAR : 0);
	struct scene_vertex *vertices =
		add_floor(scene, 1.5F, 1.2F)->inputs[SCENE_VERTICES].data;

	for (int i = 0; i < 4; i++)
		vertices[i].uv[1] += i & 2 ? -0.5F : 2.5F;
	scene_add_texture(scene,
			  (struct tycho_texture){ .width = 7,
						  .height = 4,
						  .levels = 1,
						  .format = TYCHO_PIXEL_RGBA8,
						  .flags = flags });
}

/* Small triangles need the pixels around them for their level of detail. */
static void odd_sizes_and_short_mipmap_chains(struct scene *scene,
					      unsigned int variant)
{
	static const struct tycho_texture textures[] = {
		{ 0, 301, 77, 9, TYCHO_PIXEL_RGBA8, FILTERS - 1 },
		{ 0, 3, 500, 9, TYCHO_PIXEL_RGBA32F, FILTERS - 1 },
		{ 0, 512, 512, 3, TYCHO_PIXEL_RGBA8,
		  TYCHO_TEXTURE_MAGNIFY_LINEAR | TYCHO_TEXTURE_MINIFY_LINEAR },
	};

	scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);
	scene_scatter(scene, 1000, 3, 0.15F);
	scene_add_texture(scene, textures[variant]);
}

static void shaders_choose_the_level(struct scene *scene, unsigned int variant)
{
	struct scene_draw *draw = scene_add_triangles(scene);

	scene_add_texture(scene, (struct tycho_texture){
					 .width = 32,
					 .height = 32,
					 .levels = 6,
					 .format = TYCHO_PIXEL_RGBA8,
					 .flags = variant ? FILTERS - 1 : 0 });
	draw->shaders[SCENE_PIXEL] = "pixel_texture_level";
}

const struct scene_group pixel_scenes[] = {
	SCENE_GROUP(every_depth_comparison, TYCHO_COMPARE_UNORDERED),
	SCENE_GROUP(depth_is_written_unless_read_only, 2),
	SCENE_GROUP(shaders_discard_and_set_depth, 2),
	SCENE_GROUP(every_blend_factor, 2 * FACTORS),
	SCENE_GROUP(every_blend_operation, 3 * OPERATIONS),
	SCENE_GROUP(blending_keeps_primitive_order, 2),
	SCENE_GROUP(four_targets_blend_apart, 3),
	SCENE_GROUP(every_filter_of_every_format, 3 * FILTERS),
	SCENE_GROUP(coordinates_wrap_or_clamp, 8),
	SCENE_GROUP(odd_sizes_and_short_mipmap_chains, 3),
	SCENE_GROUP(shaders_choose_the_level, 2),
	{},
};
