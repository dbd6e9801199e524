// SPDX-License-Identifier: MIT
#include "bench.h"

#include <math.h>

#include "lib/file.h"

#define PIXEL_BYTES 16
#define TARGET_BYTES (PIXEL_BYTES * SIDE * SIDE)
#define DATA_BYTES (256 << 10)

struct bench bench;
const char *bench_suffix = ".spv";

static struct text files[SPIRV_STAGES];
static struct spirv_binding bindings[4 + IMAGES] = {
	{ 0, 0, 1, .offset = 0 },
	{ 0, 1, 1, .offset = 16 },
	{ 0, 2, 3, .offset = 32, .stride = 16 },
	{ 0, 3, 2, .is_dynamic = true, .offset = 16, .stride = 16 },
};

int bench_set_up(void **state)
{
	struct rig_buffer buffers, images;

	bench = (struct bench){
		.rig = rig_create(NULL),
		.pipeline = { .bindings = bindings,
			      .binding_count = COUNT(bindings),
			      .targets = { 0, 1, SPIRV_NO_TARGET,
					   SPIRV_NO_TARGET } },
	};
	for (uint32_t n = 0; n < IMAGES; n++)
		bindings[4 + n] = (struct spirv_binding){
			1,
			n,
			2,
			.offset = n * sizeof(*bench.images),
			.stride = sizeof(**bench.images),
			.is_combined = n != TEXEL_BUFFER
		};
	buffers = rig_alloc(bench.rig, 5 * sizeof(*bench.buffers));
	images = rig_alloc(bench.rig, IMAGES * sizeof(*bench.images));
	bench.parameters.sets[0] = buffers.address;
	bench.parameters.sets[1] = images.address;
	bench.buffers = buffers.cpu;
	bench.images = images.cpu;
	bench.in = rig_alloc(bench.rig, DATA_BYTES);
	bench.out = rig_alloc(bench.rig, DATA_BYTES);
	bench.buffers[0] =
		(struct shader_buffer){ bench.in.address, DATA_BYTES };
	bench.buffers[1] =
		(struct shader_buffer){ bench.out.address, DATA_BYTES };
	for (uint32_t n = 0; n < DATA_BYTES / 4; n++)
		((uint32_t *)bench.in.cpu)[n] = n;
	for (size_t n = 0; n < COUNT(bench.targets); n++)
		bench.targets[n] = rig_alloc(bench.rig, 2 * TARGET_BYTES);
	bench.depth = rig_alloc(bench.rig, TARGET_BYTES);
	return 0;
}

int bench_tear_down(void **state)
{
	rig_destroy(bench.rig);
	gpu_object_free(bench.object);
	for (int stage = 0; stage < SPIRV_STAGES; stage++) {
		free(files[stage].data);
		files[stage] = (struct text){ 0 };
	}
	return 0;
}

void bench_add(enum spirv_stage stage, const char *name)
{
	struct spirv_shader *shader = &bench.pipeline.shaders[stage];
	char path[4096];

	snprintf(path, sizeof(path), "%s/%s%s", MODULES, name, bench_suffix);
	assert_int_equal(file_read(path, 1 << 20, &files[stage]), 0);
	shader->words = (const void *)files[stage].data;
	shader->bytes = files[stage].bytes;
	shader->entry = "main";
}

int bench_try(struct translator_result *result)
{
	const struct translator_options options = { .chip = rig_limits(
							    bench.rig) };

	return translate_spirv(&bench.pipeline, &options, result,
			       &bench.interface);
}

void bench_translate(void)
{
	struct tycho_pipeline *state = &bench.state;
	struct translator_result result;

	if (bench_try(&result))
		fail_msg("%s", result.error);
	if (gpu_object_parse(result.object, result.bytes, &bench.object))
		fail_msg("%s", gpu_error());
	free(result.object);
	rig_load(bench.rig, bench.object);
	*state = bench.interface.state;
	state->width = SIDE;
	state->height = SIDE;
	state->viewport = (struct tycho_viewport){ 0, 0, SIDE, SIDE, 0, 1 };
	state->raster_flags = TYCHO_RASTER_Z_FROM_ZERO |
			      TYCHO_RASTER_PROVOKING_FIRST;
	state->layers = 2;
	for (size_t n = 0; n < COUNT(bench.targets); n++) {
		state->targets[n].surface =
			(struct tycho_surface){ bench.targets[n].address,
						PIXEL_BYTES * SIDE,
						TYCHO_PIXEL_RGBA32F };
		state->layer_pitches[n] = TARGET_BYTES;
	}
}

static struct gpu_shader stage_named(const char *name)
{
	static const struct gpu_arg argument = GPU_ARG(bench.parameters);
	struct gpu_shader shader = { .args = &argument, .arg_count = 1 };

	assert_int_equal(gpu_object_kernel(bench.object, name, &shader.kernel),
			 0);
	return shader;
}

static void expect_success(int error, const struct tycho_fault *fault)
{
	if (error)
		fail_msg("%s, fault %u: %s", strerror(-error), fault->kind,
			 gpu_error());
}

void bench_dispatch(uint32_t x, uint32_t y, uint32_t z)
{
	const uint32_t *block = bench.interface.block;
	struct gpu_shader shader = stage_named("compute");
	const struct gpu_launch launch = { shader.kernel,
					   { x, y, z },
					   { block[0], block[1], block[2] },
					   .arg_count = 1,
					   .args = shader.args };
	struct tycho_fault fault = { 0 };

	expect_success(rig_launch(bench.rig, &launch, &fault), &fault);
}

void bench_compute(const char *name, uint32_t groups)
{
	bench_add(SPIRV_COMPUTE, name);
	bench_translate();
	bench_dispatch(groups, 1, 1);
}

void bench_draw(struct tycho_draw_counts counts)
{
	struct gpu_draw draw = { &bench.state, stage_named("vertex"),
				 .pixel = stage_named("fragment"),
				 .counts = counts };
	struct tycho_fault fault = { 0 };

	if (bench.pipeline.shaders[SPIRV_GEOMETRY].words)
		draw.geometry = stage_named("geometry");
	expect_success(rig_draw(bench.rig, &draw, &fault), &fault);
}

static bool is_near(float got, float expected)
{
	return fabsf(got - expected) <= 1e-4F * fmaxf(1, fabsf(expected));
}

void bench_expect_pixel(int target, int x, int y, const float expected[4])
{
	const float (*pixels)[SIDE][4] = bench.targets[target].cpu;

	for (int n = 0; n < 4; n++)
		if (!is_near(pixels[y][x][n], expected[n]))
			fail_msg(
				"target %d has %g, not %g, in channel %d of %d,%d",
				target, pixels[y][x][n], expected[n], n, x, y);
}

void bench_expect_floats(const float *got, const float *expected, size_t count)
{
	for (size_t n = 0; n < count; n++)
		if (!is_near(got[n], expected[n]))
			fail_msg("number %zu is %g, not %g", n, got[n],
				 expected[n]);
}
