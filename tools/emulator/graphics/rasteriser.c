// SPDX-License-Identifier: MIT
/* Walks triangles tile by tile, and fills batches with the quads they touch. */
#include "emulator/graphics/rasteriser.h"

#include "emulator/execute/pairs.h"
#include "emulator/graphics/output.h"

#define TILE TYCHO_TILE_PIXELS
#define ALL_FOUR_PIXELS 15
#define CHUNK_QUADS (CHUNK_LANES / 4)
/* Where each lane lies in a chunk of quads that are side by side. */
#define LANE_X (LANE_NUMBERS / 4 * 2 + LANE_NUMBERS % 2)
#define LANE_Y (LANE_NUMBERS / 2 % 2)

_Static_assert(2 * TILE <= 32, "a row of quads needs a bit for each pixel");

static struct box intersect(struct box a, struct box b)
{
	return (struct box){ MAX(a.left, b.left), MAX(a.top, b.top),
			     MIN(a.right, b.right), MIN(a.bottom, b.bottom) };
}

/* The first pixel whose centre is not before a window coordinate. */
static int32_t first_pixel_from(float at)
{
	return (int32_t)ceilf(at - 0.5F);
}

static struct box drawable_box(const struct tycho_pipeline *pipeline)
{
	const struct tycho_viewport *view = &pipeline->viewport;
	const struct tycho_rectangle *cut = &pipeline->scissor;
	struct box box = intersect(
		(struct box){ 0, 0, (int32_t)pipeline->width - 1,
			      (int32_t)pipeline->height - 1 },
		(struct box){
			first_pixel_from(view->x + MIN(view->width, 0)),
			first_pixel_from(view->y + MIN(view->height, 0)),
			first_pixel_from(view->x + MAX(view->width, 0)) - 1,
			first_pixel_from(view->y + MAX(view->height, 0)) - 1,
		});

	if (!(pipeline->flags & TYCHO_PIPELINE_SCISSOR))
		return box;
	return intersect(box,
			 (struct box){ (int32_t)cut->x, (int32_t)cut->y,
				       (int32_t)(cut->x + cut->width) - 1,
				       (int32_t)(cut->y + cut->height) - 1 });
}

FORCE_INLINE void make_edge(struct edge *edge, const struct window_vertex *from,
			    const struct window_vertex *to)
{
	int64_t per_x = from->y - to->y, per_y = to->x - from->x;
	int64_t at_origin = per_x * (SUBPIXELS / 2 - from->x) +
			    per_y * (SUBPIXELS / 2 - from->y);
	/* Only such an edge owns the samples that lie on it. */
	bool top_or_left = per_x > 0 || (!per_x && per_y > 0);

	edge->at_origin = (double)at_origin;
	edge->per_x = (double)(per_x * SUBPIXELS);
	edge->per_y = (double)(per_y * SUBPIXELS);
	edge->least[0] = !top_or_left;
	edge->least_for_any = !top_or_left;
}

/* From one sample at the centre to four around it. */
static void spread_samples(struct edge *edge)
{
	double at_centre = edge->least[0];

	for (int sample = 0; sample < TYCHO_MAX_SAMPLES; sample++) {
		edge->least[sample] = at_centre -
				      edge->per_x * sample_offsets[sample][0] -
				      edge->per_y * sample_offsets[sample][1];
		edge->least_for_any =
			MIN(edge->least_for_any, edge->least[sample]);
	}
}

/* The pixels with a sample that may lie within the vertices' bounds. */
static struct box bounding_box(const struct window_vertex *const *v,
			       uint32_t samples)
{
	int32_t reach = samples > 1 ? (int32_t)(SAMPLE_REACH * SUBPIXELS) : 0;
	int32_t before = SUBPIXELS / 2 - 1 - reach,
		after = reach - SUBPIXELS / 2;

	return (struct box){
		(MIN(MIN(v[0]->x, v[1]->x), v[2]->x) + before) >>
			TYCHO_SUBPIXEL_BITS,
		(MIN(MIN(v[0]->y, v[1]->y), v[2]->y) + before) >>
			TYCHO_SUBPIXEL_BITS,
		(MAX(MAX(v[0]->x, v[1]->x), v[2]->x) + after) >>
			TYCHO_SUBPIXEL_BITS,
		(MAX(MAX(v[0]->y, v[1]->y), v[2]->y) + after) >>
			TYCHO_SUBPIXEL_BITS,
	};
}

