// SPDX-License-Identifier: MIT
/* The runtime API's calls for memory pools. */
#include "runtime/cuda/graph/capture.h"
#include "runtime/cuda/ipc/handle.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/region.h"
#include "runtime/cuda/stream.h"

static cudaError_t get_default(cudaMemPool_t *pool, int device)
{
	cudaError_t error = cudaSuccess;

	if (device || !pool)
		return device ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
	if (!context->default_pool)
		error = memory_pool_create(&context->default_pool, -1);
	*pool = context->default_pool;
	return error;
}

static cudaError_t get_chosen(cudaMemPool_t *pool, int device)
{
	cudaError_t error = get_default(pool, device);

	if (!error && context->chosen_pool)
		*pool = context->chosen_pool;
	return error;
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *pool, int device)
{
	return LOCKED(get_default(pool, device));
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *pool, int device)
{
	return LOCKED(get_chosen(pool, device));
}

static cudaError_t choose(int device, cudaMemPool_t pool)
{
	if (device)
		return cudaErrorInvalidDevice;
	if (memory_pool_check(pool) || pool->is_imported ||
	    pool->context != context)
		return cudaErrorInvalidValue;
	context->chosen_pool = pool;
	return cudaSuccess;
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool)
{
	return LOCKED(choose(device, pool));
}

/* With no pool, it takes the context's. */
static cudaError_t allocate(void **pointer, size_t bytes, cudaMemPool_t pool,
			    cudaStream_t stream)
{
	cudaError_t error;

	if (!pointer || (pool && pool->is_imported))
		return cudaErrorInvalidValue;
	*pointer = NULL;
	if (is_capturing(&stream))
		return bytes ? capture_allocate(stream, bytes, pointer) :
			       cudaSuccess;
	error = stream_enter(&stream);
	if (!error && !pool)
		error = get_chosen(&pool, 0);
	if (error || !bytes)
		return error;
	return memory_pool_allocate(pool, bytes, stream, pointer);
}

cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t stream)
{
	return LOCKED(allocate(pointer, bytes, NULL, stream));
}

cudaError_t cudaMallocFromPoolAsync(void **pointer, size_t bytes,
				    cudaMemPool_t pool, cudaStream_t stream)
{
	return LOCKED(memory_pool_check(pool) ?:
			      allocate(pointer, bytes, pool, stream));
}

/* The memory is given back later, but it is a bug to use it from here on. */
static void note_free(void *pointer)
{
	gpu_check_note(runtime.device, GPU_CHECK_FREE, (uintptr_t)pointer, 0);
}

static cudaError_t free_in_stream(void *pointer, cudaStream_t stream)
{
	struct region *plain = region_starting_at(pointer, REGION_DEVICE);
	cudaError_t error;

	if (is_capturing(&stream))
		return pointer ? capture_free(stream, pointer) : cudaSuccess;
	error = stream_enter(&stream);
	if (error || !pointer)
		return error;
	if (gpu_check_is_wanted(runtime.device) &&
	    (plain || region_starting_at(pointer, REGION_POOLED)))
		error = stream_call(stream, note_free, pointer);
	if (error || !plain)
		return error ?: memory_pools_free(pointer, stream);
	region_retire(plain);
	return cudaSuccess;
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream)
{
	return LOCKED(free_in_stream(pointer, stream));
}

static cudaError_t check_location(const struct cudaMemLocation *location)
{
	if (!location || location->type != cudaMemLocationTypeDevice)
		return cudaErrorInvalidValue;
	return location->id ? cudaErrorInvalidDevice : cudaSuccess;
}

cudaError_t memory_pool_check_properties(const struct cudaMemPoolProps *p)
{
	if (!p || p->allocType != cudaMemAllocationTypePinned ||
	    p->win32SecurityAttributes || check_location(&p->location))
		return cudaErrorInvalidValue;
	return p->handleTypes & ~cudaMemHandleTypePosixFileDescriptor ?
		       cudaErrorNotSupported :
		       cudaSuccess;
}

static cudaError_t create(cudaMemPool_t *pool, const struct cudaMemPoolProps *p)
{
	cudaError_t error = memory_pool_check_properties(p);
	int fd = -1;

	if (error || !pool)
		return error ?: cudaErrorInvalidValue;
	if (p->handleTypes)
		error = ipc_create_file(IPC_POOL, 0, &fd);
	return error ?: memory_pool_create(pool, fd);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t *pool,
			      const struct cudaMemPoolProps *properties)
{
	return LOCKED(create(pool, properties));
}

