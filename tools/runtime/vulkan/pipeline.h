/* SPDX-License-Identifier: MIT */
#ifndef VULKAN_PIPELINE_H
#define VULKAN_PIPELINE_H

#include "runtime/vulkan/program.h"

/* The hardware's state for a draw, less what comes from the render pass. */
struct draw_state {
	struct tycho_pipeline hardware;
	/* The subpass's colour attachment, by location, that each target is. */
	uint8_t locations[TYCHO_MAX_TARGETS];
	uint8_t target_count;
	bool tests_depth;
	bool tests_stencil;
};

struct VkPipeline_T {
	struct program program;
	/* The rest is for graphics. */
	struct draw_state state;
	/* A bit for each VkDynamicState that the command buffer gives. */
	uint32_t dynamic;
	bool has_depth_bias;
	bool discards;
	uint32_t vertex_strides[SHADER_VERTEX_BUFFERS];
};

/* pipeline_state.c */
void read_fixed_functions(VkPipeline pipeline,
			  const VkGraphicsPipelineCreateInfo *info);
struct tycho_viewport convert_viewport(const VkViewport *viewport);
struct tycho_rectangle convert_rectangle(VkRect2D rectangle);

#endif
