// SPDX-License-Identifier: MIT
/* What a GPU says of itself: its limits, identity and queue families. */
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "runtime/vulkan/device.h"
#include "runtime/vulkan/image.h"
#include "runtime/vulkan/pass.h"

#define SAMPLE_COUNTS (VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT)
/* Descriptors lie in memory, so only a pool's size limits them. */
#define MANY_DESCRIPTORS (1 << 16)
#define VARYING_COMPONENTS (4 * SHADER_LOCATIONS)

static const VkPhysicalDeviceLimits limits = {
	.maxImageDimension1D = TYCHO_MAX_SURFACE_SIZE,
	.maxImageDimension2D = TYCHO_MAX_SURFACE_SIZE,
	.maxImageDimension3D = TYCHO_MAX_LAYERS,
	.maxImageDimensionCube = TYCHO_MAX_SURFACE_SIZE,
	.maxImageArrayLayers = TYCHO_MAX_LAYERS,
	.maxTexelBufferElements = TYCHO_MAX_IMAGE_WIDTH,
	.maxUniformBufferRange = 1 << 16,
	.maxStorageBufferRange = INT32_MAX,
	.maxPushConstantsSize = SHADER_PUSH_CONSTANT_BYTES,
	.maxMemoryAllocationCount = 4096,
	.maxSamplerAllocationCount = MANY_DESCRIPTORS,
	.bufferImageGranularity = 1,
	.maxBoundDescriptorSets = SHADER_SETS,
	.maxPerStageDescriptorSamplers = MANY_DESCRIPTORS,
	.maxPerStageDescriptorUniformBuffers = MANY_DESCRIPTORS,
	.maxPerStageDescriptorStorageBuffers = MANY_DESCRIPTORS,
	.maxPerStageDescriptorSampledImages = MANY_DESCRIPTORS,
	.maxPerStageDescriptorStorageImages = MANY_DESCRIPTORS,
	.maxPerStageDescriptorInputAttachments = MANY_DESCRIPTORS,
	.maxPerStageResources = MANY_DESCRIPTORS,
	.maxDescriptorSetSamplers = MANY_DESCRIPTORS,
	.maxDescriptorSetUniformBuffers = MANY_DESCRIPTORS,
	.maxDescriptorSetUniformBuffersDynamic = SHADER_DYNAMIC_BUFFERS / 2,
	.maxDescriptorSetStorageBuffers = MANY_DESCRIPTORS,
	.maxDescriptorSetStorageBuffersDynamic = SHADER_DYNAMIC_BUFFERS / 2,
	.maxDescriptorSetSampledImages = MANY_DESCRIPTORS,
	.maxDescriptorSetStorageImages = MANY_DESCRIPTORS,
	.maxDescriptorSetInputAttachments = MANY_DESCRIPTORS,
	.maxVertexInputAttributes = SHADER_VERTEX_ATTRIBUTES,
	.maxVertexInputBindings = SHADER_VERTEX_BUFFERS,
	.maxVertexInputAttributeOffset = UINT16_MAX,
	.maxVertexInputBindingStride = UINT16_MAX,
	.maxVertexOutputComponents = VARYING_COMPONENTS,
	.maxGeometryShaderInvocations = 32,
	.maxGeometryInputComponents = 64,
	.maxGeometryOutputComponents = VARYING_COMPONENTS,
	.maxGeometryOutputVertices = 256,
	.maxGeometryTotalOutputComponents = 1024,
	.maxFragmentInputComponents = VARYING_COMPONENTS,
	.maxFragmentOutputAttachments = TYCHO_MAX_TARGETS,
	.maxFragmentCombinedOutputResources = MANY_DESCRIPTORS,
	.subPixelPrecisionBits = TYCHO_SUBPIXEL_BITS,
	.subTexelPrecisionBits = 8,
	.mipmapPrecisionBits = 8,
	.maxDrawIndexedIndexValue = UINT32_MAX,
	.maxDrawIndirectCount = UINT16_MAX,
	.maxSamplerLodBias = TYCHO_MAX_LEVEL_BIAS,
	.maxSamplerAnisotropy = 1,
	.maxViewports = 1,
	.maxViewportDimensions = { TYCHO_MAX_SURFACE_SIZE,
				   TYCHO_MAX_SURFACE_SIZE },
	.viewportBoundsRange = { -2 * TYCHO_MAX_SURFACE_SIZE,
				 2 * TYCHO_MAX_SURFACE_SIZE - 1 },
	.viewportSubPixelBits = TYCHO_SUBPIXEL_BITS,
	.minMemoryMapAlignment = TYCHO_PAGE_BYTES,
	.minTexelBufferOffsetAlignment = SHADER_BUFFER_ALIGN,
	.minUniformBufferOffsetAlignment = SHADER_BUFFER_ALIGN,
	.minStorageBufferOffsetAlignment = SHADER_BUFFER_ALIGN,
	.minTexelOffset = -8,
	.maxTexelOffset = 7,
	.maxFramebufferWidth = TYCHO_MAX_SURFACE_SIZE,
	.maxFramebufferHeight = TYCHO_MAX_SURFACE_SIZE,
	.maxFramebufferLayers = TYCHO_MAX_LAYERS,
	.framebufferColorSampleCounts = SAMPLE_COUNTS,
	.framebufferDepthSampleCounts = SAMPLE_COUNTS,
	.framebufferStencilSampleCounts = SAMPLE_COUNTS,
	.framebufferNoAttachmentsSampleCounts = SAMPLE_COUNTS,
	.maxColorAttachments = TYCHO_MAX_TARGETS,
	.sampledImageColorSampleCounts = SAMPLE_COUNTS,
	.sampledImageIntegerSampleCounts = SAMPLE_COUNTS,
	.sampledImageDepthSampleCounts = SAMPLE_COUNTS,
	.sampledImageStencilSampleCounts = SAMPLE_COUNTS,
	.storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT,
	.maxSampleMaskWords = 1,
	.timestampComputeAndGraphics = VK_TRUE,
	.timestampPeriod = 1,
	.maxClipDistances = TYCHO_MAX_DISTANCES,
	.maxCullDistances = TYCHO_MAX_DISTANCES,
	.maxCombinedClipAndCullDistances = TYCHO_MAX_DISTANCES,
	.discreteQueuePriorities = 2,
	.pointSizeRange = { 1, TYCHO_MAX_POINT_SIZE },
	.lineWidthRange = { 1, TYCHO_MAX_LINE_WIDTH },
	.pointSizeGranularity = 1.0F / (1 << TYCHO_SUBPIXEL_BITS),
	.lineWidthGranularity = 1.0F / (1 << TYCHO_SUBPIXEL_BITS),
	.strictLines = VK_TRUE,
	.standardSampleLocations = VK_TRUE,
	.optimalBufferCopyOffsetAlignment = 1,
	.optimalBufferCopyRowPitchAlignment = 1,
	.nonCoherentAtomSize = 1,
};