static cudaError_t destroy(cudaMemPool_t pool)
{
	if (pool == pool->context->default_pool)
		return cudaErrorInvalidValue;
	if (pool == pool->context->chosen_pool)
		pool->context->chosen_pool = NULL;
	pool->is_destroyed = true;
	return memory_pools_settle();
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
	return LOCKED(memory_pool_check(pool) ?: destroy(pool));
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t kept_bytes)
{
	cudaError_t error = cuda_enter() ?: memory_pool_check(pool);

	if (!error)
		memory_pool_trim(pool, kept_bytes);
	return cuda_leave(error);
}

/* These attributes are ints, and the others have 64 bits. */
static int *find_policy(cudaMemPool_t pool, enum cudaMemPoolAttr attribute)
{
	switch (attribute) {
	case cudaMemPoolReuseFollowEventDependencies:
		return &pool->follows_events;
	case cudaMemPoolReuseAllowOpportunistic:
		return &pool->is_opportunistic;
	case cudaMemPoolReuseAllowInternalDependencies:
		return &pool->adds_dependencies;
	default:
		return NULL;
	}
}

static const uint64_t *find_amount(cudaMemPool_t pool,
				   enum cudaMemPoolAttr attribute)
{
	switch (attribute) {
	case cudaMemPoolAttrReleaseThreshold:
		return &pool->release_threshold;
	case cudaMemPoolAttrReservedMemCurrent:
		return &pool->reserved.bytes;
	case cudaMemPoolAttrReservedMemHigh:
		return &pool->reserved.high_bytes;
	case cudaMemPoolAttrUsedMemCurrent:
		return &pool->used.bytes;
	case cudaMemPoolAttrUsedMemHigh:
		return &pool->used.high_bytes;
	default:
		return NULL;
	}
}

static cudaError_t get_attribute(cudaMemPool_t pool,
				 enum cudaMemPoolAttr attribute, void *value)
{
	const int *policy = find_policy(pool, attribute);
	const uint64_t *amount = find_amount(pool, attribute);

	if (value && policy)
		*(int *)value = *policy;
	else if (value && amount)
		*(uint64_t *)value = *amount;
	else
		return cudaErrorInvalidValue;
	return cudaSuccess;
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool,
				    enum cudaMemPoolAttr attribute, void *value)
{
	return LOCKED(memory_pool_check(pool) ?:
			      get_attribute(pool, attribute, value));
}

static cudaError_t set_attribute(cudaMemPool_t pool,
				 enum cudaMemPoolAttr attribute, void *value)
{
	int *policy = find_policy(pool, attribute);

	if (!value)
		return cudaErrorInvalidValue;
	if (attribute == cudaMemPoolAttrReservedMemHigh)
		return gauge_reset(&pool->reserved, value);
	if (attribute == cudaMemPoolAttrUsedMemHigh)
		return gauge_reset(&pool->used, value);
	if (attribute == cudaMemPoolAttrReleaseThreshold)
		pool->release_threshold = *(uint64_t *)value;
	else if (policy)
		*policy = !!*(int *)value;
	else
		return cudaErrorInvalidValue;
	return cudaSuccess;
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool,
				    enum cudaMemPoolAttr attribute, void *value)
{
	return LOCKED(memory_pool_check(pool) ?:
			      set_attribute(pool, attribute, value));
}

/* There is only the device that holds the memory, which cannot give up its access. */
cudaError_t memory_pool_check_accesses(const struct cudaMemAccessDesc *accesses,
				       size_t count)
{
	cudaError_t error = count && !accesses ? cudaErrorInvalidValue :
						 cudaSuccess;

	for (size_t n = 0; n < count && !error; n++)
		error = accesses[n].flags == cudaMemAccessFlagsProtReadWrite ?
				check_location(&accesses[n].location) :
				cudaErrorInvalidValue;
	return error;
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool,
				 const struct cudaMemAccessDesc *accesses,
				 size_t count)
{
	return LOCKED(memory_pool_check(pool) ?:
			      memory_pool_check_accesses(accesses, count));
}

cudaError_t cudaMemPoolGetAccess(enum cudaMemAccessFlags *flags,
				 cudaMemPool_t pool,
				 struct cudaMemLocation *location)
{
	cudaError_t error;

	if (!flags)
		return cuda_result(cudaErrorInvalidValue);
	error = LOCKED(memory_pool_check(pool) ?: check_location(location));
	if (!error)
		*flags = cudaMemAccessFlagsProtReadWrite;
	return error;
}
