// SPDX-License-Identifier: MIT
/* Render passes, secondary command buffers and occlusion queries. */
#include "scene.h"

#define TARGET_USAGE                           \
	(VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | \
	 VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT)
#define ATTACHMENT(of, load)                                                \
	.format = of, .samples = 1, .loadOp = VK_ATTACHMENT_LOAD_OP_##load, \
	.initialLayout = GENERAL, .finalLayout = GENERAL
#define INLINE VK_SUBPASS_CONTENTS_INLINE
#define QUERIES 4

/* The second subpass reads the colour and the depth of the first. */
static void subpasses(void)
{
	const VkFormat d16 = VK_FORMAT_D16_UNORM;
	struct image images[] = {
		IMAGE(.extent = { SIZE, SIZE }, .usage = TARGET_USAGE),
		IMAGE(.format = d16, .extent = { SIZE, SIZE },
		      .usage = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT |
			       VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT),
		IMAGE(.extent = { SIZE, SIZE }, .usage = TARGET_USAGE),
	};
	const VkImageView views[] = { VIEW(images[0]), VIEW(images[1]),
				      VIEW(images[2]) };
	const VkAttachmentDescription attachments[] = {
		{ ATTACHMENT(RGBA8, CLEAR) },
		{ ATTACHMENT(d16, CLEAR) },
		{ ATTACHMENT(RGBA8, DONT_CARE) },
	};
	const VkAttachmentReference at[] = { { VK_ATTACHMENT_UNUSED },
					     { 2, GENERAL },
					     { 0, GENERAL },
					     { 1, GENERAL } };
	const VkSubpassDescription steps[] = {
		{ .colorAttachmentCount = 1,
		  .pColorAttachments = at + 2,
		  .pDepthStencilAttachment = at + 3 },
		{ .inputAttachmentCount = 2,
		  .pInputAttachments = at + 2,
		  .colorAttachmentCount = 2,
		  .pColorAttachments = at },
	};
	const VkSubpassDependency order = {
		.dstSubpass = 1,
		.srcStageMask = VK_PIPELINE_STAGE_ALL_GRAPHICS_BIT,
		.dstStageMask = VK_PIPELINE_STAGE_FRAGMENT_SHADER_BIT,
		.srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
		.dstAccessMask = VK_ACCESS_INPUT_ATTACHMENT_READ_BIT,
	};
	VkRenderPass pass = CREATE(RenderPass, RENDER_PASS,
				   .attachmentCount = 3, attachments, 2, steps,
				   1, &order);

	begin_pass(pass, views, 3, USUAL(), INLINE);
	draw_in(USUAL(DEPTH(D16_UNORM)), pass, 0);
	vkCmdNextSubpass(commands, INLINE);
	draw_in(USUAL(COVER("inputs_frag"), .formats = { RGBA8, RGBA8 },
		      .set = SET(BIND_IMAGE(INPUT_ATTACHMENT, NULL, views[0]),
				 BIND_IMAGE(INPUT_ATTACHMENT, NULL, views[1]))),
		pass, 1);
	vkCmdEndRenderPass(commands);
	emit_level("first", &images[0], 0);
	emit_level("second", &images[2], 0);
}

static VkRenderPass new_pass2(VkAttachmentLoadOp load)
{
	const VkAttachmentDescription2 attachment = {
		TYPE(ATTACHMENT_DESCRIPTION_2),
		ATTACHMENT(RGBA8, LOAD),
		.loadOp = load,
	};
	const VkAttachmentReference2 first = { TYPE(ATTACHMENT_REFERENCE_2),
					       .layout = GENERAL };
	const VkSubpassDescription2 subpass = { TYPE(SUBPASS_DESCRIPTION_2),
						.colorAttachmentCount = 1,
						&first };
	const VkRenderPassCreateInfo2 info = { TYPE(RENDER_PASS_CREATE_INFO_2),
					       .attachmentCount = 1,
					       &attachment, 1, &subpass };
	VkRenderPass pass;

	OK(EXT(vkCreateRenderPass2KHR)(device, &info, NULL, &pass));
	KEEP(vkDestroyRenderPass, pass);
	return pass;
}

