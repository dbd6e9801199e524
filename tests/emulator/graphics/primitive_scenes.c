// SPDX-License-Identifier: MIT
/* Scenes for the stages up to the rasteriser. */
#include <math.h>

#include "scenes.h"

static struct scene_draw *add_triangles(struct scene *scene)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);

	scene_scatter(scene, 150, 3, 0.5F);
	return draw;
}

static void triangles_shade_smoothly_or_flat(struct scene *scene,
					     unsigned int variant)
{
	struct scene_draw *draw = add_triangles(scene);

	draw->state.flat_varyings = variant ? SCENE_COLOR_VARYINGS : 0;
	/* These complete no triangle. */
	scene_scatter(scene, 1, 2, 1);
}

static void strips_keep_winding_and_last_vertex(struct scene *scene,
						unsigned int variant)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLE_STRIP);

	for (int i = 0; i < 301; i++) {
		float radius = 0.05F + 0.004F * i + 0.17F * (i & 1);

		scene_add_vertex(scene, radius * cosf(0.11F * i),
				 radius * sinf(0.11F * i), 0,
				 scene_random(scene, 0.5F, 2));
	}
	draw->state.flags = TYCHO_PIPELINE_CULL_BACK;
	draw->state.flat_varyings = variant ? SCENE_COLOR_VARYINGS : 0;
}

static void lines_and_line_strips(struct scene *scene, unsigned int variant)
{
	bool strip = variant & 1;
	struct scene_draw *draw =
		scene_add_draw(scene, strip ? TYCHO_TOPOLOGY_LINE_STRIP :
					      TYCHO_TOPOLOGY_LINES);

	scene_add_long_lines(scene, strip ? 120 : 240);
	draw->state.flat_varyings = variant & 2 ? SCENE_COLOR_VARYINGS : 0;
}

static void points_have_a_size(struct scene *scene, unsigned int variant)
{
	static const float sizes[] = { 0, 2, 3, 6.5F, 40 };
	float size = sizes[variant];

	scene_add_draw(scene, TYCHO_TOPOLOGY_POINTS)->state.point_size = size;
	scene_scatter(scene, 20 + 25000 / fmaxf(size * size, 1), 1, 0.2F);
}

static void indices_pick_vertices(struct scene *scene, unsigned int variant)
{
	static const struct {
		uint32_t bytes, vertices, lowest, base;
	} ways[] = {
		{ 2, 500, 0, 0 },
		{ 2, 66000, 65000, 300 },
		{ 4, 70000, 69000, 0 },
		{ 4, 500, 100000, -100000 },
	};
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);

	draw->index_bytes = ways[variant].bytes;
	draw->counts.base_vertex = ways[variant].base;
	scene_scatter(scene, ways[variant].vertices / 10, 10, 0.5F);
	for (int i = 0; i < 200; i++) {
		uint32_t group = 10 * (scene_random_bits(scene) % 50);

		for (int corner = 0; corner < 3; corner++)
			scene_add_index(scene,
					ways[variant].lowest + group +
						scene_random_bits(scene) % 10);
	}
	draw->counts.first = 33;
	draw->counts.vertices -= 60;
}

static void instances_repeat_a_mesh(struct scene *scene, unsigned int variant)
{
	struct scene_draw *draw = scene_add_draw(
		scene, variant & 1 ? TYCHO_TOPOLOGY_TRIANGLE_STRIP :
				     TYCHO_TOPOLOGY_TRIANGLES);

	draw->shaders[SCENE_VERTEX] = "vertex_instanced";
	draw->index_bytes = variant & 2;
	draw->indirect = variant & 4;
	for (int i = 0; i < 12; i++) {
		scene_add_vertex(scene, 0.2F * cosf(2.2F * i),
				 0.2F * sinf(2.2F * i), 0, 1 + 0.1F * i);
		if (draw->index_bytes)
			scene_add_index(scene, 5 * i % 11);
	}
	for (int i = 0; i < 120; i++) {
		struct scene_instance *instance = scene_append(
			&draw->inputs[SCENE_INSTANCES], sizeof(*instance));

		for (int j = 0; j < 4; j++) {
			instance->offset[j] =
				j < 2 ? scene_random(scene, -1, 1) : 0;
			instance->tint[j] = scene_random(scene, 0.3F, 1);
		}
	}
	draw->counts = (struct tycho_draw_counts){ 10, 100, 2, 1, 17 };
}

