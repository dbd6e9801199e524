// SPDX-License-Identifier: MIT
/* What the device reports, against what Vulkan 1.0 requires and Tycho promises. */
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "objects.h"

#define FEATURE(name) VK_FORMAT_FEATURE_##name##_BIT
#define SAMPLED (FEATURE(SAMPLED_IMAGE) | FEATURE(BLIT_SRC))
#define FILTERED (SAMPLED | FEATURE(SAMPLED_IMAGE_FILTER_LINEAR))
#define TARGET (SAMPLED | FEATURE(COLOR_ATTACHMENT) | FEATURE(BLIT_DST))
#define BLENDED                                          \
	(TARGET | FEATURE(SAMPLED_IMAGE_FILTER_LINEAR) | \
	 FEATURE(COLOR_ATTACHMENT_BLEND))
#define STORED FEATURE(STORAGE_IMAGE)
#define DEPTH FEATURE(DEPTH_STENCIL_ATTACHMENT)
#define VERTEX FEATURE(VERTEX_BUFFER)
#define TEXELS FEATURE(UNIFORM_TEXEL_BUFFER)
#define READ (VERTEX | TEXELS)
#define WRITTEN (READ | FEATURE(STORAGE_TEXEL_BUFFER))
#define RANGE(first, last) VK_FORMAT_##first, VK_FORMAT_##last
#define ONE(name) RANGE(name, name)

/* The specification's tables of mandatory format support. */
static const struct {
	VkFormat first, last;
	VkFormatFeatureFlags image, buffer;
} required[] = {
	{ ONE(B4G4R4A4_UNORM_PACK16), FILTERED },
	{ ONE(R5G6B5_UNORM_PACK16), BLENDED },
	{ ONE(A1R5G5B5_UNORM_PACK16), BLENDED },
	{ ONE(R8_UNORM), BLENDED, READ },
	{ ONE(R8_SNORM), FILTERED, READ },
	{ RANGE(R8_UINT, R8_SINT), TARGET, READ },
	{ ONE(R8G8_UNORM), BLENDED, READ },
	{ ONE(R8G8_SNORM), FILTERED, READ },
	{ RANGE(R8G8_UINT, R8G8_SINT), TARGET, READ },
	{ ONE(R8G8B8A8_UNORM), BLENDED | STORED, WRITTEN },
	{ ONE(R8G8B8A8_SNORM), FILTERED | STORED, WRITTEN },
	{ RANGE(R8G8B8A8_UINT, R8G8B8A8_SINT), TARGET | STORED, WRITTEN },
	{ ONE(R8G8B8A8_SRGB), BLENDED },
	{ ONE(B8G8R8A8_UNORM), BLENDED, READ },
	{ ONE(B8G8R8A8_SRGB), BLENDED },
	{ ONE(A8B8G8R8_UNORM_PACK32), BLENDED, WRITTEN },
	{ ONE(A8B8G8R8_SNORM_PACK32), FILTERED, WRITTEN },
	{ RANGE(A8B8G8R8_UINT_PACK32, A8B8G8R8_SINT_PACK32), TARGET, WRITTEN },
	{ ONE(A8B8G8R8_SRGB_PACK32), BLENDED },
	{ ONE(A2B10G10R10_UNORM_PACK32), BLENDED, READ },
	{ ONE(A2B10G10R10_UINT_PACK32), TARGET, TEXELS },
	{ RANGE(R16_UNORM, R16_SNORM), 0, VERTEX },
	{ RANGE(R16_UINT, R16_SINT), TARGET, READ },
	{ ONE(R16_SFLOAT), BLENDED, READ },
	{ RANGE(R16G16_UNORM, R16G16_SNORM), 0, VERTEX },
	{ RANGE(R16G16_UINT, R16G16_SINT), TARGET, READ },
	{ ONE(R16G16_SFLOAT), BLENDED, READ },
	{ RANGE(R16G16B16A16_UNORM, R16G16B16A16_SNORM), 0, VERTEX },
	{ RANGE(R16G16B16A16_UINT, R16G16B16A16_SINT), TARGET | STORED,
	  WRITTEN },
	{ ONE(R16G16B16A16_SFLOAT), BLENDED | STORED, WRITTEN },
	{ RANGE(R32_UINT, R32_SINT), FEATURE(STORAGE_IMAGE_ATOMIC),
	  FEATURE(STORAGE_TEXEL_BUFFER_ATOMIC) },
	{ RANGE(R32_UINT, R32G32_SFLOAT), TARGET | STORED, WRITTEN },
	{ RANGE(R32G32B32_UINT, R32G32B32_SFLOAT), 0, VERTEX },
	{ RANGE(R32G32B32A32_UINT, R32G32B32A32_SFLOAT), TARGET | STORED,
	  WRITTEN },
	{ ONE(B10G11R11_UFLOAT_PACK32), FILTERED, TEXELS },
	{ ONE(E5B9G9R9_UFLOAT_PACK32), FILTERED },
	{ ONE(D16_UNORM), SAMPLED | DEPTH },
	/* Each has an alternative as an attachment, but the scenes use these. */
	{ ONE(D32_SFLOAT), SAMPLED | DEPTH },
	{ ONE(D24_UNORM_S8_UINT), DEPTH },
	{ RANGE(BC1_RGB_UNORM_BLOCK, BC7_SRGB_BLOCK), FILTERED },
};

