// SPDX-License-Identifier: MIT
/* Finds the slot of each word of the entry point's inputs and outputs. */
#include <string.h>

#include "compiler/spirv/module.h"

#define VERTEX (1 << SPIRV_VERTEX)
#define GEOMETRY (1 << SPIRV_GEOMETRY)
#define FRAGMENT (1 << SPIRV_FRAGMENT)
#define COMPUTE (1 << SPIRV_COMPUTE)

static const struct built_in {
	SpvBuiltIn name;
	uint8_t slot, words;
	/* The stages that may read it, and those that may write it. */
	uint8_t readers, writers;
} built_ins[] = {
	{ SpvBuiltInPosition, SLOT_POSITION, 4, GEOMETRY, VERTEX | GEOMETRY },
	{ SpvBuiltInPointSize, SLOT_POINT_SIZE, 1, GEOMETRY,
	  VERTEX | GEOMETRY },
	{ SpvBuiltInClipDistance, SLOT_CLIP, TYCHO_MAX_DISTANCES,
	  GEOMETRY | FRAGMENT, VERTEX | GEOMETRY },
	{ SpvBuiltInCullDistance, SLOT_CULL, TYCHO_MAX_DISTANCES,
	  GEOMETRY | FRAGMENT, VERTEX | GEOMETRY },
	{ SpvBuiltInLayer, SLOT_LAYER, 1, FRAGMENT, VERTEX | GEOMETRY },
	{ SpvBuiltInPrimitiveId, SLOT_PRIMITIVE_ID, 1, GEOMETRY | FRAGMENT,
	  GEOMETRY },
	{ SpvBuiltInVertexIndex, SLOT_VERTEX_INDEX, 1, VERTEX },
	{ SpvBuiltInInstanceIndex, SLOT_INSTANCE_INDEX, 1, VERTEX },
	{ SpvBuiltInViewIndex, SLOT_VIEW_INDEX, 1,
	  VERTEX | GEOMETRY | FRAGMENT },
	{ SpvBuiltInInvocationId, SLOT_INVOCATION_ID, 1, GEOMETRY },
	{ SpvBuiltInFragCoord, SLOT_FRAG_COORD, 4, FRAGMENT },
	{ SpvBuiltInPointCoord, SLOT_POINT_COORD, 2, FRAGMENT },
	{ SpvBuiltInFrontFacing, SLOT_FRONT_FACING, 1, FRAGMENT },
	{ SpvBuiltInHelperInvocation, SLOT_HELPER, 1, FRAGMENT },
	{ SpvBuiltInSampleMask, SLOT_SAMPLE_MASK, 1, FRAGMENT, FRAGMENT },
	{ SpvBuiltInFragDepth, SLOT_FRAG_DEPTH, 1, 0, FRAGMENT },
	{ SpvBuiltInLocalInvocationId, SLOT_LOCAL_ID, 3, COMPUTE },
	{ SpvBuiltInWorkgroupSize, SLOT_GROUP_SIZE, 3, COMPUTE },
	{ SpvBuiltInWorkgroupId, SLOT_GROUP_ID, 3, COMPUTE },
	{ SpvBuiltInNumWorkgroups, SLOT_GROUP_COUNT, 3, COMPUTE },
	{ SpvBuiltInGlobalInvocationId, SLOT_GLOBAL_ID, 3, COMPUTE },
	{ SpvBuiltInLocalInvocationIndex, SLOT_LOCAL_INDEX, 1, COMPUTE },
};

struct walk {
	struct spirv_module *module;
	struct spirv_variable *variable;
	bool is_input;
	/* The next of each. */
	uint32_t word;
	uint32_t location;
	bool has_location;
};

/* What a variable or a member hands down to its parts. */
struct qualifiers {
	uint64_t decorations;
	uint32_t component;
	/* As in struct spirv_variable. */
	uint64_t used;
};

static enum spirv_interpolation interpolation_of(uint64_t decorations)
{
	bool is_centroid = decorations >> SpvDecorationCentroid & 1;

	if (decorations >> SpvDecorationFlat & 1)
		return READ_FLAT;
	if (decorations >> SpvDecorationNoPerspective & 1)
		return is_centroid ? READ_LINEAR_CENTROID : READ_LINEAR;
	return is_centroid ? READ_CENTROID : READ_SMOOTH;
}

static void add_words(struct walk *w, uint32_t slot, uint32_t count,
		      enum spirv_interpolation interpolation)
{
	for (; count--; slot++) {
		w->variable->slots[w->word++] = slot;
		if (w->is_input)
			w->module->reads[slot] = interpolation;
		else
			w->module->writes[slot] = true;
	}
}

static void add_built_in(struct walk *w, SpvBuiltIn name, uint32_t words)
{
	struct spirv_module *m = w->module;

	for (size_t n = 0; n < ARRAY_SIZE(built_ins); n++) {
		const struct built_in *b = &built_ins[n];

		if (b->name != name)
			continue;
		if (!((w->is_input ? b->readers : b->writers) >> m->stage & 1))
			spirv_fail(m, "%s is no %s of a %s shader",
				   spirv_built_in_name(name),
				   w->is_input ? "input" : "output",
				   m->base.name);
		if (words > b->words)
			spirv_lack(m, "%s has %u components; the limit is %u",
				   spirv_built_in_name(name), words, b->words);
		add_words(w, b->slot, words, READ_SMOOTH);
		return;
	}
	spirv_lack(m, "the built-in %s (%u) is not supported",
		   spirv_built_in_name(name), name);
}

