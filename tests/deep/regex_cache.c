// SPDX-License-Identifier: MIT
/*
 * For LD_PRELOAD. Piglit compiles its regular expressions again for each line of a test,
 * which on an emulated CPU takes longer than all the rest. This keeps them.
 */
#include <dlfcn.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

struct entry {
	struct entry *next;
	regex_t compiled;
	int flags;
	char pattern[];
};

/* Piglit's parser has one thread. */
static struct entry *entries;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int regcomp(regex_t *compiled, const char *pattern, int flags)
{
	size_t bytes = strlen(pattern) + 1;
	typeof(regcomp) *compile;
	struct entry *e;
	int error;

	for (e = entries; e; e = e->next) {
		if (e->flags == flags && !strcmp(e->pattern, pattern)) {
			*compiled = e->compiled;
			return 0;
		}
	}
	compile = dlsym(RTLD_NEXT, "regcomp");
	error = compile(compiled, pattern, flags);
	e = error ? NULL : malloc(sizeof(*e) + bytes);
	if (e) {
		*e = (struct entry){ entries, *compiled, flags };
		memcpy(e->pattern, pattern, bytes);
		entries = e;
	}
	return error;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
void regfree(regex_t *compiled)
{
}
