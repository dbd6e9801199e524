/* SPDX-License-Identifier: MIT */
/* Short ways to make Vulkan's objects. All are kept in the context in use. */
#ifndef OBJECTS_H
#define OBJECTS_H

#include "context.h"
#include "formats.h"

#define PUSH_BYTES 128
#define BUFFER_USAGE_ALL 0x1ff
#define HOST_MEMORY                            \
	(VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | \
	 VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)
#define COLOUR_ASPECT VK_IMAGE_ASPECT_COLOR_BIT
/* Outside a render pass, images are always in this. */
#define GENERAL VK_IMAGE_LAYOUT_GENERAL

struct buffer {
	VkBuffer handle;
	VkDeviceMemory memory;
	VkDeviceSize bytes;
	union {
		void *cpu;
		uint32_t *words;
	};
};

struct image {
	VkImage handle;
	VkDeviceMemory memory;
	VkImageCreateInfo info;
};

/* One descriptor. A list of them ends with one whose info is all zero. */
struct binding {
	VkDescriptorType type;
	/* It is the next element of the array that is before it in the list. */
	bool is_element;
	VkDescriptorBufferInfo buffer;
	VkDescriptorImageInfo image;
	VkBufferView texels;
};

#define BIND_BUFFER(kind, of, ...)                     \
	{ .type = VK_DESCRIPTOR_TYPE_##kind,           \
	  .buffer = { (of).handle, 0, VK_WHOLE_SIZE }, \
	  __VA_ARGS__ }
#define BIND_IMAGE(kind, sampler, view, ...)   \
	{ .type = VK_DESCRIPTOR_TYPE_##kind,   \
	  .image = { sampler, view, GENERAL }, \
	  __VA_ARGS__ }
#define BIND_TEXELS(kind, view) \
	{ .type = VK_DESCRIPTOR_TYPE_##kind, .texels = view }
#define SET(...) new_set((const struct binding[]){ __VA_ARGS__, {} })

struct set {
	VkDescriptorSet handle;
	VkDescriptorSetLayout layout;
	/* This set alone, and PUSH_BYTES for all stages. */
	VkPipelineLayout pipeline_layout;
};

/* What the functions that record add to. */
extern VkCommandBuffer commands;

/* One sequence, which is the same on every driver. */
void seed_random(uint32_t seed);
uint32_t random_word(void);
/* A multiple of 1/256 in [0, 1). */
float random_fraction(void);
void random_bytes(void *to, size_t bytes);

VkDeviceMemory new_memory(VkMemoryRequirements needs,
			  VkMemoryPropertyFlags flags, const void *next);
/* Mapped, for any use, and with those contents or else zeros. */
struct buffer new_buffer(size_t bytes, const void *contents);
struct buffer new_random_buffer(size_t bytes);
VkBufferView new_texel_view(struct buffer buffer, VkFormat format);

/*
 * The extent decides the type. What else is left zero is 1, or RGBA8. It records
 * the change to GENERAL.
 */
#define IMAGE(...) new_image((VkImageCreateInfo){ __VA_ARGS__ })
struct image new_image(VkImageCreateInfo info);
/* What is left zero is that of the whole image. */
#define VIEW(of, ...) new_view(&(of), (VkImageViewCreateInfo){ __VA_ARGS__ })
VkImageView new_view(const struct image *image, VkImageViewCreateInfo info);
#define SAMPLER(...) CREATE(Sampler, SAMPLER, __VA_ARGS__)
/* All layers of a level, packed at the start of a buffer. */
VkBufferImageCopy whole_level(const struct image *image, uint32_t level,
			      VkImageAspectFlags aspect);
size_t level_bytes(const struct image *image, uint32_t level,
		   VkImageAspectFlags aspect);
void upload(const struct image *image, uint32_t level,
	    VkImageAspectFlags aspect, struct buffer from);
struct buffer download(const struct image *image, uint32_t level,
		       VkImageAspectFlags aspect);

struct set new_set(const struct binding *bindings);
VkPipelineLayout new_pipeline_layout(const VkDescriptorSetLayout *sets,
				     uint32_t count);

/* The SPIR-V of a name in shaders/, such as "mesh_vert". The caller frees it. */
uint32_t *read_shader(const char *name, size_t *bytes);
VkPipelineShaderStageCreateInfo new_stage(const char *name,
					  VkShaderStageFlagBits stage);
VkPipeline new_compute(const char *name, VkPipelineLayout layout,
		       const VkSpecializationInfo *constants);
/* Binds a new pipeline and the set, and dispatches a row of groups. */
void dispatch(const char *name, struct set set, uint32_t groups);
void push(VkPipelineLayout layout, const void *data, size_t bytes);

VkCommandBuffer new_commands(uint32_t family, VkCommandBufferLevel level);
/* Begins a new `commands`, which may be submitted many times. */
void begin(uint32_t family);
/* Between everything before it and everything after, the host included. */
void barrier(void);
VkCommandBuffer end(void);
/* Returns a fence. */
VkFence submit(VkQueue queue, VkCommandBuffer buffer);
VkResult await(VkFence fence, uint64_t timeout_ns);
/* Runs `commands` on the first queue, waits, and begins anew. */
void flush(void);

#endif