/* Some vertices are behind the eye. */
static void clipping_cuts_at_every_plane(struct scene *scene,
					 unsigned int variant)
{
	bool lines = variant == 2;
	struct scene_draw *draw = scene_add_draw(
		scene, lines ? TYCHO_TOPOLOGY_LINES : TYCHO_TOPOLOGY_TRIANGLES);

	scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	draw->state.flat_varyings = variant == 1 ? SCENE_COLOR_VARYINGS : 0;
	for (int i = 0; i < (lines ? 700 : 60); i++) {
		float *position = scene_add_vertex(scene, 0, 0, 0, 1)->position;

		for (int axis = 0; axis < 3; axis++)
			position[axis] = scene_random(scene, -2.5F, 2.5F);
		position[3] = scene_random(scene, -0.5F, 2.5F);
	}
}

static void points_are_clipped_by_their_centres(struct scene *scene,
						unsigned int variant)
{
	scene_add_draw(scene, TYCHO_TOPOLOGY_POINTS)->state.point_size = 15;
	for (int i = 0; i < 500; i++) {
		float x = scene_random(scene, -1.3F, 1.3F);
		float y = scene_random(scene, -1.3F, 1.3F);

		scene_add_vertex(scene, x, y, scene_random(scene, -2, 2),
				 i % 5 ? 1 : -1);
	}
}

static void faces_are_culled_by_winding(struct scene *scene,
					unsigned int variant)
{
	struct scene_draw *draw;

	add_triangles(scene);
	draw = add_triangles(scene);
	draw->shaders[SCENE_PIXEL] = "pixel_facing";
	draw->state.flags = (variant & 1 ? TYCHO_PIPELINE_CULL_FRONT : 0) |
			    (variant & 2 ? TYCHO_PIPELINE_CULL_BACK : 0) |
			    (variant & 4 ? TYCHO_PIPELINE_FRONT_CLOCKWISE : 0);
}

static void viewports_place_and_mirror(struct scene *scene,
				       unsigned int variant)
{
	static const struct tycho_viewport viewports[] = {
		{ 31, 17, 150, 120, 0, 1 },
		{ -90, -55, 400, 300, 0.25F, 0.5F },
		{ 10, 140, 180, -130, 1, 0 },
		{ 190, 10, -180, 130, 0.75F, 0.125F },
		{ 190, 140, -180, -130, 0, 1 },
		{ 20.25F, 10.25F, 160, 130, 0, 1 },
	};
	struct scene_draw *draw = add_triangles(scene);

	scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	draw->state.viewport = viewports[variant];
	draw->state.flags = TYCHO_PIPELINE_CULL_BACK;
}

static void scissors_cut_every_primitive(struct scene *scene,
					 unsigned int variant)
{
	static const struct tycho_rectangle scissors[] = {
		{ 13, 21, 151, 102 },
		{ 65, 33, 4000, 4000 },
		{ 0, 0, 129, 127 },
	};

	add_triangles(scene);
	scene_add_draw(scene, TYCHO_TOPOLOGY_POINTS)->state.point_size = 9;
	scene_scatter(scene, 100, 1, 0);
	scene_add_draw(scene, TYCHO_TOPOLOGY_LINES);
	scene_add_long_lines(scene, 60);
	for (unsigned int i = 0; i < scene->draw_count; i++) {
		scene->draws[i].state.flags = TYCHO_PIPELINE_SCISSOR;
		scene->draws[i].state.scissor = scissors[variant];
	}
}

/* Triangles of about a pixel, moved by a sixteenth of one in each variant. */
static void positions_are_finer_than_pixels(struct scene *scene,
					    unsigned int variant)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);
	struct scene_vertex *vertices;

	draw->state.flat_varyings = SCENE_COLOR_VARYINGS;
	scene_scatter(scene, 12000, 3, 0.025F);
	vertices = draw->inputs[SCENE_VERTICES].data;
	for (uint32_t i = 0; i < draw->counts.vertices; i++)
		vertices[i].position[0] +=
			vertices[i].position[3] * variant / 8 / scene->width;
}

