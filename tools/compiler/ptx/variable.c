// SPDX-License-Identifier: MIT
/* Declarations of variables, registers and parameters. */
#include <stdlib.h>
#include <sys/param.h>

#include "compiler/ptx/parser.h"
#include "tycho_image.h"
#include "tycho_isa.h"

#define MAX_ALIGN 4096
#define MAX_VARIABLE_BYTES (1ULL << 32)

bool ptx_type_named(const char *word, struct ptx_type *type)
{
	int size = *word ? ptx_choice(word + 1, "8 16 32 64") : -1;

	if (!ptx_choice(word, "pred")) {
		*type = (struct ptx_type){ 'p', 1 };
		return true;
	}
	if (!ptx_choice(word, "f16x2")) {
		*type = (struct ptx_type){ 'b', 32 };
		return true;
	}
	if (size < 0 || !(*word == 'b' || *word == 'u' || *word == 's' ||
			  (*word == 'f' && size)))
		return false;
	*type = (struct ptx_type){ *word, 8 << size };
	return true;
}

static uint32_t parse_alignment(struct parser *p)
{
	uint32_t align = parse_bounded(p, "an alignment", 1, MAX_ALIGN);

	if (!powerof2(align))
		unit_fail(p->unit, "an alignment must be a power of two");
	return align;
}

static void parse_pointee(struct parser *p, struct ptx_symbol *model)
{
	int space = lex_choose_dot(p, PTX_MEMORY_SPACES);

	model->pointee_space = space < 0 ? PTX_GENERIC : space;
	model->pointee_align = lex_accept_dot(p, "align") ? parse_alignment(p) :
							    4;
}

static void parse_managed(struct parser *p, struct ptx_symbol *model)
{
	lex_expect_mark(p, "(");
	if (!lex_accept_dot(p, "managed"))
		lex_unexpected(p, "'.managed'");
	lex_expect_mark(p, ")");
	model->is_managed = true;
}

static struct ptx_symbol image_model(void)
{
	return (struct ptx_symbol){ .space = PTX_GLOBAL,
				    .type = { 'b', 8 },
				    .elements = 1,
				    .bytes = sizeof(struct tycho_image),
				    .align = TYCHO_IMAGE_ALIGN,
				    .is_image = true };
}

/* Everything between the state space and the name. */
static struct ptx_symbol parse_attributes(struct parser *p,
					  enum ptx_space space)
{
	struct ptx_symbol model = { .space = space,
				    .elements = 1,
				    .pointee_space = PTX_REG };

	while (p->token.kind == TOKEN_DOT) {
		const char *word = lex_take(p).text;

		if (!ptx_choice(word, "align"))
			model.align = parse_alignment(p);
		else if (ptx_choice(word, "v2 v4") >= 0)
			model.elements = word[1] - '0';
		else if (!ptx_choice(word, "ptr"))
			parse_pointee(p, &model);
		else if (!ptx_choice(word, "attribute"))
			parse_managed(p, &model);
		else if (space == PTX_GLOBAL &&
			 ptx_choice(word, "texref surfref") >= 0)
			return image_model();
		else if (model.type.bits || !ptx_type_named(word, &model.type))
			unit_fail(p->unit,
				  "'.%s' is not supported in a declaration",
				  word);
	}
	if (!model.type.bits)
		lex_unexpected(p, "a type");
	if (model.type.kind == 'p' && space != PTX_REG)
		unit_fail(p->unit, "only a register can be a predicate");
	model.bytes = (uint64_t)model.elements * MAX(model.type.bits / 8, 1);
	model.align = MAX(model.align, model.bytes);
	return model;
}

static struct shape parse_shape(struct parser *p, struct ptx_symbol *variable)
{
	struct shape shape = { 0 };
	uint64_t bytes = variable->bytes;

	while (variable->space != PTX_REG && lex_accept_mark(p, "[")) {
		uint64_t size = 0;

		if (shape.count == MAX_DIMENSIONS)
			unit_fail(p->unit, "an array has at most %d dimensions",
				  MAX_DIMENSIONS);
		if (shape.count || !lex_at_mark(p, "]"))
			size = parse_bounded(p, "the array's size",
					     !!shape.count,
					     MAX_VARIABLE_BYTES / bytes);
		lex_expect_mark(p, "]");
		shape.sizes[shape.count++] = size;
		bytes *= size ?: 1;
		variable->bytes *= size;
		variable->is_array = true;
	}
	if (variable->elements > 1)
		shape.sizes[shape.count++] = variable->elements;
	if (variable->space == PTX_PARAM &&
	    variable->bytes > TYCHO_MAX_LOCAL_BYTES)
		unit_fail(p->unit, "parameter '%s' is larger than %d bytes",
			  variable->name, TYCHO_MAX_LOCAL_BYTES);
	return shape;
}

