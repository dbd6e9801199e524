// SPDX-License-Identifier: MIT
/* Reads each slot of a stage's input, in the prologue; see tycho_shader_io.h. */
#include <stddef.h>

#include "compiler/spirv/lower/lower.h"
#include "tycho_shader_io.h"

/* Of any row but the first, which keeps its size however few the lanes. */
uint32_t row_offset(const struct lowering *l, uint32_t row)
{
	return TYCHO_IO_ROW_BYTES + 4 * (row - 1) * l->module->layout.lanes;
}

static struct operand read_row(struct lowering *l, uint32_t row)
{
	return load_from(l, TYCHO_OP_LDS, l->column, row_offset(l, row), 4);
}

void begin_inputs(struct lowering *l)
{
	l->lane = emit(l, S2R, TYCHO_SPECIAL_LANEID, { 0 });
	l->column = emit(l, SHL, 0, l->lane, imm(2));
	if (l->module->stage != SPIRV_FRAGMENT)
		return;
	l->flags = *new_variables(l, 1);
	set_variable(l, l->flags, read_row(l, TYCHO_IO_PIXEL_FLAGS));
}

static struct operand read_vertex_input(struct lowering *l, uint32_t slot)
{
	if (slot == SLOT_VERTEX_INDEX)
		return read_row(l, TYCHO_IO_VERTEX_ID);
	if (slot == SLOT_INSTANCE_INDEX)
		return read_row(l, TYCHO_IO_INSTANCE_ID);
	return read_attribute(l, slot / 4, slot % 4);
}

/* As in struct spirv_vertex. */
static uint32_t place_of(const struct lowering *l, uint32_t slot)
{
	return slot < LINKED_SLOTS ? l->module->input.places[slot] : 0;
}

static struct operand read_geometry_input(struct lowering *l, uint32_t slot,
					  uint32_t vertex)
{
	uint32_t vertices = l->module->layout.input_vertices;
	uint32_t place = place_of(l, slot);

	if (slot == SLOT_PRIMITIVE_ID)
		return read_row(l, TYCHO_IO_PRIMITIVE_ID);
	if (slot == SLOT_INVOCATION_ID)
		return read_row(l, TYCHO_IO_INVOCATION_ID);
	if (!place || vertex >= vertices)
		return imm(0);
	return read_row(l, TYCHO_IO_GEOMETRY_INPUT + vertices * (place - 1) +
				   vertex);
}

static struct operand read_fragment_input(struct lowering *l, uint32_t slot)
{
	uint32_t place = place_of(l, slot);

	switch (slot) {
	case SLOT_FRAG_COORD ... SLOT_FRAG_COORD + 3:
		return read_row(l, TYCHO_IO_PIXEL_X + slot - SLOT_FRAG_COORD);
	case SLOT_FRONT_FACING:
		return emit(l, AND, 0, l->flags, imm(TYCHO_PIXEL_FRONT));
	case SLOT_HELPER:
		return emit(l, BFE, 0, l->flags,
			    imm(__builtin_ctz(TYCHO_PIXEL_HELPER)), imm(1));
	case SLOT_SAMPLE_MASK:
		return emit(l, BFE, 0, l->flags, imm(TYCHO_PIXEL_COVERED_SHIFT),
			    imm(TYCHO_PIXEL_DROPPED_SHIFT -
				TYCHO_PIXEL_COVERED_SHIFT));
	default:
		return place ? read_row(l, TYCHO_IO_PIXEL_INPUT + place - 1 -
						   TYCHO_IO_POSITION_WORDS) :
			       imm(0);
	}
}

static struct operand read_compute_input(struct lowering *l, uint32_t slot)
{
	const uint32_t *size = l->module->block_size;
	uint32_t axis = (slot - SLOT_LOCAL_ID) % 3;
	struct operand id;

	switch (slot - axis) {
	case SLOT_LOCAL_ID:
		return size[axis] == 1 ?
			       imm(0) :
			       emit(l, S2R, TYCHO_SPECIAL_TID_X + axis, { 0 });
	case SLOT_GROUP_SIZE:
		return imm(size[axis]);
	case SLOT_GROUP_ID:
		return emit(l, S2R, TYCHO_SPECIAL_CTAID_X + axis, { 0 });
	case SLOT_GROUP_COUNT:
		return emit(l, S2R, TYCHO_SPECIAL_NCTAID_X + axis, { 0 });
	case SLOT_GLOBAL_ID:
		id = read_slot(l, SLOT_GROUP_ID + axis, 0);
		return emit(l, IMAD, 0, id, imm(size[axis]),
			    read_slot(l, SLOT_LOCAL_ID + axis, 0));
	default:
		id = read_slot(l, SLOT_LOCAL_ID + 2, 0);
		for (axis = 2; axis--;)
			id = emit(l, IMAD, 0, id, imm(size[axis]),
				  read_slot(l, SLOT_LOCAL_ID + axis, 0));
		return id;
	}
}

struct operand read_slot(struct lowering *l, uint32_t slot, uint32_t vertex)
{
	struct block *before;
	struct operand word;

	if (slot == SLOT_NONE)
		return imm(0);
	if (slot == SLOT_VIEW_INDEX)
		return parameter(offsetof(struct shader_parameters, view_index),
				 1);
	if (!vertex && l->inputs[slot].kind)
		return l->inputs[slot];
	before = enter_prologue(l);
	if (l->module->stage == SPIRV_VERTEX)
		word = read_vertex_input(l, slot);
	else if (l->module->stage == SPIRV_GEOMETRY)
		word = read_geometry_input(l, slot, vertex);
	else if (l->module->stage == SPIRV_FRAGMENT)
		word = read_fragment_input(l, slot);
	else
		word = read_compute_input(l, slot);
	l->block = before;
	if (!vertex)
		l->inputs[slot] = word;
	return word;
}
