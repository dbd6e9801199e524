// SPDX-License-Identifier: MIT
#include "emulator/graphics/draw.h"

#include <math.h>

#include "emulator/graphics/topology.h"
#include "emulator/sm/context.h"
#include "emulator/sm/executor.h"

#define QUARTERS 4

static void lay_out_rows(struct draw *draw, unsigned int index)
{
	const struct tycho_draw *state = &draw->record.draw;
	struct stage *stage = &draw->stages[index];
	const struct tycho_batch_layout *layout = &stage->layout;

	stage->layout = tycho_stage_layout(state, TYCHO_STAGE_VERTEX + index);
	stage->io_bytes = tycho_batch_bytes(*layout);
	stage->header[TYCHO_IO_OUTPUT_ROW] = layout->output_row;
	stage->header[TYCHO_IO_OUTPUT_WORDS] = layout->output_words;
	stage->header[TYCHO_IO_OUTPUT_VERTICES] = layout->output_vertices;
	if (index == GEOMETRY && state->pipeline.geometry_lanes) {
		stage->header[TYCHO_IO_LANES] = layout->lanes;
		stage->header[TYCHO_IO_INPUT_VERTICES] = layout->input_vertices;
	}
}

/*
 * The batches lie in the SMs' shared memory, which the stages divide as they do
 * the save area. Pixels get the geometry stage's part if there is none.
 */
static void make_stage(struct draw *draw, unsigned int index)
{
	const struct draw_hardware *hardware = &draw->hardware;
	const struct tycho_limits *limits = &hardware->chip->limits;
	uint32_t quarter =
		(tycho_context_bytes(limits) - TYCHO_CONTEXT_PARAMS) /
		QUARTERS / TYCHO_PAGE_BYTES * TYCHO_PAGE_BYTES;
	uint32_t quarters = index == PIXEL ? 2 : 1;
	uint32_t shares =
		quarters + (index == PIXEL && !draw->stages[GEOMETRY].grid);
	struct stage *stage = &draw->stages[index];
	struct grid *grid = grid_create(hardware->chip, hardware->executor,
					hardware->space, hardware->index);
	uint32_t by_memory, by_save_area;

	stage->grid = grid;
	lay_out_rows(draw, index);
	grid->stage = TYCHO_STAGE_VERTEX + index;
	grid->source = &stage_blocks;
	grid->source_context = stage;
	grid->context_address =
		hardware->context_address + (uint64_t)index * quarter;
	grid->record.launch =
		tycho_shader_launch(draw->record.draw.shaders[index]);
	grid_prepare(grid);
	grid->record.launch.shared_bytes = stage->io_bytes;

	by_memory = limits->sms * limits->shared_bytes_per_sm / QUARTERS *
		    shares / stage->io_bytes;
	by_save_area = (quarters * quarter - TYCHO_MAX_PARAM_BYTES) /
		       (context_block_bytes(grid) + sizeof(struct tycho_batch));
	stage->capacity =
		MIN(MIN(MAX(by_memory, 1), by_save_area), grid->most_in_flight);
	stage_allocate(stage);
}

uint32_t draw_prepare(struct draw *draw)
{
	const struct tycho_draw *state = &draw->record.draw;
	uint32_t error =
		draw_is_clear(draw) ?
			tycho_clear_check(&draw->record.clear) :
			tycho_draw_check(&draw->hardware.chip->limits, state);

	if (error || draw_is_clear(draw))
		return error;
	draw->target_count = tycho_target_count(&state->pipeline);
	draw->primitives_per_instance = count_primitives(
		state->pipeline.topology, state->counts.vertices);
	draw->samples = MAX(state->pipeline.samples, 1);
	for (unsigned int i = 0; i < TYCHO_DRAW_STAGES; i++) {
		draw->stages[i].record = &draw->record.stages[i];
		if (tycho_draw_has_stage(state, TYCHO_STAGE_VERTEX + i))
			make_stage(draw, i);
	}
	draw->corner_slots =
		MAX(draw->stages[GEOMETRY].layout.input_vertices, 3);
	return 0;
}

static void prepare_or_fault(struct draw *draw, struct transfer *transfer,
			     uint64_t address)
{
	uint32_t error = transfer->fault.kind ? 0 : draw_prepare(draw);

	if (error)
		transfer->fault = (struct tycho_fault){
			.kind = TYCHO_FAULT_STATE,
			.detail = error,
			.address = address,
		};
}

void draw_load(struct draw *draw, struct transfer *transfer, uint64_t address)
{
	struct tycho_draw *state = &draw->record.draw;

	draw->record.magic = TYCHO_DRAW_MAGIC;
	mmu_copy(transfer, address, state, sizeof(*state));
	if (state->counts_address)
		mmu_copy(transfer, state->counts_address, &state->counts,
			 sizeof(state->counts));
	prepare_or_fault(draw, transfer, address);
	for (int i = 0; i < TYCHO_DRAW_STAGES; i++)
		if (draw->stages[i].grid)
			grid_fetch_params(draw->stages[i].grid, transfer);
}

