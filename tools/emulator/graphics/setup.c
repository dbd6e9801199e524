// SPDX-License-Identifier: MIT
#include "emulator/graphics/setup.h"

#include <float.h>

/* The most that z/w can be if it is not clipped: differences must stay finite. */
#define UNCLIPPED_DEPTH 1e30
#define EXPONENT_MASK 0x7f800000

static double ratio(double value, double w, double limit)
{
	return MIN(MAX(value / w, -limit), limit);
}

static double unit_range(double value, double w, double limit)
{
	return (ratio(value, w, limit) + 1) / 2;
}

static int32_t snap(double pixels)
{
	return (int32_t)lrint(pixels * SUBPIXELS);
}

static bool project(const struct tycho_pipeline *pipeline,
		    const struct clip_vertex *in, struct window_vertex *out)
{
	const struct tycho_viewport *viewport = &pipeline->viewport;
	uint32_t flags = pipeline->raster_flags;
	double most = flags & TYCHO_RASTER_NO_DEPTH_CLIP ? UNCLIPPED_DEPTH : 1;
	const double *at = in->position;
	double z;

	if (!(at[W] > 0))
		return false;
	z = flags & TYCHO_RASTER_Z_FROM_ZERO ? ratio(at[Z], at[W], most) :
					       unit_range(at[Z], at[W], most);
	out->x = snap(viewport->x +
		      viewport->width * unit_range(at[X], at[W], GUARD_BAND));
	out->y = snap(viewport->y +
		      viewport->height * unit_range(at[Y], at[W], GUARD_BAND));
	out->depth =
		(float)(viewport->near_depth +
			((double)viewport->far_depth - viewport->near_depth) *
				z);
#pragma GCC unroll 3
	for (int i = 0; i < 3; i++)
		out->weights[i] = (float)(in->weights[i] / at[W]);
	return true;
}

/* Makes four vertices of two, by moving each both ways. */
static void widen(struct polygon *polygon, int32_t x, int32_t y)
{
	struct window_vertex *vertices = polygon->vertices;

	vertices[2] = vertices[1];
	vertices[3] = vertices[0];
	for (int i = 0; i < 4; i++) {
		vertices[i].x += i < 2 ? -x : x;
		vertices[i].y += i < 2 ? -y : y;
	}
	polygon->count = 4;
}

static float point_size(const struct tycho_pipeline *pipeline,
			const struct primitive *primitive, unsigned int corner)
{
	float size;

	if (!pipeline->special.point_size)
		return pipeline->point_size ? pipeline->point_size : 1;
	size = corner_float(primitive, corner,
			    special_word(pipeline->special.point_size));
	/* NaN becomes 1. */
	return MIN(MAX(size, 1), TYCHO_MAX_POINT_SIZE);
}

static void widen_point(struct polygon *polygon, float size)
{
	struct window_vertex *vertices = polygon->vertices;
	int32_t half = snap(size / 2);

	vertices[1] = vertices[0];
	vertices[0].x -= half;
	vertices[1].x += half;
	widen(polygon, 0, half);
	polygon->is_point = true;
}

/* Unless it is rectangular, a line gets whole pixels in each column, or in each row. */
static void widen_line(const struct tycho_pipeline *pipeline,
		       struct polygon *polygon)
{
	const struct window_vertex *ends = polygon->vertices;
	double width = pipeline->line_width ? pipeline->line_width : 1;
	double x = ends[1].x - ends[0].x, y = ends[1].y - ends[0].y;
	int32_t half = MAX((int32_t)(width + 0.5), 1) * (SUBPIXELS / 2);
	bool steep = fabs(y) > fabs(x);
	double scale;

	if (!(pipeline->raster_flags & TYCHO_RASTER_RECTANGULAR_LINES)) {
		widen(polygon, steep ? half : 0, steep ? 0 : half);
		return;
	}
	scale = width / 2 / MAX(sqrt(x * x + y * y), 1);
	widen(polygon, snap(-y * scale), snap(x * scale));
}

/* Sets the winding, and returns twice the area. */
FORCE_INLINE int64_t measure(struct polygon *polygon)
{
	const struct window_vertex *vertices = polygon->vertices;
	int64_t area = 0;

	for (unsigned int i = 2; i < polygon->count; i++)
		area += doubled_area(&vertices[0], &vertices[i - 1],
				     &vertices[i]);
	polygon->winding = area < 0 ? -1 : 1;
	return area;
}

static bool faces_front(const struct tycho_pipeline *pipeline, int winding)
{
	bool mirrored = (pipeline->viewport.width < 0) !=
			(pipeline->viewport.height < 0);
	bool clockwise = (winding < 0) != mirrored;

	return clockwise ==
	       !!(pipeline->flags & TYCHO_PIPELINE_FRONT_CLOCKWISE);
}

