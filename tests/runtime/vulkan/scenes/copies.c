// SPDX-License-Identifier: MIT
/* Transfer commands. Each works on random contents, so what it spares counts too. */
#include "scene.h"

#define LAYERS(level, first, count) { COLOUR_ASPECT, level, first, count }
#define NOISE(...) new_noise((VkImageCreateInfo){ __VA_ARGS__ })
#define DEPTH_ASPECT VK_IMAGE_ASPECT_DEPTH_BIT
#define STENCIL_ASPECT VK_IMAGE_ASPECT_STENCIL_BIT

static struct image new_noise(VkImageCreateInfo info)
{
	struct image image = new_image(info);

	for (uint32_t level = 0; level < image.info.mipLevels; level++)
		for (uint32_t aspect = 1; aspect <= STENCIL_ASPECT; aspect *= 2)
			if (formats[image.info.format].aspects & aspect)
				upload(&image, level, aspect,
				       new_random_buffer(level_bytes(
					       &image, level, aspect)));
	return image;
}

static void buffer_copies(void)
{
	const VkBufferCopy regions[] = { { 1, 3, 61 },
					 { 512, 128, 256 },
					 { 7, 99, 1 } };
	struct buffer to = new_random_buffer(1024);
	uint32_t words[20];

	tolerance = EXACT;
	random_bytes(words, sizeof(words));
	vkCmdCopyBuffer(commands, new_random_buffer(1024).handle, to.handle,
			COUNT(regions), regions);
	vkCmdUpdateBuffer(commands, to.handle, 404, sizeof(words), words);
	/* The command has its own copy. */
	memset(words, 0, sizeof(words));
	vkCmdFillBuffer(commands, to.handle, 516, 44, 0x01234567);
	vkCmdFillBuffer(commands, to.handle, 900, VK_WHOLE_SIZE, 0x89abcdef);
	emit_buffer("all", KIND_BYTE, to);
}

static void copy_through(const char *label, struct image image,
			 VkBufferImageCopy region)
{
	struct buffer to = new_random_buffer(4096);

	vkCmdCopyImageToBuffer(commands, image.handle, GENERAL, to.handle, 1,
			       &region);
	barrier();
	vkCmdCopyBufferToImage(commands, new_random_buffer(4096).handle,
			       image.handle, GENERAL, 1, &region);
	emit_buffer(labelled("from %s", label), KIND_BYTE, to);
	emit_level(labelled("to %s", label), &image,
		   region.imageSubresource.mipLevel);
}

static void buffer_image_copies(void)
{
	struct image linear =
		NOISE(.extent = { 13, 5 }, .tiling = VK_IMAGE_TILING_LINEAR);
	struct buffer packed = download(&linear, 0, COLOUR_ASPECT);
	VkSubresourceLayout layout;
	char *pixels;

	tolerance = EXACT;
	copy_through(
		"layers",
		NOISE(.extent = { 27, 18 }, .mipLevels = 2, .arrayLayers = 4),
		(VkBufferImageCopy){
			12, 11, 7, LAYERS(1, 1, 2), { 2, 3 }, { 9, 5, 1 } });
	copy_through(
		"a volume",
		NOISE(.format = VK_FORMAT_R8_UNORM, .extent = { 9, 7, 5 }),
		(VkBufferImageCopy){
			4, 0, 6, LAYERS(0, 0, 1), { 1, 2, 1 }, { 7, 3, 3 } });
	copy_through(
		"blocks",
		NOISE(.format = VK_FORMAT_BC3_UNORM_BLOCK, .extent = { 28, 20 },
		      .mipLevels = 2),
		(VkBufferImageCopy){
			32, 16, 0, LAYERS(1, 0, 1), { 4, 4 }, { 10, 6, 1 } });
	copy_through("stencil",
		     NOISE(.format = VK_FORMAT_D24_UNORM_S8_UINT,
			   .extent = { 12, 10 }),
		     (VkBufferImageCopy){ 8,
					  9,
					  0,
					  { STENCIL_ASPECT, 0, 0, 1 },
					  { 3, 1 },
					  { 7, 8, 1 } });

	vkGetImageSubresourceLayout(device, linear.handle,
				    &(VkImageSubresource){ COLOUR_ASPECT },
				    &layout);
	OK(vkMapMemory(device, linear.memory, 0, VK_WHOLE_SIZE, 0,
		       (void **)&pixels));
	for (size_t y = 0; y < 5; y++)
		assert_memory_equal(pixels + layout.offset +
					    y * layout.rowPitch,
				    packed.words + y * 13, 13 * 4);
}

