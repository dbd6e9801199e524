// SPDX-License-Identifier: MIT
/* Usage: draw_encode_test SHADERS.gpu */
#include <errno.h>
#include <math.h>

#include "expect.h"
#include "gpu_graphics.h"
#include "lib/chip/chip.h"

static struct gpu_object *object;
static struct chip chip;

static const uint64_t addresses[] = { 0x1122334455667788, 0x99aabbccdd };
static const struct gpu_arg args[] = { GPU_ARG(addresses[0]),
				       GPU_ARG(addresses[1]) };
static struct tycho_pipeline pipeline;
static struct gpu_draw draw;

static struct tycho_draw encoded;
static char params[TYCHO_DRAW_STAGES][TYCHO_MAX_PARAM_BYTES];
static uint64_t local_bytes;

static struct gpu_shader shader(const char *name, const struct gpu_arg *arg)
{
	struct gpu_shader result = { .args = arg, .arg_count = arg ? 1 : 0 };

	expect_success(gpu_object_kernel(object, name, &result.kernel));
	return result;
}

static int a_valid_draw(void **state)
{
	const struct tycho_surface surface = { 4096, 400, TYCHO_PIXEL_RGBA8 };

	pipeline = (struct tycho_pipeline){
		.targets = { { surface }, { surface } },
		.width = 100,
		.height = 60,
		.geometry_topology = TYCHO_TOPOLOGY_POINTS,
		.geometry_vertices = 3,
	};
	draw = (struct gpu_draw){ &pipeline, shader("place", &args[0]),
				  shader("pass_on", NULL),
				  shader("paint", &args[1]), .counts = { 3 } };
	return 0;
}

static int encode(void)
{
	return gpu_draw_encode(&draw, &chip.limits, &encoded, params,
			       &local_bytes);
}

#define expect_refusal(change, part)                   \
	do {                                           \
		a_valid_draw(NULL);                    \
		change;                                \
		expect_error(encode(), -EINVAL, part); \
	} while (0)

static void each_shader_gets_its_own_entry_and_parameters(void **state)
{
	expect_success(encode());
	assert_int_equal(encoded.shaders[1].entry,
			 gpu_kernel_record(draw.geometry.kernel)->entry);
	assert_int_equal(encoded.shaders[2].entry,
			 gpu_kernel_record(draw.pixel.kernel)->entry);
	assert_memory_equal(params[0], &addresses[0], 8);
	assert_memory_equal(params[2], &addresses[1], 8);
	assert_int_equal(local_bytes, 0);
	draw.geometry.kernel = NULL;
	expect_success(encode());
	assert_int_equal(encoded.shaders[1].code_bytes, 0);
}

static void zeros_mean_the_whole_surface_and_one_instance(void **state)
{
	const struct tycho_viewport whole = { 0, 60, 100, -60, 0, 1 };

	expect_success(encode());
	assert_memory_equal(&encoded.pipeline.viewport, &whole, sizeof(whole));
	assert_int_equal(encoded.counts.instances, 1);
	pipeline.viewport = (struct tycho_viewport){ 0, 0, 5, 6, 0, 0 };
	draw.counts.instances = 9;
	expect_success(encode());
	assert_memory_equal(&encoded.pipeline, &pipeline, sizeof(pipeline));
	assert_int_equal(encoded.counts.instances, 9);
}

static void impossible_surfaces_are_refused_by_name(void **state)
{
	struct tycho_target *second = &pipeline.targets[1];

	expect_refusal(pipeline.width = 0, "bad width: must be from 1 to 8192");
	expect_refusal(pipeline.height = 8193, "bad height");
	expect_refusal(second->surface.pitch = 396, "bad targets[1].pitch");
	expect_refusal(second->surface.address++, "bad targets[1].address");
	expect_refusal(second->alpha.operation = 6, "targets[1].operation");
	expect_refusal(pipeline.targets[3] = *second, "bad targets[3].format");
	expect_refusal(pipeline.depth = second->surface, "bad depth.format");
}

static void other_impossible_state_is_refused_by_name(void **state)
{
	expect_refusal(pipeline.viewport.x = NAN, "bad viewport");
	expect_refusal(pipeline.vertex_varyings = 33,
		       "32 with a geometry shader but no geometry_lanes");
	expect_refusal(pipeline.geometry_vertices = 0, "bad geometry_vertices");
	expect_refusal(draw.index_bytes = 1, "index_bytes: must be 0, 2 or 4");
	expect_refusal(draw.counts_address = 2, "bad counts_address");
	expect_refusal(draw.reserved[3] = 1, "reserved");
	expect_refusal(draw.pipeline = NULL, "the draw has no pipeline");
}

static void impossible_options_are_refused_by_name(void **state)
{
	expect_refusal(pipeline.stencil = pipeline.targets[0].surface,
		       "bad stencil.format");
	expect_refusal(pipeline.samples = 2, "bad samples: must be 1 or 4");
	expect_refusal(pipeline.samples = 4, "bad targets[0].pitch");
	expect_refusal(pipeline.layers = 2, "bad targets[0].layer_pitch");
	expect_refusal(pipeline.line_width = 257,
		       "bad line_width: must be from 0 to 256");
	expect_refusal(pipeline.special.layer = 1, "bad special");
	expect_refusal(pipeline.interpolation.flat = 1, "bad interpolation");
	expect_refusal(pipeline.geometry_lanes = 5, "bad geometry_lanes");
}

