/* SPDX-License-Identifier: MIT */
/*
 * A command buffer is a list of the commands below, which job.c hands to libgpu at each
 * submission. A queue ends one command before it begins the next, and has no cache to
 * flush, so barriers and waits for events leave nothing in the list.
 *
 * A secondary command buffer does not know its framebuffer. So a draw names no surfaces,
 * and takes those of the last COMMAND_TARGETS before it.
 */
#ifndef VULKAN_COMMAND_H
#define VULKAN_COMMAND_H

#include <sys/queue.h>

#include "runtime/vulkan/pass.h"
#include "runtime/vulkan/pipeline.h"

enum command_kind {
	COMMAND_TARGETS, /* struct targets */
	COMMAND_DRAW, /* struct draw_command */
	COMMAND_CLEAR, /* struct clear_command, on the targets */
	COMMAND_DISPATCH, /* struct dispatch_command */
	COMMAND_COPY, /* struct tycho_copy */
	COMMAND_WRITE, /* struct tycho_packet_write */
	COMMAND_TIMESTAMP, /* its address */
	COMMAND_OCCLUSION, /* the address of later draws' counter, or 0 */
	COMMAND_IMPLICIT_SYNC, /* struct implicit_sync_command */
};

struct command {
	enum command_kind kind;
	uint32_t words;
	uint64_t body[];
};

struct targets {
	/* By location. */
	struct image_level colors[TYCHO_MAX_TARGETS];
	struct image_level depth;
	struct image_level stencil;
	struct tycho_rectangle area;
	uint32_t layers;
	/* If not zero, each command is repeated in each of these layers. */
	uint32_t view_mask;
};

struct draw_command {
	const struct program *program;
	struct draw_state state;
	/* Less its pipeline and shaders. */
	struct gpu_draw draw;
	/* It is the driver's, and no query counts it. */
	bool is_meta;
	struct shader_parameters parameters;
};

struct clear_command {
	VkClearAttachment what;
	VkClearRect where;
	/* If not zero, only these of the targets' views. */
	uint32_t view_mask;
};

struct dispatch_command {
	const struct program *program;
	uint32_t grid[3];
	uint64_t grid_address;
	struct shader_parameters parameters;
};

/* Commands that follow use this memory, which others may fence implicitly. */
struct implicit_sync_command {
	int dma_buf;
	bool writes;
};

/* What the commands so far have left bound. */
struct bound_state {
	/* These two by VkPipelineBindPoint. */
	VkPipeline pipelines[2];
	struct shader_parameters parameters[2];
	/* Only its fields that a pipeline can leave dynamic. */
	struct tycho_pipeline dynamic;
	uint64_t index_address;
	uint32_t index_bytes;
	const struct subpass *subpass;
};

struct pass_instance {
	struct tycho_rectangle area;
	uint32_t layers;
	struct {
		VkImageView view;
		VkClearValue clear;
	} attachments[];
};

struct VkCommandBuffer_T {
	VK_LOADER_DATA loader;
	VkDevice device;
	LIST_ENTRY(VkCommandBuffer_T) link;
	bool is_secondary;
	/* The first failure, which vkEndCommandBuffer() returns. */
	VkResult error;
	char *commands;
	size_t bytes;
	size_t room;
	/* GPU memory for the commands' data; the first is being filled. */
	SLIST_HEAD(, upload_block) blocks;
	struct bound_state bound;
	/* NULL outside a render pass, and in a secondary buffer. */
	struct pass_instance *pass;
};

/* buffer.c. If one of these fails, it sets the buffer's error. */
void record_failure(VkCommandBuffer buffer, VkResult error);
void record(VkCommandBuffer buffer, enum command_kind kind, const void *body,
	    size_t bytes);
/* Returns the GPU address of a copy, aligned for any descriptor. */
uint64_t upload(VkCommandBuffer buffer, const void *data, size_t bytes);
void record_write(VkCommandBuffer buffer, uint64_t address, uint64_t value);
/* Comes before a command that uses the memory other than through a descriptor. */
void record_implicit_sync(VkCommandBuffer buffer, VkDeviceMemory memory,
			  bool writes);

static inline void record_transfer(VkCommandBuffer buffer, VkDeviceMemory to,
				   VkDeviceMemory from)
{
	record_implicit_sync(buffer, to, true);
	record_implicit_sync(buffer, from, false);
}

#define RECORD(buffer, kind, body) record(buffer, kind, &(body), sizeof(body))

/* copy.c */
void record_copy(VkCommandBuffer buffer, uint64_t to, uint64_t from,
		 uint64_t bytes);

/* blit.c */
void record_resolve(VkCommandBuffer buffer, const struct image_level *to,
		    const struct image_level *from, struct tycho_rectangle area,
		    VkOffset2D shift);

static inline struct image_level level_at_layer(struct image_level level,
						uint32_t layer)
{
	if (level.surface.format)
		level.surface.address += layer * level.layer_pitch;
	return level;
}

#endif
