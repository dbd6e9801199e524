// SPDX-License-Identifier: MIT
#include "emulator/engine/engine.h"

#include <errno.h>

#include "emulator/base/bits.h"
#include "emulator/base/clock.h"
#include "emulator/engine/quantum.h"
#include "emulator/timing/counters/tally.h"
#include "emulator/timing/cycle/cycle.h"

static bool is_long(const struct engine *engine, const struct sm *sm)
{
	return sm->quantum_end - sm->quantum_start > engine->usual_quantum;
}

static void run_sm(void *opaque, void *item, unsigned int thread)
{
	struct engine *engine = opaque;
	struct sm *sm = item;

	sm->tlb = &engine->mmu.tlbs[thread];
	if (sm->timed)
		cycle_run_sm(sm);
	else
		sm_run(sm);
	if (is_long(engine, sm))
		quantum_pace_blocks(sm);
}

int engine_init(struct engine *engine, const struct chip *chip,
		const struct bus *bus, const struct executor *executor,
		unsigned int threads)
{
	unsigned int sms = chip->limits.sms;

	threads = MIN(MAX(threads, 1), sms);
	engine->workers = workers_create(threads, run_sm, engine);
	if (!engine->workers)
		return -errno;
	engine->chip = chip;
	engine->executor = executor;
	engine->usual_quantum = MAX(ns_to_cycles(chip, EMULATOR_QUANTUM_NS), 1);
	engine->eviction_cycle = NEVER;
	for (int i = 0; i <= TYCHO_NO_SPACE; i++)
		engine->space_sms[i] = ~(__uint128_t)0 >> (CHIP_MAX_SMS - sms);
	mmu_init(&engine->mmu, bus, threads);
	engine->link = link_of(chip);
	engine->copies = (struct copy_engines){ chip, &engine->mmu.physical,
						&engine->link };
	engine->sms = allocate(sms * sizeof(*engine->sms));
	for (unsigned int i = 0; i < sms; i++) {
		sm_init(&engine->sms[i], chip, &engine->link, i);
		engine->sms[i].slice_cycles = engine->usual_quantum;
	}
	if (chip->cycle_timing)
		engine->model = cycle_create(chip, engine->sms);
	return 0;
}

void engine_release(struct engine *engine)
{
	engine_reset(engine);
	checker_release(&engine->checker);
	workers_destroy(engine->workers);
	cycle_destroy(engine->model);
	for_each_sm(sm, engine)
		sm_release(sm);
	free(engine->sms);
	mmu_release(&engine->mmu);
}

void engine_hold_workload(struct engine *engine, struct workload *work,
			  bool held)
{
	if (work->running)
		work->held_cycle = engine->cycle;
	work->running = !held;
	for_each_sm(sm, engine) {
		for_each_bit(index, sm->resident) {
			const struct block *block = &sm->blocks[index];

			if (block->grid->index != work->index)
				continue;
			sm->stopped &= ~block->warp_slots;
			sm->stopped |= held ? block->warp_slots : 0;
		}
	}
}

static void fail_workload(struct engine *engine, struct workload *work,
			  const struct tycho_fault *fault)
{
	if (!fault->kind || work->fault.kind)
		return;
	work->fault = *fault;
	engine_hold_workload(engine, work, true);
}

static uint64_t last_running_cycle(const struct engine *engine,
				   const struct sm *sm,
				   const struct block *block)
{
	const struct workload *work = engine->workloads[block->grid->index];

	if (sm->leaving & BIT(block - sm->blocks))
		return block->end_cycle;
	return work->running ? engine->cycle : work->held_cycle;
}

void engine_remove_block(struct engine *engine, struct sm *sm,
			 struct block *block)
{
	const struct observer *observer = &engine->observer;
	const struct grid *grid = block->grid;

