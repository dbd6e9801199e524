// SPDX-License-Identifier: MIT
/* The commands that begin and end subpasses, and those that clear. */
#include "runtime/vulkan/commands/command.h"

static VkRect2D rect_of(struct tycho_rectangle area)
{
	return (VkRect2D){ { area.x, area.y }, { area.width, area.height } };
}

static void record_targets(VkCommandBuffer buffer)
{
	const struct subpass *subpass = buffer->bound.subpass;
	struct targets targets = { .area = buffer->pass->area,
				   .layers = buffer->pass->layers,
				   .view_mask = subpass->view_mask };

	for (int s = 0; s < SLOTS; s++) {
		uint32_t index = subpass->slots[s].attachment;
		VkImageView view;

		if (index == VK_ATTACHMENT_UNUSED)
			continue;
		view = buffer->pass->attachments[index].view;
		record_implicit_sync(buffer, view->image->memory, true);
		if (s == SLOT_DEPTH_STENCIL) {
			targets.depth = view->planes[PLANE_MAIN];
			targets.stencil = view->planes[PLANE_STENCIL];
		} else {
			targets.colors[s] = view->planes[PLANE_MAIN];
		}
	}
	RECORD(buffer, COMMAND_TARGETS, targets);
}

static void begin_subpass(VkCommandBuffer buffer, const struct subpass *subpass)
{
	const struct pass_instance *pass = buffer->pass;

	buffer->bound.subpass = subpass;
	record_targets(buffer);
	for (int s = 0; s < SLOTS; s++) {
		const struct slot *slot = &subpass->slots[s];
		VkImageAspectFlags aspects =
			slot->cleared_aspects &
			(s == SLOT_DEPTH_STENCIL ? ~VK_IMAGE_ASPECT_COLOR_BIT :
						   VK_IMAGE_ASPECT_COLOR_BIT);
		struct clear_command clear;

		if (!aspects || !slot->new_views)
			continue;
		clear = (struct clear_command){
			{ aspects, s,
			  pass->attachments[slot->attachment].clear },
			{ rect_of(pass->area), 0, pass->layers },
			slot->new_views,
		};
		RECORD(buffer, COMMAND_CLEAR, clear);
	}
}

static void resolve_slot(VkCommandBuffer buffer, const struct slot *slot)
{
	const struct pass_instance *pass = buffer->pass;
	VkImageView from = pass->attachments[slot->attachment].view;
	VkImageView to = pass->attachments[slot->resolve].view;
	uint32_t views = buffer->bound.subpass->view_mask;

	record_implicit_sync(buffer, to->image->memory, true);
	for (uint32_t n = 0; n < (views ? MAX_VIEWS : pass->layers); n++) {
		struct image_level target =
			level_at_layer(to->planes[PLANE_MAIN], n);
		struct image_level source =
			level_at_layer(from->planes[PLANE_MAIN], n);

		if (!views || views >> n & 1)
			record_resolve(buffer, &target, &source, pass->area,
				       (VkOffset2D){ 0 });
	}
}

static void end_subpass(VkCommandBuffer buffer)
{
	const struct slot *slots = buffer->bound.subpass->slots;

	for (int s = 0; s < TYCHO_MAX_TARGETS; s++)
		if (slots[s].attachment != VK_ATTACHMENT_UNUSED &&
		    slots[s].resolve != VK_ATTACHMENT_UNUSED)
			resolve_slot(buffer, &slots[s]);
}

void vkCmdBeginRenderPass(VkCommandBuffer buffer,
			  const VkRenderPassBeginInfo *info,
			  VkSubpassContents contents)
{
	const VkRenderPassAttachmentBeginInfo *given =
		CHAINED(info, RENDER_PASS_ATTACHMENT_BEGIN_INFO);
	const VkImageView *views = given && given->attachmentCount ?
					   given->pAttachments :
					   info->framebuffer->views;
	uint32_t count = info->renderPass->attachment_count;
	struct pass_instance *pass =
		ALLOCATE_WITH(struct pass_instance, attachments, count);

	if (!pass) {
		record_failure(buffer, VK_ERROR_OUT_OF_HOST_MEMORY);
		return;
	}
	pass->area = convert_rectangle(info->renderArea);
	pass->layers = info->framebuffer->layers;
	for (uint32_t n = 0; n < count; n++) {
		pass->attachments[n].view = views[n];
		if (n < info->clearValueCount && info->pClearValues)
			pass->attachments[n].clear = info->pClearValues[n];
	}
	buffer->pass = pass;
	begin_subpass(buffer, info->renderPass->subpasses);
}

