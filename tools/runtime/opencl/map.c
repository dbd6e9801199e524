// SPDX-License-Identifier: MIT
/* Mapping and unmapping buffers and images. */
#include <stdlib.h>

#include "runtime/opencl/region.h"

#define WRITING (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION)

static cl_int check_flags(cl_mem memory, cl_map_flags flags)
{
	if (flags & ~(cl_map_flags)(CL_MAP_READ | CL_MAP_WRITE) &&
	    flags != CL_MAP_WRITE_INVALIDATE_REGION)
		return CL_INVALID_VALUE;
	return memory_check_host_access(memory, flags & CL_MAP_READ,
					flags & WRITING);
}

/* The rectangle is the region's in the object's host view. */
static cl_int map(const struct request *r, const struct box_end *device,
		  struct rectangle rectangle, const size_t region[3],
		  cl_map_flags flags, void **result)
{
	cl_mem memory = device->memory;
	bool copies = !memory_is_pinned(memory);
	cl_int error = check_flags(memory, flags);
	struct mapping *mapping;
	struct box_end host;
	char *view;

	if (error)
		return error;
	view = memory_host_view(memory);
	if (region_in_host(view, rectangle, region, &host))
		return CL_MAP_FAILURE;
	mapping = calloc(1, sizeof(*mapping));
	if (!mapping)
		return CL_OUT_OF_HOST_MEMORY;
	mapping->pointer = view + (host.at.address - (uintptr_t)view);
	/* Programs that give no flag expect both. */
	if (copies && flags != CL_MAP_READ)
		mapping->write_back = transfer_box(device, &host, region);
	object_hold(memory);
	if (copies && flags != CL_MAP_WRITE_INVALIDATE_REGION)
		error = transfer_enqueue(r, &host, device, region);
	else
		error = request_enqueue_marker(r);
	if (error) {
		free(mapping);
	} else {
		LIST_INSERT_HEAD(&memory->mappings, mapping, link);
		memory->map_count++;
		*result = mapping->pointer;
	}
	object_drop(memory);
	return error;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
			 cl_map_flags flags, size_t offset, size_t bytes,
			 cl_uint wait_count, const cl_event *waits,
			 cl_event *event, cl_int *error)
{
	const struct request r = { queue,      CL_COMMAND_MAP_BUFFER,
				   wait_count, waits,
				   event,      blocks };
	const struct rectangle rectangle = AT_OFFSET(offset);
	const size_t region[] = { bytes, 1, 1 };
	struct box_end device;
	void *pointer = NULL;

	report(error,
	       ENQUEUE(&r,
		       region_in_buffer(queue, buffer, rectangle, region, &device) ?:
			       map(&r, &device, rectangle, region, flags,
				   &pointer)));
	return pointer;
}

static cl_int map_image(const struct request *r, cl_mem memory,
			cl_map_flags flags, const size_t *origin,
			const size_t *texels, size_t *row_pitch,
			size_t *slice_pitch, void **result)
{
	const struct image *image;
	struct box_end device;
	size_t region[3];
	cl_int error = region_in_image(r->queue, memory, origin, texels,
				       &device, region);

	if (error)
		return error;
	image = &memory->image;
	if (!row_pitch || (!slice_pitch && image->desc.image_slice_pitch))
		return CL_INVALID_VALUE;
	*row_pitch = image->desc.image_row_pitch;
	if (slice_pitch)
		*slice_pitch = image->desc.image_slice_pitch;
	return map(r, &device,
		   (struct rectangle){
			   (const size_t[]){ origin[0] * image->texel_bytes,
					     origin[1], origin[2] },
			   image->row_pitch,
			   image->size[2] > 1 ? image->slice_pitch : 0 },
		   region, flags, result);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocks,
			cl_map_flags flags, const size_t *origin,
			const size_t *texels, size_t *row_pitch,
			size_t *slice_pitch, cl_uint wait_count,
			const cl_event *waits, cl_event *event, cl_int *error)
{
	const struct request r = { queue,      CL_COMMAND_MAP_IMAGE,
				   wait_count, waits,
				   event,      blocks };
	void *pointer = NULL;

	report(error, ENQUEUE(&r, map_image(&r, image, flags, origin, texels,
					    row_pitch, slice_pitch, &pointer)));
	return pointer;
}

static cl_int unmap(const struct request *r, cl_mem memory, void *pointer)
{
	struct mapping *mapping;
	struct tycho_copy box;

	if (memory->context != r->queue->context)
		return CL_INVALID_CONTEXT;
	LIST_FOREACH(mapping, &memory->mappings, link)
		if (mapping->pointer == pointer)
			break;
	if (!mapping)
		return CL_INVALID_VALUE;
	box = mapping->write_back;
	LIST_REMOVE(mapping, link);
	memory->map_count--;
	free(mapping);
	if (!box.rows)
		return request_enqueue_marker(r);
	return transfer_enqueue(r, &(struct box_end){ memory, box.to },
				&(struct box_end){ NULL, box.from },
				(const size_t[]){ box.row_bytes, box.rows,
						  box.slices });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory,
			       void *pointer, cl_uint wait_count,
			       const cl_event *waits, cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_UNMAP_MEM_OBJECT,
				   wait_count, waits, event };

	return ENQUEUE(&r, object_check(&memory_type, memory) ?:
				   unmap(&r, memory, pointer));
}
