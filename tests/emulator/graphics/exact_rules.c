// SPDX-License-Identifier: MIT
/* What Vulkan leaves to the device, or Mesa's pictures are too coarse to show. */
#include <math.h>

#include "studio.h"

#define SIZE 16
#define PIXELS (SIZE * SIZE)

/* Vulkan's standard sample positions. */
static const int sixteenths[][2] = { { 6, 2 },
				     { 14, 6 },
				     { 2, 10 },
				     { 10, 14 } };

static struct scene_draw *begin(struct studio *studio)
{
	return studio_begin_counting(studio, SIZE, SIZE,
				     TYCHO_TOPOLOGY_TRIANGLES);
}

static struct scene_vertex *cover(struct studio *studio,
				  struct scene_draw *draw)
{
	studio_cover(studio, 4);
	return (struct scene_vertex *)draw->inputs[SCENE_VERTICES].data +
	       draw->counts.vertices - 3;
}

static void cover_at_depth(struct studio *studio, struct scene_draw *draw,
			   float depth)
{
	struct scene_vertex *vertices = cover(studio, draw);

	draw->state.raster_flags |= TYCHO_RASTER_Z_FROM_ZERO;
	for (int i = 0; i < 3; i++)
		vertices[i].position[2] = depth;
}

/* A bit for each sample of the first pixel that is not 0. */
static uint32_t drawn_samples(const struct studio *studio)
{
	const float *samples = studio->staged.buffers[0].cpu;
	uint32_t drawn = 0;

	for (int i = 0; i < TYCHO_MAX_SAMPLES; i++)
		drawn |= (samples[i] != 0) << i;
	return drawn;
}

static uint64_t samples_passed(const struct studio *studio)
{
	return *(uint64_t *)studio->staged.occlusion.cpu;
}

/* A tiny square, with its top left corner on each sixteenth of a pixel. */
static void samples_lie_at_the_standard_positions(void **state)
{
	struct studio *studio = *state;

	for (int at = 0; at < 16 * 16; at++) {
		struct scene_draw *draw = studio_begin_counting(
			studio, 1, 1, TYCHO_TOPOLOGY_POINTS);
		int column = at % 16, row = at / 16;
		uint32_t expected = 0;

		studio->scene.samples = 4;
		draw->state.point_size = 2.0F / 256;
		scene_add_vertex(&studio->scene, (column + 1.0F / 16) / 8 - 1,
				 (row + 1.0F / 16) / 8 - 1, 0, 1);
		for (int i = 0; i < TYCHO_MAX_SAMPLES; i++)
			expected |=
				(at == sixteenths[i][0] + 16 * sixteenths[i][1])
				<< i;
		studio_draw(studio);
		assert_int_equal(drawn_samples(studio), expected);
	}
}

static void alpha_covers_its_share_of_the_samples(void **state)
{
	static const struct {
		float alpha;
		uint32_t samples;
	} shares[] = { { -1, 0 },    { 0.12F, 0 }, { 0.13F, 1 }, { 0.5F, 2 },
		       { 0.87F, 3 }, { 1, 4 },	   { NAN, 0 } };
	struct studio *studio = *state;

	for (size_t i = 0; i < 2 * COUNT(shares); i++) {
		struct scene_draw *draw = begin(studio);
		struct scene_vertex *vertices = cover(studio, draw);
		uint32_t samples = shares[i / 2].samples;

		studio->scene.samples = 4;
		studio->scene.counts_samples = true;
		if (i % 2)
			studio->scene.formats[0] = TYCHO_PIXEL_NONE;
		for (int corner = 0; corner < 3; corner++)
			vertices[corner].color[3] = shares[i / 2].alpha;
		draw->shaders[SCENE_PIXEL] = "pixel_color";
		draw->state.output_flags = TYCHO_OUTPUT_ALPHA_TO_COVERAGE;
		studio_draw(studio);
		assert_int_equal(samples_passed(studio), samples * PIXELS);
		if (studio->scene.formats[0])
			assert_int_equal(drawn_samples(studio),
					 (1 << samples) - 1);
	}
}

