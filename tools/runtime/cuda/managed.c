// SPDX-License-Identifier: MIT
/* Prefetches and advice. They change where managed memory is, and so only speed. */
#include "runtime/cuda/managed.h"

#include "runtime/cuda/driver/driver.h"
#include "runtime/cuda/stream.h"

struct prefetch {
	struct command command;
	struct allocation memory;
	size_t offset, bytes;
	enum drm_tycho_advice advice;
};

static cudaError_t find_range(const void *pointer, size_t bytes,
			      struct region **region, size_t *offset)
{
	*region = region_at(pointer);
	if (region_type(*region) != cudaMemoryTypeManaged)
		return cudaErrorInvalidValue;
	*offset = (uintptr_t)pointer - (*region)->memory.address;
	return bytes > (*region)->bytes - *offset ? cudaErrorInvalidValue :
						    cudaSuccess;
}

static cudaError_t check_processor(int device)
{
	return device && device != cudaCpuDeviceId ? cudaErrorInvalidDevice :
						     cudaSuccess;
}

/* Pages for which there is no room stay where they are, and fault later. */
static void move_pages(struct command *command, int failure)
{
	const struct prefetch *p = (struct prefetch *)command;

	if (!failure && p->bytes)
		pool_advise(&p->memory, p->offset, p->bytes, p->advice);
}

static cudaError_t prefetch(const void *pointer, size_t bytes, int device,
			    cudaStream_t stream)
{
	static const struct command_type type = { .perform = move_pages };
	struct region *region;
	struct prefetch *p;
	size_t offset;

	if (find_range(pointer, bytes, &region, &offset))
		return cudaErrorInvalidValue;
	p = command_new(&context->queues, &type, sizeof(*p));
	if (!p)
		return cudaErrorMemoryAllocation;
	*p = (struct prefetch){ p->command, region->memory, offset, bytes,
				device ? DRM_TYCHO_ADVICE_MOVE_TO_SYSTEM :
					 DRM_TYCHO_ADVICE_MOVE_TO_DEVICE };
	return stream_add(stream, &p->command);
}

cudaError_t cudaMemPrefetchAsync(const void *pointer, size_t bytes, int device,
				 cudaStream_t stream)
{
	return LOCKED(check_processor(device) ?:
			      prefetch(pointer, bytes, device, stream));
}

static cudaError_t advise(const void *pointer, size_t bytes,
			  enum drm_tycho_advice advice)
{
	struct region *region;
	size_t offset;

	if (!bytes || find_range(pointer, bytes, &region, &offset))
		return cudaErrorInvalidValue;
	region->has_advice = true;
	return cuda_from_errno(
		pool_advise(&region->memory, offset, bytes, advice));
}

/* The CPU reaches a page on the card without moving it only if it belongs there. */
static cudaError_t advise_access(const void *pointer, size_t bytes, int device,
				 bool set)
{
	if (device)
		return advise(pointer, bytes,
			      set ? DRM_TYCHO_ADVICE_PREFER_DEVICE :
				    DRM_TYCHO_ADVICE_PREFER_NEITHER);
	return advise(pointer, bytes,
		      set ? DRM_TYCHO_ADVICE_KEEP_MAPPED :
			    DRM_TYCHO_ADVICE_DO_NOT_KEEP_MAPPED);
}

static cudaError_t follow(const void *pointer, size_t bytes,
			  enum cudaMemoryAdvise advice, int device)
{
	switch (advice) {
	case cudaMemAdviseSetReadMostly:
		/* One copy, on the card, which neither side's reads move. */
		return advise(pointer, bytes, DRM_TYCHO_ADVICE_PREFER_DEVICE);
	case cudaMemAdviseUnsetReadMostly:
	case cudaMemAdviseUnsetPreferredLocation:
		return advise(pointer, bytes, DRM_TYCHO_ADVICE_PREFER_NEITHER);
	case cudaMemAdviseSetPreferredLocation:
		return check_processor(device) ?:
			       advise(pointer, bytes,
				      device ? DRM_TYCHO_ADVICE_PREFER_SYSTEM :
					       DRM_TYCHO_ADVICE_PREFER_DEVICE);
	case cudaMemAdviseSetAccessedBy:
	case cudaMemAdviseUnsetAccessedBy:
		return check_processor(device) ?:
						 advise_access(
							 pointer, bytes, device,
							 advice == cudaMemAdviseSetAccessedBy);
	default:
		return cudaErrorInvalidValue;
	}
}

cudaError_t cudaMemAdvise(const void *pointer, size_t bytes,
			  enum cudaMemoryAdvise advice, int device)
{
	return LOCKED(follow(pointer, bytes, advice, device));
}

void managed_forget_advice(const struct region *region)
{
	pool_advise(&region->memory, 0, region->bytes,
		    DRM_TYCHO_ADVICE_PREFER_NEITHER);
	pool_advise(&region->memory, 0, region->bytes,
		    DRM_TYCHO_ADVICE_DO_NOT_KEEP_MAPPED);
}

/* The CPU may touch managed memory beside any kernel, so this is only checked. */
cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void *pointer,
				     size_t bytes, unsigned int flags)
{
	struct region *region;
	size_t offset;

	if (flags != cudaMemAttachGlobal && flags != cudaMemAttachHost &&
	    flags != cudaMemAttachSingle)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(find_range(pointer, bytes, &region, &offset) ?:
			      stream_enter(&stream));
}

CUresult cuMemPrefetchAsync(CUdeviceptr pointer, size_t bytes, CUdevice device,
			    CUstream stream)
{
	return DRIVER(cudaMemPrefetchAsync(gpu_pointer(pointer), bytes, device,
					   stream));
}

CUresult cuMemAdvise(CUdeviceptr pointer, size_t bytes, CUmem_advise advice,
		     CUdevice device)
{
	return DRIVER(cudaMemAdvise(gpu_pointer(pointer), bytes,
				    (enum cudaMemoryAdvise)advice, device));
}