/* As Zink does it: with a framebuffer that has no images. */
static void draw_imageless(const struct image *image, VkImageView view,
			   VkAttachmentLoadOp load)
{
	const struct draw *draw =
		USUAL(.scissor = { { 9, 5 }, { 40, 50 } }, .vertex_count = 9);
	const VkFramebufferAttachmentImageInfo shape = {
		TYPE(FRAMEBUFFER_ATTACHMENT_IMAGE_INFO),
		.flags = image->info.flags,
		.usage = image->info.usage,
		.width = SIZE,
		.height = SIZE,
		.layerCount = 1,
		.viewFormatCount = 1,
		.pViewFormats = &image->info.format,
	};
	const VkFramebufferAttachmentsCreateInfo shapes = {
		TYPE(FRAMEBUFFER_ATTACHMENTS_CREATE_INFO), NULL, 1, &shape
	};
	const VkRenderPassAttachmentBeginInfo views = {
		TYPE(RENDER_PASS_ATTACHMENT_BEGIN_INFO), NULL, 1, &view
	};
	VkRenderPass pass = new_pass2(load);
	const VkRenderPassBeginInfo info = {
		TYPE(RENDER_PASS_BEGIN_INFO),
		&views,
		pass,
		CREATE(Framebuffer, FRAMEBUFFER, .pNext = &shapes,
		       .flags = VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT,
		       .renderPass = pass, .attachmentCount = 1, .width = SIZE,
		       .height = SIZE, .layers = 1),
		draw->scissor,
		1,
		&draw->background,
	};

	EXT(vkCmdBeginRenderPass2KHR)(
		commands, &info,
		&(VkSubpassBeginInfo){ TYPE(SUBPASS_BEGIN_INFO) });
	draw_in(draw, pass, 0);
	EXT(vkCmdEndRenderPass2KHR)(
		commands, &(VkSubpassEndInfo){ TYPE(SUBPASS_END_INFO) });
}

static struct image noisy_target(VkImageCreateInfo info, uint32_t level)
{
	struct image image;

	info.usage = TARGET_USAGE;
	image = new_image(info);
	upload(&image, level, COLOUR_ASPECT,
	       new_random_buffer(level_bytes(&image, level, COLOUR_ASPECT)));
	return image;
}

static void render_areas(void)
{
	struct image layers = noisy_target(
		(VkImageCreateInfo){ .extent = { 2 * SIZE, 2 * SIZE },
				     .mipLevels = 2,
				     .arrayLayers = 2 },
		1);
	struct image volume = noisy_target(
		(VkImageCreateInfo){
			.flags = VK_IMAGE_CREATE_2D_ARRAY_COMPATIBLE_BIT,
			.extent = { SIZE, SIZE, 3 } },
		0);

	draw_imageless(&layers,
		       VIEW(layers, .subresourceRange = { 0, 1, 1, 1, 1 }),
		       VK_ATTACHMENT_LOAD_OP_LOAD);
	emit_level("loaded level of a layer", &layers, 1);
	draw_imageless(&volume,
		       VIEW(volume, .viewType = VK_IMAGE_VIEW_TYPE_2D,
			    .subresourceRange = { 0, 0, 1, 1, 1 }),
		       VK_ATTACHMENT_LOAD_OP_CLEAR);
	emit_level("cleared slice", &volume, 0);
}

