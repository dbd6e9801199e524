// SPDX-License-Identifier: MIT
#include "emulator/graphics/clip.h"

#include <float.h>

/* Of the view volume: two for each axis, the positive side first. */
#define PLANES 6
#define SIDE_PLANES 4
#define NEAR_PLANE 5

/* A plane of the view volume, or else that of a clip distance. */
struct plane {
	int number;
	/* How many times w it lies from the centre. */
	double reach;
	/* The distance at each of the primitive's corners, or NULL. */
	const double *distances;
};

FORCE_INLINE struct plane view_plane(int number, double sides, double near)
{
	return (struct plane){ number, number < SIDE_PLANES ? sides :
				       number == NEAR_PLANE ? near :
							      1 };
}

/* Not negative inside the plane. */
FORCE_INLINE double distance(const struct clip_vertex *vertex,
			     struct plane plane)
{
	double along = vertex->position[plane.number / 2];

	if (plane.distances)
		return vertex->weights[0] * plane.distances[0] +
		       vertex->weights[1] * plane.distances[1] +
		       vertex->weights[2] * plane.distances[2];
	return vertex->position[W] * plane.reach +
	       (plane.number % 2 ? along : -along);
}

FORCE_INLINE unsigned int outside(const struct clip_vertex *vertex,
				  double sides, double near)
{
	unsigned int planes = 0;

#pragma GCC unroll 6
	for (int i = 0; i < PLANES; i++)
		planes |= (distance(vertex, view_plane(i, sides, near)) < 0)
			  << i;
	return planes;
}

static bool is_inside(const struct clip_vertex *vertex, double near)
{
	const double *at = vertex->position;

	return MAX(MAX(fabs(at[X]), fabs(at[Y])), at[Z]) <= at[W] &&
	       -at[Z] <= near * at[W];
}

static double determinant(const double *a, const double *b, int i, int j)
{
	return a[i] * b[j] - b[i] * a[j];
}

/*
 * Always from the inner vertex, so that neighbours agree on a shared edge.
 * Products of singles are exact in a double, so determinants keep a crossing
 * near the picture right even when both ends are huge.
 */
static struct clip_vertex crossing(const struct clip_vertex *inner,
				   const struct clip_vertex *outer,
				   struct plane plane)
{
	const double *a = inner->position, *b = outer->position;
	double from = distance(inner, plane);
	double length = from - distance(outer, plane), t = from / length;
	struct clip_vertex vertex = *inner;

	for (int i = 0; i < 4; i++) {
		double along = determinant(a, b, plane.number / 2, i);

		if (plane.distances)
			vertex.position[i] += t * (b[i] - a[i]);
		else
			vertex.position[i] =
				(plane.reach * determinant(a, b, W, i) +
				 (plane.number % 2 ? along : -along)) /
				length;
	}
	for (int i = 0; i < 3; i++)
		vertex.weights[i] +=
			t * (outer->weights[i] - inner->weights[i]);
	return vertex;
}

static unsigned int clip_polygon(struct clip_vertex *vertices,
				 unsigned int count, struct plane plane)
{
	struct clip_vertex kept[2 * MAX_POLYGON_VERTICES];
	unsigned int total = 0;

	for (unsigned int i = 0; i < count; i++) {
		const struct clip_vertex *a = &vertices[i];
		const struct clip_vertex *b = &vertices[(i + 1) % count];
		bool a_inside = distance(a, plane) >= 0;
		bool b_inside = distance(b, plane) >= 0;

		if (a_inside)
			kept[total++] = *a;
		if (a_inside != b_inside)
			kept[total++] = a_inside ? crossing(a, b, plane) :
						   crossing(b, a, plane);
	}
	if (total > MAX_POLYGON_VERTICES)
		return 0;
	memcpy(vertices, kept, total * sizeof(*kept));
	return total;
}

static unsigned int clip_line(struct clip_vertex *ends, struct plane plane)
{
	bool first_out = distance(&ends[0], plane) < 0;
	bool second_out = distance(&ends[1], plane) < 0;

	if (first_out && second_out)
		return 0;
	if (first_out || second_out)
		ends[second_out] =
			crossing(&ends[first_out], &ends[second_out], plane);
	return 2;
}

/* For a primitive that crosses some plane, which no point survives. */
static unsigned int clip_to(const struct primitive *primitive,
			    struct clip_vertex *vertices, unsigned int count,
			    struct plane plane)
{
	if (!count || primitive->corner_count == 1)
		return 0;
	return primitive->corner_count == 3 ?
		       clip_polygon(vertices, count, plane) :
		       clip_line(vertices, plane);
}

static unsigned int
clip_to_distances(const struct tycho_special_varyings *special,
		  const struct primitive *primitive,
		  struct clip_vertex *vertices, unsigned int count)
{
	size_t word = TYCHO_IO_POSITION_WORDS + special->distances;

	for (int n = 0; n < special->clip_distances + special->cull_distances;
	     n++) {
		unsigned int negative = 0;
		double distances[3];

		for (unsigned int i = 0; i < 3; i++) {
			float value = corner_float(primitive, i, word + n);

			/* NaN counts as negative. */
			distances[i] = MIN(MAX(value, -FLT_MAX), FLT_MAX);
			negative += distances[i] < 0;
		}
		if (negative == 3)
			return 0;
		if (negative && n < special->clip_distances)
			count = clip_to(primitive, vertices, count,
					(struct plane){ .distances =
								distances });
	}
	return count;
}

unsigned int ON_PATH(clip)(const struct tycho_pipeline *pipeline,
			   const struct primitive *primitive,
			   struct clip_vertex vertices[MAX_POLYGON_VERTICES])
{
	double near = pipeline->raster_flags & TYCHO_RASTER_Z_FROM_ZERO ? 0 : 1;
	int planes = pipeline->raster_flags & TYCHO_RASTER_NO_DEPTH_CLIP ?
			     SIDE_PLANES :
			     PLANES;
	unsigned int count = primitive->corner_count;
	unsigned int all_outside = low_bits(planes), crossed = 0;

	for (unsigned int i = 0; i < count; i++) {
		double sum = 0;

		vertices[i] = (struct clip_vertex){};
		vertices[i].weights[i] = 1;
#pragma GCC unroll 4
		for (int axis = X; axis <= W; axis++) {
			vertices[i].position[axis] =
				corner_float(primitive, i, axis);
			sum += vertices[i].position[axis];
		}
		if (!isfinite(sum))
			return 0;
		/* Nearly all lie well inside, and need no more tests. */
		if (is_inside(&vertices[i], near)) {
			all_outside = 0;
			continue;
		}
		all_outside &= outside(&vertices[i], 1, near);
		crossed |= outside(&vertices[i], GUARD_BAND, near) &
			   low_bits(planes);
	}
	if (all_outside)
		return 0;
	/* Near and far first: with them goes everything behind the eye. */
	for (int i = planes - 1; crossed && i >= 0; i--)
		count = clip_to(primitive, vertices, count,
				view_plane(i, GUARD_BAND, near));
	if (pipeline->special.clip_distances ||
	    pipeline->special.cull_distances)
		return clip_to_distances(&pipeline->special, primitive,
					 vertices, count);
	return count;
}
