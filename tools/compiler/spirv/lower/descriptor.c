// SPDX-License-Identifier: MIT
/* Finds the descriptors of buffers, images and samplers; see shader_abi.h. */
#include <stddef.h>
#include <sys/param.h>

#include "compiler/spirv/lower/lower.h"

/* So many buffers of an array, if a constant picks them, are loaded only once. */
#define KEPT_BUFFERS 16

static bool fits_parameters(const struct spirv_binding *binding)
{
	uint64_t last = binding->offset +
			(uint64_t)(binding->count - 1) * binding->stride;

	if (!binding->is_dynamic)
		return binding->set < SHADER_SETS && last <= INT32_MAX / 2;
	return last < SHADER_DYNAMIC_BUFFERS * sizeof(struct shader_buffer) &&
	       !((binding->offset | binding->stride) %
		 sizeof(struct shader_buffer));
}

static const struct spirv_binding *binding_of(struct lowering *l,
					      struct spirv_variable *variable)
{
	const struct spirv_decorations *decorations = &variable->decorations;
	const struct spirv_pipeline *pipeline = l->pipeline;

	for (size_t n = 0; n < pipeline->binding_count && !variable->binding;
	     n++) {
		const struct spirv_binding *binding = &pipeline->bindings[n];

		if (binding->set == decorations->set &&
		    binding->binding == decorations->binding &&
		    binding->count && fits_parameters(binding))
			variable->binding = binding;
	}
	if (!variable->binding)
		spirv_fail(l->module,
			   "the layout has nothing at binding %u of set %u",
			   decorations->binding, decorations->set);
	return variable->binding;
}

static struct operand clamped_index(struct lowering *l,
				    const struct spirv_pointer *p)
{
	uint32_t last = binding_of(l, p->variable)->count - 1;

	if (!p->descriptor.kind || !last)
		return imm(0);
	if (is_constant(p->descriptor))
		return imm(MIN(p->descriptor.bits, last));
	return emit(l, IMIN, 0, p->descriptor, imm(last));
}

/* Of a field of a descriptor that lies in a set. */
static struct operand address_in_set(struct lowering *l,
				     const struct spirv_binding *binding,
				     struct operand index, size_t field)
{
	struct operand set =
		parameter(offsetof(struct shader_parameters, sets) +
				  sizeof(uint64_t) * binding->set,
			  2);
	uint64_t offset = binding->offset + field;

	if (is_constant(index))
		offset += index.bits * binding->stride;
	else
		set = emit(l, IMAD_WIDE, 0, index, imm(binding->stride), set);
	return emit(l, IADD, 0, set, imm(offset));
}

static struct buffer load_buffer(struct lowering *l,
				 const struct spirv_binding *binding,
				 struct operand index)
{
	size_t start = 0, length = offsetof(struct shader_buffer, bytes);
	unsigned int opcode = TYCHO_OP_LDC;
	struct buffer buffer;
	struct operand at;

	if (binding->is_dynamic) {
		start = offsetof(struct shader_parameters, dynamic_buffers) +
			binding->offset;
		if (is_constant(index)) {
			start += index.bits * binding->stride;
			return (struct buffer){ parameter(start, 2),
						parameter(start + length, 1) };
		}
		opcode = TYCHO_OP_LDP;
		at = emit(l, IMUL, 0, index, imm(binding->stride));
	} else {
		at = address_in_set(l, binding, index, 0);
	}
	buffer.address = load_from(l, opcode, at, start, 8);
	buffer.bytes = load_from(l, opcode, at, start + length, 4);
	return buffer;
}

struct buffer find_buffer(struct lowering *l, const struct spirv_pointer *p)
{
	struct spirv_variable *variable = p->variable;
	struct operand index = clamped_index(l, p);
	struct buffer *kept;

	if (!is_constant(index) || index.bits >= KEPT_BUFFERS)
		return load_buffer(l, variable->binding, index);
	if (!variable->buffers)
		variable->buffers = arena_new(l->kernel->scratch, struct buffer,
					      KEPT_BUFFERS);
	kept = &variable->buffers[index.bits];
	if (!kept->address.kind) {
		struct block *before = enter_prologue(l);

		*kept = load_buffer(l, variable->binding, index);
		l->block = before;
	}
	return *kept;
}

struct spirv_value find_handle(struct lowering *l,
			       const struct spirv_pointer *p)
{
	struct operand *words = spirv_new_words(l->module, HANDLE_WORDS);
	struct operand index = clamped_index(l, p);
	const struct spirv_binding *binding = p->variable->binding;
	SpvOp kind = p->type->kind;

	if (kind < SpvOpTypeImage || kind > SpvOpTypeSampledImage)
		spirv_lack(l->module,
			   "only one image or sampler can be loaded at a time");
	/* GLSL's samplerBuffer is a sampled image, but its descriptor has no sampler. */
	if (kind == SpvOpTypeSampledImage &&
	    p->type->element->dimensions == SpvDimBuffer)
		kind = SpvOpTypeImage;
	if (binding->is_dynamic ||
	    (kind == SpvOpTypeSampledImage && !binding->is_combined))
		spirv_fail(
			l->module,
			"binding %u of set %u has descriptors of another type",
			binding->binding, binding->set);
	if (kind != SpvOpTypeSampler)
		words[HANDLE_VIEW] = address_in_set(l, binding, index, 0);
	if (kind != SpvOpTypeImage)
		words[HANDLE_SAMPLER] = address_in_set(
			l, binding, index,
			binding->is_combined ?
				offsetof(struct shader_sampled_image, sampler) :
				0);
	return (struct spirv_value){ p->type, words };
}
