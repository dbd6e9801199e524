/* SPDX-License-Identifier: MIT */
/* A grid's code, each instruction decoded when a warp first reaches it. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

#include "emulator/sm/region.h"
#include "tycho_isa.h"
#include "tycho_reports.h"

#define CONSTANT_CACHE_ENTRIES 256

struct gang;
struct grid;
struct member;
struct op;

/*
 * Executes an instruction for the warps from first up to end. Returns end, or
 * the first warp that faulted or has to wait for memory. See execute/handler.h.
 */
typedef const struct member *(*op_handler)(const struct op *op,
					   const struct gang *gang,
					   const struct member *first,
					   const struct member *end);

/*
 * A source lies at (the warp's registers & in_registers) + offset. Immediates
 * and parameters are spread over 32 lanes beforehand, so that a handler needs
 * no variant for them. For a predicate, offset is the field.
 */
struct op_source {
	uintptr_t in_registers;
	uintptr_t offset;
};

struct op {
	/* NULL until decoded, and for what the warp's control logic does. */
	op_handler run;
	struct op_source sources[3];
	/* A byte offset into the registers, or a predicate's number. */
	uint16_t d;
	uint16_t modifiers;
	int32_t immediate;
	/*
	 * Handlers wrap one another: run tests a guard, if there is one, and
	 * calls unguarded, which sets a rounding mode, if there is one, and
	 * calls unrounded. For a store that op_commits(), unguarded marks the
	 * block as committed, and unrounded does the store.
	 */
	op_handler unguarded;
	/* With a probe, unguarded shows it the access and calls this. */
	op_handler unprobed;
	union {
		op_handler unrounded;
		/* For a branch. */
		const struct op *target;
	};
	/* TYCHO_OP_ILLEGAL until decoded. */
	uint16_t opcode;
	uint8_t guard;
	/* For a multiplication by a power of two, its exponent. */
	uint8_t scale;
	/* If its needs are not known to be affine, infer.c checks whether they are. */
	bool infers;
	bool uses_bandwidth;
	/* Code can be generated for it; see region.h. */
	bool fits_region;

	/*
	 * The registers and predicates that it uses, as masks of struct
	 * affine_regs.
	 */
	uint64_t reads, writes;
	/*
	 * Tried before run if all of needs are affine. It returns NULL to
	 * decline.
	 */
	op_handler run_affine;
	uint64_t needs;
};

/* Whether a block that has run the instruction can no longer be restarted. */
static inline bool op_commits(enum tycho_opcode opcode, const struct op *op)
{
	if (opcode == TYCHO_OP_ST || opcode == TYCHO_OP_STG)
		return !(op->modifiers & TYCHO_MOD_IDEMPOTENT);
	return opcode == TYCHO_OP_ATOM || opcode == TYCHO_OP_ATOMG;
}

struct constant_page;

struct program {
	struct op *ops;
	struct hot_spot *hot_spots;
	uint32_t op_count;

	/* Guards decoding, and so the rest. */
	pthread_mutex_t lock;
	/* An instruction so far may have to do with waiting: for another SM, or for time. */
	bool synchronises;
	struct region *regions;
	uint32_t region_count;
	struct constant_page *constants;
	const uint32_t *constant_cache[CONSTANT_CACHE_ENTRIES];
};

void program_init(struct program *program, uint32_t code_bytes);
void program_release(struct program *program);

/* Decodes instruction number index, unless that is done, or gives the fault. */
bool program_decode(struct grid *grid, uint32_t index,
		    struct tycho_fault *fault);

#endif
