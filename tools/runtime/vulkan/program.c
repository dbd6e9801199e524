// SPDX-License-Identifier: MIT
#include "runtime/vulkan/program.h"

#include <errno.h>

#include "compiler/translator.h"
#include "runtime/vulkan/descriptor.h"

struct VkShaderModule_T {
	size_t bytes;
	uint32_t words[];
};

VkResult vkCreateShaderModule(VkDevice device,
			      const VkShaderModuleCreateInfo *info,
			      const VkAllocationCallbacks *allocator,
			      VkShaderModule *made)
{
	*made = malloc(sizeof(**made) + info->codeSize);
	if (!*made)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	(*made)->bytes = info->codeSize;
	if (info->codeSize)
		memcpy((*made)->words, info->pCode, info->codeSize);
	return VK_SUCCESS;
}

void vkDestroyShaderModule(VkDevice device, VkShaderModule module,
			   const VkAllocationCallbacks *allocator)
{
	free(module);
}

static void find_kernels(const struct spirv_pipeline *source,
			 struct program *program)
{
	const struct gpu_object *object = gpu_module_object(program->module);
	bool draws = source->shaders[SPIRV_VERTEX].words;
	size_t index = 0;

	for (int stage = 0; stage < SPIRV_STAGES; stage++)
		if (source->shaders[stage].words ||
		    (draws && stage == SPIRV_FRAGMENT))
			program->kernels[stage] =
				gpu_object_kernel_at(object, index++);
}

VkResult program_load(VkDevice device, const struct spirv_pipeline *source,
		      struct program *program)
{
	const struct translator_options options = {
		.name = "SPIR-V",
		.chip = &device->physical->chip,
	};
	struct translator_result result;
	int err;

	err = translate_spirv(source, &options, &result, &program->interface);
	if (err)
		return explain(err == -ENOMEM ? VK_ERROR_OUT_OF_HOST_MEMORY :
						VK_ERROR_UNKNOWN,
			       "%s", result.error);
	err = gpu_module_load_memory(device->gpu, result.object, result.bytes,
				     &program->module);
	free(result.object);
	if (err)
		return explain(err == -ENOMEM ? VK_ERROR_OUT_OF_DEVICE_MEMORY :
						VK_ERROR_UNKNOWN,
			       "%s", gpu_error());
	find_kernels(source, program);
	return VK_SUCCESS;
}

static enum spirv_stage stage_of(VkShaderStageFlagBits stage)
{
	switch (stage) {
	case VK_SHADER_STAGE_VERTEX_BIT:
		return SPIRV_VERTEX;
	case VK_SHADER_STAGE_GEOMETRY_BIT:
		return SPIRV_GEOMETRY;
	case VK_SHADER_STAGE_FRAGMENT_BIT:
		return SPIRV_FRAGMENT;
	case VK_SHADER_STAGE_COMPUTE_BIT:
		return SPIRV_COMPUTE;
	default:
		return SPIRV_STAGES;
	}
}

/* The caller frees the constants. */
static VkResult read_stage(const VkPipelineShaderStageCreateInfo *from,
			   struct spirv_pipeline *source)
{
	const VkSpecializationInfo *given = from->pSpecializationInfo;
	uint32_t count = given ? given->mapEntryCount : 0;
	enum spirv_stage stage = stage_of(from->stage);
	struct spirv_specialization *constants;

	if (stage == SPIRV_STAGES)
		return explain(VK_ERROR_UNKNOWN,
			       "there are no tessellation shaders");
	constants = calloc(count + 1, sizeof(*constants));
	if (!constants)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	for (uint32_t n = 0; n < count; n++) {
		const VkSpecializationMapEntry *entry = &given->pMapEntries[n];

		constants[n].id = entry->constantID;
		memcpy(&constants[n].bits,
		       (const char *)given->pData + entry->offset,
		       MIN(entry->size, sizeof(constants->bits)));
	}
	source->shaders[stage] =
		(struct spirv_shader){ from->module->words, from->module->bytes,
				       from->pName, constants, count };
	return VK_SUCCESS;
}

VkResult program_load_stages(VkDevice device,
			     const VkPipelineShaderStageCreateInfo *stages,
			     uint32_t count, VkPipelineLayout layout,
			     struct spirv_pipeline *source,
			     struct program *program)
{
	VkResult result = VK_SUCCESS;

	source->bindings = layout->bindings;
	source->binding_count = layout->binding_count;
	source->is_robust = device->is_robust;
	for (uint32_t n = 0; n < count && !result; n++)
		result = read_stage(&stages[n], source);
	result = result ?: program_load(device, source, program);
	for (int stage = 0; stage < SPIRV_STAGES; stage++)
		free((void *)source->shaders[stage].constants);
	return result;
}
