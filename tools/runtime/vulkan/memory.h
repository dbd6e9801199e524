/* SPDX-License-Identifier: MIT */
/* Device memory, and the buffers that lie in it. */
#ifndef VULKAN_MEMORY_H
#define VULKAN_MEMORY_H

#include "compiler/spirv/shader_abi.h"
#include "runtime/vulkan/device.h"

#define MEMORY_HANDLE_TYPES                             \
	(VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT | \
	 VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT)

enum memory_type {
	MEMORY_ON_CARD,
	MEMORY_IN_SYSTEM,
	MEMORY_ON_CARD_MAPPED,
	MEMORY_TYPES
};

struct VkDeviceMemory_T {
	struct gpu_buffer *buffer;
	/*
	 * For memory that is shared as a dma-buf, and otherwise -1. Its other users may
	 * rely on the fences in it, as a page flip does.
	 */
	int dma_buf;
};

struct VkBuffer_T {
	uint64_t bytes;
	VkDeviceMemory memory;
	uint64_t address;
};

struct VkBufferView_T {
	struct tycho_view view;
};

static inline uint64_t range_bytes(VkBuffer buffer, VkDeviceSize offset,
				   VkDeviceSize range)
{
	return range == VK_WHOLE_SIZE ? buffer->bytes - offset : range;
}

static inline struct shader_buffer
buffer_range(VkBuffer buffer, VkDeviceSize offset, VkDeviceSize range)
{
	return (struct shader_buffer){
		buffer->address + offset,
		MIN(range_bytes(buffer, offset, range), UINT32_MAX),
	};
}

VkExternalMemoryProperties
external_memory(VkExternalMemoryHandleTypeFlagBits type);
VkMemoryRequirements memory_requirements(uint64_t bytes);
void give_requirements(VkMemoryRequirements2 *to, uint64_t bytes);

#endif
