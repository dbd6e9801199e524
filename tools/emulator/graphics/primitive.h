/* SPDX-License-Identifier: MIT */
/* Reading primitives, in order, out of a vertex or geometry stage. */
#ifndef PRIMITIVE_H
#define PRIMITIVE_H

#include "emulator/graphics/draw.h"
#include "emulator/graphics/topology.h"

struct primitive {
	/* 1, 2 or 3, and up to three the last is repeated; or 4 or 6, with adjacency. */
	unsigned int corner_count;
	/* From one of a corner's words to the next. */
	uint32_t stride;
	const uint32_t *corners[MAX_PRIMITIVE_VERTICES];
	/* Only out of the vertex stage. */
	uint32_t id, instance;
};

static inline uint32_t corner_word(const struct primitive *primitive,
				   unsigned int corner, size_t word)
{
	return primitive->corners[corner][word * primitive->stride];
}

static inline float corner_float(const struct primitive *primitive,
				 unsigned int corner, size_t word)
{
	uint32_t bits = corner_word(primitive, corner, word);
	float value;

	memcpy(&value, &bits, sizeof(value));
	return value;
}

/* The word of a varying that struct tycho_special_varyings names from 1. */
static inline size_t special_word(uint8_t number)
{
	return TYCHO_IO_POSITION_WORDS + number - 1;
}

/* The corner that gives the flat values. */
static inline unsigned int
provoking_corner(const struct tycho_pipeline *pipeline)
{
	return provokes_first(pipeline) ? 0 : 2;
}

/*
 * Looks at a stage's next primitive for a unit, which waits for its shader if
 * need be. Returns false if there is none yet, or the unit's time is up.
 */
bool peek_primitive(struct draw *draw, int index, enum unit unit,
		    struct primitive *primitive);
/* Steps over that primitive, or for the gatherer over one invocation of it. */
void take_primitive(struct draw *draw, int index, enum unit unit);

#endif
