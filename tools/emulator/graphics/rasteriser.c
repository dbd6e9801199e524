// SPDX-License-Identifier: MIT
/* Walks triangles tile by tile, and fills batches with the quads they touch. */
#include <math.h>

#include "emulator/execute/pairs.h"
#include "emulator/graphics/pixel.h"
#include "emulator/graphics/setup.h"

#define TILE TYCHO_TILE_PIXELS
#define ALL_FOUR_PIXELS 15
#define CHUNK_QUADS (CHUNK_LANES / 4)
/* Where each lane lies in a chunk of quads that are side by side. */
#define LANE_X (LANE_NUMBERS / 4 * 2 + LANE_NUMBERS % 2)
#define LANE_Y (LANE_NUMBERS / 2 % 2)

_Static_assert(2 * TILE <= 32, "a row of quads needs a bit for each pixel");

/* Pixels, with both ends included. */
struct box {
	int32_t left, top, right, bottom;
};

/*
 * Not negative inside, at pixel (x, y): at_origin + x * per_x + y * per_y. These
 * are whole numbers, and small enough for doubles to be exact.
 */
struct edge {
	double at_origin, per_x, per_y;
	/* 1 for an edge that does not own the pixel centres on it. */
	double bias;
};

struct triangle {
	const struct primitive *primitive;
	const struct window_vertex *vertices[3];
	/* Each lies opposite the vertex of its number. */
	struct edge edges[3];
	float per_area;
	bool front;
	struct box box;
	/* Its lanes in the batch being filled that are yet to be interpolated. */
	struct batch *batch;
	uint32_t new_lanes;
};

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

static struct edge make_edge(const struct window_vertex *from,
			     const struct window_vertex *to)
{
	int64_t per_x = from->y - to->y, per_y = to->x - from->x;
	int64_t at_origin = per_x * (SUBPIXELS / 2 - from->x) +
			    per_y * (SUBPIXELS / 2 - from->y);
	bool top_or_left = per_x > 0 || (!per_x && per_y > 0);

	return (struct edge){
		(double)at_origin,
		(double)(per_x * SUBPIXELS),
		(double)(per_y * SUBPIXELS),
		!top_or_left,
	};
}

/* The pixels whose centres lie within the vertices' bounds. */
static struct box bounding_box(const struct window_vertex *const *v)
{
	const int32_t before = SUBPIXELS / 2 - 1, after = -SUBPIXELS / 2;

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
static bool make_triangle(struct triangle *triangle,
			  const struct polygon *polygon, uint32_t index,
			  struct box drawable)
{
	const struct window_vertex **vertices = triangle->vertices;
	bool reversed = polygon->winding < 0;
	int64_t area;

	vertices[0] = &polygon->vertices[0];
	vertices[1] = &polygon->vertices[index + 1 + reversed];
	vertices[2] = &polygon->vertices[index + 2 - reversed];
	area = doubled_area(vertices[0], vertices[1], vertices[2]);
	triangle->box = intersect(drawable, bounding_box(vertices));
	if (area <= 0 || triangle->box.left > triangle->box.right ||
	    triangle->box.top > triangle->box.bottom)
		return false;
	for (int i = 0; i < 3; i++)
		triangle->edges[i] =
			make_edge(vertices[(i + 1) % 3], vertices[(i + 2) % 3]);
	triangle->per_area = 1 / (float)area;
	triangle->front = polygon->front;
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
		    edge->bias)
			return false;
	}
	return true;
}

