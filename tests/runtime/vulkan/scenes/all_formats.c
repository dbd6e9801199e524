// SPDX-License-Identifier: MIT
/* Each format, in each use that the driver reports for it. */
#include <math.h>

#include "scene.h"

#define TEXELS 8
#define VECTORS_BYTES (TEXELS * TEXELS * 16)
#define FEATURE(name) VK_FORMAT_FEATURE_##name##_BIT
#define DEPTH_ASPECT VK_IMAGE_ASPECT_DEPTH_BIT
#define STENCIL_ASPECT VK_IMAGE_ASPECT_STENCIL_BIT

/* What a shader sees. */
enum type {
	FLOATS,
	UNSIGNED,
	SIGNED,
	TYPES
};

static const char *const type_names[] = { "float", "uint", "int" };
static const VkFormat widest[] = { VK_FORMAT_R32G32B32A32_SFLOAT,
				   VK_FORMAT_R32G32B32A32_UINT,
				   VK_FORMAT_R32G32B32A32_SINT };

/* Of the format in hand. */
static VkFormatProperties can;
/* To spare the guest compiling these for each format. */
static VkPipeline fetch_pipelines[TYPES], filter_pipeline,
	texel_pipelines[TYPES];

static enum type type_of(const struct format *format)
{
	return format->number == NUMBER_UINT ? UNSIGNED :
	       format->number == NUMBER_SINT ? SIGNED :
					       FLOATS;
}

static bool has(VkFormatFeatureFlags wanted)
{
	return (can.optimalTilingFeatures & wanted) == wanted;
}

/* Reading is exact, but for the sRGB curve and the compressed formats' mixing. */
static double read_error(const struct format *format)
{
	if (!format->bits)
		return format->number == NUMBER_SRGB ? 0.04 : 0.02;
	return format->number == NUMBER_SRGB ? 0.004 : 1e-6;
}

/* Writing may round either way. */
static double write_error(const struct format *format)
{
	switch (format->number) {
	case NUMBER_SRGB:
		return 0.012;
	case NUMBER_UFLOAT:
		return 1.0 / 32;
	case NUMBER_SFLOAT:
		return format->bits == 16 ? 1e-3 : 1e-6;
	default:
		return 1.01 /
		       (exp2(format->bits - (format->number == NUMBER_SNORM)) -
			1);
	}
}

/* Random texels, none of them infinite or NaN. */
static struct buffer new_texels(const struct format *format, size_t bytes)
{
	struct buffer buffer = new_random_buffer(bytes);

	for (size_t i = 0; i < bytes / 4; i++) {
		if (format->number == NUMBER_SFLOAT && format->bits == 32)
			((float *)buffer.cpu)[i] = random_fraction();
		else if (format->number == NUMBER_SFLOAT && format->bits == 16)
			buffer.words[i] &= ~0x40004000;
		else if (format->format == VK_FORMAT_B10G11R11_UFLOAT_PACK32)
			buffer.words[i] &= ~0x80200400;
	}
	return buffer;
}

/*
 * Four values for each texel. Integers fit the format, as they must. Alpha is 0 or
 * 1, since some formats have too few bits of it to round alike.
 */
static struct buffer new_values(const struct format *format)
{
	struct buffer buffer = new_random_buffer(VECTORS_BYTES);

	for (size_t i = 0; i < VECTORS_BYTES / 4; i++) {
		uint32_t spare = 32 - (i % 4 == 3 ? 2 : format->bits);

		if (type_of(format) == UNSIGNED)
			buffer.words[i] >>= spare;
		else if (type_of(format) == SIGNED)
			buffer.words[i] = (int32_t)buffer.words[i] >> spare;
		else
			((float *)buffer.cpu)[i] =
				i % 4 == 3 ? buffer.words[i] >> 31 :
					     2 * random_fraction() - 0.75f;
	}
	return buffer;
}

static struct image new_square(VkFormat format, VkImageUsageFlags usage)
{
	return IMAGE(.format = format, .extent = { TEXELS, TEXELS },
		     .usage = usage);
}

static struct image new_filled(const struct format *format,
			       VkImageAspectFlags aspect,
			       VkImageUsageFlags usage)
{
	struct image image = new_square(format->format, usage);

	upload(&image, 0, aspect,
	       new_texels(format, level_bytes(&image, 0, aspect)));
	return image;
}

static void emit_read(const struct format *format, const char *use,
		      enum type type, VkPipeline *pipeline, const char *shader,
		      struct binding source)
{
	const VkPipelineBindPoint point = VK_PIPELINE_BIND_POINT_COMPUTE;
	struct buffer out = new_buffer(VECTORS_BYTES, NULL);
	struct set set = SET(BIND_BUFFER(STORAGE_BUFFER, out), source);

