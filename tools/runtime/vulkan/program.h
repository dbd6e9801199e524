/* SPDX-License-Identifier: MIT */
/* A pipeline's shaders, translated and on the device. */
#ifndef VULKAN_PROGRAM_H
#define VULKAN_PROGRAM_H

#include "compiler/spirv/pipeline.h"
#include "gpu.h"
#include "runtime/vulkan/api.h"

struct program {
	struct gpu_module *module;
	/* NULL for a stage that is not there. */
	const struct gpu_kernel *kernels[SPIRV_STAGES];
	struct spirv_interface interface;
};

/* A shader that cannot be translated gives VK_ERROR_UNKNOWN, and a line that says why. */
VkResult program_load(VkDevice device, const struct spirv_pipeline *source,
		      struct program *program);

/* The same, with the shaders and layout of a create call filled into the source. */
VkResult program_load_stages(VkDevice device,
			     const VkPipelineShaderStageCreateInfo *stages,
			     uint32_t count, VkPipelineLayout layout,
			     struct spirv_pipeline *source,
			     struct program *program);

#endif
