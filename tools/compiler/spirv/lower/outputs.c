// SPDX-License-Identifier: MIT
/*
 * Outputs are variables like any other, until the shader ends or emits a vertex. Then
 * those that are wanted go to the rows of tycho_shader_io.h.
 */
#include "compiler/spirv/lower/lower.h"
#include "tycho_shader_io.h"

#define ALL_SAMPLES 15

static void write_word(struct lowering *l, struct operand address,
		       uint32_t offset, struct operand word)
{
	emit_instruction(l, (struct instruction){ .opcode = TYCHO_OP_STS,
						  .modifiers = size_modifier(4),
						  .offset = (int32_t)offset,
						  .in = { address, word } });
}

static void write_row(struct lowering *l, uint32_t row, struct operand word)
{
	write_word(l, l->column, row_offset(l, row), word);
}

/* Gives each slot's variable, or none. */
static struct operand *gather_outputs(struct lowering *l)
{
	struct spirv_module *m = l->module;
	struct operand *slots = spirv_new_words(m, SLOT_COUNT);

	for (uint32_t v = 0; v < m->outputs.count; v++) {
		struct spirv_variable *variable = m->outputs.at[v];

		find_home(l, variable);
		for (uint32_t n = 0; n < variable->slot_count; n++)
			slots[variable->slots[n]] = variable->words[n];
	}
	return slots;
}

void begin_outputs(struct lowering *l)
{
	const struct spirv_module *m = l->module;

	l->outputs = gather_outputs(l);
	if (m->stage == SPIRV_GEOMETRY) {
		l->emitted = *new_variables(l, 1);
		l->starts_strip = *new_variables(l, 1);
		set_variable(l, l->emitted, imm(0));
		set_variable(l, l->starts_strip, imm(1));
	}
	/* On a path that writes neither, the fragment stays as it came. */
	if (m->writes[SLOT_FRAG_DEPTH])
		set_variable(l, l->outputs[SLOT_FRAG_DEPTH],
			     read_slot(l, SLOT_FRAG_COORD + 2, 0));
	if (m->writes[SLOT_SAMPLE_MASK])
		set_variable(l, l->outputs[SLOT_SAMPLE_MASK], imm(ALL_SAMPLES));
}

static void write_vertex(struct lowering *l, struct operand column,
			 uint32_t first_row)
{
	const uint8_t *places = l->module->output.places;

	for (uint32_t slot = 0; slot < LINKED_SLOTS; slot++)
		if (places[slot] && l->outputs[slot].kind)
			write_word(l, column,
				   row_offset(l, first_row + places[slot] - 1),
				   l->outputs[slot]);
}

static void write_fragment(struct lowering *l)
{
	const struct spirv_module *m = l->module;
	struct operand row =
		load_from(l, TYCHO_OP_LDS, imm(0), 4 * TYCHO_IO_OUTPUT_ROW, 4);
	struct operand colors =
		emit(l, IMAD, 0, row, imm(TYCHO_IO_ROW_BYTES), l->column);
	struct operand flags = l->flags;

	for (uint32_t slot = 0; slot < 4 * TYCHO_MAX_TARGETS; slot++) {
		uint32_t target = l->pipeline->targets[slot / 4];

		if (m->writes[slot] && target < TYCHO_MAX_TARGETS)
			write_word(l, colors,
				   (4 * target + slot % 4) * TYCHO_IO_ROW_BYTES,
				   l->outputs[slot]);
	}
	if (m->writes[SLOT_FRAG_DEPTH] && !m->has_early_tests)
		write_row(l, TYCHO_IO_PIXEL_DEPTH, l->outputs[SLOT_FRAG_DEPTH]);
	if (m->writes[SLOT_SAMPLE_MASK])
		flags = emit(l, BFI, 0,
			     emit(l, XOR, 0, l->outputs[SLOT_SAMPLE_MASK],
				  imm(ALL_SAMPLES)),
			     flags,
			     imm(__builtin_popcount(ALL_SAMPLES) << 8 |
				 TYCHO_PIXEL_DROPPED_SHIFT));
	if (m->kills || m->writes[SLOT_SAMPLE_MASK])
		write_row(l, TYCHO_IO_PIXEL_FLAGS, flags);
}

void finish_outputs(struct lowering *l)
{
	if (l->module->stage == SPIRV_VERTEX)
		write_vertex(l, l->column, TYCHO_IO_VERTEX_OUTPUT);
	else if (l->module->stage == SPIRV_GEOMETRY)
		write_row(l, TYCHO_IO_EMITTED, l->emitted);
	else if (l->module->stage == SPIRV_FRAGMENT)
		write_fragment(l);
}

/* Vertices past the declared number are dropped. */
void lower_emit_vertex(struct lowering *l)
{
	const struct spirv_module *m = l->module;
	uint32_t first_row = m->layout.output_row;
	struct block *has_room = new_block(l), *after = new_block(l);
	struct operand column;

	require_stage(l, SPIRV_GEOMETRY);
	ir_branch(l->block,
		  emit(l, ISETP, IS_LESS, l->emitted, imm(m->output_vertices)),
		  has_room, after);
	l->block = has_room;
	column = emit(l, IMAD, 0, l->emitted,
		      imm(4 * m->layout.lanes * m->layout.output_words),
		      l->column);
	write_vertex(l, column, first_row);
	write_word(l, column, row_offset(l, first_row + m->output.words),
		   l->starts_strip);
	set_variable(l, l->starts_strip, imm(0));
	set_variable(l, l->emitted, emit(l, IADD, 0, l->emitted, imm(1)));
	ir_jump(has_room, after);
	l->block = after;
}

void lower_end_primitive(struct lowering *l)
{
	require_stage(l, SPIRV_GEOMETRY);
	set_variable(l, l->starts_strip, imm(1));
}
