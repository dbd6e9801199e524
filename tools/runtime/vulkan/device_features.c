// SPDX-License-Identifier: MIT
/* The optional features, which are the same on every chip. */
#include "runtime/vulkan/device_features.h"

static const VkPhysicalDeviceFeatures core = {
	.robustBufferAccess = VK_TRUE,
	.fullDrawIndexUint32 = VK_TRUE,
	.imageCubeArray = VK_TRUE,
	.independentBlend = VK_TRUE,
	.geometryShader = VK_TRUE,
	.logicOp = VK_TRUE,
	.multiDrawIndirect = VK_TRUE,
	.drawIndirectFirstInstance = VK_TRUE,
	.depthClamp = VK_TRUE,
	.depthBiasClamp = VK_TRUE,
	.fillModeNonSolid = VK_TRUE,
	.wideLines = VK_TRUE,
	.largePoints = VK_TRUE,
	.alphaToOne = VK_TRUE,
	.textureCompressionBC = VK_TRUE,
	.occlusionQueryPrecise = VK_TRUE,
	.shaderTessellationAndGeometryPointSize = VK_TRUE,
	.shaderUniformBufferArrayDynamicIndexing = VK_TRUE,
	.shaderSampledImageArrayDynamicIndexing = VK_TRUE,
	.shaderStorageBufferArrayDynamicIndexing = VK_TRUE,
	.shaderStorageImageArrayDynamicIndexing = VK_TRUE,
	.shaderClipDistance = VK_TRUE,
	.shaderCullDistance = VK_TRUE,
	.inheritedQueries = VK_TRUE,
};

/* An extension's structure is its header and then a VkBool32 for each feature. */
struct feature_list {
	VkStructureType type;
	size_t count;
	VkBool32 values[6];
};

#define FEATURES(type, ...)                                      \
	{                                                        \
		VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type,        \
			COUNT_OF(((VkBool32[]){ __VA_ARGS__ })), \
		{                                                \
			__VA_ARGS__                              \
		}                                                \
	}

static const struct feature_list lists[] = {
	FEATURES(CUSTOM_BORDER_COLOR_FEATURES_EXT, true, true),
	FEATURES(DEPTH_CLIP_ENABLE_FEATURES_EXT, true),
	FEATURES(HOST_QUERY_RESET_FEATURES, true),
	FEATURES(IMAGELESS_FRAMEBUFFER_FEATURES, true),
	/* Rectangular and Bresenham lines, but neither smooth nor stippled ones. */
	FEATURES(LINE_RASTERIZATION_FEATURES_EXT, true, true, false, false,
		 false, false),
	/* Not with geometry or tessellation shaders. */
	FEATURES(MULTIVIEW_FEATURES, true, false, false),
	/* There is no transform feedback. */
	FEATURES(PROVOKING_VERTEX_FEATURES_EXT, true, false),
	/* The extension is only there because that for DRM's modifiers depends on it. */
	FEATURES(SAMPLER_YCBCR_CONVERSION_FEATURES, false),
	FEATURES(SCALAR_BLOCK_LAYOUT_FEATURES, true),
	FEATURES(TIMELINE_SEMAPHORE_FEATURES, true),
};

static VkBool32 *values_in_chain(const void *head,
				 const struct feature_list *list)
{
	VkBaseOutStructure *found = find_structure(head, list->type);

	return found ? (VkBool32 *)(found + 1) : NULL;
}

void vkGetPhysicalDeviceFeatures(VkPhysicalDevice gpu,
				 VkPhysicalDeviceFeatures *features)
{
	*features = core;
}

void vkGetPhysicalDeviceFeatures2KHR(VkPhysicalDevice gpu,
				     VkPhysicalDeviceFeatures2 *features)
{
	features->features = core;
	for (size_t n = 0; n < COUNT_OF(lists); n++) {
		VkBool32 *values = values_in_chain(features, &lists[n]);

		if (values)
			memcpy(values, lists[n].values,
			       lists[n].count * sizeof(*values));
	}
}

const VkPhysicalDeviceFeatures *wanted_features(const VkDeviceCreateInfo *info)
{
	const VkPhysicalDeviceFeatures2 *chained =
		CHAINED(info, PHYSICAL_DEVICE_FEATURES_2);

	return chained ? &chained->features : info->pEnabledFeatures;
}

static bool lacks_any(const VkBool32 *wanted, const VkBool32 *ours,
		      size_t count)
{
	for (size_t n = 0; wanted && n < count; n++)
		if (wanted[n] && !ours[n])
			return true;
	return false;
}

VkResult check_features(const VkDeviceCreateInfo *info)
{
	bool lacks = lacks_any((const VkBool32 *)wanted_features(info),
			       (const VkBool32 *)&core,
			       sizeof(core) / sizeof(VkBool32));

	for (size_t n = 0; n < COUNT_OF(lists); n++)
		lacks |= lacks_any(values_in_chain(info, &lists[n]),
				   lists[n].values, lists[n].count);
	return lacks ? VK_ERROR_FEATURE_NOT_PRESENT : VK_SUCCESS;
}
