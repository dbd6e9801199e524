// SPDX-License-Identifier: MIT
/* Events and barriers. Commands run in order, so there is never anything to wait for. */
#include "runtime/vulkan/commands/command.h"

struct VkEvent_T {
	/* 64 bits, not zero while it is set. */
	struct gpu_buffer *buffer;
};

VkResult vkCreateEvent(VkDevice device, const VkEventCreateInfo *info,
		       const VkAllocationCallbacks *allocator, VkEvent *made)
{
	VkEvent event = malloc(sizeof(*event));
	VkResult result = event ? device_allocate(device, sizeof(uint64_t),
						  GPU_BUFFER_SYSTEM,
						  &event->buffer) :
				  VK_ERROR_OUT_OF_HOST_MEMORY;

	if (result)
		free(event);
	else
		*made = event;
	return result;
}

void vkDestroyEvent(VkDevice device, VkEvent event,
		    const VkAllocationCallbacks *allocator)
{
	if (event)
		gpu_buffer_destroy(event->buffer);
	free(event);
}

static uint64_t *state_of(VkEvent event)
{
	return gpu_buffer_cpu(event->buffer);
}

VkResult vkGetEventStatus(VkDevice device, VkEvent event)
{
	if (__atomic_load_n(state_of(event), __ATOMIC_ACQUIRE))
		return VK_EVENT_SET;
	return device_status(device) ?: VK_EVENT_RESET;
}

VkResult vkSetEvent(VkDevice device, VkEvent event)
{
	__atomic_store_n(state_of(event), 1, __ATOMIC_RELEASE);
	return VK_SUCCESS;
}

VkResult vkResetEvent(VkDevice device, VkEvent event)
{
	__atomic_store_n(state_of(event), 0, __ATOMIC_RELEASE);
	return VK_SUCCESS;
}

void vkCmdSetEvent(VkCommandBuffer buffer, VkEvent event,
		   VkPipelineStageFlags stages)
{
	record_write(buffer, gpu_buffer_address(event->buffer), 1);
}

void vkCmdResetEvent(VkCommandBuffer buffer, VkEvent event,
		     VkPipelineStageFlags stages)
{
	record_write(buffer, gpu_buffer_address(event->buffer), 0);
}

static bool is_outside(uint32_t family)
{
	return family == VK_QUEUE_FAMILY_FOREIGN_EXT ||
	       family == VK_QUEUE_FAMILY_EXTERNAL;
}

/* Memory that comes from or goes to another device may be fenced implicitly. */
static void transfer_ownership(VkCommandBuffer buffer, VkDeviceMemory memory,
			       uint32_t from, uint32_t to)
{
	if (is_outside(from) || is_outside(to))
		record_implicit_sync(buffer, memory, is_outside(to));
}

void vkCmdPipelineBarrier(VkCommandBuffer buffer, VkPipelineStageFlags before,
			  VkPipelineStageFlags after, VkDependencyFlags flags,
			  uint32_t memory_count,
			  const VkMemoryBarrier *memories,
			  uint32_t buffer_count,
			  const VkBufferMemoryBarrier *buffers,
			  uint32_t image_count,
			  const VkImageMemoryBarrier *images)
{
	for (uint32_t n = 0; n < buffer_count; n++)
		transfer_ownership(buffer, buffers[n].buffer->memory,
				   buffers[n].srcQueueFamilyIndex,
				   buffers[n].dstQueueFamilyIndex);
	for (uint32_t n = 0; n < image_count; n++)
		transfer_ownership(buffer, images[n].image->memory,
				   images[n].srcQueueFamilyIndex,
				   images[n].dstQueueFamilyIndex);
}

/* The host must have set its events before this runs, and the queue has set its own. */
void vkCmdWaitEvents(VkCommandBuffer buffer, uint32_t count,
		     const VkEvent *events, VkPipelineStageFlags before,
		     VkPipelineStageFlags after, uint32_t memory_count,
		     const VkMemoryBarrier *memories, uint32_t buffer_count,
		     const VkBufferMemoryBarrier *buffers, uint32_t image_count,
		     const VkImageMemoryBarrier *images)
{
}
