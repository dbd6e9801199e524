// SPDX-License-Identifier: MIT
/* Walks a module once: its header, its declarations, and where its blocks lie. */
#include <string.h>

#include "compiler/spirv/module.h"

#define HEADER_WORDS 5
#define VERSION_1_0 0x10000

struct parser {
	struct spirv_module *module;
	bool has_types;
	struct spirv_function *function;
	/* The block that has not ended yet. */
	struct spirv_block *block;
	bool has_label;
};

static const SpvCapability capabilities[] = {
	SpvCapabilityMatrix,
	SpvCapabilityShader,
	SpvCapabilityGeometry,
	SpvCapabilityGeometryPointSize,
	SpvCapabilityClipDistance,
	SpvCapabilityCullDistance,
	SpvCapabilityInputAttachment,
	SpvCapabilitySampled1D,
	SpvCapabilityImage1D,
	SpvCapabilitySampledBuffer,
	SpvCapabilityImageBuffer,
	SpvCapabilityImageQuery,
	SpvCapabilityImageGatherExtended,
	SpvCapabilityDerivativeControl,
	SpvCapabilitySampledCubeArray,
	SpvCapabilityImageCubeArray,
	SpvCapabilityStorageImageExtendedFormats,
	SpvCapabilityStorageImageReadWithoutFormat,
	SpvCapabilityUniformBufferArrayDynamicIndexing,
	SpvCapabilitySampledImageArrayDynamicIndexing,
	SpvCapabilityStorageBufferArrayDynamicIndexing,
	SpvCapabilityStorageImageArrayDynamicIndexing,
	SpvCapabilityMultiView,
	SpvCapabilityShaderViewportIndexLayerEXT,
	/* Zink declares these without need. What they add is refused where it is used. */
	SpvCapabilityGeometryStreams,
	SpvCapabilityDrawParameters,
	SpvCapabilitySampleRateShading,
};

static const char *const extensions[] = {
	"SPV_KHR_storage_buffer_storage_class",
	"SPV_KHR_multiview",
	"SPV_KHR_shader_draw_parameters",
	"SPV_EXT_shader_viewport_index_layer",
};

static const char *string_at(struct spirv_module *m, uint32_t n)
{
	const char *text;

	spirv_literal(m, n);
	text = (const char *)&m->now.operands[n];
	if (!memchr(text, 0, sizeof(uint32_t) * (m->now.count - n)))
		spirv_fail(m, "a string has no end");
	return text;
}

static void read_header(struct spirv_module *m)
{
	const struct spirv_shader *shader = m->shader;

	if (shader->bytes % 4 ||
	    shader->bytes < sizeof(uint32_t) * HEADER_WORDS)
		spirv_fail(m, "%zu bytes are not a header and whole words",
			   shader->bytes);
	if (shader->words[0] != SpvMagicNumber)
		spirv_fail(m, "not SPIR-V: it starts with %#x",
			   shader->words[0]);
	if (shader->bytes > SPIRV_MAX_BYTES)
		spirv_lack(m, "the module has over %d bytes", SPIRV_MAX_BYTES);
	if (shader->words[1] != VERSION_1_0)
		spirv_lack(m, "SPIR-V %u.%u is not supported, only 1.0",
			   shader->words[1] >> 16, shader->words[1] >> 8 & 255);
	if (shader->words[3] > SPIRV_MAX_ID_BOUND)
		spirv_fail(m, "the bound on ids, %u, is above %d",
			   shader->words[3], SPIRV_MAX_ID_BOUND);
	m->word_count = shader->bytes / 4;
	m->id_bound = shader->words[3];
}

static void check_capability(struct spirv_module *m)
{
	uint32_t capability = spirv_literal(m, 0);

	for (size_t n = 0; n < ARRAY_SIZE(capabilities); n++)
		if (capabilities[n] == capability)
			return;
	spirv_lack(m, "%s (%u) is not supported",
		   spirv_capability_name(capability), capability);
}

static void check_extension(struct spirv_module *m)
{
	const char *name = string_at(m, 0);

	for (size_t n = 0; n < ARRAY_SIZE(extensions); n++)
		if (!strcmp(extensions[n], name))
			return;
	spirv_lack(m, "%.80s is not supported", name);
}

static void check_memory_model(struct spirv_module *m)
{
	if (spirv_literal(m, 0) != SpvAddressingModelLogical)
		spirv_lack(m, "%s addressing is not supported",
			   spirv_addressing_model_name(m->now.operands[0]));
	if (spirv_literal(m, 1) > SpvMemoryModelGLSL450)
		spirv_lack(m, "the memory model %s is not supported",
			   spirv_memory_model_name(m->now.operands[1]));
}

