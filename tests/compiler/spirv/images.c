// SPDX-License-Identifier: MIT
/* Usage: images SUFFIX. Every form of image instruction reaches the right texels. */
#include <sys/param.h>

#include "bench.h"

#define FORMAT(layout, kind) \
	TYCHO_FORMAT(TYCHO_LAYOUT_##layout, TYCHO_CHANNEL_##kind)
#define IMAGE_BYTES 65536

static struct rig_buffer bind_view(int binding, struct tycho_view view)
{
	struct rig_buffer texels = rig_alloc(bench.rig, IMAGE_BYTES);

	view.address = texels.address;
	view.format = view.format ?: FORMAT(32_32_32_32, FLOAT);
	view.height = MAX(view.height, 1);
	view.depth = MAX(view.depth, 1);
	view.layers = MAX(view.layers, 1);
	view.levels = MAX(view.levels, 1);
	view.samples = MAX(view.samples, 1);
	view.layer_pitch = 4096;
	for (int n = 0; n < 4; n++)
		view.swizzle[n] = n;
	bench.images[binding][0] = (struct shader_sampled_image){
		view,
		{ .compare = TYCHO_COMPARE_LESS,
		  .max_level = 16 * TYCHO_LEVEL_STEPS }
	};
	return texels;
}

/* A texel holds its column, its row, its slice or layer, and its level or sample. */
static void bind_numbered(int binding, struct tycho_view shape)
{
	char *texels = bind_view(binding, shape).cpu;
	const struct tycho_view *view = &bench.images[binding][0].view;

	for (uint32_t layer = 0; layer < view->layers; layer++) {
		float (*at)[4] = (void *)(texels + layer * view->layer_pitch);

		for (uint32_t level = 0; level < view->levels; level++) {
			uint32_t w = view->width >> level,
				 h = MAX(view->height >> level, 1);

			for (uint32_t n = 0;
			     n < w * h * view->depth * view->samples; n++) {
				uint32_t texel = n / view->samples;
				uint32_t y = texel / w % h,
					 z = texel / w / h + layer;

				memcpy(at++,
				       VALUES(texel % w, y, z,
					      level + n % view->samples),
				       sizeof(*at));
			}
		}
	}
}

static void bind_sampled_images(void)
{
	bind_numbered(0, (struct tycho_view){ .shape = TYCHO_VIEW_2D,
					      .width = 16,
					      .height = 16,
					      .levels = 3 });
	bench.images[0][1] = bench.images[0][0];
	bench.images[0][1].sampler.flags = TYCHO_SAMPLER_MAGNIFY_LINEAR;
	bind_numbered(1, (struct tycho_view){ .shape = TYCHO_VIEW_1D,
					      .width = 16,
					      .layers = 3 });
	bind_numbered(2, (struct tycho_view){ .shape = TYCHO_VIEW_3D,
					      .width = 16,
					      .height = 32,
					      .depth = 4 });
	bind_numbered(3, (struct tycho_view){ .shape = TYCHO_VIEW_CUBE,
					      .width = 2,
					      .height = 2,
					      .layers = 12 });
	bind_numbered(TEXEL_BUFFER, (struct tycho_view){ .shape = TYCHO_VIEW_1D,
							 .width = 100 });
	bind_numbered(5, (struct tycho_view){ .shape = TYCHO_VIEW_2D,
					      .width = 3,
					      .height = 5,
					      .samples = 4 });
	bind_numbered(6, (struct tycho_view){ .shape = TYCHO_VIEW_2D,
					      .width = 16,
					      .height = 16,
					      .layers = 2 });
}

static void explicit_lookups_and_queries_find_their_texels(void **state)
{
	static const float wanted[][4] = {
		/* Filtered, in two dimensions. */
		{ 2, 1, 0, 1 },
		{ 4.5F, 1.5F, 0, 0 },
		{ 2, 9, 0, 0 },
		{ 5, 2, 0, 0 },
		{ 1, 0, 0, 2 },
		{ 1, 0, 1, 0 },
		/* Gathered. */
		{ 2, 2, 1, 1 },
		{ 3, 4, 4, 3 },
		{ 4, 5, 2, 7 },
		{ 0, 1, 1, 0 },
		/* Other shapes. On the face -y, s runs with x and t against z. */
		{ 5, 0, 2, 0 },
		{ 5, 5, 3, 0 },
		{ 1, 0, 9, 0 },
		{ 5, 2, 1, 0 },
		/* Fetched. */
		{ 4, 1, 0, 1 },
		{ 7, 0, 1, 0 },
		{ 1, 2, 3, 0 },
		{ 9, 0, 0, 0 },
		{ 1, 2, 0, 3 },
		/* Queries. */
		{ 4, 4, 16, 3 },
		{ 2, 4, 1, 3 },
		{ 2, 2, 2, 100 },
		{ 3, 5, 4, 0 },
	};

	bind_sampled_images();
	bench.parameters.push_constants[0] = 1;
	bench_compute("sample.comp", 1);
	bench_expect_floats(bench.out.cpu, (const float *)wanted,
			    4 * COUNT(wanted));
}

static void
implicit_levels_survive_a_discard_and_attachments_are_read(void **state)
{
	bind_sampled_images();
	bench.parameters.view_index = 1;
	bench_add(SPIRV_VERTEX, "cover.vert");
	bench_add(SPIRV_FRAGMENT, "sample.frag");
	bench_translate();
	bench_draw((struct tycho_draw_counts){ 3 });
	EXPECT_PIXELS(0, x % 2 ? VALUES(0) : VALUES(x, 1, 2, y));
	EXPECT_PIXELS(1, x % 2 ? VALUES(0) : VALUES(2, x > 3, x + 10 * y, 1));
}

static void storage_images_are_written_only_within_their_sides(void **state)
{
	static const struct tycho_view views[] = {
		{ .format = FORMAT(32_32_32_32, FLOAT),
		  .shape = TYCHO_VIEW_3D,
		  .depth = 2,
		  .pitch_bytes = 80 },
		{ .format = FORMAT(16_16_16_16, FLOAT),
		  .shape = TYCHO_VIEW_2D,
		  .layers = 2 },
		{ .format = FORMAT(8_8_8_8, UNORM),
		  .shape = TYCHO_VIEW_2D,
		  .layers = 2 },
		{ .format = FORMAT(8_8_8_8, SNORM),
		  .shape = TYCHO_VIEW_3D,
		  .depth = 2 },
		{ .format = FORMAT(16_16_16_16, SIGNED),
		  .shape = TYCHO_VIEW_3D,
		  .depth = 2 },
		{ .format = FORMAT(8_8_8_8, UNSIGNED),
		  .shape = TYCHO_VIEW_3D,
		  .depth = 2 },
		{ .format = FORMAT(32, UNSIGNED), .shape = TYCHO_VIEW_2D },
		{ .format = FORMAT(32, SIGNED), .shape = TYCHO_VIEW_1D },
	};
	const float (*results)[7][4] = bench.out.cpu;
	const uint32_t *bytes = NULL;

	for (size_t n = 0; n < COUNT(views); n++) {
		struct tycho_view view = views[n];
		struct rig_buffer texels;

		view.width = 3;
		view.height = view.shape == TYCHO_VIEW_1D ? 1 : 2;
		texels = bind_view(n, view);
		bytes = n == 5 ? texels.cpu : bytes;
	}
	bench_compute("storage.comp", 1);
	for (int n = 0; n < 5 * 3 * 3; n++) {
		int x = n % 5 - 1, y = n / 5 % 3, z = n / 15;
		bool in_row = x >= 0 && x < 3,
		     is_inside = in_row && y < 2 && z < 2;
		const float alphas[] = { -1, -1, 0, -1, -1, 200 };

		for (size_t f = 0; f < COUNT(alphas); f++)
			bench_expect_floats(results[n][f],
					    is_inside ?
						    VALUES(x, y, z, alphas[f]) :
						    VALUES(0),
					    4);
		bench_expect_floats(results[n][6],
				    VALUES(in_row && y < 2 ? 6 : 0,
					   in_row ? -x - 2 : 0, 3, 2),
				    4);
	}
	for (int n = 3 * 2 * 2; n < IMAGE_BYTES / 4; n++)
		assert_int_equal(bytes[n], 0);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		BENCH_TEST(explicit_lookups_and_queries_find_their_texels),
		BENCH_TEST(
			implicit_levels_survive_a_discard_and_attachments_are_read),
		BENCH_TEST(storage_images_are_written_only_within_their_sides),
	};

	bench_suffix = argv[argc - 1];
	cmocka_set_message_output(CM_OUTPUT_TAP);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