static unsigned int faults;

static void require(bool condition, const char *what)
{
	if (!condition)
		print_error("# %s falls short\n", what);
	faults += !condition;
}

static void check_no_faults(void)
{
	unsigned int found = faults;

	faults = 0;
	assert_int_equal(found, 0);
}

static void the_required_formats_are_there(void **state)
{
	for (size_t i = 0; i < COUNT(required); i++)
		for (VkFormat format = required[i].first;
		     format <= required[i].last; format++) {
			VkFormatProperties can;

			vkGetPhysicalDeviceFormatProperties(physical_device,
							    format, &can);
			require(!(required[i].image &
				  ~can.optimalTilingFeatures) &&
					!(required[i].buffer &
					  ~can.bufferFeatures),
				formats[format].name);
		}
	check_no_faults();
}

static void check_image_limits(const struct format *format,
			       VkFormatFeatureFlags can,
			       VkFormatFeatureFlags feature,
			       VkImageUsageFlags usage)
{
	const VkPhysicalDeviceLimits *limits = &properties.limits;
	bool is_integer = format->aspects == COLOUR_ASPECT &&
			  (format->number == NUMBER_UINT ||
			   format->number == NUMBER_SINT);
	VkImageFormatProperties most;
	VkResult result = vkGetPhysicalDeviceImageFormatProperties(
		physical_device, format->format, VK_IMAGE_TYPE_2D,
		VK_IMAGE_TILING_OPTIMAL, usage, 0, &most);

	require(!result == !!(can & feature), format->name);
	if (result)
		return;
	require(most.maxExtent.width >= limits->maxImageDimension2D &&
			1u << most.maxMipLevels > most.maxExtent.width &&
			most.maxArrayLayers >= limits->maxImageArrayLayers &&
			most.maxResourceSize >= 1u << 31,
		format->name);
	if (feature & (DEPTH | FEATURE(COLOR_ATTACHMENT)) && !is_integer)
		require(most.sampleCounts & VK_SAMPLE_COUNT_4_BIT,
			format->name);
}

static void images_can_be_made_as_their_formats_say(void **state)
{
	for (VkFormat i = 1; i < FORMAT_COUNT; i++) {
		const struct format *format = &formats[i];
		VkFormatFeatureFlags can;
		VkFormatProperties all;

		vkGetPhysicalDeviceFormatProperties(physical_device, i, &all);
		can = all.optimalTilingFeatures;
		check_image_limits(format, can, FEATURE(SAMPLED_IMAGE),
				   VK_IMAGE_USAGE_SAMPLED_BIT);
		check_image_limits(format, can, STORED,
				   VK_IMAGE_USAGE_STORAGE_BIT);
		check_image_limits(format, can, FEATURE(COLOR_ATTACHMENT),
				   VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT);
		check_image_limits(format, can, DEPTH,
				   VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT);
		/* VK_KHR_maintenance1 asks this. */
		if (can & FEATURE(SAMPLED_IMAGE))
			require(can & FEATURE(TRANSFER_SRC) &&
					can & FEATURE(TRANSFER_DST),
				format->name);
	}
	check_no_faults();
}

#define AT_LEAST(name, value) require(properties.limits.name >= (value), #name)
#define AT_MOST(name, value) require(properties.limits.name <= (value), #name)
#define FOUR_SAMPLES(name) require((properties.limits.name & 5) == 5, #name)