	if (grid->tally)
		tally_block_leaves(sm, block,
				   last_running_cycle(engine, sm, block));
	if (observer->block_left) {
		uint64_t end = sm->leaving & BIT(block - sm->blocks) ?
				       block->end_cycle :
				       engine->cycle;
		struct block_residency residency = {
			.stage = grid->stage,
			.slot = grid->space - engine->mmu.spaces,
			.sm = sm->index,
			.block_slot = block - sm->blocks,
			.code_address = grid_kernel_address(grid),
			.start_ns = cycles_to_ns(engine->chip,
						 MIN(block->start_cycle, end)),
			.end_ns = cycles_to_ns(engine->chip, end),
		};

		observer->block_left(observer->context, &residency);
	}
	sm_remove(sm, block);
}

/* Whether the room that a block leaves now goes unused, for a drain's sake. */
static bool is_draining(const struct engine *engine, const struct sm *sm,
			const struct workload *work, const struct grid *grid)
{
	if (!(work->closed_sms & sm_bit(sm)) || !grid_has_pending_blocks(grid))
		return false;
	for_each_bit(index, engine->flags.issued & engine->loaded) {
		const struct workload *other = engine->workloads[index];

		if (other->rank < work->rank && other->open_sms & sm_bit(sm))
			return false;
	}
	return true;
}

static void retire_blocks(struct engine *engine, struct sm *sm)
{
	for_each_bit(index, sm->leaving) {
		struct block *block = &sm->blocks[index];
		struct workload *work = engine->workloads[block->grid->index];

		if (block->fault.kind) {
			block->fault.kernel_address =
				grid_kernel_address(block->grid);
			fail_workload(engine, work, &block->fault);
		}
		work->end_cycle = MAX(work->end_cycle, block->drained_cycle);
		sm->room_cycle = MAX(sm->room_cycle, block->end_cycle);
		sm->vacated_cycle =
			MAX(sm->vacated_cycle, block->drained_cycle);
		if (is_draining(engine, sm, work, block->grid))
			losses_vacate(
				&engine->losses[engine_space_of(engine, work)],
				block->grid, block->end_cycle);
		grid_time_block(block->grid,
				block->end_cycle - MIN(block->end_cycle,
						       block->running_cycle));
		grid_finish_block(block->grid, block->order.number,
				  block->end_cycle);
		engine_remove_block(engine, sm, block);
	}
}

/* Runs the fixed-function units. Returns whether they may have more to do. */
static bool advance_draw(struct engine *engine, uint64_t until_cycle)
{
	struct workload *work = engine->drawing;
	uint64_t start;
	bool progress;

	if (!work || !work->running || !work->open_sms ||
	    !workload_has_work(work))
		return false;
	start = MAX(engine->cycle, work->ready_cycle);
	progress = draw_advance(work->draw, work->open_sms, start, until_cycle);
	/* A clear has no instruction, so its first pixel counts as one. */
	if (progress && draw_is_clear(work->draw))
		work->first_issue_cycle = MIN(work->first_issue_cycle, start);
	work->end_cycle = MAX(MAX(work->end_cycle, work->draw->drained_cycle),
			      draw_units_cycle(work->draw));
	fail_workload(engine, work, &work->draw->fault);
	return progress;
}

static bool feed_sms(struct engine *engine, uint64_t until_cycle)
{
	bool progress = advance_draw(engine, until_cycle);

	if (is_long(engine, engine->sms))
		return quantum_refill(engine);
	return engine_distribute(engine) || progress;
}

/* SMs share nothing while they run, so the thread count changes no device time. */
static void run_sms(struct engine *engine, uint64_t until_cycle)
{
	void *busy[CHIP_MAX_SMS];
	unsigned int count = 0;

	for_each_sm(sm, engine)
		if (sm->arriving || sm_awake_warps(sm))
			busy[count++] = sm;
	if (!engine->checker.probed_grids)
		workers_run(engine->workers, busy, count);
	else
		for (unsigned int i = 0; i < count; i++)
			run_sm(engine, busy[i], 0);
	if (engine->model) {
		if (until_cycle < cycle_epoch_end(engine->model, engine->cycle))
			return;
		cycle_end_epoch(engine->model, until_cycle);
	}
	for_each_sm(sm, engine)
		retire_blocks(engine, sm);
}

