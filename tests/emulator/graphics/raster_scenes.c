// SPDX-License-Identifier: MIT
/* Scenes for the rasteriser's options, the special varyings and geometry_lanes. */
#include "scenes.h"
#include "tycho_batch_layout.h"

static uint8_t provoking(bool first)
{
	return first ? TYCHO_RASTER_PROVOKING_FIRST : 0;
}

static void every_topology_provokes_either_way(struct scene *scene,
					       unsigned int variant)
{
	static const uint32_t topologies[] = {
		TYCHO_TOPOLOGY_TRIANGLES,
		TYCHO_TOPOLOGY_TRIANGLE_STRIP,
		TYCHO_TOPOLOGY_TRIANGLE_FAN,
		TYCHO_TOPOLOGY_TRIANGLES_ADJACENT,
		TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT,
		TYCHO_TOPOLOGY_LINES,
		TYCHO_TOPOLOGY_LINE_STRIP,
		TYCHO_TOPOLOGY_LINES_ADJACENT,
		TYCHO_TOPOLOGY_LINE_STRIP_ADJACENT,
	};
	struct scene_draw *draw =
		scene_add_draw(scene, topologies[variant / 2]);

	if (variant / 2 < 5)
		scene_scatter(scene, 181, 1, 0.1F);
	else
		scene_add_long_lines(
			scene,
			120 * (draw->state.topology ==
					       TYCHO_TOPOLOGY_LINES_ADJACENT ?
				       4 :
			       draw->state.topology == TYCHO_TOPOLOGY_LINES ?
				       2 :
				       1));
	draw->shaders[SCENE_PIXEL] = "pixel_facing";
	draw->state.interpolation.flat = SCENE_VARYINGS;
	draw->state.raster_flags = provoking(variant & 1);
}

static void an_index_of_all_ones_restarts(struct scene *scene,
					  unsigned int variant)
{
	static const uint32_t topologies[] = {
		TYCHO_TOPOLOGY_TRIANGLE_STRIP, TYCHO_TOPOLOGY_TRIANGLE_FAN,
		TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT
	};
	struct scene_draw *draw =
		scene_add_draw(scene, topologies[variant / 2]);

	draw->index_bytes = variant & 1 ? 4 : 2;
	scene_scatter(scene, 150, 12, 0.3F);
	for (uint32_t group = 0; group < 150; group++) {
		for (uint32_t left = scene_random_bits(scene) % 12; left;
		     left--)
			scene_add_index(scene, 12 * group + left - 1);
		scene_add_index(scene, UINT32_MAX);
	}
	draw->counts.base_vertex = 1;
	draw->shaders[SCENE_PIXEL] = "pixel_facing";
	draw->state.interpolation.flat = SCENE_VARYINGS;
	draw->state.raster_flags = TYCHO_RASTER_PRIMITIVE_RESTART |
				   provoking(variant & 1);
}

/* Some vertices are behind the eye. */
static void z_runs_from_zero_or_is_not_clipped(struct scene *scene,
					       unsigned int variant)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);

	scene->formats[SCENE_DEPTH] = TYCHO_PIXEL_R32F;
	for (int i = 0; i < 60; i++) {
		float *position = scene_add_vertex(scene, 0, 0, 0, 1)->position;

		for (int axis = 0; axis < 3; axis++)
			position[axis] = scene_random(scene, -2.5F, 2.5F);
		position[3] = scene_random(scene, -0.5F, 2.5F);
	}
	draw->state.viewport.near_depth = variant & 1 ? 0.25F : 0.875F;
	draw->state.viewport.far_depth = 0.5F;
	if (variant != 1)
		draw->state.raster_flags = TYCHO_RASTER_Z_FROM_ZERO;
	if (variant) {
		draw->state.raster_flags |= TYCHO_RASTER_NO_DEPTH_CLIP;
		draw->state.output_flags = TYCHO_OUTPUT_DEPTH_CLAMP;
	}
}

static void depth_is_biased_by_its_slope(struct scene *scene,
					 unsigned int variant)
{
	static const struct tycho_depth_bias biases[] = {
		{ 0, 4 },
		{ 0, -3 },
		{ 0, 8, 0.05F },
		{ 0, -8, -0.05F },
	};
	struct scene_draw *draw = scene_add_triangles(scene);

	scene->formats[SCENE_DEPTH] = variant & 1 ? FORMAT(24, UNORM) :
						    FORMAT(16, UNORM);
	draw->state.viewport.near_depth = 0.3F;
	draw->state.viewport.far_depth = 0.7F;
	draw->state.depth_bias = biases[variant];
}

