/* SPDX-License-Identifier: MIT */
/*
 * Buffers and images. They lie in the card's memory, or with CL_MEM_ALLOC_HOST_PTR in
 * pinned system memory. A map of the first kind is a copy, to the program's own
 * memory if it gave some, and otherwise to a *shadow*.
 */
#ifndef MEMORY_H
#define MEMORY_H

#include "runtime/common/pool.h"
#include "runtime/opencl/context.h"

struct mapping {
	LIST_ENTRY(mapping) link;
	void *pointer;
	/* From the host to the device, if the map was for writing. */
	struct tycho_copy write_back;
};

/* The layers of a 1D array count as rows. On the device there are no gaps. */
struct image {
	cl_image_format format;
	/* What its type does not use is zero. */
	cl_image_desc desc;
	size_t texel_bytes;
	size_t size[3];
	/* Of the host's view. */
	size_t row_pitch, slice_pitch;
	/* As in the struct clc_image, which this allocation has. */
	uint32_t write_swizzle;
	struct allocation descriptor;
};

struct _cl_mem {
	struct object object;
	cl_context context;
	cl_mem_object_type type;
	cl_mem_flags flags;
	/* It was made with a list of properties, which can only have been empty. */
	bool has_properties;
	size_t bytes;
	/* With CL_MEM_USE_HOST_PTR. */
	char *host_pointer;
	/* A sub-buffer, or an image of a buffer, has part of its parent's storage. */
	cl_mem parent;
	size_t offset;
	struct allocation storage;
	LIST_ENTRY(_cl_mem) pinned_link;
	char *shadow;
	LIST_HEAD(, mapping) mappings;
	cl_uint map_count;
	struct image image;
};

extern struct object_type memory_type;

/* For an object with storage of its own. */
cl_int memory_check_flags(cl_mem_flags flags, const void *host);
/* Checks the flags of one that has a parent, and completes them with the parent's. */
cl_int memory_inherit_flags(cl_mem parent, cl_mem_flags *flags);
cl_mem memory_new(cl_context context, cl_mem_object_type type,
		  cl_mem_flags flags, size_t bytes);
/* Gives a new object storage. The caller fills that if there is host memory. */
cl_int memory_allocate(cl_mem memory, void *host);
void memory_borrow(cl_mem memory, cl_mem parent, size_t offset);
/* The calls of OpenCL 3.0 take a list, for which we know no property. */
cl_int memory_check_properties(const cl_mem_properties *properties);

/* Whether a command in that context can use it as a buffer, or as an image. */
cl_int memory_check(cl_mem memory, cl_context context, bool as_image);
cl_int memory_check_host_access(cl_mem memory, bool reads, bool writes);
/* Where its maps point to; NULL if there is no memory for a shadow. */
char *memory_host_view(cl_mem memory);
/* The object whose pinned storage has all of a range of the CPU's addresses, or NULL. */
cl_mem memory_find_pinned(uint64_t address, uint64_t bytes);

static inline bool memory_is_pinned(cl_mem memory)
{
	return memory->flags & CL_MEM_ALLOC_HOST_PTR;
}

#endif