/* A bit for each pixel of the quads from (x, y) on that is in the triangle and box. */
FORCE_INLINE uint32_t coverage(const struct triangle *triangle, struct box box,
			       int32_t x, int32_t y)
{
	const f64v across = unsigned_to_doubles(LANE_X, false);
	const f64v down = unsigned_to_doubles(LANE_Y, false);
	s32v xs = (s32v)LANE_X + x, ys = (s32v)LANE_Y + y;
	u64v even = {}, odd = {};

#pragma GCC unroll 3
	for (int i = 0; i < 3; i++) {
		const struct edge *edge = &triangle->edges[i];
		f64v values = edge_at(edge, x, y) - edge->bias +
			      (across * edge->per_x + down * edge->per_y);

		even |= (u64v)values;
		odd |= (u64v)(values + edge->per_x);
	}
	return condition_bits(~((s32v)high_words(even, odd) | (xs - box.left) |
				(box.right - xs) | (ys - box.top) |
				(box.bottom - ys)));
}

/* A vertex's share in each pixel of a chunk, in the window's plane. */
FORCE_INLINE f32v share(const struct triangle *triangle, int vertex, f64v x,
			f64v y)
{
	const struct edge *edge = &triangle->edges[vertex];
	f64v even = edge->at_origin + x * edge->per_x + y * edge->per_y;

	return doubles_to_singles(even, even + edge->per_x) *
	       triangle->per_area;
}

FORCE_INLINE f32v mix(float a, float b, float c, f32v of_b, f32v of_c)
{
	return a + (b - a) * of_b + (c - a) * of_c;
}

FORCE_INLINE void put_lanes(u32v *row, int chunk, uint32_t lanes, f32v values)
{
	row[chunk] = pick_lanes(lanes, chunk, (u32v)values, row[chunk]);
}

static void interpolate_chunk(const struct draw *draw,
			      const struct triangle *triangle, int chunk)
{
	const struct window_vertex *const *v = triangle->vertices;
	const struct primitive primitive = *triangle->primitive;
	uint32_t varyings =
		draw->stages[PIXEL].output_row - TYCHO_IO_PIXEL_INPUT;
	uint32_t flat = draw->record.draw.pipeline.flat_varyings;
	uint32_t lanes = triangle->new_lanes;
	u32v(*rows)[CHUNKS] = (void *)triangle->batch->rows;
	f64v x = singles_to_doubles((f32v)rows[TYCHO_IO_PIXEL_X][chunk] - 0.5F,
				    false);
	f64v y = singles_to_doubles((f32v)rows[TYCHO_IO_PIXEL_Y][chunk] - 0.5F,
				    false);
	f32v of_1 = share(triangle, 1, x, y), of_2 = share(triangle, 2, x, y);
	f32v weights[3], inverse_w;

#pragma GCC unroll 3
	for (int i = 0; i < 3; i++)
		weights[i] = mix(v[0]->weights[i], v[1]->weights[i],
				 v[2]->weights[i], of_1, of_2);
	inverse_w = weights[0] + weights[1] + weights[2];
	put_lanes(rows[TYCHO_IO_PIXEL_DEPTH], chunk, lanes,
		  mix(v[0]->depth, v[1]->depth, v[2]->depth, of_1, of_2));
	put_lanes(rows[TYCHO_IO_PIXEL_INVERSE_W], chunk, lanes, inverse_w);

	of_1 = weights[1] / inverse_w;
	of_2 = weights[2] / inverse_w;
	for (uint32_t i = 0; i < varyings; i++) {
		size_t word = TYCHO_IO_POSITION_WORDS + i;

		put_lanes(rows[TYCHO_IO_PIXEL_INPUT + i], chunk, lanes,
			  flat >> i & 1 ? (f32v)splat(corner_word(&primitive, 2,
								  word)) :
					  mix(corner_float(&primitive, 0, word),
					      corner_float(&primitive, 1, word),
					      corner_float(&primitive, 2, word),
					      of_1, of_2));
	}
}

static void interpolate(const struct draw *draw, struct triangle *triangle)
{
	for (int chunk = 0; chunk < CHUNKS; chunk++)
		if (chunk_mask(triangle->new_lanes, chunk))
			interpolate_chunk(draw, triangle, chunk);
	triangle->new_lanes = 0;
}

