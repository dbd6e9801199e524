/* SPDX-License-Identifier: MIT */
/* Makes the binaries of OpenCL programs. For short-lived commands, as lib/words.h is. */
#ifndef OPENCL_PROGRAM_H
#define OPENCL_PROGRAM_H

#include "compiler/clang/frontend.h"
#include "compiler/opencl/binary.h"

/* The job that reads a file as the platform's OpenCL C, with more flags for clang. */
struct frontend_job opencl_source(const char *path, const struct words *flags,
				  const struct tycho_limits *chip);

/*
 * The first makes an object or an executable, and the second a library or an executable.
 * The caller frees the binary's data. They say why on standard error if they return false.
 */
bool opencl_compile(struct frontend_job source, const struct tycho_limits *chip,
		    enum binary_type type, struct text *binary);
bool opencl_link(const struct text *inputs, size_t count,
		 const struct tycho_limits *chip, enum binary_type type,
		 struct text *binary);

#endif
