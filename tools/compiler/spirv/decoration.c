// SPDX-License-Identifier: MIT
/* Annotations, which come before the ids that they decorate. */
#include <stddef.h>

#include "compiler/spirv/module.h"

#define FIELD(name) offsetof(struct spirv_decorations, name)

/* Where the number of each decoration that has one is kept. */
static const uint8_t fields[SPIRV_DECORATIONS] = {
	[SpvDecorationSpecId] = FIELD(spec_id),
	[SpvDecorationArrayStride] = FIELD(array_stride),
	[SpvDecorationMatrixStride] = FIELD(matrix_stride),
	[SpvDecorationBuiltIn] = FIELD(built_in),
	[SpvDecorationLocation] = FIELD(location),
	[SpvDecorationComponent] = FIELD(component),
	[SpvDecorationIndex] = FIELD(index),
	[SpvDecorationBinding] = FIELD(binding),
	[SpvDecorationDescriptorSet] = FIELD(set),
	[SpvDecorationOffset] = FIELD(offset),
};

static uint32_t *field_of(const struct spirv_decorations *decorations,
			  uint32_t decoration)
{
	return (uint32_t *)((char *)decorations + fields[decoration]);
}

void spirv_merge_decorations(struct spirv_decorations *into,
			     const struct spirv_decorations *from)
{
	into->present |= from->present;
	for (uint64_t left = from->present; left; left &= left - 1) {
		uint32_t decoration = __builtin_ctzll(left);

		if (fields[decoration])
			*field_of(into, decoration) =
				*field_of(from, decoration);
	}
}

struct spirv_decorations spirv_result_decorations(struct spirv_module *m)
{
	const struct spirv_id *id = spirv_id(m, m->now.result);

	return id->decorations ? *id->decorations :
				 (struct spirv_decorations){ 0 };
}

static struct spirv_decorations *decorations_of(struct spirv_module *m,
						uint32_t n)
{
	struct spirv_id *id = spirv_id(m, spirv_literal(m, n));

	if (!id->decorations)
		id->decorations = arena_new(&m->unit->module,
					    struct spirv_decorations, 1);
	return id->decorations;
}

static void read_decoration(struct spirv_module *m, uint32_t n,
			    struct spirv_decorations *into)
{
	uint32_t decoration = spirv_literal(m, n);

	if (decoration >= SPIRV_DECORATIONS ||
	    decoration == SpvDecorationSample ||
	    decoration == SpvDecorationPatch)
		spirv_lack(m, "the decoration %s (%u) is not supported",
			   spirv_decoration_name(decoration), decoration);
	into->present |= 1ULL << decoration;
	if (fields[decoration])
		*field_of(into, decoration) = spirv_literal(m, n + 1);
}

/* Operands n and n + 1 name the structure and its member. */
static void decorate_member(struct spirv_module *m, uint32_t n,
			    const struct spirv_decorations *decorations)
{
	struct spirv_id *id = spirv_id(m, spirv_literal(m, n));
	struct spirv_member_decorations *link =
		arena_new(&m->unit->module, struct spirv_member_decorations, 1);

	*link = (struct spirv_member_decorations){ id->members,
						   spirv_literal(m, n + 1),
						   decorations };
	id->members = link;
}

static const struct spirv_decorations *group_of(struct spirv_module *m)
{
	if (spirv_id(m, spirv_literal(m, 0))->opcode != SpvOpDecorationGroup)
		spirv_fail(m, "%%%u is not a group", m->now.operands[0]);
	return decorations_of(m, 0);
}

bool spirv_read_annotation(struct spirv_module *m)
{
	struct spirv_decorations *own;

	switch (m->now.opcode) {
	case SpvOpDecorate:
		read_decoration(m, 1, decorations_of(m, 0));
		return true;
	case SpvOpMemberDecorate:
		own = arena_new(&m->unit->module, struct spirv_decorations, 1);
		read_decoration(m, 2, own);
		decorate_member(m, 0, own);
		return true;
	case SpvOpGroupDecorate:
		for (uint32_t n = 1; n < m->now.count; n++)
			spirv_merge_decorations(decorations_of(m, n),
						group_of(m));
		return true;
	case SpvOpGroupMemberDecorate:
		for (uint32_t n = 1; n < m->now.count; n += 2)
			decorate_member(m, n, group_of(m));
		return true;
	default:
		return m->now.opcode == SpvOpDecorationGroup;
	}
}
