/* SPDX-License-Identifier: MIT */
/*
 * A slot names one word of a shader's input or output, whichever variable holds it:
 * a component of a location, or of a built-in. Stages are linked slot by slot.
 */
#ifndef SPIRV_SLOTS_H
#define SPIRV_SLOTS_H

#include "compiler/spirv/pipeline.h"

enum spirv_slot {
	/* 4 * location + component comes first. */
	SLOT_POSITION = 4 * SHADER_LOCATIONS,
	SLOT_POINT_SIZE = SLOT_POSITION + 4,
	SLOT_POINT_COORD,
	SLOT_CLIP = SLOT_POINT_COORD + 2,
	SLOT_CULL = SLOT_CLIP + TYCHO_MAX_DISTANCES,
	SLOT_LAYER = SLOT_CULL + TYCHO_MAX_DISTANCES,
	SLOT_PRIMITIVE_ID,
	/* The rest never pass from one stage to the next. */
	LINKED_SLOTS,
	SLOT_VERTEX_INDEX = LINKED_SLOTS,
	SLOT_INSTANCE_INDEX,
	SLOT_VIEW_INDEX,
	SLOT_INVOCATION_ID,
	SLOT_FRAG_COORD,
	SLOT_FRONT_FACING = SLOT_FRAG_COORD + 4,
	SLOT_HELPER,
	SLOT_SAMPLE_MASK,
	SLOT_FRAG_DEPTH,
	SLOT_LOCAL_ID,
	SLOT_GROUP_SIZE = SLOT_LOCAL_ID + 3,
	SLOT_GROUP_ID = SLOT_GROUP_SIZE + 3,
	SLOT_GROUP_COUNT = SLOT_GROUP_ID + 3,
	SLOT_GLOBAL_ID = SLOT_GROUP_COUNT + 3,
	SLOT_LOCAL_INDEX = SLOT_GLOBAL_ID + 3,
	/* For a word that the shader declares and does not use. */
	SLOT_NONE,
	SLOT_COUNT
};

/* How a stage reads a slot, in the order in which the hardware wants varyings. */
enum spirv_interpolation {
	NOT_READ,
	READ_SMOOTH,
	READ_CENTROID,
	READ_LINEAR,
	READ_LINEAR_CENTROID,
	READ_FLAT,
};

/* The vertices that one stage hands to the next. */
struct spirv_vertex {
	/* With the position. */
	uint32_t words;
	/* For each slot, one more than the word that holds it; 0 if none does. */
	uint8_t places[LINKED_SLOTS];
};

#endif
