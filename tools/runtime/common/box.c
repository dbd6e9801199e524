// SPDX-License-Identifier: MIT
#include "runtime/common/box.h"

#include <string.h>

static char *row_at(const struct tycho_copy_end *end, uint32_t y, uint32_t z)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): it was a pointer. */
	return (char *)(end->address + box_offset(end, y, z));
}

void box_move(const struct tycho_copy *copy)
{
	for (uint32_t z = 0; z < copy->slices; z++)
		for (uint32_t y = 0; y < copy->rows; y++)
			memmove(row_at(&copy->to, y, z),
				row_at(&copy->from, y, z), copy->row_bytes);
}

void box_split(const struct allocation *staged, struct tycho_copy *first,
	       struct tycho_copy *second)
{
	*second = *first;
	first->to = (struct tycho_copy_end){ staged->address, first->row_bytes,
					     first->row_bytes * first->rows };
	second->from = first->to;
}
