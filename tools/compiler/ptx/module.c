// SPDX-License-Identifier: MIT
/* The top level of a module: its header, functions and debug directives. */
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ptx/parser.h"
#include "tycho_isa.h"

#define MAX_BLOCK_AXIS 65536
#define INDEPENDENT_LANES_CAPABILITY 70

void fail_later(struct parser *p, const char *format, ...)
{
	char reason[sizeof(p->unit->result->error)];
	va_list args;

	if (p->failure.reason)
		return;
	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	p->failure.reason = arena_string(p->arena, reason, strlen(reason));
	p->failure.location = p->unit->location;
	p->failure.function = p->function;
}

static void fail_now(struct parser *p)
{
	struct source_location *location = &p->unit->location;
	const struct ptx_function *f = p->failure.function;

	*location = p->failure.location;
	/* Declarations come before a function's first .loc. */
	if (!location->source_line && f) {
		location->source_file = f->base.location.source_file;
		location->source_line = f->base.location.source_line;
	}
	unit_fail(p->unit, "%s", p->failure.reason);
}

static void skip_rest_of_line(struct parser *p)
{
	uint32_t line = p->unit->location.line;

	while (p->token.kind != TOKEN_END && p->token.line == line)
		lex_take(p);
}

/* Each text numbers its source files from 1. */
static uint32_t parse_file_number(struct parser *p)
{
	return lex_expect(p, TOKEN_NUMBER, "a file number").bits *
		       p->unit->text_count +
	       p->unit->location.text;
}

static void parse_file(struct parser *p)
{
	struct source_file file;

	file.number = parse_file_number(p);
	do {
		file.name = lex_expect(p, TOKEN_STRING, "a file name").text;
	} while (p->token.kind == TOKEN_STRING);
	if (!strncmp(file.name, "./", strlen("./")))
		file.name += strlen("./");
	while (lex_accept_mark(p, ","))
		parse_integer(p);
	vector_push(p->arena, &p->unit->files, file);
}

static void parse_loc(struct parser *p)
{
	struct source_location *location = &p->unit->location;

	location->source_file = parse_file_number(p);
	location->source_line =
		lex_expect(p, TOKEN_NUMBER, "a line number").bits;
	lex_expect(p, TOKEN_NUMBER, "a column");
	if (lex_at_mark(p, ","))
		skip_rest_of_line(p);
	if (p->function && !p->function->base.location.source_line) {
		p->function->base.location.source_file = location->source_file;
		p->function->base.location.source_line = location->source_line;
	}
}

/* The directives that may stand anywhere, and change no result. */
bool parse_annotation(struct parser *p)
{
	if (lex_accept_dot(p, "file")) {
		parse_file(p);
	} else if (lex_accept_dot(p, "loc")) {
		parse_loc(p);
	} else if (lex_accept_dot(p, "section")) {
		lex_skip_past(p, "}");
	} else if (lex_accept_dot(p, "pragma")) {
		do {
			lex_expect(p, TOKEN_STRING, "a string");
		} while (lex_accept_mark(p, ","));
		lex_expect_mark(p, ";");
	} else {
		return false;
	}
	return true;
}

static uint32_t parse_block_shape(struct parser *p, uint32_t shape[3])
{
	uint64_t threads = 1;

	for (int axis = 0; axis < 3; axis++) {
		shape[axis] = 1;
		if (!axis || lex_accept_mark(p, ","))
			shape[axis] = parse_bounded(p, "a block's size", 1,
						    MAX_BLOCK_AXIS);
		threads *= shape[axis];
	}
	return threads > UINT32_MAX ? UINT32_MAX : threads;
}

static void parse_tuning(struct parser *p, struct ptx_function *f)
{
	uint32_t shape[3];

	for (;;) {
		if (lex_accept_dot(p, "maxntid"))
			f->base.max_threads = parse_block_shape(p, shape);
		else if (lex_accept_dot(p, "reqntid"))
			f->base.max_threads =
				parse_block_shape(p, f->base.required_block);
		else if (lex_accept_dot(p, "minnctapersm maxnctapersm"))
			f->base.min_blocks =
				parse_bounded(p, "a block count", 0, INT32_MAX);
		else if (lex_accept_dot(p, "maxnreg"))
			f->base.max_registers = parse_bounded(
				p, ".maxnreg", TRANSLATOR_MIN_REGISTERS,
				INT32_MAX);
		else if (!lex_accept_dot(p, "noreturn") && !parse_annotation(p))
			return;
	}
}

/* A vector in registers is passed as that many scalars. */
static struct ptx_symbol *
element_of(struct parser *p, const struct ptx_symbol *vector, uint32_t n)
{
	struct ptx_symbol *element = arena_new(p->arena, struct ptx_symbol, 1);

	*element = *vector;
	element->elements = 1;
	element->bytes /= vector->elements;
	element->index += n;
	return element;
}

static void parse_parameters(struct parser *p, bool are_results)
{
	struct ptx_function *f = p->function;

	if (!lex_accept_mark(p, "(") || lex_accept_mark(p, ")"))
		return;
	do {
		struct ptx_symbol *formal = parse_parameter(p);
		uint32_t count = formal->space == PTX_REG ? formal->elements :
							    1;

		for (uint32_t n = 0; n < count; n++) {
			struct ptx_symbol *part =
				count > 1 ? element_of(p, formal, n) : formal;

			if (are_results)
				vector_push(p->arena, &f->results, part);
			else
				vector_push(p->arena, &f->params, part);
		}
	} while (lex_accept_mark(p, ","));
	lex_expect_mark(p, ")");
}