static void add_location(struct walk *w, const struct spirv_type *type,
			 struct qualifiers q)
{
	struct spirv_module *m = w->module;
	uint32_t location = w->location++;
	uint32_t limit = w->is_input && m->stage == SPIRV_VERTEX ?
				 SHADER_VERTEX_ATTRIBUTES :
				 SHADER_LOCATIONS;

	/* Zink leaves a spare point size with no decoration at all. */
	if (!q.used || (!w->has_location && !w->is_input)) {
		w->word += type->words;
		return;
	}
	if (!w->has_location || m->stage == SPIRV_COMPUTE)
		spirv_fail(m, "it is neither a built-in nor at a location");
	if (location >= limit)
		spirv_lack(m, "it takes location %u; there are %u", location,
			   limit);
	if (q.component > 4 - type->words)
		spirv_fail(m,
			   "%u components from number %u do not fit a location",
			   type->words, q.component);
	if ((type->element ?: type)->kind != SpvOpTypeFloat)
		q.decorations |= 1ULL << SpvDecorationFlat;
	add_words(w, 4 * location + q.component, type->words,
		  interpolation_of(q.decorations));
}

static void add_decorated(struct walk *w, const struct spirv_type *type,
			  const struct spirv_decorations *decorations,
			  struct qualifiers q);

static void add_type(struct walk *w, const struct spirv_type *type,
		     struct qualifiers q)
{
	spirv_spend(w->module, 1);
	if (type->kind == SpvOpTypeStruct) {
		for (uint32_t n = 0; n < type->count; n++) {
			struct qualifiers own = q;

			own.used = q.used & spirv_member_bit(n) ? ~0ULL : 0;
			add_decorated(w, type->members[n].type,
				      &type->members[n].decorations, own);
		}
	} else if (type->kind == SpvOpTypeArray ||
		   type->kind == SpvOpTypeMatrix) {
		for (uint32_t n = 0; n < type->count; n++)
			add_type(w, type->element, q);
	} else {
		add_location(w, type, q);
	}
}

static void add_decorated(struct walk *w, const struct spirv_type *type,
			  const struct spirv_decorations *decorations,
			  struct qualifiers q)
{
	if (spirv_has(decorations, SpvDecorationLocation)) {
		w->location = decorations->location;
		w->has_location = true;
	}
	q.decorations |= decorations->present;
	q.component = decorations->component;
	if (!spirv_has(decorations, SpvDecorationBuiltIn))
		add_type(w, type, q);
	else if (q.used)
		add_built_in(w, decorations->built_in, type->words);
	else
		w->word += type->words;
}

/* Most of a geometry shader's inputs are arrays, with an element for each vertex. */
static const struct spirv_type *type_of_one_vertex(struct walk *w)
{
	const struct spirv_decorations *decorations = &w->variable->decorations;
	const struct spirv_type *type = w->variable->type;

	if (!w->is_input || w->module->stage != SPIRV_GEOMETRY ||
	    (spirv_has(decorations, SpvDecorationBuiltIn) &&
	     type->kind != SpvOpTypeArray))
		return type;
	if (type->kind != SpvOpTypeArray)
		spirv_fail(w->module,
			   "a geometry shader's input must be an array");
	return type->element;
}

static void add_variable(struct spirv_module *m, uint32_t id)
{
	const struct spirv_id *found = spirv_id(m, id);
	struct spirv_variable *variable;
	const struct spirv_type *type;
	struct walk w = { m };

	if (found->opcode != SpvOpVariable || found->block)
		spirv_fail(m, "%%%u is not a global variable", id);
	variable = found->value->pointer->variable;
	w.variable = variable;
	w.is_input = variable->storage_class == SpvStorageClassInput;
	if (!w.is_input && variable->storage_class != SpvStorageClassOutput)
		spirv_fail(m, "%%%u is neither an input nor an output", id);
	if (variable->initializer)
		variable->used = ~0ULL;
	if (variable->slots || !variable->used)
		return;
	spirv_seek(m, found->at);
	if (variable->decorations.index)
		spirv_lack(m, "dual-source blending is not supported");
	type = type_of_one_vertex(&w);
	spirv_spend(m, type->words);
	variable->slot_count = type->words;
	variable->slots = memset(arena_alloc(&m->unit->module, type->words),
				 SLOT_NONE, type->words);
	add_decorated(&w, type, &variable->decorations,
		      (struct qualifiers){ .used = variable->used });
	if (!w.is_input)
		vector_push(&m->unit->module, &m->outputs, variable);
	spirv_seek(m, m->entry_at);
}

void spirv_assign_slots(struct spirv_module *m)
{
	for (uint32_t n = 0; n < m->interface_count; n++)
		add_variable(m, m->interface_ids[n]);
}
