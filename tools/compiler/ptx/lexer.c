// SPDX-License-Identifier: MIT
/* Cuts the text into tokens. */
#include <errno.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/ptx/parser.h"
#include "lib/file.h"

int ptx_choice(const char *word, const char *choices)
{
	for (int index = 0; *choices; index++) {
		const char *letter = word;

		while (*letter && *letter == *choices) {
			letter++;
			choices++;
		}
		if (!*letter && (!*choices || *choices == ' '))
			return index;
		while (*choices && *choices != ' ')
			choices++;
		choices += *choices == ' ';
	}
	return -1;
}

static char peek(const struct parser *p, size_t ahead)
{
	return (size_t)(p->end - p->next) > ahead ? p->next[ahead] : '\0';
}

static bool is_digit(char c)
{
	return c >= '0' && c <= '9';
}

static bool is_name_character(char c)
{
	return is_digit(c) || (c >= 'a' && c <= 'z') ||
	       (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

static _Noreturn void fail_here(struct parser *p, const char *reason,
				const char *text)
{
	p->unit->location.line = p->line;
	unit_fail(p->unit, "%s%s", reason, text);
}

static void skip_block_comment(struct parser *p)
{
	const char *end = memmem(p->next + 2, p->end - p->next - 2, "*/", 2);

	if (!end)
		fail_here(p, "the comment never ends", "");
	for (; p->next < end + 2; p->next++)
		p->line += *p->next == '\n';
}

static bool at_line_end(const struct parser *p)
{
	return peek(p, 0) == '\n' || (peek(p, 0) == '\r' && peek(p, 1) != '\n');
}

static void skip_blanks(struct parser *p)
{
	for (;;) {
		char c = peek(p, 0);

		if (c == ' ' || (c >= '\t' && c <= '\r')) {
			p->line += at_line_end(p);
			p->next++;
		} else if (c == '/' && peek(p, 1) == '/') {
			while (p->next < p->end && !at_line_end(p))
				p->next++;
		} else if (c == '/' && peek(p, 1) == '*') {
			skip_block_comment(p);
		} else {
			return;
		}
	}
}

static const char *cut(struct parser *p, size_t length)
{
	p->next += length;
	return arena_string(p->arena, p->next - length, length);
}

static const char *cut_word(struct parser *p, bool is_modifier)
{
	size_t length = 1;

	for (;;) {
		if (is_name_character(peek(p, length)))
			length++;
		else if (is_modifier && peek(p, length) == ':' &&
			 peek(p, length + 1) == ':')
			length += 2;
		else
			return cut(p, length);
	}
}

static const char *cut_string(struct parser *p)
{
	const char *text;
	size_t length = 0;

	p->next++;
	while (peek(p, length) != '"') {
		length += peek(p, length) == '\\';
		if (!peek(p, length) || peek(p, length) == '\n')
			fail_here(p, "the string never ends", "");
		length++;
	}
	text = cut(p, length);
	p->next++;
	return text;
}

static uint64_t decimal_bits(struct parser *p, const char *text, char **end)
{
	/* The program that we are part of may write its decimals with commas. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	uint64_t bits;
	double value;

	if (!plain)
		unit_out_of_memory(p->unit);
	value = strtod_l(text, end, plain);
	freelocale(plain);
	memcpy(&bits, &value, sizeof(bits));
	return bits;
}

static void lex_number(struct parser *p, struct token *token)
{
	char prefix = (char)(peek(p, 0) == '0' ? peek(p, 1) | ' ' : 0);
	bool decimal = !prefix || !strchr("xbfd", prefix);
	size_t length = 1;
	char *end;

	while (is_name_character(peek(p, length)) || peek(p, length) == '.' ||
	       (decimal && (peek(p, length - 1) | ' ') == 'e' &&
		(peek(p, length) == '-' || peek(p, length) == '+')))
		length++;
	token->text = cut(p, length);
	errno = 0;
	if (prefix == 'f' || prefix == 'd') {
		token->number_kind = prefix == 'f' ? PTX_SINGLE : PTX_DOUBLE;
		token->bits = strtoull(token->text + 2, &end, 16);
		if (length != (prefix == 'f' ? 10 : 18))
			errno = EINVAL;
	} else if (decimal && strpbrk(token->text, ".eE")) {
		token->number_kind = PTX_DOUBLE;
		token->bits = decimal_bits(p, token->text, &end);
		errno = 0;
	} else {
		token->number_kind = PTX_INTEGER;
		token->bits = prefix == 'b' && length > 2 ?
				      strtoull(token->text + 2, &end, 2) :
				      strtoull(token->text, &end, 0);
		end += *end == 'U';
	}
	if (errno || *end)
		fail_here(p, "malformed or overlong number ", token->text);
}

static const char *cut_mark(struct parser *p)
{
	const char pair[] = { peek(p, 0), peek(p, 1), '\0' };
	char shown[8];

	if (pair[0] && strchr(",;:()[]{}<>+-*/%@!~|&^=?", pair[0])) {
		bool is_pair = pair[1] && pair[1] != ' ' &&
			       ptx_choice(pair, "<< >> <= >= == != && ||") >= 0;

		return cut(p, 1 + is_pair);
	}
	snprintf(shown, sizeof(shown), "0x%02x", (unsigned char)pair[0]);
	fail_here(p, "not PTX text: unexpected byte ", shown);
}

/* Tells .5 and .5e3 from the .2d of a tex. */
static bool is_fraction(const struct parser *p)
{
	size_t length = 1;

	while (is_digit(peek(p, length)))
		length++;
	return length > 1 && (!is_name_character(peek(p, length)) ||
			      (peek(p, length) | ' ') == 'e');
}

static void lex(struct parser *p)
{
	struct token *token = &p->token;
	char c;

	skip_blanks(p);
	c = peek(p, 0);
	if (p->next == p->end) {
		token->kind = TOKEN_END;
		token->text = "";
		return;
	}
	token->line = p->line;
	if (is_digit(c) || (c == '.' && is_fraction(p))) {
		token->kind = TOKEN_NUMBER;
		lex_number(p, token);
	} else if (is_name_character(c) ||
		   (c == '%' && is_name_character(peek(p, 1)))) {
		token->kind = TOKEN_NAME;
		token->text = cut_word(p, false);
	} else if (c == '.' && is_name_character(peek(p, 1))) {
		token->kind = TOKEN_DOT;
		token->text = cut_word(p, true) + 1;
	} else if (c == '"') {
		token->kind = TOKEN_STRING;
		token->text = cut_string(p);
	} else {
		token->kind = TOKEN_MARK;
		token->text = cut_mark(p);
	}
}

void lex_start(struct parser *p, const char *text, size_t bytes)
{
	p->next = text + byte_order_mark_bytes(text, bytes);
	p->end = text + bytes;
	p->line = 1;
	p->token.line = 1;
	lex(p);
}

struct token lex_take(struct parser *p)
{
	struct token token = p->token;

	lex(p);
	p->unit->location.line = token.line;
	return token;
}

void lex_unexpected(struct parser *p, const char *expected)
{
	p->unit->location.line = p->token.line;
	if (p->token.kind == TOKEN_END)
		unit_fail(p->unit, "expected %s, but the file ends", expected);
	unit_fail(p->unit, "expected %s before '%s%s'", expected,
		  p->token.kind == TOKEN_DOT ? "." : "", p->token.text);
}

bool lex_at_mark(const struct parser *p, const char *mark)
{
	return p->token.kind == TOKEN_MARK && !strcmp(p->token.text, mark);
}

bool lex_accept_mark(struct parser *p, const char *mark)
{
	if (!lex_at_mark(p, mark))
		return false;
	lex_take(p);
	return true;
}

void lex_expect_mark(struct parser *p, const char *mark)
{
	const char quoted[] = { '\'', *mark, '\'', '\0' };

	if (!lex_accept_mark(p, mark))
		lex_unexpected(p, quoted);
}

int lex_choose_dot(struct parser *p, const char *choices)
{
	int index = -1;

	if (p->token.kind == TOKEN_DOT)
		index = ptx_choice(p->token.text, choices);
	if (index >= 0)
		lex_take(p);
	return index;
}

bool lex_accept_dot(struct parser *p, const char *word)
{
	return lex_choose_dot(p, word) >= 0;
}

struct token lex_expect(struct parser *p, enum token_kind kind,
			const char *what)
{
	if (p->token.kind != kind)
		lex_unexpected(p, what);
	return lex_take(p);
}

void lex_skip_past(struct parser *p, const char *mark)
{
	while (p->token.kind != TOKEN_END && !lex_at_mark(p, mark))
		lex_take(p);
	lex_expect_mark(p, mark);
}

void lex_nest(struct parser *p)
{
	if (++p->nesting > MAX_NESTING)
		unit_fail(p->unit, "nested more than %d deep", MAX_NESTING);
}

void lex_unnest(struct parser *p)
{
	p->nesting--;
}
