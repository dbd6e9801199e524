/* SPDX-License-Identifier: MIT */
/* The option strings of clBuildProgram(), clCompileProgram() and clLinkProgram(). */
#ifndef OPENCL_COMPILER_OPTIONS_H
#define OPENCL_COMPILER_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

struct clc_options {
	/* For the builder. */
	const char **flags;
	size_t count;
	bool creates_library;
	/* After -EINVAL: the word that is wrong, and why. */
	const char *bad;
	const char *reason;
	/* Holds the words. */
	char *storage;
};

/* Returns 0, -EINVAL or -ENOMEM; free the options in any case. The text may be NULL. */
int clc_options_read(const char *text, bool are_for_linker,
		     struct clc_options *options);
void clc_options_free(struct clc_options *options);

#endif