void vkCmdNextSubpass(VkCommandBuffer buffer, VkSubpassContents contents)
{
	if (!buffer->pass)
		return;
	end_subpass(buffer);
	begin_subpass(buffer, buffer->bound.subpass + 1);
}

void vkCmdEndRenderPass(VkCommandBuffer buffer)
{
	if (buffer->pass)
		end_subpass(buffer);
	free(buffer->pass);
	buffer->pass = NULL;
	buffer->bound.subpass = NULL;
}

void vkCmdBeginRenderPass2KHR(VkCommandBuffer buffer,
			      const VkRenderPassBeginInfo *info,
			      const VkSubpassBeginInfo *begin)
{
	vkCmdBeginRenderPass(buffer, info, begin->contents);
}

void vkCmdNextSubpass2KHR(VkCommandBuffer buffer,
			  const VkSubpassBeginInfo *begin,
			  const VkSubpassEndInfo *end)
{
	vkCmdNextSubpass(buffer, begin->contents);
}

void vkCmdEndRenderPass2KHR(VkCommandBuffer buffer, const VkSubpassEndInfo *end)
{
	vkCmdEndRenderPass(buffer);
}

void vkCmdClearAttachments(VkCommandBuffer buffer, uint32_t count,
			   const VkClearAttachment *attachments,
			   uint32_t rect_count, const VkClearRect *rects)
{
	for (uint32_t n = 0; n < count; n++) {
		for (uint32_t r = 0; r < rect_count; r++) {
			const struct clear_command clear = { attachments[n],
							     rects[r] };

			RECORD(buffer, COMMAND_CLEAR, clear);
		}
	}
}

static void clear_range(VkCommandBuffer buffer, VkImage image,
			VkClearValue value,
			const VkImageSubresourceRange *range)
{
	uint32_t first = range->baseMipLevel, layer = range->baseArrayLayer;
	uint32_t levels = MIN(range->levelCount, image->levels - first);
	uint32_t layers = MIN(range->layerCount, image->layers - layer);

	record_implicit_sync(buffer, image->memory, true);
	for (uint32_t level = first; level < first + levels; level++) {
		struct image_level main_plane =
			image_level(image, PLANE_MAIN, level, layer);
		const struct targets targets = {
			.colors[0] = main_plane,
			.depth = main_plane,
			.stencil =
				image_level(image, PLANE_STENCIL, level, layer),
		};
		VkExtent3D size = main_plane.surface.format ?
					  main_plane.extent :
					  targets.stencil.extent;
		const struct clear_command clear = {
			{ range->aspectMask, 0, value },
			{ { .extent = { size.width, size.height } },
			  0,
			  layers * size.depth },
		};

		RECORD(buffer, COMMAND_TARGETS, targets);
		RECORD(buffer, COMMAND_CLEAR, clear);
	}
}

void vkCmdClearColorImage(VkCommandBuffer buffer, VkImage image,
			  VkImageLayout layout, const VkClearColorValue *color,
			  uint32_t count, const VkImageSubresourceRange *ranges)
{
	for (uint32_t n = 0; n < count; n++)
		clear_range(buffer, image, (VkClearValue){ .color = *color },
			    &ranges[n]);
}

void vkCmdClearDepthStencilImage(VkCommandBuffer buffer, VkImage image,
				 VkImageLayout layout,
				 const VkClearDepthStencilValue *value,
				 uint32_t count,
				 const VkImageSubresourceRange *ranges)
{
	for (uint32_t n = 0; n < count; n++)
		clear_range(buffer, image,
			    (VkClearValue){ .depthStencil = *value },
			    &ranges[n]);
}