void allocate_in_frame(struct parser *p, struct ptx_symbol *symbol)
{
	struct ptx_function *function = p->function;
	/* Parameters are copied into the frame in whole words. */
	uint32_t align = MAX(symbol->align, 4);

	symbol->in_frame = true;
	symbol->offset = align_up(function->frame_bytes, align);
	if (symbol->offset + symbol->bytes > TYCHO_MAX_LOCAL_BYTES)
		fail_later(p,
			   "'%s' takes local memory past the limit of %d bytes",
			   symbol->name, TYCHO_MAX_LOCAL_BYTES);
	function->frame_bytes = symbol->offset + align_up(symbol->bytes, 4);
	function->frame_align = MAX(function->frame_align, align);
}

/*
 * A variable may be declared .extern any number of times, and defined once.
 * Returns NULL for a weak definition that comes too late.
 */
static struct ptx_symbol *declare(struct parser *p, struct ptx_symbol *model,
				  enum linkage linkage)
{
	struct ptx_symbol *earlier;

	if (p->function)
		return scope_declare(p, model);
	earlier = link_earlier(p, model->name, linkage);
	if (!earlier || earlier->kind != PTX_VARIABLE ||
	    earlier->space != model->space ||
	    !(earlier->is_extern || model->is_extern ||
	      linkage >= LINKAGE_WEAK))
		return link_declare(p, model, linkage);
	earlier->align = MAX(earlier->align, model->align);
	if (model->is_extern)
		return earlier;
	if (!earlier->is_extern) {
		/* Common variables of one name share the largest's room. */
		if (linkage == LINKAGE_COMMON)
			earlier->bytes = MAX(earlier->bytes, model->bytes);
		return NULL;
	}
	model->scope = earlier->scope;
	model->hash_next = earlier->hash_next;
	model->location = p->unit->location;
	*earlier = *model;
	return earlier;
}

static void parse_variable(struct parser *p, struct ptx_symbol model,
			   enum linkage linkage)
{
	struct ptx_symbol *variable;
	struct shape shape;

	model.name = lex_expect(p, TOKEN_NAME, "a name").text;
	if (model.space == PTX_REG && lex_accept_mark(p, "<")) {
		model.kind = PTX_REGISTER_RANGE;
		model.range =
			parse_bounded(p, "a register count", 0, INT32_MAX);
		lex_expect_mark(p, ">");
	}
	shape = parse_shape(p, &model);
	variable = declare(p, &model, linkage);
	if (!variable) {
		if (lex_accept_mark(p, "="))
			parse_initializer(p, &model, &shape);
	} else if (model.space == PTX_LOCAL) {
		allocate_in_frame(p, variable);
	} else if (model.space == PTX_PARAM) {
		add_statement(p)->declared = variable;
	} else if (model.space <= PTX_CONST && !model.is_extern) {
		variable->index = p->module->variables.count;
		vector_push(p->arena, &p->module->variables, variable);
		if (lex_accept_mark(p, "="))
			parse_initializer(p, variable, &shape);
	}
	if (lex_at_mark(p, "="))
		unit_fail(p->unit, "'%s' cannot have an initial value",
			  model.name);
}

bool parse_variables(struct parser *p, enum linkage linkage)
{
	int space = lex_choose_dot(p, PTX_MEMORY_SPACES " reg");
	struct ptx_symbol model;

	if (space < 0)
		return false;
	if (!p->function && space >= PTX_LOCAL)
		unit_fail(p->unit,
			  ".reg, .local and .param belong inside a function");
	model = parse_attributes(p, space);
	model.is_extern = linkage == LINKAGE_EXTERN;
	model.is_visible = linkage > LINKAGE_EXTERN;
	do {
		parse_variable(p, model, linkage);
	} while (lex_accept_mark(p, ","));
	lex_expect_mark(p, ";");
	return true;
}

struct ptx_symbol *parse_parameter(struct parser *p)
{
	struct ptx_function *function = p->function;
	int choice =
		lex_choose_dot(p, function->is_kernel ? "param" : "param reg");
	struct ptx_symbol model;

	if (choice < 0)
		lex_unexpected(p, "'.param'");
	model = parse_attributes(p, choice ? PTX_REG : PTX_PARAM);
	model.name = lex_expect(p, TOKEN_NAME, "a name").text;
	parse_shape(p, &model);
	if (function->is_kernel) {
		model.is_kernel_param = true;
		model.offset = align_up(function->param_bytes, model.align);
		function->param_bytes = model.offset + model.bytes;
		if (function->param_bytes > TYCHO_MAX_PARAM_BYTES)
			fail_later(p,
				   "the parameters of '%s' take over %d bytes",
				   function->base.name, TYCHO_MAX_PARAM_BYTES);
	}
	return scope_declare(p, &model);
}
