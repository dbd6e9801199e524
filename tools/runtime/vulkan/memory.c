// SPDX-License-Identifier: MIT
#include "runtime/vulkan/memory.h"

#include <fcntl.h>
#include <unistd.h>

#include "runtime/vulkan/image.h"

#define ALL_MEMORY_TYPES ((1 << MEMORY_TYPES) - 1)
#define MAPPABLE                               \
	(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | \
	 VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

enum {
	HEAP_CARD,
	HEAP_SYSTEM,
	HEAPS
};

void vkGetPhysicalDeviceMemoryProperties(
	VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties *properties)
{
	const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
	const VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;

	*properties = (VkPhysicalDeviceMemoryProperties){
		.memoryTypeCount = MEMORY_TYPES,
		.memoryTypes = {
			[MEMORY_ON_CARD] = { local, HEAP_CARD },
			[MEMORY_IN_SYSTEM] = { MAPPABLE | cached, HEAP_SYSTEM },
			[MEMORY_ON_CARD_MAPPED] = { MAPPABLE | local, HEAP_CARD },
		},
		.memoryHeapCount = HEAPS,
		.memoryHeaps = {
			[HEAP_CARD] = { gpu->device_bytes, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT },
			[HEAP_SYSTEM] = { gpu->system_bytes },
		},
	};
}

void vkGetPhysicalDeviceMemoryProperties2KHR(
	VkPhysicalDevice gpu, VkPhysicalDeviceMemoryProperties2 *properties)
{
	vkGetPhysicalDeviceMemoryProperties(gpu, &properties->memoryProperties);
}

VkExternalMemoryProperties
external_memory(VkExternalMemoryHandleTypeFlagBits type)
{
	if (!(type & MEMORY_HANDLE_TYPES))
		return (VkExternalMemoryProperties){ 0, 0, type };
	return (VkExternalMemoryProperties){
		VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT |
			VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT,
		MEMORY_HANDLE_TYPES,
		MEMORY_HANDLE_TYPES,
	};
}

void vkGetPhysicalDeviceExternalBufferPropertiesKHR(
	VkPhysicalDevice gpu, const VkPhysicalDeviceExternalBufferInfo *info,
	VkExternalBufferProperties *properties)
{
	properties->externalMemoryProperties =
		external_memory(info->handleType);
}

/* Only a success takes the program's descriptor. */
static VkResult import(VkDevice device, VkDeviceMemory memory,
		       const VkImportMemoryFdInfoKHR *from, uint64_t bytes)
{
	if (gpu_buffer_import(device->gpu, from->fd, NULL, &memory->buffer))
		return explain(VK_ERROR_INVALID_EXTERNAL_HANDLE, "%s",
			       gpu_error());
	if (gpu_buffer_bytes(memory->buffer) < bytes)
		return explain(VK_ERROR_INVALID_EXTERNAL_HANDLE,
			       "the dma-buf has %zu bytes, not %lu",
			       gpu_buffer_bytes(memory->buffer), bytes);
	if (from->handleType ==
	    VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT) {
		fcntl(from->fd, F_SETFD, FD_CLOEXEC);
		memory->dma_buf = from->fd;
	} else {
		close(from->fd);
	}
	return VK_SUCCESS;
}

static VkResult allocate(VkDevice device, VkDeviceMemory memory,
			 const VkMemoryAllocateInfo *info)
{
	const VkExportMemoryAllocateInfo *export =
		CHAINED(info, EXPORT_MEMORY_ALLOCATE_INFO);
	VkFlags handles = export ? export->handleTypes : 0;
	uint32_t place = info->memoryTypeIndex == MEMORY_IN_SYSTEM ?
				 GPU_BUFFER_SYSTEM :
				 GPU_BUFFER_DEVICE;
	VkResult result = device_allocate(
		device, info->allocationSize,
		place | (handles ? GPU_BUFFER_SHAREABLE : 0), &memory->buffer);

	if (!result &&
	    handles & VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT &&
	    gpu_buffer_export(memory->buffer, &memory->dma_buf))
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	return result;
}

VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
			  const VkAllocationCallbacks *allocator,
			  VkDeviceMemory *made)
{
	const VkImportMemoryFdInfoKHR *from =
		CHAINED(info, IMPORT_MEMORY_FD_INFO_KHR);
	VkDeviceMemory memory = calloc(1, sizeof(*memory));
	VkResult result;

	if (!memory)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	memory->dma_buf = -1;
	result = from && from->handleType ?
			 import(device, memory, from, info->allocationSize) :
			 allocate(device, memory, info);
	if (result)
		vkFreeMemory(device, memory, allocator);
	else
		*made = memory;
	return result;
}

void vkFreeMemory(VkDevice device, VkDeviceMemory memory,
		  const VkAllocationCallbacks *allocator)
{
	if (!memory)
		return;
	if (memory->dma_buf >= 0)
		close(memory->dma_buf);
	gpu_buffer_destroy(memory->buffer);
	free(memory);
}

