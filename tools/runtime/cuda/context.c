// SPDX-License-Identifier: MIT
/* The life of contexts, and which is current. */
#include "runtime/cuda/context.h"

#include <stdlib.h>

#include "runtime/cuda/driver/driver.h"
#include "runtime/cuda/graph/exec.h"
#include "runtime/cuda/graph/memory.h"
#include "runtime/cuda/heap.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/module.h"
#include "runtime/cuda/output.h"
#include "runtime/cuda/region.h"
#include "runtime/cuda/registry.h"
#include "runtime/cuda/stream.h"
#include "runtime/cuda/texture/texture.h"
#include "runtime/cuda/transfer.h"

#define MAX_PUSHED_CONTEXTS 256

static void flush_output(struct queue_group *group)
{
	output_flush(context_of(group));
}

#define NEW_CONTEXT                                                     \
	{                                                               \
		.queues = { flush_output, cuda_diagnose }, .limits = {  \
			[cudaLimitStackSize] = DEFAULT_STACK_BYTES,     \
			[cudaLimitPrintfFifoSize] = 4 << 20,            \
			[cudaLimitMallocHeapSize] = 8 << 20,            \
			[cudaLimitDevRuntimeSyncDepth] = 2,             \
			[cudaLimitDevRuntimePendingLaunchCount] = 2048, \
		}                                                       \
	}

__thread CUcontext context;

/* Those from cuCtxCreate(). */
static LIST_HEAD(, CUctx_st) created;
static struct CUctx_st primary = NEW_CONTEXT;
/* The primary context lives while it is retained, or once the runtime uses it. */
static unsigned int primary_retains;
static bool runtime_uses_primary;
/* Whether it has been entered since it was last reset. */
static bool primary_is_used;

/* The last is the current one, which another thread may have destroyed. */
static __thread CUcontext stack[MAX_PUSHED_CONTEXTS];
static __thread unsigned int depth;

static CUcontext current(void)
{
	return depth ? stack[depth - 1] : NULL;
}

static void set_current(CUcontext handle)
{
	depth -= !!depth;
	if (handle)
		stack[depth++] = handle;
}

static bool is_alive(CUcontext handle)
{
	CUcontext each;

	if (handle == &primary)
		return primary_retains || runtime_uses_primary;
	LIST_FOREACH(each, &created, link)
		if (each == handle)
			return true;
	return false;
}

static cudaError_t check(CUcontext handle)
{
	return is_alive(handle) ? cudaSuccess : cudaErrorDeviceUninitialized;
}

void context_use_primary(void)
{
	set_current(&primary);
	runtime_uses_primary = true;
}

cudaError_t cuda_enter(void)
{
	cudaError_t error = cuda_enter_device();

	context = NULL;
	if (error)
		return error;
	if (!in_driver_call && (!depth || current() == &primary))
		context_use_primary();
	if (!depth)
		return cudaErrorDeviceUninitialized;
	if (!is_alive(current()))
		return cudaErrorContextIsDestroyed;
	context = current();
	primary_is_used |= context == &primary;
	return context->queues.failure;
}

/* Waits for its work, and frees all that it owns. */
static void clear(CUcontext handle)
{
	context = handle;
	streams_wait_all();
	streams_clear();
	command_put(context->last_cooperative);
	execs_clear();
	graphs_clear();
	graph_memory_clear();
	memory_pools_clear();
	transfers_clear();
	textures_clear();
	registry_clear();
	modules_clear();
	output_clear();
	heap_clear();
	regions_clear();
}

static void close_if_unused(void)
{
	if (primary_is_used || !LIST_EMPTY(&created) || cuda.device_users)
		return;
	registry_close();
	pool_close();
	gpu_device_close(runtime.device);
	runtime.device = NULL;
}

static void reset_primary(void)
{
	if (primary_is_used)
		clear(&primary);
	primary = (struct CUctx_st)NEW_CONTEXT;
	primary_is_used = false;
	close_if_unused();
}

cudaError_t cudaDeviceReset(void)
{
	cudaError_t error = cuda_enter_device();

	if (!error)
		reset_primary();
	last_error = cudaSuccess;
	return cuda_leave(error);
}

cudaError_t cudaPeekAtLastError(void)
{
	cudaError_t error = last_error;

	pthread_mutex_lock(&runtime.lock);
	if (!error && is_alive(current() ?: &primary))
		error = (current() ?: &primary)->queues.failure;
	pthread_mutex_unlock(&runtime.lock);
	return error;
}

