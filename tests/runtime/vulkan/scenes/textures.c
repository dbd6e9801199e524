// SPDX-License-Identifier: MIT
/*
 * Sampling. The shaders' coordinates run from -1 to 2, so that on a texture of 8
 * texels they are odd sixteenths of a texel: exact, and never on a boundary.
 */
#include "scene.h"

#define TEXELS 8
/* lavapipe filters in 8 bits. */
#define FILTER_TOLERANCE ((struct tolerance){ 4.01 / 255, 0.005 })
/* The weights are not exact, and a cube's corners are left open. */
#define CUBE_TOLERANCE ((struct tolerance){ 10.0 / 255, 0.02 })

#define LINEAR .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR
#define MIPMAPS(mode) \
	.mipmapMode = VK_SAMPLER_MIPMAP_MODE_##mode, .maxLod = VK_LOD_CLAMP_NONE
#define WRAP(mode)                                      \
	.addressModeU = VK_SAMPLER_ADDRESS_MODE_##mode, \
	.addressModeV = VK_SAMPLER_ADDRESS_MODE_##mode, \
	.addressModeW = VK_SAMPLER_ADDRESS_MODE_##mode
#define AS(type) .viewType = VK_IMAGE_VIEW_TYPE_##type
#define NOISE(...) new_noise((VkImageCreateInfo){ __VA_ARGS__ })

static struct image new_noise(VkImageCreateInfo info)
{
	struct image image;

	info.usage = VK_IMAGE_USAGE_SAMPLED_BIT;
	image = new_image(info);
	for (uint32_t level = 0; level < image.info.mipLevels; level++) {
		VkImageAspectFlags aspect = formats[image.info.format].aspects;

		upload(&image, level, aspect,
		       new_random_buffer(level_bytes(&image, level, aspect)));
	}
	return image;
}

/* What the number means is up to the shader. */
static void show(const char *label, const char *shader, VkImageView view,
		 VkSampler sampler, float number)
{
	DRAW(label, COVER(shader), .push[0][0] = number,
	     .set = SET(BIND_IMAGE(COMBINED_IMAGE_SAMPLER, sampler, view)));
}

static void wrapping(void)
{
	const VkSamplerCustomBorderColorCreateInfoEXT custom = {
		TYPE(SAMPLER_CUSTOM_BORDER_COLOR_CREATE_INFO_EXT),
		.customBorderColor.float32 = { 0.9f, 0.5f, 0.1f, 0.7f },
		.format = RGBA8,
	};
	const int modes = VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE + 1;
	struct image image = NOISE(.extent = { TEXELS, TEXELS });
	struct image odd = NOISE(.extent = { 5, 11 });
	VkImageView view = VIEW(image);

	tolerance = FILTER_TOLERANCE;
	for (int mode = 0; mode < modes; mode++)
		for (VkFilter filter = 0; filter <= VK_FILTER_LINEAR; filter++)
			show(labelled("mode %d, filter %d", mode, filter),
			     "plain_frag", view,
			     SAMPLER(.magFilter = filter, .minFilter = filter,
				     .addressModeU = mode,
				     .addressModeV = (mode + 1) % modes),
			     0);
	for (VkBorderColor colour = 0;
	     colour <= VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE; colour += 2)
		show(labelled("border %d", colour), "plain_frag", view,
		     SAMPLER(LINEAR, WRAP(CLAMP_TO_BORDER),
			     .borderColor = colour),
		     0);
	show("custom border", "plain_frag", view,
	     SAMPLER(LINEAR, WRAP(CLAMP_TO_BORDER), .pNext = &custom,
		     .borderColor = VK_BORDER_COLOR_FLOAT_CUSTOM_EXT),
	     0);
	image = NOISE(.format = VK_FORMAT_R8G8B8A8_UINT,
		      .extent = { TEXELS, TEXELS });
	show("integer border", "integer_frag", VIEW(image),
	     SAMPLER(WRAP(CLAMP_TO_BORDER),
		     .borderColor = VK_BORDER_COLOR_INT_OPAQUE_BLACK),
	     0);
	show("odd size", "plain_frag", VIEW(odd), SAMPLER(LINEAR), 0);
	show("unnormalized", "texels_frag", view,
	     SAMPLER(LINEAR, WRAP(CLAMP_TO_EDGE),
		     .unnormalizedCoordinates = true),
	     0);
	show("offset", "offset_frag", view, SAMPLER(LINEAR), 0);
	show("projected", "projected_frag", view, SAMPLER(LINEAR), 0);
	show("gathered", "gather_frag", view, SAMPLER(), 0);
}