static void put_quad(struct batch *batch, size_t row, float4 values)
{
	memcpy(&batch->rows[row][batch->record.lanes], &values, sizeof(values));
}

static bool emit_quad(struct draw *draw, struct triangle *triangle, int32_t x,
		      int32_t y, unsigned int covered)
{
	struct stage *stage = &draw->stages[PIXEL];
	double *clock = &draw->clocks[RASTERISER];
	int4 helpers = ((int4){ 1, 2, 4, 8 } & (int32_t)covered) == 0;
	struct tycho_batch *record;
	struct batch *batch;

	if (!triangle->new_lanes) {
		leave_vector_code();
		triangle->batch = stage_filling(stage, clock);
	}
	batch = triangle->batch;
	if (!batch)
		return false;
	record = &batch->record;
	put_quad(batch, TYCHO_IO_PIXEL_X,
		 (float)x + (float4){ 0.5F, 1.5F, 0.5F, 1.5F });
	put_quad(batch, TYCHO_IO_PIXEL_Y,
		 (float)y + (float4){ 0.5F, 0.5F, 1.5F, 1.5F });
	put_quad(batch, TYCHO_IO_PIXEL_FLAGS,
		 (float4)((helpers & TYCHO_PIXEL_HELPER) |
			  (triangle->front ? TYCHO_PIXEL_FRONT : 0)));
	record->quads[record->lanes / 4][0] = x;
	record->quads[record->lanes / 4][1] = y;
	record->covered |= covered << record->lanes;
	triangle->new_lanes |= (uint32_t)ALL_FOUR_PIXELS << record->lanes;
	record->lanes += 4;

	*clock += 4.0 / draw->hardware.chip->raster_pixels_per_cycle;
	if (record->lanes == TYCHO_WARP_LANES) {
		interpolate(draw, triangle);
		leave_vector_code();
		stage_close(stage, *clock);
	}
	return true;
}

/* This and the next two return false if they have to stop before the end. */
static bool walk_tile(struct draw *draw, struct triangle *triangle,
		      struct box box)
{
	uint32_t columns = box.right / 2 - box.left / 2 + 1;
	uint32_t *quad = &draw->record.raster.quad;
	uint32_t first = 0, row = 0;
	int32_t left = box.left & ~1;

	if (*quad) {
		first = *quad % columns;
		row = MIN(*quad / columns, TILE);
	}
	for (int32_t y = (box.top & ~1) + 2 * (int32_t)row; y <= box.bottom;
	     y += 2, row++, first = 0) {
		uint32_t covered = 0;

		for (uint32_t column = first; column < columns;
		     column += CHUNK_QUADS)
			covered |= coverage(triangle, box,
					    left + 2 * (int32_t)column, y)
				   << 4 * column;
		while (covered) {
			uint32_t column = lowest_bit(covered) / 4;
			uint32_t pixels = covered >> 4 * column &
					  ALL_FOUR_PIXELS;

			*quad = row * columns + column;
			if (!emit_quad(draw, triangle,
				       left + 2 * (int32_t)column, y, pixels))
				return false;
			covered ^= pixels << 4 * column;
		}
	}
	return true;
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

static bool walk_primitive(struct draw *draw, const struct primitive *primitive,
			   struct box drawable)
{
	struct tycho_raster_cursor *at = &draw->record.raster;
	struct triangle triangle;
	struct polygon polygon;

	triangle.primitive = primitive;
	triangle.new_lanes = 0;
	ON_PATH(set_up)(&draw->record.draw.pipeline, primitive, &polygon);
	while ((uint64_t)at->triangle + 2 < polygon.count) {
		bool done = !make_triangle(&triangle, &polygon, at->triangle,
					   drawable) ||
			    walk_triangle(draw, &triangle);

		interpolate(draw, &triangle);
		if (!done)
			return false;
		*at = (struct tycho_raster_cursor){ at->triangle + 1 };
	}
	*at = (struct tycho_raster_cursor){};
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
