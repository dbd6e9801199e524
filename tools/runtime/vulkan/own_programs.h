/* SPDX-License-Identifier: MIT */
/* The driver's own shaders, in shaders/, for commands that no engine does. */
#ifndef VULKAN_OWN_PROGRAMS_H
#define VULKAN_OWN_PROGRAMS_H

#include <pthread.h>

#include "runtime/vulkan/program.h"

enum own_program {
	PROGRAM_BLIT_2D,
	PROGRAM_BLIT_3D,
	PROGRAM_RESOLVE,
	PROGRAM_COPY_QUERIES,
	OWN_PROGRAMS
};

struct own_programs {
	pthread_mutex_t lock;
	/* Each is translated when it is first needed. */
	struct program loaded[OWN_PROGRAMS];
};

/*
 * Set 0 is a struct shader_sampled_image, and set 1 is the first two dynamic buffers.
 * Output 0 goes to target 0.
 */
VkResult own_program(VkDevice device, enum own_program which,
		     const struct program **program);

#endif