VkResult vkGetMemoryFdKHR(VkDevice device, const VkMemoryGetFdInfoKHR *info,
			  int *fd)
{
	return gpu_buffer_export(info->memory->buffer, fd) ?
		       VK_ERROR_TOO_MANY_OBJECTS :
		       VK_SUCCESS;
}

VkResult vkGetMemoryFdPropertiesKHR(VkDevice device,
				    VkExternalMemoryHandleTypeFlagBits type,
				    int fd, VkMemoryFdPropertiesKHR *properties)
{
	struct gpu_buffer *trial;

	if (gpu_buffer_import(device->gpu, fd, NULL, &trial))
		return VK_ERROR_INVALID_EXTERNAL_HANDLE;
	gpu_buffer_destroy(trial);
	properties->memoryTypeBits = ALL_MEMORY_TYPES;
	return VK_SUCCESS;
}

/* All memory is mapped for as long as it lives, and is coherent. */
VkResult vkMapMemory(VkDevice device, VkDeviceMemory memory,
		     VkDeviceSize offset, VkDeviceSize bytes,
		     VkMemoryMapFlags flags, void **pointer)
{
	*pointer = (char *)gpu_buffer_cpu(memory->buffer) + offset;
	return VK_SUCCESS;
}

void vkUnmapMemory(VkDevice device, VkDeviceMemory memory)
{
}

VkResult vkFlushMappedMemoryRanges(VkDevice device, uint32_t count,
				   const VkMappedMemoryRange *ranges)
{
	return VK_SUCCESS;
}

VkResult vkInvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
					const VkMappedMemoryRange *ranges)
{
	return VK_SUCCESS;
}

void vkGetDeviceMemoryCommitment(VkDevice device, VkDeviceMemory memory,
				 VkDeviceSize *bytes)
{
	*bytes = gpu_buffer_bytes(memory->buffer);
}

VkMemoryRequirements memory_requirements(uint64_t bytes)
{
	return (VkMemoryRequirements){ roundup(bytes, SHADER_BUFFER_ALIGN),
				       SHADER_BUFFER_ALIGN, ALL_MEMORY_TYPES };
}

void give_requirements(VkMemoryRequirements2 *to, uint64_t bytes)
{
	VkMemoryDedicatedRequirements *dedicated =
		CHAINED(to, MEMORY_DEDICATED_REQUIREMENTS);

	to->memoryRequirements = memory_requirements(bytes);
	if (dedicated) {
		dedicated->prefersDedicatedAllocation = VK_FALSE;
		dedicated->requiresDedicatedAllocation = VK_FALSE;
	}
}

VkResult vkCreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
			const VkAllocationCallbacks *allocator, VkBuffer *made)
{
	if (info->size > INT64_MAX)
		return VK_ERROR_OUT_OF_DEVICE_MEMORY;
	*made = calloc(1, sizeof(**made));
	if (!*made)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	(*made)->bytes = info->size;
	return VK_SUCCESS;
}

void vkDestroyBuffer(VkDevice device, VkBuffer buffer,
		     const VkAllocationCallbacks *allocator)
{
	free(buffer);
}

void vkGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
				   VkMemoryRequirements *requirements)
{
	*requirements = memory_requirements(buffer->bytes);
}

void vkGetBufferMemoryRequirements2KHR(
	VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
	VkMemoryRequirements2 *requirements)
{
	give_requirements(requirements, info->buffer->bytes);
}

VkResult vkBindBufferMemory(VkDevice device, VkBuffer buffer,
			    VkDeviceMemory memory, VkDeviceSize offset)
{
	buffer->memory = memory;
	buffer->address = gpu_buffer_address(memory->buffer) + offset;
	return VK_SUCCESS;
}

VkResult vkBindBufferMemory2KHR(VkDevice device, uint32_t count,
				const VkBindBufferMemoryInfo *binds)
{
	for (uint32_t n = 0; n < count; n++)
		vkBindBufferMemory(device, binds[n].buffer, binds[n].memory,
				   binds[n].memoryOffset);
	return VK_SUCCESS;
}

VkResult vkCreateBufferView(VkDevice device, const VkBufferViewCreateInfo *info,
			    const VkAllocationCallbacks *allocator,
			    VkBufferView *made)
{
	const struct format *format = format_of(info->format);
	uint32_t texel_bytes = tycho_format_bytes(format->planes[PLANE_MAIN]);

	if (!format->planes[PLANE_MAIN] || !texel_bytes)
		return explain(VK_ERROR_FORMAT_NOT_SUPPORTED,
			       "no buffer view can have format %d",
			       info->format);
	*made = malloc(sizeof(**made));
	if (!*made)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	(*made)->view = plain_view(format->planes[PLANE_MAIN]);
	(*made)->view.address = info->buffer->address + info->offset;
	(*made)->view.shape = TYCHO_VIEW_1D;
	(*made)->view.width =
		range_bytes(info->buffer, info->offset, info->range) /
		texel_bytes;
	return VK_SUCCESS;
}

void vkDestroyBufferView(VkDevice device, VkBufferView view,
			 const VkAllocationCallbacks *allocator)
{
	free(view);
}
