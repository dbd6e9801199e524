// SPDX-License-Identifier: MIT
/*
 * Lays out the vertices that pass between a draw's stages. A slot gets a word only if
 * one stage writes it and the next, or the rasteriser, reads it.
 */
#include <sys/param.h>

#include "compiler/spirv/module.h"

/* Returns one more than the first varying's index, as the pipeline's state has it. */
static uint8_t place(struct spirv_vertex *vertex, uint32_t slot, uint32_t count)
{
	uint32_t first = vertex->words;

	while (count--)
		vertex->places[slot++] = ++vertex->words;
	return first + 1 - TYCHO_IO_POSITION_WORDS;
}

/* Places the slots below the end that are read in one way; returns their number. */
static uint8_t place_read(struct spirv_module *from,
			  const struct spirv_module *to, uint32_t end,
			  enum spirv_interpolation interpolation)
{
	uint32_t first = from->output.words;

	for (uint32_t slot = 0; slot < end; slot++)
		if (from->writes[slot] && to->reads[slot] == interpolation &&
		    !from->output.places[slot])
			place(&from->output, slot, 1);
	return from->output.words - first;
}

static uint8_t count_distances(const struct spirv_module *m, uint32_t slot)
{
	uint8_t count = 0;

	while (count < TYCHO_MAX_DISTANCES && m->writes[slot + count])
		count++;
	return count;
}

static void place_distances(struct spirv_module *m,
			    struct tycho_special_varyings *special)
{
	uint8_t clip = count_distances(m, SLOT_CLIP);
	uint8_t cull = count_distances(m, SLOT_CULL);

	if (clip + cull > TYCHO_MAX_DISTANCES)
		spirv_lack(m,
			   "it has %d clip and cull distances; the limit is %d",
			   clip + cull, TYCHO_MAX_DISTANCES);
	if (!clip && !cull)
		return;
	special->distances = place(&m->output, SLOT_CLIP, clip) - 1;
	place(&m->output, SLOT_CULL, cull);
	special->clip_distances = clip;
	special->cull_distances = cull;
}

static void link_to_fragment(struct spirv_module *from, struct spirv_module *to,
			     struct tycho_pipeline *state)
{
	struct tycho_interpolation *counts = &state->interpolation;
	struct tycho_special_varyings *special = &state->special;
	struct spirv_vertex *vertex = &from->output;
	uint32_t first_flat;

	place(vertex, SLOT_POSITION, TYCHO_IO_POSITION_WORDS);
	if (from->writes[SLOT_POINT_SIZE])
		special->point_size = place(vertex, SLOT_POINT_SIZE, 1);
	if (to->reads[SLOT_POINT_COORD])
		special->point_coordinate = place(vertex, SLOT_POINT_COORD, 2);
	place_distances(from, special);
	place_read(from, to, SLOT_POSITION, READ_SMOOTH);
	counts->centroid = place_read(from, to, SLOT_POSITION, READ_CENTROID);
	counts->linear = place_read(from, to, SLOT_POSITION, READ_LINEAR);
	counts->linear_centroid =
		place_read(from, to, SLOT_POSITION, READ_LINEAR_CENTROID);
	first_flat = vertex->words;
	place_read(from, to, SLOT_POSITION, READ_FLAT);
	if (from->writes[SLOT_LAYER])
		special->layer = place(vertex, SLOT_LAYER, 1);
	if (to->reads[SLOT_PRIMITIVE_ID] && from->stage == SPIRV_VERTEX)
		special->primitive_id = place(vertex, SLOT_PRIMITIVE_ID, 1);
	else if (to->reads[SLOT_PRIMITIVE_ID])
		place(vertex, SLOT_PRIMITIVE_ID, 1);
	counts->flat = vertex->words - first_flat;
	to->input = *vertex;
}

static void link_to_geometry(struct spirv_module *from, struct spirv_module *to)
{
	place(&from->output, SLOT_POSITION, TYCHO_IO_POSITION_WORDS);
	for (int way = READ_SMOOTH; way <= READ_FLAT; way++)
		place_read(from, to, LINKED_SLOTS, way);
	to->input = from->output;
}

/* The most whose vertices fit a batch. */
static void choose_lanes(struct spirv_module *m, struct tycho_pipeline *state)
{
	struct tycho_draw draw = { *state };

	draw.pipeline.topology = m->input_topology;
	draw.pipeline.geometry_lanes = TYCHO_WARP_LANES;
	m->layout = tycho_stage_layout(&draw, TYCHO_STAGE_GEOMETRY);
	while (tycho_batch_bytes(m->layout) > TYCHO_IO_MAX_GEOMETRY_BYTES) {
		if (m->layout.lanes == 1)
			spirv_lack(
				m,
				"one primitive's input and output take %u bytes; the limit is %d",
				tycho_batch_bytes(m->layout),
				TYCHO_IO_MAX_GEOMETRY_BYTES);
		m->layout.lanes /= 2;
	}
	state->geometry_lanes = m->layout.lanes;
}

static void describe_geometry(struct spirv_module *m,
			      struct tycho_pipeline *state)
{
	if (!m->has_input_topology || !m->output_topology)
		spirv_fail(
			m,
			"it does not say which primitives it takes and emits");
	if (m->output_vertices > TYCHO_MAX_GEOMETRY_VERTICES)
		spirv_lack(m, "it emits up to %u vertices; the limit is %d",
			   m->output_vertices, TYCHO_MAX_GEOMETRY_VERTICES);
	if (m->invocations > TYCHO_MAX_GEOMETRY_INVOCATIONS)
		spirv_lack(m, "it has %u invocations; the limit is %d",
			   m->invocations, TYCHO_MAX_GEOMETRY_INVOCATIONS);
	state->geometry_topology = m->output_topology;
	state->geometry_varyings = m->output.words - TYCHO_IO_POSITION_WORDS;
	state->geometry_invocations = m->invocations;
	state->geometry_vertices = MAX(m->output_vertices, 1);
	choose_lanes(m, state);
}

void spirv_link(struct spirv_module *vertex, struct spirv_module *geometry,
		struct spirv_module *fragment, struct tycho_pipeline *state)
{
	link_to_fragment(geometry ?: vertex, fragment, state);
	if (geometry)
		link_to_geometry(vertex, geometry);
	state->vertex_varyings = vertex->output.words - TYCHO_IO_POSITION_WORDS;
	if (geometry)
		describe_geometry(geometry, state);
	if (fragment->has_early_tests)
		state->output_flags = TYCHO_OUTPUT_EARLY_TESTS;
	else if (fragment->writes[SLOT_FRAG_DEPTH])
		state->output_flags = TYCHO_OUTPUT_SHADER_DEPTH;
}
