// SPDX-License-Identifier: MIT
/* Declarations of types and variables. */
#include <sys/param.h>

#include "compiler/spirv/module.h"

static void set_words(struct spirv_type *type, uint64_t words, bool is_data)
{
	type->is_data = is_data && words <= SPIRV_MAX_TYPE_WORDS;
	type->words = type->is_data ? words : 0;
}

/* The type that operand n names, as a part of another. */
static const struct spirv_type *part_of(struct spirv_module *m,
					struct spirv_type *whole, uint32_t n)
{
	const struct spirv_type *part = spirv_type(m, spirv_literal(m, n));

	whole->depth = MAX(whole->depth, part->depth + 1);
	if (whole->depth > MAX_NESTING)
		spirv_lack(m, "types are nested more than %d deep",
			   MAX_NESTING);
	return part;
}

static bool is_scalar(const struct spirv_type *type)
{
	return type->kind >= SpvOpTypeBool && type->kind <= SpvOpTypeFloat;
}

static void read_vector_or_matrix(struct spirv_module *m,
				  struct spirv_type *type)
{
	type->element = part_of(m, type, 0);
	type->count = spirv_literal(m, 1);
	if (type->kind == SpvOpTypeVector ?
		    !is_scalar(type->element) :
		    type->element->kind != SpvOpTypeVector)
		spirv_fail(m, "it cannot consist of %s",
			   spirv_opcode_name(type->element->kind));
	if (type->count < 2 || type->count > 4)
		spirv_fail(m, "it has %u parts, and not 2, 3 or 4",
			   type->count);
	set_words(type, type->count * type->element->words, true);
}

static void read_array(struct spirv_module *m, struct spirv_type *type)
{
	type->element = part_of(m, type, 0);
	if (type->kind == SpvOpTypeRuntimeArray)
		return;
	type->count = spirv_constant(m, 1);
	if (!type->count)
		spirv_fail(m, "its length is 0");
	set_words(type, (uint64_t)type->count * type->element->words,
		  type->element->is_data);
}

static void read_struct(struct spirv_module *m, struct spirv_type *type)
{
	const struct spirv_member_decorations *link =
		spirv_id(m, m->now.result)->members;
	bool is_data = true;
	uint64_t words = 0;

	type->count = m->now.count;
	spirv_spend(m, 4ULL * type->count);
	type->members =
		arena_new(&m->unit->module, struct spirv_member, type->count);
	for (uint32_t n = 0; n < type->count; n++) {
		const struct spirv_type *part = part_of(m, type, n);

		type->members[n] = (struct spirv_member){ part, words };
		words += part->words;
		is_data &= part->is_data;
	}
	set_words(type, words, is_data);
	for (; link; link = link->next) {
		if (link->member >= type->count)
			spirv_fail(m,
				   "member %u is decorated, and does not exist",
				   link->member);
		spirv_merge_decorations(
			&type->members[link->member].decorations,
			link->decorations);
	}
}

static void read_image(struct spirv_module *m, struct spirv_type *type)
{
	type->element = part_of(m, type, 0);
	type->dimensions = spirv_literal(m, 1);
	type->is_arrayed = spirv_literal(m, 3);
	type->format = spirv_literal(m, 6);
	if ((uint32_t)type->dimensions > SpvDimSubpassData ||
	    type->dimensions == SpvDimRect)
		spirv_fail(m, "Vulkan has no images whose Dim is %u",
			   type->dimensions);
	if (type->is_arrayed && type->dimensions != SpvDim1D &&
	    type->dimensions != SpvDim2D && type->dimensions != SpvDimCube)
		spirv_fail(m, "only 1D, 2D and cube images can be arrayed");
}

