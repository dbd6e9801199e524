// SPDX-License-Identifier: MIT
/* Command pools, and the life of a command buffer. */
#include "runtime/vulkan/commands/command.h"

/* The most that vkCmdUpdateBuffer() takes. */
#define UPLOAD_BLOCK_BYTES 65536

struct upload_block {
	SLIST_ENTRY(upload_block) link;
	struct gpu_buffer *buffer;
	size_t used_bytes;
};

struct VkCommandPool_T {
	LIST_HEAD(, VkCommandBuffer_T) buffers;
};

void record_failure(VkCommandBuffer buffer, VkResult error)
{
	buffer->error = buffer->error ?: error;
}

static void *extend(VkCommandBuffer buffer, size_t bytes)
{
	size_t total = buffer->bytes + bytes;

	if (!buffer->commands || total > buffer->room) {
		char *grown = realloc(buffer->commands, 2 * total);

		if (!grown) {
			record_failure(buffer, VK_ERROR_OUT_OF_HOST_MEMORY);
			return NULL;
		}
		buffer->commands = grown;
		buffer->room = 2 * total;
	}
	buffer->bytes = total;
	return buffer->commands + total - bytes;
}

void record(VkCommandBuffer buffer, enum command_kind kind, const void *body,
	    size_t bytes)
{
	uint32_t words = howmany(bytes, sizeof(uint64_t));
	struct command *command =
		extend(buffer, sizeof(*command) + words * sizeof(uint64_t));

	if (!command)
		return;
	command->kind = kind;
	command->words = words;
	memcpy(command->body, body, bytes);
}

void record_write(VkCommandBuffer buffer, uint64_t address, uint64_t value)
{
	const struct tycho_packet_write packet = {
		{ TYCHO_PACKET_WRITE, sizeof(packet) }, address, value
	};

	RECORD(buffer, COMMAND_WRITE, packet);
}

void record_implicit_sync(VkCommandBuffer buffer, VkDeviceMemory memory,
			  bool writes)
{
	const struct implicit_sync_command share = { memory->dma_buf, writes };

	if (share.dma_buf >= 0)
		RECORD(buffer, COMMAND_IMPLICIT_SYNC, share);
}

static struct upload_block *add_block(VkCommandBuffer buffer)
{
	struct upload_block *block = calloc(1, sizeof(*block));
	VkResult result = block ? device_allocate(buffer->device,
						  UPLOAD_BLOCK_BYTES, 0,
						  &block->buffer) :
				  VK_ERROR_OUT_OF_HOST_MEMORY;

	if (result) {
		free(block);
		record_failure(buffer, result);
		return NULL;
	}
	SLIST_INSERT_HEAD(&buffer->blocks, block, link);
	return block;
}

uint64_t upload(VkCommandBuffer buffer, const void *data, size_t bytes)
{
	struct upload_block *block = SLIST_FIRST(&buffer->blocks);
	size_t offset;

	if (!block || block->used_bytes + bytes > UPLOAD_BLOCK_BYTES)
		block = add_block(buffer);
	if (!block)
		return 0;
	offset = block->used_bytes;
	block->used_bytes += roundup(bytes, TYCHO_VIEW_ALIGN);
	memcpy((char *)gpu_buffer_cpu(block->buffer) + offset, data, bytes);
	return gpu_buffer_address(block->buffer) + offset;
}

VkResult vkResetCommandBuffer(VkCommandBuffer buffer,
			      VkCommandBufferResetFlags flags)
{
	bool releases = flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT;
	struct upload_block *block;

	/* One block stays, so that a buffer which is recorded each frame allocates none. */
	while ((block = SLIST_FIRST(&buffer->blocks)) &&
	       (releases || SLIST_NEXT(block, link))) {
		SLIST_REMOVE_HEAD(&buffer->blocks, link);
		gpu_buffer_destroy(block->buffer);
		free(block);
	}
	if (block)
		block->used_bytes = 0;
	if (releases) {
		free(buffer->commands);
		buffer->commands = NULL;
		buffer->room = 0;
	}
	free(buffer->pass);
	buffer->pass = NULL;
	buffer->bytes = 0;
	buffer->error = VK_SUCCESS;
	return VK_SUCCESS;
}

