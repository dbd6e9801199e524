// SPDX-License-Identifier: MIT
#include "runtime/vulkan/pipeline.h"

#include "runtime/vulkan/pass.h"

static void read_vertex_input(const VkPipelineVertexInputStateCreateInfo *input,
			      VkPipeline pipeline,
			      struct spirv_pipeline *source)
{
	bool is_per_instance[SHADER_VERTEX_BUFFERS] = { 0 };

	for (uint32_t n = 0; n < input->vertexBindingDescriptionCount; n++) {
		const VkVertexInputBindingDescription *from =
			&input->pVertexBindingDescriptions[n];

		pipeline->vertex_strides[from->binding] = from->stride;
		is_per_instance[from->binding] = from->inputRate ==
						 VK_VERTEX_INPUT_RATE_INSTANCE;
	}
	for (uint32_t n = 0; n < input->vertexAttributeDescriptionCount; n++) {
		const VkVertexInputAttributeDescription *from =
			&input->pVertexAttributeDescriptions[n];
		struct spirv_attribute *to =
			&source->attributes[from->location];

		*to = format_of(from->format)->attribute;
		to->is_per_instance = is_per_instance[from->binding];
		to->buffer = from->binding;
		to->offset = from->offset;
	}
}

/* The hardware's targets have no gaps, though a subpass's attachments may. */
static void number_targets(const VkGraphicsPipelineCreateInfo *info,
			   struct draw_state *state,
			   struct spirv_pipeline *source)
{
	const struct slot *slots =
		info->renderPass->subpasses[info->subpass].slots;
	bool needs_alpha =
		!info->pRasterizationState->rasterizerDiscardEnable &&
		info->pMultisampleState->alphaToCoverageEnable;

	for (int location = 0; location < TYCHO_MAX_TARGETS; location++) {
		source->targets[location] = SPIRV_NO_TARGET;
		if (slots[location].attachment == VK_ATTACHMENT_UNUSED &&
		    (location || !needs_alpha))
			continue;
		source->targets[location] = state->target_count;
		state->locations[state->target_count++] = location;
	}
}

static VkResult make_graphics(VkDevice device, const void *infos, uint32_t n,
			      VkPipeline pipeline)
{
	const VkGraphicsPipelineCreateInfo *info =
		(const VkGraphicsPipelineCreateInfo *)infos + n;
	struct spirv_pipeline source = { 0 };
	VkResult result;

	read_vertex_input(info->pVertexInputState, pipeline, &source);
	number_targets(info, &pipeline->state, &source);
	result = program_load_stages(device, info->pStages, info->stageCount,
				     info->layout, &source, &pipeline->program);
	if (!result)
		read_fixed_functions(pipeline, info);
	return result;
}

static VkResult make_compute(VkDevice device, const void *infos, uint32_t n,
			     VkPipeline pipeline)
{
	const VkComputePipelineCreateInfo *info =
		(const VkComputePipelineCreateInfo *)infos + n;
	struct spirv_pipeline source = { 0 };

	return program_load_stages(device, &info->stage, 1, info->layout,
				   &source, &pipeline->program);
}

/* One that fails does not stop the others. */
static VkResult make_each(VkDevice device, uint32_t count, const void *infos,
			  VkPipeline *pipelines,
			  VkResult (*make)(VkDevice, const void *, uint32_t,
					   VkPipeline))
{
	VkResult first_error = VK_SUCCESS;

	for (uint32_t n = 0; n < count; n++) {
		VkPipeline pipeline = calloc(1, sizeof(*pipeline));
		VkResult result = pipeline ? make(device, infos, n, pipeline) :
					     VK_ERROR_OUT_OF_HOST_MEMORY;

		pipelines[n] = result ? VK_NULL_HANDLE : pipeline;
		if (result)
			free(pipeline);
		first_error = first_error ?: result;
	}
	return first_error;
}

VkResult vkCreateGraphicsPipelines(VkDevice device, VkPipelineCache cache,
				   uint32_t count,
				   const VkGraphicsPipelineCreateInfo *infos,
				   const VkAllocationCallbacks *allocator,
				   VkPipeline *pipelines)
{
	return make_each(device, count, infos, pipelines, make_graphics);
}

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache cache,
				  uint32_t count,
				  const VkComputePipelineCreateInfo *infos,
				  const VkAllocationCallbacks *allocator,
				  VkPipeline *pipelines)
{
	return make_each(device, count, infos, pipelines, make_compute);
}

void vkDestroyPipeline(VkDevice device, VkPipeline pipeline,
		       const VkAllocationCallbacks *allocator)
{
	if (pipeline)
		gpu_module_unload(pipeline->program.module);
	free(pipeline);
}

/* A cache may keep as little as the driver likes, and ours keeps only its header. */
struct VkPipelineCache_T {
	VkPipelineCacheHeaderVersionOne header;
};

VkResult vkCreatePipelineCache(VkDevice device,
			       const VkPipelineCacheCreateInfo *info,
			       const VkAllocationCallbacks *allocator,
			       VkPipelineCache *made)
{
	VkPhysicalDeviceProperties gpu;

	*made = malloc(sizeof(**made));
	if (!*made)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	vkGetPhysicalDeviceProperties(device->physical, &gpu);
	(*made)->header = (VkPipelineCacheHeaderVersionOne){
		sizeof((*made)->header),
		VK_PIPELINE_CACHE_HEADER_VERSION_ONE,
		gpu.vendorID,
		gpu.deviceID,
	};
	memcpy((*made)->header.pipelineCacheUUID, gpu.pipelineCacheUUID,
	       VK_UUID_SIZE);
	return VK_SUCCESS;
}

void vkDestroyPipelineCache(VkDevice device, VkPipelineCache cache,
			    const VkAllocationCallbacks *allocator)
{
	free(cache);
}

VkResult vkGetPipelineCacheData(VkDevice device, VkPipelineCache cache,
				size_t *bytes, void *data)
{
	if (data && *bytes < sizeof(*cache)) {
		*bytes = 0;
		return VK_INCOMPLETE;
	}
	*bytes = sizeof(*cache);
	if (data)
		memcpy(data, cache, sizeof(*cache));
	return VK_SUCCESS;
}

VkResult vkMergePipelineCaches(VkDevice device, VkPipelineCache to,
			       uint32_t count, const VkPipelineCache *from)
{
	return VK_SUCCESS;
}
