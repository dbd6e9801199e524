// SPDX-License-Identifier: MIT
/*
 * Things that nvcc takes and clang would not: "kernel << <1, 1 >> > ()", as
 * some editors format a launch; "int * __managed__ p"; and Thrust's calls of host
 * functions in branches that device code never takes. Nothing changes its line, so
 * errors still name the right one.
 */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tycho/cc/build.h"

#define SPACES " \t\r\n"
#define BRACKETS 3
#define MANAGED "__managed__"
#define THRUST_BRANCH "if (__THRUST_HAS_CUDART__)"

static char *after(char *text, const char *end)
{
	char *found = strstr(text, end);

	return found ? found + strlen(end) : strchr(text, '\0');
}

/* An apostrophe with no partner on its line is text of an #error, or the like. */
static char *after_literal(char *quote)
{
	char *at = quote + 1;

	while (*at && *at != *quote && *at != '\n')
		at += *at == '\\' && at[1] ? 2 : 1;
	return *at == *quote ? at + 1 : quote + 1;
}

/* R"name( ends at )name" */
static char *after_raw_string(char *quote)
{
	int length = (int)strcspn(quote + 1, "(");

	return after(quote + 1, text_of(")%.*s\"", length, quote + 1));
}

static char *after_token(char *at)
{
	size_t length = name_length(at);

	if (at[0] == '/' && at[1] == '/')
		return at + strcspn(at, "\r\n");
	if (at[0] == '/' && at[1] == '*')
		return after(at + 2, "*/");
	if (*at == '"' || *at == '\'')
		return after_literal(at);
	if (length && at[length - 1] == 'R' && at[length] == '"')
		return after_raw_string(at + length);
	/* Such as 1'000. */
	while (isdigit((unsigned char)*at) && at[length] == '\'')
		length += 1 + name_length(at + length + 1);
	return at + (length ?: 1);
}

/* The end of three such brackets with only white space between, or NULL. */
static char *after_brackets(char *at, char bracket)
{
	for (int n = 0; n < BRACKETS; n++) {
		at += n ? strspn(at, SPACES) : 0;
		if (*at++ != bracket)
			return NULL;
	}
	return at;
}

static void join(char *start, char *end)
{
	char bracket = *start, *to = end;

	for (char *from = end; from > start; from--)
		if (from[-1] != bracket)
			*--to = from[-1];
	memset(start, bracket, BRACKETS);
}

static bool is_word(const char *start, const char *end, const char *word)
{
	return (size_t)(end - start) == strlen(word) &&
	       !strncmp(start, word, end - start);
}

/* In host code it is a storage class, and so has to come before any star. */
static void move_managed(char *declaration, const char *word)
{
	static const char spaced[] = MANAGED " ";

	memmove(declaration + strlen(spaced), declaration, word - declaration);
	memcpy(declaration, spaced, sizeof(spaced) - 1);
}

bool mend_syntax(char *source)
{
	bool changed = false, follows_operator = false, in_launch = false;
	char *statement = NULL, previous = '\0';

	for (char *at = source, *end; *at; at = end) {
		/* As in "friend ostream &operator<< <>(". */
		end = follows_operator ? NULL : after_brackets(at, '<');
		in_launch |= !!end;
		if (!end && in_launch) {
			end = after_brackets(at, '>');
			if (end && end[strspn(end, SPACES)] != '(')
				end = NULL;
		}
		if (end && end - at > BRACKETS) {
			join(at, end);
			changed = true;
		}
		end = end ?: after_token(at);
		if (*at == '\n' && statement && *statement == '#')
			statement = NULL;
		if (isspace((unsigned char)*at) || (*at == '/' && end - at > 1))
			continue;
		statement = statement ?: at;
		if (previous == '*' && is_word(at, end, MANAGED) &&
		    *end == ' ' && *statement != '#') {
			move_managed(statement, at);
			changed = true;
			end++;
			previous = ' ';
			continue;
		}
		follows_operator = is_word(at, end, "operator");
		previous = *at;
		if (strchr(";{}", *at))
			statement = NULL;
		in_launch &= *at != ';';
	}
	return changed;
}

/* A block, or a statement that ends at its semicolon. */
static char *after_statement(char *at)
{
	int depth = 0;

	while (*at) {
		char first = *at;

		at = after_token(at);
		depth += (first == '{') - (first == '}');
		if (depth <= 0 && (first == ';' || first == '}'))
			break;
	}
	return at;
}

/* tycho_cuda.h defines the two macros. */
bool mend_thrust(struct text *source)
{
	char *rest = source->data, *branch;
	struct text mended;
	FILE *out = strstr(rest, THRUST_BRANCH) ?
			    open_memstream(&mended.data, &mended.bytes) :
			    NULL;

	if (!out)
		return false;
	while ((branch = strstr(rest, THRUST_BRANCH))) {
		char *start = branch + strlen(THRUST_BRANCH);
		char *end = after_statement(start);

		fprintf(out,
			"%.*s TYCHO_HOST_BRANCH %.*s TYCHO_HOST_BRANCH_END",
			(int)(start - rest), rest, (int)(end - start), start);
		rest = end;
	}
	fputs(rest, out);
	fclose(out);
	free(source->data);
	*source = mended;
	return true;
}
