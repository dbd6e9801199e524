/* SPDX-License-Identifier: MIT */
/*
 * The binary of an OpenCL program: a header, and then parts, each a size in 64 bits and
 * that many bytes. The first part describes the kernels in JSON, as kernels.h has it. In
 * an executable the second is a code object. Otherwise each further part is the PTX of
 * one source.
 */
#ifndef OPENCL_BINARY_H
#define OPENCL_BINARY_H

#include <json.h>
#include <stdint.h>
#include <stdio.h>

#include "lib/file.h"
#include "tycho_reports.h"

enum binary_type {
	BINARY_OBJECT,
	BINARY_LIBRARY,
	BINARY_EXECUTABLE,
	BINARY_TYPES
};

struct binary {
	enum binary_type type;
	/* The caller puts it. */
	struct json_object *description;
	/* The parts after that, for binary_take_part(). */
	struct text parts;
};

/* Returns false, with nothing to free, if it is damaged or for another chip. */
bool binary_open(const struct text *bytes, const struct tycho_limits *chip,
		 struct binary *binary);
/* Moves past the next part, or returns false if none is left. */
bool binary_take_part(struct text *parts, struct text *part);

/* The caller frees the result's data. Returns false if memory runs out. */
bool binary_make(enum binary_type type, const struct tycho_limits *chip,
		 struct json_object *description, const struct text *parts,
		 size_t count, struct text *bytes);

#endif