/* Two drivers with the same one lay out images alike. */
static const uint8_t driver_uuid[VK_UUID_SIZE] = "tycho " TYCHO_VERSION;

void vkGetPhysicalDeviceProperties(VkPhysicalDevice gpu,
				   VkPhysicalDeviceProperties *properties)
{
	VkPhysicalDeviceLimits *ours = &properties->limits;

	*properties = (VkPhysicalDeviceProperties){
		.apiVersion = VK_MAKE_API_VERSION(0, 1, 0, VK_HEADER_VERSION),
		.driverVersion = TYCHO_VERSION_NUMBER,
		.vendorID = gpu->drm->deviceinfo.pci->vendor_id,
		.deviceID = gpu->drm->deviceinfo.pci->device_id,
		.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU,
		.limits = limits,
	};
	snprintf(properties->deviceName, sizeof(properties->deviceName),
		 "Tycho %s", gpu->chip.name);
	memcpy(properties->pipelineCacheUUID, driver_uuid, VK_UUID_SIZE);
	ours->maxComputeSharedMemorySize = gpu->chip.shared_bytes_per_block;
	ours->maxComputeWorkGroupInvocations = gpu->chip.threads_per_block;
	for (int axis = 0; axis < 3; axis++) {
		ours->maxComputeWorkGroupCount[axis] = gpu->chip.max_grid[axis];
		ours->maxComputeWorkGroupSize[axis] = gpu->chip.max_block[axis];
	}
}

