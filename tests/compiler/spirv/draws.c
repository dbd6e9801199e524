// SPDX-License-Identifier: MIT
/* Usage: draws SUFFIX. Vertex, geometry and fragment shaders from glslang. */
#include "bench.h"

static void translate(const char *vertex, const char *geometry,
		      const char *fragment)
{
	bench_add(SPIRV_VERTEX, vertex);
	if (geometry)
		bench_add(SPIRV_GEOMETRY, geometry);
	if (fragment)
		bench_add(SPIRV_FRAGMENT, fragment);
	bench_translate();
}

/* The share of a corner with twice the w of the others, from that in the window. */
static float in_perspective(int x)
{
	float share = (x + 0.5F) / (2 * SIDE);

	return share / (2 - share);
}

static void varyings_are_linked_by_location_and_component(void **state)
{
	translate("varyings.vert", NULL, "varyings.frag");
	bench_draw((struct tycho_draw_counts){ 3, 1, 3, .first_instance = 3 });
	EXPECT_PIXELS(0, VALUES(in_perspective(x), (x + 0.5F) / (2 * SIDE),
				in_perspective(x), 6));
	EXPECT_PIXELS(1, VALUES(33, 1 + x % 2 * 2 + y % 2, x % 3 * 10, 7));
	/* Nothing for what is not read, nor for the unused members of gl_PerVertex. */
	assert_int_equal(bench.state.vertex_varyings, 14);
	assert_int_equal(bench.state.interpolation.centroid, 1);
}

static void a_fragment_reads_and_writes_its_built_ins(void **state)
{
	const float (*depths)[SIDE] = bench.depth.cpu;

	memcpy(bench.parameters.push_constants, &(float){ 2 }, sizeof(float));
	bench.parameters.view_index = 4;
	bench.pipeline.targets[0] = 1;
	bench.pipeline.targets[1] = 0;
	translate("cover.vert", NULL, "built_ins.frag");
	assert_int_equal(bench.interface.written_targets, 3);
	bench.state.layers = 1;
	bench.state.depth = (struct tycho_surface){ bench.depth.address,
						    sizeof(*depths),
						    TYCHO_PIXEL_R32F };
	bench.state.depth_compare = TYCHO_COMPARE_GREATER | TYCHO_COMPARE_EQUAL;
	/* The second triangle is the last to be seen, since the third is culled. */
	bench_draw((struct tycho_draw_counts){ 9 });
	EXPECT_PIXELS(1, x < 2 || y >= 6 ?
				 VALUES(0) :
				 VALUES(x + 0.5F, y + 0.5F, 0.25F, 0.5F));
	EXPECT_PIXELS(0,
		      x < 2 || y >= 6 ? VALUES(0) : VALUES(1, 41, x - 1.5F, 1));
	assert_float_equal(depths[1][3], 3.5F / 16, 0);

	bench.state.flags = TYCHO_PIPELINE_FRONT_CLOCKWISE;
	bench_draw((struct tycho_draw_counts){ 3 });
	bench_expect_pixel(0, 2, 0, VALUES(0, 40, 0.5F, 1));
}

static void without_a_fragment_shader_depths_are_still_drawn(void **state)
{
	translate("cover.vert", NULL, NULL);
	assert_int_equal(bench.interface.written_targets, 0);
	bench.state.layers = 1;
	bench.state.depth = (struct tycho_surface){ bench.depth.address,
						    4 * SIDE,
						    TYCHO_PIXEL_R32F };
	bench.state.depth_compare = TYCHO_COMPARE_GREATER;
	bench_draw((struct tycho_draw_counts){ 3 });
	assert_float_equal(*(float *)bench.depth.cpu, 0.25F, 0);
}

/* Column 0 is clipped, so that helpers run there. */
static bool is_kept(int x, int y)
{
	return x > 0 && x < 6 && y % 4 != 1;
}

static void
killed_fragments_give_derivatives_but_neither_store_nor_hang(void **state)
{
	const uint32_t *counts = bench.out.cpu;

	memcpy(bench.parameters.push_constants, &(float){ 1 }, sizeof(float));
	translate("cover.vert", NULL, "discard.frag");
	bench_draw((struct tycho_draw_counts){ 3 });
	EXPECT_PIXELS(0, is_kept(x, y) ? VALUES(y + 0.5F, x + 0.5F, x + y + 1) :
					 VALUES(0));
	EXPECT_PIXELS(1,
		      is_kept(x, y) ?
			      VALUES(2 - (x >> 1), (y < 4) * ((y & ~1) + 0.5F),
				     (y < 4) * ((x & ~1) + 0.5F), 1) :
			      VALUES(0));
	assert_int_equal(counts[0], 5 * 6);
	assert_int_equal(counts[1], 0);
}

