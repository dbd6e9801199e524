/* SPDX-License-Identifier: MIT */
/* Translates SPIR-V and runs it on the rig, in the place of a Vulkan driver. */
#ifndef SPIRV_BENCH_H
#define SPIRV_BENCH_H

#include "compiler/translator.h"
#include "workbench.h"

#define SIDE 8
#define IMAGES 16
#define TEXEL_BUFFER 4

/*
 * Set 0 has in and out at bindings 0 and 1, and an array of three more buffers at 2.
 * Binding 3 is an array of two dynamic buffers. Each binding of set 1 is an array of
 * two combined images and samplers, but TEXEL_BUFFER has no samplers.
 */
struct bench {
	struct rig *rig;
	struct gpu_object *object;
	struct spirv_pipeline pipeline;
	struct spirv_interface interface;
	struct shader_parameters parameters;
	struct shader_buffer *buffers;
	struct shader_sampled_image (*images)[2];
	/* Each word of in starts as its own index. */
	struct rig_buffer in, out;
	/* Two targets of singles, each with two layers, and a depth buffer. */
	struct rig_buffer targets[2], depth;
	/* Made by bench_translate(), to be changed before bench_draw(). */
	struct tycho_pipeline state;
};

extern struct bench bench;
/* Of the files of modules: ".spv", or ".opt.spv" for those from spirv-opt. */
extern const char *bench_suffix;

int bench_set_up(void **state);
int bench_tear_down(void **state);
#define BENCH_TEST(function) \
	cmocka_unit_test_setup_teardown(function, bench_set_up, bench_tear_down)

/* Adds the module for a file in shaders/ to the pipeline. */
void bench_add(enum spirv_stage stage, const char *name);
/* Returns what translate_spirv() does, and its message. */
int bench_try(struct translator_result *result);
void bench_translate(void);
void bench_dispatch(uint32_t x, uint32_t y, uint32_t z);
/* All three steps, for a compute shader and a row of workgroups. */
void bench_compute(const char *name, uint32_t groups);
void bench_draw(struct tycho_draw_counts counts);

/* These fail unless the values are the same, to 1e-4. A second layer follows the rows. */
void bench_expect_pixel(int target, int x, int y, const float expected[4]);
void bench_expect_floats(const float *got, const float *expected, size_t count);

#define VALUES(...) ((const float[4]){ __VA_ARGS__ })
#define EXPECT_PIXELS(target, ...)                                     \
	do {                                                           \
		for (int i = 0; i < SIDE * SIDE; i++) {                \
			int x = i % SIDE, y = i / SIDE;                \
			bench_expect_pixel(target, x, y, __VA_ARGS__); \
		}                                                      \
	} while (0)

#endif
