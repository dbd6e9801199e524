// SPDX-License-Identifier: MIT
/* What the firmware can do to a workload, and the device time that it takes. */
#include <math.h>

#include "emulator/base/bits.h"
#include "emulator/base/clock.h"
#include "emulator/engine/engine.h"
#include "emulator/engine/switch_time.h"
#include "emulator/sm/context.h"
#include "emulator/timing/counters/tally.h"
#include "emulator/timing/cycle/cycle.h"

#define NEAR_PAGES 16

bool engine_attach(struct engine *engine, unsigned int space, uint64_t root,
		   const struct tycho_sm_mask *mask)
{
	__uint128_t all = engine->space_sms[TYCHO_NO_SPACE], sms;

	memcpy(&sms, mask, sizeof(sms));
	if (sms & ~all)
		return false;
	engine->space_sms[space] = sms ?: all;
	engine->costs[space] = (struct tycho_switch_costs){};
	engine->losses[space] = (struct losses){};
	mmu_attach(&engine->mmu, &engine->mmu.spaces[space], root);
	return true;
}

uint64_t engine_link_cycles(const struct engine *engine,
			    const struct transfer *transfer)
{
	enum link_direction way =
		transfer->access == TYCHO_ACCESS_WRITE ? LINK_WRITE : LINK_READ;

	if (!transfer->system_bytes)
		return 0;
	return (uint64_t)ceil(link_cycles(&engine->link, way,
					  (double)transfer->system_bytes)) +
	       link_latency(&engine->link, way);
}

struct outcome engine_transfer_outcome(const struct engine *engine,
				       const struct transfer *transfer)
{
	uint64_t cycles = context_memory_cycles(engine->chip,
						(double)transfer->bytes_moved);

	/* A write is posted. */
	if (transfer->access == TYCHO_ACCESS_READ && transfer->bytes_moved)
		cycles += front_end_latency(engine->chip);
	return (struct outcome){
		MAX(cycles, engine_link_cycles(engine, transfer)),
		transfer->bytes_moved,
		transfer->fault,
	};
}

void engine_settle(struct engine *engine)
{
	engine_run_quantum(engine, engine->cycle);
}

void engine_interrupt(struct engine *engine)
{
	if (!engine->model)
		return;
	cycle_interrupt(engine->model, engine->cycle);
	engine_settle(engine);
}

static bool loads_draw(const struct load_request *request)
{
	return request->command >= TYCHO_ENGINE_LOAD_DRAW;
}

bool engine_can_load(const struct engine *engine,
		     const struct load_request *request)
{
	if (request->index >= TYCHO_GRIDS || engine->workloads[request->index])
		return false;
	if (loads_draw(request))
		return !engine->drawing;
	return count_bits(engine->loaded) - !!engine->drawing <
	       engine->chip->limits.concurrent_kernels;
}

static void load_kernel(struct engine *engine, struct workload *work,
			const struct load_request *request,
			struct transfer *transfer)
{
	const struct tycho_launch *launch = &request->buffer.launch;
	struct grid *grid = grid_create(engine->chip, engine->executor,
					request->space, request->index);

	work->grids[0] = grid;
	grid->is_swappable = request->context_address & TYCHO_AREA_SWAPPABLE;
	grid->context_address = request->context_address - grid->is_swappable;
	if (request->command == TYCHO_ENGINE_RESTORE) {
		transfer->privileged = !grid->is_swappable;
		context_restore_grid(transfer, grid);
		return;
	}
	grid->record.magic = TYCHO_GRID_MAGIC;
	grid->record.launch = *launch;
	transfer->fault.detail =
		tycho_launch_check(&engine->chip->limits, launch);
	if (transfer->fault.detail) {
		transfer->fault.kind = TYCHO_FAULT_LAUNCH;
		transfer->fault.kernel_address = grid_kernel_address(grid);
		return;
	}
	grid_prepare(grid);
	grid_fetch_params(grid, transfer);
}

static void load_draw(struct engine *engine, struct workload *work,
		      const struct load_request *request,
		      struct transfer *transfer)
{
	struct draw *draw = allocate(sizeof(*draw));
	int count = 0;

	work->draw = draw;
	draw->hardware = (struct draw_hardware){
		.chip = engine->chip,
		.executor = engine->executor,
		.space = request->space,
		.tlb = &engine->mmu.tlbs[0],
		.sms = engine->sms,
		.context_address = request->context_address,
		.index = request->index,
	};
	if (request->command == TYCHO_ENGINE_LOAD_DRAW)
		draw_load(draw, transfer, request->buffer.draw_address);
	else if (request->command == TYCHO_ENGINE_LOAD_CLEAR)
		draw_load_clear(draw, transfer, &request->buffer.clear);
	else
		draw_restore(draw, transfer);
	for (int stage = PIXEL; stage >= VERTEX; stage--)
		if (draw->stages[stage].grid)
			work->grids[count++] = draw->stages[stage].grid;
}

