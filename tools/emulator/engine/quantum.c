// SPDX-License-Identifier: MIT
#include "emulator/engine/quantum.h"

/* A long quantum is at most so many of 1 us. The firmware may hear of a fault that late. */
#define LONGEST 16
/* The chip must have run undisturbed for so many times a long quantum's length. */
#define STEADY_QUANTA 4

/* The kernel that has the chip to itself, if none of its SMs can hold up another. */
static struct workload *lone_kernel(const struct engine *engine)
{
	const struct tycho_launch *launch;
	struct workload *work;
	const struct grid *grid;

	if (engine->model || count_bits(engine->loaded) != 1 ||
	    engine->drawing || engine->link.is_used ||
	    engine->write_back_bytes > 0 || copies_are_running(&engine->copies))
		return NULL;
	work = engine->workloads[lowest_bit(engine->loaded)];
	grid = work->grids[0];
	if (!work->running || workload_is_throttled(work) ||
	    work->open_sms != work->sms || grid->program.synchronises ||
	    grid->tally || grid->saved_blocks || grid->wants_pages)
		return NULL;
	/* If local memory is too small for a full chip, SMs wait for each other's blocks. */
	launch = &grid->record.launch;
	if (launch->local_bytes &&
	    launch->local_blocks <
		    engine->chip->limits.sms * grid->footprint.blocks_per_sm)
		return NULL;
	return work;
}

uint64_t quantum_cycles(const struct engine *engine)
{
	uint64_t cycles = engine->steady_cycles / STEADY_QUANTA;

	return cycles > engine->usual_quantum && lone_kernel(engine) ?
		       cycles :
		       engine->usual_quantum;
}

/*
 * An SM may use a whole quantum's bandwidth at once. So blocks that wait for memory
 * would all seem to end at its start.
 */
void quantum_pace_blocks(struct sm *sm)
{
	for_each_bit(index, sm->leaving) {
		struct block *block = &sm->blocks[index];

		block->end_cycle =
			MAX(block->end_cycle,
			    MIN(block->drained_cycle, sm->quantum_end));
	}
}

/* It starts when the block before it ended, as if it had been handed out then. */
static void replace_block(struct engine *engine, struct sm *sm,
			  struct grid *grid)
{
	const struct block *last =
		&sm->blocks[lowest_bit(~(uint64_t)sm->resident)];

	sm->room_cycle =
		MIN(MAX(engine->cycle, last->end_cycle), sm->quantum_end);
	sm_admit(sm, grid, 0);
}

bool quantum_refill(struct engine *engine)
{
	struct workload *work = engine->workloads[lowest_bit(engine->loaded)];
	struct grid *grid = work->grids[0];
	uint32_t resident = grid->resident_blocks;
	bool is_paused = false;

	for_each_sm(sm, engine) {
		is_paused |= sm->is_paused;
		sm->is_paused = false;
	}
	/* The last blocks must be spread evenly. */
	if (!work->running ||
	    grid_unstarted_blocks(grid) < 2 * (uint64_t)grid->most_in_flight)
		return engine_distribute(engine) || is_paused;
	/* An SM gets neighbours, since they use the same lines of the host's cache. */
	for_each_sm(sm, engine)
		while (work->open_sms & sm_bit(sm) && sm_has_room(sm, grid))
			replace_block(engine, sm, grid);
	return grid->resident_blocks != resident || is_paused;
}

/* As the blocks run out, SMs fall idle and the others' shares of memory grow. */
static bool nears_end(const struct engine *engine, uint64_t unstarted)
{
	if (unstarted)
		return unstarted / STEADY_QUANTA <
		       engine->last_unstarted - unstarted;
	for_each_sm(sm, engine)
		if (sm->stalled || sm_memory_full(sm))
			return true;
	return false;
}

void quantum_note_end(struct engine *engine, uint64_t cycles)
{
	const uint64_t most = engine->usual_quantum * LONGEST * STEADY_QUANTA;
	const struct workload *work = lone_kernel(engine);
	uint64_t unstarted = work ? grid_unstarted_blocks(work->grids[0]) : 0;

	/* A quantum of no length follows each command of the firmware's. */
	if (!work || !cycles)
		engine->steady_cycles = 0;
	else if (nears_end(engine, unstarted))
		engine->steady_cycles /= 2;
	else
		engine->steady_cycles =
			MIN(engine->steady_cycles + cycles, most);
	engine->last_unstarted = unstarted;
}
