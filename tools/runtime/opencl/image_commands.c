// SPDX-License-Identifier: MIT
/* Reading, writing, copying and filling images. */
#include <string.h>

#include "runtime/opencl/region.h"
#include "runtime/opencl/texel.h"

static cl_int exchange(const struct request *r, bool writes, cl_mem image,
		       const size_t *origin, const size_t *texels,
		       size_t row_pitch, size_t slice_pitch,
		       const void *pointer)
{
	struct rectangle outside = { (const size_t[3]){ 0 }, row_pitch,
				     slice_pitch };
	struct box_end device, host;
	size_t region[3];
	cl_int error = region_in_image(r->queue, image, origin, texels, &device,
				       region);

	if (error)
		return error;
	if (image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
		outside.row_pitch = slice_pitch ?: row_pitch;
		outside.slice_pitch = 0;
	} else if (slice_pitch && !image->image.desc.image_slice_pitch) {
		return CL_INVALID_VALUE;
	}
	error = region_in_host(pointer, outside, region, &host);
	error = error ?: memory_check_host_access(image, !writes, writes);
	return error ?:
		       transfer_enqueue(r, writes ? &device : &host,
					writes ? &host : &device, region);
}

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
			  const size_t *origin, const size_t *texels,
			  size_t row_pitch, size_t slice_pitch, void *pointer,
			  cl_uint wait_count, const cl_event *waits,
			  cl_event *event)
{
	const struct request r = { queue,      CL_COMMAND_READ_IMAGE,
				   wait_count, waits,
				   event,      blocks };

	return ENQUEUE(&r, exchange(&r, false, image, origin, texels, row_pitch,
				    slice_pitch, pointer));
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
			   const size_t *origin, const size_t *texels,
			   size_t row_pitch, size_t slice_pitch,
			   const void *pointer, cl_uint wait_count,
			   const cl_event *waits, cl_event *event)
{
	const struct request r = { queue,      CL_COMMAND_WRITE_IMAGE,
				   wait_count, waits,
				   event,      blocks };

	return ENQUEUE(&r, exchange(&r, true, image, origin, texels, row_pitch,
				    slice_pitch, pointer));
}

static cl_int copy(const struct request *r, cl_mem source, cl_mem target,
		   const size_t *source_origin, const size_t *target_origin,
		   const size_t *texels)
{
	struct box_end from, to;
	size_t region[3];
	cl_int error = region_in_image(r->queue, source, source_origin, texels,
				       &from, region);

	error = error ?:
			region_in_image(r->queue, target, target_origin, texels,
					&to, region);
	if (!error && memcmp(&source->image.format, &target->image.format,
			     sizeof(cl_image_format)))
		return CL_IMAGE_FORMAT_MISMATCH;
	return error ?: transfer_enqueue(r, &to, &from, region);
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target,
			  const size_t *source_origin,
			  const size_t *target_origin, const size_t *texels,
			  cl_uint wait_count, const cl_event *waits,
			  cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_COPY_IMAGE, wait_count,
				   waits, event };

	return ENQUEUE(&r, copy(&r, source, target, source_origin,
				target_origin, texels));
}

static cl_int copy_with_buffer(const struct request *r, cl_mem image,
			       const size_t *origin, const size_t *texels,
			       cl_mem buffer, size_t offset)
{
	bool writes = r->type == CL_COMMAND_COPY_BUFFER_TO_IMAGE;
	struct box_end in_image, in_buffer;
	size_t region[3];
	cl_int error = region_in_image(r->queue, image, origin, texels,
				       &in_image, region);

	error = error ?:
			region_in_buffer(r->queue, buffer, AT_OFFSET(offset),
					 region, &in_buffer);
	if (!error && image->parent == buffer)
		return CL_INVALID_MEM_OBJECT;
	return error ?:
		       transfer_enqueue(r, writes ? &in_image : &in_buffer,
					writes ? &in_buffer : &in_image,
					region);
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem image,
				  cl_mem buffer, const size_t *origin,
				  const size_t *texels, size_t offset,
				  cl_uint wait_count, const cl_event *waits,
				  cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER,
				   wait_count, waits, event };

	return ENQUEUE(&r, copy_with_buffer(&r, image, origin, texels, buffer,
					    offset));
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem buffer,
				  cl_mem image, size_t offset,
				  const size_t *origin, const size_t *texels,
				  cl_uint wait_count, const cl_event *waits,
				  cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE,
				   wait_count, waits, event };

	return ENQUEUE(&r, copy_with_buffer(&r, image, origin, texels, buffer,
					    offset));
}

static cl_int fill(const struct request *r, cl_mem image, const void *colour,
		   const size_t *origin, const size_t *texels)
{
	char texel[MAX_TEXEL_BYTES];
	struct box_end to;
	size_t region[3];
	cl_int error =
		region_in_image(r->queue, image, origin, texels, &to, region);

	if (error || !colour)
		return error ?: CL_INVALID_VALUE;
	texel_encode(&image->image, colour, texel);
	return transfer_enqueue_fill(r, &to, region, texel,
				     image->image.texel_bytes);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image,
			  const void *colour, const size_t *origin,
			  const size_t *texels, cl_uint wait_count,
			  const cl_event *waits, cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_FILL_IMAGE, wait_count,
				   waits, event };

	return ENQUEUE(&r, fill(&r, image, colour, origin, texels));
}
