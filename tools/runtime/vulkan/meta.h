/* SPDX-License-Identifier: MIT */
/* Meta programs: the driver's own shaders, in shaders/, for commands that no engine does. */
#ifndef VULKAN_META_H
#define VULKAN_META_H

#include <pthread.h>

#include "runtime/vulkan/program.h"

enum meta_program {
	PROGRAM_BLIT_2D,
	PROGRAM_BLIT_3D,
	PROGRAM_RESOLVE,
	PROGRAM_COPY_QUERIES,
	META_PROGRAMS
};

struct meta_programs {
	pthread_mutex_t lock;
	/* Each is translated when it is first needed. */
	struct program loaded[META_PROGRAMS];
};

/*
 * Set 0 is a struct shader_sampled_image, and set 1 is the first two dynamic buffers.
 * Output 0 goes to target 0.
 */
VkResult meta_program(VkDevice device, enum meta_program which,
		      const struct program **program);

#endif
