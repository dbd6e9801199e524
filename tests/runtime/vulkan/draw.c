// SPDX-License-Identifier: MIT
#include "draw.h"

#define MESH_SEED 7
#define MAX_ATTACHMENTS (2 * MAX_TARGETS + 1)
#define MAX_DYNAMIC (VK_DYNAMIC_STATE_STENCIL_REFERENCE + 1)

struct buffer new_mesh(float spread)
{
	unsigned short state[3] = { MESH_SEED, MESH_SEED, MESH_SEED };
	struct vertex mesh[MESH_VERTICES];

	for (struct vertex *one = mesh; one < mesh + MESH_VERTICES; one++) {
		float w = 1 << (nrand48(state) >> 16) % 3;

		/* Odd sixteenths keep points and lines' ends off every tie. */
		for (int i = 0; i < 3; i++)
			one->position[i] =
				(((nrand48(state) >> 21) | 1) / 512.0f - 1) *
				spread * w;
		one->position[2] = (one->position[2] + w) / 2;
		one->position[3] = w;
		for (int i = 0; i < 4; i++)
			one->colour[i] = (nrand48(state) >> 23) / 255.0f;
	}
	return new_buffer(sizeof(mesh), mesh);
}

static const VkPipelineVertexInputStateCreateInfo mesh_input = {
	.sType = TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
	.vertexBindingDescriptionCount = 1,
	.pVertexBindingDescriptions =
		&(VkVertexInputBindingDescription){ 0, sizeof(struct vertex) },
	.vertexAttributeDescriptionCount = 2,
	.pVertexAttributeDescriptions =
		(VkVertexInputAttributeDescription[]){
			{ 0, 0, VK_FORMAT_R32G32B32A32_SFLOAT, 0 },
			{ 1, 0, VK_FORMAT_R32G32B32A32_SFLOAT,
			  offsetof(struct vertex, colour) },
		},
};

static uint32_t count_targets(const struct draw *draw)
{
	uint32_t count = 0;

	while (count < MAX_TARGETS && draw->formats[count])
		count++;
	return count;
}

static uint32_t make_stages(const struct draw *draw,
			    VkPipelineShaderStageCreateInfo *stages)
{
	uint32_t count = 0;

	stages[count++] = new_stage(draw->vertex, VK_SHADER_STAGE_VERTEX_BIT);
	if (draw->geometry)
		stages[count++] =
			new_stage(draw->geometry, VK_SHADER_STAGE_GEOMETRY_BIT);
	if (draw->fragment)
		stages[count++] =
			new_stage(draw->fragment, VK_SHADER_STAGE_FRAGMENT_BIT);
	for (uint32_t i = 0; i < count; i++)
		stages[i].pSpecializationInfo = draw->constants;
	return count;
}

VkPipeline new_graphics(const struct draw *draw, VkRenderPass pass,
			uint32_t subpass)
{
	const VkPipelineViewportStateCreateInfo viewport = {
		.sType = TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
		.viewportCount = 1,
		.pViewports = &draw->viewport,
		.scissorCount = 1,
		.pScissors = &draw->scissor,
	};
	VkDynamicState states[MAX_DYNAMIC];
	VkPipelineDynamicStateCreateInfo dynamic = {
		.sType = TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
		.pDynamicStates = states,
	};
	VkPipelineShaderStageCreateInfo stages[3];
	struct draw all = *draw;
	const VkGraphicsPipelineCreateInfo info = {
		.sType = TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
		.stageCount = make_stages(draw, stages),
		.pStages = stages,
		.pVertexInputState = draw->input ?: &mesh_input,
		.pInputAssemblyState = &all.assembly,
		.pViewportState = &viewport,
		.pRasterizationState = &all.raster,
		.pMultisampleState = &all.multisample,
		.pDepthStencilState = &all.tests,
		.pColorBlendState = &all.output,
		.pDynamicState = &dynamic,
		.layout = draw->set.pipeline_layout,
		.renderPass = pass,
		.subpass = subpass,
	};
	VkPipeline pipeline;

	all.assembly.sType = TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO);
	all.raster.sType = TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO);
	all.multisample.sType = TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO);
	all.tests.sType = TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO);
	all.output.sType = TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO);
	all.output.attachmentCount = count_targets(draw);
	all.output.pAttachments = all.blend;
	for (VkDynamicState state = 0; state < MAX_DYNAMIC; state++)
		if (draw->dynamic >> state & 1)
			states[dynamic.dynamicStateCount++] = state;
	OK(vkCreateGraphicsPipelines(device, NULL, 1, &info, NULL, &pipeline));
	KEEP(vkDestroyPipeline, pipeline);
	return pipeline;
}

