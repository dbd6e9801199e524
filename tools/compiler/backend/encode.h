/* SPDX-License-Identifier: MIT */
/* From the IR to machine code, and from that to an object. */
#ifndef ENCODE_H
#define ENCODE_H

#include "compiler/ir/ir.h"

/* To become a struct tycho_access_record. */
struct noted_access {
	uint32_t offset;
	struct origin origin;
};

/* What the kernels of a module add up to. */
struct program {
	VECTOR(struct tycho_instruction) code;
	/* The offsets are those of pack instructions. */
	VECTOR(struct relocation) relocations;
	VECTOR(struct tycho_kernel_record) kernels;
	/*
	 * The calls of the kernel being encoded, as indices into code. Each
	 * holds its callee's number until the kernel is finished and all
	 * entries are known.
	 */
	struct id_list calls;
	/* Their files are indices into the unit's. */
	VECTOR(struct tycho_line_record) lines;
	VECTOR(struct noted_access) accesses;
};

/* Returns all of the version but its convention. */
struct subroutine_version encode_subroutine(struct kernel *k,
					    struct program *program);
/* Makes it the one that the graph's kernel calls. */
void use_version(struct call_graph *graph, struct function *subroutine,
		 const struct subroutine_version *version);
/* Each of its subroutines must have a version in use. */
void encode_kernel(struct kernel *k, struct program *program);

/* Before a function, so that it does not inherit the last line of another. */
void end_line(struct unit *unit, struct program *program);
/* For the instruction that is about to be added. */
void note_line(struct unit *unit, struct program *program,
	       const struct source_location *location);

/* Sets the unit's result. */
void write_object(struct unit *unit, const struct module *module,
		  const struct program *program);

#endif