/* The specification's required limits, for a device with Tycho's features. */
static void resources_have_the_required_limits(void **state)
{
	AT_LEAST(maxImageDimension1D, 4096);
	AT_LEAST(maxImageDimension2D, 4096);
	AT_LEAST(maxImageDimension3D, 256);
	AT_LEAST(maxImageDimensionCube, 4096);
	AT_LEAST(maxImageArrayLayers, 256);
	AT_LEAST(maxTexelBufferElements, 65536);
	AT_LEAST(maxUniformBufferRange, 16384);
	AT_LEAST(maxStorageBufferRange, 1 << 27);
	AT_LEAST(maxPushConstantsSize, 128);
	AT_LEAST(maxMemoryAllocationCount, 4096);
	AT_LEAST(maxSamplerAllocationCount, 4000);
	AT_MOST(bufferImageGranularity, 131072);
	AT_LEAST(maxBoundDescriptorSets, 4);
	AT_LEAST(maxPerStageDescriptorSamplers, 16);
	AT_LEAST(maxPerStageDescriptorUniformBuffers, 12);
	AT_LEAST(maxPerStageDescriptorStorageBuffers, 4);
	AT_LEAST(maxPerStageDescriptorSampledImages, 16);
	AT_LEAST(maxPerStageDescriptorStorageImages, 4);
	AT_LEAST(maxPerStageDescriptorInputAttachments, 4);
	/* The sum of the last five, and of the colour attachments. */
	AT_LEAST(maxPerStageResources, 44);
	/* For four stages. */
	AT_LEAST(maxDescriptorSetSamplers, 4 * 16);
	AT_LEAST(maxDescriptorSetUniformBuffers, 4 * 12);
	AT_LEAST(maxDescriptorSetUniformBuffersDynamic, 8);
	AT_LEAST(maxDescriptorSetStorageBuffers, 4 * 4);
	AT_LEAST(maxDescriptorSetStorageBuffersDynamic, 4);
	AT_LEAST(maxDescriptorSetSampledImages, 4 * 16);
	AT_LEAST(maxDescriptorSetStorageImages, 4 * 4);
	AT_LEAST(maxDescriptorSetInputAttachments, 4);
	AT_LEAST(minMemoryMapAlignment, 64);
	AT_MOST(minTexelBufferOffsetAlignment, 256);
	AT_MOST(minUniformBufferOffsetAlignment, 256);
	AT_MOST(minStorageBufferOffsetAlignment, 256);
	AT_MOST(nonCoherentAtomSize, 256);
	AT_LEAST(subTexelPrecisionBits, 4);
	AT_LEAST(mipmapPrecisionBits, 4);
	AT_LEAST(maxSamplerLodBias, 2);
	AT_LEAST(maxSamplerAnisotropy, 1);
	AT_MOST(minTexelOffset, -8);
	AT_LEAST(maxTexelOffset, 7);
	FOUR_SAMPLES(sampledImageColorSampleCounts);
	FOUR_SAMPLES(sampledImageDepthSampleCounts);
	FOUR_SAMPLES(sampledImageStencilSampleCounts);
	AT_LEAST(sampledImageIntegerSampleCounts, 1);
	AT_LEAST(storageImageSampleCounts, 1);
	check_no_faults();
}

