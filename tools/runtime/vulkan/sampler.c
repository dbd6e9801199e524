// SPDX-License-Identifier: MIT
#include <math.h>

#include "runtime/vulkan/image.h"

/* Beyond the last level of any image. */
#define MAX_LEVEL 64

static int16_t in_level_steps(float level, float most)
{
	return lrintf(fminf(fmaxf(level, -most), most) * TYCHO_LEVEL_STEPS);
}

static uint8_t address_mode(VkSamplerAddressMode mode)
{
	static const uint8_t modes[] = {
		[VK_SAMPLER_ADDRESS_MODE_REPEAT] = TYCHO_ADDRESS_WRAP,
		[VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT] =
			TYCHO_ADDRESS_MIRROR,
		[VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE] = TYCHO_ADDRESS_CLAMP,
		[VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER] =
			TYCHO_ADDRESS_BORDER,
		[VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE] =
			TYCHO_ADDRESS_MIRROR_ONCE,
	};

	return modes[mode];
}

static VkClearColorValue border_color(const VkSamplerCreateInfo *info)
{
	const VkSamplerCustomBorderColorCreateInfoEXT *custom =
		CHAINED(info, SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT);

	switch (info->borderColor) {
	case VK_BORDER_COLOR_FLOAT_OPAQUE_BLACK:
		return (VkClearColorValue){ .float32 = { 0, 0, 0, 1 } };
	case VK_BORDER_COLOR_INT_OPAQUE_BLACK:
		return (VkClearColorValue){ .int32 = { 0, 0, 0, 1 } };
	case VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE:
		return (VkClearColorValue){ .float32 = { 1, 1, 1, 1 } };
	case VK_BORDER_COLOR_INT_OPAQUE_WHITE:
		return (VkClearColorValue){ .int32 = { 1, 1, 1, 1 } };
	case VK_BORDER_COLOR_FLOAT_CUSTOM_EXT:
	case VK_BORDER_COLOR_INT_CUSTOM_EXT:
		return custom->customBorderColor;
	default:
		return (VkClearColorValue){ 0 };
	}
}

VkResult vkCreateSampler(VkDevice device, const VkSamplerCreateInfo *info,
			 const VkAllocationCallbacks *allocator,
			 VkSampler *made)
{
	const VkClearColorValue border = border_color(info);
	struct tycho_sampler sampler = {
		.address_modes = { address_mode(info->addressModeU),
				   address_mode(info->addressModeV),
				   address_mode(info->addressModeW) },
		.compare = info->compareEnable ? info->compareOp : 0,
		.level_bias =
			in_level_steps(info->mipLodBias, TYCHO_MAX_LEVEL_BIAS),
		.min_level = in_level_steps(info->minLod, MAX_LEVEL),
		.max_level = in_level_steps(info->maxLod, MAX_LEVEL),
	};

	if (info->magFilter == VK_FILTER_LINEAR)
		sampler.flags |= TYCHO_SAMPLER_MAGNIFY_LINEAR;
	if (info->minFilter == VK_FILTER_LINEAR)
		sampler.flags |= TYCHO_SAMPLER_MINIFY_LINEAR;
	if (info->mipmapMode == VK_SAMPLER_MIPMAP_MODE_LINEAR)
		sampler.flags |= TYCHO_SAMPLER_MIPMAP_LINEAR;
	if (info->unnormalizedCoordinates)
		sampler.flags |= TYCHO_SAMPLER_UNNORMALIZED;
	memcpy(sampler.border, &border, sizeof(border));

	*made = malloc(sizeof(**made));
	if (!*made)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	(*made)->sampler = sampler;
	return VK_SUCCESS;
}

void vkDestroySampler(VkDevice device, VkSampler sampler,
		      const VkAllocationCallbacks *allocator)
{
	free(sampler);
}

VkResult vkCreateSamplerYcbcrConversionKHR(
	VkDevice device, const VkSamplerYcbcrConversionCreateInfo *info,
	const VkAllocationCallbacks *allocator, VkSamplerYcbcrConversion *made)
{
	return explain(VK_ERROR_FEATURE_NOT_PRESENT,
		       "there are no Y'CbCr formats");
}

/* It can only be given the null handle. */
void vkDestroySamplerYcbcrConversionKHR(VkDevice device,
					VkSamplerYcbcrConversion conversion,
					const VkAllocationCallbacks *allocator)
{
}
