// SPDX-License-Identifier: MIT
/* A pixel shader's inputs, from its triangle's corners. */
#include "emulator/execute/pairs.h"
#include "emulator/graphics/rasteriser.h"

/* The shares of corners 1 and 2 in each pixel of a chunk; corner 0 has the rest. */
struct shares {
	f32v of_1, of_2;
};

/* The lanes that are being filled in. */
struct chunk {
	u32v (*rows)[CHUNKS];
	int number;
	uint32_t lanes;
};

/* A vertex's share in each pixel of a chunk, in the window's plane. */
FORCE_INLINE f32v share(const struct triangle *triangle, int vertex, f64v x,
			f64v y)
{
	const struct edge *edge = &triangle->edges[vertex];
	f64v even = edge->at_origin + x * edge->per_x + y * edge->per_y;

	return doubles_to_singles(even, even + edge->per_x) *
	       triangle->per_area;
}

FORCE_INLINE f32v mix(float a, float b, float c, struct shares shares)
{
	return a + (b - a) * shares.of_1 + (c - a) * shares.of_2;
}

FORCE_INLINE f32v get_row(struct chunk chunk, size_t row)
{
	return (f32v)chunk.rows[row][chunk.number];
}

FORCE_INLINE void put_row(struct chunk chunk, size_t row, f32v values)
{
	u32v *words = &chunk.rows[row][chunk.number];

	*words = pick_lanes(chunk.lanes, chunk.number, (u32v)values, *words);
}

/* Each of the primitive's corners' shares over w; their sum is 1/w. */
FORCE_INLINE void weigh(const struct triangle *triangle,
			struct shares in_window, f32v *weights)
{
	const struct window_vertex *const *v = triangle->vertices;

#pragma GCC unroll 3
	for (int i = 0; i < 3; i++)
		weights[i] = mix(v[0]->weights[i], v[1]->weights[i],
				 v[2]->weights[i], in_window);
}

FORCE_INLINE struct shares with_perspective(const f32v *weights)
{
	f32v inverse_w = weights[0] + weights[1] + weights[2];

	return (struct shares){ weights[1] / inverse_w,
				weights[2] / inverse_w };
}

FORCE_INLINE struct shares
without_perspective(const struct primitive *primitive, const f32v *weights)
{
	return (struct shares){ weights[1] * corner_float(primitive, 1, W),
				weights[2] * corner_float(primitive, 2, W) };
}

/* Moves the pixels that are partly covered to their first covered sample. */
FORCE_INLINE struct shares at_centroid(const struct triangle *triangle,
				       int chunk, struct shares in_window)
{
	const uint32_t *covered = triangle->batch->record.covered;
	uint32_t partly = ~(covered[0] & covered[1] & covered[2] & covered[3]);
	const struct edge *edges = triangle->edges;
	f32v x = {}, y = {};

	for (int sample = TYCHO_MAX_SAMPLES - 1; sample >= 0; sample--) {
		uint32_t lanes = covered[sample] & partly;

		x = (f32v)pick_lanes(
			lanes, chunk,
			(u32v)((f32v){} + sample_offsets[sample][0]), (u32v)x);
		y = (f32v)pick_lanes(
			lanes, chunk,
			(u32v)((f32v){} + sample_offsets[sample][1]), (u32v)y);
	}
	in_window.of_1 +=
		(x * (float)edges[1].per_x + y * (float)edges[1].per_y) *
		triangle->per_area;
	in_window.of_2 +=
		(x * (float)edges[2].per_x + y * (float)edges[2].per_y) *
		triangle->per_area;
	return in_window;
}

/* Returns the varying after them. */
FORCE_INLINE uint32_t put_varyings(const struct primitive *primitive,
				   struct chunk chunk, uint32_t first,
				   uint32_t count, struct shares shares)
{
	const struct primitive local = { .stride = primitive->stride,
					 .corners = { primitive->corners[0],
						      primitive->corners[1],
						      primitive->corners[2] } };

	for (uint32_t i = first; i < first + count; i++) {
		size_t word = TYCHO_IO_POSITION_WORDS + i;

		put_row(chunk, TYCHO_IO_PIXEL_INPUT + i,
			mix(corner_float(&local, 0, word),
			    corner_float(&local, 1, word),
			    corner_float(&local, 2, word), shares));
	}
	return first + count;
}

/* Those that follow the plain ones, up to the flat ones. */
static void put_other_kinds(const struct draw *draw,
			    const struct triangle *triangle, struct chunk chunk,
			    uint32_t next, struct shares in_window)
{
	const struct tycho_interpolation *kinds =
		&draw->record.draw.pipeline.interpolation;
	const struct primitive *primitive = triangle->primitive;
	f32v centre[3], centroid[3];

	weigh(triangle, in_window, centre);
	if (draw->samples > 1)
		in_window = at_centroid(triangle, chunk.number, in_window);
	weigh(triangle, in_window, centroid);
	next = put_varyings(primitive, chunk, next, kinds->centroid,
			    with_perspective(centroid));
	next = put_varyings(primitive, chunk, next, kinds->linear,
			    without_perspective(primitive, centre));
	put_varyings(primitive, chunk, next, kinds->linear_centroid,
		     without_perspective(primitive, centroid));
}