/* L2 writes a context back with half the bandwidth, or all if the SMs are idle. */
static double write_back(struct engine *engine, uint64_t cycles, double share)
{
	double bytes =
		MIN(engine->write_back_bytes,
		    share * memory_bytes_per_cycle(engine->chip) *
			    memory_efficiency(engine->chip) * (double)cycles);

	engine->write_back_bytes -= bytes;
	return bytes;
}

/* SMs that have work get equal shares, as far as their ports allow. */
static double bytes_per_cycle_per_sm(const struct engine *engine,
				     double other_bytes, uint64_t cycles)
{
	__uint128_t drawing = engine->drawing ? engine->drawing->open_sms : 0;
	double rate = memory_bytes_per_cycle(engine->chip);
	unsigned int users = 0;

	/* The others have had theirs, though a piece of a copy may reach further. */
	if (other_bytes > 0 && cycles)
		rate = MAX(rate - other_bytes / (double)cycles,
			   rate / (COPY_ENGINES + 1));
	/* Under cycle timing a block that is running has queues of another kind. */
	for_each_sm(sm, engine)
		users += (sm->timed ? sm->arriving : sm->resident) ||
			 sm->backlog_bytes > 0 || drawing & sm_bit(sm);
	return MIN(rate / MAX(users, 1), engine->chip->sm_port_bytes_per_cycle);
}

static void gather_times(struct engine *engine, struct workload *work)
{
	bool had_issued = engine->flags.issued & BIT(work->index);
	uint64_t restoring = 0;

	for_each_sm(sm, engine) {
		restoring += sm->restoring_cycles[work->index];
		sm->restoring_cycles[work->index] = 0;
		work->first_issue_cycle =
			MIN(work->first_issue_cycle,
			    sm->first_issue_cycle[work->index]);
		work->restored_cycle = MAX(work->restored_cycle,
					   sm->restored_cycle[work->index]);
	}
	if (restoring)
		losses_add(&engine->losses[engine_space_of(engine, work)],
			   work->grids[0], restoring);
	if (!had_issued && work->first_issue_cycle != NEVER)
		for (int i = 0; i < TYCHO_SLOTS; i++)
			losses_settle(&engine->losses[i],
				      work->first_issue_cycle);
}

static bool is_waiting(const struct workload *work)
{
	if (!work->running || !(work->sms & ~work->closed_sms) ||
	    !workload_has_work(work))
		return false;
	return work->foreign_sms || work->is_shut_out ||
	       (!work->draw && workload_wants_room(work));
}

static void update_flags(struct engine *engine)
{
	struct grid_flags flags = {};

	for_each_bit(index, engine->loaded) {
		struct workload *work = engine->workloads[index];

		gather_times(engine, work);
		if (is_waiting(work))
			flags.waiting |= BIT(index);
		if (work->running && work->restored_cycle > engine->cycle)
			flags.restoring |= BIT(index);
		if (work->first_issue_cycle != NEVER)
			flags.issued |= BIT(index);
		if (work->fault.kind || workload_wants_swap(work) ||
		    workload_wants_pages(work) ||
		    (!workload_has_work(work) &&
		     work->end_cycle <= engine->cycle))
			flags.ended |= BIT(index);
		if (workload_is_drained(work))
			flags.drained |= BIT(index);
	}
	engine->flags_changed |=
		memcmp(&flags, &engine->flags, sizeof(flags)) != 0;
	engine->flags = flags;
	if (engine->cycle >= engine->eviction_cycle) {
		engine->eviction_cycle = NEVER;
		engine->flags_changed = true;
	}
}

/* When the running workloads will all have ended, if that is known. */
static uint64_t quiet_cycle(const struct engine *engine)
{
	uint64_t quiet = 0;

	for_each_bit(index, engine->loaded) {
		const struct workload *work = engine->workloads[index];

		if (work->running && workload_has_work(work))
			return NEVER;
		quiet = MAX(quiet, work->end_cycle);
	}
	return quiet;
}

