// SPDX-License-Identifier: MIT
#include "emulator/graphics/output.h"

#include "emulator/graphics/rasteriser.h"

FORCE_INLINE void find_pixels(const struct draw *draw,
			      const struct batch *batch, uint32_t sample,
			      struct pixels *pixels)
{
	const struct tycho_batch *record = &batch->record;
	u32v quads[2] = {};

	memcpy(quads, record->quads, sizeof(record->quads));
	for_each_chunk(i) {
		u32v lanes = LANE_NUMBERS + (uint32_t)i * CHUNK_LANES;
		u32v corners = permute_two(quads[0], quads[1], lanes / 4);

		pixels->x[i] = (((corners & UINT16_MAX) + lanes % 2)
				<< lowest_bit(draw->samples)) +
			       sample;
		pixels->y[i] = (corners >> 16) + lanes / 2 % 2;
	}
	pixels->batch = batch;
	pixels->sample = sample;
	pixels->lanes = record->covered[sample] & low_bits(record->lanes);
}

static bool is_layered(const struct tycho_batch *record)
{
	uint64_t layers[2];

	memcpy(layers, record->layers, sizeof(layers));
	return layers[0] | layers[1];
}

void ON_PATH(find_plane)(const struct draw *draw, const struct pixels *pixels,
			 uint32_t index, struct plane *plane)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	const struct tycho_surface *surface;
	uint32_t bytes, skipped, last;
	struct host_page extent;

	if (index < TYCHO_MAX_TARGETS) {
		surface = &pipeline->targets[index].surface;
		plane->requester = TYCHO_REQUESTER_TARGET;
	} else if (index == TYCHO_LAYER_PITCH_DEPTH) {
		surface = &pipeline->depth;
		plane->requester = TYCHO_REQUESTER_DEPTH;
	} else {
		surface = &pipeline->stencil;
		plane->requester = TYCHO_REQUESTER_STENCIL;
	}
	plane->surface = surface;
	plane->layer_pitch = pipeline->layer_pitches[index];
	plane->host = NULL;

	leave_vector_code();
	/* As for an atomic, all of it can be both read and written. */
	extent = tlb_find_extent(draw->hardware.tlb, draw->hardware.space,
				 surface->address, TYCHO_ACCESS_ATOMIC);
	bytes = tycho_pixel_bytes(surface->format);
	skipped = surface->address - extent.address;
	last = extent.bytes - skipped - bytes;
	if (!extent.bytes || !surface->pitch ||
	    is_layered(&pixels->batch->record))
		return;
	for_each_chunk(i)
		plane->offsets[i] =
			pixels->y[i] * surface->pitch + pixels->x[i] * bytes;
	if (!(pixels->lanes &
	      lanes_where((pixels->y[i] > last / surface->pitch) |
			  (plane->offsets[i] > last))))
		plane->host = extent.host + skipped;
}

void *ON_PATH(reach_far_pixel)(struct draw *draw, const struct plane *plane,
			       const struct pixels *pixels, size_t lane,
			       enum tycho_access access)
{
	uint64_t layer = pixels->batch->record.layers[lane / 4];
	uint64_t address = pixel_address(plane->surface,
					 ((const uint32_t *)pixels->x)[lane],
					 ((const uint32_t *)pixels->y)[lane]);

	leave_vector_code();
	return draw_reach(draw, address + layer * plane->layer_pitch,
			  tycho_pixel_bytes(plane->surface->format), access,
			  plane->requester);
}

/* The lanes in which the shader has kept a sample, by its flags and by its alpha. */
FORCE_INLINE uint32_t kept_lanes(const struct draw *draw,
				 const struct batch *batch, uint32_t sample)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	const u32v *flags = (const u32v *)batch->rows[TYCHO_IO_PIXEL_FLAGS];
	uint32_t dropping = TYCHO_PIXEL_DISCARD |
			    BIT(TYCHO_PIXEL_DROPPED_SHIFT + sample);
	uint32_t lanes = lanes_where((flags[i] & dropping) == 0);
	const f32v *alpha;
	float least;

	if (!(pipeline->output_flags & TYCHO_OUTPUT_ALPHA_TO_COVERAGE) ||
	    channel_kind(pipeline->targets[0].surface.format) <=
		    TYCHO_CHANNEL_SIGNED)
		return lanes;
	alpha = (const f32v *)
			batch->rows[draw->stages[PIXEL].layout.output_row + 3];
	least = ((float)sample + 0.5F) / (float)draw->samples;
	return lanes & lanes_where(alpha[i] > least);
}