static void identify(VkPhysicalDevice gpu, VkPhysicalDeviceIDProperties *ids)
{
	const drmPciBusInfo *bus = gpu->drm->businfo.pci;

	fill_structure(ids, &(VkPhysicalDeviceIDProperties){ 0 }, sizeof(*ids));
	snprintf((char *)ids->deviceUUID, VK_UUID_SIZE, "%04x:%02x:%02x.%x",
		 bus->domain, bus->bus, bus->dev, bus->func);
	memcpy(ids->driverUUID, driver_uuid, VK_UUID_SIZE);
}

static VkBool32 find_node(drmDevicePtr drm, int type, int64_t *major_number,
			  int64_t *minor_number)
{
	struct stat node = { 0 };
	bool exists = drm->available_nodes & 1 << type &&
		      !stat(drm->nodes[type], &node);

	*major_number = major(node.st_rdev);
	*minor_number = minor(node.st_rdev);
	return exists;
}

static void give_extended(VkPhysicalDevice gpu, VkBaseOutStructure *out)
{
	union {
		VkBaseOutStructure base;
		VkPhysicalDeviceCustomBorderColorPropertiesEXT border;
		VkPhysicalDeviceDrmPropertiesEXT drm;
		VkPhysicalDeviceIDProperties ids;
		VkPhysicalDeviceLineRasterizationPropertiesEXT lines;
		VkPhysicalDeviceMultiviewProperties views;
		VkPhysicalDevicePointClippingProperties points;
		VkPhysicalDeviceProvokingVertexPropertiesEXT provoking;
		VkPhysicalDeviceTimelineSemaphoreProperties timeline;
	} *as = (void *)out;

	switch (out->sType) {
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CUSTOM_BORDER_COLOR_PROPERTIES_EXT:
		as->border.maxCustomBorderColorSamplers = MANY_DESCRIPTORS;
		break;
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT:
		as->drm.hasPrimary = find_node(gpu->drm, DRM_NODE_PRIMARY,
					       &as->drm.primaryMajor,
					       &as->drm.primaryMinor);
		as->drm.hasRender = find_node(gpu->drm, DRM_NODE_RENDER,
					      &as->drm.renderMajor,
					      &as->drm.renderMinor);
		break;
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES:
		identify(gpu, &as->ids);
		break;
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_PROPERTIES_EXT:
		as->lines.lineSubPixelPrecisionBits = TYCHO_SUBPIXEL_BITS;
		break;
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES:
		as->views.maxMultiviewViewCount = MAX_VIEWS;
		as->views.maxMultiviewInstanceIndex = INT32_MAX;
		break;
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_POINT_CLIPPING_PROPERTIES:
		as->points.pointClippingBehavior =
			VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES;
		break;
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROVOKING_VERTEX_PROPERTIES_EXT:
		as->provoking.provokingVertexModePerPipeline = VK_TRUE;
		as->provoking
			.transformFeedbackPreservesTriangleFanProvokingVertex =
			VK_FALSE;
		break;
	case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_PROPERTIES:
		as->timeline.maxTimelineSemaphoreValueDifference = UINT64_MAX;
		break;
	default:
		break;
	}
}

void vkGetPhysicalDeviceProperties2KHR(VkPhysicalDevice gpu,
				       VkPhysicalDeviceProperties2 *properties)
{
	vkGetPhysicalDeviceProperties(gpu, &properties->properties);
	for (VkBaseOutStructure *out = properties->pNext; out; out = out->pNext)
		give_extended(gpu, out);
}

#define FAMILY(flags) \
	{ VK_QUEUE_TRANSFER_BIT | (flags), FAMILY_QUEUES, 64, { 1, 1, 1 } }

static const VkQueueFamilyProperties families[FAMILIES] = {
	[FAMILY_GRAPHICS] =
		FAMILY(VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT),
	[FAMILY_COMPUTE] = FAMILY(VK_QUEUE_COMPUTE_BIT),
	[FAMILY_TRANSFER] = FAMILY(0),
};

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice gpu,
					      uint32_t *count,
					      VkQueueFamilyProperties *list)
{
	give_list(count, list, families, FAMILIES, sizeof(*list));
}

void vkGetPhysicalDeviceQueueFamilyProperties2KHR(
	VkPhysicalDevice gpu, uint32_t *count, VkQueueFamilyProperties2 *list)
{
	*count = list ? MIN(*count, FAMILIES) : FAMILIES;
	for (uint32_t n = 0; list && n < *count; n++)
		list[n].queueFamilyProperties = families[n];
}