static void destroy(struct workload *work)
{
	for (int i = 0; work->grids[i]; i++) {
		checker_detach(work->grids[i]);
		tally_free(work->grids[i]);
		free(work->grids[i]->costs);
	}
	if (work->draw)
		draw_free(work->draw);
	else
		grid_free(work->grids[0]);
	free(work);
}

/* A draw's parameters are found through its state, and so take a second fetch. */
static struct outcome start_fetches(struct engine *engine,
				    struct workload *work,
				    const struct transfer *transfer)
{
	struct outcome outcome = engine_transfer_outcome(engine, transfer);
	const struct chip *chip = engine->chip;

	work->cold_cycles = outcome.cycles;
	if (work->grids[0])
		work->cold_cycles += cold_start_cycles(chip) +
				     (work->draw ? front_end_latency(chip) : 0);
	engine->costs[engine_space_of(engine, work)].cold_ns =
		cycles_to_ns(chip, work->cold_cycles);
	outcome.cycles = howmany(sizeof(struct tycho_launch),
				 chip->switching.setup_bytes_per_cycle);
	work->ready_cycle = engine->cycle + outcome.cycles + work->cold_cycles;
	return outcome;
}

struct outcome engine_load_workload(struct engine *engine,
				    const struct load_request *request)
{
	struct workload *work = allocate(sizeof(*work));
	struct transfer transfer = {
		request->space,
		TYCHO_ACCESS_READ,
		.privileged = request->command == TYCHO_ENGINE_RESTORE ||
			      request->command == TYCHO_ENGINE_RESTORE_DRAW,
	};

	work->index = request->index;
	work->space = request->space;
	work->sms = engine->space_sms[engine_space_of(engine, work)];
	work->rank = UINT32_MAX;
	work->loaded_cycle = engine->cycle;
	work->first_issue_cycle = NEVER;
	work->end_cycle = engine->cycle;
	if (loads_draw(request))
		load_draw(engine, work, request, &transfer);
	else
		load_kernel(engine, work, request, &transfer);
	if (!work->draw)
		tally_create(work->grids[0], &transfer);
	if (transfer.fault.kind) {
		destroy(work);
		return engine_transfer_outcome(engine, &transfer);
	}

	for (int i = 0; work->grids[i]; i++)
		checker_attach(&engine->checker, work->grids[i],
			       request->command == TYCHO_ENGINE_RESTORE);
	for (int i = 0; engine->model && work->grids[i]; i++)
		cost_prepare(work->grids[i]);
	for_each_sm(sm, engine) {
		sm->first_issue_cycle[work->index] = NEVER;
		sm->restored_cycle[work->index] = 0;
		sm->restoring_cycles[work->index] = 0;
	}
	engine->workloads[work->index] = work;
	engine->loaded |= BIT(work->index);
	if (work->draw)
		engine->drawing = work;
	return start_fetches(engine, work, &transfer);
}

static bool engine_is_empty(const struct engine *engine)
{
	for_each_sm(sm, engine)
		if (sm->resident)
			return false;
	return true;
}

void engine_start_workload(struct engine *engine, struct workload *work,
			   uint32_t rank)
{
	struct grid *grid = work->grids[0];

	work->rank = rank;
	if (!work->running || workload_is_throttled(work))
		work->started_cycle = engine->cycle;
	if (grid && workload_is_throttled(work)) {
		losses_settle(&engine->losses[engine_space_of(engine, work)],
			      engine->cycle);
		memset(grid->first_restored_cycle, 0,
		       sizeof(grid->first_restored_cycle));
		/* They have all come back already, as others ended. */
		if (!grid->saved_blocks) {
			grid->first_restored_cycle[0] = engine->cycle;
			work->restored_cycle =
				MAX(work->restored_cycle, engine->cycle);
		}
	}
	work->closed_sms = 0;
	if (grid)
		grid->resident_limit = UINT32_MAX;
	if (engine->model && !work->running && engine_is_empty(engine)) {
		cycle_restart(engine->model, engine->cycle);
		engine->next_sm = 0;
	}
	if (!work->running && !work->fault.kind)
		engine_hold_workload(engine, work, false);
	engine_settle(engine);
}

void engine_drain_workload(struct engine *engine, struct workload *work,
			   unsigned int space)
{
	work->closed_sms |= work->sms & engine->space_sms[space];
	engine_settle(engine);
}

void engine_note_activity(const struct engine *engine, struct activity activity,
			  uint64_t start_cycle, uint64_t end_cycle)
{
	const struct observer *observer = &engine->observer;

	if (!observer->activity_ended)
		return;
	activity.start_ns = cycles_to_ns(engine->chip, start_cycle);
	activity.end_ns = cycles_to_ns(engine->chip, end_cycle);
	observer->activity_ended(observer->context, &activity);
}

static void report_counters(const struct workload *work)
{
	uint64_t end = work->end_cycle;

	if (work->draw || !work->grids[0]->tally)
		return;
	if (workload_has_work(work))
		end = MAX(end, work->held_cycle);
	tally_report(work->grids[0], end - MIN(end, work->first_issue_cycle));
}

