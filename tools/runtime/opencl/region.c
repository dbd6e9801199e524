// SPDX-License-Identifier: MIT
#include "runtime/opencl/region.h"

/* Returns false if it overflows. */
static bool offset_of(const struct tycho_copy_end *at, size_t x, size_t y,
		      size_t z, size_t *offset)
{
	return !__builtin_mul_overflow(y, at->row_pitch, &y) &&
	       !__builtin_mul_overflow(z, at->slice_pitch, &z) &&
	       !__builtin_add_overflow(x, y, offset) &&
	       !__builtin_add_overflow(*offset, z, offset);
}

static cl_int locate(uint64_t start, size_t bytes, struct rectangle r,
		     const size_t *region, struct tycho_copy_end *at)
{
	size_t slice_bytes, first, extent;

	if (!r.origin || !region || !region[0] || region[1] - 1 >= UINT32_MAX ||
	    region[2] - 1 >= UINT32_MAX)
		return CL_INVALID_VALUE;
	at->row_pitch = r.row_pitch ?: region[0];
	if (at->row_pitch < region[0] ||
	    __builtin_mul_overflow(at->row_pitch, region[1], &slice_bytes))
		return CL_INVALID_VALUE;
	at->slice_pitch = r.slice_pitch ?: slice_bytes;
	if (at->slice_pitch < slice_bytes ||
	    !offset_of(at, r.origin[0], r.origin[1], r.origin[2], &first) ||
	    !offset_of(at, region[0], region[1] - 1, region[2] - 1, &extent) ||
	    extent > bytes || first > bytes - extent)
		return CL_INVALID_VALUE;
	at->address = start + first;
	return CL_SUCCESS;
}

cl_int region_in_buffer(cl_command_queue queue, cl_mem buffer,
			struct rectangle rectangle, const size_t *region,
			struct box_end *end)
{
	end->memory = buffer;
	return memory_check(buffer, queue->context, false) ?:
		       locate(buffer->storage.address, buffer->bytes, rectangle,
			      region, &end->at);
}

cl_int region_in_host(const void *pointer, struct rectangle rectangle,
		      const size_t *region, struct box_end *end)
{
	end->memory = NULL;
	return pointer ?
		       locate((uintptr_t)pointer, SIZE_MAX - (uintptr_t)pointer,
			      rectangle, region, &end->at) :
		       CL_INVALID_VALUE;
}

cl_int region_in_image(cl_command_queue queue, cl_mem memory,
		       const size_t *origin, const size_t *texels,
		       struct box_end *end, size_t region[3])
{
	cl_int error = memory_check(memory, queue->context, true);
	const struct image *image;
	size_t start[3], row_bytes;

	if (error || !origin || !texels)
		return error ?: CL_INVALID_VALUE;
	image = &memory->image;
	for (int axis = 0; axis < 3; axis++) {
		size_t unit = axis ? 1 : image->texel_bytes;

		if (texels[axis] > image->size[axis] ||
		    origin[axis] > image->size[axis] - texels[axis])
			return CL_INVALID_VALUE;
		start[axis] = origin[axis] * unit;
		region[axis] = texels[axis] * unit;
	}
	row_bytes = image->size[0] * image->texel_bytes;
	end->memory = memory;
	return locate(memory->storage.address, memory->bytes,
		      (struct rectangle){ start, row_bytes,
					  row_bytes * image->size[1] },
		      region, &end->at);
}