static void alpha_becomes_one_before_it_blends(void **state)
{
	struct studio *studio = *state;
	struct scene_draw *draw = begin(studio);
	struct scene_vertex *vertices = cover(studio, draw);

	for (int corner = 0; corner < 3; corner++)
		memcpy(vertices[corner].color, (float[]){ 8, 0, 0, 0.5F },
		       sizeof(float[4]));
	studio->scene.samples = 4;
	draw->shaders[SCENE_PIXEL] = "pixel_color";
	scene_set_blend(draw, TYCHO_BLEND_ADD, TYCHO_BLEND_SOURCE_ALPHA,
			TYCHO_BLEND_ZERO);
	draw->state.output_flags = TYCHO_OUTPUT_ALPHA_TO_COVERAGE |
				   TYCHO_OUTPUT_ALPHA_TO_ONE;
	studio_draw(studio);
	assert_memory_equal(studio->staged.buffers[0].cpu,
			    ((float[]){ 8, 8, 0, 0 }), sizeof(float[4]));
}

/* One triangle, each of whose varyings is x + 2y in the window at each corner. */
static struct picture draw_slope(struct studio *studio, uint32_t samples,
				 float reach, float most_w)
{
	struct scene_draw *draw = begin(studio);
	struct scene *scene = &studio->scene;

	scene->samples = samples;
	scene->formats[0] = TYCHO_PIXEL_RGBA32F;
	scene->formats[1] = TYCHO_PIXEL_R32F;
	memset(scene->background, 0, sizeof(scene->background));
	for (int corner = 0; corner < 3; corner++) {
		float x = roundf(scene_random(scene, -reach, reach) * 64) / 64;
		float y = roundf(scene_random(scene, -reach, reach) * 64) / 64;
		float z = scene_random(scene, -1, 1) * fminf(reach, 2);
		float *color = scene_add_vertex(scene, x, y, z,
						scene_random(scene, 1, most_w))
				       ->color;

		for (int i = 0; i < 4; i++)
			color[i] = (x + 1) * SIZE / 2 + (y + 1) * SIZE;
	}
	draw->shaders[SCENE_VERTEX] = "vertex_kinds";
	draw->shaders[SCENE_PIXEL] = "pixel_kinds";
	draw->state.vertex_varyings = 5;
	draw->state.interpolation = (struct tycho_interpolation){ 1, 1, 1, 1 };
	studio_draw(studio);
	return studio_picture(studio);
}

static float slope_at(int pixel, float x, float y)
{
	int column = pixel % SIZE, row = pixel / SIZE;

	return column + x + 2 * (row + y);
}

static void linear_varyings_stay_linear_when_clipped(void **state)
{
	int drawn = 0;

	for (int trial = 0; trial < 50; trial++) {
		struct picture picture = draw_slope(*state, 1, 20, 5);
		const float (*colors)[4] = picture.pixels[0];

		for (int i = 0; i < PIXELS; i++) {
			if (!colors[i][2])
				continue;
			assert_float_equal(colors[i][2],
					   slope_at(i, 0.5F, 0.5F), 0.02);
			drawn++;
		}
		picture_release(&picture);
	}
	assert_true(drawn > 3 * PIXELS);
}

static void centroids_move_to_the_first_covered_sample(void **state)
{
	int seen[TYCHO_MAX_SAMPLES + 1] = {};

	for (int trial = 0; trial < 50; trial++) {
		struct picture picture = draw_slope(*state, 4, 1, 1);
		const float (*colors)[TYCHO_MAX_SAMPLES][4] = picture.pixels[0];

		for (int i = 0; i < PIXELS; i++) {
			float centre = slope_at(i, 0.5F, 0.5F),
			      centroid = centre;
			int first = 0, covered = 0;

			for (int sample = TYCHO_MAX_SAMPLES - 1; sample >= 0;
			     sample--) {
				covered += !!colors[i][sample][0];
				first = colors[i][sample][0] ? sample : first;
			}
			if (!covered)
				continue;
			if (covered < TYCHO_MAX_SAMPLES)
				centroid = slope_at(
					i, sixteenths[first][0] / 16.0F,
					sixteenths[first][1] / 16.0F);
			seen[covered < TYCHO_MAX_SAMPLES ? first : covered]++;
			for (int kind = 0; kind < 4; kind++)
				assert_float_equal(
					colors[i][first][kind],
					(kind % 2 ? centroid : centre), 0.002);
		}
		picture_release(&picture);
	}
	for (size_t i = 0; i < COUNT(seen); i++)
		assert_true(seen[i] > 20);
}