cudaError_t cudaGetLastError(void)
{
	cudaError_t error = cudaPeekAtLastError();

	last_error = cudaSuccess;
	return error;
}

static cudaError_t check_flags(unsigned int flags)
{
	unsigned int schedule = flags & cudaDeviceScheduleMask;

	return flags & ~cudaDeviceMask || schedule & (schedule - 1) ?
		       cudaErrorInvalidValue :
		       cudaSuccess;
}

cudaError_t context_set_flags(CUcontext target, unsigned int flags)
{
	cudaError_t error = check_flags(flags);

	if (error)
		return error;
	target->flags = flags;
	target->queues.polls = flags & cudaDeviceScheduleSpin;
	return cudaSuccess;
}

static cudaError_t retain_primary(CUcontext *handle, CUdevice device)
{
	if (device || !handle)
		return device ? cudaErrorInvalidDevice : cudaErrorInvalidValue;
	primary_retains++;
	*handle = &primary;
	return cudaSuccess;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *handle, CUdevice device)
{
	return DRIVER(WITH_DEVICE(retain_primary(handle, device)));
}

static cudaError_t release_primary(CUdevice device)
{
	if (device || !primary_retains)
		return device ? cudaErrorInvalidDevice :
				cudaErrorDeviceUninitialized;
	primary_retains--;
	if (!is_alive(&primary))
		reset_primary();
	return cudaSuccess;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
	return DRIVER(WITH_DEVICE(release_primary(device)));
}

static cudaError_t check_room(void)
{
	if (depth < MAX_PUSHED_CONTEXTS)
		return cudaSuccess;
	return cuda_explain(cudaErrorMemoryAllocation,
			    "a thread can have at most %d contexts pushed",
			    MAX_PUSHED_CONTEXTS);
}

static cudaError_t create(CUcontext *handle, unsigned int flags,
			  CUdevice device)
{
	cudaError_t error = check_flags(flags) ?: check_room();
	CUcontext made;

	if (error || device || !handle)
		return device ? cudaErrorInvalidDevice :
		       error  ?:
				cudaErrorInvalidValue;
	made = malloc(sizeof(*made));
	if (!made)
		return cudaErrorMemoryAllocation;
	*made = (struct CUctx_st)NEW_CONTEXT;
	context_set_flags(made, flags);
	LIST_INSERT_HEAD(&created, made, link);
	stack[depth++] = made;
	*handle = made;
	return cudaSuccess;
}

CUresult cuCtxCreate(CUcontext *handle, unsigned int flags, CUdevice device)
{
	return DRIVER(WITH_DEVICE(create(handle, flags, device)));
}

static cudaError_t destroy(CUcontext handle)
{
	if (!handle)
		return cudaErrorInvalidValue;
	if (handle == &primary || !is_alive(handle))
		return cudaErrorDeviceUninitialized;
	clear(handle);
	depth -= current() == handle;
	LIST_REMOVE(handle, link);
	free(handle);
	close_if_unused();
	return cudaSuccess;
}

CUresult cuCtxDestroy(CUcontext handle)
{
	return DRIVER(WITH_DEVICE(destroy(handle)));
}

CUresult cuCtxDetach(CUcontext handle)
{
	return cuCtxDestroy(handle);
}

static cudaError_t push(CUcontext handle)
{
	cudaError_t error = handle ? check(handle) ?: check_room() :
				     cudaErrorInvalidValue;

	if (!error)
		stack[depth++] = handle;
	return error;
}

CUresult cuCtxPushCurrent(CUcontext handle)
{
	return DRIVER(WITH_DEVICE(push(handle)));
}

static cudaError_t pop(CUcontext *handle)
{
	if (handle)
		*handle = current();
	if (!depth)
		return cudaErrorDeviceUninitialized;
	depth--;
	return cudaSuccess;
}

CUresult cuCtxPopCurrent(CUcontext *handle)
{
	return DRIVER(WITH_DEVICE(pop(handle)));
}

static cudaError_t replace(CUcontext handle)
{
	cudaError_t error = handle ? check(handle) : cudaSuccess;

	if (!error)
		set_current(handle);
	return error;
}

CUresult cuCtxSetCurrent(CUcontext handle)
{
	return DRIVER(WITH_DEVICE(replace(handle)));
}

CUresult cuCtxGetCurrent(CUcontext *handle)
{
	if (handle)
		*handle = current();
	return DRIVER(
		WITH_DEVICE(handle ? cudaSuccess : cudaErrorInvalidValue));
}
