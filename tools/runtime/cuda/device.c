// SPDX-License-Identifier: MIT
/* The device's properties, limits and preferences. */
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/cuda/context.h"
#include "runtime/cuda/device/heap.h"
#include "runtime/cuda/device/nest.h"
#include "runtime/cuda/graph/capture.h"
#include "runtime/cuda/heap.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/output.h"
#include "runtime/common/pool.h"
#include "runtime/cuda/stream.h"
#include "tycho_image.h"

/*
 * A chip file gives a bandwidth but no bus, so the memory clock that we report
 * is worked out for a bus of this width.
 */
#define BUS_BITS 256
#define MAX_PENDING_LAUNCHES (1 << 20)
#define MAX_GATHER_SIZE 16384

cudaError_t get_short_properties(void *properties,
				 int device) __asm__("cudaGetDeviceProperties");

static cudaError_t check_device(int device)
{
	return device ? cudaErrorInvalidDevice : cudaSuccess;
}

static cudaError_t answer(int *result, int value)
{
	if (!result)
		return cudaErrorInvalidValue;
	*result = value;
	return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
	cudaError_t error = cuda_enter_device();

	return cuda_leave(answer(count, !error) ?: error);
}

cudaError_t cudaGetDevice(int *device)
{
	return WITH_DEVICE(answer(device, 0));
}

cudaError_t cudaSetDevice(int device)
{
	cudaError_t error = cuda_enter_device() ?: check_device(device);

	if (!error)
		context_use_primary();
	return cuda_leave(error);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
	return wanted ? cudaGetDevice(device) :
			cuda_result(cudaErrorInvalidValue);
}

cudaError_t cudaDeviceSynchronize(void)
{
	return LOCKED(capture_check_context()	 ?:
			      streams_wait_all() ?:
						   memory_pools_settle());
}

cudaError_t cudaThreadSynchronize(void)
{
	return cudaDeviceSynchronize();
}

cudaError_t cudaThreadExit(void)
{
	return cudaDeviceReset();
}

static void describe_images(struct cudaDeviceProp *p)
{
	const int side = TYCHO_MAX_IMAGE_SIZE;

	p->textureAlignment = MEMORY_ALIGN;
	p->surfaceAlignment = MEMORY_ALIGN;
	p->texturePitchAlignment = 32;
	p->maxTexture1D = side;
	p->maxTexture1DMipmap = side;
	p->maxSurface1D = side;
	p->maxTextureCubemap = side;
	p->maxTexture1DLinear = TYCHO_MAX_IMAGE_WIDTH;
	for (int axis = 0; axis < 3; axis++) {
		p->maxTexture2D[axis % 2] = side;
		p->maxTexture2DMipmap[axis % 2] = side;
		p->maxTexture2DGather[axis % 2] = MAX_GATHER_SIZE;
		p->maxSurface2D[axis % 2] = side;
		p->maxTexture1DLayered[axis % 2] = side;
		p->maxTexture2DLinear[axis] = side;
		p->maxTexture2DLayered[axis] = side;
		p->maxTexture3D[axis] = side;
		p->maxSurface3D[axis] = side;
	}
	p->maxTexture2DLinear[2] = INT_MAX;
}