static void batches_must_fit_the_chips_shared_memory(void **state)
{
	struct chip_error error;
	struct chip small;

	assert_int_equal(chip_load(&small, "gt200", NULL, &error), 0);
	draw.geometry.kernel = NULL;
	/* With two targets, a batch of pixels then has 128 rows of 128 bytes. */
	pipeline.vertex_varyings = 114;
	expect_success(gpu_draw_encode(&draw, &small.limits, &encoded, params,
				       &local_bytes));
	pipeline.vertex_varyings++;
	expect_error(
		gpu_draw_encode(&draw, &small.limits, &encoded, params,
				&local_bytes),
		-EINVAL,
		"bad vertex_varyings: must be at most 144 and fit the chip's shared memory");
	expect_success(encode());
}

static void a_wrong_shader_is_named_with_its_stage(void **state)
{
	expect_refusal(draw.vertex.kernel = NULL, "has no vertex shader");
	expect_refusal(draw.pixel.kernel = NULL, "has no pixel shader");
	expect_refusal(draw.pixel.arg_count = 0,
		       "pixel shader _Z5paintm: takes 1 arguments, not 0");
	expect_refusal(
		draw.geometry = shader("uses_shared", args),
		"geometry shader _Z11uses_sharedPf: has 128 bytes of shared memory");
}

static void each_shader_has_its_own_local_memory(void **state)
{
	const uint64_t threads = 32ULL * 13 * 16;
	uint64_t bytes[2];

	draw.vertex = shader("place_with_frame", args);
	draw.pixel = shader("paint_with_frame", args);
	bytes[0] = threads * gpu_kernel_record(draw.vertex.kernel)->local_bytes;
	bytes[1] = threads * gpu_kernel_record(draw.pixel.kernel)->local_bytes;
	assert_true(bytes[0] && bytes[1]);
	expect_success(encode());
	assert_int_equal(encoded.shaders[0].local_address, 0);
	assert_int_equal(encoded.shaders[2].local_address, bytes[0]);
	assert_int_equal(local_bytes, bytes[0] + bytes[1]);
}

static void a_clear_becomes_a_packet_or_is_refused(void **state)
{
	struct tycho_clear clear = { pipeline.targets[0].surface,
				     { 90, 0, 10, 1 } };
	struct tycho_packet_clear packet;

	expect_success(gpu_clear_encode(&clear, &packet));
	assert_int_equal(packet.header.type, TYCHO_PACKET_CLEAR);
	assert_memory_equal(&packet.clear, &clear, sizeof(clear));
	clear.area.x++;
	expect_error(gpu_clear_encode(&clear, &packet), -EINVAL,
		     "bad clear.pitch");
}

static void levels_follow_each_other_down_to_one_texel(void **state)
{
	struct tycho_texture texture = { 4096, 11, 3,
					 .format = TYCHO_PIXEL_RGBA32F };
	struct gpu_texture_level level;
	uint64_t bytes;

	expect_success(gpu_texture_level_at(&texture, 2, &level));
	assert_int_equal(level.offset, 16 * (33 + 5));
	assert_int_equal(level.surface.address, 4096 + level.offset);
	assert_int_equal(level.surface.pitch, 32);
	assert_true(level.width == 2 && level.height == 1);
	expect_error(gpu_texture_level_at(&texture, 4, &level), -ENOENT,
		     "the texture's last is 3");
	expect_success(gpu_texture_encode(&texture, &texture, &bytes));
	assert_int_equal(texture.levels, 4);
	assert_int_equal(bytes, 16 * (33 + 5 + 2 + 1));
	texture.levels = 5;
	expect_error(gpu_texture_encode(&texture, NULL, NULL), -EINVAL,
		     "bad texture.levels");
	texture = (struct tycho_texture){ 0 };
	expect_error(gpu_texture_level_at(&texture, 0, &level), -EINVAL,
		     "bad texture.width");
}

#define TEST(name) cmocka_unit_test_setup(name, a_valid_draw)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(each_shader_gets_its_own_entry_and_parameters),
		TEST(zeros_mean_the_whole_surface_and_one_instance),
		TEST(impossible_surfaces_are_refused_by_name),
		TEST(other_impossible_state_is_refused_by_name),
		TEST(impossible_options_are_refused_by_name),
		TEST(batches_must_fit_the_chips_shared_memory),
		TEST(a_wrong_shader_is_named_with_its_stage),
		TEST(each_shader_has_its_own_local_memory),
		TEST(a_clear_becomes_a_packet_or_is_refused),
		TEST(levels_follow_each_other_down_to_one_texel),
	};
	struct chip_error error;

	assert_int_equal(chip_load(&chip, "gk110", NULL, &error), 0);
	expect_success(gpu_object_read(argv[1], &object));
	return cmocka_run_group_tests(tests, NULL, NULL);
}
