// SPDX-License-Identifier: MIT
/*
 * Access chains, and the layouts behind them. An index is clamped to its array, so that
 * a shader stays within its variables; only that into a buffer is left to memory.c.
 */
#include <sys/param.h>

#include "compiler/spirv/lower/lower.h"

static bool is_buffer(const struct spirv_variable *variable)
{
	return variable->storage_class == SpvStorageClassUniform ||
	       variable->storage_class == SpvStorageClassStorageBuffer;
}

bool has_explicit_layout(const struct spirv_variable *variable)
{
	return is_buffer(variable) ||
	       variable->storage_class == SpvStorageClassPushConstant;
}

bool points_to_descriptors(const struct spirv_pointer *p)
{
	return p->type == p->variable->type && spirv_is_array(p->type) &&
	       (is_buffer(p->variable) ||
		p->variable->storage_class == SpvStorageClassUniformConstant);
}

static uint32_t checked_bytes(struct lowering *l, uint32_t bytes, bool is_given,
			      const char *name)
{
	if (!is_given)
		spirv_fail(l->module, "a part of the buffer has no %s", name);
	if (bytes % 4)
		spirv_fail(l->module, "the %s %u is not a multiple of 4", name,
			   bytes);
	return bytes;
}

/* From one element, column or component to the next. */
static uint32_t stride_of(struct lowering *l, const struct spirv_pointer *p)
{
	const struct spirv_type *type = p->type;
	uint32_t stride = type->decorations.array_stride;

	if (!has_explicit_layout(p->variable))
		return 4 * type->element->words;
	if (spirv_is_array(type))
		return checked_bytes(l, stride, stride, "ArrayStride");
	if ((type->kind == SpvOpTypeMatrix) == p->is_row_major)
		return 4;
	return checked_bytes(l, p->matrix_stride, p->matrix_stride,
			     "MatrixStride");
}

static void enter_member(struct lowering *l, struct spirv_pointer *p,
			 struct operand index)
{
	const struct spirv_decorations *decorations;
	const struct spirv_member *member;

	if (!is_constant(index) || index.bits >= p->type->count)
		spirv_fail(l->module,
			   "a member's index must be a constant below %u",
			   p->type->count);
	member = &p->type->members[index.bits];
	decorations = &member->decorations;
	p->type = member->type;
	if (!has_explicit_layout(p->variable)) {
		p->offset += 4 * member->first_word;
		return;
	}
	p->offset += checked_bytes(l, decorations->offset,
				   spirv_has(decorations, SpvDecorationOffset),
				   "Offset");
	p->matrix_stride = decorations->matrix_stride;
	p->is_row_major = p->matrix_stride &&
			  spirv_has(decorations, SpvDecorationRowMajor);
	p->is_volatile |= spirv_has(decorations, SpvDecorationVolatile) ||
			  spirv_has(decorations, SpvDecorationCoherent);
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
	return b ? common_divisor(b, a % b) : a;
}

static void enter_element(struct lowering *l, struct spirv_pointer *p,
			  struct operand index)
{
	uint32_t last = is_buffer(p->variable) ? UINT32_MAX :
						 p->type->count - 1;
	uint32_t stride = stride_of(l, p);

	p->type = p->type->element;
	if (is_constant(index) || !last || !stride) {
		p->offset += MIN((uint32_t)index.bits, last) * stride;
		return;
	}
	if (last != UINT32_MAX) {
		index = emit(l, IMIN, 0, index, imm(last));
		p->reach += last * stride;
	}
	p->dynamic = p->dynamic.kind ?
			     emit(l, IMAD, 0, index, imm(stride), p->dynamic) :
			     emit(l, IMUL, 0, index, imm(stride));
	p->step = common_divisor(p->step, stride);
}

static void enter_part(struct lowering *l, struct spirv_pointer *p,
		       struct operand index)
{
	spirv_spend(l->module, 1);
	if (points_to_descriptors(p)) {
		p->descriptor = index;
		p->type = p->type->element;
	} else if (p->type->kind == SpvOpTypeStruct) {
		enter_member(l, p, index);
	} else if (p->type->count || spirv_is_array(p->type)) {
		enter_element(l, p, index);
	} else {
		spirv_fail(l->module, "an %s has no parts to index",
			   spirv_opcode_name(p->type->kind));
	}
}

void lower_access_chain(struct lowering *l)
{
	struct spirv_module *m = l->module;
	struct spirv_pointer p = *spirv_pointer(m, 0);

	for (uint32_t n = 1; n < m->now.count; n++)
		enter_part(l, &p, as_word(l, *spirv_words(m, n, 1)));
	spirv_define_pointer(m, &p);
}

void lower_array_length(struct lowering *l)
{
	struct spirv_module *m = l->module;
	struct spirv_pointer p = *spirv_pointer(m, 0);
	struct operand bytes, length;

	if (!is_buffer(p.variable) || p.type->kind != SpvOpTypeStruct)
		spirv_fail(m, "%%%u does not point to a buffer",
			   m->now.operands[0]);
	enter_member(l, &p, imm(spirv_literal(m, 1)));
	if (p.type->kind != SpvOpTypeRuntimeArray)
		spirv_fail(m, "the member is not a runtime array");
	bytes = emit(l, IMAX, 0, find_buffer(l, &p).bytes, imm(p.offset));
	length = emit(l, IDIV, 0, emit(l, ISUB, 0, bytes, imm(p.offset)),
		      imm(stride_of(l, &p)));
	spirv_define_as(m, &length, 1);
}

static uint32_t *add_offsets(struct lowering *l, const struct spirv_pointer *p,
			     uint32_t *offsets)
{
	if (!p->type->count && p->type->words)
		*offsets++ = p->offset;
	for (uint32_t n = 0; n < p->type->count; n++) {
		struct spirv_pointer part = *p;

		enter_part(l, &part, imm(n));
		offsets = add_offsets(l, &part, offsets);
	}
	return offsets;
}

uint32_t *find_offsets(struct lowering *l, const struct spirv_pointer *p)
{
	uint32_t *offsets =
		arena_new(l->kernel->scratch, uint32_t, p->type->words);

	if (points_to_descriptors(p))
		spirv_lack(
			l->module,
			"a whole array of buffers cannot be read or written");
	add_offsets(l, p, offsets);
	return offsets;
}
