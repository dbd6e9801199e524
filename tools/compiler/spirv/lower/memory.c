// SPDX-License-Identifier: MIT
/*
 * Accesses to buffers, push constants, texels, and shared and local memory. One that may
 * not happen gets a guard rather than a branch around it.
 */
#include <stddef.h>

#include "compiler/spirv/lower/lower.h"
#include "tycho_shader_io.h"

/* What a pointer's offsets count from. */
struct target {
	/* The opcodes; 0 for what the memory does not allow. */
	uint16_t load, store, atomic;
	struct operand address;
	/* If it is checked: the bytes from there to the end of the buffer. */
	struct operand room;
	struct operand guard;
};

static bool is_writable(const struct spirv_variable *variable)
{
	const struct spirv_type *type = variable->type;

	return variable->storage_class == SpvStorageClassStorageBuffer ||
	       spirv_has(&(type->element ?: type)->decorations,
			 SpvDecorationBufferBlock);
}

static struct target buffer_target(struct lowering *l,
				   const struct spirv_pointer *p)
{
	struct buffer buffer = find_buffer(l, p);
	struct target t = { TYCHO_OP_LDC };

	if (is_writable(p->variable))
		t = (struct target){ TYCHO_OP_LDG, TYCHO_OP_STG,
				     TYCHO_OP_ATOMG };
	t.address = buffer.address;
	/* Helpers and killed fragments run on with indices that the program never meant. */
	if (l->pipeline->is_robust ||
	    (l->module->stage == SPIRV_FRAGMENT && p->dynamic.kind))
		t.room = buffer.bytes;
	if (!p->dynamic.kind)
		return t;
	t.address = emit(l, IMAD_WIDE, 0, p->dynamic, imm(1), t.address);
	if (t.room.kind)
		t.room = emit(l, ISUB, 0, t.room,
			      emit(l, IMIN, 0, t.room, p->dynamic));
	return t;
}

static struct target find_target(struct lowering *l,
				 const struct spirv_pointer *p)
{
	struct target t = { TYCHO_OP_LDL, TYCHO_OP_STL };

	if (p->texel.kind)
		return (struct target){ TYCHO_OP_LDG, TYCHO_OP_STG,
					TYCHO_OP_ATOMG, p->texel,
					.guard = p->is_inside };
	if (p->variable->storage_class == SpvStorageClassPushConstant)
		return (struct target){ 0 };
	if (has_explicit_layout(p->variable))
		return buffer_target(l, p);
	if (p->variable->storage_class == SpvStorageClassWorkgroup)
		t = (struct target){ TYCHO_OP_LDS, TYCHO_OP_STS,
				     TYCHO_OP_ATOMS };
	t.address = imm(p->variable->address);
	if (p->dynamic.kind)
		t.address = emit(l, IADD, 0, p->dynamic, t.address);
	return t;
}

struct operand unless_helper(struct lowering *l, struct operand guard)
{
	struct operand is_real;

	if (l->module->stage != SPIRV_FRAGMENT)
		return guard;
	is_real = emit(l, ISETP, IS_EQUAL,
		       emit(l, AND, 0, l->flags,
			    imm(TYCHO_PIXEL_HELPER | TYCHO_PIXEL_DISCARD)),
		       imm(0));
	return guard.kind ? emit(l, PAND, 0, guard, is_real) : is_real;
}

static struct instruction begin_access(struct lowering *l,
				       const struct target *t,
				       unsigned int opcode, uint32_t offset,
				       unsigned int words)
{
	struct instruction i = { .opcode = opcode,
				 .modifiers = size_modifier(4 * words),
				 .in = { t->address, [GUARD] = t->guard } };

	if (!opcode)
		spirv_fail(l->module,
			   "the variable's storage class does not allow it");
	if (offset <= INT32_MAX)
		i.offset = (int32_t)offset;
	else
		i.in[0] = emit(l, IADD, 0, t->address, imm(offset));
	if (t->room.kind)
		i.in[GUARD] = emit(l, ISETP, IS_GREATER, t->room,
				   imm(offset + 4 * words - 1));
	if (opcode == TYCHO_OP_STG || opcode == TYCHO_OP_ATOMG)
		i.in[GUARD] = unless_helper(l, i.in[GUARD]);
	return i;
}

/* How many of the next words one aligned access can take. */
static unsigned int run_length(const struct spirv_pointer *p,
			       const uint32_t *offsets, uint32_t left)
{
	unsigned int count = 1;

	while (count < left && count < 4 &&
	       offsets[count] == offsets[0] + 4 * count)
		count++;
	while (count == 3 ||
	       (count > 1 && (offsets[0] | p->step) % (4 * count)))
		count--;
	return count;
}

static struct operand push_constant(struct lowering *l,
				    const struct spirv_pointer *p,
				    uint32_t offset)
{
	size_t start = offsetof(struct shader_parameters, push_constants);
	struct operand at;

	if (offset >= SHADER_PUSH_CONSTANT_BYTES)
		spirv_lack(l->module, "push constants have only %d bytes",
			   SHADER_PUSH_CONSTANT_BYTES);
	if (!p->dynamic.kind)
		return parameter(start + offset, 1);
	at = emit(l, IMIN, 0, p->dynamic,
		  imm(SHADER_PUSH_CONSTANT_BYTES - 4 - offset));
	return load_from(l, TYCHO_OP_LDP, at, start + offset, 4);
}

void load_from_memory(struct lowering *l, const struct spirv_pointer *p,
		      struct operand *words)
{
	const uint32_t *offsets = find_offsets(l, p);
	struct target t = find_target(l, p);
	uint32_t count = p->type->words;

	if (p->variable->storage_class == SpvStorageClassPushConstant) {
		for (uint32_t n = 0; n < count; n++)
			words[n] = push_constant(l, p, offsets[n]);
		return;
	}
	for (uint32_t n = 0, run; n < count; n += run) {
		struct instruction i;

		run = run_length(p, offsets + n, count - n);
		i = begin_access(l, &t, t.load, offsets[n], run);
		i.is_volatile = p->is_volatile && t.atomic;
		i.d = ir_new_value(l->kernel, run);
		emit_instruction(l, i);
		for (unsigned int word = 0; word < run; word++)
			words[n + word] = zero_unless(l, ir_part(i.d, word, 1),
						      i.in[GUARD]);
	}
}

void store_to_memory(struct lowering *l, const struct spirv_pointer *p,
		     const struct operand *words)
{
	const uint32_t *offsets = find_offsets(l, p);
	struct target t = find_target(l, p);
	uint32_t count = p->type->words;

	for (uint32_t n = 0, run; n < count; n += run) {
		struct instruction i;

		run = run_length(p, offsets + n, count - n);
		i = begin_access(l, &t, t.store, offsets[n], run);
		i.is_volatile = p->is_volatile && t.atomic;
		i.in[1] = join_into_one(l, words + n, run);
		emit_instruction(l, i);
	}
}

struct operand update_memory(struct lowering *l, const struct spirv_pointer *p,
			     unsigned int modifiers, struct operand b,
			     struct operand c)
{
	struct instruction i;
	struct target t;

	if (!p->texel.kind)
		find_home(l, p->variable);
	t = find_target(l, p);
	i = begin_access(l, &t, t.atomic, p->offset, 1);
	i.modifiers |= modifiers;
	i.in[1] = as_word(l, b);
	i.in[2] = as_word(l, c);
	i.d = ir_new_value(l->kernel, 1);
	return zero_unless(l, emit_instruction(l, i), i.in[GUARD]);
}