VkResult vkBeginCommandBuffer(VkCommandBuffer buffer,
			      const VkCommandBufferBeginInfo *info)
{
	vkResetCommandBuffer(buffer, 0);
	memset(&buffer->bound, 0, sizeof(buffer->bound));
	if (buffer->is_secondary &&
	    info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
		buffer->bound.subpass =
			info->pInheritanceInfo->renderPass->subpasses +
			info->pInheritanceInfo->subpass;
	return VK_SUCCESS;
}

VkResult vkEndCommandBuffer(VkCommandBuffer buffer)
{
	return buffer->error;
}

void vkCmdExecuteCommands(VkCommandBuffer buffer, uint32_t count,
			  const VkCommandBuffer *secondaries)
{
	for (uint32_t n = 0; n < count; n++) {
		size_t bytes = secondaries[n]->bytes;
		void *to = bytes ? extend(buffer, bytes) : NULL;

		if (to)
			memcpy(to, secondaries[n]->commands, bytes);
	}
}

VkResult vkAllocateCommandBuffers(VkDevice device,
				  const VkCommandBufferAllocateInfo *info,
				  VkCommandBuffer *buffers)
{
	for (uint32_t n = 0; n < info->commandBufferCount; n++) {
		VkCommandBuffer buffer = calloc(1, sizeof(*buffer));

		if (!buffer) {
			vkFreeCommandBuffers(device, info->commandPool, n,
					     buffers);
			memset(buffers, 0,
			       info->commandBufferCount *
				       sizeof(VkCommandBuffer));
			return VK_ERROR_OUT_OF_HOST_MEMORY;
		}
		set_loader_magic_value(buffer);
		buffer->device = device;
		buffer->is_secondary = info->level ==
				       VK_COMMAND_BUFFER_LEVEL_SECONDARY;
		LIST_INSERT_HEAD(&info->commandPool->buffers, buffer, link);
		buffers[n] = buffer;
	}
	return VK_SUCCESS;
}

static void free_buffer(VkCommandBuffer buffer)
{
	vkResetCommandBuffer(buffer,
			     VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT);
	LIST_REMOVE(buffer, link);
	free(buffer);
}

void vkFreeCommandBuffers(VkDevice device, VkCommandPool pool, uint32_t count,
			  const VkCommandBuffer *buffers)
{
	for (uint32_t n = 0; n < count; n++)
		if (buffers[n])
			free_buffer(buffers[n]);
}

VkResult vkCreateCommandPool(VkDevice device,
			     const VkCommandPoolCreateInfo *info,
			     const VkAllocationCallbacks *allocator,
			     VkCommandPool *made)
{
	*made = calloc(1, sizeof(**made));
	return *made ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
}

void vkDestroyCommandPool(VkDevice device, VkCommandPool pool,
			  const VkAllocationCallbacks *allocator)
{
	for (VkCommandBuffer buffer = pool ? LIST_FIRST(&pool->buffers) : NULL,
			     next;
	     buffer; buffer = next) {
		next = LIST_NEXT(buffer, link);
		free_buffer(buffer);
	}
	free(pool);
}

VkResult vkResetCommandPool(VkDevice device, VkCommandPool pool,
			    VkCommandPoolResetFlags flags)
{
	bool releases = flags & VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT;
	VkCommandBuffer buffer;

	LIST_FOREACH(buffer, &pool->buffers, link)
		vkResetCommandBuffer(
			buffer,
			releases ?
				VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT :
				0);
	return VK_SUCCESS;
}

/* Only the buffers hold memory, and the pool none to give back. */
void vkTrimCommandPoolKHR(VkDevice device, VkCommandPool pool,
			  VkCommandPoolTrimFlags flags)
{
}
