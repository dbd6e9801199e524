// SPDX-License-Identifier: MIT
/* From fragments to pixels: tests, blending and samples. */
#include "scene.h"

#define DEPTH_TOLERANCE ((struct tolerance){ 1e-4, 0.005 })
/* Each layer of blending may round another way. */
#define BLEND_TOLERANCE ((struct tolerance){ 4.01 / 255, 0.005 })

#define CONSTANTS .output.blendConstants = { 0.9f, 0.3f, 0.6f, 0.15f }
#define FOUR_SAMPLES .multisample.rasterizationSamples = 4
#define STENCIL(format) DEPTH(format), .tests.stencilTestEnable = true
#define FACE(fail, pass, depth_fail, compare, ...)    \
	{ VK_STENCIL_OP_##fail, VK_STENCIL_OP_##pass, \
	  VK_STENCIL_OP_##depth_fail, VK_COMPARE_OP_##compare, __VA_ARGS__ }

static void blending(void)
{
	const VkBlendFactor last = VK_BLEND_FACTOR_SRC_ALPHA_SATURATE;

	tolerance = BLEND_TOLERANCE;
	/* Each factor gets each of the four places. */
	for (VkBlendFactor i = 0; i <= last; i++)
		DRAW(labelled("factor %d", i), CONSTANTS, .vertex_count = 12,
		     .blend[0] = { true, i, (i + 4) % (last + 1),
				   VK_BLEND_OP_ADD, (i + 7) % (last + 1),
				   (i + 9) % (last + 1), VK_BLEND_OP_ADD,
				   0xf });
	for (VkBlendOp i = 0; i <= VK_BLEND_OP_MAX; i++)
		DRAW(labelled("operation %d", i), .blend[0] = OVER,
		     .blend[0].colorBlendOp = i,
		     .blend[0].alphaBlendOp = VK_BLEND_OP_MAX - i);
	DRAW("sRGB", .formats = { VK_FORMAT_B8G8R8A8_SRGB }, .blend[0] = OVER);
	DRAW("masked", .blend[0].colorWriteMask = 0x5);
	DRAW("four targets", .fragment = "targets_frag",
	     .formats = { RGBA8, VK_FORMAT_B8G8R8A8_UNORM,
			  VK_FORMAT_R32G32B32A32_SFLOAT, RGBA8 },
	     .blend[0] = BLEND(ONE, REVERSE_SUBTRACT, ONE), .blend[1] = OVER,
	     .blend[3].colorWriteMask = 0xa);
}

static void logic(void)
{
	tolerance = EXACT;
	/* NO_OP alone would be blank, so each follows plain triangles. */
	for (VkLogicOp i = 0; i <= VK_LOGIC_OP_SET; i++) {
		const struct draw *under = USUAL(.fragment = "flat_frag");
		struct frame frame;
		VkRenderPass pass =
			begin_frame(under, &frame, VK_SUBPASS_CONTENTS_INLINE);

		draw_in(under, pass, 0);
		draw_in(USUAL(.fragment = "flat_frag", .first_vertex = 24,
			      .output.logicOpEnable = true, .output.logicOp = i,
			      .blend[0] = OVER),
			pass, 0);
		vkCmdEndRenderPass(commands);
		emit_frame(labelled("operation %d", i), frame);
	}
}

static void emit_depth(const char *label, const struct draw *draw)
{
	struct frame frame = draw_frame(draw);

	tolerance = DEPTH_TOLERANCE;
	emit_level(label, &frame.depth, 0);
}

#define BIAS(constant, slope, clamp)                \
	.raster.depthBiasEnable = true,             \
	.raster.depthBiasConstantFactor = constant, \
	.raster.depthBiasSlopeFactor = slope, .raster.depthBiasClamp = clamp

static void depth(void)
{
	struct frame biased;

	/* The shader's depths are eighths, so that some are equal. */
	for (VkCompareOp i = VK_COMPARE_OP_LESS; i <= VK_COMPARE_OP_ALWAYS; i++)
		DRAW(labelled("comparison %d", i), DEPTH(D32_SFLOAT),
		     .fragment = "depth_frag", .tests.depthCompareOp = i);
	DRAW("not written", DEPTH(D16_UNORM), .tests.depthWriteEnable = false);
	DRAW("not tested", DEPTH(D16_UNORM), .tests.depthTestEnable = false,
	     .first_vertex = 24);
	emit_depth("16 bits", USUAL(DEPTH(D16_UNORM)));
	emit_depth("no fragment shader",
		   USUAL(DEPTH(D32_SFLOAT), .fragment = NULL,
			 .formats = { 0 }));
	emit_depth("reversed range",
		   USUAL(DEPTH(D32_SFLOAT), .viewport.minDepth = 0.9f,
			 .viewport.maxDepth = 0.1f));
	emit_depth("discarded",
		   USUAL(DEPTH(D32_SFLOAT), .fragment = "discard_frag"));
	emit_depth("discarded after early tests",
		   USUAL(DEPTH(D32_SFLOAT), .fragment = "early_frag",
			 .first_vertex = 24));
	emit_depth("slope bias", USUAL(DEPTH(D32_SFLOAT), BIAS(0, 2, 0)));
	emit_depth("clamped bias",
		   USUAL(DEPTH(D32_SFLOAT), BIAS(0, -4, -0.05f)));
	biased = draw_frame(USUAL(DEPTH(D16_UNORM), BIAS(200, 0, 0)));
	/* A unit may be one step or two, and on lavapipe it is two. */
	tolerance.error = 202.0 / 65535;
	emit_level("constant bias", &biased.depth, 0);
}

static void emit_stencil(const char *label, const struct draw *draw)
{
	struct frame frame = draw_frame(draw);

	emit_buffer(label, KIND_BYTE,
		    download(&frame.depth, 0, VK_IMAGE_ASPECT_STENCIL_BIT));
}

static void stencil(void)
{
	for (VkStencilOp i = 0; i <= VK_STENCIL_OP_DECREMENT_AND_WRAP; i++)
		emit_stencil(labelled("operation %d", i),
			     USUAL(STENCIL(D24_UNORM_S8_UINT),
				   .vertex_count = 48,
				   .tests.front = { 0, i, (i + 3) % 8,
						    VK_COMPARE_OP_ALWAYS, 0xff,
						    0xff, 0xfe },
				   .tests.back = { (i + 5) % 8,
						   VK_STENCIL_OP_REPLACE, i,
						   VK_COMPARE_OP_GREATER, 0xff,
						   0xff, 0xfe }));
	for (VkCompareOp i = VK_COMPARE_OP_LESS; i <= VK_COMPARE_OP_ALWAYS; i++)
		DRAW(labelled("comparison %d", i), STENCIL(D24_UNORM_S8_UINT),
		     .tests.depthTestEnable = false, .vertex_count = 48,
		     .tests.front = FACE(INCREMENT_AND_CLAMP,
					 INCREMENT_AND_CLAMP, KEEP, NEVER, 0xff,
					 0xff, 3),
		     .tests.front.compareOp = i,
		     .tests.back = FACE(INCREMENT_AND_CLAMP, KEEP, KEEP, NEVER,
					0xff, 0xff));
	emit_stencil("masks",
		     USUAL(STENCIL(D24_UNORM_S8_UINT),
			   .tests.front = FACE(INVERT, REPLACE, ZERO, EQUAL,
					       0x03, 0x3c, 0x56),
			   .tests.back = FACE(ZERO, INVERT, KEEP, NOT_EQUAL,
					      0x10, 0xf1, 0x10)));
}

static void multisampling(void)
{
	const VkSampleMask mask = 0x5;
	struct frame frame =
		draw_frame(USUAL(FOUR_SAMPLES, .first_vertex = 24));
	struct image resolved = draw_frame(USUAL()).targets[0];
	const VkImageResolve region = { { COLOUR_ASPECT, 0, 0, 1 },
					{ 8, 4 },
					{ COLOUR_ASPECT, 0, 0, 1 },
					{ 20, 10 },
					{ 40, 50, 1 } };

	vkCmdResolveImage(commands, frame.multisampled.handle, GENERAL,
			  resolved.handle, GENERAL, 1, &region);
	emit_level("resolve command", &resolved, 0);
	DRAW("fetched samples", COVER("samples_frag"),
	     .set = SET(BIND_IMAGE(COMBINED_IMAGE_SAMPLER, SAMPLER(),
				   VIEW(frame.multisampled))));
	DRAW("resolved", FOUR_SAMPLES);
	DRAW("depth", FOUR_SAMPLES, DEPTH(D16_UNORM));
	DRAW("stencil", FOUR_SAMPLES, STENCIL(D24_UNORM_S8_UINT),
	     .tests.front = FACE(KEEP, ZERO, KEEP, EQUAL, 0xff, 0xff, 2),
	     .tests.back = FACE(KEEP, ZERO, KEEP, EQUAL, 0xff, 0xff, 2));
	DRAW("mask", FOUR_SAMPLES, .multisample.pSampleMask = &mask);
	DRAW("shader's mask", FOUR_SAMPLES, .fragment = "mask_frag");
	DRAW("alpha to one", FOUR_SAMPLES,
	     .multisample.alphaToOneEnable = true);
	/* Only an alpha of 0 or 1 has a defined coverage. */
	DRAW("alpha to coverage", FOUR_SAMPLES, .fragment = "cutout_frag",
	     .multisample.alphaToCoverageEnable = true);
	DRAW("centroid", FOUR_SAMPLES, .fragment = "centroid_frag");
	DRAW("points", FOUR_SAMPLES, TOPOLOGY(POINT_LIST), .push[0][3] = 3.5f);
	tolerance = BLEND_TOLERANCE;
	DRAW("blended", FOUR_SAMPLES, .blend[0] = OVER);
	tolerance = LINE_TOLERANCE;
	DRAW("lines", FOUR_SAMPLES, TOPOLOGY(LINE_LIST), .raster.lineWidth = 3,
	     LINE_MODE(RECTANGULAR), .fragment = "flat_frag");
}

/* Each draw changes some of the state, and keeps the rest. */
static void draw_dynamically(const struct draw *draw)
{
	const VkStencilFaceFlags both = VK_STENCIL_FACE_FRONT_AND_BACK;

	vkCmdSetViewport(commands, 0, 1, &(VkViewport){ 0, 0, 64, 64, 0, 1 });
	vkCmdSetScissor(commands, 0, 1, &(VkRect2D){ { 3, 5 }, { 50, 55 } });
	vkCmdSetLineWidth(commands, 5);
	vkCmdSetDepthBias(commands, 0, 0, 0);
	vkCmdSetBlendConstants(commands, (float[]){ 1, 0.5f, 0.75f, 1 });
	vkCmdSetStencilCompareMask(commands, both, 0xff);
	vkCmdSetStencilWriteMask(commands, both, 0xff);
	vkCmdSetStencilReference(commands, both, 7);
	vkCmdDraw(commands, 12, 1, 0, 0);

	vkCmdSetDepthBias(commands, 0, -0.1f, -3);
	vkCmdSetBlendConstants(commands, (float[]){ 0.25f, 1, 0.5f, 1 });
	vkCmdSetStencilReference(commands, VK_STENCIL_FACE_BACK_BIT, 9);
	vkCmdSetStencilWriteMask(commands, VK_STENCIL_FACE_BACK_BIT, 0x0c);
	vkCmdSetLineWidth(commands, 2);
	vkCmdDraw(commands, 24, 1, 0, 0);

	vkCmdSetViewport(commands, 0, 1,
			 &(VkViewport){ 32, 0, 32, 64, 0, 0.25f });
	vkCmdSetScissor(commands, 0, 1, &(VkRect2D){ { 0, 20 }, { 64, 44 } });
	vkCmdSetStencilCompareMask(commands, both, 0x01);
	vkCmdDraw(commands, 12, 1, 24, 0);
}

static void dynamic_state(void)
{
	struct draw *draw = USUAL(
		STENCIL(D24_UNORM_S8_UINT), BIAS(0, 0, 0), LINE_MODE(BRESENHAM),
		.blend[0] = BLEND(CONSTANT_COLOR, ADD, ZERO),
		.tests.front = FACE(KEEP, REPLACE, KEEP, NOT_EQUAL),
		.tests.back = FACE(KEEP, REPLACE, KEEP, NOT_EQUAL),
		.dynamic = ~(1u << VK_DYNAMIC_STATE_DEPTH_BOUNDS),
		.record = draw_dynamically);
	struct frame frame = draw_frame(draw);

	emit_frame("triangles", frame);
	tolerance = DEPTH_TOLERANCE;
	emit_level("triangles", &frame.depth, 0);
	tolerance = LINE_TOLERANCE;
	draw->assembly.topology = VK_PRIMITIVE_TOPOLOGY_LINE_LIST;
	draw->fragment = "flat_frag";
	draw->tests.depthTestEnable = false;
	emit_frame("lines", draw_frame(draw));
}

const struct scene output_scenes[] = {
	{ "blending", blending },
	{ "logic", logic },
	{ "depth", depth },
	{ "stencil", stencil },
	{ "multisampling", multisampling },
	{ "dynamic-state", dynamic_state },
	{},
};