void draw_in(const struct draw *draw, VkRenderPass pass, uint32_t subpass)
{
	const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_GRAPHICS;
	const VkDeviceSize offset = 0;
	struct draw all = *draw;

	if (all.set.handle)
		vkCmdBindDescriptorSets(commands, point,
					all.set.pipeline_layout, 0, 1,
					&all.set.handle, 0, NULL);
	else
		all.set.pipeline_layout = new_pipeline_layout(NULL, 0);
	if (!all.vertices.handle)
		all.vertices = new_mesh(1);
	vkCmdBindPipeline(commands, point, new_graphics(&all, pass, subpass));
	vkCmdBindVertexBuffers(commands, 0, 1, &all.vertices.handle, &offset);
	push(all.set.pipeline_layout, all.push, PUSH_BYTES);
	if (all.record)
		all.record(&all);
	else
		vkCmdDraw(commands, all.vertex_count, all.instance_count,
			  all.first_vertex, all.first_instance);
}

/* An attachment after the draw's targets is cleared as depth and stencil. */
void begin_pass(VkRenderPass pass, const VkImageView *views, uint32_t count,
		const struct draw *draw, VkSubpassContents contents)
{
	VkClearValue values[MAX_ATTACHMENTS];
	const VkRenderPassBeginInfo info = {
		.sType = TYPE(RENDER_PASS_BEGIN_INFO),
		.renderPass = pass,
		.framebuffer =
			CREATE(Framebuffer, FRAMEBUFFER, .renderPass = pass,
			       .attachmentCount = count, .pAttachments = views,
			       .width = draw->size, .height = draw->size,
			       .layers = draw->view_mask ? 1 : draw->layers),
		.renderArea.extent = { draw->size, draw->size },
		.clearValueCount = count,
		.pClearValues = values,
	};

	for (uint32_t i = 0; i < count; i++)
		values[i] = i < count_targets(draw) ?
				    draw->background :
				    (VkClearValue){ .depthStencil = {
							    CLEAR_DEPTH,
							    CLEAR_STENCIL } };
	vkCmdBeginRenderPass(commands, &info, contents);
}

struct attachments {
	uint32_t count;
	VkAttachmentDescription descriptions[MAX_ATTACHMENTS];
	VkAttachmentReference references[MAX_ATTACHMENTS];
	VkImageView views[MAX_ATTACHMENTS];
};

static struct image attach(struct attachments *all, const struct draw *draw,
			   VkFormat format, VkSampleCountFlagBits samples)
{
	bool is_colour = formats[format].aspects == COLOUR_ASPECT;
	VkImageUsageFlags usage =
		is_colour ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT :
			    VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
	VkAttachmentLoadOp load =
		samples == draw->multisample.rasterizationSamples ?
			VK_ATTACHMENT_LOAD_OP_CLEAR :
			VK_ATTACHMENT_LOAD_OP_DONT_CARE;
	VkFormatProperties can;
	struct image image;

	vkGetPhysicalDeviceFormatProperties(physical_device, format, &can);
	if (can.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_BIT)
		usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
	image = IMAGE(.format = format, .extent = { draw->size, draw->size },
		      .arrayLayers = draw->layers, .samples = samples,
		      .usage = usage);
	all->views[all->count] =
		VIEW(image, .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY);
	all->descriptions[all->count] = (VkAttachmentDescription){
		.format = format,
		.samples = samples,
		.loadOp = load,
		.stencilLoadOp = load,
		.initialLayout = GENERAL,
		.finalLayout = GENERAL,
	};
	all->references[all->count] = (VkAttachmentReference){
		all->count,
		is_colour ? VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL :
			    VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL
	};
	all->count++;
	return image;
}

VkRenderPass begin_frame(const struct draw *draw, struct frame *frame,
			 VkSubpassContents contents)
{
	VkSampleCountFlagBits samples = draw->multisample.rasterizationSamples;
	const VkRenderPassMultiviewCreateInfo multiview = {
		.sType = TYPE(RENDER_PASS_MULTIVIEW_CREATE_INFO),
		.subpassCount = 1,
		.pViewMasks = &draw->view_mask,
	};
	struct attachments all = {};
	VkSubpassDescription subpass = {
		.colorAttachmentCount = count_targets(draw),
		.pColorAttachments = all.references,
	};
	VkRenderPass pass;

	*frame = (struct frame){ .target_count = count_targets(draw) };
	for (uint32_t i = 0; i < frame->target_count; i++)
		frame->targets[i] =
			attach(&all, draw, draw->formats[i], samples);
	if (draw->depth_format) {
		subpass.pDepthStencilAttachment = all.references + all.count;
		frame->depth = attach(&all, draw, draw->depth_format, samples);
	}
	if (samples > 1) {
		subpass.pResolveAttachments = all.references + all.count;
		frame->multisampled = frame->targets[0];
		for (uint32_t i = 0; i < frame->target_count; i++)
			frame->targets[i] =
				attach(&all, draw, draw->formats[i], 1);
	}
	pass = CREATE(RenderPass, RENDER_PASS,
		      .pNext = draw->view_mask ? &multiview : NULL,
		      .attachmentCount = all.count,
		      .pAttachments = all.descriptions, .subpassCount = 1,
		      .pSubpasses = &subpass);
	begin_pass(pass, all.views, all.count, draw, contents);
	return pass;
}

struct frame draw_frame(const struct draw *draw)
{
	struct frame frame;

	draw_in(draw, begin_frame(draw, &frame, VK_SUBPASS_CONTENTS_INLINE), 0);
	vkCmdEndRenderPass(commands);
	barrier();
	return frame;
}
