// SPDX-License-Identifier: MIT
/* Scenes for formats, masks, logic operations, stencil and samples. */
#include <string.h>

#include "scenes.h"

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
#define ALWAYS (TYCHO_COMPARE_UNORDERED - 1)
#define STENCIL_OPERATIONS (TYCHO_STENCIL_DECREMENT_WRAP + 1)
#define BGRA8 (FORMAT(8_8_8_8, UNORM) | TYCHO_FORMAT_BGR)

static const uint32_t real_formats[] = {
	FORMAT(8, UNORM),
	FORMAT(8_8, SNORM),
	BGRA8,
	FORMAT(8_8_8_8, UNORM) | TYCHO_FORMAT_SRGB,
	BGRA8 | TYCHO_FORMAT_SRGB,
	FORMAT(16, FLOAT),
	FORMAT(16_16, UNORM),
	FORMAT(16_16_16_16, SNORM),
	FORMAT(16_16_16_16, FLOAT),
	FORMAT(32_32, FLOAT),
	FORMAT(32_32_32_32, FLOAT),
	FORMAT(5_6_5, UNORM) | TYCHO_FORMAT_BGR,
	FORMAT(5_5_5_1, UNORM) | TYCHO_FORMAT_BGR,
	FORMAT(4_4_4_4, UNORM),
	FORMAT(10_10_10_2, UNORM),
	FORMAT(11_11_10, FLOAT),
};

static const uint32_t integer_formats[] = {
	FORMAT(8, UNSIGNED),	      FORMAT(8_8, SIGNED),
	FORMAT(8_8_8_8, UNSIGNED),    FORMAT(16_16_16_16, SIGNED),
	FORMAT(32_32, UNSIGNED),      FORMAT(32_32_32_32, SIGNED),
	FORMAT(10_10_10_2, UNSIGNED),
};

/* Written past their range, then blended with one channel masked. */
static void targets_of_reals_blend_and_mask(struct scene *scene,
					    unsigned int variant)
{
	struct scene_draw *draw;

	scene->formats[0] = real_formats[variant];
	scene_add_triangles(scene)->shaders[SCENE_PIXEL] = "pixel_stretched";
	draw = scene_add_sheet(scene);
	draw->state.targets[0].color =
		(struct tycho_blend){ TYCHO_BLEND_ADD, TYCHO_BLEND_SOURCE_ALPHA,
				      TYCHO_BLEND_ONE_MINUS_SOURCE_ALPHA };
	draw->state.masked_channels = 1 << (variant + 2) % 4;
}

/* They do not blend, whatever the state says. */
static void targets_of_integers_take_the_bits(struct scene *scene,
					      unsigned int variant)
{
	uint32_t format = integer_formats[variant];
	bool has_sign = TYCHO_FORMAT_KIND(format) == TYCHO_CHANNEL_SIGNED;
	const int32_t background[] = { has_sign ? -77 : 77, 3, 100, 1 };

	scene->formats[0] = format;
	memcpy(scene->background, background, sizeof(background));
	for (int i = 0; i < 2; i++) {
		struct scene_draw *draw = scene_add_triangles(scene);

		draw->shaders[SCENE_PIXEL] = has_sign ? "pixel_signed" :
							"pixel_unsigned";
		draw->state.interpolation.flat = SCENE_VARYINGS;
		draw->state.masked_channels = i << variant % 4;
		scene_set_blend(draw, TYCHO_BLEND_ADD, TYCHO_BLEND_ONE,
				TYCHO_BLEND_ONE);
	}
}

static void each_target_has_its_own_mask(struct scene *scene,
					 unsigned int variant)
{
	struct scene_draw *draw = scene_add_triangles(scene);

	for (int i = 0; i < TYCHO_MAX_TARGETS; i++)
		scene->formats[i] = i == 2 ? BGRA8 : TYCHO_PIXEL_RGBA8 + i % 2;
	draw->shaders[SCENE_PIXEL] = "pixel_four_targets";
	draw->state.masked_channels = variant ? 0x7f92 : 0xf135;
}

/* It takes the place of blending. */
static void every_logic_operation(struct scene *scene, unsigned int variant)
{
	struct scene_draw *draw;

	scene_add_triangles(scene)->state.interpolation.flat = SCENE_VARYINGS;
	draw = scene_add_sheet(scene);
	draw->state.interpolation.flat = SCENE_VARYINGS;
	draw->state.output_flags = TYCHO_OUTPUT_LOGIC;
	draw->state.logic_operation = variant;
	scene_set_blend(draw, TYCHO_BLEND_ADD, TYCHO_BLEND_ONE,
			TYCHO_BLEND_ONE);
}