static void copy(const char *label, struct image from, struct image to,
		 VkImageCopy region)
{
	vkCmdCopyImage(commands, from.handle, GENERAL, to.handle, GENERAL, 1,
		       &region);
	emit_level(label, &to, region.dstSubresource.mipLevel);
}

/* Mesa 22's lavapipe copies both aspects of an image, so there a buffer carries the one. */
static void copy_aspect(uint32_t aspect, struct image from, struct image to)
{
	const VkImageSubresourceLayers layer = { aspect, 0, 0, 1 };
	const VkImageCopy region = {
		layer, { 1, 2 }, layer, { 3, 0 }, { 5, 6, 1 }
	};
	VkBuffer between = new_buffer(5 * 6 * 4, NULL).handle;

	if (is_tycho()) {
		copy(labelled("aspect %u", aspect), from, to, region);
		return;
	}
	vkCmdCopyImageToBuffer(commands, from.handle, GENERAL, between, 1,
			       &(VkBufferImageCopy){ 0, 0, 0, layer,
						     region.srcOffset,
						     region.extent });
	barrier();
	vkCmdCopyBufferToImage(commands, between, to.handle, GENERAL, 1,
			       &(VkBufferImageCopy){ 0, 0, 0, layer,
						     region.dstOffset,
						     region.extent });
	emit_level(labelled("aspect %u", aspect), &to, 0);
}

static void image_copies(void)
{
	const VkFormat both = VK_FORMAT_D24_UNORM_S8_UINT;
	const struct draw *sampled =
		USUAL(.multisample.rasterizationSamples = 4);
	struct image layers =
		NOISE(.extent = { 20, 16 }, .mipLevels = 2, .arrayLayers = 3);
	struct image blocks = NOISE(.format = VK_FORMAT_BC1_RGB_UNORM_BLOCK,
				    .extent = { 16, 16 });
	struct image wide =
		NOISE(.format = VK_FORMAT_R32G32_UINT, .extent = { 6, 6 });
	struct frame from = draw_frame(sampled), to;

	tolerance = EXACT;
	copy("within an image", layers, layers,
	     (VkImageCopy){ LAYERS(0, 0, 2),
			    { 5, 7 },
			    LAYERS(1, 1, 2),
			    { 1, 2 },
			    { 8, 5, 1 } });
	copy("layers to slices", layers,
	     NOISE(.format = VK_FORMAT_R32_UINT, .extent = { 8, 8, 4 }),
	     (VkImageCopy){ LAYERS(0, 1, 2),
			    { 3, 3 },
			    LAYERS(0, 0, 1),
			    { 1, 0, 1 },
			    { 6, 7, 2 } });
	copy("blocks to texels", blocks, wide,
	     (VkImageCopy){ LAYERS(0, 0, 1),
			    { 4, 8 },
			    LAYERS(0, 0, 1),
			    { 2, 1 },
			    { 12, 8, 1 } });
	copy("texels to blocks", wide, blocks,
	     (VkImageCopy){ LAYERS(0, 0, 1),
			    { 0, 3 },
			    LAYERS(0, 0, 1),
			    { 8, 0 },
			    { 2, 3, 1 } });
	for (uint32_t aspect = DEPTH_ASPECT; aspect <= STENCIL_ASPECT;
	     aspect *= 2)
		copy_aspect(aspect, NOISE(.format = both, .extent = { 8, 8 }),
			    NOISE(.format = both, .extent = { 8, 8 }));

	to = draw_frame(sampled);
	vkCmdCopyImage(commands, from.multisampled.handle, GENERAL,
		       to.multisampled.handle, GENERAL, 1,
		       &(VkImageCopy){ LAYERS(0, 0, 1),
				       { 9, 20 },
				       LAYERS(0, 0, 1),
				       { 21, 3 },
				       { 40, 40, 1 } });
	barrier();
	tolerance = USUAL_TOLERANCE;
	DRAW("samples", COVER("samples_frag"),
	     .set = SET(BIND_IMAGE(COMBINED_IMAGE_SAMPLER, SAMPLER(),
				   VIEW(to.multisampled))));
}

