// SPDX-License-Identifier: MIT
#include "runtime/vulkan/device.h"

static const uint32_t blit_2d[] = {
#include "blit_2d.frag.h"
};

static const uint32_t blit_3d[] = {
#include "blit_3d.frag.h"
};

static const uint32_t copy_queries[] = {
#include "copy_queries.comp.h"
};

static const uint32_t cover[] = {
#include "cover.vert.h"
};

static const uint32_t resolve[] = {
#include "resolve.frag.h"
};

#define SHADER(words) { words, sizeof(words), "main" }
#define DRAWS(fragment) \
	{ [SPIRV_VERTEX] = SHADER(cover), [SPIRV_FRAGMENT] = SHADER(fragment) }

static const struct spirv_shader shaders[META_PROGRAMS][SPIRV_STAGES] = {
	[PROGRAM_BLIT_2D] = DRAWS(blit_2d),
	[PROGRAM_BLIT_3D] = DRAWS(blit_3d),
	[PROGRAM_RESOLVE] = DRAWS(resolve),
	[PROGRAM_COPY_QUERIES][SPIRV_COMPUTE] = SHADER(copy_queries),
};

#define BUFFER(index)                                       \
	{ .set = 1,                                         \
	  .binding = (index),                               \
	  .count = 1,                                       \
	  .is_dynamic = true,                               \
	  .offset = (index) * sizeof(struct shader_buffer), \
	  .stride = sizeof(struct shader_buffer) }

static const struct spirv_binding bindings[] = {
	{ .count = 1,
	  .stride = sizeof(struct shader_sampled_image),
	  .is_combined = true },
	BUFFER(0),
	BUFFER(1),
};

VkResult meta_program(VkDevice device, enum meta_program which,
		      const struct program **program)
{
	struct meta_programs *meta = &device->meta_programs;
	VkResult result = VK_SUCCESS;

	pthread_mutex_lock(&meta->lock);
	if (!meta->loaded[which].module) {
		struct spirv_pipeline source = {
			.bindings = bindings,
			.binding_count = COUNT_OF(bindings),
		};

		memcpy(source.shaders, shaders[which], sizeof(source.shaders));
		memset(source.targets + 1, SPIRV_NO_TARGET,
		       sizeof(source.targets) - 1);
		result = program_load(device, &source, &meta->loaded[which]);
	}
	pthread_mutex_unlock(&meta->lock);
	*program = &meta->loaded[which];
	return result;
}