static void the_occlusion_counter_is_added_to_in_64_bits(void **state)
{
	struct studio *studio = *state;

	cover(studio, begin(studio));
	studio->scene.counts_samples = true;
	studio_stage(studio);
	*(uint64_t *)studio->staged.occlusion.cpu = UINT32_MAX;
	staged_draw(&studio->staged);
	assert_int_equal(samples_passed(studio), (uint64_t)UINT32_MAX + PIXELS);
}

static void a_constant_bias_counts_the_formats_steps(void **state)
{
	/* A quarter as each is stored; for a single, its bits. */
	static const struct {
		uint32_t format, quarter;
	} depths[] = { { FORMAT(16, UNORM), 0x4000 },
		       { FORMAT(24, UNORM), 0x400000 },
		       { FORMAT(32, FLOAT), 0x3e800000 } };
	struct studio *studio = *state;

	for (size_t i = 0; i < COUNT(depths); i++) {
		struct scene_draw *draw = begin(studio);
		uint32_t stored = 0;

		studio->scene.formats[SCENE_DEPTH] = depths[i].format;
		cover_at_depth(studio, draw, 0.25F);
		draw->state.depth_bias.constant = 5;
		studio_draw(studio);
		memcpy(&stored, studio->staged.buffers[SCENE_DEPTH].cpu,
		       tycho_pixel_bytes(depths[i].format));
		assert_int_equal(stored, depths[i].quarter + 5);
	}
}

static void a_drawn_depth_equals_the_same_one_cleared(void **state)
{
	struct studio *studio = *state;

	for (int trial = 0; trial < 100; trial++) {
		struct scene_draw *draw = begin(studio);

		studio->scene.formats[SCENE_DEPTH] =
			trial % 2 ? FORMAT(16, UNORM) : FORMAT(24, UNORM);
		studio->scene.background_depth =
			trial < 4 ? trial >= 2 :
				    scene_random(&studio->scene, 0, 1);
		cover_at_depth(studio, draw, studio->scene.background_depth);
		draw->state.depth_compare = TYCHO_COMPARE_EQUAL;
		studio_draw(studio);
		assert_int_equal(studio_pixels_drawn(studio, 1), PIXELS);
	}
}

/* There is no target. The second of two triangles lies behind the first. */
static void early_tests_make_helpers_of_hidden_pixels(void **state)
{
	struct studio *studio = *state;

	for (int early = 0; early < 2; early++) {
		struct scene_draw *draw = begin(studio);

		studio->scene.formats[0] = TYCHO_PIXEL_NONE;
		studio->scene.formats[SCENE_DEPTH] = FORMAT(16, UNORM);
		studio->scene.counts_samples = true;
		cover_at_depth(studio, draw, 0.25F);
		cover_at_depth(studio, draw, 0.5F);
		*(uint32_t *)scene_append(&draw->inputs[SCENE_INSTANCES],
					  sizeof(uint32_t)) = 0;
		draw->shaders[SCENE_PIXEL] = "pixel_counting";
		draw->state.output_flags = early ? TYCHO_OUTPUT_EARLY_TESTS : 0;
		studio_draw(studio);
		assert_int_equal(*(uint32_t *)studio->staged.draws[0]
					  .inputs[SCENE_INSTANCES]
					  .cpu,
				 early ? PIXELS : 2 * PIXELS);
		assert_int_equal(samples_passed(studio), PIXELS);
	}
}