static void varyings_follow_perspective(struct scene *scene,
					unsigned int variant)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLE_STRIP);

	draw->shaders[SCENE_PIXEL] = variant & 2 ? "pixel_position" :
						   "pixel_color";
	for (int i = 0; i < 4; i++)
		scene_add_vertex(scene, i & 1 ? 0.9F : -0.9F,
				 i & 2 ? 0.9F : -0.9F, 0.3F * i - 0.5F,
				 variant & 1 ? 0.5F + 3 * i * i : 1);
}

static void all_32_varyings_arrive(struct scene *scene, unsigned int variant)
{
	struct scene_draw *draw = add_triangles(scene);

	draw->shaders[SCENE_VERTEX] = "vertex_wide";
	draw->shaders[SCENE_PIXEL] = "pixel_wide";
	draw->state.vertex_varyings = TYCHO_MAX_VARYINGS;
	if (variant)
		scene_set_geometry(draw, "geometry_wide",
				   TYCHO_TOPOLOGY_TRIANGLE_STRIP, 3);
}

static void geometry_shaders_make_primitives(struct scene *scene,
					     unsigned int variant)
{
	static const struct {
		const char *shader;
		uint32_t in, out, emitted, vertices;
	} ways[] = {
		{ "geometry_corners", TYCHO_TOPOLOGY_TRIANGLES,
		  TYCHO_TOPOLOGY_TRIANGLE_STRIP, 9, 240 },
		{ "geometry_corners", TYCHO_TOPOLOGY_TRIANGLE_STRIP,
		  TYCHO_TOPOLOGY_TRIANGLE_STRIP, 9, 60 },
		{ "geometry_sprites", TYCHO_TOPOLOGY_POINTS,
		  TYCHO_TOPOLOGY_TRIANGLE_STRIP, 12, 600 },
		{ "geometry_ribbons", TYCHO_TOPOLOGY_LINES,
		  TYCHO_TOPOLOGY_TRIANGLE_STRIP, 4, 300 },
		{ "geometry_ribbons", TYCHO_TOPOLOGY_LINE_STRIP,
		  TYCHO_TOPOLOGY_TRIANGLE_STRIP, 4, 150 },
		{ "geometry_outlines", TYCHO_TOPOLOGY_TRIANGLES,
		  TYCHO_TOPOLOGY_LINE_STRIP, 4, 240 },
		{ "geometry_dots", TYCHO_TOPOLOGY_TRIANGLES,
		  TYCHO_TOPOLOGY_POINTS, 4, 1500 },
	};
	unsigned int way = variant / 2;
	struct scene_draw *draw = scene_add_draw(scene, ways[way].in);

	scene_scatter(scene, ways[way].vertices / 6, 6, 0.8F);
	scene_set_geometry(draw, ways[way].shader, ways[way].out,
			   ways[way].emitted);
	draw->state.point_size = 5;
	/* OpenGL leaves open which vertex of a strip's triangle comes first. */
	if (variant & 1 && ways[way].in != TYCHO_TOPOLOGY_TRIANGLE_STRIP)
		draw->state.flat_varyings = SCENE_COLOR_VARYINGS;
	if (variant & 1) {
		scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
		draw->shaders[SCENE_PIXEL] = "pixel_facing";
	}
}

const struct scene_group primitive_scenes[] = {
	SCENE_GROUP(triangles_shade_smoothly_or_flat, 2),
	SCENE_GROUP(strips_keep_winding_and_last_vertex, 2),
	SCENE_GROUP(lines_and_line_strips, 4),
	SCENE_GROUP(points_have_a_size, 5),
	SCENE_GROUP(indices_pick_vertices, 4),
	SCENE_GROUP(instances_repeat_a_mesh, 8),
	SCENE_GROUP(clipping_cuts_at_every_plane, 3),
	SCENE_GROUP(points_are_clipped_by_their_centres, 1),
	SCENE_GROUP(faces_are_culled_by_winding, 8),
	SCENE_GROUP(viewports_place_and_mirror, 6),
	SCENE_GROUP(scissors_cut_every_primitive, 3),
	SCENE_GROUP(positions_are_finer_than_pixels, 2),
	SCENE_GROUP(varyings_follow_perspective, 4),
	SCENE_GROUP(all_32_varyings_arrive, 2),
	SCENE_GROUP(geometry_shaders_make_primitives, 14),
	{},
};
