// SPDX-License-Identifier: MIT
/* The last unit: the depth test and blending. */
#include "emulator/graphics/pixel.h"
#include "emulator/graphics/setup.h"

/* A batch's pixels on one surface. */
struct plane {
	/* Each lane's offset; and its depth or RGBA8 colour, ready to store. */
	u32v offsets[CHUNKS], words[CHUNKS];
	/* The surface's start, or NULL unless all the pixels lie in one extent. */
	uint8_t *host;
	const struct tycho_surface *surface;
	enum tycho_requester requester;
};

/* The lanes' pixels. Those of a restored batch may be any that 16 bits can name. */
struct pixels {
	u32v x[CHUNKS], y[CHUNKS];
	uint32_t lanes;
};

FORCE_INLINE void find_pixels(const struct batch *batch, struct pixels *pixels)
{
	const u32v *flags = (const u32v *)batch->rows[TYCHO_IO_PIXEL_FLAGS];
	const struct tycho_batch *record = &batch->record;
	u32v quads[2] = {};

	memcpy(quads, record->quads, sizeof(record->quads));
	for_each_chunk(i) {
		u32v lanes = LANE_NUMBERS + (uint32_t)i * CHUNK_LANES;
		u32v corners = permute_two(quads[0], quads[1], lanes / 4);

		pixels->x[i] = (corners & UINT16_MAX) + lanes % 2;
		pixels->y[i] = (corners >> 16) + lanes / 2 % 2;
	}
	pixels->lanes = record->covered & low_bits(record->lanes) &
			lanes_where((flags[i] & TYCHO_PIXEL_DISCARD) == 0);
}

static void find_plane(const struct draw *draw, const struct pixels *pixels,
		       struct plane *plane)
{
	const struct tycho_surface *surface = plane->surface;
	uint32_t bytes = tycho_pixel_bytes(surface->format);
	struct host_page extent;
	uint32_t skipped, last;

	leave_vector_code();
	/* As for an atomic, all of it can be both read and written. */
	extent = tlb_find_extent(draw->hardware.tlb, draw->hardware.space,
				 surface->address, TYCHO_ACCESS_ATOMIC);
	skipped = surface->address - extent.address;
	last = extent.bytes - skipped - bytes;
	plane->host = NULL;
	if (!extent.bytes || !surface->pitch)
		return;
	for_each_chunk(i)
		plane->offsets[i] =
			pixels->y[i] * surface->pitch + pixels->x[i] * bytes;
	if (!(pixels->lanes &
	      lanes_where((pixels->y[i] > last / surface->pitch) |
			  (plane->offsets[i] > last))))
		plane->host = extent.host + skipped;
}

FORCE_INLINE void *reach_pixel(struct draw *draw, const struct plane *plane,
			       const struct pixels *pixels, size_t lane,
			       enum tycho_access access)
{
	if (likely(plane->host))
		return plane->host + ((const uint32_t *)plane->offsets)[lane];
	leave_vector_code();
	return draw_reach(draw,
			  pixel_address(plane->surface,
					((const uint32_t *)pixels->x)[lane],
					((const uint32_t *)pixels->y)[lane]),
			  tycho_pixel_bytes(plane->surface->format), access,
			  plane->requester);
}

/* NaN becomes 0. */
FORCE_INLINE f32v chunk_to_unit(const struct batch *batch, size_t row,
				int chunk)
{
	f32v value = ((const f32v *)batch->rows[row])[chunk];

	value = (f32v)((s32v)value & (value > 0));
	return (f32v)pick(value < 1, (u32v)value, (u32v)((f32v){} + 1));
}

FORCE_INLINE unsigned int outcome(float depth, float stored)
{
	if (depth <= stored)
		return depth < stored ? TYCHO_COMPARE_LESS :
					TYCHO_COMPARE_EQUAL;
	return TYCHO_COMPARE_GREATER;
}

/* Returns the lanes that pass, and adds to the bytes moved. */
static uint32_t test_depths(struct draw *draw, const struct batch *batch,
			    const struct pixels *pixels, uint32_t *bytes)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	bool writes = !(pipeline->flags & TYCHO_PIPELINE_DEPTH_READ_ONLY);
	uint32_t compare = pipeline->depth_compare, passed = 0;
	struct plane plane;

	plane.surface = &pipeline->depth;
	plane.requester = TYCHO_REQUESTER_DEPTH;
	find_plane(draw, pixels, &plane);
	for_each_chunk(i)
		plane.words[i] =
			(u32v)chunk_to_unit(batch, TYCHO_IO_PIXEL_DEPTH, i);
	for_each_bit(lane, pixels->lanes) {
		float depth = ((const float *)plane.words)[lane];
		float *stored = reach_pixel(draw, &plane, pixels, lane,
					    TYCHO_ACCESS_READ);

		if (!stored || !(compare & outcome(depth, *stored)))
			continue;
		if (writes) {
			stored = reach_pixel(draw, &plane, pixels, lane,
					     TYCHO_ACCESS_WRITE);
			if (!stored)
				continue;
			*stored = depth;
		}
		passed |= BIT(lane);
	}
	*bytes += sizeof(float) *
		  (count_bits(pixels->lanes) + writes * count_bits(passed));
	return passed;
}