/* Returns false if the fan's triangle can cover no pixel. */
static bool make_triangle(struct triangle *triangle, uint32_t index,
			  uint32_t samples, struct box drawable)
{
	const struct polygon *polygon = triangle->polygon;
	const struct window_vertex **vertices = triangle->vertices;
	bool reversed = polygon->winding < 0;
	int64_t area;

	vertices[0] = &polygon->vertices[0];
	vertices[1] = &polygon->vertices[index + 1 + reversed];
	vertices[2] = &polygon->vertices[index + 2 - reversed];
	area = doubled_area(vertices[0], vertices[1], vertices[2]);
	triangle->box = intersect(drawable, bounding_box(vertices, samples));
	if (area <= 0 || triangle->box.left > triangle->box.right ||
	    triangle->box.top > triangle->box.bottom)
		return false;
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++)
		make_edge(&triangle->edges[i], vertices[(i + 1) % 3],
			  vertices[(i + 2) % 3]);
	for (int i = 0; i < 3 && samples > 1; i++)
		spread_samples(&triangle->edges[i]);
	triangle->per_area = 1 / (float)area;
	return true;
}

static double edge_at(const struct edge *edge, int32_t x, int32_t y)
{
	return edge->at_origin + x * edge->per_x + y * edge->per_y;
}

static bool may_touch(const struct triangle *triangle, struct box box)
{
	for (int i = 0; i < 3; i++) {
		const struct edge *edge = &triangle->edges[i];

		if (edge_at(edge, edge->per_x > 0 ? box.right : box.left,
			    edge->per_y > 0 ? box.bottom : box.top) <
		    edge->least_for_any)
			return false;
	}
	return true;
}

/* A bit for each pixel in the box, of the quads from (x, y) on, whose sample is inside. */
FORCE_INLINE uint32_t coverage(const struct triangle *triangle, struct box box,
			       int32_t x, int32_t y, uint32_t sample)
{
	const f64v across = unsigned_to_doubles(LANE_X, false);
	const f64v down = unsigned_to_doubles(LANE_Y, false);
	s32v xs = (s32v)LANE_X + x, ys = (s32v)LANE_Y + y;
	u64v even = {}, odd = {};

#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		const struct edge *edge = &triangle->edges[i];
		f64v values = edge_at(edge, x, y) - edge->least[sample] +
			      (across * edge->per_x + down * edge->per_y);

		even |= (u64v)values;
		odd |= (u64v)(values + edge->per_x);
	}
	return condition_bits(~((s32v)high_words(even, odd) | (xs - box.left) |
				(box.right - xs) | (ys - box.top) |
				(box.bottom - ys)));
}

static void put_quad(struct batch *batch, size_t row, float4 values)
{
	memcpy(&batch->rows[row][batch->record.lanes], &values, sizeof(values));
}

/* Of a row of quads in a tile: for each sample, a bit for each pixel that covers it. */
struct quad_row {
	int32_t left, y;
	uint32_t covered[TYCHO_MAX_SAMPLES];
};

FORCE_INLINE bool emit_quad(struct draw *draw, struct triangle *triangle,
			    const struct quad_row *row, uint32_t column,
			    uint32_t samples)
{
	double *clock = &draw->clocks[RASTERISER];
	int32_t x = row->left + 2 * (int32_t)column;
	struct tycho_batch *record;
	struct batch *batch;

	if (!triangle->new_lanes) {
		leave_vector_code();
		triangle->batch = stage_filling(&draw->stages[PIXEL], clock);
	}
	batch = triangle->batch;
	if (!batch)
		return false;
	record = &batch->record;
	put_quad(batch, TYCHO_IO_PIXEL_X,
		 (float)x + (float4){ 0.5F, 1.5F, 0.5F, 1.5F });
	put_quad(batch, TYCHO_IO_PIXEL_Y,
		 (float)row->y + (float4){ 0.5F, 0.5F, 1.5F, 1.5F });
	record->quads[record->lanes / 4][0] = x;
	record->quads[record->lanes / 4][1] = row->y;
	for (uint32_t sample = 0; sample < samples; sample++)
		record->covered[sample] |=
			(row->covered[sample] >> 4 * column & ALL_FOUR_PIXELS)
			<< record->lanes;
	triangle->new_lanes |= (uint32_t)ALL_FOUR_PIXELS << record->lanes;
	record->lanes += 4;

	*clock += 4.0 / draw->hardware.chip->raster_pixels_per_cycle;
	if (record->lanes == TYCHO_WARP_LANES) {
		ON_PATH(interpolate)(draw, triangle);
		ON_PATH(close_pixels)(draw);
	}
	return true;
}

/* This and those that follow return false if they have to stop before the end. */
FORCE_INLINE bool walk_quads(struct draw *draw, struct triangle *triangle,
			     struct box box, uint32_t samples)
{
	uint32_t masked = draw->record.draw.pipeline.masked_samples;
	uint32_t columns = box.right / 2 - box.left / 2 + 1;
	uint32_t *quad = &draw->record.raster.quad;
	uint32_t first = 0, number = 0;