static cudaError_t describe(struct cudaDeviceProp *p)
{
	const struct tycho_limits *chip = runtime.chip;

	if (!p)
		return cudaErrorInvalidValue;
	*p = (struct cudaDeviceProp){
		.totalGlobalMem = (size_t)runtime.card.memory_mib << 20,
		.sharedMemPerBlock = chip->shared_bytes_per_block,
		.sharedMemPerBlockOptin = chip->shared_bytes_per_block,
		.sharedMemPerMultiprocessor = chip->shared_bytes_per_sm,
		.memPitch = INT_MAX,
		.totalConstMem = 64 << 10,
		.major = (int)chip->capability / 10,
		.minor = (int)chip->capability % 10,
		.multiProcessorCount = (int)gpu_device_sm_count(runtime.device),
		.clockRate = (int)chip->clock_khz,
		.warpSize = TYCHO_WARP_LANES,
		.regsPerBlock = (int)chip->registers_per_sm,
		.regsPerMultiprocessor = (int)chip->registers_per_sm,
		.maxThreadsPerBlock = (int)chip->threads_per_block,
		.maxThreadsPerMultiProcessor =
			(int)chip->warps_per_sm * TYCHO_WARP_LANES,
		.maxBlocksPerMultiProcessor = (int)chip->blocks_per_sm,
		.memoryClockRate =
			(int)(chip->memory_mb_per_s * 1000ULL / (BUS_BITS / 4)),
		.memoryBusWidth = BUS_BITS,
		.ECCEnabled = !!(chip->features & TYCHO_FEATURE_ECC),
		.deviceOverlap = runtime.card.copy_engines > 0,
		.asyncEngineCount = (int)MIN(runtime.card.copy_engines, 2),
		.concurrentKernels = chip->concurrent_kernels > 1,
		.streamPrioritiesSupported = chip->hardware_queues > 1,
		.computePreemptionSupported = 1,
		.canMapHostMemory = 1,
		.unifiedAddressing = 1,
		.managedMemory = 1,
		.concurrentManagedAccess = 1,
		.cooperativeLaunch = 1,
		.memoryPoolsSupported = 1,
		.memoryPoolSupportedHandleTypes =
			cudaMemHandleTypePosixFileDescriptor,
	};
	snprintf(p->name, sizeof(p->name), "Tycho %s", chip->name);
	for (int axis = 0; axis < 3; axis++) {
		p->maxThreadsDim[axis] = (int)chip->max_block[axis];
		p->maxGridSize[axis] = (int)chip->max_grid[axis];
	}
	describe_images(p);
	return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties,
				    int device)
{
	return WITH_DEVICE(check_device(device) ?: describe(properties));
}

/* For programs that were compiled with the headers of release 0.1. */
cudaError_t get_short_properties(void *properties, int device)
{
	struct cudaDeviceProp all;
	cudaError_t error =
		cudaGetDeviceProperties(properties ? &all : NULL, device);

	if (!error && properties)
		memcpy(properties, &all,
		       offsetof(struct cudaDeviceProp, maxTexture1DMipmap));
	return error;
}

static cudaError_t read_attribute(int *value, enum cudaDeviceAttr attribute)
{
	struct cudaDeviceProp p;

	describe(&p);
	switch (attribute) {
#define TYCHO_ATTRIBUTE(number, name, driver, field) \
	case number:                                 \
		return answer(value, (int)p.field);
#include "tycho_cuda_attributes.h"
#undef TYCHO_ATTRIBUTE
	default:
		return cudaErrorInvalidValue;
	}
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute,
				   int device)
{
	return WITH_DEVICE(check_device(device) ?:
				   read_attribute(value, attribute));
}

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer)
{
	return WITH_DEVICE(check_device(device | peer) ?: answer(can, 0));
}