static bool sms_are_busy(const struct engine *engine)
{
	return quiet_cycle(engine) > engine->cycle;
}

bool engine_busy(const struct engine *engine)
{
	return copies_are_running(&engine->copies) || sms_are_busy(engine);
}

static void run_quantum(struct engine *engine, uint64_t until_cycle)
{
	uint64_t cycles = until_cycle - engine->cycle, quiet;
	double other_bytes = engine->copies.memory_bytes +
			     write_back(engine, cycles, 0.5) +
			     engine->display_bytes_per_cycle * (double)cycles;
	double bytes_per_cycle;

	for_each_sm(sm, engine)
		sm->room_cycle = engine->cycle;
	engine_distribute(engine);
	bytes_per_cycle = bytes_per_cycle_per_sm(engine, other_bytes, cycles);
	for_each_sm(sm, engine)
		sm_begin_quantum(sm, engine->cycle, until_cycle,
				 bytes_per_cycle);
	if (engine->drawing)
		feed_sms(engine, until_cycle);
	do {
		run_sms(engine, until_cycle);
	} while (feed_sms(engine, until_cycle));

	quiet = quiet_cycle(engine);
	if (engine->model)
		cycle_charge_other_traffic(engine->model, engine->cycle,
					   until_cycle, other_bytes);
	else if (quiet > engine->cycle && quiet < until_cycle)
		until_cycle = quiet;
	quantum_note_end(engine, cycles);
	for_each_sm(sm, engine)
		sm_end_quantum(sm, until_cycle);
	ports_end_quantum(engine->sms, engine->chip->limits.sms, engine->cycle);
	engine->cycle = until_cycle;
	update_flags(engine);
}

/* With nothing for the SMs to run, their memory traffic still drains. */
static void idle_until(struct engine *engine, uint64_t cycle)
{
	double bytes_per_cycle = bytes_per_cycle_per_sm(engine, 0, 0);

	write_back(engine, cycle - engine->cycle, 1);
	for_each_sm(sm, engine) {
		sm->bytes_per_cycle = bytes_per_cycle;
		sm_end_quantum(sm, cycle);
	}
	engine->cycle = cycle;
}

static uint64_t epoch_end(const struct engine *engine, uint64_t until_cycle)
{
	if (engine->model)
		return MIN(cycle_epoch_end(engine->model, engine->cycle),
			   until_cycle);
	/* Work that began in mid-quantum would have the bandwidth of all of it. */
	for_each_bit(index, engine->loaded)
		if (engine->workloads[index]->ready_cycle > engine->cycle)
			until_cycle =
				MIN(until_cycle,
				    engine->workloads[index]->ready_cycle);
	return until_cycle;
}

static void run_with_copies(struct engine *engine, uint64_t until_cycle)
{
	bool beside_sms = sms_are_busy(engine);

	if (beside_sms)
		until_cycle = epoch_end(engine, until_cycle);
	until_cycle = MAX(copies_run(&engine->copies, until_cycle, beside_sms),
			  engine->cycle);
	if (beside_sms)
		run_quantum(engine, until_cycle);
	else
		idle_until(engine, until_cycle);
	engine->copies.memory_bytes = 0;
	engine->copy_ended |= copies_collect(&engine->copies, engine->cycle);
}

void engine_run_quantum(struct engine *engine, uint64_t until_cycle)
{
	until_cycle = MIN(until_cycle, engine->cycle + quantum_cycles(engine));
	do {
		if (copies_are_running(&engine->copies) &&
		    engine->cycle < until_cycle)
			run_with_copies(engine, until_cycle);
		else
			run_quantum(engine, epoch_end(engine, until_cycle));
	} while (engine->model && engine->cycle < until_cycle &&
		 !engine->copy_ended && sms_are_busy(engine));
}

void engine_catch_up(struct engine *engine, uint64_t cycle)
{
	while (engine->cycle < cycle && engine_busy(engine))
		engine_run_quantum(engine, cycle);
	if (engine->cycle < cycle)
		idle_until(engine, cycle);
}