/* The three triangles are for layers 0, 1 and 2. */
static void
nothing_is_drawn_past_the_last_layer_or_in_an_empty_scissor(void **state)
{
	struct studio *studio = *state;
	struct scene_draw *draw = begin(studio);

	for (int i = 0; i < 3; i++)
		cover(studio, draw);
	studio->scene.counts_samples = true;
	draw->shaders[SCENE_VERTEX] = "vertex_special";
	draw->state.vertex_varyings = SCENE_SPECIAL_VARYINGS;
	draw->state.special.layer = SCENE_LAYER + 1;
	for (uint32_t layers = 1; layers <= 3; layers++) {
		studio->scene.layers = layers;
		studio_draw(studio);
		assert_int_equal(samples_passed(studio), layers * PIXELS);
		assert_int_equal(studio_pixels_drawn(studio, 1), PIXELS);
	}
	draw->state.flags = TYCHO_PIPELINE_SCISSOR;
	draw->state.scissor = (struct tycho_rectangle){ 3, 3, 0, 5 };
	studio_draw(studio);
	assert_int_equal(samples_passed(studio), 0);
}

static void the_widest_surface_has_four_samples(void **state)
{
	struct studio *studio = *state;

	studio_begin_counting(studio, TYCHO_MAX_SURFACE_SIZE, 2,
			      TYCHO_TOPOLOGY_TRIANGLES);
	studio_cover(studio, 4);
	studio->scene.samples = 4;
	studio->scene.background[0] = 5;
	studio_draw(studio);
	for (int i = 0; i < 4 * TYCHO_MAX_SURFACE_SIZE; i++)
		assert_true(((float *)studio->staged.buffers[0].cpu)[i] == 6);
}

static void the_most_varyings_arrive_on_chips_with_room(void **state)
{
	static const char *const chips[] = { "gf100", "gk110", "gm107" };
	struct studio *studio = *state;

	_Static_assert(SCENE_MOST_VARYINGS == TYCHO_MAX_STAGE_VARYINGS,
		       "the shaders have them all");
	for (size_t i = 0; i < 2 * COUNT(chips); i++) {
		struct scene_draw *draw = begin(studio);

		studio_change_rig(
			studio, &(struct rig_options){ .chip = chips[i / 2] });
		draw->index_bytes = sizeof(uint16_t);
		studio_cover(studio, 4);
		for (uint32_t n = 0; n < 6; n++)
			scene_add_index(&studio->scene, n / 2);
		draw->shaders[SCENE_VERTEX] = "vertex_most";
		draw->shaders[SCENE_PIXEL] = "pixel_most";
		draw->state.topology = TYCHO_TOPOLOGY_TRIANGLES_ADJACENT;
		draw->state.vertex_varyings = SCENE_MOST_VARYINGS;
		draw->state.interpolation =
			(struct tycho_interpolation){ 20, 20, 20, 40 };
		draw->state.geometry_lanes = 2;
		if (i % 2)
			scene_set_geometry(draw, "geometry_most",
					   TYCHO_TOPOLOGY_TRIANGLE_STRIP, 7);
		studio_draw(studio);
		assert_int_equal(studio_pixels_drawn(studio,
						     SCENE_MOST_VARYINGS),
				 PIXELS);
	}
}

int main(void)
{
	const struct CMUnitTest exact_rules[] = {
		STUDIO_TEST(samples_lie_at_the_standard_positions),
		STUDIO_TEST(alpha_covers_its_share_of_the_samples),
		STUDIO_TEST(alpha_becomes_one_before_it_blends),
		STUDIO_TEST(linear_varyings_stay_linear_when_clipped),
		STUDIO_TEST(centroids_move_to_the_first_covered_sample),
		STUDIO_TEST(the_occlusion_counter_is_added_to_in_64_bits),
		STUDIO_TEST(a_constant_bias_counts_the_formats_steps),
		STUDIO_TEST(a_drawn_depth_equals_the_same_one_cleared),
		STUDIO_TEST(early_tests_make_helpers_of_hidden_pixels),
		STUDIO_TEST(
			nothing_is_drawn_past_the_last_layer_or_in_an_empty_scissor),
		STUDIO_TEST(the_widest_surface_has_four_samples),
		STUDIO_TEST(the_most_varyings_arrive_on_chips_with_room),
	};

	return cmocka_run_group_tests(exact_rules, NULL, NULL) != 0;
}
