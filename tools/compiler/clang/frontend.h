/* SPDX-License-Identifier: MIT */
/* Gets the PTX of a file: as it is, or from CUDA C or OpenCL C through clang. */
#ifndef FRONTEND_H
#define FRONTEND_H

#include <stdio.h>

#include "lib/file.h"
#include "lib/words.h"

enum language {
	LANGUAGE_UNKNOWN,
	LANGUAGE_PTX,
	LANGUAGE_CUDA,
	LANGUAGE_OPENCL,
};

struct frontend_job {
	const char *path;
	enum language language;
	/* The chip's compute capability, times ten. */
	unsigned int capability;
	/* More arguments for clang. */
	const char **flags;
	size_t flag_count;
	/* For a second run: add .loc directives, and repeat no warnings. */
	bool with_lines;
	/* More of devlib's bitcode, such as "opencl/print", up to a NULL. */
	const char *const *libraries;
	/* If not NULL, copies LLVM's IR with changes, before it is optimised. */
	void (*adapt)(FILE *out, const char *ir, void *context);
	void *context;
	/* LLVM only selects instructions. */
	bool is_unoptimised;
};

enum language language_of(const char *path);

const char *frontend_clang(void);
/*
 * The paths of the bitcode that a job links with. A call is bound to the first that has
 * the function; a call from one of them, to itself or a later one.
 */
struct words frontend_libraries(const struct frontend_job *job);
/* Adds the flags with which clang lets old programs get away with what nvcc does. */
void frontend_tolerate_as_nvcc(struct words *flags);

/*
 * The caller frees the data, which ends in a NUL that the bytes leave out. These
 * say why on standard error if they return false.
 */
bool read_text(const char *path, struct text *text);
bool frontend_ptx(const struct frontend_job *job, struct text *ptx);
/* Gives the source with its headers and macros expanded. */
bool frontend_preprocess(const struct frontend_job *job, struct text *text);

#endif
