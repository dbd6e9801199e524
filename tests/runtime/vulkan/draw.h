/* SPDX-License-Identifier: MIT */
/* A render pass with one draw, described by how it differs from the usual one. */
#ifndef DRAW_H
#define DRAW_H

#include "objects.h"

/* The width and height of a picture. */
#define SIZE 64
#define MAX_TARGETS 4
#define MESH_VERTICES 96
#define RGBA8 VK_FORMAT_R8G8B8A8_UNORM

struct vertex {
	float position[4], colour[4];
};

struct draw {
	const char *vertex, *geometry, *fragment;
	const VkSpecializationInfo *constants;
	struct set set;
	float push[PUSH_BYTES / 16][4];

	/* For binding 0, which is otherwise a mesh of the usual kind. */
	struct buffer vertices;
	/* Otherwise that of struct vertex. */
	const VkPipelineVertexInputStateCreateInfo *input;
	VkPipelineInputAssemblyStateCreateInfo assembly;
	VkViewport viewport;
	VkRect2D scissor;
	VkPipelineRasterizationStateCreateInfo raster;
	VkPipelineMultisampleStateCreateInfo multisample;
	VkPipelineDepthStencilStateCreateInfo tests;
	VkPipelineColorBlendStateCreateInfo output;
	VkPipelineColorBlendAttachmentState blend[MAX_TARGETS];
	/* A bit for each VkDynamicState of Vulkan 1.0. */
	uint32_t dynamic;

	VkFormat formats[MAX_TARGETS], depth_format;
	uint32_t size, layers, view_mask;
	VkClearValue background;

	uint32_t vertex_count, instance_count, first_vertex, first_instance;
	/* Stands in for vkCmdDraw(). */
	void (*record)(const struct draw *draw);
	/* For that function. */
	const void *argument;
};

/* With several samples, the targets are the resolved ones. */
struct frame {
	uint32_t target_count;
	struct image targets[MAX_TARGETS], multisampled, depth;
};

/* Later initializers override these. */
#define USUAL(...)                                                         \
	(&(struct draw){                                                   \
		.vertex = "mesh_vert",                                     \
		.fragment = "colour_frag",                                 \
		.assembly.topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,  \
		.viewport = { 0, 0, SIZE, SIZE, 0, 1 },                    \
		.scissor.extent = { SIZE, SIZE },                          \
		.raster.lineWidth = 1,                                     \
		.multisample.rasterizationSamples = 1,                     \
		.tests.depthCompareOp = VK_COMPARE_OP_LESS,                \
		.blend = { [0 ... MAX_TARGETS - 1].colorWriteMask = 0xf }, \
		.formats = { RGBA8 },                                      \
		.size = SIZE,                                              \
		.layers = 1,                                               \
		.background.color.float32 = { 0.2f, 0.4f, 0.6f, 0.8f },    \
		.vertex_count = 24,                                        \
		.instance_count = 1,                                       \
		__VA_ARGS__ })

/* One triangle over the whole picture, whose fragments get their place in it. */
#define COVER(shader) \
	.vertex = "cover_vert", .vertex_count = 3, .fragment = shader
#define TOPOLOGY(name) .assembly.topology = VK_PRIMITIVE_TOPOLOGY_##name
/* Every line names its mode, since drivers differ in the default. */
#define LINE_MODE(name, ...)                                               \
	.raster.pNext = (&(VkPipelineRasterizationLineStateCreateInfoEXT){ \
		TYPE(PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT),   \
		.lineRasterizationMode =                                   \
			VK_LINE_RASTERIZATION_MODE_##name##_EXT,           \
		__VA_ARGS__ })
#define DEPTH(format)                                                      \
	.depth_format = VK_FORMAT_##format, .tests.depthTestEnable = true, \
	.tests.depthWriteEnable = true
#define BLEND(source, operation, destination) \
	{ true,                               \
	  VK_BLEND_FACTOR_##source,           \
	  VK_BLEND_FACTOR_##destination,      \
	  VK_BLEND_OP_##operation,            \
	  VK_BLEND_FACTOR_##source,           \
	  VK_BLEND_FACTOR_##destination,      \
	  VK_BLEND_OP_##operation,            \
	  0xf }
#define OVER BLEND(SRC_ALPHA, ADD, ONE_MINUS_SRC_ALPHA)

/* Depth and stencil start as these. */
#define CLEAR_DEPTH 0.75f
#define CLEAR_STENCIL 2

/*
 * Always the same random vertices, with perspective. A spread of 1 fills the view
 * volume, and a greater one needs clipping. They lie on sixteenths of a pixel, so
 * that all rasterisers cover the same pixels.
 */
struct buffer new_mesh(float spread);
VkPipeline new_graphics(const struct draw *draw, VkRenderPass pass,
			uint32_t subpass);
/* Binds a new pipeline and all that it needs, and draws. */
void draw_in(const struct draw *draw, VkRenderPass pass, uint32_t subpass);
void begin_pass(VkRenderPass pass, const VkImageView *views, uint32_t count,
		const struct draw *draw, VkSubpassContents contents);
/* Makes the images and the pass, clears them, and begins. */
VkRenderPass begin_frame(const struct draw *draw, struct frame *frame,
			 VkSubpassContents contents);
struct frame draw_frame(const struct draw *draw);

#endif