static void pipelines_have_the_required_limits(void **state)
{
	AT_LEAST(maxVertexInputAttributes, 16);
	AT_LEAST(maxVertexInputBindings, 16);
	AT_LEAST(maxVertexInputAttributeOffset, 2047);
	AT_LEAST(maxVertexInputBindingStride, 2048);
	AT_LEAST(maxVertexOutputComponents, 64);
	AT_LEAST(maxGeometryShaderInvocations, 32);
	AT_LEAST(maxGeometryInputComponents, 64);
	AT_LEAST(maxGeometryOutputComponents, 64);
	AT_LEAST(maxGeometryOutputVertices, 256);
	AT_LEAST(maxGeometryTotalOutputComponents, 1024);
	AT_LEAST(maxFragmentInputComponents, 64);
	AT_LEAST(maxFragmentOutputAttachments, 4);
	AT_LEAST(maxFragmentCombinedOutputResources, 4);
	AT_LEAST(maxComputeSharedMemorySize, 16384);
	AT_LEAST(maxComputeWorkGroupInvocations, 128);
	for (int i = 0; i < 3; i++) {
		AT_LEAST(maxComputeWorkGroupCount[i], 65535);
		AT_LEAST(maxComputeWorkGroupSize[i], i < 2 ? 128u : 64u);
	}
	AT_LEAST(subPixelPrecisionBits, 4);
	AT_LEAST(maxDrawIndexedIndexValue, UINT32_MAX);
	AT_LEAST(maxDrawIndirectCount, 65535);
	AT_LEAST(maxViewports, 1);
	AT_LEAST(maxViewportDimensions[0], 4096);
	AT_LEAST(maxViewportDimensions[1], 4096);
	AT_MOST(viewportBoundsRange[0], -8192);
	AT_LEAST(viewportBoundsRange[1], 8191);
	AT_LEAST(maxFramebufferWidth, 4096);
	AT_LEAST(maxFramebufferHeight, 4096);
	AT_LEAST(maxFramebufferLayers, 256);
	FOUR_SAMPLES(framebufferColorSampleCounts);
	FOUR_SAMPLES(framebufferDepthSampleCounts);
	FOUR_SAMPLES(framebufferStencilSampleCounts);
	FOUR_SAMPLES(framebufferNoAttachmentsSampleCounts);
	AT_LEAST(maxColorAttachments, 4);
	AT_LEAST(maxSampleMaskWords, 1);
	AT_LEAST(maxClipDistances, 8);
	AT_LEAST(maxCullDistances, 8);
	AT_LEAST(maxCombinedClipAndCullDistances, 8);
	AT_LEAST(discreteQueuePriorities, 2);
	AT_MOST(pointSizeRange[0], 1);
	AT_LEAST(pointSizeRange[1],
		 64 - properties.limits.pointSizeGranularity);
	AT_MOST(pointSizeGranularity, 1);
	AT_MOST(lineWidthRange[0], 1);
	AT_LEAST(lineWidthRange[1], 8 - properties.limits.lineWidthGranularity);
	AT_MOST(lineWidthGranularity, 1);
	check_no_faults();
}

static void tycho_has_its_features_extensions_and_queues(void **state)
{
	const VkQueueFlags expected[FAMILIES] = {
		VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT |
			VK_QUEUE_TRANSFER_BIT,
		VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
		VK_QUEUE_TRANSFER_BIT,
	};
	VkQueueFamilyProperties families[FAMILIES + 1];
	uint32_t count = COUNT(families);

	skip_unless(is_tycho(), "Tycho");
	for (const char *const *name = tycho_extensions; *name; name++)
		require(has_extension(*name), *name);
	check_no_faults();
	assert_memory_equal(&features, &tycho_features, sizeof(features));
	vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &count,
						 families);
	assert_int_equal(count, FAMILIES);
	for (uint32_t i = 0; i < FAMILIES; i++) {
		assert_int_equal(families[i].queueFlags, expected[i]);
		assert_true(families[i].queueCount >= QUEUES_PER_FAMILY);
	}
}

static void the_device_names_its_drm_nodes(void **state)
{
	VkPhysicalDeviceDrmPropertiesEXT drm = { TYPE(
		PHYSICAL_DEVICE_DRM_PROPERTIES_EXT) };
	VkPhysicalDeviceProperties2 all = { TYPE(PHYSICAL_DEVICE_PROPERTIES_2),
					    &drm };
	struct stat render, primary;

	skip_unless(has_extension("VK_EXT_physical_device_drm"), "DRM");
	EXT(vkGetPhysicalDeviceProperties2KHR)(physical_device, &all);
	assert_false(stat("/dev/dri/renderD128", &render));
	assert_false(stat("/dev/dri/card0", &primary));
	assert_true(drm.hasRender && drm.hasPrimary);
	assert_int_equal(makedev(drm.renderMajor, drm.renderMinor),
			 render.st_rdev);
	assert_int_equal(makedev(drm.primaryMajor, drm.primaryMinor),
			 primary.st_rdev);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_required_formats_are_there),
		cmocka_unit_test(images_can_be_made_as_their_formats_say),
		cmocka_unit_test(resources_have_the_required_limits),
		cmocka_unit_test(pipelines_have_the_required_limits),
		cmocka_unit_test(tycho_has_its_features_extensions_and_queues),
		cmocka_unit_test(the_device_names_its_drm_nodes),
	};

	instance_open(false);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
