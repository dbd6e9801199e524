// SPDX-License-Identifier: MIT
#include "runtime/vulkan/descriptor.h"

struct VkDescriptorPool_T {
	struct gpu_buffer *buffer;
	uint64_t free_bytes;
	TAILQ_HEAD(set_list, VkDescriptorSet_T) sets;
};

VkResult vkCreateDescriptorPool(VkDevice device,
				const VkDescriptorPoolCreateInfo *info,
				const VkAllocationCallbacks *allocator,
				VkDescriptorPool *made)
{
	VkDescriptorPool pool = malloc(sizeof(*pool));
	VkResult result;

	if (!pool)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	TAILQ_INIT(&pool->sets);
	/* Each set's size is rounded up. */
	pool->free_bytes = (uint64_t)info->maxSets * TYCHO_VIEW_ALIGN;
	for (uint32_t n = 0; n < info->poolSizeCount; n++)
		pool->free_bytes +=
			(uint64_t)info->pPoolSizes[n].descriptorCount *
			descriptor_bytes(info->pPoolSizes[n].type);
	result = device_allocate(device, pool->free_bytes, 0, &pool->buffer);
	if (result)
		free(pool);
	else
		*made = pool;
	return result;
}

void vkDestroyDescriptorPool(VkDevice device, VkDescriptorPool pool,
			     const VkAllocationCallbacks *allocator)
{
	if (!pool)
		return;
	vkResetDescriptorPool(device, pool, 0);
	gpu_buffer_destroy(pool->buffer);
	free(pool);
}

static void free_set(VkDescriptorPool pool, VkDescriptorSet set)
{
	TAILQ_REMOVE(&pool->sets, set, link);
	pool->free_bytes += set->layout->bytes;
	layout_release(set->layout);
	free(set);
}

VkResult vkResetDescriptorPool(VkDevice device, VkDescriptorPool pool,
			       VkDescriptorPoolResetFlags flags)
{
	for (VkDescriptorSet set = TAILQ_FIRST(&pool->sets), next; set;
	     set = next) {
		next = TAILQ_NEXT(set, link);
		free_set(pool, set);
	}
	return VK_SUCCESS;
}

/* Searches from the end, where a pool that is only ever reset has its room. */
static bool place_set(VkDescriptorPool pool, VkDescriptorSet set)
{
	uint64_t start = gpu_buffer_address(pool->buffer);
	uint64_t end = start + gpu_buffer_bytes(pool->buffer);
	VkDescriptorSet before = TAILQ_LAST(&pool->sets, set_list);

	while (before && end - before->address - before->layout->bytes <
				 set->layout->bytes) {
		end = before->address;
		before = TAILQ_PREV(before, set_list, link);
	}
	set->address = before ? before->address + before->layout->bytes : start;
	if (end - set->address < set->layout->bytes)
		return false;
	set->cpu =
		(char *)gpu_buffer_cpu(pool->buffer) + (set->address - start);
	if (before)
		TAILQ_INSERT_AFTER(&pool->sets, before, set, link);
	else
		TAILQ_INSERT_HEAD(&pool->sets, set, link);
	pool->free_bytes -= set->layout->bytes;
	return true;
}

static void write_immutable_samplers(VkDescriptorSet set,
				     const struct binding *binding)
{
	for (uint32_t n = 0; n < binding->place.count; n++)
		memcpy(descriptor_at(set, binding, n) +
			       sampler_offset(binding->type),
		       &binding->immutable_samplers[n],
		       sizeof(struct tycho_sampler));
}

static VkResult allocate_set(VkDescriptorPool pool,
			     VkDescriptorSetLayout layout,
			     VkDescriptorSet *made)
{
	VkDescriptorSet set;

	if (layout->bytes > pool->free_bytes)
		return VK_ERROR_OUT_OF_POOL_MEMORY;
	set = ALLOCATE_WITH(struct VkDescriptorSet_T, dynamic_buffers,
			    layout->dynamic_count);
	if (!set)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	set->layout = layout;
	if (!place_set(pool, set)) {
		free(set);
		return VK_ERROR_FRAGMENTED_POOL;
	}
	for (uint32_t n = 0; n < layout->binding_count; n++)
		if (layout->bindings[n].immutable_samplers)
			write_immutable_samplers(set, &layout->bindings[n]);
	__atomic_add_fetch(&layout->references, 1, __ATOMIC_RELAXED);
	*made = set;
	return VK_SUCCESS;
}

VkResult vkAllocateDescriptorSets(VkDevice device,
				  const VkDescriptorSetAllocateInfo *info,
				  VkDescriptorSet *sets)
{
	for (uint32_t n = 0; n < info->descriptorSetCount; n++) {
		VkResult result = allocate_set(info->descriptorPool,
					       info->pSetLayouts[n], &sets[n]);

		if (result) {
			vkFreeDescriptorSets(device, info->descriptorPool, n,
					     sets);
			memset(sets, 0,
			       info->descriptorSetCount *
				       sizeof(VkDescriptorSet));
			return result;
		}
	}
	return VK_SUCCESS;
}

VkResult vkFreeDescriptorSets(VkDevice device, VkDescriptorPool pool,
			      uint32_t count, const VkDescriptorSet *sets)
{
	for (uint32_t n = 0; n < count; n++)
		if (sets[n])
			free_set(pool, sets[n]);
	return VK_SUCCESS;
}
