// SPDX-License-Identifier: MIT
/* Reading, writing, copying, filling and migrating buffers. */
#include "runtime/opencl/region.h"

/* OpenCL 1.2 refused a copy of no bytes. Now only a rectangle must have some. */
static bool is_empty(const struct request *r, const size_t *region)
{
	return (r->type == CL_COMMAND_READ_BUFFER ||
		r->type == CL_COMMAND_WRITE_BUFFER ||
		r->type == CL_COMMAND_COPY_BUFFER) &&
	       !region[0];
}

static cl_int locate(const struct request *r, cl_mem buffer,
		     struct rectangle rectangle, const size_t *region,
		     struct box_end *end)
{
	if (!is_empty(r, region))
		return region_in_buffer(r->queue, buffer, rectangle, region,
					end);
	return memory_check(buffer, r->queue->context, false) ?:
		       rectangle.origin[0] > buffer->bytes ? CL_INVALID_VALUE :
							     CL_SUCCESS;
}

static cl_int exchange(const struct request *r, bool writes, cl_mem buffer,
		       struct rectangle inside, const void *pointer,
		       struct rectangle outside, const size_t *region)
{
	struct box_end device, host;
	cl_int error = locate(r, buffer, inside, region, &device);

	error = error ?: memory_check_host_access(buffer, !writes, writes);
	if (!error && is_empty(r, region))
		return pointer ? request_enqueue_marker(r) : CL_INVALID_VALUE;
	error = error ?: region_in_host(pointer, outside, region, &host);
	return error ?:
		       transfer_enqueue(r, writes ? &device : &host,
					writes ? &host : &device, region);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer,
			   cl_bool blocks, size_t offset, size_t bytes,
			   void *pointer, cl_uint wait_count,
			   const cl_event *waits, cl_event *event)
{
	const struct request r = { queue,      CL_COMMAND_READ_BUFFER,
				   wait_count, waits,
				   event,      blocks };
	const size_t region[] = { bytes, 1, 1 };

	return ENQUEUE(&r, exchange(&r, false, buffer, AT_OFFSET(offset),
				    pointer, AT_OFFSET(0), region));
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer,
			    cl_bool blocks, size_t offset, size_t bytes,
			    const void *pointer, cl_uint wait_count,
			    const cl_event *waits, cl_event *event)
{
	const struct request r = { queue,      CL_COMMAND_WRITE_BUFFER,
				   wait_count, waits,
				   event,      blocks };
	const size_t region[] = { bytes, 1, 1 };

	return ENQUEUE(&r, exchange(&r, true, buffer, AT_OFFSET(offset),
				    pointer, AT_OFFSET(0), region));
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer,
			       cl_bool blocks, const size_t *origin,
			       const size_t *host_origin, const size_t *region,
			       size_t row_pitch, size_t slice_pitch,
			       size_t host_row_pitch, size_t host_slice_pitch,
			       void *pointer, cl_uint wait_count,
			       const cl_event *waits, cl_event *event)
{
	const struct request r = { queue,      CL_COMMAND_READ_BUFFER_RECT,
				   wait_count, waits,
				   event,      blocks };
	const struct rectangle inside = { origin, row_pitch, slice_pitch };
	const struct rectangle outside = { host_origin, host_row_pitch,
					   host_slice_pitch };

	return ENQUEUE(&r, exchange(&r, false, buffer, inside, pointer, outside,
				    region));
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer,
				cl_bool blocks, const size_t *origin,
				const size_t *host_origin, const size_t *region,
				size_t row_pitch, size_t slice_pitch,
				size_t host_row_pitch, size_t host_slice_pitch,
				const void *pointer, cl_uint wait_count,
				const cl_event *waits, cl_event *event)
{
	const struct request r = { queue,      CL_COMMAND_WRITE_BUFFER_RECT,
				   wait_count, waits,
				   event,      blocks };
	const struct rectangle inside = { origin, row_pitch, slice_pitch };
	const struct rectangle outside = { host_origin, host_row_pitch,
					   host_slice_pitch };

	return ENQUEUE(&r, exchange(&r, true, buffer, inside, pointer, outside,
				    region));
}