/* The shader "scaled" has a level of detail of 1, plus the number. */
static void mipmaps(void)
{
	struct image image = NOISE(.extent = { 32, 32 }, .mipLevels = 6);
	VkSampler nearest = SAMPLER(LINEAR, MIPMAPS(NEAREST));
	VkSampler linear = SAMPLER(LINEAR, MIPMAPS(LINEAR));
	VkImageView view = VIEW(image);

	tolerance = FILTER_TOLERANCE;
	show("implicit", "scaled_frag", view, linear, 0);
	show("shader's bias", "scaled_frag", view, linear, 1.25f);
	show("nearest level", "scaled_frag", view, nearest, 1.75f);
	show("sampler's bias", "scaled_frag", view,
	     SAMPLER(LINEAR, MIPMAPS(LINEAR), .mipLodBias = -0.5f), 0);
	show("least level", "scaled_frag", view,
	     SAMPLER(LINEAR, MIPMAPS(LINEAR), .minLod = 2.75f), 0);
	show("greatest level", "scaled_frag", view,
	     SAMPLER(LINEAR, MIPMAPS(LINEAR), .maxLod = 0.25f), 0);
	show("explicit", "level_frag", view, linear, 6);
	show("minified and magnified", "level_frag", view,
	     SAMPLER(.minFilter = VK_FILTER_LINEAR, MIPMAPS(LINEAR)), -2);
	show("gradients", "gradient_frag", view, linear, 0);
	show("some levels", "level_frag",
	     VIEW(image, .subresourceRange = { 0, 2, 2 }), linear, 4);
	show("fetched", "fetch_frag", VIEW(image, .subresourceRange = { 0, 1 }),
	     nearest, 0);
	DRAW("in a vertex shader", .vertex = "textured_vert",
	     .set = SET(BIND_IMAGE(COMBINED_IMAGE_SAMPLER, nearest, view)));
}

static void dimensions(void)
{
	struct image row = NOISE(.extent = { TEXELS }, .arrayLayers = 3);
	struct image volume = NOISE(.extent = { TEXELS, 4, 4 }, .mipLevels = 2);
	struct image faces = NOISE(.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT,
				   .extent = { 4, 4 }, .mipLevels = 2,
				   .arrayLayers = 13);
	VkImageView cube =
		VIEW(faces, AS(CUBE), .subresourceRange = { 0, 0, 1, 1, 6 });
	VkSampler linear = SAMPLER(LINEAR);

	tolerance = FILTER_TOLERANCE;
	show("1D", "row_frag", VIEW(row, .subresourceRange = { 0, 0, 1, 2, 1 }),
	     linear, 0);
	show("1D array", "rows_frag", VIEW(row, AS(1D_ARRAY)), linear, 0);
	show("2D array", "layers_frag",
	     VIEW(faces, AS(2D_ARRAY), .subresourceRange = { 0, 0, 2, 3, 4 }),
	     linear, 0);
	show("3D", "volume_frag", VIEW(volume), linear, 0);
	show("3D, between levels", "volume_frag", VIEW(volume),
	     SAMPLER(LINEAR, MIPMAPS(LINEAR), WRAP(MIRRORED_REPEAT)), 0.5f);
	tolerance = CUBE_TOLERANCE;
	show("cube", "cube_frag", cube, SAMPLER(), 0);
	show("seamless cube", "cube_frag", cube, linear, 0);
	show("cube array", "cubes_frag",
	     VIEW(faces, AS(CUBE_ARRAY),
		  .subresourceRange = { 0, 0, 2, 0, 12 }),
	     linear, 0);
}