	if (!*pipeline)
		*pipeline = new_compute(labelled("%s_%s_comp", shader,
						 type_names[type]),
					set.pipeline_layout, NULL);
	barrier();
	vkCmdBindPipeline(commands, point, *pipeline);
	vkCmdBindDescriptorSets(commands, point, set.pipeline_layout, 0, 1,
				&set.handle, 0, NULL);
	vkCmdDispatch(commands, 1, 1, 1);
	emit_buffer(labelled("%s %s", format->name, use),
		    type == FLOATS ? KIND_FLOATS : KIND_WORDS, out);
}

static void emit_fetched(const char *use, const struct image *image,
			 VkImageAspectFlags aspect)
{
	const struct format *format = &formats[image->info.format];
	enum type type = aspect == STENCIL_ASPECT ? UNSIGNED : type_of(format);
	VkImageViewCreateInfo view = { .subresourceRange.aspectMask = aspect };

	/* The other channels of depth and stencil are not defined. */
	if (aspect != COLOUR_ASPECT)
		view.components = (VkComponentMapping){
			VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_R,
			VK_COMPONENT_SWIZZLE_R, VK_COMPONENT_SWIZZLE_R
		};
	emit_read(format, use, type, &fetch_pipelines[type], "fetch",
		  (struct binding)BIND_IMAGE(COMBINED_IMAGE_SAMPLER, SAMPLER(),
					     new_view(image, view)));
}

static void as_texture(const struct format *format)
{
	const VkImageUsageFlags usage = VK_IMAGE_USAGE_SAMPLED_BIT;
	struct image image;

	if (!has(FEATURE(SAMPLED_IMAGE)))
		return;
	for (uint32_t aspect = 1; aspect <= STENCIL_ASPECT; aspect *= 2) {
		if (!(format->aspects & aspect))
			continue;
		image = new_filled(format, aspect, usage);
		emit_fetched(aspect == STENCIL_ASPECT ? "stencil" : "fetched",
			     &image, aspect);
	}
	if (format->aspects != COLOUR_ASPECT ||
	    !has(FEATURE(SAMPLED_IMAGE_FILTER_LINEAR)))
		return;
	image = new_filled(format, COLOUR_ASPECT, usage);
	tolerance.error += 0.012;
	emit_read(format, "filtered", FLOATS, &filter_pipeline, "filter",
		  (struct binding)BIND_IMAGE(
			  COMBINED_IMAGE_SAMPLER,
			  SAMPLER(.magFilter = VK_FILTER_LINEAR,
				  .minFilter = VK_FILTER_LINEAR),
			  VIEW(image)));
}

static void as_depth_target(const struct format *format)
{
	const VkStencilOpState count = {
		.passOp = VK_STENCIL_OP_INCREMENT_AND_WRAP,
		.compareOp = VK_COMPARE_OP_ALWAYS,
		.writeMask = 0xff
	};
	struct frame frame = draw_frame(
		USUAL(DEPTH(UNDEFINED), .depth_format = format->format,
		      .tests.stencilTestEnable = true, .tests.front = count,
		      .tests.back = count));

	tolerance = (struct tolerance){ 1e-4, 0.005 };
	emit_level(labelled("%s drawn", format->name), &frame.depth, 0);
}

/* The first row keeps the clear value. */
static void as_target(const struct format *format)
{
	struct buffer values;
	struct draw *draw;

	if (has(FEATURE(DEPTH_STENCIL_ATTACHMENT)))
		as_depth_target(format);
	if (!has(FEATURE(COLOR_ATTACHMENT) | FEATURE(SAMPLED_IMAGE)))
		return;
	values = new_values(format);
	draw = USUAL(COVER(NULL), .formats = { format->format }, .size = TEXELS,
		     .scissor = { { 0, 1 }, { TEXELS, TEXELS - 1 } },
		     .set = SET(BIND_BUFFER(UNIFORM_BUFFER, values)));
	memcpy(&draw->background, values.cpu, sizeof(draw->background));
	if (type_of(format) == FLOATS)
		draw->background.color.float32[3] = 1;
	/* Mesa 22's lavapipe draws 1 as 0 in an alpha of two signed bits. */
	if (format->number == NUMBER_SNORM && format->bits == 10) {
		draw->background.color.float32[3] = 0;
		for (size_t i = 3; i < VECTORS_BYTES / 4; i += 4)
			values.words[i] = 0;
	}
	tolerance.error = write_error(format);
	for (int blends = 0; blends <= has(FEATURE(COLOR_ATTACHMENT_BLEND));
	     blends++) {
		struct frame frame;

		draw->fragment =
			labelled("value_%s_frag", type_names[type_of(format)]);
		frame = draw_frame(draw);
		emit_fetched(blends ? "blended" : "drawn", &frame.targets[0],
			     COLOUR_ASPECT);
		draw->blend[0] = (VkPipelineColorBlendAttachmentState)BLEND(
			DST_ALPHA, ADD, ONE_MINUS_SRC_ALPHA);
		tolerance.error = 2 * write_error(format);
	}
}

