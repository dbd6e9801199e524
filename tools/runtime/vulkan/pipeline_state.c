// SPDX-License-Identifier: MIT
/* From Vulkan's fixed-function state to the hardware's. */
#include "runtime/vulkan/pass.h"
#include "runtime/vulkan/pipeline.h"

#define SAME(vulkan, ours) \
	_Static_assert((int)(vulkan) == (int)(ours), "it needs no table")

SAME(VK_COMPARE_OP_LESS, TYCHO_COMPARE_LESS);
SAME(VK_COMPARE_OP_EQUAL, TYCHO_COMPARE_EQUAL);
SAME(VK_COMPARE_OP_GREATER, TYCHO_COMPARE_GREATER);
SAME(VK_STENCIL_OP_DECREMENT_AND_WRAP, TYCHO_STENCIL_DECREMENT_WRAP);
SAME(VK_POLYGON_MODE_POINT, TYCHO_POLYGON_POINTS);
SAME(VK_CULL_MODE_FRONT_BIT, TYCHO_PIPELINE_CULL_FRONT);
SAME(VK_CULL_MODE_BACK_BIT, TYCHO_PIPELINE_CULL_BACK);
SAME(VK_BLEND_OP_MAX, TYCHO_BLEND_MAX - TYCHO_BLEND_ADD);

struct tycho_viewport convert_viewport(const VkViewport *viewport)
{
	return (struct tycho_viewport){
		viewport->x,	  viewport->y,	      viewport->width,
		viewport->height, viewport->minDepth, viewport->maxDepth
	};
}

struct tycho_rectangle convert_rectangle(VkRect2D rectangle)
{
	return (struct tycho_rectangle){ rectangle.offset.x, rectangle.offset.y,
					 rectangle.extent.width,
					 rectangle.extent.height };
}

