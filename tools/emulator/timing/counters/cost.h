/* SPDX-License-Identifier: MIT */
/* What each instruction of a grid needs of an SM, worked out on first use. */
#ifndef COST_H
#define COST_H

#include "emulator/sm/grid.h"
#include "tycho_counters.h"

/* Units may take a fraction of a cycle, so their time is counted in ticks. */
#define TICKS_PER_CYCLE 960

/* Beside the units, an instruction may need the SM's port to take requests. */
#define PIPE_PORT TYCHO_PIPES
#define ALL_PIPES (PIPE_PORT + 1)

/*
 * A scoreboard has the predicates, an entry for unused results, and the
 * registers.
 */
#define OPERAND_NOWHERE (TYCHO_PREDICATE_TRUE + 1)
#define OPERAND_REGISTERS (OPERAND_NOWHERE + 1)
#define OPERANDS (OPERAND_REGISTERS + TYCHO_MAX_REGISTERS)
/*
 * A shorter list of operands is padded to USUAL_OPERANDS with the true
 * predicate.
 */
#define USUAL_OPERANDS 4
#define MOST_OPERANDS 15

enum cost_kind {
	COST_UNKNOWN,
	/* Touches only the warp's registers, and cannot fault. */
	COST_ARITHMETIC,
	COST_ACCESS,
	/* Reaches memory at addresses that only the executor knows. */
	COST_TEXTURE,
	COST_BRANCH,
	COST_CONTROL,
};

/* Where an access goes. The first four are those of enum tycho_memory. */
enum reach {
	REACH_GLOBAL = TYCHO_MEMORY_GLOBAL,
	REACH_SHARED = TYCHO_MEMORY_SHARED,
	REACH_LOCAL = TYCHO_MEMORY_LOCAL,
	REACH_CONSTANT = TYCHO_MEMORY_PARAM,
	REACH_GENERIC,
};

struct cost {
	uint8_t kind;
	uint8_t pipe;
	/* Another that must be free, or the same. */
	uint8_t second_pipe;
	/* The &enum tycho_stall of those that wait for its result. */
	uint8_t stall;
	uint8_t operand_count;
	uint8_t result_words;
	uint16_t result;
	uint16_t operands[MOST_OPERANDS];
	/* The instructions that the chip would make of it. */
	uint32_t slots;
	uint32_t ticks;
	uint32_t second_ticks;
	uint32_t latency;
	/* Cycles until the warp's next instruction may issue. */
	uint32_t hold;
	/* For an access: an &enum reach, an &enum tycho_access, a lane's size. */
	uint8_t reach;
	uint8_t access;
	uint8_t bytes;
	/* The next instruction may issue beside it; and both need 32 lanes then. */
	bool pairs, pairs_on_lanes;
};

/* Whether each partition of an SM has its own units of a kind. */
static inline bool pipe_is_private(const struct chip *chip, unsigned int pipe)
{
	return chip->partitioned &&
	       (pipe == TYCHO_PIPE_LANES || pipe == TYCHO_PIPE_INTEGER ||
		pipe == TYCHO_PIPE_SPECIAL);
}

const struct cost *cost_work_out(struct grid *grid, uint32_t index);

/* One that cannot be decoded costs as a trap, which is what it will do. */
static inline const struct cost *cost_of(struct grid *grid, uint32_t index)
{
	if (index < grid->program.op_count &&
	    __atomic_load_n(&grid->costs[index].kind, __ATOMIC_ACQUIRE))
		return &grid->costs[index];
	return cost_work_out(grid, index);
}

/* Makes room for a prepared grid's costs, unless that is done. */
void cost_prepare(struct grid *grid);

#endif