static cl_int copy(const struct request *r, cl_mem source,
		   struct rectangle read, cl_mem target,
		   struct rectangle written, const size_t *region)
{
	struct box_end from, to;
	cl_int error = memory_check(target, r->queue->context, false);

	error = error ?: locate(r, source, read, region, &from);
	error = error ?: locate(r, target, written, region, &to);
	if (!error && is_empty(r, region))
		return request_enqueue_marker(r);
	if (!error && source == target &&
	    from.at.row_pitch != to.at.row_pitch &&
	    from.at.slice_pitch != to.at.slice_pitch)
		return CL_INVALID_VALUE;
	return error ?: transfer_enqueue(r, &to, &from, region);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target,
			   size_t source_offset, size_t target_offset,
			   size_t bytes, cl_uint wait_count,
			   const cl_event *waits, cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_COPY_BUFFER, wait_count,
				   waits, event };
	const size_t region[] = { bytes, 1, 1 };

	return ENQUEUE(&r, copy(&r, source, AT_OFFSET(source_offset), target,
				AT_OFFSET(target_offset), region));
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source,
			       cl_mem target, const size_t *source_origin,
			       const size_t *target_origin,
			       const size_t *region, size_t source_row_pitch,
			       size_t source_slice_pitch,
			       size_t target_row_pitch,
			       size_t target_slice_pitch, cl_uint wait_count,
			       const cl_event *waits, cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_COPY_BUFFER_RECT,
				   wait_count, waits, event };
	const struct rectangle read = { source_origin, source_row_pitch,
					source_slice_pitch };
	const struct rectangle written = { target_origin, target_row_pitch,
					   target_slice_pitch };

	return ENQUEUE(&r, copy(&r, source, read, target, written, region));
}

static cl_int fill(const struct request *r, cl_mem buffer, const void *pattern,
		   size_t pattern_bytes, size_t offset, size_t bytes)
{
	const size_t region[] = { bytes, 1, 1 };
	cl_int error = memory_check(buffer, r->queue->context, false);
	struct box_end to;

	if (error)
		return error;
	if (!pattern || __builtin_popcountl(pattern_bytes) != 1 ||
	    pattern_bytes > DEVICE_ALIGN_BYTES ||
	    (offset | bytes) % pattern_bytes)
		return CL_INVALID_VALUE;
	if (!bytes && offset <= buffer->bytes)
		return request_enqueue_marker(r);
	return region_in_buffer(r->queue, buffer, AT_OFFSET(offset), region, &to) ?:
		       transfer_enqueue_fill(r, &to, region, pattern,
					     pattern_bytes);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer,
			   const void *pattern, size_t pattern_bytes,
			   size_t offset, size_t bytes, cl_uint wait_count,
			   const cl_event *waits, cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_FILL_BUFFER, wait_count,
				   waits, event };

	return ENQUEUE(&r,
		       fill(&r, buffer, pattern, pattern_bytes, offset, bytes));
}

/* All devices share the card's memory, and the driver alone says what is evicted. */
static cl_int migrate(const struct request *r, cl_uint count,
		      const cl_mem *objects, cl_mem_migration_flags flags)
{
	if (!count || !objects ||
	    flags & ~(cl_mem_migration_flags)(CL_MIGRATE_MEM_OBJECT_HOST |
					      CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED))
		return CL_INVALID_VALUE;
	for (cl_uint n = 0; n < count; n++) {
		if (object_check(&memory_type, objects[n]))
			return CL_INVALID_MEM_OBJECT;
		if (objects[n]->context != r->queue->context)
			return CL_INVALID_CONTEXT;
	}
	return request_enqueue_marker(r);
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count,
				  const cl_mem *objects,
				  cl_mem_migration_flags flags,
				  cl_uint wait_count, const cl_event *waits,
				  cl_event *event)
{
	const struct request r = { queue, CL_COMMAND_MIGRATE_MEM_OBJECTS,
				   wait_count, waits, event };

	return ENQUEUE(&r, migrate(&r, count, objects, flags));
}
