// SPDX-License-Identifier: MIT
/* Writing and copying descriptors. */
#include "runtime/vulkan/descriptor.h"

struct VkDescriptorUpdateTemplate_T {
	uint32_t count;
	VkDescriptorUpdateTemplateEntry entries[];
};

/* An update that runs past the end of a binding goes on in the next. */
struct cursor {
	VkDescriptorSet set;
	const struct binding *binding;
	uint32_t element;
};

static int compare_number(const void *number, const void *binding)
{
	uint32_t wanted = *(const uint32_t *)number;
	uint32_t found = ((const struct binding *)binding)->place.binding;

	return (wanted > found) - (wanted < found);
}

static struct cursor cursor_at(VkDescriptorSet set, uint32_t number,
			       uint32_t element)
{
	return (struct cursor){
		set,
		bsearch(&number, set->layout->bindings,
			set->layout->binding_count, sizeof(struct binding),
			compare_number),
		element,
	};
}

static char *next_descriptor(struct cursor *at)
{
	while (at->element >= at->binding->place.count)
		at->element -= at->binding++->place.count;
	return descriptor_at(at->set, at->binding, at->element++);
}

/* from is a VkDescriptorImageInfo, a VkDescriptorBufferInfo or a VkBufferView. */
static void write_next(struct cursor *at, const void *from)
{
	const VkDescriptorBufferInfo *buffer = from;
	const VkDescriptorImageInfo *image = from;
	const VkBufferView *texels = from;
	void *to = next_descriptor(at);
	VkDescriptorType type = at->binding->type;

	switch (type) {
	case VK_DESCRIPTOR_TYPE_SAMPLER:
	case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
		if (!at->binding->immutable_samplers)
			memcpy((char *)to + sampler_offset(type),
			       &image->sampler->sampler,
			       sizeof(struct tycho_sampler));
		if (type == VK_DESCRIPTOR_TYPE_SAMPLER)
			break;
		__attribute__((__fallthrough__));
	case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
	case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
	case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
		*(struct tycho_view *)to = image->imageView->view;
		break;
	case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
	case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
		*(struct tycho_view *)to = (*texels)->view;
		break;
	default:
		*(struct shader_buffer *)to = buffer_range(
			buffer->buffer, buffer->offset, buffer->range);
	}
}

static const void *element_of(const VkWriteDescriptorSet *write, uint32_t n)
{
	if (write->descriptorType == VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER ||
	    write->descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER)
		return &write->pTexelBufferView[n];
	if (descriptor_bytes(write->descriptorType) ==
	    sizeof(struct shader_buffer))
		return &write->pBufferInfo[n];
	return &write->pImageInfo[n];
}

static void write_descriptors(const VkWriteDescriptorSet *write)
{
	struct cursor to = cursor_at(write->dstSet, write->dstBinding,
				     write->dstArrayElement);

	for (uint32_t n = 0; n < write->descriptorCount; n++)
		write_next(&to, element_of(write, n));
}

static void copy_descriptors(const VkCopyDescriptorSet *copy)
{
	struct cursor to = cursor_at(copy->dstSet, copy->dstBinding,
				     copy->dstArrayElement);
	struct cursor from = cursor_at(copy->srcSet, copy->srcBinding,
				       copy->srcArrayElement);

	for (uint32_t n = 0; n < copy->descriptorCount; n++) {
		char *descriptor = next_descriptor(&to);

		memcpy(descriptor, next_descriptor(&from),
		       to.binding->immutable_samplers ?
			       sampler_offset(to.binding->type) :
			       to.binding->place.stride);
	}
}

void vkUpdateDescriptorSets(VkDevice device, uint32_t write_count,
			    const VkWriteDescriptorSet *writes,
			    uint32_t copy_count,
			    const VkCopyDescriptorSet *copies)
{
	for (uint32_t n = 0; n < write_count; n++)
		write_descriptors(&writes[n]);
	for (uint32_t n = 0; n < copy_count; n++)
		copy_descriptors(&copies[n]);
}

VkResult vkCreateDescriptorUpdateTemplateKHR(
	VkDevice device, const VkDescriptorUpdateTemplateCreateInfo *info,
	const VkAllocationCallbacks *allocator,
	VkDescriptorUpdateTemplate *made)
{
	uint32_t count = info->descriptorUpdateEntryCount;

	*made = ALLOCATE_WITH(struct VkDescriptorUpdateTemplate_T, entries,
			      count);
	if (!*made)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	(*made)->count = count;
	for (uint32_t n = 0; n < count; n++)
		(*made)->entries[n] = info->pDescriptorUpdateEntries[n];
	return VK_SUCCESS;
}

void vkDestroyDescriptorUpdateTemplateKHR(VkDevice device,
					  VkDescriptorUpdateTemplate template,
					  const VkAllocationCallbacks *allocator)
{
	free(template);
}

void vkUpdateDescriptorSetWithTemplateKHR(VkDevice device, VkDescriptorSet set,
					  VkDescriptorUpdateTemplate template,
					  const void *data)
{
	for (uint32_t e = 0; e < template->count; e++) {
		const VkDescriptorUpdateTemplateEntry *entry =
			&template->entries[e];
		struct cursor to = cursor_at(set, entry->dstBinding,
					     entry->dstArrayElement);

		for (uint32_t n = 0; n < entry->descriptorCount; n++)
			write_next(&to, (const char *)data + entry->offset +
						n * entry->stride);
	}
}