/* The most that depth changes from a pixel to the next, across or down. */
static double depth_slope(const struct polygon *polygon, int64_t area)
{
	const struct window_vertex *a = polygon->vertices;
	double across = 0, down = 0;

	for (unsigned int i = 2; i < polygon->count; i++) {
		const struct window_vertex *b = &a[i - 1], *c = &a[i];
		double to_b = (double)b->depth - a->depth;
		double to_c = (double)c->depth - a->depth;

		across += to_b * (c->y - a->y) - to_c * (b->y - a->y);
		down += to_c * (b->x - a->x) - to_b * (c->x - a->x);
	}
	return area ? MAX(fabs(across), fabs(down)) * SUBPIXELS /
			       fabs((double)area) :
		      0;
}

/* For singles, that at the polygon's greatest depth. */
static double depth_step(uint32_t format, const struct polygon *polygon)
{
	union {
		float value;
		uint32_t bits;
	} most = {};

	if (TYCHO_FORMAT_KIND(format) == TYCHO_CHANNEL_UNORM)
		return 1 / (double)low_bits(tycho_format_bits(format, 0));
	for (unsigned int i = 0; i < polygon->count; i++)
		most.value = MAX(fabsf(polygon->vertices[i].depth), most.value);
	most.bits &= EXPONENT_MASK;
	return (double)most.value * FLT_EPSILON;
}

static void bias_depths(const struct tycho_pipeline *pipeline,
			struct polygon *polygon, int64_t area)
{
	const struct tycho_depth_bias *bias = &pipeline->depth_bias;
	double sum =
		bias->constant * depth_step(pipeline->depth.format, polygon) +
		bias->slope * depth_slope(polygon, area);

	if (bias->clamp > 0)
		sum = MIN(sum, bias->clamp);
	else if (bias->clamp < 0)
		sum = MAX(sum, bias->clamp);
	sum = MIN(MAX(sum, -UNCLIPPED_DEPTH), UNCLIPPED_DEPTH);
	for (unsigned int i = 0; i < polygon->count; i++)
		polygon->vertices[i].depth =
			(float)(polygon->vertices[i].depth + sum);
}

/* One with no area faces back, and still has an outline. */
static void set_up_triangle(const struct tycho_pipeline *pipeline,
			    struct polygon *polygon)
{
	int64_t area = measure(polygon);

	polygon->front = area && faces_front(pipeline, polygon->winding);
	if ((!area && !pipeline->polygon_mode) ||
	    pipeline->flags & (polygon->front ? TYCHO_PIPELINE_CULL_FRONT :
						TYCHO_PIPELINE_CULL_BACK))
		polygon->count = 0;
	else if (pipeline->depth_bias.constant || pipeline->depth_bias.slope)
		bias_depths(pipeline, polygon, area);
}

void ON_PATH(set_up)(const struct tycho_pipeline *pipeline,
		     const struct primitive *primitive, struct polygon *polygon)
{
	struct clip_vertex clipped[MAX_POLYGON_VERTICES];

	polygon->front = true;
	polygon->is_point = false;
	polygon->layer = 0;
	if (pipeline->special.layer)
		polygon->layer =
			corner_word(primitive, provoking_corner(pipeline),
				    special_word(pipeline->special.layer));
	polygon->count = polygon->layer < MAX(pipeline->layers, 1U) ?
				 ON_PATH(clip)(pipeline, primitive, clipped) :
				 0;
	for (unsigned int i = 0; i < polygon->count; i++)
		if (!project(pipeline, &clipped[i], &polygon->vertices[i]))
			polygon->count = 0;
	if (!polygon->count)
		return;
	if (primitive->corner_count == 3) {
		set_up_triangle(pipeline, polygon);
		return;
	}
	if (primitive->corner_count == 2)
		widen_line(pipeline, polygon);
	else
		widen_point(polygon, point_size(pipeline, primitive, 0));
	if (!measure(polygon))
		polygon->count = 0;
}

/* Returns -1 for a vertex that clipping has made. */
static int corner_of(const struct window_vertex *vertex)
{
	const float *weights = vertex->weights;

	for (int i = 0; i < 3; i++)
		if (!weights[(i + 1) % 3] && !weights[(i + 2) % 3])
			return i;
	return -1;
}

void ON_PATH(set_up_outline)(const struct tycho_pipeline *pipeline,
			     const struct primitive *primitive,
			     const struct polygon *whole, unsigned int vertex,
			     struct polygon *part)
{
	int corner = corner_of(&whole->vertices[vertex]);

	part->count = 0;
	part->front = whole->front;
	part->is_point = false;
	part->layer = whole->layer;
	part->vertices[0] = whole->vertices[vertex];
	part->vertices[1] = whole->vertices[(vertex + 1) % whole->count];
	if (pipeline->polygon_mode == TYCHO_POLYGON_LINES)
		widen_line(pipeline, part);
	else if (corner >= 0)
		widen_point(part, point_size(pipeline, primitive, corner));
	if (!measure(part))
		part->count = 0;
}
