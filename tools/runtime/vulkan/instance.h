/* SPDX-License-Identifier: MIT */
/* An instance, and the GPUs that it has found. */
#ifndef VULKAN_INSTANCE_H
#define VULKAN_INSTANCE_H

#include <xf86drm.h>

#include "runtime/vulkan/api.h"
#include "tycho_drm.h"

#define MAX_PHYSICAL_DEVICES 16

struct VkPhysicalDevice_T {
	VK_LOADER_DATA loader;
	drmDevicePtr drm;
	struct tycho_limits chip;
	uint64_t device_bytes;
	uint64_t system_bytes;
	/* NULL until the program asks about it. */
	struct VkDisplayKHR_T *display;
};

struct VkInstance_T {
	VK_LOADER_DATA loader;
	/* A bit for each of extensions[] that is enabled. */
	uint64_t extensions;
	uint32_t gpu_count;
	VkPhysicalDevice gpus[MAX_PHYSICAL_DEVICES];
};

/* Sets a bit for each name, or returns VK_ERROR_EXTENSION_NOT_PRESENT. */
VkResult enable_extensions(const char *const *names, uint32_t count,
			   bool of_device, uint64_t *bits);

/* One line on standard error, for what a VkResult cannot say. Returns the result. */
__attribute__((__format__(printf, 2, 3))) VkResult explain(VkResult result,
							   const char *format,
							   ...);

#endif