void engine_free_workload(struct engine *engine, struct workload *work)
{
	struct activity activity = { work->draw ? ACTIVITY_DRAW :
						  ACTIVITY_KERNEL,
				     engine_space_of(engine, work),
				     work->index };

	if (work->grids[0])
		activity.code_address = grid_kernel_address(work->grids[0]);
	activity.packet_address = work->packet_address;
	activity.wants_pages = workload_wants_pages(work);
	engine_note_activity(engine, activity, work->loaded_cycle,
			     engine->cycle);
	engine_hold_workload(engine, work, true);
	if (workload_has_work(work))
		cycle_interrupt(engine->model, engine->cycle);
	for_each_sm(sm, engine)
		for_each_bit(index, sm->resident)
			if (sm->blocks[index].grid->index == work->index)
				engine_remove_block(engine, sm,
						    &sm->blocks[index]);
	report_counters(work);
	engine->loaded &= ~BIT(work->index);
	engine->workloads[work->index] = NULL;
	if (work->draw)
		engine->drawing = NULL;
	destroy(work);
	engine_settle(engine);
}

/* Pages that lie close together are likely to be brought together. */
static void list_absent_page(struct tycho_grid_report *report, uint32_t page)
{
	for (int i = 0; i < TYCHO_ABSENT_PAGES; i++) {
		if (!report->absent_pages[i])
			report->absent_pages[i] = page;
		if (report->absent_pages[i] / NEAR_PAGES == page / NEAR_PAGES)
			return;
	}
}

static void report_absent_pages(const struct engine *engine,
				const struct grid *grid,
				struct tycho_grid_report *report)
{
	report->wants_pages = 1;
	report->fault.kind = TYCHO_FAULT_ABSENT;
	for_each_sm(sm, engine) {
		for_each_bit(warp_slot, sm->wanting_pages) {
			const struct tycho_fault *fault =
				&sm->absent_faults[warp_slot];

			if (sm->warps[warp_slot].block->grid != grid)
				continue;
			if (!report->absent_pages[0])
				report->fault = *fault;
			list_absent_page(report,
					 fault->address >> TYCHO_PAGE_SHIFT);
		}
	}
	report->fault.kernel_address = grid_kernel_address(grid);
}

struct tycho_grid_report engine_report_workload(const struct engine *engine,
						const struct workload *work)
{
	struct tycho_grid_report report = {
		.end_ns = cycles_to_ns(engine->chip, work->end_cycle),
		.last_restored_ns =
			cycles_to_ns(engine->chip, work->restored_cycle),
		.fault = work->fault,
	};
	uint64_t restored = NEVER;

	for_each_sm(sm, engine)
		if (work->grids[0])
			restored = MIN(
				restored,
				work->grids[0]->first_restored_cycle[sm->index] ?:
					NEVER);
	if (!work->draw && work->grids[0])
		report.area_bytes = tycho_grid_context_bytes(
			&engine->chip->limits, &work->grids[0]->record.launch);
	report.wants_swap = workload_wants_swap(work);
	if (workload_wants_pages(work))
		report_absent_pages(engine, work->grids[0], &report);
	if (restored != NEVER)
		report.first_restored_ns = cycles_to_ns(engine->chip, restored);
	if (work->first_issue_cycle != NEVER)
		report.first_instruction_ns =
			cycles_to_ns(engine->chip, work->first_issue_cycle);
	return report;
}

struct outcome engine_stop_copy(struct engine *engine, unsigned int index,
				struct tycho_copy_report *report)
{
	const struct copy_engine *copy = &engine->copies.each[index];
	uint64_t end = (uint64_t)ceil(copy->cycle);

	*report = copy_stop(&engine->copies, index);
	engine_note_activity(
		engine,
		(struct activity){
			copy->space ? ACTIVITY_COPY : ACTIVITY_MOVE,
			copy->space ? copy->space - engine->mmu.spaces : 0,
			index,
			MIN(copy->done_bytes - copy->start_bytes, UINT32_MAX),
			.packet_address = copy->packet_address,
			.route = copy->route,
			.wants_pages = copy->fault.kind == TYCHO_FAULT_ABSENT },
		copy->start_cycle, end);
	return (struct outcome){ MAX(end, engine->cycle) - engine->cycle };
}

void engine_reset(struct engine *engine)
{
	for_each_bit(index, engine->copies.busy)
		copy_stop(&engine->copies, index);
	for_each_bit(index, engine->loaded)
		engine_hold_workload(engine, engine->workloads[index], true);
	for_each_bit(index, engine->loaded)
		engine_free_workload(engine, engine->workloads[index]);
	for (int i = 0; i < TYCHO_SLOTS; i++)
		mmu_detach(&engine->mmu, &engine->mmu.spaces[i]);
	engine->eviction_cycle = NEVER;
	engine->flags_changed = false;
	engine->copy_ended = false;
}