/* Returns the bytes moved. The count is in memory after each batch, so none is saved. */
static uint32_t count_samples(struct draw *draw, uint32_t passed)
{
	uint64_t address = draw->record.draw.pipeline.occlusion_address;
	uint64_t *count;

	if (!address || !passed)
		return 0;
	count = (uint64_t *)draw_reach(draw, address, sizeof(*count),
				       TYCHO_ACCESS_ATOMIC,
				       TYCHO_REQUESTER_OCCLUSION);
	if (count)
		*count += passed;
	return 2 * sizeof(*count);
}

static bool tests_early(const struct draw *draw)
{
	return draw->record.draw.pipeline.output_flags &
	       TYCHO_OUTPUT_EARLY_TESTS;
}

/* Batches are closed in primitive order too, so the outcome is that of late tests. */
static void test_early(struct draw *draw, struct batch *batch)
{
	u32v *flags = (u32v *)batch->rows[TYCHO_IO_PIXEL_FLAGS];
	uint32_t bytes = 0, passed = 0;
	struct pixels pixels;

	for (uint32_t sample = 0; sample < draw->samples; sample++) {
		find_pixels(draw, batch, sample, &pixels);
		bytes += ON_PATH(test_depth_stencil)(draw, &pixels);
		batch->record.covered[sample] = pixels.lanes;
		passed += count_bits(pixels.lanes);
	}
	for_each_chunk(i)
		flags[i] = pixel_flags(&batch->record, draw->samples, i);
	leave_vector_code();
	draw_charge_memory(draw, bytes + count_samples(draw, passed));
}

bool ON_PATH(close_pixels)(struct draw *draw)
{
	struct stage *stage = &draw->stages[PIXEL];

	leave_vector_code();
	if (tests_early(draw) && stage_begun(stage))
		test_early(draw, stage_begun(stage));
	return stage_close(stage, draw->clocks[RASTERISER]);
}

/* Lanes are in primitive order, as batches are. */
static void output_batch(struct draw *draw, const struct batch *batch)
{
	uint32_t bytes = 0, passed = 0;
	struct pixels pixels;

	for (uint32_t sample = 0; sample < draw->samples; sample++) {
		find_pixels(draw, batch, sample, &pixels);
		pixels.lanes &= kept_lanes(draw, batch, sample);
		if (!tests_early(draw)) {
			bytes += ON_PATH(test_depth_stencil)(draw, &pixels);
			passed += count_bits(pixels.lanes);
		}
		for (uint32_t i = 0; i < draw->target_count; i++)
			bytes += ON_PATH(write_target)(draw, &pixels, i);
	}
	leave_vector_code();
	draw_charge_memory(draw, bytes + count_samples(draw, passed));
	draw->clocks[OUTPUT] += (double)(batch->record.lanes * draw->samples *
					 MAX(draw->target_count, 1)) /
				draw->hardware.chip->output_pixels_per_cycle;
}

static bool run_output(struct draw *draw)
{
	struct stage *stage = &draw->stages[PIXEL];
	const struct batch *batch;
	bool progress = false;

	while ((batch = stage_finished(stage)) && memory_has_room(draw)) {
		wait_for(&draw->clocks[OUTPUT], batch);
		if (!unit_has_time(draw, OUTPUT))
			break;
		output_batch(draw, batch);
		stage_free_oldest(stage, draw->clocks[OUTPUT]);
		progress = true;
	}
	return progress;
}

const struct pixel_units ON_PATH(pixel_units) = { ON_PATH(run_rasteriser),
						  ON_PATH(close_pixels),
						  run_output };
