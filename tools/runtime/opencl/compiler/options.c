// SPDX-License-Identifier: MIT
#include "runtime/opencl/compiler/options.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/opencl/options.h"

#define IS_ONE_OF(word, ...) \
	is_listed(word, (const char *const[]){ __VA_ARGS__, NULL })

static bool is_listed(const char *word, const char *const *list)
{
	while (*list && strcmp(*list, word) != 0)
		list++;
	return *list;
}

/*
 * Appends the next word, and returns the text after it; NULL if a quote is left open.
 * Double quotes keep spaces in a word, and a backslash makes the next quote, space or
 * backslash plain.
 */
static const char *take_word(const char *text, char **to)
{
	bool is_quoted = false;

	while (isspace((unsigned char)*text))
		text++;
	for (; *text && (is_quoted || !isspace((unsigned char)*text)); text++) {
		if (*text == '\\' && text[1] && strchr("\" \\", text[1]))
			*(*to)++ = *++text;
		else if (*text == '"')
			is_quoted = !is_quoted;
		else
			*(*to)++ = *text;
	}
	**to = '\0';
	return is_quoted ? NULL : text;
}

/* These return why the word is wrong, or NULL. */
static const char *add_compiler_option(struct clc_options *options,
				       const char *word)
{
	bool has_value = !strncmp(word, "-D", 2) || !strncmp(word, "-I", 2) ||
			 !strncmp(word, "-U", 2);

	/* Arguments are always described and lines recorded; the rest are only hints. */
	if (IS_ONE_OF(word, "-cl-kernel-arg-info", "-g", "-cl-strict-aliasing",
		      "-cl-uniform-work-group-size", "-cl-no-subgroup-ifp"))
		return NULL;
	if (has_value && !word[2])
		return "it needs a value";
	if (!has_value && strncmp(word, "-cl-std=", strlen("-cl-std=")) != 0 &&
	    !IS_ONE_OF(word, OPENCL_MATHS_OPTIONS, OPENCL_NO_OPTIMISATION, "-w",
		       "-Werror"))
		return "the compiler has no such option";
	if (!strncmp(word, "-cl-std=", strlen("-cl-std=")) &&
	    !IS_ONE_OF(word, "-cl-std=CL1.0", "-cl-std=CL1.1", "-cl-std=CL1.2",
		       "-cl-std=CL3.0"))
		return "the versions of OpenCL C are CL1.0, CL1.1, CL1.2 and CL3.0";
	options->flags[options->count++] = word;
	return NULL;
}

/* The maths options allow what the linker never does. */
static const char *add_linker_option(struct clc_options *options,
				     const char *word, bool *enables_options)
{
	if (!strcmp(word, "-create-library"))
		options->creates_library = true;
	else if (!strcmp(word, "-enable-link-options"))
		*enables_options = true;
	else if (!IS_ONE_OF(word, "-cl-denorms-are-zero", "-cl-no-signed-zeros",
			    "-cl-no-signed-zeroes",
			    "-cl-unsafe-math-optimizations",
			    "-cl-finite-math-only", "-cl-fast-relaxed-math"))
		return "the linker has no such option";
	return NULL;
}

int clc_options_read(const char *text, bool are_for_linker,
		     struct clc_options *options)
{
	size_t room = strlen(text ?: "") + 2;
	bool enables_options = false;
	char *to;

	*options = (struct clc_options){
		.flags = calloc(room, sizeof(*options->flags)),
		.storage = calloc(1, room),
	};
	if (!options->flags || !options->storage)
		return -ENOMEM;
	for (to = options->storage; text && *text; to++) {
		const char *word = options->bad = to;

		text = take_word(text, &to);
		/* "-D NAME" becomes one word. */
		if (text && IS_ONE_OF(word, "-D", "-I", "-U"))
			text = take_word(text, &to);
		if (!text)
			options->reason = "a quote is not closed";
		else if (*word && are_for_linker)
			options->reason = add_linker_option(options, word,
							    &enables_options);
		else if (*word)
			options->reason = add_compiler_option(options, word);
		if (options->reason)
			return -EINVAL;
	}
	if (!enables_options || options->creates_library)
		return 0;
	options->bad = "-enable-link-options";
	options->reason = "it needs -create-library";
	return -EINVAL;
}

void clc_options_free(struct clc_options *options)
{
	free(options->flags);
	free(options->storage);
}