static void read_assembly(struct tycho_pipeline *state,
			  const VkPipelineInputAssemblyStateCreateInfo *info)
{
#define TOPOLOGY(vulkan, ours) \
	[VK_PRIMITIVE_TOPOLOGY_##vulkan] = TYCHO_TOPOLOGY_##ours
	static const uint8_t topologies[] = {
		TOPOLOGY(POINT_LIST, POINTS),
		TOPOLOGY(LINE_LIST, LINES),
		TOPOLOGY(LINE_STRIP, LINE_STRIP),
		TOPOLOGY(TRIANGLE_LIST, TRIANGLES),
		TOPOLOGY(TRIANGLE_STRIP, TRIANGLE_STRIP),
		TOPOLOGY(TRIANGLE_FAN, TRIANGLE_FAN),
		TOPOLOGY(LINE_LIST_WITH_ADJACENCY, LINES_ADJACENT),
		TOPOLOGY(LINE_STRIP_WITH_ADJACENCY, LINE_STRIP_ADJACENT),
		TOPOLOGY(TRIANGLE_LIST_WITH_ADJACENCY, TRIANGLES_ADJACENT),
		TOPOLOGY(TRIANGLE_STRIP_WITH_ADJACENCY,
			 TRIANGLE_STRIP_ADJACENT),
	};
#undef TOPOLOGY

	state->topology = topologies[info->topology];
	if (info->primitiveRestartEnable)
		state->raster_flags |= TYCHO_RASTER_PRIMITIVE_RESTART;
}

static void
read_rasterization(VkPipeline pipeline,
		   const VkPipelineRasterizationStateCreateInfo *info)
{
	const VkPipelineRasterizationDepthClipStateCreateInfoEXT *clip = CHAINED(
		info, PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT);
	const VkPipelineRasterizationLineStateCreateInfoEXT *lines = CHAINED(
		info, PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT);
	const VkPipelineRasterizationProvokingVertexStateCreateInfoEXT
		*provoking = CHAINED(
			info,
			PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT);
	struct tycho_pipeline *state = &pipeline->state.hardware;

	state->flags |= TYCHO_PIPELINE_SCISSOR | info->cullMode;
	/* record_draw() inverts this if the viewport's height is positive. */
	if (info->frontFace == VK_FRONT_FACE_CLOCKWISE)
		state->flags |= TYCHO_PIPELINE_FRONT_CLOCKWISE;
	state->raster_flags |= TYCHO_RASTER_Z_FROM_ZERO;
	if (clip ? !clip->depthClipEnable : info->depthClampEnable)
		state->raster_flags |= TYCHO_RASTER_NO_DEPTH_CLIP;
	if (info->depthClampEnable)
		state->output_flags |= TYCHO_OUTPUT_DEPTH_CLAMP;
	if (!lines || lines->lineRasterizationMode !=
			      VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT)
		state->raster_flags |= TYCHO_RASTER_RECTANGULAR_LINES;
	if (!provoking || provoking->provokingVertexMode ==
				  VK_PROVOKING_VERTEX_MODE_FIRST_VERTEX_EXT)
		state->raster_flags |= TYCHO_RASTER_PROVOKING_FIRST;
	state->polygon_mode = info->polygonMode;
	state->line_width = info->lineWidth;
	state->depth_bias =
		(struct tycho_depth_bias){ info->depthBiasConstantFactor,
					   info->depthBiasSlopeFactor,
					   info->depthBiasClamp };
	pipeline->has_depth_bias = info->depthBiasEnable;
	pipeline->discards = info->rasterizerDiscardEnable;
}

static void read_samples(struct tycho_pipeline *state,
			 const VkPipelineMultisampleStateCreateInfo *info)
{
	state->samples = info->rasterizationSamples;
	if (info->pSampleMask)
		state->masked_samples = ~*info->pSampleMask &
					((1U << state->samples) - 1);
	if (info->alphaToCoverageEnable)
		state->output_flags |= TYCHO_OUTPUT_ALPHA_TO_COVERAGE;
	if (info->alphaToOneEnable)
		state->output_flags |= TYCHO_OUTPUT_ALPHA_TO_ONE;
}

static struct tycho_stencil convert_stencil(const VkStencilOpState *face)
{
	return (struct tycho_stencil){
		.compare = face->compareOp,
		.compare_mask = face->compareMask,
		.write_mask = face->writeMask,
		.reference = face->reference,
		.fail = face->failOp,
		.depth_fail = face->depthFailOp,
		.pass = face->passOp,
	};
}

static void read_tests(struct draw_state *state,
		       const VkPipelineDepthStencilStateCreateInfo *info)
{
	state->tests_depth = info->depthTestEnable;
	state->tests_stencil = info->stencilTestEnable;
	state->hardware.depth_compare = info->depthCompareOp;
	if (!info->depthWriteEnable)
		state->hardware.flags |= TYCHO_PIPELINE_DEPTH_READ_ONLY;
	state->hardware.stencil_faces[0] = convert_stencil(&info->front);
	state->hardware.stencil_faces[1] = convert_stencil(&info->back);
}

static struct tycho_blend
convert_blend(VkBlendOp operation, VkBlendFactor source, VkBlendFactor target)
{
#define FACTOR(vulkan, ours) [VK_BLEND_FACTOR_##vulkan] = TYCHO_BLEND_##ours
#define FACTORS(vulkan, ours) \
	FACTOR(vulkan, ours), FACTOR(ONE_MINUS_##vulkan, ONE_MINUS_##ours)
	static const uint8_t factors[VK_BLEND_FACTOR_ONE_MINUS_SRC1_ALPHA + 1] = {
		FACTOR(ZERO, ZERO),
		FACTOR(ONE, ONE),
		FACTORS(SRC_COLOR, SOURCE),
		FACTORS(DST_COLOR, TARGET),
		FACTORS(SRC_ALPHA, SOURCE_ALPHA),
		FACTORS(DST_ALPHA, TARGET_ALPHA),
		FACTORS(CONSTANT_COLOR, CONSTANT),
		FACTORS(CONSTANT_ALPHA, CONSTANT_ALPHA),
		FACTOR(SRC_ALPHA_SATURATE, SOURCE_ALPHA_SATURATE),
	};
#undef FACTORS
#undef FACTOR

	return (struct tycho_blend){ TYCHO_BLEND_ADD + operation,
				     factors[source], factors[target] };
}

/* VkLogicOp is a truth table too, with its rows in the other order. */
static uint8_t convert_logic(VkLogicOp table)
{
	return (table & 1) << 3 | (table & 2) << 1 | (table & 4) >> 1 |
	       (table & 8) >> 3;
}

static void read_blending(VkPipeline pipeline, const struct slot *slots,
			  const VkPipelineColorBlendStateCreateInfo *info)
{
	struct tycho_pipeline *state = &pipeline->state.hardware;
	uint32_t written = pipeline->program.interface.written_targets;

	memcpy(state->blend_constant, info->blendConstants,
	       sizeof(state->blend_constant));
	if (info->logicOpEnable) {
		state->output_flags |= TYCHO_OUTPUT_LOGIC;
		state->logic_operation = convert_logic(info->logicOp);
	}
	for (int t = 0; t < pipeline->state.target_count; t++) {
		uint32_t location = pipeline->state.locations[t];
		const VkPipelineColorBlendAttachmentState *from =
			&info->pAttachments[location];

		if (!(written >> t & 1) ||
		    slots[location].attachment == VK_ATTACHMENT_UNUSED)
			continue;
		state->masked_channels &= ~(from->colorWriteMask << 4 * t);
		if (!from->blendEnable)
			continue;
		state->targets[t].color = convert_blend(
			from->colorBlendOp, from->srcColorBlendFactor,
			from->dstColorBlendFactor);
		state->targets[t].alpha = convert_blend(
			from->alphaBlendOp, from->srcAlphaBlendFactor,
			from->dstAlphaBlendFactor);
	}
}

static bool has_colors(const struct slot *slots)
{
	for (int s = 0; s < TYCHO_MAX_TARGETS; s++)
		if (slots[s].attachment != VK_ATTACHMENT_UNUSED)
			return true;
	return false;
}

static uint32_t dynamic_bits(const VkPipelineDynamicStateCreateInfo *info)
{
	uint32_t bits = 0;

	for (uint32_t n = 0; info && n < info->dynamicStateCount; n++)
		if (info->pDynamicStates[n] <=
		    VK_DYNAMIC_STATE_STENCIL_REFERENCE)
			bits |= 1U << info->pDynamicStates[n];
	return bits;
}

/* State that the pipeline has no use for may be a stray pointer. */
void read_fixed_functions(VkPipeline pipeline,
			  const VkGraphicsPipelineCreateInfo *info)
{
	const struct slot *slots =
		info->renderPass->subpasses[info->subpass].slots;
	struct tycho_pipeline *state = &pipeline->state.hardware;

	*state = pipeline->program.interface.state;
	pipeline->dynamic = dynamic_bits(info->pDynamicState);
	read_assembly(state, info->pInputAssemblyState);
	read_rasterization(pipeline, info->pRasterizationState);
	if (pipeline->discards)
		return;
	if (!(pipeline->dynamic & 1 << VK_DYNAMIC_STATE_VIEWPORT))
		state->viewport =
			convert_viewport(info->pViewportState->pViewports);
	if (!(pipeline->dynamic & 1 << VK_DYNAMIC_STATE_SCISSOR))
		state->scissor =
			convert_rectangle(*info->pViewportState->pScissors);
	read_samples(state, info->pMultisampleState);
	if (slots[SLOT_DEPTH_STENCIL].attachment != VK_ATTACHMENT_UNUSED)
		read_tests(&pipeline->state, info->pDepthStencilState);
	state->masked_channels = (1U << 4 * pipeline->state.target_count) - 1;
	if (has_colors(slots))
		read_blending(pipeline, slots, info->pColorBlendState);
}
