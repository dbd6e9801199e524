// SPDX-License-Identifier: MIT
/* Where each descriptor lies in its set, and each set's in a pipeline. */
#include "runtime/vulkan/descriptor.h"

uint32_t descriptor_bytes(VkDescriptorType type)
{
	switch (type) {
	case VK_DESCRIPTOR_TYPE_SAMPLER:
		return sizeof(struct tycho_sampler);
	case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
		return sizeof(struct shader_sampled_image);
	case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
	case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
	case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
	case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
		return sizeof(struct shader_buffer);
	default:
		return sizeof(struct tycho_view);
	}
}

static bool describe_binding(struct binding *binding,
			     const VkDescriptorSetLayoutBinding *from)
{
	VkDescriptorType type = from->descriptorType;
	bool is_combined = type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;

	binding->type = type;
	binding->place = (struct spirv_binding){
		.binding = from->binding,
		.count = from->descriptorCount,
		.is_dynamic =
			type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC ||
			type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC,
		.stride = descriptor_bytes(type),
		.is_combined = is_combined,
	};
	if ((!is_combined && type != VK_DESCRIPTOR_TYPE_SAMPLER) ||
	    !from->descriptorCount || !from->pImmutableSamplers)
		return true;
	binding->immutable_samplers =
		calloc(from->descriptorCount, sizeof(struct tycho_sampler));
	if (!binding->immutable_samplers)
		return false;
	for (uint32_t n = 0; n < from->descriptorCount; n++)
		binding->immutable_samplers[n] =
			from->pImmutableSamplers[n]->sampler;
	return true;
}

static int compare_numbers(const void *a, const void *b)
{
	uint32_t first = ((const struct binding *)a)->place.binding;
	uint32_t second = ((const struct binding *)b)->place.binding;

	return (first > second) - (first < second);
}

/* The largest descriptors come first, so that all are aligned with no gaps. */
static void place_bindings(VkDescriptorSetLayout layout)
{
	for (uint32_t stride = sizeof(struct shader_sampled_image); stride;
	     stride /= 2) {
		for (uint32_t n = 0; n < layout->binding_count; n++) {
			struct spirv_binding *place =
				&layout->bindings[n].place;

			if (place->stride != stride)
				continue;
			if (place->is_dynamic) {
				place->offset = layout->dynamic_count * stride;
				layout->dynamic_count += place->count;
			} else {
				place->offset = layout->bytes;
				layout->bytes += place->count * stride;
			}
		}
	}
	layout->bytes = roundup(layout->bytes, TYCHO_VIEW_ALIGN);
}

VkResult vkCreateDescriptorSetLayout(
	VkDevice device, const VkDescriptorSetLayoutCreateInfo *info,
	const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *made)
{
	VkDescriptorSetLayout layout = ALLOCATE_WITH(
		struct VkDescriptorSetLayout_T, bindings, info->bindingCount);

	if (!layout)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	layout->references = 1;
	layout->binding_count = info->bindingCount;
	for (uint32_t n = 0; n < info->bindingCount; n++) {
		if (!describe_binding(&layout->bindings[n],
				      &info->pBindings[n])) {
			layout_release(layout);
			return VK_ERROR_OUT_OF_HOST_MEMORY;
		}
	}
	qsort(layout->bindings, layout->binding_count, sizeof(struct binding),
	      compare_numbers);
	place_bindings(layout);
	*made = layout;
	return VK_SUCCESS;
}

void layout_release(VkDescriptorSetLayout layout)
{
	if (__atomic_sub_fetch(&layout->references, 1, __ATOMIC_ACQ_REL))
		return;
	for (uint32_t n = 0; n < layout->binding_count; n++)
		free(layout->bindings[n].immutable_samplers);
	free(layout);
}

void vkDestroyDescriptorSetLayout(VkDevice device, VkDescriptorSetLayout layout,
				  const VkAllocationCallbacks *allocator)
{
	if (layout)
		layout_release(layout);
}

VkResult vkCreatePipelineLayout(VkDevice device,
				const VkPipelineLayoutCreateInfo *info,
				const VkAllocationCallbacks *allocator,
				VkPipelineLayout *made)
{
	uint32_t count = 0, dynamic_count = 0;
	VkPipelineLayout layout;

	for (uint32_t set = 0; set < info->setLayoutCount; set++)
		count += info->pSetLayouts[set]->binding_count;
	layout = ALLOCATE_WITH(struct VkPipelineLayout_T, bindings, count);
	if (!layout)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	for (uint32_t set = 0; set < info->setLayoutCount; set++) {
		VkDescriptorSetLayout from = info->pSetLayouts[set];

		for (uint32_t n = 0; n < from->binding_count; n++) {
			struct spirv_binding place = from->bindings[n].place;

			place.set = set;
			if (place.is_dynamic)
				place.offset += dynamic_count * place.stride;
			layout->bindings[layout->binding_count++] = place;
		}
		layout->first_dynamic[set] = dynamic_count;
		dynamic_count += from->dynamic_count;
	}
	*made = layout;
	return VK_SUCCESS;
}

void vkDestroyPipelineLayout(VkDevice device, VkPipelineLayout layout,
			     const VkAllocationCallbacks *allocator)
{
	free(layout);
}