/* Each odd factor is one minus the one before it. */
static float4 factor(enum tycho_blend_factor which, float4 source,
		     float4 target)
{
	const float4 even[] = {
		[TYCHO_BLEND_ZERO / 2] = all_four(0),
		[TYCHO_BLEND_SOURCE / 2] = source,
		[TYCHO_BLEND_SOURCE_ALPHA / 2] = all_four(source[3]),
		[TYCHO_BLEND_TARGET / 2] = target,
		[TYCHO_BLEND_TARGET_ALPHA / 2] = all_four(target[3]),
	};

	return which % 2 ? 1 - even[which / 2] : even[which / 2];
}

static float4 blend(const struct tycho_blend *how, float4 source, float4 target)
{
	float4 ours = source * factor(how->source_factor, source, target);
	float4 theirs = target * factor(how->target_factor, source, target);

	switch (how->operation) {
	case TYCHO_BLEND_ADD:
		return ours + theirs;
	case TYCHO_BLEND_SUBTRACT:
		return ours - theirs;
	case TYCHO_BLEND_REVERSE_SUBTRACT:
		return theirs - ours;
	case TYCHO_BLEND_MIN:
		return choose_floats(source < target, source, target);
	case TYCHO_BLEND_MAX:
		return choose_floats(source > target, source, target);
	default:
		return source;
	}
}

static float4 blended(const struct tycho_target *target, float4 color,
		      const void *memory)
{
	uint32_t format = target->surface.format;
	float4 source = format == TYCHO_PIXEL_RGBA8 ? clamp_to_unit(color) :
						      color;
	float4 old = load_pixel(memory, format);

	color = blend(&target->color, source, old);
	color[3] = blend(&target->alpha, source, old)[3];
	return color;
}

/* The usual target: RGBA8, with no blending. */
static void write_bytes(struct draw *draw, const struct batch *batch,
			const struct pixels *pixels, struct plane *plane,
			size_t row)
{
	for_each_chunk(i) {
		u32v word = {};

#pragma GCC unroll 4
		for (int channel = 0; channel < 4; channel++) {
			f32v value = chunk_to_unit(batch, row + channel, i);

			word |= (u32v) __builtin_convertvector(
					value * 255 + 0.5F, s32v)
				<< 8 * channel;
		}
		plane->words[i] = word;
	}
	for_each_bit(lane, pixels->lanes) {
		uint32_t *memory = reach_pixel(draw, plane, pixels, lane,
					       TYCHO_ACCESS_WRITE);

		if (memory)
			*memory = ((const uint32_t *)plane->words)[lane];
	}
}

/* Returns the bytes that it has moved. */
static uint32_t write_target(struct draw *draw, const struct batch *batch,
			     const struct pixels *pixels, uint32_t index)
{
	const struct tycho_target *target =
		&draw->record.draw.pipeline.targets[index];
	size_t row = draw->stages[PIXEL].output_row + 4 * index;
	const float (*in)[TYCHO_WARP_LANES] = (const void *)batch->rows[row];
	bool blends = target->color.operation || target->alpha.operation;
	uint32_t format = target->surface.format;
	bool is_usual = format == TYCHO_PIXEL_RGBA8 && !blends;
	struct plane plane;

	plane.surface = &target->surface;
	plane.requester = TYCHO_REQUESTER_TARGET;
	find_plane(draw, pixels, &plane);
	if (is_usual)
		write_bytes(draw, batch, pixels, &plane, row);
	for_each_bit(lane, is_usual ? 0 : pixels->lanes) {
		float4 color = { in[0][lane], in[1][lane], in[2][lane],
				 in[3][lane] };
		void *memory;

		if (blends) {
			memory = reach_pixel(draw, &plane, pixels, lane,
					     TYCHO_ACCESS_READ);
			if (!memory)
				continue;
			color = blended(target, color, memory);
		}
		memory = reach_pixel(draw, &plane, pixels, lane,
				     TYCHO_ACCESS_WRITE);
		if (memory)
			store_pixel(memory, format, color);
	}
	return count_bits(pixels->lanes) * tycho_pixel_bytes(format) << blends;
}

/* Lanes are in primitive order, as batches are. */
static void output_batch(struct draw *draw, const struct batch *batch)
{
	struct pixels pixels;
	uint32_t bytes = 0;

	find_pixels(batch, &pixels);
	if (draw->record.draw.pipeline.depth.format)
		pixels.lanes = test_depths(draw, batch, &pixels, &bytes);
	for (uint32_t i = 0; i < draw->target_count; i++)
		bytes += write_target(draw, batch, &pixels, i);
	leave_vector_code();
	draw_charge_memory(draw, bytes);
	draw->clocks[OUTPUT] +=
		(double)(batch->record.lanes * MAX(draw->target_count, 1)) /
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
						  run_output };
