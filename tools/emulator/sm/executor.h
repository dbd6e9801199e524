/* SPDX-License-Identifier: MIT */
/*
 * How an SM calls the instructions. execute/ is built once for each kind of
 * host (portable, AVX2, AVX-512), and each build, or path, fills in one of
 * these.
 */
#ifndef EXECUTOR_H
#define EXECUTOR_H

#include "emulator/sm/program.h"

struct block;
struct sm;
struct warp;

struct executor {
	const char *name;
	/*
	 * A region is made of so many instructions in a row, once so many warps have
	 * run them. Both are 0 on a path that has no regions.
	 */
	uint32_t shortest_region, hot_runs;
	/* In one of the host's vectors. */
	uint32_t lanes;
	/* Returns op->run for an instruction that is otherwise decoded. */
	op_handler (*choose)(const struct grid *grid, enum tycho_opcode opcode,
			     struct op *op);
	/* Likewise op->run_affine, and sets op->needs. NULL on the plain path. */
	op_handler (*choose_affine)(const struct grid *grid,
				    enum tycho_opcode opcode, struct op *op);
	/* Writes some of a block's affine values to its warps' registers. */
	void (*write_out)(struct sm *sm, const struct block *block,
			  uint64_t which);
	/*
	 * Fast timing: runs the leader, and those of the given warps that can
	 * run with it, until they wait or the time slice ends. Returns the warps
	 * that ran.
	 */
	uint64_t (*run_greedily)(struct sm *sm, struct warp *leader,
				 uint64_t warp_slots);
	/*
	 * Issues up to limit instructions from the given cycle on, and returns
	 * how many. It stops early when the warp waits, ends or faults.
	 */
	uint32_t (*run_warp)(struct sm *sm, struct warp *warp, uint64_t cycle,
			     uint32_t limit);
	/*
	 * Chooses the active lanes of a runnable warp, and returns the number
	 * of their next instruction.
	 */
	uint32_t (*next_instruction)(struct warp *warp);
};

extern const struct executor executor_plain;
extern const struct executor executor_portable;
extern const struct executor executor_avx2;
extern const struct executor executor_avx512;
extern const struct executor executor_eager_avx2;
extern const struct executor executor_eager_avx512;

#endif
