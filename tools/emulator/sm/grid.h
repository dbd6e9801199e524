/* SPDX-License-Identifier: MIT */
/* A kernel that is on the chip: a launch, or one shader of a draw. */
#ifndef GRID_H
#define GRID_H

#include "emulator/memory/mmu.h"
#include "emulator/sm/program.h"
#include "lib/chip/chip.h"
#include "tycho_hw_context.h"
#include "tycho_object.h"

/*
 * Small blocks run together up to this many warps: enough to hide the host's
 * latencies, and few enough for its cache.
 */
#define GANG_WARPS 8

struct block_order;
struct executor;
struct probe;

/*
 * A launch's blocks follow from its dimensions. A shader's are made by the
 * graphics pipeline as it goes, and come through these functions.
 */
struct block_source {
	bool (*has_block)(const void *context);
	/* Completes the order. That of a saved block has its number already. */
	void (*take_block)(void *context, struct block_order *order);
	void (*finish_block)(void *context, uint32_t number, uint64_t cycle);
};

struct grid {
	/* For each axis, the %tid of every thread of a block. */
	uint32_t thread_ids[3][TYCHO_WARP_LANES * TYCHO_WARP_LANES];
	uint8_t params[TYCHO_MAX_PARAM_BYTES];

	/* These, and the above, are fixed while SMs run. */
	const struct chip *chip;
	const struct executor *executor;
	const struct space *space;
	uint64_t context_address;
	/*
	 * The save area is in ordinary pages, and the grid may run the swap
	 * instruction.
	 */
	bool is_swappable;
	/* The number by which the firmware names it. A draw's shaders share one. */
	unsigned int index;
	enum tycho_stage stage;
	/* NULL for a launch. */
	const struct block_source *source;
	void *source_context;
	struct tycho_grid_record record;
	struct tycho_footprint footprint;
	uint32_t threads;
	/* How far along a row of the grid the host prefetches. */
	uint32_t lookahead_threads;
	/* The %tid of each warp's first thread. */
	struct {
		uint16_t x, y;
	} warp_origins[TYCHO_WARP_LANES];
	/* Its blocks have only full warps, and enough for affine.h to pay. */
	bool tracks_affine;
	/* Each warp is a piece of one row of its block, or is two whole rows. */
	bool has_even_rows;

	struct program program;
	/* Any SM may set these, atomically. */
	bool wants_swap, wants_pages;
	/*
	 * When each SM first restored a block since resident_limit was lifted,
	 * or 0.
	 */
	uint64_t first_restored_cycle[CHIP_MAX_SMS];
	/* NULL unless its process is being checked. */
	struct probe *probe;
	/* These two belong to timing/, and are NULL unless it needs them. */
	struct cost *costs;
	struct tally *tally;

	/* The engine's, between runs of the SMs. */
	__u64 numbers_in_use[TYCHO_MAX_BLOCKS_IN_FLIGHT / 64];
	uint32_t most_in_flight;
	uint32_t resident_blocks;
	/*
	 * It starts no block while this many are resident; UINT32_MAX for no
	 * limit.
	 */
	uint32_t resident_limit;
	uint32_t saved_blocks;
};

/* What an SM is told about a block that it is to run. */
struct block_order {
	uint32_t id[3];
	uint32_t number;
	uint32_t threads;
	bool saved;
	/* A shader's block brings its shared memory, and may not be ready yet. */
	void *shared;
	uint64_t ready_cycle;
};

struct grid *grid_create(const struct chip *chip,
			 const struct executor *executor,
			 const struct space *space, unsigned int index);
/* Completes a grid from its record, whose launch must be valid. */
void grid_prepare(struct grid *grid);
void grid_fetch_params(struct grid *grid, struct transfer *transfer);
void grid_free(struct grid *grid);

bool grid_has_pending_blocks(const struct grid *grid);
/* Whether a pending block could start now, if an SM had room. */
bool grid_wants_room(const struct grid *grid);
/* How many could, for a launch. */
uint32_t grid_blocks_wanted(const struct grid *grid);
uint64_t grid_unstarted_blocks(const struct grid *grid);
void grid_take_block(struct grid *grid, struct block_order *order);
void grid_finish_block(struct grid *grid, uint32_t number, uint64_t cycle);
void grid_mark_saved(struct grid *grid, uint32_t number);

/* Keeps a maximum that fades by a 256th with each block that ends. */
static inline void grid_time_block(struct grid *grid, uint64_t cycles)
{
	__u64 *longest = &grid->record.block_cycles;

	*longest -= *longest / 256;
	if (*longest < cycles)
		*longest = cycles;
}

static inline uint64_t grid_kernel_address(const struct grid *grid)
{
	return grid->record.launch.code_address + grid->record.launch.entry;
}

static inline uint64_t grid_code_address(const struct grid *grid,
					 uint64_t instruction)
{
	return grid->record.launch.code_address +
	       instruction * sizeof(struct tycho_instruction);
}

#endif
