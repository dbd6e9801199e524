/* SPDX-License-Identifier: MIT */
/*
 * Descriptor sets lie in the GPU's memory, as shader_abi.h describes. Only dynamic
 * buffers do not: they go into a shader's parameters, with their offsets added.
 */
#ifndef VULKAN_DESCRIPTOR_H
#define VULKAN_DESCRIPTOR_H

#include <sys/queue.h>

#include "runtime/vulkan/image.h"

struct binding {
	VkDescriptorType type;
	/* place.set is unused. */
	struct spirv_binding place;
	/* NULL, or one for each element. */
	struct tycho_sampler *immutable_samplers;
};

struct VkDescriptorSetLayout_T {
	/* Atomic. Its sets count too, since the program may destroy it before them. */
	uint32_t references;
	uint32_t bytes;
	uint32_t dynamic_count;
	uint32_t binding_count;
	/* In order of number. */
	struct binding bindings[];
};

struct VkDescriptorSet_T {
	/* In its pool, in order of address. */
	TAILQ_ENTRY(VkDescriptorSet_T) link;
	VkDescriptorSetLayout layout;
	uint64_t address;
	char *cpu;
	struct shader_buffer dynamic_buffers[];
};

struct VkPipelineLayout_T {
	/* Where each set's dynamic buffers start in the parameters. */
	uint32_t first_dynamic[SHADER_SETS];
	uint32_t binding_count;
	struct spirv_binding bindings[];
};

void layout_release(VkDescriptorSetLayout layout);
uint32_t descriptor_bytes(VkDescriptorType type);

/* Where a descriptor of that type has its sampler. */
static inline size_t sampler_offset(VkDescriptorType type)
{
	return type == VK_DESCRIPTOR_TYPE_SAMPLER ?
		       0 :
		       offsetof(struct shader_sampled_image, sampler);
}

static inline char *descriptor_at(VkDescriptorSet set,
				  const struct binding *binding,
				  uint32_t element)
{
	const struct spirv_binding *place = &binding->place;

	return (place->is_dynamic ? (char *)set->dynamic_buffers : set->cpu) +
	       place->offset + element * place->stride;
}

#endif
