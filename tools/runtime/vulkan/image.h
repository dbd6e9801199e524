/* SPDX-License-Identifier: MIT */
/* Images, their views, and samplers. Each plane is laid out as struct tycho_view says. */
#ifndef VULKAN_IMAGE_H
#define VULKAN_IMAGE_H

#include "runtime/vulkan/format.h"
#include "runtime/vulkan/memory.h"

/* So that a layer's size fits in a pipeline's 32 bits. */
#define MAX_IMAGE_BYTES (1ULL << 31)

struct VkImage_T {
	const struct format *format;
	VkImageType type;
	VkExtent3D extent;
	uint32_t levels;
	uint32_t layers;
	uint32_t samples;
	/* Zero, unless the program has chosen it for an image of one level. */
	uint32_t pitch_bytes;
	uint64_t plane_offsets[PLANES];
	uint64_t layer_bytes[PLANES];
	uint64_t bytes;
	VkDeviceMemory memory;
	uint64_t address;
};

/* One level of one plane, from some layer on. A 3D image's slices count as layers. */
struct image_level {
	/* With no format if the image lacks the plane. */
	struct tycho_surface surface;
	uint64_t layer_pitch;
	/* In texels. */
	VkExtent3D extent;
	uint32_t samples;
};

struct VkImageView_T {
	VkImage image;
	/* For shaders, and for draws. */
	struct tycho_view view;
	struct image_level planes[PLANES];
};

struct VkSampler_T {
	struct tycho_sampler sampler;
};

static inline VkImageAspectFlags plane_aspects(enum plane_index plane)
{
	return plane == PLANE_STENCIL ?
		       VK_IMAGE_ASPECT_STENCIL_BIT :
		       VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT;
}

/* The first that the aspects name. */
static inline enum plane_index plane_of(VkImageAspectFlags aspects)
{
	return aspects == VK_IMAGE_ASPECT_STENCIL_BIT ? PLANE_STENCIL :
							PLANE_MAIN;
}

struct image_level image_level(VkImage image, enum plane_index plane,
			       uint32_t level, uint32_t layer);
/* One texel of the format, at no address yet. */
struct tycho_view plain_view(uint32_t hardware_format);

#endif