static void attributes_are_converted_and_kept_within_their_buffers(void **state)
{
	static const uint32_t element[] = {
		0x3fc00000, 0xc0000000, 0x40400000, 0x80ff3300,
		0xc0003c00, 0x7fdffe00, 0x781003c0,
	};
	static const struct spirv_attribute attributes[] = {
		{ { 32, 32, 32 }, TYCHO_CHANNEL_FLOAT },
		{ { 8, 8, 8, 8 },
		  TYCHO_CHANNEL_UNORM,
		  .is_bgr = true,
		  .offset = 12 },
		{ { 8, 8, 8 }, TYCHO_CHANNEL_SNORM, .offset = 13 },
		{ { 16, 16 }, TYCHO_CHANNEL_FLOAT, .offset = 16 },
		{ { 16 },
		  TYCHO_CHANNEL_SIGNED,
		  .is_scaled = true,
		  .offset = 18 },
		{ { 10, 10, 10, 2 }, TYCHO_CHANNEL_SNORM, .offset = 20 },
		{ { 10, 10, 10, 2 },
		  TYCHO_CHANNEL_UNSIGNED,
		  .is_scaled = true,
		  .offset = 20 },
		{ { 11, 11, 10 }, TYCHO_CHANNEL_FLOAT, .offset = 24 },
		{ { 32 },
		  TYCHO_CHANNEL_UNSIGNED,
		  .is_scaled = true,
		  .is_per_instance = true,
		  .buffer = 15 },
		{ { 0 } },
		{ { 8, 8 }, TYCHO_CHANNEL_SIGNED, .offset = 14 },
		{ { 16, 16, 16 }, TYCHO_CHANNEL_UNSIGNED, .offset = 12 },
	};
	static const float wanted[][4] = {
		{ 1.5F, -2, 3, 1 },
		{ 1, 0.2F, 0, 128 / 255.0F },
		{ 51 / 127.0F, -1 / 127.0F, -1, 1 },
		{ 1, -2, 0, 1 },
		{ -16384, 0, 0, 1 },
		{ -1, -1 / 511.0F, -3 / 511.0F, 1 },
		{ 512, 1023, 1021, 1 },
		{ 1, 0x1p-7F, 1, 1 },
		{ 106, 0, 0, 1 },
		{ 0, 0, 0, 1 },
		{ -1, -128, 0, 1 },
		{ 0x3300, 0x80ff, 0x3c00, 1 },
	};
	const float (*results)[COUNT(wanted)][4] = bench.out.cpu;
	struct shader_buffer *buffers = bench.parameters.vertex_buffers;

	memcpy((char *)bench.in.cpu + 32, element, sizeof(element));
	memcpy(bench.pipeline.attributes, attributes, sizeof(attributes));
	/* The next vertex's first attribute lacks one byte. */
	buffers[0] = (struct shader_buffer){ bench.in.address, 64 + 11, 32 };
	buffers[15] = (struct shader_buffer){ bench.in.address + 400, 100, 8 };
	translate("attributes.vert", NULL, NULL);
	bench.state.topology = TYCHO_TOPOLOGY_POINTS;
	bench_draw((struct tycho_draw_counts){ 2, 1, 1, .first_instance = 3 });
	bench_expect_floats((const float *)results[1], (const float *)wanted,
			    4 * COUNT(wanted));
	bench_expect_floats(results[2][0], VALUES(0, 0, 0, 1), 4);
	bench_expect_floats(results[2][6], VALUES(0), 4);
}

static void points_have_a_size_and_coordinates(void **state)
{
	translate("points.vert", NULL, "points.frag");
	bench.state.topology = TYCHO_TOPOLOGY_POINTS;
	bench_draw((struct tycho_draw_counts){ 4 });
	EXPECT_PIXELS(0, y < 2 ? VALUES(x >> 1, 0, 2, 3) : VALUES(0));
	EXPECT_PIXELS(1, y < 2 ? VALUES(0.25F + x % 2 * 0.5F, 0.25F + y * 0.5F,
					x >> 1) :
				 VALUES(0));
}

static void a_geometry_shader_ends_strips_and_picks_a_layer(void **state)
{
	translate("points.vert", "strips.geom", "points.frag");
	assert_int_equal(bench.state.geometry_lanes, 32);
	bench.state.topology = TYCHO_TOPOLOGY_POINTS;
	bench_draw((struct tycho_draw_counts){ 4 });
	EXPECT_PIXELS(0, VALUES(0));
	for (int n = 0; n < SIDE * SIDE; n++) {
		int x = n % SIDE, y = n / SIDE;

		bench_expect_pixel(0, x, SIDE + y,
				   y % 4 < 2 ? VALUES(x >> 1, 0, 2, 3) :
					       VALUES(0));
		bench_expect_pixel(
			1, x, SIDE + y,
			y % 4 < 2 ? VALUES(0, 0, 10 * (x >> 1) + (y >> 2), 1) :
				    VALUES(0));
	}
}

static void a_geometry_shader_reaches_vulkans_limits(void **state)
{
	translate("points.vert", "points.geom", "points.frag");
	bench.state.topology = TYCHO_TOPOLOGY_TRIANGLES_ADJACENT;
	bench_draw((struct tycho_draw_counts){ 6 });
	for (int n = 0; n < SIDE * SIDE; n++) {
		const float *pixel =
			(const float *)bench.targets[0].cpu + 4 * n;
		int element = n % 16;

		bench_expect_floats(pixel,
				    VALUES(n % 6, element, 4 * element + 2), 3);
		assert_float_equal(pixel[3],
				   4 * element + 3 + 1000 * (254 + n % 2), 0.1);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(varyings_are_linked_by_location_and_component),
		BENCH_TEST(a_fragment_reads_and_writes_its_built_ins),
		BENCH_TEST(without_a_fragment_shader_depths_are_still_drawn),
		BENCH_TEST(
			killed_fragments_give_derivatives_but_neither_store_nor_hang),
		BENCH_TEST(
			attributes_are_converted_and_kept_within_their_buffers),
		BENCH_TEST(points_have_a_size_and_coordinates),
		BENCH_TEST(a_geometry_shader_ends_strips_and_picks_a_layer),
		BENCH_TEST(a_geometry_shader_reaches_vulkans_limits),
	};

	bench_suffix = argv[argc - 1];
	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