/* In OpenGL, the lines of a multisampled picture are the rectangular ones. */
static void lines_have_a_width(struct scene *scene, unsigned int variant)
{
	static const float widths[] = { 3, 5, 1, 2.5F, 9 };
	struct scene_draw *draw = scene_add_draw(scene, TYCHO_TOPOLOGY_LINES);

	scene_add_long_lines(scene, 2 * (int)(130 / widths[variant]));
	/* Mesa clips before it widens, which shows at the picture's edge. */
	scene_keep_inside(scene, 0.4F);
	draw->state.line_width = widths[variant];
	draw->state.interpolation.flat = SCENE_VARYINGS;
	if (variant >= 2) {
		scene->samples = 4;
		draw->state.raster_flags = TYCHO_RASTER_RECTANGULAR_LINES;
	}
}

static void polygons_are_drawn_as_lines_or_points(struct scene *scene,
						  unsigned int variant)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);
	bool lines = variant & 1;

	for (int i = 0; i < 3 * (lines ? 110 : 200); i++) {
		float x = scene_random(scene, -0.9F, 0.9F),
		      y = scene_random(scene, -0.9F, 0.9F);

		scene_add_vertex(scene, x, y, 0, 1);
	}
	scene->samples = lines ? 4 : 1;
	draw->state.polygon_mode = lines ? TYCHO_POLYGON_LINES :
					   TYCHO_POLYGON_POINTS;
	draw->state.raster_flags = TYCHO_RASTER_RECTANGULAR_LINES;
	draw->state.point_size = 7;
	draw->state.line_width = 1.5F;
	draw->state.flags = variant & 2 ? TYCHO_PIPELINE_CULL_BACK :
					  TYCHO_PIPELINE_CULL_FRONT;
	draw->state.interpolation.flat = SCENE_VARYINGS;
}

/* Mesa's linear varyings go wrong where it clips twice; exact_rules.c has that case. */
static void varyings_are_interpolated_five_ways(struct scene *scene,
						unsigned int variant)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);

	scene->formats[1] = FORMAT(8, UNORM);
	scene_scatter(scene, 100, 3, 0.6F);
	scene_keep_inside(scene, 0.6F);
	draw->shaders[SCENE_VERTEX] = "vertex_kinds";
	draw->shaders[SCENE_PIXEL] = "pixel_kinds";
	draw->state.vertex_varyings = 5;
	draw->state.interpolation = (struct tycho_interpolation){ 1, 1, 1, 1 };
}

static struct tycho_special_varyings *make_special(struct scene_draw *draw)
{
	draw->shaders[SCENE_VERTEX] = "vertex_special";
	draw->state.vertex_varyings = SCENE_SPECIAL_VARYINGS;
	return &draw->state.special;
}

static void shaders_size_points_and_have_their_coordinates(struct scene *scene,
							   unsigned int variant)
{
	struct scene_draw *draw = scene_add_draw(scene, TYCHO_TOPOLOGY_POINTS);

	scene_scatter(scene, 300, 1, 0);
	draw->shaders[SCENE_PIXEL] = "pixel_point";
	draw->state.point_size = 11;
	make_special(draw)->point_coordinate = SCENE_UV + 1;
	draw->state.special.point_size = variant ? SCENE_POINT_SIZE + 1 : 0;
}

static void distances_clip_and_cull(struct scene *scene, unsigned int variant)
{
	static const struct {
		uint8_t clips, culls;
		uint32_t topology;
	} ways[] = {
		{ 1, 0 },
		{ 8, 0 },
		{ 0, 3 },
		{ 2, 6 },
		{ 3, 1, TYCHO_TOPOLOGY_POINTS },
		{ 2, 1, TYCHO_TOPOLOGY_LINES },
	};
	struct scene_draw *draw = scene_add_draw(scene, ways[variant].topology);
	struct tycho_special_varyings *special = make_special(draw);

	if (ways[variant].topology == TYCHO_TOPOLOGY_LINES)
		scene_add_long_lines(scene, 300);
	else
		scene_scatter(scene, 300, 3, 0.5F);
	draw->state.point_size = 9;
	special->distances = SCENE_DISTANCES;
	special->clip_distances = ways[variant].clips;
	special->cull_distances = ways[variant].culls;
	draw->matrix.rows[0][0] = ways[variant].clips;
}

