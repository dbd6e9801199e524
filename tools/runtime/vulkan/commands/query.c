// SPDX-License-Identifier: MIT
/* Occlusion queries and timestamps. */
#include <unistd.h>

#include "runtime/vulkan/commands/command.h"

#define POLL_US 100

/* shaders/copy_queries.comp has these two too. */
struct query {
	uint64_t value;
	uint64_t is_available;
};

struct copy_constants {
	uint32_t count;
	uint32_t stride_words;
	uint32_t value_words;
	uint32_t with_availability;
	uint32_t is_partial;
};

struct VkQueryPool_T {
	struct gpu_buffer *buffer;
};

VkResult vkCreateQueryPool(VkDevice device, const VkQueryPoolCreateInfo *info,
			   const VkAllocationCallbacks *allocator,
			   VkQueryPool *made)
{
	VkQueryPool pool;
	VkResult result;

	if (info->queryType != VK_QUERY_TYPE_OCCLUSION &&
	    info->queryType != VK_QUERY_TYPE_TIMESTAMP)
		return explain(VK_ERROR_FEATURE_NOT_PRESENT,
			       "there are no queries of type %d",
			       info->queryType);
	pool = malloc(sizeof(*pool));
	if (!pool)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	result = device_allocate(device,
				 info->queryCount * sizeof(struct query), 0,
				 &pool->buffer);
	if (result)
		free(pool);
	else
		*made = pool;
	return result;
}

void vkDestroyQueryPool(VkDevice device, VkQueryPool pool,
			const VkAllocationCallbacks *allocator)
{
	if (pool)
		gpu_buffer_destroy(pool->buffer);
	free(pool);
}

static struct query *query_at(VkQueryPool pool, uint32_t index)
{
	return (struct query *)gpu_buffer_cpu(pool->buffer) + index;
}

static uint64_t address_of(VkQueryPool pool, uint32_t index)
{
	return gpu_buffer_address(pool->buffer) + index * sizeof(struct query);
}

void vkResetQueryPoolEXT(VkDevice device, VkQueryPool pool, uint32_t first,
			 uint32_t count)
{
	memset(query_at(pool, first), 0, count * sizeof(struct query));
}

static bool is_available(const struct query *query)
{
	return __atomic_load_n(&query->is_available, __ATOMIC_ACQUIRE);
}

VkResult vkGetQueryPoolResults(VkDevice device, VkQueryPool pool,
			       uint32_t first, uint32_t count, size_t bytes,
			       void *data, VkDeviceSize stride,
			       VkQueryResultFlags flags)
{
	size_t size = flags & VK_QUERY_RESULT_64_BIT ? 8 : 4;
	VkResult result = VK_SUCCESS;

	for (uint32_t n = 0; n < count; n++) {
		const struct query *query = query_at(pool, first + n);
		char *to = (char *)data + n * stride;
		uint64_t available;

		while (!(available = is_available(query))) {
			if (device_status(device))
				return VK_ERROR_DEVICE_LOST;
			if (!(flags & VK_QUERY_RESULT_WAIT_BIT)) {
				result = VK_NOT_READY;
				break;
			}
			usleep(POLL_US);
		}
		if (available || flags & VK_QUERY_RESULT_PARTIAL_BIT)
			memcpy(to, &query->value, size);
		if (flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
			memcpy(to + size, &available, size);
	}
	return result;
}

void vkCmdResetQueryPool(VkCommandBuffer buffer, VkQueryPool pool,
			 uint32_t first, uint32_t count)
{
	const struct tycho_copy fill = {
		.to.address = address_of(pool, first),
		.row_bytes = count * sizeof(struct query),
		.fills = 1,
	};

	if (count)
		RECORD(buffer, COMMAND_COPY, fill);
}

/* With multiview there is a query for each view. The first has the whole result. */
static void record_availability(VkCommandBuffer buffer, VkQueryPool pool,
				uint32_t first)
{
	const struct subpass *subpass = buffer->bound.subpass;
	int views = subpass ? __builtin_popcount(subpass->view_mask) : 0;

	for (int n = 0; n < MAX(views, 1); n++)
		record_write(buffer,
			     address_of(pool, first + n) +
				     offsetof(struct query, is_available),
			     1);
}

void vkCmdBeginQuery(VkCommandBuffer buffer, VkQueryPool pool, uint32_t index,
		     VkQueryControlFlags flags)
{
	const uint64_t address = address_of(pool, index);

	RECORD(buffer, COMMAND_OCCLUSION, address);
}

void vkCmdEndQuery(VkCommandBuffer buffer, VkQueryPool pool, uint32_t index)
{
	const uint64_t nowhere = 0;

	RECORD(buffer, COMMAND_OCCLUSION, nowhere);
	record_availability(buffer, pool, index);
}

void vkCmdWriteTimestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage,
			 VkQueryPool pool, uint32_t index)
{
	const uint64_t address = address_of(pool, index);

	RECORD(buffer, COMMAND_TIMESTAMP, address);
	record_availability(buffer, pool, index);
}

/* This queue's earlier queries have ended by then. It does not wait for another's. */
void vkCmdCopyQueryPoolResults(VkCommandBuffer buffer, VkQueryPool pool,
			       uint32_t first, uint32_t count, VkBuffer to,
			       VkDeviceSize offset, VkDeviceSize stride,
			       VkQueryResultFlags flags)
{
	const struct copy_constants constants = {
		count,
		stride / sizeof(uint32_t),
		flags & VK_QUERY_RESULT_64_BIT ? 2 : 1,
		flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT,
		flags & VK_QUERY_RESULT_PARTIAL_BIT,
	};
	struct dispatch_command command = {
		.parameters.dynamic_buffers = {
			{ address_of(pool, first), count * sizeof(struct query) },
			buffer_range(to, offset, VK_WHOLE_SIZE),
		},
	};

	record_failure(buffer,
		       meta_program(buffer->device, PROGRAM_COPY_QUERIES,
				    &command.program));
	if (buffer->error || !count)
		return;
	command.grid[0] = howmany(count, command.program->interface.block[0]);
	memcpy(command.parameters.push_constants, &constants,
	       sizeof(constants));
	record_implicit_sync(buffer, to->memory, true);
	RECORD(buffer, COMMAND_DISPATCH, command);
}
