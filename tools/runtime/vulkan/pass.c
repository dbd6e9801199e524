// SPDX-License-Identifier: MIT
#include "runtime/vulkan/pass.h"

/* What is known of an attachment while the subpasses are read. */
struct history {
	VkImageAspectFlags cleared_aspects;
	uint32_t used_views;
};

static void find_first_uses(struct subpass *subpass, struct history *histories)
{
	uint32_t views = subpass->view_mask ?: 1;

	for (struct slot *slot = subpass->slots; slot < subpass->slots + SLOTS;
	     slot++) {
		struct history *history;

		if (slot->attachment == VK_ATTACHMENT_UNUSED)
			continue;
		history = &histories[slot->attachment];
		slot->cleared_aspects = history->cleared_aspects;
		slot->new_views = views & ~history->used_views;
		history->used_views |= views;
		if (slot->resolve != VK_ATTACHMENT_UNUSED)
			histories[slot->resolve].used_views |= views;
	}
}

static VkImageAspectFlags cleared_aspects(VkAttachmentLoadOp main_plane,
					  VkAttachmentLoadOp stencil)
{
	return (main_plane == VK_ATTACHMENT_LOAD_OP_CLEAR ?
			plane_aspects(PLANE_MAIN) :
			0) |
	       (stencil == VK_ATTACHMENT_LOAD_OP_CLEAR ?
			plane_aspects(PLANE_STENCIL) :
			0);
}

#define ATTACHMENT_OF(references, index, count)                               \
	((references) && (index) < (count) ? (references)[index].attachment : \
					     VK_ATTACHMENT_UNUSED)

/* The two versions of the structures have the same names for all that this reads. */
#define READ_SLOTS(subpass, from)                                             \
	do {                                                                  \
		for (uint32_t s = 0; s < TYCHO_MAX_TARGETS; s++)              \
			(subpass)->slots[s] = (struct slot){                  \
				ATTACHMENT_OF((from)->pColorAttachments, s,   \
					      (from)->colorAttachmentCount),  \
				ATTACHMENT_OF((from)->pResolveAttachments, s, \
					      (from)->colorAttachmentCount),  \
			};                                                    \
		(subpass)->slots[SLOT_DEPTH_STENCIL] = (struct slot){         \
			ATTACHMENT_OF((from)->pDepthStencilAttachment, 0, 1), \
			VK_ATTACHMENT_UNUSED,                                 \
		};                                                            \
	} while (0)

/* Gives both, or neither. */
static struct history *begin_reading(uint32_t attachments, uint32_t subpasses,
				     VkRenderPass *pass)
{
	struct history *histories = calloc(attachments + 1, sizeof(*histories));

	*pass = histories ? ALLOCATE_WITH(struct VkRenderPass_T, subpasses,
					  subpasses) :
			    NULL;
	if (!*pass) {
		free(histories);
		return NULL;
	}
	(*pass)->attachment_count = attachments;
	return histories;
}

VkResult vkCreateRenderPass(VkDevice device, const VkRenderPassCreateInfo *info,
			    const VkAllocationCallbacks *allocator,
			    VkRenderPass *made)
{
	const VkRenderPassMultiviewCreateInfo *views =
		CHAINED(info, RENDER_PASS_MULTIVIEW_CREATE_INFO);
	struct history *histories =
		begin_reading(info->attachmentCount, info->subpassCount, made);

	if (!histories)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	for (uint32_t n = 0; n < info->attachmentCount; n++)
		histories[n].cleared_aspects =
			cleared_aspects(info->pAttachments[n].loadOp,
					info->pAttachments[n].stencilLoadOp);
	for (uint32_t n = 0; n < info->subpassCount; n++) {
		struct subpass *subpass = &(*made)->subpasses[n];

		if (views && views->subpassCount)
			subpass->view_mask = views->pViewMasks[n];
		READ_SLOTS(subpass, &info->pSubpasses[n]);
		find_first_uses(subpass, histories);
	}
	free(histories);
	return VK_SUCCESS;
}

VkResult vkCreateRenderPass2KHR(VkDevice device,
				const VkRenderPassCreateInfo2 *info,
				const VkAllocationCallbacks *allocator,
				VkRenderPass *made)
{
	struct history *histories =
		begin_reading(info->attachmentCount, info->subpassCount, made);

	if (!histories)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	for (uint32_t n = 0; n < info->attachmentCount; n++)
		histories[n].cleared_aspects =
			cleared_aspects(info->pAttachments[n].loadOp,
					info->pAttachments[n].stencilLoadOp);
	for (uint32_t n = 0; n < info->subpassCount; n++) {
		struct subpass *subpass = &(*made)->subpasses[n];

		subpass->view_mask = info->pSubpasses[n].viewMask;
		READ_SLOTS(subpass, &info->pSubpasses[n]);
		find_first_uses(subpass, histories);
	}
	free(histories);
	return VK_SUCCESS;
}

void vkDestroyRenderPass(VkDevice device, VkRenderPass pass,
			 const VkAllocationCallbacks *allocator)
{
	free(pass);
}

void vkGetRenderAreaGranularity(VkDevice device, VkRenderPass pass,
				VkExtent2D *granularity)
{
	*granularity = (VkExtent2D){ 1, 1 };
}

VkResult vkCreateFramebuffer(VkDevice device,
			     const VkFramebufferCreateInfo *info,
			     const VkAllocationCallbacks *allocator,
			     VkFramebuffer *made)
{
	uint32_t count = info->flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT ?
				 0 :
				 info->attachmentCount;

	*made = calloc(1, sizeof(**made) + count * sizeof(VkImageView));
	if (!*made)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	(*made)->layers = info->layers;
	for (uint32_t n = 0; n < count; n++)
		(*made)->views[n] = info->pAttachments[n];
	return VK_SUCCESS;
}

void vkDestroyFramebuffer(VkDevice device, VkFramebuffer framebuffer,
			  const VkAllocationCallbacks *allocator)
{
	free(framebuffer);
}