/* A clear ignores the pipeline, and leaves it bound. */
static void clear_between_draws(const struct draw *draw)
{
	const VkClearAttachment clears[] = {
		{ COLOUR_ASPECT, 1, { .color.float32 = { 1, 0.6f, 0, 1 } } },
		{ VK_IMAGE_ASPECT_DEPTH_BIT, 0, { .depthStencil = { 0.25f } } },
		{ VK_IMAGE_ASPECT_STENCIL_BIT,
		  0,
		  { .depthStencil = { 0, 77 } } },
	};
	const VkClearRect boxes[] = { { { { 5, 9 }, { 30, 21 } }, 0, 2 },
				      { { { 33, 37 }, { 31, 13 } }, 1, 1 } };

	vkCmdDraw(commands, 12, 1, 0, 0);
	vkCmdClearAttachments(commands, 2, clears, 2, boxes);
	vkCmdClearAttachments(commands, 1, clears + 2, 1, boxes + 1);
	vkCmdDraw(commands, 12, 1, 12, 0);
}

static void attachment_clears(void)
{
	struct frame frame =
		draw_frame(USUAL(DEPTH(D24_UNORM_S8_UINT), .layers = 2,
				 .fragment = "targets_frag",
				 .formats = { RGBA8, RGBA8, RGBA8, RGBA8 },
				 .blend[1].colorWriteMask = 0x3,
				 .scissor = { { 10, 0 }, { 44, 60 } },
				 .record = clear_between_draws));

	emit_frame("boxes", frame);
	emit_level("boxes", &frame.depth, 0);
}

static struct frame draw_views(uint32_t mask)
{
	return draw_frame(USUAL(.vertex = "views_vert",
				.fragment = "views_frag", .layers = 6,
				.view_mask = mask, DEPTH(D16_UNORM),
				.instance_count = 2, .push[0][1] = 0.25f));
}

/* Mesa 22's lavapipe mixes up the views of one draw, so it gets one at a time. */
static void multiview(void)
{
	struct frame all = draw_views(0x3f);

	for (uint32_t view = 0; !is_tycho() && view < 6; view++) {
		const VkImageSubresourceLayers layer = { COLOUR_ASPECT, 0, view,
							 1 };
		VkImage alone = draw_views(1 << view).targets[0].handle;

		vkCmdCopyImage(
			commands, alone, GENERAL, all.targets[0].handle,
			GENERAL, 1,
			&(VkImageCopy){
				layer, {}, layer, {}, { SIZE, SIZE, 1 } });
		barrier();
	}
	emit_frame("six views", all);
}

static void draw_in_secondary(const struct draw *draw, VkRenderPass pass,
			      bool is_queried)
{
	const VkCommandBufferInheritanceInfo inheritance = {
		TYPE(COMMAND_BUFFER_INHERITANCE_INFO),
		.renderPass = pass,
		.occlusionQueryEnable = is_queried,
		.queryFlags = is_queried ? VK_QUERY_CONTROL_PRECISE_BIT : 0,
	};
	const VkCommandBufferBeginInfo info = {
		TYPE(COMMAND_BUFFER_BEGIN_INFO), NULL,
		VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT |
			VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT,
		&inheritance
	};
	VkCommandBuffer primary = commands, twice[2];

	commands = new_commands(0, VK_COMMAND_BUFFER_LEVEL_SECONDARY);
	OK(vkBeginCommandBuffer(commands, &info));
	draw_in(draw, pass, 0);
	OK(vkEndCommandBuffer(commands));
	twice[0] = commands;
	twice[1] = commands;
	commands = primary;
	vkCmdExecuteCommands(commands, 2, twice);
}

static VkQueryPool new_queries(void)
{
	return CREATE(QueryPool, QUERY_POOL,
		      .queryType = VK_QUERY_TYPE_OCCLUSION,
		      .queryCount = QUERIES);
}

