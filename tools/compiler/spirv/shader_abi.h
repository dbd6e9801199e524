/* SPDX-License-Identifier: MIT */
/* How a shader that came from SPIR-V finds its resources. */
#ifndef SHADER_ABI_H
#define SHADER_ABI_H

#include <stdint.h>

#include "tycho_view.h"

#define SHADER_SETS 8
#define SHADER_PUSH_CONSTANT_BYTES 128
#define SHADER_DYNAMIC_BUFFERS 16
#define SHADER_VERTEX_BUFFERS 16
#define SHADER_VERTEX_ATTRIBUTES 16
/* Of four words each, between two stages. */
#define SHADER_LOCATIONS 32
/* Of the address of a uniform or storage buffer, so that a vec4 is one access. */
#define SHADER_BUFFER_ALIGN 16

/*
 * The descriptor of a uniform or storage buffer. Outside the bytes, loads give
 * zeros and stores do nothing.
 */
struct shader_buffer {
	uint64_t address;
	uint32_t bytes;
	/* Only for a vertex buffer. */
	uint32_t stride;
};

/*
 * The descriptor of a combined image and sampler. Any other image or texel buffer
 * has just the view, and a sampler just the sampler.
 */
struct shader_sampled_image {
	struct tycho_view view;
	struct tycho_sampler sampler;
} __attribute__((__aligned__(TYCHO_VIEW_ALIGN)));

/* The one parameter of every shader. */
struct shader_parameters {
	/* The GPU address of each set's descriptors. */
	uint64_t sets[SHADER_SETS];
	uint8_t push_constants[SHADER_PUSH_CONSTANT_BYTES];
	struct shader_buffer dynamic_buffers[SHADER_DYNAMIC_BUFFERS];
	struct shader_buffer vertex_buffers[SHADER_VERTEX_BUFFERS];
	/* With multiview, the view that this draw is for. */
	uint32_t view_index;
	uint32_t pad;
};

#endif
