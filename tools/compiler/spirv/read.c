// SPDX-License-Identifier: MIT
/* Describes a pipeline's shaders in the terms of ir/module.h. */
#include "compiler/spirv/read.h"

#include <string.h>

#include "compiler/spirv/lower/lower.h"
#include "tycho_occupancy.h"

static const char *const kernel_names[SPIRV_STAGES] = { "vertex", "geometry",
							"fragment", "compute" };

static const struct translator_text texts[SPIRV_STAGES] = {
	{ "vertex shader", .is_binary = true },
	{ "geometry shader", .is_binary = true },
	{ "fragment shader", .is_binary = true },
	{ "compute shader", .is_binary = true },
};

/* A stage with no words gets a kernel that does nothing. */
static struct spirv_module *read_stage(struct spirv_unit *spirv,
				       struct module *module,
				       enum spirv_stage stage)
{
	struct arena *arena = &spirv->base.module;
	struct spirv_module *m = arena_new(arena, struct spirv_module, 1);

	m->unit = &spirv->base;
	m->stage = stage;
	m->shader = &spirv->pipeline->shaders[stage];
	m->base.name = kernel_names[stage];
	m->base.max_threads = TYCHO_WARP_LANES;
	m->base.location.text = stage;
	m->layout.lanes = TYCHO_WARP_LANES;
	m->unit->location = m->base.location;
	if (m->shader->words) {
		spirv_parse(m);
		spirv_assign_slots(m);
	}
	m->base.location.line = m->entry_at;
	vector_push(arena, &m->base.params,
		    { TYCHO_PARAM_BYTES, 0, sizeof(struct shader_parameters) });
	vector_push(arena, &module->kernels,
		    { &m->base, .frame_align = TYCHO_LOCAL_UNIT_BYTES });
	return m;
}

static void read_compute(struct spirv_unit *spirv, struct module *module)
{
	const struct tycho_limits *chip = spirv->base.options->chip;
	struct spirv_module *m = read_stage(spirv, module, SPIRV_COMPUTE);
	const uint32_t *size = m->block_size;
	uint64_t threads = 1;

	for (int axis = 0; axis < 3; axis++) {
		if (!size[axis])
			spirv_fail(m, "its workgroup has no size");
		threads *= size[axis];
		if (size[axis] > chip->max_block[axis] ||
		    threads > chip->threads_per_block)
			spirv_lack(
				m,
				"a workgroup of %u x %u x %u is too large for %s",
				size[0], size[1], size[2], chip->name);
	}
	m->base.max_threads = threads;
	memcpy(m->base.required_block, size, sizeof(m->block_size));
	memcpy(spirv->interface->block, size, sizeof(m->block_size));
}

static void read_draw(struct spirv_unit *spirv, struct module *module)
{
	const struct spirv_pipeline *pipeline = spirv->pipeline;
	struct spirv_module *vertex, *geometry = NULL, *fragment;

	vertex = read_stage(spirv, module, SPIRV_VERTEX);
	if (pipeline->shaders[SPIRV_GEOMETRY].words)
		geometry = read_stage(spirv, module, SPIRV_GEOMETRY);
	fragment = read_stage(spirv, module, SPIRV_FRAGMENT);
	spirv_link(vertex, geometry, fragment, &spirv->interface->state);
	for (uint32_t slot = 0; slot < 4 * TYCHO_MAX_TARGETS; slot++) {
		uint8_t target = pipeline->targets[slot / 4];

		if (fragment->writes[slot] && target < TYCHO_MAX_TARGETS)
			spirv->interface->written_targets |= 1U << target;
	}
}

struct module *spirv_read(struct unit *unit)
{
	struct spirv_unit *spirv = (struct spirv_unit *)unit;
	const struct spirv_shader *shaders = spirv->pipeline->shaders;
	bool draws = shaders[SPIRV_VERTEX].words ||
		     shaders[SPIRV_GEOMETRY].words ||
		     shaders[SPIRV_FRAGMENT].words;
	struct module *module;

	unit->texts = texts;
	unit->text_count = SPIRV_STAGES;
	*spirv->interface = (struct spirv_interface){ 0 };
	if (draws == !!shaders[SPIRV_COMPUTE].words ||
	    draws != !!shaders[SPIRV_VERTEX].words)
		unit_fail(
			unit,
			"a pipeline needs a vertex shader, or a compute shader alone");
	module = arena_new(&unit->module, struct module, 1);
	module->lower = lower_shader;
	if (draws)
		read_draw(spirv, module);
	else
		read_compute(spirv, module);
	return module;
}
