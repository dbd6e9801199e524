/* SPDX-License-Identifier: MIT */
/* From the origins, regions and pitches of a call to a box, or to CL_INVALID_VALUE. */
#ifndef REGION_H
#define REGION_H

#include "runtime/opencl/transfer.h"

/* The x of these is in bytes, and zero stands for a pitch with no gaps. */
struct rectangle {
	const size_t *origin;
	size_t row_pitch, slice_pitch;
};

/* These two check the object as well, for a command in that queue. */
cl_int region_in_buffer(cl_command_queue queue, cl_mem buffer,
			struct rectangle rectangle, const size_t *region,
			struct box_end *end);
/* Gives the region in bytes too. */
cl_int region_in_image(cl_command_queue queue, cl_mem image,
		       const size_t *origin, const size_t *texels,
		       struct box_end *end, size_t region[3]);
cl_int region_in_host(const void *pointer, struct rectangle rectangle,
		      const size_t *region, struct box_end *end);

#define AT_OFFSET(offset) ((struct rectangle){ (const size_t[3]){ (offset) } })

#endif