FORCE_INLINE void put_flat(const struct tycho_pipeline *pipeline,
			   const struct primitive *primitive,
			   struct chunk chunk, size_t varying)
{
	put_row(chunk, TYCHO_IO_PIXEL_INPUT + varying,
		(f32v)splat(corner_word(primitive, provoking_corner(pipeline),
					TYCHO_IO_POSITION_WORDS + varying)));
}

FORCE_INLINE void put_point_coordinate(const struct polygon *square,
				       struct chunk chunk, size_t row)
{
	const struct window_vertex *corner = square->vertices;
	float side = (float)(square->vertices[2].x - corner->x);

	put_row(chunk, row,
		(get_row(chunk, TYCHO_IO_PIXEL_X) * SUBPIXELS -
		 (float)corner->x) /
			side);
	put_row(chunk, row + 1,
		(get_row(chunk, TYCHO_IO_PIXEL_Y) * SUBPIXELS -
		 (float)corner->y) /
			side);
}

static void interpolate_chunk(const struct draw *draw,
			      const struct triangle *triangle, int number)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	const struct tycho_interpolation *kinds = &pipeline->interpolation;
	const struct tycho_special_varyings *special = &pipeline->special;
	const struct window_vertex *const *v = triangle->vertices;
	const struct primitive *primitive = triangle->primitive;
	struct chunk chunk = { (void *)triangle->batch->rows, number,
			       triangle->new_lanes };
	uint32_t count =
		draw->stages[PIXEL].layout.output_row - TYCHO_IO_PIXEL_INPUT;
	uint32_t others =
		kinds->centroid + kinds->linear + kinds->linear_centroid;
	uint32_t plain = count - others - kinds->flat;
	f64v x = singles_to_doubles(get_row(chunk, TYCHO_IO_PIXEL_X) - 0.5F,
				    false);
	f64v y = singles_to_doubles(get_row(chunk, TYCHO_IO_PIXEL_Y) - 0.5F,
				    false);
	struct shares in_window = { share(triangle, 1, x, y),
				    share(triangle, 2, x, y) };
	f32v weights[3];

	weigh(triangle, in_window, weights);
	put_row(chunk, TYCHO_IO_PIXEL_DEPTH,
		mix(v[0]->depth, v[1]->depth, v[2]->depth, in_window));
	put_row(chunk, TYCHO_IO_PIXEL_INVERSE_W,
		weights[0] + weights[1] + weights[2]);
	put_row(chunk, TYCHO_IO_PIXEL_FLAGS,
		(f32v)pixel_flags(&triangle->batch->record, draw->samples,
				  number));

	put_varyings(primitive, chunk, 0, plain, with_perspective(weights));
	if (others)
		put_other_kinds(draw, triangle, chunk, plain, in_window);
	for (uint32_t i = plain + others; i < count; i++)
		put_flat(pipeline, primitive, chunk, i);
	for_each_bit(i, pipeline->flat_varyings & low_bits(count))
		put_flat(pipeline, primitive, chunk, i);
	if (special->primitive_id)
		put_row(chunk, TYCHO_IO_PIXEL_INPUT + special->primitive_id - 1,
			(f32v)splat(primitive->id));
	if (special->point_coordinate && triangle->polygon->is_point)
		put_point_coordinate(triangle->polygon, chunk,
				     TYCHO_IO_PIXEL_INPUT +
					     special->point_coordinate - 1);
}

/* What the output unit needs to find each sample, and its depth. */
static void describe_quads(const struct triangle *triangle)
{
	const struct window_vertex *const *v = triangle->vertices;
	struct tycho_batch *record = &triangle->batch->record;
	const struct edge *edges = triangle->edges;
	double to_1 = ((double)v[1]->depth - v[0]->depth) * triangle->per_area;
	double to_2 = ((double)v[2]->depth - v[0]->depth) * triangle->per_area;

	for (uint32_t quad = lowest_bit(triangle->new_lanes) / 4;
	     quad < record->lanes / 4; quad++) {
		record->layers[quad] = triangle->polygon->layer;
		record->depth_slopes[quad][0] =
			(float)(to_1 * edges[1].per_x + to_2 * edges[2].per_x);
		record->depth_slopes[quad][1] =
			(float)(to_1 * edges[1].per_y + to_2 * edges[2].per_y);
	}
}

void ON_PATH(interpolate)(const struct draw *draw, struct triangle *triangle)
{
	if (!triangle->polygon->front)
		triangle->batch->record.back |= triangle->new_lanes;
	if (draw->samples > 1 || triangle->polygon->layer)
		describe_quads(triangle);
	for (int chunk = 0; chunk < CHUNKS; chunk++)
		if (chunk_mask(triangle->new_lanes, chunk))
			interpolate_chunk(draw, triangle, chunk);
	triangle->new_lanes = 0;
}