	if (*quad) {
		first = *quad % columns;
		number = MIN(*quad / columns, TILE);
	}
	for (int32_t y = (box.top & ~1) + 2 * (int32_t)number; y <= box.bottom;
	     y += 2, number++, first = 0) {
		struct quad_row row = { box.left & ~1, y };
		uint32_t pending = 0;

		for (uint32_t sample = 0; sample < samples; sample++) {
			if (masked & BIT(sample))
				continue;
			for (uint32_t column = first; column < columns;
			     column += CHUNK_QUADS)
				row.covered[sample] |=
					coverage(triangle, box,
						 row.left + 2 * (int32_t)column,
						 y, sample)
					<< 4 * column;
			pending |= row.covered[sample];
		}
		while (pending) {
			uint32_t column = lowest_bit(pending) / 4;

			*quad = number * columns + column;
			if (!emit_quad(draw, triangle, &row, column, samples))
				return false;
			pending &= ~((uint32_t)ALL_FOUR_PIXELS << 4 * column);
		}
	}
	return true;
}

static bool walk_tile(struct draw *draw, struct triangle *triangle,
		      struct box box)
{
	if (likely(draw->samples == 1))
		return walk_quads(draw, triangle, box, 1);
	return walk_quads(draw, triangle, box, TYCHO_MAX_SAMPLES);
}

static bool walk_triangle(struct draw *draw, struct triangle *triangle)
{
	struct tycho_raster_cursor *at = &draw->record.raster;
	const struct box *box = &triangle->box;
	uint32_t columns = box->right / TILE - box->left / TILE + 1;
	uint32_t rows = box->bottom / TILE - box->top / TILE + 1;
	uint32_t column = at->tile ? at->tile % columns : 0;
	uint32_t row = at->tile ? at->tile / columns : 0;

	for (; row < rows; at->tile++, at->quad = 0) {
		int32_t x = (box->left / TILE + (int32_t)column) * TILE;
		int32_t y = (box->top / TILE + (int32_t)row) * TILE;
		struct box part = intersect(
			*box, (struct box){ x, y, x + TILE - 1, y + TILE - 1 });

		if (!unit_has_time(draw, RASTERISER))
			return false;
		if ((columns * rows == 1 || may_touch(triangle, part)) &&
		    !walk_tile(draw, triangle, part))
			return false;
		/* The first tile comes with set-up. */
		draw->clocks[RASTERISER] += at->tile > 0;
		if (++column == columns) {
			column = 0;
			row++;
		}
	}
	return true;
}

/* The cursor has a number for the first triangle of its fan. */
static bool walk_polygon(struct draw *draw, const struct primitive *primitive,
			 const struct polygon *polygon, uint32_t first,
			 struct box drawable)
{
	struct tycho_raster_cursor *at = &draw->record.raster;
	struct triangle triangle;

	triangle.primitive = primitive;
	triangle.polygon = polygon;
	triangle.new_lanes = 0;
	while ((uint64_t)at->triangle - first + 2 < polygon->count) {
		bool done = !make_triangle(&triangle, at->triangle - first,
					   draw->samples, drawable) ||
			    walk_triangle(draw, &triangle);

		if (triangle.new_lanes)
			ON_PATH(interpolate)(draw, &triangle);
		if (!done)
			return false;
		*at = (struct tycho_raster_cursor){ at->triangle + 1 };
	}
	return true;
}

/* Each line or point is two triangles. */
static bool walk_outline(struct draw *draw, const struct primitive *primitive,
			 const struct polygon *polygon, struct box drawable)
{
	struct tycho_raster_cursor *at = &draw->record.raster;
	struct polygon part;

	for (uint32_t vertex = at->triangle / 2; vertex < polygon->count;
	     vertex++) {
		ON_PATH(set_up_outline)(&draw->record.draw.pipeline, primitive,
					polygon, vertex, &part);
		if (!walk_polygon(draw, primitive, &part, 2 * vertex, drawable))
			return false;
		*at = (struct tycho_raster_cursor){ 2 * (vertex + 1) };
	}
	return true;
}

static bool walk_primitive(struct draw *draw, const struct primitive *primitive,
			   struct box drawable)
{
	const struct tycho_pipeline *pipeline = &draw->record.draw.pipeline;
	struct polygon polygon;

	ON_PATH(set_up)(pipeline, primitive, &polygon);
	if (is_outlined(pipeline, primitive) ?
		    !walk_outline(draw, primitive, &polygon, drawable) :
		    !walk_polygon(draw, primitive, &polygon, 0, drawable))
		return false;
	draw->record.raster = (struct tycho_raster_cursor){};
	return true;
}

bool ON_PATH(run_rasteriser)(struct draw *draw)
{
	struct box drawable = drawable_box(&draw->record.draw.pipeline);
	int source = draw->stages[GEOMETRY].grid ? GEOMETRY : VERTEX;
	double before = draw->clocks[RASTERISER];
	struct primitive primitive;

	leave_vector_code();
	while (peek_primitive(draw, source, RASTERISER, &primitive)) {
		bool is_done = walk_primitive(draw, &primitive, drawable);

		leave_vector_code();
		if (!is_done)
			break;
		take_primitive(draw, source, RASTERISER);
	}
	return draw->clocks[RASTERISER] > before;
}
