// SPDX-License-Identifier: MIT
/* A vertex shader fetches and converts its own attributes, always within their buffers. */
#include <stddef.h>

#include "compiler/spirv/lower/lower.h"

static unsigned int bits_before(const struct spirv_attribute *a,
				unsigned int channel)
{
	unsigned int bits = 0;

	while (channel--)
		bits += a->bits[channel];
	return bits;
}

static bool is_load_size(unsigned int bits)
{
	return bits == 8 || bits == 16 || bits == 32;
}

/* Whether the channels must be cut out of one load. */
static bool is_packed(const struct spirv_attribute *a)
{
	for (int n = 1; n < 4; n++)
		if (a->bits[n] && a->bits[n] != a->bits[0])
			return true;
	return !is_load_size(a->bits[0]);
}

static struct attribute_place find_place(struct lowering *l, uint32_t location)
{
	const struct spirv_attribute *a = &l->pipeline->attributes[location];
	size_t buffer = offsetof(struct shader_parameters, vertex_buffers) +
			a->buffer * sizeof(struct shader_buffer);
	unsigned int bits = bits_before(a, 4);
	struct operand index, start, end, bytes;

	if (a->buffer >= SHADER_VERTEX_BUFFERS ||
	    a->kind > TYCHO_CHANNEL_FLOAT ||
	    (is_packed(a) && !is_load_size(bits)))
		spirv_lack(
			l->module,
			"the format or buffer of attribute %u is not supported",
			location);
	index = read_slot(
		l, a->is_per_instance ? SLOT_INSTANCE_INDEX : SLOT_VERTEX_INDEX,
		0);
	start = emit(l, IMAD_WIDE, 0, index,
		     parameter(buffer + offsetof(struct shader_buffer, stride),
			       1),
		     imm(a->offset));
	end = emit(l, IADD, 0, start, imm(bits / 8));
	bytes = emit(l, EXTEND, 0,
		     parameter(buffer + offsetof(struct shader_buffer, bytes),
			       1));
	return (struct attribute_place){
		emit(l, IADD, 0, start, parameter(buffer, 2)),
		emit(l, ISETP, IS_LESS | IS_EQUAL, end, bytes),
	};
}

static struct operand fetch(struct lowering *l,
			    const struct attribute_place *place,
			    unsigned int first, unsigned int bits,
			    unsigned int sign)
{
	const struct instruction load = {
		.opcode = TYCHO_OP_LDG,
		.modifiers = size_modifier(bits / 8) | (bits < 32 ? sign : 0),
		.is_invariant = true,
		.offset = (int32_t)first / 8,
		.d = ir_new_value(l->kernel, 1),
		.in = { place->address, [GUARD] = place->is_inside },
	};

	return zero_unless(l, emit_instruction(l, load), place->is_inside);
}

struct operand read_attribute(struct lowering *l, uint32_t location,
			      uint32_t component)
{
	const struct spirv_attribute *a = &l->pipeline->attributes[location];
	struct attribute_place *place = &l->attributes[location];
	unsigned int channel = a->is_bgr && component % 2 == 0 ? 2 - component :
								 component;
	unsigned int first = bits_before(a, channel), bits = a->bits[channel];
	unsigned int sign = sign_of_channel(a->kind);
	bool gives_integers = a->bits[0] && a->kind <= TYCHO_CHANNEL_SIGNED &&
			      !a->is_scaled;
	struct operand field;

	if (!bits)
		return component < 3  ? imm(0) :
		       gives_integers ? imm(1) :
					single(1);
	if (!place->address.kind)
		*place = find_place(l, location);
	if (is_packed(a))
		field = emit(l, BFE, sign,
			     fetch(l, place, 0, bits_before(a, 4), 0),
			     imm(first), imm(bits));
	else
		field = fetch(l, place, first, bits, sign);
	return a->is_scaled ? emit(l, I2F, sign, field) :
			      decode_channel(l, field, a->kind, bits);
}