static void add_environment(struct parser *p, struct ptx_function *kernel)
{
	struct ptx_symbol *param = arena_new(p->arena, struct ptx_symbol, 1);

	*param = (struct ptx_symbol){
		.is_array = true,
		.bytes = p->unit->options->environment_bytes,
	};
	kernel->param_bytes = param->bytes;
	vector_push(p->arena, &kernel->params, param);
}

/* Returns false for a weak definition that comes too late. */
static bool declare_function(struct parser *p, struct ptx_function *f,
			     enum linkage linkage)
{
	struct ptx_symbol *symbol = link_earlier(p, f->base.name, linkage);
	const struct ptx_symbol model = { .name = f->base.name,
					  .kind = PTX_FUNCTION,
					  .function = f };

	if (symbol && symbol->function) {
		if (!f->is_defined)
			return true;
		if (!symbol->function->is_defined ||
		    (symbol->function->is_weak && !f->is_weak)) {
			symbol->function = f;
			return true;
		}
		if (f->is_weak)
			return false;
	}
	symbol = link_declare(p, &model, linkage);
	if (!f->is_defined)
		vector_push(p->arena, &p->prototypes, symbol);
	return true;
}

static void add_definition(struct parser *p, struct ptx_function *f)
{
	struct module *module = &p->module->base;

	f->number = f->is_kernel ? module->kernels.count :
				   module->functions.count;
	if (f->is_kernel)
		vector_push(p->arena, &module->kernels, { .kernel = &f->base });
	else
		vector_push(p->arena, &module->functions, &f->base);
}

static void parse_function(struct parser *p, bool is_kernel,
			   enum linkage linkage)
{
	struct ptx_function *f = arena_new(p->arena, struct ptx_function, 1);
	bool counts;

	f->base.location = p->unit->location;
	f->is_kernel = is_kernel;
	f->is_weak = linkage == LINKAGE_WEAK;
	f->base.has_independent_lanes = p->capability >=
					INDEPENDENT_LANES_CAPABILITY;
	f->frame_align = 1;
	p->function = f;
	scope_open(p);
	if (!is_kernel)
		parse_parameters(p, true);
	else if (p->unit->options->environment_bytes)
		add_environment(p, f);
	f->base.name = lex_expect(p, TOKEN_NAME, "the function's name").text;
	parse_parameters(p, false);
	parse_tuning(p, f);
	f->is_defined = lex_at_mark(p, "{");
	counts = declare_function(p, f, linkage);
	if (lex_accept_mark(p, "{"))
		parse_body(p);
	else if (!lex_accept_mark(p, ";"))
		lex_unexpected(p, "'{' or ';'");
	scope_close(p);
	p->function = NULL;
	p->unit->location.source_line = 0;
	if (counts && f->is_defined)
		add_definition(p, f);
}

static void parse_target(struct parser *p)
{
	do {
		const char *name = lex_expect(p, TOKEN_NAME, "a target").text;

		if (!strcmp(name, "map_f64_to_f32"))
			unit_fail(p->unit, "%s is not supported", name);
		if (!strncmp(name, "sm_", strlen("sm_")))
			p->capability = strtoul(name + strlen("sm_"), NULL, 10);
	} while (lex_accept_mark(p, ","));
}

static void parse_definition(struct parser *p)
{
	enum linkage linkage = lex_choose_dot(p, LINKAGES);
	int is_kernel = lex_choose_dot(p, "func entry");

	if (is_kernel >= 0)
		parse_function(p, is_kernel, linkage);
	else if (parse_variables(p, linkage))
		return;
	else if (p->token.kind == TOKEN_DOT)
		unit_fail(p->unit,
			  "directive '.%s' is unknown or not supported",
			  lex_take(p).text);
	else
		lex_unexpected(p, "a directive");
}

static void parse_text(struct parser *p, const struct translator_text *text)
{
	struct unit *unit = p->unit;

	lex_start(p, text->text, text->bytes);
	if (!lex_accept_dot(p, "version"))
		lex_unexpected(p, "'.version'");
	lex_expect(p, TOKEN_NUMBER, "a version");
	while (p->token.kind != TOKEN_END) {
		if (lex_accept_dot(p, "target")) {
			parse_target(p);
		} else if (lex_accept_dot(p, "address_size")) {
			if (parse_integer(p) != 64)
				unit_fail(unit,
					  "only .address_size 64 is supported");
		} else if (!parse_annotation(p)) {
			parse_definition(p);
		}
	}
	if (p->failure.reason)
		fail_now(p);
}

struct ptx_module *ptx_parse(struct unit *unit)
{
	struct parser p = { .unit = unit, .arena = &unit->module };
	struct ptx_scope *shared = arena_new(p.arena, struct ptx_scope, 1);

	p.module = arena_new(p.arena, struct ptx_module, 1);
	for (uint32_t n = 0; n < unit->text_count; n++) {
		const struct translator_text *text = &unit->texts[n];

		if (text->is_library && !link_needs(&p, text))
			continue;
		unit->location =
			(struct source_location){ .line = 1, .text = n };
		p.file_scope = arena_new(p.arena, struct ptx_scope, 1);
		p.file_scope->parent = shared;
		p.scope = p.file_scope;
		p.token = (struct token){ 0 };
		p.capability = 0;
		parse_text(&p, text);
	}
	return p.module;
}
