/* SPDX-License-Identifier: MIT */
/* Which of a strip's, fan's or list's vertices make each primitive, as in Vulkan. */
#ifndef TOPOLOGY_H
#define TOPOLOGY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h>

#include "tycho_batch_layout.h"

#define MAX_PRIMITIVE_VERTICES 6

static inline bool provokes_first(const struct tycho_pipeline *pipeline)
{
	return pipeline->raster_flags & TYCHO_RASTER_PROVOKING_FIRST;
}

/* Without the adjacent vertices. */
static inline unsigned int count_corners(enum tycho_topology topology)
{
	unsigned int vertices = tycho_topology_vertices(topology);

	return vertices > 3 ? vertices / 2 : vertices;
}

/* The vertices that each primitive after the first adds. */
static inline unsigned int vertex_step(enum tycho_topology topology)
{
	switch (topology) {
	case TYCHO_TOPOLOGY_TRIANGLE_STRIP:
	case TYCHO_TOPOLOGY_TRIANGLE_FAN:
	case TYCHO_TOPOLOGY_LINE_STRIP:
	case TYCHO_TOPOLOGY_LINE_STRIP_ADJACENT:
		return 1;
	case TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT:
		return 2;
	default:
		return tycho_topology_vertices(topology);
	}
}

static inline uint32_t count_primitives(enum tycho_topology topology,
					uint32_t vertices)
{
	unsigned int each = tycho_topology_vertices(topology);

	return vertices < each ? 0 :
				 (vertices - each) / vertex_step(topology) + 1;
}

/*
 * A strip's odd triangles have two corners swapped, so that all wind one way. The
 * provoking corner stays where it is.
 */
static inline uint32_t strip_vertex(bool first_provokes, uint32_t primitive,
				    unsigned int corner)
{
	static const uint8_t swapped[2][3] = { { 1, 0, 2 }, { 0, 2, 1 } };

	return primitive +
	       (primitive % 2 ? swapped[first_provokes][corner] : corner);
}

/* Which vertex is a primitive's corner, from 0 to 2. A line or point repeats its last. */
static inline uint32_t corner_vertex(enum tycho_topology topology,
				     bool first_provokes, uint32_t primitive,
				     unsigned int corner)
{
	switch (topology) {
	case TYCHO_TOPOLOGY_TRIANGLES:
		return 3 * primitive + corner;
	case TYCHO_TOPOLOGY_TRIANGLES_ADJACENT:
		return 2 * (3 * primitive + corner);
	case TYCHO_TOPOLOGY_TRIANGLE_STRIP:
		return strip_vertex(first_provokes, primitive, corner);
	case TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT:
		return 2 * strip_vertex(first_provokes, primitive, corner);
	case TYCHO_TOPOLOGY_TRIANGLE_FAN:
		corner = (corner + first_provokes) % 3;
		return corner ? primitive + corner : 0;
	case TYCHO_TOPOLOGY_LINES_ADJACENT:
	case TYCHO_TOPOLOGY_LINE_STRIP_ADJACENT:
		return primitive * vertex_step(topology) + 1 + MIN(corner, 1);
	case TYCHO_TOPOLOGY_POINTS:
		return primitive;
	default:
		return primitive * vertex_step(topology) + MIN(corner, 1);
	}
}

/*
 * The same for all four or six vertices of a primitive with adjacency. Across an
 * edge that a strip's triangles share lies a corner of the neighbour; the first and
 * the last triangle have a vertex of their own there.
 */
static inline uint32_t adjacent_vertex(enum tycho_topology topology,
				       bool first_provokes, uint32_t primitive,
				       bool is_last, unsigned int slot)
{
	const int before = primitive ? -2 : 1, after = is_last ? 5 : 6;
	const int even[] = { 0, before, 2, after, 4, 3 };
	const int odd[] = { 2, before, 0, 3, 4, after };

	if (topology != TYCHO_TOPOLOGY_TRIANGLE_STRIP_ADJACENT)
		return primitive * vertex_step(topology) + slot;
	if (primitive % 2)
		return 2 * primitive +
		       odd[(slot + 2 * first_provokes) % MAX_PRIMITIVE_VERTICES];
	return 2 * primitive + even[slot];
}

#endif
