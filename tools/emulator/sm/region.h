/* SPDX-License-Identifier: MIT */
/*
 * Regions, which make the emulator faster and change no result.
 *
 * A region is a run of arithmetic instructions for which the emulator has generated
 * host code, because they ran often. Values then stay in the host's registers from
 * one instruction to the next. Nothing in a region branches, faults or touches the
 * guest's memory, and it runs whole or not at all: a warp that has to stop in the
 * middle of one goes by the instructions' handlers.
 */
#ifndef REGION_H
#define REGION_H

#include "emulator/sm/affine.h"

#define REGION_MOST_OPS 64

struct member;

struct region {
	void (*run)(const struct member *first, const struct member *end,
		    const uint64_t *constants, const struct affine *uniforms);
	uint32_t op_count;
	/* Its operands, as masks of struct affine_regs. */
	uint64_t reads, writes;
	/* Those of reads that it takes to be the same in all threads. */
	uint64_t uniforms;
	/* Those of writes whose results may turn out the same in all threads. */
	uint64_t inferable;
	/* Masks of operands. With all of one known, the handlers are faster than the region. */
	uint32_t derivable_count;
	uint64_t derivable[REGION_MOST_OPS];

	/* The guest's numbers are data: none becomes part of the code. */
	uint64_t *constants;
	void *pages;
	size_t page_bytes;
	struct region *next;
};

/* What a program keeps for each instruction. SMs share it, with no lock. */
struct hot_spot {
	const struct region *region;
	/* How many warps have run the instruction by its handler. */
	uint32_t runs;
};

#endif
