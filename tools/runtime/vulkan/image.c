// SPDX-License-Identifier: MIT
#include "runtime/vulkan/image.h"

#include <drm_fourcc.h>

static struct image_level measure_level(VkImage image, enum plane_index plane,
					uint32_t level)
{
	uint32_t format = image->format->planes[plane];
	struct image_level found = {
		.surface.format = format,
		.extent = { image->extent.width >> level ?: 1,
			    image->extent.height >> level ?: 1,
			    image->extent.depth >> level ?: 1 },
		.samples = image->samples,
	};

	found.surface.pitch = blocks_of(format, found.extent.width) *
			      image->samples * tycho_format_bytes(format);
	found.surface.pitch = image->pitch_bytes ?: found.surface.pitch;
	found.layer_pitch = (uint64_t)found.surface.pitch *
			    blocks_of(format, found.extent.height);
	return found;
}

static uint64_t level_offset(VkImage image, enum plane_index plane,
			     uint32_t level)
{
	uint64_t offset = 0;

	while (level--) {
		struct image_level before = measure_level(image, plane, level);

		offset += before.layer_pitch * before.extent.depth;
	}
	return offset;
}

struct image_level image_level(VkImage image, enum plane_index plane,
			       uint32_t level, uint32_t layer)
{
	struct image_level found = measure_level(image, plane, level);

	if (!found.surface.format)
		return (struct image_level){ 0 };
	if (image->type != VK_IMAGE_TYPE_3D)
		found.layer_pitch = image->layer_bytes[plane];
	found.surface.address = image->address + image->plane_offsets[plane] +
				level_offset(image, plane, level) +
				layer * found.layer_pitch;
	return found;
}

/* Takes the layout that a dma-buf from elsewhere has. */
static VkResult
adopt_layout(VkImage image,
	     const VkImageDrmFormatModifierExplicitCreateInfoEXT *given)
{
	const VkSubresourceLayout *layout = given->pPlaneLayouts;
	uint32_t texel_bytes =
		tycho_format_bytes(image->format->planes[PLANE_MAIN]);

	if (given->drmFormatModifier != DRM_FORMAT_MOD_LINEAR || !texel_bytes ||
	    (layout->offset | layout->rowPitch) % texel_bytes ||
	    layout->rowPitch / texel_bytes < image->extent.width ||
	    MAX(layout->offset, layout->rowPitch) > MAX_IMAGE_BYTES)
		return VK_ERROR_INVALID_DRM_FORMAT_MODIFIER_PLANE_LAYOUT_EXT;
	image->pitch_bytes = layout->rowPitch;
	image->bytes = layout->offset;
	return VK_SUCCESS;
}

VkResult vkGetImageDrmFormatModifierPropertiesEXT(
	VkDevice device, VkImage image,
	VkImageDrmFormatModifierPropertiesEXT *properties)
{
	properties->drmFormatModifier = DRM_FORMAT_MOD_LINEAR;
	return VK_SUCCESS;
}

VkResult vkCreateImage(VkDevice device, const VkImageCreateInfo *info,
		       const VkAllocationCallbacks *allocator, VkImage *made)
{
	struct VkImage_T image = {
		.format = format_of(info->format),
		.type = info->imageType,
		.extent = info->extent,
		.levels = info->mipLevels,
		.layers = info->arrayLayers,
		.samples = info->samples,
	};
	const VkImageDrmFormatModifierExplicitCreateInfoEXT *given = CHAINED(
		info, IMAGE_DRM_FORMAT_MODIFIER_EXPLICIT_CREATE_INFO_EXT);
	VkResult result = given ? adopt_layout(&image, given) : VK_SUCCESS;

	if (result)
		return result;
	for (int plane = 0; plane < PLANES; plane++) {
		if (!image.format->planes[plane])
			continue;
		image.plane_offsets[plane] = image.bytes;
		image.layer_bytes[plane] =
			level_offset(&image, plane, image.levels);
		image.bytes += image.layer_bytes[plane] * image.layers;
	}
	if (!image.bytes)
		return explain(VK_ERROR_FORMAT_NOT_SUPPORTED,
			       "no image can have format %d", info->format);
	if (image.bytes > MAX_IMAGE_BYTES)
		return VK_ERROR_OUT_OF_DEVICE_MEMORY;
	*made = malloc(sizeof(image));
	if (!*made)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	**made = image;
	return VK_SUCCESS;
}

void vkDestroyImage(VkDevice device, VkImage image,
		    const VkAllocationCallbacks *allocator)
{
	free(image);
}

void vkGetImageMemoryRequirements(VkDevice device, VkImage image,
				  VkMemoryRequirements *requirements)
{
	*requirements = memory_requirements(image->bytes);
}

void vkGetImageMemoryRequirements2KHR(VkDevice device,
				      const VkImageMemoryRequirementsInfo2 *info,
				      VkMemoryRequirements2 *requirements)
{
	give_requirements(requirements, info->image->bytes);
}

void vkGetImageSparseMemoryRequirements(VkDevice device, VkImage image,
					uint32_t *count,
					VkSparseImageMemoryRequirements *list)
{
	*count = 0;
}

void vkGetImageSparseMemoryRequirements2KHR(
	VkDevice device, const VkImageSparseMemoryRequirementsInfo2 *info,
	uint32_t *count, VkSparseImageMemoryRequirements2 *list)
{
	*count = 0;
}

VkResult vkBindImageMemory(VkDevice device, VkImage image,
			   VkDeviceMemory memory, VkDeviceSize offset)
{
	image->memory = memory;
	image->address = gpu_buffer_address(memory->buffer) + offset;
	return VK_SUCCESS;
}