static void secondaries(void)
{
	const VkSubpassContents contents =
		VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS;
	struct buffer counts = new_buffer(32, NULL);
	const struct draw *draw = USUAL(.blend[0] = OVER, .vertex_count = 12);
	VkQueryPool pool = new_queries();
	struct frame frame;
	VkRenderPass pass = begin_frame(draw, &frame, contents);

	draw_in_secondary(draw, pass, false);
	draw_in_secondary(USUAL(.first_vertex = 30, .vertex_count = 6), pass,
			  false);
	vkCmdEndRenderPass(commands);
	tolerance.error *= 2;
	emit_frame("each twice", frame);

	/* lavapipe lacks the feature, so it counts the same draws inline. */
	vkCmdResetQueryPool(commands, pool, 0, 1);
	vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
	if (features.inheritedQueries) {
		draw_in_secondary(draw, begin_frame(draw, &frame, contents),
				  true);
		vkCmdEndRenderPass(commands);
	} else {
		draw_frame(USUAL(.vertex_count = 12, .instance_count = 2));
	}
	vkCmdEndQuery(commands, pool, 0);
	vkCmdCopyQueryPoolResults(commands, pool, 0, 1, counts.handle, 0, 4,
				  VK_QUERY_RESULT_WAIT_BIT);
	emit_buffer("inherited query", KIND_WORDS, counts);
}

/* Query 2 counts nothing, and query 3 is never used. */
static void draw_queried(const struct draw *draw)
{
	VkQueryPool pool = (VkQueryPool)draw->argument;

	for (uint32_t i = 0; i < QUERIES - 1; i++) {
		vkCmdBeginQuery(commands, pool, i,
				VK_QUERY_CONTROL_PRECISE_BIT);
		vkCmdDraw(commands, i < 2 ? 9 : 0, 1, 12 * i, 0);
		vkCmdEndQuery(commands, pool, i);
		vkCmdDraw(commands, 3, 1, 12 * i + 9, 0);
	}
}

static void count_samples(const char *label, VkQueryPool pool,
			  struct draw *draw)
{
	const VkQueryResultFlags wait = VK_QUERY_RESULT_WAIT_BIT;
	const VkQueryResultFlags all = VK_QUERY_RESULT_64_BIT |
				       VK_QUERY_RESULT_WITH_AVAILABILITY_BIT;
	struct buffer counts = new_random_buffer(256);

	draw->record = draw_queried;
	draw->argument = pool;
	draw_frame(draw);
	vkCmdCopyQueryPoolResults(commands, pool, 1, 2, counts.handle, 4, 12,
				  wait);
	vkCmdCopyQueryPoolResults(commands, pool, 0, 3, counts.handle, 32, 24,
				  wait | all);
	flush();
	OK(vkGetQueryPoolResults(device, pool, 0, 3, 16, counts.words + 28, 4,
				 wait));
	EXPECT(vkGetQueryPoolResults(device, pool, 0, QUERIES, 64,
				     counts.words + 32, 16, all),
	       VK_NOT_READY);
	emit_buffer(label, KIND_WORDS, counts);
}

static void occlusion(void)
{
	VkQueryPool pool = new_queries();

	EXT(vkResetQueryPoolEXT)(device, pool, 0, QUERIES);
	count_samples("all", pool, USUAL());
	vkCmdResetQueryPool(commands, pool, 0, QUERIES);
	/* Each triangle has one depth, so that the counts are exact. */
	count_samples("tested", pool,
		      USUAL(DEPTH(D32_SFLOAT), .fragment = "depth_frag",
			    .scissor.extent.width = 50));
	EXT(vkResetQueryPoolEXT)(device, pool, 0, QUERIES);
	count_samples("four samples", pool,
		      USUAL(.multisample.rasterizationSamples = 4));
	vkCmdResetQueryPool(commands, pool, 0, QUERIES);
	count_samples("no attachments", pool,
		      USUAL(.formats = { 0 }, .fragment = "kill_frag"));
	vkCmdResetQueryPool(commands, pool, 0, QUERIES);
	count_samples("rasteriser discard", pool,
		      USUAL(.raster.rasterizerDiscardEnable = true));
}

const struct scene pass_scenes[] = {
	{ "subpasses", subpasses },
	{ "render-areas", render_areas },
	{ "attachment-clears", attachment_clears },
	{ "multiview", multiview },
	{ "secondaries", secondaries },
	{ "occlusion", occlusion },
	{},
};
