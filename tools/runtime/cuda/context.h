/* SPDX-License-Identifier: MIT */
/*
 * The process's device, and its contexts. A context owns memory, modules, streams
 * and events, and fails alone. All share one address space, as with CUDA's unified
 * addressing. The runtime API uses the thread's current context, and makes the
 * *primary* one current if there is none.
 *
 * runtime.lock guards all of the library. A call takes it with cuda_enter() and
 * gives it up with cuda_leave(); only waits, copies and callbacks drop it in
 * between.
 */
#ifndef CONTEXT_H
#define CONTEXT_H

#include "cuda.h"
#include "cuda_runtime_api.h"
#include "runtime/common/queue.h"

#define LIMIT_COUNT (cudaLimitDevRuntimePendingLaunchCount + 1)
#define DEFAULT_STACK_BYTES 1024

struct process {
	/* By cuInit(), or by any call of the runtime API that needs the device. */
	bool is_initialized;
	/* From CUDA_LAUNCH_BLOCKING. */
	bool launches_block;
	/* Objects that belong to no context, and keep the device open. */
	unsigned int device_users;
};

struct CUctx_st {
	/* Its failure is a cudaError_t, which every call returns until a reset. */
	struct queue_group queues;
	LIST_ENTRY(CUctx_st) link;
	size_t limits[LIMIT_COUNT];
	/* Preferences, which CUDA lets a device disregard. */
	unsigned int flags;
	enum cudaFuncCache cache_preference;
	LIST_HEAD(region_list, region) regions, retired_regions;
	LIST_HEAD(, texture_binding) texture_bindings;
	/* These are NULL until they are needed. */
	cudaStream_t default_stream;
	struct gpu_buffer *heap;
	struct output *output;
	/* Pinned memory for copies of pageable memory to pass through. */
	SLIST_HEAD(, staging) staging;
	/* The one that cudaMallocAsync() takes from is the chosen one, if any. */
	cudaMemPool_t default_pool, chosen_pool;
	struct graph_memory *graph_memory;
	/* Each cooperative launch waits for the one before. */
	struct command *last_cooperative;
};

extern struct process cuda;
/* The one that the thread's call works on, from cuda_enter() on. */
extern __thread CUcontext context;
/* The call is the driver API's, which leaves the last error alone. */
extern __thread bool in_driver_call;
extern __thread cudaError_t last_error;

/* These take the lock even if they fail. The first needs no context. */
cudaError_t cuda_enter_device(void);
cudaError_t cuda_enter(void);
/* Makes a failure the thread's last error, and returns it. */
cudaError_t cuda_leave(cudaError_t error);

#define LOCKED(...) cuda_leave(cuda_enter() ?: (__VA_ARGS__))
#define WITH_DEVICE(...) cuda_leave(cuda_enter_device() ?: (__VA_ARGS__))

/* The same for a call that takes no lock. */
cudaError_t cuda_result(cudaError_t error);

/* Says on standard error what an error's code cannot, and returns the code. */
cudaError_t cuda_explain(cudaError_t error, const char *format, ...)
	__attribute__((__format__(printf, 2, 3)));
/* For the negative errno of a libgpu call. */
cudaError_t cuda_from_errno(int error);
/* A context's queue_group.diagnose(). */
int cuda_diagnose(struct queue_group *group, struct gpu_queue *queue);

cudaError_t context_set_flags(CUcontext target, unsigned int flags);
/* Makes the primary context the thread's current one. */
void context_use_primary(void);

static inline CUcontext context_of(struct queue_group *group)
{
	return (CUcontext)group;
}

/* An amount of memory, and the most that it has been. */
struct gauge {
	uint64_t bytes, high_bytes;
};

static inline void gauge_add(struct gauge *gauge, uint64_t bytes)
{
	gauge->bytes += bytes;
	if (gauge->bytes > gauge->high_bytes)
		gauge->high_bytes = gauge->bytes;
}

/* CUDA lets a program write only zero to the high mark, to start it afresh. */
static inline cudaError_t gauge_reset(struct gauge *gauge, const void *value)
{
	if (*(const uint64_t *)value)
		return cudaErrorInvalidValue;
	gauge->high_bytes = gauge->bytes;
	return cudaSuccess;
}

/* For the trees that tell a live handle from a stale one. */
static inline int compare_handles(const void *a, const void *b)
{
	return (a > b) - (a < b);
}

static inline void *gpu_pointer(uint64_t address)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's way. */
	return (void *)address;
}

#endif
