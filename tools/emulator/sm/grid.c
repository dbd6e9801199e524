// SPDX-License-Identifier: MIT
#include "emulator/sm/grid.h"

#include "emulator/base/allocate.h"
#include "emulator/base/bits.h"
#include "emulator/sm/executor.h"

/* The host prefetches so many blocks ahead: fewer in 2D, where rows are short. */
#define LOOKAHEAD_BLOCKS 16
#define LOOKAHEAD_TILES 2

_Static_assert(TYCHO_MAX_BLOCKS_IN_FLIGHT >=
		       CHIP_MAX_SMS * CHIP_MAX_BLOCKS_PER_SM,
	       "every resident block needs a number");

struct grid *grid_create(const struct chip *chip,
			 const struct executor *executor,
			 const struct space *space, unsigned int index)
{
	struct grid *grid = allocate(sizeof(*grid));

	grid->chip = chip;
	grid->executor = executor;
	grid->space = space;
	grid->index = index;
	grid->resident_limit = UINT32_MAX;
	return grid;
}

static void number_threads(struct grid *grid)
{
	const uint32_t *shape = grid->record.launch.block;

	for (uint32_t thread = 0; thread < grid->threads; thread++) {
		grid->thread_ids[0][thread] = thread % shape[0];
		grid->thread_ids[1][thread] = thread / shape[0] % shape[1];
		grid->thread_ids[2][thread] = thread / shape[0] / shape[1];
	}
	for (uint32_t warp = 0; warp < grid->footprint.warps; warp++) {
		uint32_t first = warp * TYCHO_WARP_LANES;

		grid->warp_origins[warp].x = grid->thread_ids[0][first];
		grid->warp_origins[warp].y = grid->thread_ids[1][first];
	}
}

void grid_prepare(struct grid *grid)
{
	const struct tycho_launch *launch = &grid->record.launch;
	const struct tycho_limits *limits = &grid->chip->limits;

	grid->threads = launch->block[0] * launch->block[1] * launch->block[2];
	grid->lookahead_threads =
		launch->block[0] *
		(launch->block[1] > 1 ? LOOKAHEAD_TILES : LOOKAHEAD_BLOCKS);
	grid->footprint = tycho_block_footprint(
		limits, grid->threads, launch->registers, launch->shared_bytes);
	grid->tracks_affine = 2 * grid->footprint.warps > GANG_WARPS &&
			      !(grid->threads % TYCHO_WARP_LANES) &&
			      grid->executor->choose_affine;
	grid->has_even_rows = launch->block[2] == 1 &&
			      (launch->block[0] == TYCHO_WARP_LANES / 2 ||
			       !(launch->block[0] % TYCHO_WARP_LANES));
	grid->most_in_flight = limits->sms * grid->footprint.blocks_per_sm;
	if (launch->local_bytes)
		grid->most_in_flight =
			MIN(grid->most_in_flight, launch->local_blocks);
	for (int word = 0; word < TYCHO_MAX_BLOCKS_IN_FLIGHT / 64; word++) {
		grid->numbers_in_use[word] = grid->record.saved_blocks[word];
		grid->saved_blocks += count_bits(grid->numbers_in_use[word]);
	}
	number_threads(grid);
	program_init(&grid->program, launch->code_bytes);
}

void grid_fetch_params(struct grid *grid, struct transfer *transfer)
{
	const struct tycho_launch *launch = &grid->record.launch;

	if (!transfer->fault.kind &&
	    !mmu_copy(transfer, launch->param_address, grid->params,
		      launch->param_bytes))
		transfer->fault.kernel_address = grid_kernel_address(grid);
}

void grid_free(struct grid *grid)
{
	if (grid->program.ops)
		program_release(&grid->program);
	free(grid);
}

static bool has_unstarted_blocks(const struct grid *grid)
{
	if (grid->source)
		return grid->source->has_block(grid->source_context);
	return grid->record.next_block[2] < grid->record.launch.grid[2];
}

bool grid_has_pending_blocks(const struct grid *grid)
{
	return grid->saved_blocks || has_unstarted_blocks(grid);
}

bool grid_wants_room(const struct grid *grid)
{
	const struct tycho_launch *launch = &grid->record.launch;

	if (!grid_has_pending_blocks(grid) ||
	    grid->resident_blocks >= grid->resident_limit)
		return false;
	return !launch->local_bytes ||
	       grid->resident_blocks < launch->local_blocks;
}

uint64_t grid_unstarted_blocks(const struct grid *grid)
{
	const uint32_t *size = grid->record.launch.grid;
	const uint32_t *next = grid->record.next_block;
	unsigned __int128 layers = size[2] - next[2];

	if (!layers)
		return 0;
	return MIN((layers * size[1] - next[1]) * size[0] - next[0], INT64_MAX);
}

uint32_t grid_blocks_wanted(const struct grid *grid)
{
	uint32_t most = MIN(grid->most_in_flight, grid->resident_limit);

	return MIN(grid_unstarted_blocks(grid) + grid->saved_blocks,
		   most - MIN(most, grid->resident_blocks));
}

/* Inverts the first bit that differs from those of skipped, and returns it. */
static uint32_t flip_first(__u64 *words, uint64_t skipped)
{
	uint32_t word = 0, bit;

	while (words[word] == skipped)
		word++;
	bit = lowest_bit(words[word] ^ skipped);
	words[word] ^= BIT64(bit);
	return 64 * word + bit;
}

static void start_next_block(struct grid *grid, struct block_order *order)
{
	uint32_t *next = grid->record.next_block;

	memcpy(order->id, next, sizeof(order->id));
	order->number = flip_first(grid->numbers_in_use, ~0ULL);
	for (int axis = 0; axis < 3; axis++) {
		if (++next[axis] < grid->record.launch.grid[axis] || axis == 2)
			break;
		next[axis] = 0;
	}
}

void grid_take_block(struct grid *grid, struct block_order *order)
{
	*order = (struct block_order){ .threads = grid->threads,
				       .saved = grid->saved_blocks };
	grid->resident_blocks++;
	grid->saved_blocks -= order->saved;
	if (order->saved)
		order->number = flip_first(grid->record.saved_blocks, 0);
	else if (!grid->source)
		start_next_block(grid, order);
	if (grid->source)
		grid->source->take_block(grid->source_context, order);
}

void grid_finish_block(struct grid *grid, uint32_t number, uint64_t cycle)
{
	grid->numbers_in_use[number / 64] &= ~BIT64(number % 64);
	grid->resident_blocks--;
	if (grid->source)
		grid->source->finish_block(grid->source_context, number, cycle);
}

void grid_mark_saved(struct grid *grid, uint32_t number)
{
	grid->record.saved_blocks[number / 64] |= BIT64(number % 64);
	grid->saved_blocks++;
}
