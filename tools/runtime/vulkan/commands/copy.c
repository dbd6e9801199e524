// SPDX-License-Identifier: MIT
/* The commands that a copy engine does. */
#include "runtime/vulkan/commands/command.h"

void record_copy(VkCommandBuffer buffer, uint64_t to, uint64_t from,
		 uint64_t bytes)
{
	const struct tycho_copy copy = { { to }, { from }, bytes };

	RECORD(buffer, COMMAND_COPY, copy);
}

void vkCmdCopyBuffer(VkCommandBuffer buffer, VkBuffer from, VkBuffer to,
		     uint32_t count, const VkBufferCopy *regions)
{
	record_transfer(buffer, to->memory, from->memory);
	for (uint32_t n = 0; n < count; n++)
		record_copy(buffer, to->address + regions[n].dstOffset,
			    from->address + regions[n].srcOffset,
			    regions[n].size);
}

void vkCmdUpdateBuffer(VkCommandBuffer buffer, VkBuffer to, VkDeviceSize offset,
		       VkDeviceSize bytes, const void *data)
{
	record_implicit_sync(buffer, to->memory, true);
	record_copy(buffer, to->address + offset, upload(buffer, data, bytes),
		    bytes);
}

void vkCmdFillBuffer(VkCommandBuffer buffer, VkBuffer to, VkDeviceSize offset,
		     VkDeviceSize bytes, uint32_t word)
{
	const struct tycho_copy fill = {
		.to.address = to->address + offset,
		.row_bytes = range_bytes(to, offset, bytes) / sizeof(word) *
			     sizeof(word),
		.pattern = (uint64_t)word << 32 | word,
		.fills = 1,
	};

	record_implicit_sync(buffer, to->memory, true);
	if (fill.row_bytes)
		RECORD(buffer, COMMAND_COPY, fill);
}

static uint32_t block_bytes(VkImage image, enum plane_index plane)
{
	return tycho_format_bytes(image->format->planes[plane]) *
	       image->samples;
}

static struct tycho_copy_end
place_in_image(VkImage image, enum plane_index plane,
	       const VkImageSubresourceLayers *which, VkOffset3D at)
{
	struct image_level level = image_level(image, plane, which->mipLevel,
					       which->baseArrayLayer + at.z);
	uint32_t format = level.surface.format;

	return (struct tycho_copy_end){
		level.surface.address +
			(uint64_t)blocks_of(format, at.y) *
				level.surface.pitch +
			(uint64_t)blocks_of(format, at.x) *
				block_bytes(image, plane),
		level.surface.pitch,
		level.layer_pitch,
	};
}

/* A copy of so many of the image's texels, with no addresses yet. */
static struct tycho_copy box_of(VkImage image, enum plane_index plane,
				VkExtent3D extent, uint32_t layers)
{
	uint32_t format = image->format->planes[plane];

	return (struct tycho_copy){
		.row_bytes = (uint64_t)blocks_of(format, extent.width) *
			     block_bytes(image, plane),
		.rows = blocks_of(format, extent.height),
		.slices = MAX(extent.depth, layers),
	};
}

void vkCmdCopyImage(VkCommandBuffer buffer, VkImage from,
		    VkImageLayout from_layout, VkImage to,
		    VkImageLayout to_layout, uint32_t count,
		    const VkImageCopy *regions)
{
	record_transfer(buffer, to->memory, from->memory);
	for (const VkImageCopy *r = regions; r < regions + count; r++) {
		for (int plane = 0; plane < PLANES; plane++) {
			struct tycho_copy copy;

			if (!(r->srcSubresource.aspectMask &
			      plane_aspects(plane)))
				continue;
			copy = box_of(from, plane, r->extent,
				      r->srcSubresource.layerCount);
			copy.from = place_in_image(
				from, plane, &r->srcSubresource, r->srcOffset);
			copy.to = place_in_image(to, plane, &r->dstSubresource,
						 r->dstOffset);
			RECORD(buffer, COMMAND_COPY, copy);
		}
	}
}

/* From the buffer to the image. */
static struct tycho_copy buffer_to_image(VkBuffer data, VkImage image,
					 const VkBufferImageCopy *region)
{
	const VkImageSubresourceLayers *which = &region->imageSubresource;
	enum plane_index plane = plane_of(which->aspectMask);
	const VkExtent3D stored = {
		region->bufferRowLength ?: region->imageExtent.width,
		region->bufferImageHeight ?: region->imageExtent.height,
	};
	struct tycho_copy slice = box_of(image, plane, stored, 1);
	struct tycho_copy copy =
		box_of(image, plane, region->imageExtent, which->layerCount);

	copy.from =
		(struct tycho_copy_end){ data->address + region->bufferOffset,
					 slice.row_bytes,
					 slice.row_bytes * slice.rows };
	copy.to = place_in_image(image, plane, which, region->imageOffset);
	return copy;
}

void vkCmdCopyBufferToImage(VkCommandBuffer buffer, VkBuffer from, VkImage to,
			    VkImageLayout layout, uint32_t count,
			    const VkBufferImageCopy *regions)
{
	record_transfer(buffer, to->memory, from->memory);
	for (uint32_t n = 0; n < count; n++) {
		struct tycho_copy copy = buffer_to_image(from, to, &regions[n]);

		RECORD(buffer, COMMAND_COPY, copy);
	}
}

void vkCmdCopyImageToBuffer(VkCommandBuffer buffer, VkImage from,
			    VkImageLayout layout, VkBuffer to, uint32_t count,
			    const VkBufferImageCopy *regions)
{
	record_transfer(buffer, to->memory, from->memory);
	for (uint32_t n = 0; n < count; n++) {
		struct tycho_copy copy = buffer_to_image(to, from, &regions[n]);
		struct tycho_copy_end in_image = copy.to;

		copy.to = copy.from;
		copy.from = in_image;
		RECORD(buffer, COMMAND_COPY, copy);
	}
}
