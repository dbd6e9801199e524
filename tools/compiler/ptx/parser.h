/* SPDX-License-Identifier: MIT */
/* What the parts of the parser share. */
#ifndef PARSER_H
#define PARSER_H

#include "compiler/ptx/ptx.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME,
	/* A directive or modifier; the text has no dot. */
	TOKEN_DOT,
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_MARK,
};

struct token {
	enum token_kind kind;
	const char *text;
	uint32_t line;
	enum ptx_operand_kind number_kind;
	uint64_t bits;
};

struct ptx_scope {
	struct ptx_scope *parent;
};

/* In the order of LINKAGES. */
enum linkage {
	LINKAGE_FILE = -1,
	LINKAGE_EXTERN,
	LINKAGE_VISIBLE,
	LINKAGE_WEAK,
	LINKAGE_COMMON,
};

#define LINKAGES "extern visible weak common"

struct parser {
	struct unit *unit;
	struct arena *arena;
	const char *next;
	const char *end;
	uint32_t line;
	/* The first that has not been consumed. */
	struct token token;
	unsigned int nesting;
	struct ptx_module *module;
	struct ptx_function *function;
	struct ptx_scope *scope;
	/* The file's own names; its parent has those that files share. */
	struct ptx_scope *file_scope;
	/* What the file's .target says, as in sm_35. */
	unsigned long capability;
	/* Functions that were declared before any definition. */
	VECTOR(struct ptx_symbol *) prototypes;
	/* The first that fail_later() was given. */
	struct {
		const char *reason;
		struct source_location location;
		const struct ptx_function *function;
	} failure;
};

/* lexer.c */
void lex_start(struct parser *p, const char *text, size_t bytes);
struct token lex_take(struct parser *p);
bool lex_at_mark(const struct parser *p, const char *mark);
bool lex_accept_mark(struct parser *p, const char *mark);
void lex_expect_mark(struct parser *p, const char *mark);
/* Consumes one of these directives and returns its index, or returns -1. */
int lex_choose_dot(struct parser *p, const char *choices);
bool lex_accept_dot(struct parser *p, const char *word);
struct token lex_expect(struct parser *p, enum token_kind kind,
			const char *what);
_Noreturn void lex_unexpected(struct parser *p, const char *expected);
void lex_skip_past(struct parser *p, const char *mark);
void lex_nest(struct parser *p);
void lex_unnest(struct parser *p);

/* scope.c */
void scope_open(struct parser *p);
void scope_close(struct parser *p);
/* Enters a copy of the symbol into the current scope. */
struct ptx_symbol *scope_declare(struct parser *p,
				 const struct ptx_symbol *symbol);
/* As ptx_find(), but knows the members of register ranges too. */
struct ptx_symbol *scope_resolve(struct parser *p, const char *name);

/* link.c: names outside functions. */
/* The symbol that a declaration repeats, or NULL. */
struct ptx_symbol *link_earlier(struct parser *p, const char *name,
				enum linkage linkage);
struct ptx_symbol *link_declare(struct parser *p,
				const struct ptx_symbol *model,
				enum linkage linkage);
void link_take_address(struct parser *p, struct ptx_symbol *function);
bool link_needs(const struct parser *p, const struct translator_text *library);

/* constant.c */
struct ptx_operand parse_constant(struct parser *p);
/* The same, once a leading "!" has been taken. */
struct ptx_operand parse_negated_constant(struct parser *p);
uint64_t parse_integer(struct parser *p);
uint64_t parse_bounded(struct parser *p, const char *what, uint64_t least,
		       uint64_t most);
/* Any "+ constant" or "- constant" after a name. */
uint64_t parse_addend(struct parser *p);

/* variable.c */
bool parse_variables(struct parser *p, enum linkage linkage);
struct ptx_symbol *parse_parameter(struct parser *p);
void allocate_in_frame(struct parser *p, struct ptx_symbol *symbol);

/* initializer.c */
#define MAX_DIMENSIONS 16

struct shape {
	/* The first is 0 if the initializer is to set it. */
	uint64_t sizes[MAX_DIMENSIONS + 1];
	unsigned int count;
};

void parse_initializer(struct parser *p, struct ptx_symbol *variable,
		       const struct shape *shape);

/* body.c */
void parse_body(struct parser *p);
struct ptx_statement *add_statement(struct parser *p);

/* module.c */
bool parse_annotation(struct parser *p);
/* Fails at the end of the text, where .file names the sources. */
void fail_later(struct parser *p, const char *format, ...)
	__attribute__((__format__(printf, 2, 3)));

#endif