static void read_entry_point(struct spirv_module *m)
{
	static const SpvExecutionModel models[SPIRV_STAGES] = {
		[SPIRV_VERTEX] = SpvExecutionModelVertex,
		[SPIRV_GEOMETRY] = SpvExecutionModelGeometry,
		[SPIRV_FRAGMENT] = SpvExecutionModelFragment,
		[SPIRV_COMPUTE] = SpvExecutionModelGLCompute,
	};
	const char *name = string_at(m, 2);
	uint32_t first = 3 + strlen(name) / 4;

	if (m->now.operands[0] != models[m->stage] ||
	    strcmp(name, m->shader->entry))
		return;
	m->entry = m->now.operands[1];
	m->entry_at = m->now.at;
	m->interface_ids = m->now.operands + first;
	m->interface_count = m->now.count - first;
}

static void read_execution_mode(struct spirv_module *m)
{
	static const uint8_t inputs[] = { TYCHO_TOPOLOGY_POINTS,
					  TYCHO_TOPOLOGY_LINES,
					  TYCHO_TOPOLOGY_LINES_ADJACENT,
					  TYCHO_TOPOLOGY_TRIANGLES,
					  TYCHO_TOPOLOGY_TRIANGLES_ADJACENT };
	uint32_t mode = spirv_literal(m, 1);

	if (m->now.operands[0] != m->entry)
		return;
	switch (mode) {
	case SpvExecutionModeLocalSize:
		for (int axis = 0; axis < 3; axis++)
			m->block_size[axis] = spirv_literal(m, 2 + axis);
		break;
	case SpvExecutionModeInvocations:
		m->invocations = spirv_literal(m, 2);
		break;
	case SpvExecutionModeOutputVertices:
		m->output_vertices = spirv_literal(m, 2);
		break;
	case SpvExecutionModeInputPoints ... SpvExecutionModeInputTrianglesAdjacency:
		m->input_topology = inputs[mode - SpvExecutionModeInputPoints];
		m->has_input_topology = true;
		break;
	case SpvExecutionModeOutputPoints:
		m->output_topology = TYCHO_TOPOLOGY_POINTS;
		break;
	case SpvExecutionModeOutputLineStrip:
		m->output_topology = TYCHO_TOPOLOGY_LINE_STRIP;
		break;
	case SpvExecutionModeOutputTriangleStrip:
		m->output_topology = TYCHO_TOPOLOGY_TRIANGLE_STRIP;
		break;
	case SpvExecutionModeEarlyFragmentTests:
		m->has_early_tests = true;
		break;
	case SpvExecutionModeOriginUpperLeft:
	case SpvExecutionModeDepthReplacing:
	case SpvExecutionModeDepthGreater ... SpvExecutionModeDepthUnchanged:
		break;
	default:
		spirv_lack(m, "%s (%u) is not supported",
			   spirv_execution_mode_name(mode), mode);
	}
}

static void begin_block(struct parser *p)
{
	struct arena *arena = &p->module->unit->module;

	p->block = arena_new(arena, struct spirv_block, 1);
	p->block->function = p->function;
	vector_push(arena, &p->function->blocks, p->block);
}

static void begin_function(struct parser *p)
{
	struct spirv_module *m = p->module;

	p->function = arena_new(&m->unit->module, struct spirv_function, 1);
	p->function->result = spirv_type(m, m->now.type);
	p->has_label = false;
	spirv_id(m, m->now.result)->function = p->function;
	begin_block(p);
}

static void read_declaration(struct parser *p)
{
	struct spirv_module *m = p->module;

	if (spirv_read_annotation(m)) {
		if (p->has_types)
			spirv_fail(m, "it comes after the first type");
		return;
	}
	switch (m->now.opcode) {
	case SpvOpSourceContinued ... SpvOpString:
		break;
	case SpvOpCapability:
		check_capability(m);
		break;
	case SpvOpExtension:
		check_extension(m);
		break;
	case SpvOpExtInstImport:
		if (strcmp(string_at(m, 0), "GLSL.std.450"))
			spirv_lack(m, "%.80s is not supported",
				   string_at(m, 0));
		break;
	case SpvOpMemoryModel:
		check_memory_model(m);
		break;
	case SpvOpEntryPoint:
		read_entry_point(m);
		break;
	case SpvOpExecutionMode:
		read_execution_mode(m);
		break;
	case SpvOpTypeVoid ... SpvOpTypeForwardPointer:
		p->has_types = true;
		spirv_read_type(m);
		break;
	case SpvOpUndef:
	case SpvOpConstantTrue ... SpvOpSpecConstantOp:
		spirv_read_constant(m);
		break;
	case SpvOpVariable:
		spirv_read_variable(m);
		break;
	case SpvOpFunction:
		begin_function(p);
		break;
	default:
		spirv_fail(m, "it cannot stand outside a function");
	}
}

