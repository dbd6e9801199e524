// SPDX-License-Identifier: MIT
#include "studio.h"

int studio_set_up(void **state)
{
	struct studio *studio = calloc(1, sizeof(*studio));

	if (!studio)
		rig_fail("out of memory");
	studio_change_rig(studio, NULL);
	*state = studio;
	return 0;
}

int studio_tear_down(void **state)
{
	struct studio *studio = *state;

	rig_destroy(studio->rig);
	scene_release(&studio->scene);
	free(studio);
	return 0;
}

void studio_change_rig(struct studio *studio, const struct rig_options *options)
{
	if (studio->rig)
		rig_destroy(studio->rig);
	studio->rig = rig_create(options);
	rig_load(studio->rig, scene_shaders());
}

void studio_change_chip(struct studio *studio, const char *override)
{
	struct rig_options options = { (const char *[]){ override, NULL } };

	studio_change_rig(studio, &options);
}

uint32_t studio_below(struct studio *studio, uint32_t limit)
{
	return (uint64_t)scene_random_bits(&studio->scene) * limit >> 32;
}

/* Random numbers go on from where the last scene's ended. */
static struct scene_draw *begin(struct scene *scene, uint32_t width,
				uint32_t height, uint32_t topology)
{
	struct scene before = *scene;

	scene_release(scene);
	scene_init(scene, width, height);
	memcpy(scene->seed, before.seed, sizeof(scene->seed));
	return scene_add_draw(scene, topology);
}

struct scene_draw *studio_begin_counting(struct studio *studio, uint32_t width,
					 uint32_t height, uint32_t topology)
{
	struct scene_draw *draw =
		begin(&studio->scene, width, height, topology);

	studio->scene.formats[0] = TYCHO_PIXEL_R32F;
	studio->scene.background[0] = 0;
	draw->shaders[SCENE_PIXEL] = "pixel_one";
	scene_set_blend(draw, TYCHO_BLEND_ADD, TYCHO_BLEND_ONE,
			TYCHO_BLEND_ONE);
	return draw;
}

void studio_cover(struct studio *studio, float reach)
{
	scene_add_vertex(&studio->scene, -reach, -0.7F * reach, 0, 1);
	scene_add_vertex(&studio->scene, reach, -0.6F * reach, 0, 1);
	scene_add_vertex(&studio->scene, 0.1F * reach, reach, 0, 1);
}

struct scene_draw *studio_begin_busy(struct studio *studio)
{
	struct scene *scene = &studio->scene;
	struct scene_draw *draw =
		begin(scene, 96, 80, TYCHO_TOPOLOGY_TRIANGLES);

	scene->formats[0] = TYCHO_PIXEL_RGBA32F;
	scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	draw->index_bytes = sizeof(uint16_t);
	scene_scatter(scene, 1200, 3, 0.25F);
	for (uint32_t i = 0; i < 3600; i++)
		scene_add_index(scene, i);
	scene_set_geometry(draw, "geometry_corners",
			   TYCHO_TOPOLOGY_TRIANGLE_STRIP, 9);
	scene_set_blend(draw, TYCHO_BLEND_ADD, TYCHO_BLEND_SOURCE_ALPHA,
			TYCHO_BLEND_ONE_MINUS_SOURCE_ALPHA);
	scene_add_texture(scene, (struct tycho_texture){
					 0, 128, 128, 8, TYCHO_PIXEL_RGBA8,
					 TYCHO_TEXTURE_MINIFY_LINEAR });
	draw->shaders[SCENE_PIXEL] = "pixel_texture_tinted";
	/* So that a pixel blended twice shows, where it would fail "less". */
	draw->state.depth_compare = TYCHO_COMPARE_LESS | TYCHO_COMPARE_EQUAL;
	return draw;
}

struct scene_draw *studio_begin_busier(struct studio *studio)
{
	struct scene_draw *draw = studio_begin_busy(studio);
	struct tycho_pipeline *state = &draw->state;
	uint16_t *indices = draw->inputs[SCENE_INDICES].data;
	struct scene *scene = &studio->scene;

	scene->samples = 4;
	scene->layers = 2;
	scene->counts_samples = true;
	scene->formats[SCENE_DEPTH] = FORMAT(16, UNORM);
	scene->formats[SCENE_STENCIL] = FORMAT(8, UNSIGNED);
	draw->counts.vertices = 600;
	for (uint32_t i = 0; i < draw->counts.vertices; i += 11)
		indices[i] = UINT16_MAX;
	scene_set_geometry(draw, "geometry_marks",
			   TYCHO_TOPOLOGY_TRIANGLE_STRIP, 24);
	draw->matrix.rows[0][0] = 6;
	state->topology = TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT;
	state->raster_flags = TYCHO_RASTER_PRIMITIVE_RESTART;
	state->geometry_lanes = 8;
	state->geometry_invocations = 2;
	for (int face = 0; face < 2; face++)
		state->stencil_faces[face] = (struct tycho_stencil){
			TYCHO_COMPARE_EQUAL, 0, UINT8_MAX,
			.pass = TYCHO_STENCIL_INCREMENT_WRAP
		};
	return draw;
}

void studio_stage(struct studio *studio)
{
	staged_init(&studio->staged, studio->rig, scene_shaders(),
		    &studio->scene);
	staged_clear(&studio->staged);
}

uint64_t studio_draw(struct studio *studio)
{
	studio_stage(studio);
	return staged_draw(&studio->staged);
}

float studio_count_at(const struct studio *studio, uint32_t x, uint32_t y)
{
	const float *counts = studio->staged.buffers[0].cpu;

	return counts[y * (studio->scene.width + studio->scene.margin) + x];
}

uint32_t studio_pixels_drawn(const struct studio *studio, float times)
{
	uint32_t pixels = 0;

	for (uint32_t y = 0; y < studio->scene.height; y++)
		for (uint32_t x = 0; x < studio->scene.width; x++)
			pixels += studio_count_at(studio, x, y) == times;
	return pixels;
}

struct picture studio_picture(const struct studio *studio)
{
	struct picture picture;

	picture_init(&picture, &studio->scene);
	staged_read(&studio->staged, &picture);
	return picture;
}

bool studio_shows(const struct studio *studio, const struct picture *picture)
{
	struct picture shown = studio_picture(studio);
	bool same = picture_identical(&shown, picture);

	picture_release(&shown);
	return same;
}
