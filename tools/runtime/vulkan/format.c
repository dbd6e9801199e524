// SPDX-License-Identifier: MIT
/* What each format is good for. All images are linear, so the tiling does not matter. */
#include "runtime/vulkan/format.h"

#include <drm_fourcc.h>

#include "runtime/vulkan/image.h"

#define FEATURE(name) VK_FORMAT_FEATURE_##name##_BIT
#define ATTACHABLE \
	(FEATURE(COLOR_ATTACHMENT) | FEATURE(DEPTH_STENCIL_ATTACHMENT))

/* Those that Vulkan requires, which are all that the SPIR-V front end can store. */
static bool is_storable(uint32_t hardware)
{
	uint32_t kind = TYCHO_FORMAT_KIND(hardware);

	if (hardware & (TYCHO_FORMAT_BGR | TYCHO_FORMAT_SRGB))
		return false;
	switch (TYCHO_FORMAT_LAYOUT(hardware)) {
	case TYCHO_LAYOUT_16_16_16_16:
		return kind == TYCHO_CHANNEL_FLOAT ||
		       tycho_format_is_integer(hardware);
	case TYCHO_LAYOUT_8_8_8_8:
	case TYCHO_LAYOUT_32:
	case TYCHO_LAYOUT_32_32:
	case TYCHO_LAYOUT_32_32_32_32:
		return true;
	default:
		return false;
	}
}

static bool has_atomics(uint32_t hardware)
{
	return TYCHO_FORMAT_LAYOUT(hardware) == TYCHO_LAYOUT_32 &&
	       tycho_format_is_integer(hardware);
}

static bool is_color(const struct format *format)
{
	return format->planes[PLANE_MAIN] && !format->has_depth;
}

static VkFormatFeatureFlags image_features(const struct format *format)
{
	uint32_t hardware = format->planes[PLANE_MAIN] ?:
				    format->planes[PLANE_STENCIL];
	VkFormatFeatureFlags features =
		FEATURE(SAMPLED_IMAGE) | FEATURE(BLIT_SRC) |
		FEATURE(TRANSFER_SRC) | FEATURE(TRANSFER_DST);

	if (!hardware || !tycho_format_is_valid(hardware))
		return 0;
	if (!tycho_format_is_integer(hardware))
		features |= FEATURE(SAMPLED_IMAGE_FILTER_LINEAR);
	if (!is_color(format))
		return features | FEATURE(DEPTH_STENCIL_ATTACHMENT) |
		       FEATURE(BLIT_DST);
	if (!tycho_format_is_drawable(hardware))
		return features;
	features |= FEATURE(COLOR_ATTACHMENT) | FEATURE(BLIT_DST);
	if (!tycho_format_is_integer(hardware))
		features |= FEATURE(COLOR_ATTACHMENT_BLEND);
	if (is_storable(hardware))
		features |= FEATURE(STORAGE_IMAGE);
	if (has_atomics(hardware))
		features |= FEATURE(STORAGE_IMAGE_ATOMIC);
	return features;
}

static VkFormatFeatureFlags buffer_features(const struct format *format)
{
	uint32_t hardware = format->planes[PLANE_MAIN];
	VkFormatFeatureFlags image = image_features(format);
	VkFormatFeatureFlags features = 0;

	if (format->attribute.bits[0])
		features |= FEATURE(VERTEX_BUFFER);
	if (image && is_color(format) && !tycho_format_is_compressed(hardware))
		features |= FEATURE(UNIFORM_TEXEL_BUFFER);
	if (image & FEATURE(STORAGE_IMAGE))
		features |= FEATURE(STORAGE_TEXEL_BUFFER);
	if (image & FEATURE(STORAGE_IMAGE_ATOMIC))
		features |= FEATURE(STORAGE_TEXEL_BUFFER_ATOMIC);
	return features;
}

void vkGetPhysicalDeviceFormatProperties(VkPhysicalDevice gpu, VkFormat format,
					 VkFormatProperties *properties)
{
	properties->optimalTilingFeatures = image_features(format_of(format));
	properties->linearTilingFeatures = properties->optimalTilingFeatures;
	properties->bufferFeatures = buffer_features(format_of(format));
}

/* Images that are shared as dma-bufs have one modifier, the linear one. */
static bool has_modifier(const struct format *format)
{
	return image_features(format) && is_color(format) &&
	       !tycho_format_is_compressed(format->planes[PLANE_MAIN]);
}

void vkGetPhysicalDeviceFormatProperties2KHR(VkPhysicalDevice gpu,
					     VkFormat format,
					     VkFormatProperties2 *properties)
{
	VkDrmFormatModifierPropertiesListEXT *list =
		CHAINED(properties, DRM_FORMAT_MODIFIER_PROPERTIES_LIST_EXT);
	const VkDrmFormatModifierPropertiesEXT linear = {
		DRM_FORMAT_MOD_LINEAR, 1, image_features(format_of(format))
	};

	vkGetPhysicalDeviceFormatProperties(gpu, format,
					    &properties->formatProperties);
	if (list)
		give_list(&list->drmFormatModifierCount,
			  list->pDrmFormatModifierProperties, &linear,
			  has_modifier(format_of(format)), sizeof(linear));
}