static void as_cleared(const struct format *format)
{
	const VkImageSubresourceRange all = { COLOUR_ASPECT, 0, 1, 0, 1 };
	struct image image;
	struct buffer values;

	if (format->aspects != COLOUR_ASPECT || !format->bits ||
	    !has(FEATURE(TRANSFER_DST) | FEATURE(SAMPLED_IMAGE)))
		return;
	image = new_square(format->format, VK_IMAGE_USAGE_SAMPLED_BIT);
	values = new_values(format);
	if (type_of(format) == FLOATS)
		*(float *)values.cpu = 0.625f;
	barrier();
	vkCmdClearColorImage(commands, image.handle, GENERAL, values.cpu, 1,
			     &all);
	barrier();
	/* A second value, so that the result is not blank. */
	vkCmdCopyBufferToImage(
		commands, new_buffer(VECTORS_BYTES, NULL).handle, image.handle,
		GENERAL, 1,
		&(VkBufferImageCopy){
			.imageSubresource = { COLOUR_ASPECT, 0, 0, 1 },
			.imageExtent = { TEXELS, 2, 1 } });
	tolerance.error = write_error(format);
	emit_fetched("cleared", &image, COLOUR_ASPECT);
}

static void blit_whole(const struct image *from, const struct image *to)
{
	const VkImageBlit mirrored = { { COLOUR_ASPECT, 0, 0, 1 },
				       { {}, { TEXELS, TEXELS, 1 } },
				       { COLOUR_ASPECT, 0, 0, 1 },
				       { { TEXELS, 0, 0 }, { 0, TEXELS, 1 } } };

	vkCmdBlitImage(commands, from->handle, GENERAL, to->handle, GENERAL, 1,
		       &mirrored, VK_FILTER_NEAREST);
}

static void as_blit_source(const struct format *format)
{
	struct image from, to;

	if (format->aspects != COLOUR_ASPECT ||
	    !has(FEATURE(BLIT_SRC) | FEATURE(TRANSFER_DST)))
		return;
	from = new_filled(format, COLOUR_ASPECT, 0);
	to = new_square(widest[type_of(format)], 0);
	blit_whole(&from, &to);
	emit_level(labelled("%s read", format->name), &to, 0);
}

static void as_blit_destination(const struct format *format)
{
	struct image from, to;

	if (format->aspects != COLOUR_ASPECT ||
	    !has(FEATURE(BLIT_DST) | FEATURE(SAMPLED_IMAGE)))
		return;
	from = new_square(widest[type_of(format)], 0);
	to = new_square(format->format, VK_IMAGE_USAGE_SAMPLED_BIT);
	upload(&from, 0, COLOUR_ASPECT, new_values(format));
	blit_whole(&from, &to);
	tolerance.error = write_error(format);
	emit_fetched("written", &to, COLOUR_ASPECT);
}

static void emit_texels(const struct format *format, const char *use,
			VkBufferView view)
{
	enum type type = type_of(format);

	emit_read(format, use, type, &texel_pipelines[type], "texel",
		  (struct binding)BIND_TEXELS(UNIFORM_TEXEL_BUFFER, view));
}

static struct buffer new_texel_buffer(const struct format *format)
{
	return new_texels(format, TEXELS * TEXELS * format->block_bytes);
}

static void as_texel_buffer(const struct format *format)
{
	if (can.bufferFeatures & FEATURE(UNIFORM_TEXEL_BUFFER))
		emit_texels(format, "fetched",
			    new_texel_view(new_texel_buffer(format),
					   format->format));
}

/* Each vertex is a point, on a pixel of its own. */
static void as_attribute(const struct format *format)
{
	const VkPipelineVertexInputStateCreateInfo input = {
		TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
		.vertexBindingDescriptionCount = 1,
		&(VkVertexInputBindingDescription){ 0, format->block_bytes },
		1,
		&(VkVertexInputAttributeDescription){ 0, 0, format->format },
	};
	enum type type = type_of(format);
	struct frame frame;

	if (!(can.bufferFeatures & FEATURE(VERTEX_BUFFER)) || format->bits > 32)
		return;
	frame = draw_frame(
		USUAL(.vertex = labelled("attribute_%s_vert", type_names[type]),
		      .fragment = "bits_frag", .input = &input,
		      .vertices = new_texel_buffer(format),
		      TOPOLOGY(POINT_LIST), .vertex_count = TEXELS * TEXELS,
		      .size = TEXELS, .scissor.extent = { TEXELS, TEXELS },
		      .viewport = { 0, 0, TEXELS, TEXELS, 0, 1 },
		      .formats = { widest[UNSIGNED] }));
	emit_buffer(labelled("%s read", format->name),
		    type == FLOATS ? KIND_FLOATS : KIND_WORDS,
		    download(&frame.targets[0], 0, COLOUR_ASPECT));
}

