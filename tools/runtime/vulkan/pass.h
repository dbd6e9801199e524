/* SPDX-License-Identifier: MIT */
/*
 * Render passes and framebuffers. Draws go straight to memory, one after another, so
 * all that is left of a pass is its clears, its resolves and each subpass's targets.
 */
#ifndef VULKAN_PASS_H
#define VULKAN_PASS_H

#include "runtime/vulkan/image.h"

#define MAX_VIEWS 32
/* A subpass's colour attachments, by location, and then this one. */
#define SLOT_DEPTH_STENCIL TYCHO_MAX_TARGETS
#define SLOTS (TYCHO_MAX_TARGETS + 1)

struct slot {
	/* These two are indices of attachments, or VK_ATTACHMENT_UNUSED. */
	uint32_t attachment;
	uint32_t resolve;
	/* The views that no earlier subpass has used, and the aspects that are cleared in them. */
	uint32_t new_views;
	VkImageAspectFlags cleared_aspects;
};

struct subpass {
	/* Zero without multiview. */
	uint32_t view_mask;
	struct slot slots[SLOTS];
};

struct VkRenderPass_T {
	uint32_t attachment_count;
	struct subpass subpasses[];
};

struct VkFramebuffer_T {
	uint32_t layers;
	/* None if it is imageless. */
	VkImageView views[];
};

#endif
