// SPDX-License-Identifier: MIT
/*
 * Blits and resolves are draws with the driver's own shaders. Depths and stencil values
 * go through them as colours of one channel.
 */
#include "runtime/vulkan/commands/command.h"

/* The push constants of the shaders. */
struct blit_constants {
	float scale[2];
	float shift[2];
	float z;
};

struct resolve_constants {
	VkOffset2D shift;
	uint32_t is_integer;
};

struct meta_draw {
	enum meta_program program;
	struct image_level target;
	struct tycho_rectangle area;
	/* The address of a struct shader_sampled_image. */
	uint64_t source;
	union {
		struct blit_constants blit;
		struct resolve_constants resolve;
	} constants;
};

static void record_meta_draw(VkCommandBuffer buffer,
			     const struct meta_draw *meta)
{
	const struct targets targets = { .colors[0] = meta->target,
					 .area = meta->area,
					 .layers = 1 };
	struct draw_command command = {
		.state.target_count = 1,
		.draw.counts = { .vertices = 3, .instances = 1 },
		.is_meta = true,
		.parameters.sets[0] = meta->source,
	};
	struct tycho_pipeline *state = &command.state.hardware;
	VkResult result =
		meta_program(buffer->device, meta->program, &command.program);

	if (result) {
		record_failure(buffer, result);
		return;
	}
	*state = command.program->interface.state;
	state->flags = TYCHO_PIPELINE_SCISSOR;
	state->scissor = meta->area;
	state->viewport = (struct tycho_viewport){ meta->area.x,
						   meta->area.y,
						   meta->area.width,
						   meta->area.height,
						   0,
						   1 };
	memcpy(command.parameters.push_constants, &meta->constants,
	       sizeof(meta->constants));
	RECORD(buffer, COMMAND_TARGETS, targets);
	RECORD(buffer, COMMAND_DRAW, command);
}

/* One layer of a level, for the nearest texel and clamped to its edges. */
static struct shader_sampled_image source_of(const struct image_level *level)
{
	struct shader_sampled_image source = {
		.view = plain_view(level->surface.format),
		.sampler.address_modes = { TYCHO_ADDRESS_CLAMP,
					   TYCHO_ADDRESS_CLAMP,
					   TYCHO_ADDRESS_CLAMP },
	};

	source.view.address = level->surface.address;
	source.view.width = level->extent.width;
	source.view.height = level->extent.height;
	source.view.samples = level->samples;
	source.view.pitch_bytes = level->surface.pitch;
	return source;
}

void record_resolve(VkCommandBuffer buffer, const struct image_level *to,
		    const struct image_level *from, struct tycho_rectangle area,
		    VkOffset2D shift)
{
	const struct shader_sampled_image source = source_of(from);
	const struct meta_draw draw = {
		PROGRAM_RESOLVE,
		*to,
		area,
		upload(buffer, &source, sizeof(source)),
		{ .resolve = { shift, tycho_format_is_integer(
					      from->surface.format) } },
	};

	record_meta_draw(buffer, &draw);
}

static struct image_level level_of(VkImage image, enum plane_index plane,
				   const VkImageSubresourceLayers *which,
				   uint32_t layer)
{
	return image_level(image, plane, which->mipLevel,
			   which->baseArrayLayer + layer);
}

void vkCmdResolveImage(VkCommandBuffer buffer, VkImage from,
		       VkImageLayout from_layout, VkImage to,
		       VkImageLayout to_layout, uint32_t count,
		       const VkImageResolve *regions)
{
	record_transfer(buffer, to->memory, from->memory);
	for (const VkImageResolve *r = regions; r < regions + count; r++) {
		const struct tycho_rectangle area = { r->dstOffset.x,
						      r->dstOffset.y,
						      r->extent.width,
						      r->extent.height };
		const VkOffset2D shift = { r->srcOffset.x - r->dstOffset.x,
					   r->srcOffset.y - r->dstOffset.y };

		for (uint32_t n = 0; n < r->dstSubresource.layerCount; n++) {
			struct image_level target =
				level_of(to, PLANE_MAIN, &r->dstSubresource,
					 n + r->dstOffset.z);
			struct image_level source = level_of(
				from, PLANE_MAIN, &r->srcSubresource, n);

			record_resolve(buffer, &target, &source, area, shift);
		}
	}
}

/* Along one axis: the pixels to draw, and from their centres to source coordinates. */
struct mapping {
	uint32_t start;
	uint32_t count;
	double scale;
	double shift;
};

static struct mapping map_axis(int32_t from_0, int32_t from_1, int32_t to_0,
			       int32_t to_1, uint32_t source_size)
{
	double ratio = to_0 == to_1 ? 0 :
				      (double)(from_1 - from_0) / (to_1 - to_0);

	return (struct mapping){ MIN(to_0, to_1), abs(to_1 - to_0),
				 ratio / source_size,
				 (from_0 - to_0 * ratio) / source_size };
}

static void blit_layer(VkCommandBuffer buffer, VkImage from, VkImage to,
		       enum plane_index plane, const VkImageBlit *region,
		       uint32_t layer, VkFilter filter)
{
	const VkOffset3D *s = region->srcOffsets, *d = region->dstOffsets;
	struct image_level level =
		level_of(from, plane, &region->srcSubresource, layer);
	struct shader_sampled_image source = source_of(&level);
	VkExtent3D size = level.extent;
	struct mapping x = map_axis(s[0].x, s[1].x, d[0].x, d[1].x, size.width);
	struct mapping y =
		map_axis(s[0].y, s[1].y, d[0].y, d[1].y, size.height);
	struct mapping z = map_axis(s[0].z, s[1].z, d[0].z, d[1].z, size.depth);
	struct meta_draw draw = {
		.program = PROGRAM_BLIT_2D,
		.area = { x.start, y.start, x.count, y.count },
		.constants.blit = { { x.scale, y.scale },
				    { x.shift, y.shift } },
	};

	if (size.depth > 1) {
		draw.program = PROGRAM_BLIT_3D;
		source.view.shape = TYCHO_VIEW_3D;
		source.view.depth = size.depth;
	}
	if (filter == VK_FILTER_LINEAR)
		source.sampler.flags = TYCHO_SAMPLER_MAGNIFY_LINEAR |
				       TYCHO_SAMPLER_MINIFY_LINEAR;
	draw.source = upload(buffer, &source, sizeof(source));
	for (uint32_t slice = z.start; slice < z.start + z.count; slice++) {
		draw.target = level_of(to, plane, &region->dstSubresource,
				       layer + slice);
		draw.constants.blit.z = (slice + 0.5) * z.scale + z.shift;
		record_meta_draw(buffer, &draw);
	}
}

void vkCmdBlitImage(VkCommandBuffer buffer, VkImage from,
		    VkImageLayout from_layout, VkImage to,
		    VkImageLayout to_layout, uint32_t count,
		    const VkImageBlit *regions, VkFilter filter)
{
	record_transfer(buffer, to->memory, from->memory);
	for (const VkImageBlit *r = regions; r < regions + count; r++)
		for (uint32_t n = 0; n < r->srcSubresource.layerCount; n++)
			for (int plane = 0; plane < PLANES; plane++)
				if (r->srcSubresource.aspectMask &
				    plane_aspects(plane))
					blit_layer(buffer, from, to, plane, r,
						   n, filter);
}
