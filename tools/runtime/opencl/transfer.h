/* SPDX-License-Identifier: MIT */
/* Copies and fills, as work for the copy engines. The boxes have been checked. */
#ifndef TRANSFER_H
#define TRANSFER_H

#include "runtime/opencl/memory.h"
#include "runtime/opencl/request.h"

/* Where a box starts: at the GPU's address in an object, or at the CPU's in none. */
struct box_end {
	cl_mem memory;
	struct tycho_copy_end at;
};

/* A region is the bytes of a row, the rows and the slices. */
struct tycho_copy transfer_box(const struct box_end *to,
			       const struct box_end *from,
			       const size_t region[3]);
/* At most one end is the host's. It fails if the two overlap. */
cl_int transfer_enqueue(const struct request *request, const struct box_end *to,
			const struct box_end *from, const size_t region[3]);
/* The pattern's size is a power of two up to DEVICE_ALIGN_BYTES, and divides a row's. */
cl_int transfer_enqueue_fill(const struct request *request,
			     const struct box_end *to, const size_t region[3],
			     const void *pattern, size_t pattern_bytes);

#endif