void draw_load_clear(struct draw *draw, struct transfer *transfer,
		     const struct tycho_clear *clear)
{
	draw->record.magic = TYCHO_CLEAR_MAGIC;
	draw->record.clear = *clear;
	prepare_or_fault(draw, transfer, 0);
}

void draw_free(struct draw *draw)
{
	for (int i = 0; i < TYCHO_DRAW_STAGES; i++) {
		if (draw->stages[i].grid)
			grid_free(draw->stages[i].grid);
		stage_release(&draw->stages[i]);
	}
	free(draw);
}

static void choose_next_port(struct draw *draw)
{
	do {
		if (++draw->next_sm == draw->hardware.chip->limits.sms)
			draw->next_sm = 0;
	} while (!(draw->ports >> draw->next_sm & 1));
}

void draw_charge_memory(struct draw *draw, uint32_t bytes)
{
	struct sm *sm = &draw->hardware.sms[draw->next_sm];

	sm->quantum_bytes += bytes;
	draw->drained_cycle = MAX(draw->drained_cycle, sm_drained_cycle(sm));
	choose_next_port(draw);
}

/* A unit may be a round trip ahead of the link. */
static void cross_link(struct draw *draw, enum unit unit,
		       enum link_direction direction, uint32_t bytes)
{
	struct link *link = draw->hardware.sms->port.link;
	double *clock = &draw->clocks[unit];
	double gone = link_take(link, direction, *clock, bytes);

	*clock = MAX(*clock, gone - (double)link->latency_cycles);
	draw->drained_cycle =
		MAX(draw->drained_cycle,
		    (uint64_t)gone + link_latency(link, direction));
}

uint8_t *draw_miss(struct draw *draw, uint64_t address, uint32_t bytes,
		   enum tycho_access access, enum tycho_requester requester)
{
	struct translation found = tlb_fill(
		draw->hardware.tlb, draw->hardware.space, address, access);

	if (found.is_in_system)
		cross_link(draw,
			   requester == TYCHO_REQUESTER_INDEX ? ASSEMBLER :
								OUTPUT,
			   access == TYCHO_ACCESS_READ ? LINK_READ : LINK_WRITE,
			   bytes);
	if (!found.host && !draw->fault.kind)
		draw->fault = (struct tycho_fault){
			.kind = found.fault,
			.access = access,
			.detail = requester,
			.address = address,
		};
	return found.host;
}

/* Whether nothing more can come out of the assembler and the first stages. */
static bool drained(const struct draw *draw, unsigned int stages)
{
	for (unsigned int i = 0; i < stages; i++)
		if (!stage_empty(&draw->stages[i]))
			return false;
	return !draw->primitives_per_instance ||
	       draw->record.instance >= draw->record.draw.counts.instances;
}

bool draw_finished(const struct draw *draw)
{
	if (draw_is_clear(draw))
		return draw->record.instance >= draw->record.clear.area.height;
	return drained(draw, TYCHO_DRAW_STAGES);
}

static const struct pixel_units *pixel_units_of(const struct executor *executor)
{
	if (executor->lanes == executor_avx512.lanes)
		return &pixel_units_avx512;
	if (executor->lanes == executor_avx2.lanes)
		return &pixel_units_avx2;
	return &pixel_units_portable;
}

/* A batch is closed early only at the end, so timing never changes what is in it. */
static bool run_units(struct draw *draw)
{
	const struct pixel_units *units =
		pixel_units_of(draw->hardware.executor);
	bool progress = units->run_output(draw);

	progress |= units->run_rasteriser(draw);
	if (draw->stages[GEOMETRY].grid)
		progress |= run_gatherer(draw);
	progress |= run_assembler(draw);
	if (drained(draw, GEOMETRY))
		progress |= stage_close(&draw->stages[GEOMETRY],
					draw->clocks[GATHERER]);
	if (drained(draw, PIXEL))
		progress |= units->close_pixels(draw);
	return progress;
}

bool draw_advance(struct draw *draw, __uint128_t sms, uint64_t start,
		  uint64_t end)
{
	draw->ports = sms;
	if (!(sms >> draw->next_sm & 1))
		choose_next_port(draw);
	draw->quantum_end = (double)end;
	for (int unit = 0; unit < UNITS; unit++)
		draw->clocks[unit] = MAX(draw->clocks[unit], (double)start);
	return draw_is_clear(draw) ? run_clear(draw) : run_units(draw);
}

uint64_t draw_units_cycle(const struct draw *draw)
{
	double latest = 0;

	for (int unit = 0; unit < UNITS; unit++)
		latest = MAX(latest, draw->clocks[unit]);
	return (uint64_t)ceil(latest);
}
