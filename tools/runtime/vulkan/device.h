/* SPDX-License-Identifier: MIT */
/*
 * Each VkDevice opens the render node anew, and has an address space of its own. So a
 * fault or a hang loses that VkDevice and no other.
 */
#ifndef VULKAN_DEVICE_H
#define VULKAN_DEVICE_H

#include <pthread.h>

#include "gpu.h"
#include "runtime/vulkan/instance.h"
#include "runtime/vulkan/meta.h"

enum queue_family {
	FAMILY_GRAPHICS,
	FAMILY_COMPUTE,
	FAMILY_TRANSFER,
	FAMILIES
};

#define FAMILY_QUEUES 8

struct VkDevice_T {
	VK_LOADER_DATA loader;
	VkPhysicalDevice physical;
	struct gpu_device *gpu;
	int fd;
	/* A bit for each of extensions[] that is enabled. */
	uint64_t extensions;
	bool is_robust;
	/* Atomic. */
	bool is_lost;
	uint32_t queue_count;
	VkQueue queues[FAMILIES * FAMILY_QUEUES];
	struct meta_programs meta_programs;
};

/* Returns VK_ERROR_DEVICE_LOST. The first call says why. */
VkResult device_lose(VkDevice device, const char *why);
/* VK_ERROR_DEVICE_LOST once any queue has failed. */
VkResult device_status(VkDevice device);

/* flags are those of gpu_buffer_create(). */
VkResult device_allocate(VkDevice device, size_t bytes, uint32_t flags,
			 struct gpu_buffer **buffer);

#endif