void spirv_read_type(struct spirv_module *m)
{
	struct spirv_type *type =
		arena_new(&m->unit->module, struct spirv_type, 1);

	type->kind = m->now.opcode;
	type->decorations = spirv_result_decorations(m);
	set_words(type, 1, is_scalar(type));
	switch (type->kind) {
	case SpvOpTypeInt:
	case SpvOpTypeFloat:
		if (spirv_literal(m, 0) != 32)
			spirv_lack(m, "numbers of %u bits are not supported",
				   m->now.operands[0]);
		break;
	case SpvOpTypeVector:
	case SpvOpTypeMatrix:
		read_vector_or_matrix(m, type);
		break;
	case SpvOpTypeArray:
	case SpvOpTypeRuntimeArray:
		read_array(m, type);
		break;
	case SpvOpTypeStruct:
		read_struct(m, type);
		break;
	case SpvOpTypeImage:
		read_image(m, type);
		break;
	case SpvOpTypeSampledImage:
		type->element = part_of(m, type, 0);
		if (type->element->kind != SpvOpTypeImage)
			spirv_fail(m, "%%%u is not an image",
				   m->now.operands[0]);
		break;
	case SpvOpTypePointer:
		type->storage_class = spirv_literal(m, 0);
		type->element = spirv_type(m, spirv_literal(m, 1));
		break;
	case SpvOpTypeVoid:
	case SpvOpTypeBool:
	case SpvOpTypeSampler:
	case SpvOpTypeFunction:
		break;
	default:
		spirv_lack(m, "the type is not supported");
	}
	spirv_id(m, m->now.result)->type = type;
}

static void check_storage(struct spirv_module *m,
			  const struct spirv_variable *variable)
{
	const struct spirv_type *type = variable->type;
	SpvOp kind = spirv_is_array(type) ? type->element->kind : type->kind;

	switch (variable->storage_class) {
	case SpvStorageClassFunction:
	case SpvStorageClassPrivate:
	case SpvStorageClassWorkgroup:
	case SpvStorageClassInput:
	case SpvStorageClassOutput:
		if (!type->is_data)
			spirv_lack(
				m,
				"a variable outside a buffer must be at most %d numbers or booleans",
				SPIRV_MAX_TYPE_WORDS);
		break;
	case SpvStorageClassUniform:
	case SpvStorageClassStorageBuffer:
	case SpvStorageClassPushConstant:
		if (kind != SpvOpTypeStruct)
			spirv_fail(m, "a buffer must be a structure");
		break;
	case SpvStorageClassUniformConstant:
		if (kind < SpvOpTypeImage || kind > SpvOpTypeSampledImage)
			spirv_fail(
				m,
				"a UniformConstant must be an image or a sampler");
		break;
	default:
		spirv_lack(m, "the storage class %s is not supported",
			   spirv_storage_class_name(variable->storage_class));
	}
}

struct spirv_variable *spirv_read_variable(struct spirv_module *m)
{
	const struct spirv_type *type = spirv_type(m, m->now.type);
	struct spirv_variable *variable =
		arena_new(&m->unit->module, struct spirv_variable, 1);
	SpvStorageClass class = spirv_literal(m, 0);

	if (type->kind != SpvOpTypePointer || type->storage_class != class)
		spirv_fail(m, "its type is not a pointer to its storage class");
	if ((class == SpvStorageClassFunction) != !!m->block)
		spirv_fail(m, "the storage class %s cannot be declared here",
			   spirv_storage_class_name(class));
	variable->type = type->element;
	variable->storage_class = class;
	variable->decorations = spirv_result_decorations(m);
	check_storage(m, variable);
	if (m->now.count > 1) {
		if (class != SpvStorageClassFunction &&
		    class != SpvStorageClassPrivate &&
		    class != SpvStorageClassOutput)
			spirv_fail(m,
				   "the storage class %s takes no initializer",
				   spirv_storage_class_name(class));
		spirv_words(m, 1, variable->type->words);
		variable->initializer = spirv_data(m, 1);
	}
	spirv_define_pointer(
		m, &(struct spirv_pointer){
			   variable, variable->type,
			   .is_volatile = spirv_has(&variable->decorations,
						    SpvDecorationVolatile) ||
					  spirv_has(&variable->decorations,
						    SpvDecorationCoherent) });
	return variable;
}