static void blit(const char *label, struct image from, struct image to,
		 VkFilter filter, VkImageBlit region)
{
	vkCmdBlitImage(commands, from.handle, GENERAL, to.handle, GENERAL, 1,
		       &region, filter);
	emit_level(label, &to, region.dstSubresource.mipLevel);
}

static void blits(void)
{
	const VkImageSubresourceLayers first = LAYERS(0, 0, 1);
	const VkImageSubresourceLayers depth = { DEPTH_ASPECT, 0, 0, 1 };
	const VkFormat d16 = VK_FORMAT_D16_UNORM;
	struct image from =
		NOISE(.extent = { 16, 16 }, .mipLevels = 2, .arrayLayers = 2);

	tolerance = (struct tolerance){ 4.01 / 255, 0 };
	for (VkFilter filter = 0; filter <= VK_FILTER_LINEAR; filter++) {
		blit(labelled("enlarged, filter %d", filter), from,
		     NOISE(.extent = { 40, 40 }), filter,
		     (VkImageBlit){ first,
				    { { 0, 4, 0 }, { 8, 12, 1 } },
				    first,
				    { { 3, 5, 0 }, { 35, 21, 1 } } });
		blit(labelled("mirrored, filter %d", filter), from,
		     NOISE(.format = VK_FORMAT_B8G8R8A8_SRGB,
			   .extent = { 32, 32 }),
		     filter,
		     (VkImageBlit){ first,
				    { { 16, 0, 0 }, { 0, 15, 1 } },
				    first,
				    { { 0, 7, 0 }, { 32, 2, 1 } } });
	}
	blit("next level", from, from, VK_FILTER_LINEAR,
	     (VkImageBlit){ LAYERS(0, 0, 2),
			    { {}, { 16, 16, 1 } },
			    LAYERS(1, 0, 2),
			    { {}, { 8, 8, 1 } } });
	blit("volume", NOISE(.extent = { 8, 8, 4 }),
	     NOISE(.extent = { 4, 4, 3 }), VK_FILTER_LINEAR,
	     (VkImageBlit){ first,
			    { {}, { 8, 8, 4 } },
			    first,
			    { { 0, 0, 1 }, { 4, 4, 3 } } });
	tolerance = EXACT;
	blit("depth", NOISE(.format = d16, .extent = { 8, 8 }),
	     NOISE(.format = d16, .extent = { 20, 20 }), VK_FILTER_NEAREST,
	     (VkImageBlit){ depth,
			    { {}, { 8, 8, 1 } },
			    depth,
			    { { 2, 1, 0 }, { 18, 17, 1 } } });
}

static void image_clears(void)
{
	const VkImageSubresourceRange ranges[] = {
		{ COLOUR_ASPECT, 0, 1, 1, 1 },
		{ COLOUR_ASPECT, 1, VK_REMAINING_MIP_LEVELS, 2,
		  VK_REMAINING_ARRAY_LAYERS },
		{ DEPTH_ASPECT, 0, 1, 0, 2 },
		{ STENCIL_ASPECT, 0, 1, 1, 2 },
	};
	struct image colour =
		NOISE(.extent = { 13, 9 }, .mipLevels = 3, .arrayLayers = 4);
	struct image depth = NOISE(.format = VK_FORMAT_D24_UNORM_S8_UINT,
				   .extent = { 7, 9 }, .arrayLayers = 3);

	vkCmdClearColorImage(commands, colour.handle, GENERAL,
			     &(VkClearColorValue){ { 0.2f, -1, 2, 0.6f } }, 2,
			     ranges);
	vkCmdClearDepthStencilImage(commands, depth.handle, GENERAL,
				    &(VkClearDepthStencilValue){ 0.3f, 0xa5 },
				    2, ranges + 2);
	tolerance = (struct tolerance){ 1e-6, 0 };
	for (uint32_t level = 0; level < 3; level++)
		emit_level(labelled("level %u", level), &colour, level);
	emit_level("aspects", &depth, 0);
}

const struct scene copy_scenes[] = {
	{ "buffer-copies", buffer_copies },
	{ "buffer-image-copies", buffer_image_copies },
	{ "image-copies", image_copies },
	{ "blits", blits },
	{ "image-clears", image_clears },
	{},
};
