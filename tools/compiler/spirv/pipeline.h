/* SPDX-License-Identifier: MIT */
/*
 * What the SPIR-V front end is told of a pipeline, and what it tells back. A
 * pipeline's stages are translated together, since the front end chooses where each
 * varying lies.
 */
#ifndef SPIRV_PIPELINE_H
#define SPIRV_PIPELINE_H

#include <stdbool.h>
#include <stddef.h>

#include "compiler/spirv/shader_abi.h"
#include "tycho_graphics.h"

/* The object has a kernel for each stage that is there, in this order. */
enum spirv_stage {
	SPIRV_VERTEX,
	SPIRV_GEOMETRY,
	SPIRV_FRAGMENT,
	SPIRV_COMPUTE,
	SPIRV_STAGES
};

struct spirv_specialization {
	uint32_t id;
	uint64_t bits;
};

struct spirv_shader {
	/* NULL if the stage is not there. Without a fragment shader, a draw gets an empty one. */
	const uint32_t *words;
	size_t bytes;
	const char *entry;
	const struct spirv_specialization *constants;
	size_t constant_count;
};

/* An array of descriptors. */
struct spirv_binding {
	uint32_t set;
	uint32_t binding;
	uint32_t count;
	/* It lies in the parameters' dynamic_buffers, and not in its set. */
	bool is_dynamic;
	/* In bytes, from the start of either. */
	uint32_t offset;
	uint32_t stride;
	/* Each element is a struct shader_sampled_image. */
	bool is_combined;
};

/* An input of the vertex shader. One that lies outside its buffer reads zeros. */
struct spirv_attribute {
	/* Of each channel, from the least significant bit; all 0 if there is none. */
	uint8_t bits[4];
	/* An enum tycho_channel_kind. */
	uint8_t kind;
	/* Its integers become the floats of the same value. */
	bool is_scaled;
	/* Blue comes first. */
	bool is_bgr;
	bool is_per_instance;
	uint32_t buffer;
	/*
	 * In the buffer's element. The address is aligned to a channel, or to the whole
	 * if the channels differ in size.
	 */
	uint32_t offset;
};

#define SPIRV_NO_TARGET 0xff

struct spirv_pipeline {
	struct spirv_shader shaders[SPIRV_STAGES];
	const struct spirv_binding *bindings;
	size_t binding_count;
	/* By location. */
	struct spirv_attribute attributes[SHADER_VERTEX_ATTRIBUTES];
	/* The render target that each output location goes to, or SPIRV_NO_TARGET. */
	uint8_t targets[TYCHO_MAX_TARGETS];
	/* Without it, a shader need not keep within its buffers. */
	bool is_robust;
};

struct spirv_interface {
	/*
	 * The state that follows from the shaders, with zeros for the rest: the counts of
	 * varyings, interpolation, special, the geometry_* fields, and the output
	 * flags SHADER_DEPTH and EARLY_TESTS.
	 */
	struct tycho_pipeline state;
	/* A bit for each target that the fragment shader writes. */
	uint32_t written_targets;
	/* Of a compute shader. */
	uint32_t block[3];
};

#endif