VkResult vkBindImageMemory2KHR(VkDevice device, uint32_t count,
			       const VkBindImageMemoryInfo *binds)
{
	for (uint32_t n = 0; n < count; n++)
		vkBindImageMemory(device, binds[n].image, binds[n].memory,
				  binds[n].memoryOffset);
	return VK_SUCCESS;
}

void vkGetImageSubresourceLayout(VkDevice device, VkImage image,
				 const VkImageSubresource *which,
				 VkSubresourceLayout *layout)
{
	enum plane_index plane = plane_of(which->aspectMask);
	struct image_level level =
		image_level(image, plane, which->mipLevel, which->arrayLayer);
	uint64_t slice_bytes =
		measure_level(image, plane, which->mipLevel).layer_pitch;

	*layout = (VkSubresourceLayout){
		.offset = level.surface.address - image->address,
		.size = slice_bytes * level.extent.depth,
		.rowPitch = level.surface.pitch,
		.arrayPitch = image->layer_bytes[plane],
		.depthPitch = slice_bytes,
	};
}

struct tycho_view plain_view(uint32_t hardware_format)
{
	return (struct tycho_view){
		.width = 1,
		.height = 1,
		.depth = 1,
		.layers = 1,
		.format = hardware_format,
		.swizzle = { TYCHO_SWIZZLE_RED, TYCHO_SWIZZLE_GREEN,
			     TYCHO_SWIZZLE_BLUE, TYCHO_SWIZZLE_ALPHA },
		.shape = TYCHO_VIEW_2D,
		.levels = 1,
		.samples = 1,
	};
}

static void swizzle(struct tycho_view *view, VkComponentMapping mapping)
{
	static const uint8_t sources[] = {
		[VK_COMPONENT_SWIZZLE_ZERO] = TYCHO_SWIZZLE_ZERO,
		[VK_COMPONENT_SWIZZLE_ONE] = TYCHO_SWIZZLE_ONE,
		[VK_COMPONENT_SWIZZLE_R] = TYCHO_SWIZZLE_RED,
		[VK_COMPONENT_SWIZZLE_G] = TYCHO_SWIZZLE_GREEN,
		[VK_COMPONENT_SWIZZLE_B] = TYCHO_SWIZZLE_BLUE,
		[VK_COMPONENT_SWIZZLE_A] = TYCHO_SWIZZLE_ALPHA,
	};
	const VkComponentSwizzle wanted[] = { mapping.r, mapping.g, mapping.b,
					      mapping.a };

	for (int channel = 0; channel < 4; channel++)
		if (wanted[channel] != VK_COMPONENT_SWIZZLE_IDENTITY)
			view->swizzle[channel] = sources[wanted[channel]];
}

static struct tycho_view describe_view(const VkImageViewCreateInfo *info,
				       const struct image_level *first)
{
	static const uint8_t shapes[] = {
		[VK_IMAGE_VIEW_TYPE_1D] = TYCHO_VIEW_1D,
		[VK_IMAGE_VIEW_TYPE_1D_ARRAY] = TYCHO_VIEW_1D,
		[VK_IMAGE_VIEW_TYPE_2D] = TYCHO_VIEW_2D,
		[VK_IMAGE_VIEW_TYPE_2D_ARRAY] = TYCHO_VIEW_2D,
		[VK_IMAGE_VIEW_TYPE_3D] = TYCHO_VIEW_3D,
		[VK_IMAGE_VIEW_TYPE_CUBE] = TYCHO_VIEW_CUBE,
		[VK_IMAGE_VIEW_TYPE_CUBE_ARRAY] = TYCHO_VIEW_CUBE,
	};
	const VkImageSubresourceRange *range = &info->subresourceRange;
	struct tycho_view view = plain_view(first->surface.format);
	VkImage image = info->image;

	view.address = first->surface.address;
	view.layer_pitch = first->layer_pitch;
	view.width = first->extent.width;
	view.height = first->extent.height;
	view.shape = shapes[info->viewType];
	view.levels =
		MIN(range->levelCount, image->levels - range->baseMipLevel);
	view.samples = image->samples;
	view.pitch_bytes = image->pitch_bytes;
	if (view.shape == TYCHO_VIEW_3D)
		view.depth = first->extent.depth;
	else
		view.layers = MIN(range->layerCount,
				  image->layers * first->extent.depth -
					  range->baseArrayLayer);
	swizzle(&view, info->components);
	return view;
}

VkResult vkCreateImageView(VkDevice device, const VkImageViewCreateInfo *info,
			   const VkAllocationCallbacks *allocator,
			   VkImageView *made)
{
	const VkImageSubresourceRange *range = &info->subresourceRange;
	enum plane_index plane = plane_of(range->aspectMask);
	const struct format *format = format_of(info->format);
	VkImageView view = malloc(sizeof(*view));
	struct image_level *color;

	if (!view)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	view->image = info->image;
	for (int each = 0; each < PLANES; each++)
		view->planes[each] = image_level(info->image, each,
						 range->baseMipLevel,
						 range->baseArrayLayer);
	color = &view->planes[PLANE_MAIN];
	/* A view may take each compressed block as one texel. */
	if (!tycho_format_is_compressed(format->planes[PLANE_MAIN])) {
		color->extent.width =
			blocks_of(color->surface.format, color->extent.width);
		color->extent.height =
			blocks_of(color->surface.format, color->extent.height);
	}
	color->surface.format = format->planes[PLANE_MAIN];
	view->view = describe_view(info, &view->planes[plane]);
	*made = view;
	return VK_SUCCESS;
}

void vkDestroyImageView(VkDevice device, VkImageView view,
			const VkAllocationCallbacks *allocator)
{
	free(view);
}