static bool allows_usage(VkFormatFeatureFlags features, VkImageUsageFlags usage)
{
	static const struct {
		VkImageUsageFlags usage;
		VkFormatFeatureFlags any_of;
	} needs[] = {
		{ VK_IMAGE_USAGE_STORAGE_BIT, FEATURE(STORAGE_IMAGE) },
		{ VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
		  FEATURE(COLOR_ATTACHMENT) },
		{ VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
		  FEATURE(DEPTH_STENCIL_ATTACHMENT) },
		{ VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT, ATTACHABLE },
	};

	for (size_t n = 0; n < COUNT_OF(needs); n++)
		if (usage & needs[n].usage && !(features & needs[n].any_of))
			return false;
	return true;
}

VkResult vkGetPhysicalDeviceImageFormatProperties(
	VkPhysicalDevice gpu, VkFormat format, VkImageType type,
	VkImageTiling tiling, VkImageUsageFlags usage, VkImageCreateFlags flags,
	VkImageFormatProperties *properties)
{
	const VkImageCreateFlags unsupported =
		VK_IMAGE_CREATE_SPARSE_BINDING_BIT |
		VK_IMAGE_CREATE_SPARSE_RESIDENCY_BIT |
		VK_IMAGE_CREATE_SPARSE_ALIASED_BIT;
	VkFormatFeatureFlags features = image_features(format_of(format));
	bool is_shared = tiling == VK_IMAGE_TILING_DRM_FORMAT_MODIFIER_EXT;
	bool is_3d = type == VK_IMAGE_TYPE_3D;
	uint32_t side = is_3d ? TYCHO_MAX_LAYERS : TYCHO_MAX_SURFACE_SIZE;

	*properties = (VkImageFormatProperties){ 0 };
	/* With an extended usage, views of other formats are meant. */
	if (flags & VK_IMAGE_CREATE_EXTENDED_USAGE_BIT &&
	    is_color(format_of(format)))
		usage &= VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
	if (!features || flags & unsupported ||
	    !allows_usage(features, usage) ||
	    (is_shared &&
	     (type != VK_IMAGE_TYPE_2D || !has_modifier(format_of(format)))))
		return VK_ERROR_FORMAT_NOT_SUPPORTED;
	*properties = (VkImageFormatProperties){
		.maxExtent = { side, type == VK_IMAGE_TYPE_1D ? 1 : side,
			       is_3d ? side : 1 },
		.maxMipLevels = is_shared ? 1 : __builtin_ctz(side) + 1,
		.maxArrayLayers = is_3d || is_shared ? 1 : TYCHO_MAX_LAYERS,
		.sampleCounts = VK_SAMPLE_COUNT_1_BIT,
		.maxResourceSize = MAX_IMAGE_BYTES,
	};
	if (type == VK_IMAGE_TYPE_2D && tiling == VK_IMAGE_TILING_OPTIMAL &&
	    features & ATTACHABLE && !(usage & VK_IMAGE_USAGE_STORAGE_BIT) &&
	    !(flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT))
		properties->sampleCounts |= VK_SAMPLE_COUNT_4_BIT;
	return VK_SUCCESS;
}

VkResult vkGetPhysicalDeviceImageFormatProperties2KHR(
	VkPhysicalDevice gpu, const VkPhysicalDeviceImageFormatInfo2 *info,
	VkImageFormatProperties2 *properties)
{
	const VkPhysicalDeviceExternalImageFormatInfo *wanted =
		CHAINED(info, PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO);
	const VkPhysicalDeviceImageDrmFormatModifierInfoEXT *modifier = CHAINED(
		info, PHYSICAL_DEVICE_IMAGE_DRM_FORMAT_MODIFIER_INFO_EXT);
	VkExternalImageFormatProperties *external =
		CHAINED(properties, EXTERNAL_IMAGE_FORMAT_PROPERTIES);

	if ((wanted && wanted->handleType & ~MEMORY_HANDLE_TYPES) ||
	    (modifier &&
	     modifier->drmFormatModifier != DRM_FORMAT_MOD_LINEAR)) {
		properties->imageFormatProperties =
			(VkImageFormatProperties){ 0 };
		return VK_ERROR_FORMAT_NOT_SUPPORTED;
	}
	if (external)
		external->externalMemoryProperties =
			external_memory(wanted ? wanted->handleType : 0);
	return vkGetPhysicalDeviceImageFormatProperties(
		gpu, info->format, info->type, info->tiling, info->usage,
		info->flags, &properties->imageFormatProperties);
}

/* There are no sparse resources. */
void vkGetPhysicalDeviceSparseImageFormatProperties(
	VkPhysicalDevice gpu, VkFormat format, VkImageType type,
	VkSampleCountFlagBits samples, VkImageUsageFlags usage,
	VkImageTiling tiling, uint32_t *count,
	VkSparseImageFormatProperties *list)
{
	*count = 0;
}

void vkGetPhysicalDeviceSparseImageFormatProperties2KHR(
	VkPhysicalDevice gpu,
	const VkPhysicalDeviceSparseImageFormatInfo2 *info, uint32_t *count,
	VkSparseImageFormatProperties2 *list)
{
	*count = 0;
}
