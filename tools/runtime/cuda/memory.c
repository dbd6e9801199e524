// SPDX-License-Identifier: MIT
/* The runtime API's calls that allocate, register and describe memory. */
#include <errno.h>

#include "runtime/cuda/graph/capture.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/region.h"
#include "runtime/cuda/stream.h"

#define HOST_FLAGS                                     \
	(cudaHostAllocPortable | cudaHostAllocMapped | \
	 cudaHostAllocWriteCombined)
#define REGISTER_FLAGS                                       \
	(cudaHostRegisterPortable | cudaHostRegisterMapped | \
	 cudaHostRegisterReadOnly)

static cudaError_t allocate(void **pointer, size_t bytes, enum region_kind kind,
			    unsigned int flags)
{
	struct region *region;
	cudaError_t error;

	if (!pointer)
		return cudaErrorInvalidValue;
	*pointer = NULL;
	if (!bytes)
		return cudaSuccess;
	error = capture_check_unsafe() ?: region_allocate(bytes, kind, &region);
	if (error)
		return error;
	region->flags = flags;
	*pointer = region_start(region);
	return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
	return LOCKED(allocate(pointer, bytes, REGION_DEVICE, 0));
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width,
			    size_t height)
{
	size_t bytes;

	if (!pitch || width > INT_MAX)
		return cuda_result(cudaErrorInvalidValue);
	*pitch = (width + MEMORY_ALIGN - 1) / MEMORY_ALIGN * MEMORY_ALIGN;
	if (__builtin_mul_overflow(*pitch, height, &bytes))
		bytes = SIZE_MAX;
	return cudaMalloc(pointer, bytes);
}

cudaError_t cudaMalloc3D(struct cudaPitchedPtr *pointer,
			 struct cudaExtent extent)
{
	size_t rows;

	if (!pointer ||
	    __builtin_mul_overflow(extent.height, extent.depth, &rows))
		return cuda_result(cudaErrorInvalidValue);
	pointer->xsize = extent.width;
	pointer->ysize = extent.height;
	return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width,
			       rows);
}

cudaError_t cudaMallocManaged(void **pointer, size_t bytes, unsigned int flags)
{
	if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(allocate(pointer, bytes, REGION_MANAGED, 0));
}

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned int flags)
{
	if (flags & ~HOST_FLAGS)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(allocate(pointer, bytes, REGION_HOST, flags));
}

cudaError_t cudaMallocHost(void **pointer, size_t bytes)
{
	return cudaHostAlloc(pointer, bytes, cudaHostAllocDefault);
}

static cudaError_t free_device_memory(void *pointer)
{
	if (memory_pools_own(pointer))
		return capture_check_unsafe()	  ?:
			       streams_wait_all() ?:
			       memory_pools_free(pointer, NULL);
	if (region_starting_at(pointer, REGION_MANAGED))
		return region_free(pointer, REGION_MANAGED);
	return pointer ? region_free(pointer, REGION_DEVICE) : cudaSuccess;
}

cudaError_t cudaFree(void *pointer)
{
	return LOCKED(free_device_memory(pointer));
}

cudaError_t cudaFreeHost(void *pointer)
{
	return LOCKED(pointer ? region_free(pointer, REGION_HOST) :
				cudaSuccess);
}

static cudaError_t pin(struct region *host)
{
	const struct gpu_buffer_options options = {
		.flags = host->flags & cudaHostRegisterReadOnly ?
				 GPU_BUFFER_READ_ONLY :
				 0,
	};
	int error = gpu_buffer_wrap(runtime.device, host->memory.cpu,
				    host->bytes, &options, &host->pinned);
	struct region alias = *host;

	if (error == -EFAULT)
		return cuda_explain(cudaErrorInvalidValue, "%s", gpu_error());
	if (error)
		return cuda_from_errno(error);
	alias.kind = REGION_REGISTERED_ALIAS;
	alias.memory.address = gpu_buffer_address(host->pinned);
	if (!region_add(&alias))
		return cudaSuccess;
	gpu_buffer_destroy(host->pinned);
	return cudaErrorMemoryAllocation;
}

static cudaError_t register_memory(void *pointer, size_t bytes,
				   unsigned int flags)
{
	const struct region host = { { (uintptr_t)pointer, pointer },
				     bytes,
				     REGION_REGISTERED,
				     flags,
				     context };
	cudaError_t error = region_add(&host);

	if (error)
		return error;
	error = pin(region_at(pointer));
	if (error)
		region_remove(region_at(pointer));
	return error;
}

cudaError_t cudaHostRegister(void *pointer, size_t bytes, unsigned int flags)
{
	if (!pointer || !bytes || bytes > UINTPTR_MAX - (uintptr_t)pointer ||
	    flags & ~REGISTER_FLAGS)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(capture_check_unsafe() ?:
			      register_memory(pointer, bytes, flags));
}

cudaError_t cudaHostUnregister(void *pointer)
{
	return LOCKED(region_starting_at(pointer, REGION_REGISTERED) ?
			      region_free(pointer, REGION_REGISTERED) :
			      cudaErrorHostMemoryNotRegistered);
}

static cudaError_t describe_host(void *host, void **device, unsigned int *flags)
{
	const struct region *region = region_at(host);

	if (!region || !device || !flags ||
	    (region->kind != REGION_HOST && region->kind != REGION_REGISTERED))
		return cudaErrorInvalidValue;
	*device = gpu_pointer(region_gpu_address(region, host));
	/* With unified addressing, all pinned memory is mapped. */
	*flags = region->flags | cudaHostAllocMapped;
	return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host,
				     unsigned int flags)
{
	return LOCKED(flags ? cudaErrorInvalidValue :
			      describe_host(host, device, &flags));
}

cudaError_t cudaHostGetFlags(unsigned int *flags, void *host)
{
	return LOCKED(describe_host(host, &host, flags));
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total)
{
	cudaError_t error = cuda_enter();

	if (!error && available)
		error = cuda_from_errno(pool_available(available));
	if (!error && total)
		*total = (size_t)runtime.card.memory_mib << 20;
	return cuda_leave(error);
}

static cudaError_t describe_pointer(struct cudaPointerAttributes *a,
				    void *pointer)
{
	const struct region *region = region_at(pointer);

	if (!a)
		return cudaErrorInvalidValue;
	*a = (struct cudaPointerAttributes){ .hostPointer = pointer };
	if (!region)
		return cudaSuccess;
	a->type = region_type(region);
	a->isManaged = a->type == cudaMemoryTypeManaged;
	a->memoryType = a->isManaged ? cudaMemoryTypeDevice : a->type;
	a->devicePointer = gpu_pointer(region_gpu_address(region, pointer));
	a->hostPointer = a->type == cudaMemoryTypeDevice ?
				 NULL :
				 region->memory.cpu + ((uintptr_t)pointer -
						       region->memory.address);
	return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes,
				     const void *pointer)
{
	return LOCKED(describe_pointer(attributes, (void *)pointer));
}
