/* SPDX-License-Identifier: MIT */
/*
 * Compiling a source text while a program runs: a policy to BPF, a kernel to PTX, or an
 * OpenCL program to its binary. The program tycho-builder does it, with clang. That is slow
 * in a guest, so there the request goes through a serial port, and the host runs its own
 * tycho-builder.
 */
#ifndef BUILDER_H
#define BUILDER_H

#include <stdbool.h>

#include "lib/file.h"
#include "tycho_reports.h"

#define BUILDER_PORT_NAME "tycho.host"
/* From the data directory. */
#define BUILDER_PROGRAM "../../libexec/tycho-builder"

/* A file that need not be on any disk. */
struct builder_file {
	const char *name;
	const char *text;
};

struct builder_job {
	/* "bpf", "cuda" or "opencl". */
	const char *language;
	struct builder_file source;
	/* These come before the headers on disk, which must be where the host sees them. */
	const struct builder_file *headers;
	size_t header_count;
	/* For clang; compiler/builder/main.c lists the few that are allowed. */
	const char *const *options;
	size_t option_count;
	/* Times ten, for PTX. */
	unsigned int capability;
	/*
	 * With this, "opencl" gives a binary for the chip rather than PTX. It is "compile"
	 * or "build" for the source, and "archive" or "link" for the inputs.
	 */
	const char *step;
	const struct tycho_limits *chip;
	const struct text *inputs;
	size_t input_count;
};

/*
 * program is the path of tycho-builder. Gives the product, and clang's messages or
 * the reason of a failure. The caller frees the data of both, which end in a NUL; they are
 * NULL only after a failure.
 */
bool builder_run(const char *program, const struct builder_job *job,
		 struct text *product, struct text *log);

/* The host's end, until the guest's is closed. */
void builder_serve(const char *program, int fd);

#endif
