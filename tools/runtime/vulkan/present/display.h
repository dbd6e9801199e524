/* SPDX-License-Identifier: MIT */
/* The GPU's one monitor, as KMS describes it. */
#ifndef VULKAN_DISPLAY_H
#define VULKAN_DISPLAY_H

#include <xf86drmMode.h>

#include "runtime/vulkan/instance.h"

struct VkDisplayModeKHR_T {
	VkDisplayKHR display;
	drmModeModeInfo timing;
};

struct VkDisplayKHR_T {
	const char *node;
	uint32_t connector;
	uint32_t crtc;
	/* The primary one. */
	uint32_t plane;
	VkExtent2D millimetres;
	uint32_t mode_count;
	/* The preferred one comes first. */
	struct VkDisplayModeKHR_T modes[];
};

/* Returns the primary node, set up for atomic commits; or -1. */
int kms_open(const char *node);
/* Returns the ID of an object's property, or 0. The value may be NULL. */
uint32_t kms_property(int fd, uint32_t object, const char *name,
		      uint64_t *value);

#endif
