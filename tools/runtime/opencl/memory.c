// SPDX-License-Identifier: MIT
#include "runtime/opencl/memory.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/opencl/query.h"
#include "runtime/opencl/schedule.h"

#define KERNEL_FLAGS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_FLAGS \
	(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define POINTER_FLAGS \
	(CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

static LIST_HEAD(, _cl_mem) pinned;

static void destroy(void *handle)
{
	cl_mem memory = handle;

	for (struct mapping *m = LIST_FIRST(&memory->mappings), *next; m;
	     m = next) {
		next = LIST_NEXT(m, link);
		free(m);
	}
	if (memory->storage.slab) {
		if (memory_is_pinned(memory))
			LIST_REMOVE(memory, pinned_link);
		gpu_check_note(runtime.device, GPU_CHECK_RELEASE,
			       memory->storage.address, 0);
		pool_free(&memory->storage);
	}
	if (memory->image.descriptor.slab)
		pool_free(&memory->image.descriptor);
	free(memory->shadow);
	object_drop(memory->parent);
	object_drop(memory->context);
}

struct object_type memory_type = { sizeof(struct _cl_mem),
				   CL_INVALID_MEM_OBJECT, destroy };

static bool are_flags_valid(cl_mem_flags flags)
{
	return !(flags &
		 ~(cl_mem_flags)(KERNEL_FLAGS | HOST_FLAGS | POINTER_FLAGS)) &&
	       __builtin_popcount(flags & KERNEL_FLAGS) <= 1 &&
	       __builtin_popcount(flags & HOST_FLAGS) <= 1 &&
	       (!(flags & CL_MEM_USE_HOST_PTR) ||
		(flags & POINTER_FLAGS) == CL_MEM_USE_HOST_PTR);
}

cl_int memory_check_flags(cl_mem_flags flags, const void *host)
{
	if (!are_flags_valid(flags))
		return CL_INVALID_VALUE;
	return !host != !(flags &
			  (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) ?
		       CL_INVALID_HOST_PTR :
		       CL_SUCCESS;
}

cl_int memory_inherit_flags(cl_mem parent, cl_mem_flags *flags)
{
	cl_mem_flags kernel = *flags & KERNEL_FLAGS, host = *flags & HOST_FLAGS;
	cl_mem_flags kernel_limit = parent->flags &
				    (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
	cl_mem_flags host_limit = parent->flags & HOST_FLAGS;

	if (!are_flags_valid(*flags) || *flags & POINTER_FLAGS ||
	    (kernel && kernel_limit && kernel != kernel_limit) ||
	    (host && host_limit && host != host_limit &&
	     host != CL_MEM_HOST_NO_ACCESS))
		return CL_INVALID_VALUE;
	*flags = (kernel ?: parent->flags & KERNEL_FLAGS) |
		 (host ?: host_limit) | (parent->flags & POINTER_FLAGS);
	return CL_SUCCESS;
}

cl_int memory_check_properties(const cl_mem_properties *properties)
{
	return properties && *properties ? CL_INVALID_PROPERTY : CL_SUCCESS;
}

cl_mem memory_new(cl_context context, cl_mem_object_type type,
		  cl_mem_flags flags, size_t bytes)
{
	cl_mem memory = object_new(&memory_type);

	if (!memory)
		return NULL;
	memory->context = object_hold(context);
	memory->type = type;
	memory->flags = flags;
	memory->bytes = bytes;
	return memory;
}

cl_int memory_allocate(cl_mem memory, void *host)
{
	enum memory_kind kind = memory_is_pinned(memory) ? MEMORY_SYSTEM :
							   MEMORY_DEVICE;

	/* Commands may still be keeping objects that the program has released. */
	schedule_advance(memory->context);
	while (pool_allocate(memory->bytes, kind, &memory->storage))
		if (!schedule_wait_for_released(&memory_type))
			return CL_MEM_OBJECT_ALLOCATION_FAILURE;
	gpu_check_note(runtime.device, GPU_CHECK_CLAIM, memory->storage.address,
		       0);
	if (memory_is_pinned(memory))
		LIST_INSERT_HEAD(&pinned, memory, pinned_link);
	else if (!host)
		gpu_check_note(runtime.device, GPU_CHECK_UNSET,
			       memory->storage.address, 0);
	if (memory->flags & CL_MEM_USE_HOST_PTR)
		memory->host_pointer = host;
	return CL_SUCCESS;
}

void memory_borrow(cl_mem memory, cl_mem parent, size_t offset)
{
	memory->parent = object_hold(parent);
	memory->offset = offset;
	memory->storage = (struct allocation){ parent->storage.address + offset,
					       parent->storage.cpu + offset };
	if (parent->host_pointer)
		memory->host_pointer = parent->host_pointer + offset;
}

cl_int memory_check(cl_mem memory, cl_context context, bool as_image)
{
	if (object_check(&memory_type, memory))
		return CL_INVALID_MEM_OBJECT;
	if (memory->context != context)
		return CL_INVALID_CONTEXT;
	return (memory->type != CL_MEM_OBJECT_BUFFER) == as_image ?
		       CL_SUCCESS :
		       CL_INVALID_MEM_OBJECT;
}

cl_int memory_check_host_access(cl_mem memory, bool reads, bool writes)
{
	cl_mem_flags refusing = CL_MEM_HOST_NO_ACCESS |
				(reads ? CL_MEM_HOST_WRITE_ONLY : 0) |
				(writes ? CL_MEM_HOST_READ_ONLY : 0);

	return memory->flags & refusing ? CL_INVALID_OPERATION : CL_SUCCESS;
}

char *memory_host_view(cl_mem memory)
{
	size_t offset = 0;
	void *shadow;

	if (memory_is_pinned(memory))
		return memory->storage.cpu;
	if (memory->host_pointer)
		return memory->host_pointer;
	for (; memory->parent; memory = memory->parent)
		offset += memory->offset;
	if (!memory->shadow &&
	    !posix_memalign(&shadow, DEVICE_ALIGN_BYTES, memory->bytes))
		memory->shadow = shadow;
	return memory->shadow ? memory->shadow + offset : NULL;
}

cl_mem memory_find_pinned(uint64_t address, uint64_t bytes)
{
	cl_mem memory;

	LIST_FOREACH(memory, &pinned, pinned_link)
		if (bytes <= memory->bytes &&
		    address - (uintptr_t)memory->storage.cpu <=
			    memory->bytes - bytes)
			return memory;
	return NULL;
}

static cl_int create_buffer(cl_context context,
			    const cl_mem_properties *properties,
			    cl_mem_flags flags, size_t bytes, void *host,
			    cl_mem *result)
{
	cl_int error = memory_check_properties(properties) ?:
			       memory_check_flags(flags, host);
	cl_mem buffer;

	if (error || !bytes || bytes > device_max_allocation_bytes())
		return error ?: CL_INVALID_BUFFER_SIZE;
	buffer = memory_new(context, CL_MEM_OBJECT_BUFFER,
			    flags ?: CL_MEM_READ_WRITE, bytes);
	if (!buffer)
		return CL_OUT_OF_HOST_MEMORY;
	buffer->has_properties = properties;
	error = memory_allocate(buffer, host);
	if (error)
		return object_abandon(buffer, error);
	if (host)
		memcpy(buffer->storage.cpu, host, bytes);
	*result = buffer;
	return CL_SUCCESS;
}

cl_mem clCreateBufferWithProperties(cl_context context,
				    const cl_mem_properties *properties,
				    cl_mem_flags flags, size_t bytes,
				    void *host, cl_int *error)
{
	cl_mem buffer = NULL;

	report(error, LOCKED(object_check(&context_type, context) ?:
				     create_buffer(context, properties, flags,
						   bytes, host, &buffer)));
	return buffer;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes,
		      void *host, cl_int *error)
{
	return clCreateBufferWithProperties(context, NULL, flags, bytes, host,
					    error);
}

static cl_int create_sub_buffer(cl_mem parent, cl_mem_flags flags,
				cl_buffer_create_type type,
				const cl_buffer_region *region, cl_mem *result)
{
	if (parent->type != CL_MEM_OBJECT_BUFFER || parent->parent)
		return CL_INVALID_MEM_OBJECT;
	if (memory_inherit_flags(parent, &flags) ||
	    type != CL_BUFFER_CREATE_TYPE_REGION || !region)
		return CL_INVALID_VALUE;
	if (!region->size)
		return CL_INVALID_BUFFER_SIZE;
	if (region->size > parent->bytes ||
	    region->origin > parent->bytes - region->size)
		return CL_INVALID_VALUE;
	if (region->origin % DEVICE_ALIGN_BYTES)
		return CL_MISALIGNED_SUB_BUFFER_OFFSET;
	*result = memory_new(parent->context, CL_MEM_OBJECT_BUFFER, flags,
			     region->size);
	if (!*result)
		return CL_OUT_OF_HOST_MEMORY;
	memory_borrow(*result, parent, region->origin);
	return CL_SUCCESS;
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags,
			 cl_buffer_create_type type, const void *region,
			 cl_int *error)
{
	cl_mem buffer = NULL;

	report(error, LOCKED(object_check(&memory_type, parent) ?:
				     create_sub_buffer(parent, flags, type,
						       region, &buffer)));
	return buffer;
}

cl_int clRetainMemObject(cl_mem memory)
{
	return LOCKED(object_retain(&memory_type, memory));
}

cl_int clReleaseMemObject(cl_mem memory)
{
	return LOCKED(object_release(&memory_type, memory));
}

static cl_int add_destructor(cl_mem memory, const struct callback *callback)
{
	if (!callback->on_memory)
		return CL_INVALID_VALUE;
	if (object_add_destructor(memory, callback))
		return CL_OUT_OF_HOST_MEMORY;
	schedule_watch(memory->context);
	return CL_SUCCESS;
}

cl_int clSetMemObjectDestructorCallback(cl_mem memory,
					void (*notify)(cl_mem, void *),
					void *data)
{
	const struct callback callback = { .on_memory = notify,
					   .data = data,
					   .subject = memory };

	return LOCKED(object_check(&memory_type, memory) ?:
			      add_destructor(memory, &callback));
}

static cl_int get_info(cl_mem memory, cl_mem_info name, struct query q)
{
	switch (name) {
	case CL_MEM_TYPE:
		return answer_uint(q, memory->type);
	case CL_MEM_FLAGS:
		return answer_ulong(q, memory->flags);
	case CL_MEM_SIZE:
		return answer_size(q, memory->bytes);
	case CL_MEM_HOST_PTR:
		return answer_pointer(q, memory->host_pointer);
	case CL_MEM_MAP_COUNT:
		return answer_uint(q, memory->map_count);
	case CL_MEM_REFERENCE_COUNT:
		return answer_uint(q, memory->object.references);
	case CL_MEM_CONTEXT:
		return answer_pointer(q, memory->context);
	case CL_MEM_ASSOCIATED_MEMOBJECT:
		return answer_pointer(q, memory->parent);
	case CL_MEM_OFFSET:
		return answer_size(q, memory->offset);
	case CL_MEM_USES_SVM_POINTER:
		return answer_uint(q, CL_FALSE);
	case CL_MEM_PROPERTIES:
		return memory->has_properties ? answer_ulong(q, 0) :
						answer(q, NULL, 0);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t room,
			  void *value, size_t *bytes)
{
	return LOCKED(object_check(&memory_type, memory) ?:
			      get_info(memory, name,
				       (struct query){ room, value, bytes }));
}