static struct spirv_variable *global_at(struct spirv_module *m, uint32_t n)
{
	const struct spirv_value *value =
		spirv_id(m, spirv_literal(m, n))->value;

	return value && value->pointer ? value->pointer->variable : NULL;
}

/*
 * gl_PerVertex always has a point size and distances. They should cost varyings
 * only where they are used.
 */
static void note_access_chain(struct spirv_module *m)
{
	struct spirv_variable *variable = global_at(m, 0);
	const struct spirv_value *index = NULL;
	const struct spirv_type *type;
	uint32_t n = 1;

	if (!variable)
		return;
	for (type = variable->type; spirv_is_array(type); type = type->element)
		n++;
	if (type->members && n < m->now.count)
		index = spirv_id(m, m->now.operands[n])->value;
	variable->used |= index && index->type->words ?
				  spirv_member_bit(index->words->bits) :
				  ~0ULL;
}

static void note_uses(struct spirv_module *m, uint32_t first, uint32_t end)
{
	for (uint32_t n = first; n < end; n++) {
		struct spirv_variable *variable = global_at(m, n);

		if (variable)
			variable->used = ~0ULL;
	}
}

/* What must be known of the code before any of it is lowered. */
static void survey(struct spirv_module *m)
{
	switch (m->now.opcode) {
	case SpvOpAccessChain:
	case SpvOpInBoundsAccessChain:
		note_access_chain(m);
		break;
	case SpvOpLoad:
	case SpvOpStore:
	case SpvOpCopyObject:
		note_uses(m, 0, 1);
		break;
	case SpvOpCopyMemory:
		note_uses(m, 0, 2);
		break;
	case SpvOpFunctionCall:
		note_uses(m, 1, m->now.count);
		break;
	case SpvOpExtInst:
		note_uses(m, 2, m->now.count);
		break;
	case SpvOpKill:
		m->kills = true;
		break;
	case SpvOpImageSampleImplicitLod:
	case SpvOpImageSampleDrefImplicitLod:
	case SpvOpImageSampleProjImplicitLod:
	case SpvOpImageSampleProjDrefImplicitLod:
	case SpvOpImageQueryLod:
	case SpvOpDPdx ... SpvOpFwidthCoarse:
		m->has_derivatives = true;
		break;
	default:
		break;
	}
}

static void read_label(struct parser *p)
{
	struct spirv_module *m = p->module;

	if (p->has_label && p->block)
		spirv_fail(m, "the block before it has not ended");
	if (p->has_label)
		begin_block(p);
	p->has_label = true;
	p->block->first = m->now.next;
}

static void read_in_function(struct parser *p)
{
	struct spirv_module *m = p->module;
	SpvOp opcode = m->now.opcode;

	if (opcode == SpvOpFunctionEnd) {
		if (p->block)
			spirv_fail(m,
				   "the function's last block has not ended");
		p->function = NULL;
		return;
	}
	if (opcode == SpvOpLabel)
		read_label(p);
	else if (opcode == SpvOpFunctionParameter && !p->has_label)
		vector_push(&m->unit->module, &p->function->parameters,
			    m->now.result);
	else if (!p->has_label || !p->block)
		spirv_fail(m, "it is in no block");
	if (m->now.result)
		spirv_id(m, m->now.result)->block = p->block;
	survey(m);
	if (opcode == SpvOpSelectionMerge)
		p->block->merge = spirv_literal(m, 0);
	if (opcode >= SpvOpBranch && opcode <= SpvOpUnreachable) {
		p->block->last = m->now.at;
		p->block = NULL;
	}
}

static void define_result(struct spirv_module *m)
{
	struct spirv_id *id = spirv_id(m, m->now.result);

	if (id->at)
		spirv_fail(m, "%%%u is already defined at word %u",
			   m->now.result, id->at);
	id->at = m->now.at;
	id->opcode = m->now.opcode;
}

void spirv_parse(struct spirv_module *m)
{
	struct parser p = { m };

	read_header(m);
	for (uint32_t at = HEADER_WORDS; at < m->word_count; at = m->now.next) {
		SpvOp opcode;

		spirv_seek(m, at);
		opcode = m->now.opcode;
		if (m->now.result)
			define_result(m);
		if (opcode == SpvOpNop || opcode == SpvOpLine ||
		    opcode == SpvOpNoLine)
			continue;
		if (p.function)
			read_in_function(&p);
		else
			read_declaration(&p);
	}
	if (p.function)
		spirv_fail(m, "the module ends within a function");
	m->now.at = 0;
	if (!m->entry)
		spirv_fail(m, "there is no %s entry point called '%.80s'",
			   m->base.name, m->shader->entry);
	spirv_seek(m, m->entry_at);
}