/* The two must differ, and there is only one. */
cudaError_t cudaDeviceGetP2PAttribute(int *value,
				      enum cudaDeviceP2PAttr attribute,
				      int from, int to)
{
	return WITH_DEVICE(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned int flags)
{
	return LOCKED(cudaErrorInvalidDevice);
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
	return LOCKED(check_device(peer) ?: cudaErrorPeerAccessNotEnabled);
}

cudaError_t cudaSetDeviceFlags(unsigned int flags)
{
	return LOCKED(context_set_flags(context, flags));
}

cudaError_t cudaGetDeviceFlags(unsigned int *flags)
{
	return LOCKED(answer((int *)flags, context->flags | cudaDeviceMapHost));
}

static cudaError_t check_limit(enum cudaLimit limit)
{
	if ((unsigned int)limit >= LIMIT_COUNT ||
	    (limit >= cudaLimitDevRuntimeSyncDepth &&
	     !(runtime.chip->features & TYCHO_FEATURE_DEVICE_LAUNCH)))
		return cudaErrorUnsupportedLimit;
	return cudaSuccess;
}

static cudaError_t set_limit(enum cudaLimit limit, size_t value)
{
	static const size_t most[LIMIT_COUNT] = {
		[cudaLimitStackSize] = TYCHO_MAX_LOCAL_BYTES,
		[cudaLimitPrintfFifoSize] = UINT32_MAX,
		[cudaLimitMallocHeapSize] = HEAP_MAX_BYTES,
		[cudaLimitDevRuntimeSyncDepth] = INT_MAX,
		[cudaLimitDevRuntimePendingLaunchCount] = MAX_PENDING_LAUNCHES,
	};
	cudaError_t error = cudaSuccess;

	if (value > most[limit])
		return cudaErrorInvalidValue;
	if (value == context->limits[limit])
		return cudaSuccess;
	/* The other limits apply from the next launch. */
	if (limit == cudaLimitPrintfFifoSize)
		error = streams_wait_all() ?: output_drop_unused();
	if (limit == cudaLimitMallocHeapSize)
		error = streams_wait_all() ?: heap_drop_unused();
	if (error)
		return error;
	if (limit == cudaLimitDevRuntimeSyncDepth && value > NEST_MAX_DEPTH)
		value = NEST_MAX_DEPTH;
	context->limits[limit] = value;
	return cudaSuccess;
}

cudaError_t cudaDeviceSetLimit(enum cudaLimit limit, size_t value)
{
	return LOCKED(check_limit(limit) ?: set_limit(limit, value));
}

cudaError_t cudaDeviceGetLimit(size_t *value, enum cudaLimit limit)
{
	cudaError_t error = cuda_enter() ?: check_limit(limit);

	if (!error && value)
		*value = context->limits[limit];
	return cuda_leave(value ? error : cudaErrorInvalidValue);
}

cudaError_t cudaDeviceSetCacheConfig(enum cudaFuncCache preference)
{
	if ((unsigned int)preference > cudaFuncCachePreferEqual)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(answer((int *)&context->cache_preference, preference));
}

cudaError_t cudaDeviceGetCacheConfig(enum cudaFuncCache *preference)
{
	return LOCKED(answer((int *)preference, context->cache_preference));
}

cudaError_t cudaDeviceSetSharedMemConfig(enum cudaSharedMemConfig preference)
{
	return LOCKED((unsigned int)preference >
				      cudaSharedMemBankSizeEightByte ?
			      cudaErrorInvalidValue :
			      cudaSuccess);
}

cudaError_t cudaDeviceGetSharedMemConfig(enum cudaSharedMemConfig *banks)
{
	return LOCKED(answer((int *)banks, cudaSharedMemBankSizeFourByte));
}

cudaError_t cudaDriverGetVersion(int *version)
{
	return cuda_result(answer(version, CUDART_VERSION));
}

cudaError_t cudaRuntimeGetVersion(int *version)
{
	return cudaDriverGetVersion(version);
}

cudaError_t cudaThreadSetLimit(enum cudaLimit limit, size_t value)
{
	return cudaDeviceSetLimit(limit, value);
}

cudaError_t cudaThreadGetLimit(size_t *value, enum cudaLimit limit)
{
	return cudaDeviceGetLimit(value, limit);
}

cudaError_t cudaThreadSetCacheConfig(enum cudaFuncCache preference)
{
	return cudaDeviceSetCacheConfig(preference);
}

cudaError_t cudaThreadGetCacheConfig(enum cudaFuncCache *preference)
{
	return cudaDeviceGetCacheConfig(preference);
}

/* "tycho prof" counts every launch, so these mark nothing. */
cudaError_t cudaProfilerStart(void)
{
	return LOCKED(cudaSuccess);
}

cudaError_t cudaProfilerStop(void)
{
	return LOCKED(cudaSuccess);
}