static void shadows(void)
{
	struct image image = NOISE(.flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT,
				   .format = VK_FORMAT_D16_UNORM,
				   .extent = { TEXELS, TEXELS },
				   .arrayLayers = 6);
	struct image steps = IMAGE(.format = VK_FORMAT_D32_SFLOAT,
				   .extent = { TEXELS, TEXELS },
				   .usage = VK_IMAGE_USAGE_SAMPLED_BIT);
	struct buffer depths = new_buffer(TEXELS * TEXELS * 4, NULL);
	VkSampler less = SAMPLER(LINEAR, .compareEnable = true,
				 .compareOp = VK_COMPARE_OP_LESS);

	/* Quarters, like the shader's reference, so that some are equal. */
	for (int i = 0; i < TEXELS * TEXELS; i++)
		((float *)depths.cpu)[i] = (random_word() >> 30) / 4.0f;
	upload(&steps, 0, VK_IMAGE_ASPECT_DEPTH_BIT, depths);
	tolerance = FILTER_TOLERANCE;
	for (VkCompareOp i = VK_COMPARE_OP_LESS; i < VK_COMPARE_OP_ALWAYS; i++)
		show(labelled("comparison %d", i), "shadow_frag", VIEW(steps),
		     SAMPLER(.compareEnable = true, .compareOp = i), 0);
	show("filtered", "shadow_frag",
	     VIEW(image, .subresourceRange.layerCount = 1), less, 0);
	show("array", "shadow_layers_frag", VIEW(image, AS(2D_ARRAY)), less, 0);
	tolerance = CUBE_TOLERANCE;
	show("cube", "shadow_cube_frag", VIEW(image, AS(CUBE)), less, 0);
}

#define SWIZZLE(r, g, b, a)                                                 \
	.components = { VK_COMPONENT_SWIZZLE_##r, VK_COMPONENT_SWIZZLE_##g, \
			VK_COMPONENT_SWIZZLE_##b, VK_COMPONENT_SWIZZLE_##a }

static void views(void)
{
	const VkFormat others[] = { VK_FORMAT_B8G8R8A8_UNORM,
				    VK_FORMAT_R8G8B8A8_SRGB,
				    VK_FORMAT_A2B10G10R10_UNORM_PACK32, RGBA8 };
	const VkImageFormatListCreateInfo list = {
		TYPE(IMAGE_FORMAT_LIST_CREATE_INFO), NULL, COUNT(others), others
	};
	const VkImageViewUsageCreateInfo usage = {
		TYPE(IMAGE_VIEW_USAGE_CREATE_INFO), NULL,
		VK_IMAGE_USAGE_SAMPLED_BIT
	};
	struct image image = NOISE(.pNext = &list,
				   .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT,
				   .extent = { TEXELS, TEXELS });
	struct image blocks =
		NOISE(.flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT |
			       VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT,
		      .format = VK_FORMAT_BC1_RGB_UNORM_BLOCK,
		      .extent = { 4 * TEXELS, 4 * TEXELS });
	struct image linear =
		NOISE(.extent = { 5, 3 }, .tiling = VK_IMAGE_TILING_LINEAR);
	VkSampler sampler = SAMPLER();

	show("permuted", "plain_frag", VIEW(image, SWIZZLE(A, R, IDENTITY, G)),
	     sampler, 0);
	show("constants", "plain_frag",
	     VIEW(image, SWIZZLE(ONE, B, ZERO, R),
		  .format = VK_FORMAT_B8G8R8A8_UNORM),
	     sampler, 0);
	for (size_t i = 0; i < COUNT(others); i++)
		show(formats[others[i]].name, "plain_frag",
		     VIEW(image, .pNext = &usage, .format = others[i]), sampler,
		     0);
	show("blocks as texels", "integer_frag",
	     VIEW(blocks, .format = VK_FORMAT_R16G16B16A16_UINT,
		  .subresourceRange = { 0, 0, 1, 0, 1 }),
	     sampler, 0);
	show("linear tiling", "plain_frag", VIEW(linear), sampler, 0);
	DRAW("separate sampler", COVER("separate_frag"),
	     .set = SET(BIND_IMAGE(SAMPLED_IMAGE, NULL, VIEW(image)),
			BIND_IMAGE(SAMPLER, sampler, NULL),
			BIND_IMAGE(SAMPLER, SAMPLER(WRAP(CLAMP_TO_EDGE)), NULL,
				   .is_element = true)));
}

const struct scene texture_scenes[] = {
	{ "wrapping", wrapping },     { "mipmaps", mipmaps },
	{ "dimensions", dimensions }, { "shadows", shadows },
	{ "views", views },	      {},
};
