/* SPDX-License-Identifier: MIT */
/* The boxes of bytes that copy engines move: slices of rows. */
#ifndef BOX_H
#define BOX_H

#include "runtime/common/pool.h"

static inline uint64_t box_bytes(const struct tycho_copy *copy)
{
	return copy->row_bytes * copy->rows * copy->slices;
}

static inline uint64_t box_offset(const struct tycho_copy_end *end,
				  uint64_t row, uint64_t slice)
{
	return slice * end->slice_pitch + row * end->row_pitch;
}

/* Makes a copy on the CPU, whose addresses both ends have. */
void box_move(const struct tycho_copy *copy);
/* Splits a copy in two: one into staging memory, with no gaps, and one out of it. */
void box_split(const struct allocation *staged, struct tycho_copy *first,
	       struct tycho_copy *second);

#endif