static void depth_has_16_or_24_bits(struct scene *scene, unsigned int variant)
{
	static const uint32_t formats[] = { FORMAT(16, UNORM),
					    FORMAT(24, UNORM),
					    FORMAT(32, FLOAT) };

	scene->formats[SCENE_DEPTH] = formats[variant];
	scene->background_depth = 0.7F;
	scene->counts_samples = true;
	scene_add_triangles(scene);
	scene_add_triangles(scene)->shaders[SCENE_PIXEL] = "pixel_depth";
}

/* Each takes each of its three places on both faces, near both ends of a byte. */
static void every_stencil_operation_and_comparison(struct scene *scene,
						   unsigned int variant)
{
	static const uint8_t ends[] = { 254, 1 };

	scene->formats[SCENE_DEPTH] = variant % 3 == 2 ? 0 :
				      variant % 3      ? FORMAT(24, UNORM) :
							 TYCHO_PIXEL_R32F;
	scene->formats[SCENE_STENCIL] = FORMAT(8, UNSIGNED);
	scene->background_stencil = ends[variant / STENCIL_OPERATIONS];
	scene->counts_samples = true;
	for (unsigned int i = 0; i < 2; i++) {
		struct tycho_stencil *faces =
			scene_add_triangles(scene)->state.stencil_faces;

		for (unsigned int face = 0; face < 2; face++)
			faces[face] = (struct tycho_stencil){
				.compare =
					i ? (variant + 3 * face) %
							TYCHO_COMPARE_UNORDERED :
					    ALWAYS,
				.compare_mask = face ? 0x7e : UINT8_MAX,
				.write_mask = i && face ? 0x3d : UINT8_MAX,
				.reference = face ? 0x81 :
						    scene->background_stencil,
				.fail = (variant + 2 + face) %
					STENCIL_OPERATIONS,
				.depth_fail = (variant + 5 + face) %
					      STENCIL_OPERATIONS,
				.pass = (variant + 3 * i + face) %
					STENCIL_OPERATIONS,
			};
	}
}

static void early_tests_ignore_discards(struct scene *scene,
					unsigned int variant)
{
	struct scene_draw *draw = scene_add_triangles(scene);

	scene->formats[SCENE_DEPTH] = FORMAT(24, UNORM);
	draw->shaders[SCENE_PIXEL] = "pixel_discard";
	draw->state.output_flags = variant ? TYCHO_OUTPUT_EARLY_TESTS : 0;
	scene->samples = variant == 2 ? 4 : 1;
}

/* Steep triangles cut through each other, so that depth differs within a pixel. */
static void four_samples_are_tested_and_blended_apart(struct scene *scene,
						      unsigned int variant)
{
	struct scene_draw *draw =
		scene_add_draw(scene, TYCHO_TOPOLOGY_TRIANGLES);
	struct tycho_pipeline *state = &draw->state;

	scene->samples = 4;
	scene->counts_samples = true;
	scene->formats[SCENE_DEPTH] = variant & 1 ? FORMAT(24, UNORM) :
						    TYCHO_PIXEL_R32F;
	scene_scatter(scene, 700, 3, 0.2F);
	if (variant == 1) {
		scene->formats[SCENE_STENCIL] = FORMAT(8, UNSIGNED);
		state->stencil_faces[0] = (struct tycho_stencil){
			TYCHO_COMPARE_GREATER, UINT8_MAX, UINT8_MAX, 2,
			.pass = TYCHO_STENCIL_INCREMENT_WRAP
		};
		state->stencil_faces[1] =
			(struct tycho_stencil){ ALWAYS, UINT8_MAX, UINT8_MAX,
						.depth_fail =
							TYCHO_STENCIL_INVERT };
	} else if (variant == 2) {
		scene_set_blend(draw, TYCHO_BLEND_ADD, TYCHO_BLEND_SOURCE_ALPHA,
				TYCHO_BLEND_ONE_MINUS_SOURCE_ALPHA);
		state->masked_samples = 2;
	} else if (variant == 3) {
		draw->shaders[SCENE_PIXEL] = "pixel_depth";
		state->output_flags = TYCHO_OUTPUT_SHADER_DEPTH;
	} else if (variant == 4) {
		/* Clipping splits triangles, and so the samples of some pixels. */
		scene_keep_inside(scene, 0.2F);
		draw->shaders[SCENE_PIXEL] = "pixel_samples";
	}
}

const struct scene_group output_scenes[] = {
	SCENE_GROUP(targets_of_reals_blend_and_mask, COUNT(real_formats)),
	SCENE_GROUP(targets_of_integers_take_the_bits, COUNT(integer_formats)),
	SCENE_GROUP(each_target_has_its_own_mask, 2),
	SCENE_GROUP(every_logic_operation, 16),
	SCENE_GROUP(depth_has_16_or_24_bits, 3),
	SCENE_GROUP(every_stencil_operation_and_comparison,
		    2 * STENCIL_OPERATIONS),
	SCENE_GROUP(early_tests_ignore_discards, 3),
	SCENE_GROUP(four_samples_are_tested_and_blended_apart, 5),
	{},
};
