/* SPDX-License-Identifier: MIT */
/* NVRTC's programs. They share no state, so each may be used by a thread of its own. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "lib/builder.h"
#include "nvrtc.h"

struct name_expression {
	char *text;
	/* NULL until the program has been compiled. */
	char *lowered;
};

/* It owns all of its strings. */
struct _nvrtcProgram {
	struct builder_file source;
	struct builder_file *headers;
	size_t header_count;
	struct name_expression *names;
	size_t name_count;
	/* From the last compilation; their data are NULL where it gave none. */
	struct text log, ptx, image;
	bool is_compiled;
};

/* Frees what the last compilation gave. */
void program_forget_results(nvrtcProgram program);

#endif