/* Without optional features, a shader can name only these. */
static const char *const qualifiers[FORMAT_COUNT] = {
	[VK_FORMAT_R32G32B32A32_SFLOAT] = "rgba32f",
	[VK_FORMAT_R16G16B16A16_SFLOAT] = "rgba16f",
	[VK_FORMAT_R32_SFLOAT] = "r32f",
	[VK_FORMAT_R8G8B8A8_UNORM] = "rgba8",
	[VK_FORMAT_R8G8B8A8_SNORM] = "rgba8_snorm",
	[VK_FORMAT_R32G32B32A32_SINT] = "rgba32i",
	[VK_FORMAT_R16G16B16A16_SINT] = "rgba16i",
	[VK_FORMAT_R8G8B8A8_SINT] = "rgba8i",
	[VK_FORMAT_R32_SINT] = "r32i",
	[VK_FORMAT_R32G32B32A32_UINT] = "rgba32ui",
	[VK_FORMAT_R16G16B16A16_UINT] = "rgba16ui",
	[VK_FORMAT_R8G8B8A8_UINT] = "rgba8ui",
	[VK_FORMAT_R32_UINT] = "r32ui",
	[VK_FORMAT_R32G32_SFLOAT] = "rg32f",
	[VK_FORMAT_R32G32_SINT] = "rg32i",
	[VK_FORMAT_R32G32_UINT] = "rg32ui",
};

/* The shader reads both, and then writes the values to both. */
static void as_storage(const struct format *format)
{
	struct buffer old;
	struct image image;
	VkBufferView view;

	if (!qualifiers[format->format])
		return;
	old = new_buffer(2 * VECTORS_BYTES, NULL);
	image = new_filled(format, COLOUR_ASPECT,
			   VK_IMAGE_USAGE_STORAGE_BIT |
				   VK_IMAGE_USAGE_SAMPLED_BIT);
	view = new_texel_view(new_texel_buffer(format), format->format);
	dispatch(labelled("exchange_%s_comp", qualifiers[format->format]),
		 SET(BIND_BUFFER(STORAGE_BUFFER, old),
		     BIND_BUFFER(UNIFORM_BUFFER, new_values(format)),
		     BIND_IMAGE(STORAGE_IMAGE, NULL, VIEW(image)),
		     BIND_TEXELS(STORAGE_TEXEL_BUFFER, view)),
		 1);
	emit_buffer(labelled("%s loaded", format->name),
		    type_of(format) == FLOATS ? KIND_FLOATS : KIND_WORDS, old);
	tolerance.error = write_error(format);
	emit_fetched("stored in an image", &image, COLOUR_ASPECT);
	emit_texels(format, "stored in a buffer", view);
}

static void sweep(void (*use)(const struct format *format))
{
	memset(fetch_pipelines, 0, sizeof(fetch_pipelines));
	memset(texel_pipelines, 0, sizeof(texel_pipelines));
	filter_pipeline = NULL;
	for (VkFormat i = 1; i < FORMAT_COUNT; i++) {
		if (!is_wanted(formats[i].name))
			continue;
		/* Its data must not depend on which other formats there are. */
		seed_random(i);
		vkGetPhysicalDeviceFormatProperties(physical_device, i, &can);
		tolerance = (struct tolerance){ read_error(&formats[i]) };
		use(&formats[i]);
	}
}

#define SWEEP(use)                  \
	static void all_##use(void) \
	{                           \
		sweep(as_##use);    \
	}

SWEEP(texture)
SWEEP(target)
SWEEP(cleared)
SWEEP(blit_source)
SWEEP(blit_destination)
SWEEP(texel_buffer)
SWEEP(attribute)
SWEEP(storage)

#define FLAGS (SCENE_FORMATS | SCENE_REPEATS)

const struct scene format_scenes[] = {
	{ "formats-texture", all_texture, FLAGS },
	{ "formats-target", all_target, FLAGS },
	{ "formats-cleared", all_cleared, FLAGS },
	{ "formats-blit-source", all_blit_source, FLAGS },
	{ "formats-blit-destination", all_blit_destination, FLAGS },
	{ "formats-texel-buffer", all_texel_buffer, FLAGS },
	{ "formats-attribute", all_attribute, FLAGS },
	{ "formats-storage", all_storage, FLAGS },
	{},
};