static void primitives_have_a_layer_and_a_number(struct scene *scene,
						 unsigned int variant)
{
	struct scene_draw *draw = scene_add_triangles(scene);

	scene->formats[SCENE_DEPTH] = FORMAT(24, UNORM);
	scene->formats[SCENE_STENCIL] = FORMAT(8, UNSIGNED);
	for (int face = 0; face < 2; face++)
		draw->state.stencil_faces[face] = (struct tycho_stencil){
			TYCHO_COMPARE_EQUAL, 0, UINT8_MAX,
			.pass = TYCHO_STENCIL_INCREMENT_WRAP
		};
	draw->shaders[SCENE_PIXEL] = "pixel_primitive";
	draw->state.interpolation.flat = 1;
	make_special(draw)->primitive_id = SCENE_PRIMITIVE_ID + 1;
	if (variant) {
		scene->layers = 3;
		draw->state.special.layer = SCENE_LAYER + 1;
	}
}

static void geometry_shaders_have_fewer_lanes(struct scene *scene,
					      unsigned int variant)
{
	static const struct {
		uint32_t topology, vertices;
		uint8_t lanes, invocations;
	} ways[] = {
		{ TYCHO_TOPOLOGY_POINTS, 40, 32, 7 },
		{ TYCHO_TOPOLOGY_LINE_STRIP, 400, 16, 0 },
		{ TYCHO_TOPOLOGY_TRIANGLES, 150, 1, 2 },
		{ TYCHO_TOPOLOGY_LINES_ADJACENT, 300, 8, 1 },
		{ TYCHO_TOPOLOGY_TRIANGLES_ADJACENT, 120, 4, 3 },
	};
	struct scene_draw *draw = scene_add_draw(scene, ways[variant].topology);
	uint32_t inputs = tycho_topology_vertices(ways[variant].topology);

	scene_scatter(scene, ways[variant].vertices, 1, 0);
	scene_set_geometry(draw, "geometry_marks",
			   TYCHO_TOPOLOGY_TRIANGLE_STRIP, 4 * inputs);
	draw->state.geometry_lanes = ways[variant].lanes;
	draw->state.geometry_invocations = ways[variant].invocations;
	draw->matrix.rows[0][0] = inputs;
	if (variant & 1) {
		draw->state.interpolation.flat = SCENE_VARYINGS;
		draw->state.raster_flags = TYCHO_RASTER_PROVOKING_FIRST;
	}
}

static void geometry_shaders_emit_256_vertices(struct scene *scene,
					       unsigned int variant)
{
	struct scene_draw *draw = scene_add_draw(scene, TYCHO_TOPOLOGY_POINTS);

	scene_scatter(scene, 7, 1, 0);
	scene_set_geometry(draw, "geometry_coil", TYCHO_TOPOLOGY_TRIANGLE_STRIP,
			   TYCHO_MAX_GEOMETRY_VERTICES);
	draw->shaders[SCENE_PIXEL] = "pixel_position";
	draw->state.geometry_varyings = 0;
	draw->state.geometry_lanes = 2;
	draw->state.flags = TYCHO_PIPELINE_CULL_BACK;
}

const struct scene_group raster_scenes[] = {
	SCENE_GROUP(every_topology_provokes_either_way, 18),
	SCENE_GROUP(an_index_of_all_ones_restarts, 6),
	SCENE_GROUP(z_runs_from_zero_or_is_not_clipped, 3),
	SCENE_GROUP(depth_is_biased_by_its_slope, 4),
	SCENE_GROUP(lines_have_a_width, 5),
	SCENE_GROUP(polygons_are_drawn_as_lines_or_points, 4),
	SCENE_GROUP(varyings_are_interpolated_five_ways, 1),
	SCENE_GROUP(shaders_size_points_and_have_their_coordinates, 2),
	SCENE_GROUP(distances_clip_and_cull, 6),
	SCENE_GROUP(primitives_have_a_layer_and_a_number, 2),
	SCENE_GROUP(geometry_shaders_have_fewer_lanes, 5),
	SCENE_GROUP(geometry_shaders_emit_256_vertices, 1),
	{},
};
