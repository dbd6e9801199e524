// SPDX-License-Identifier: MIT
/* Launches, events and waits in device code. nest.h has the design. */
#include "runtime/cuda/device/nest.h"

#include "cuda_device_runtime_api.h"
#include "runtime/cuda/device/thread.h"
#include "runtime/cuda/launch_errors.h"

/* A thread gives others this long to reach their waits, so as to share a swap. */
#define LINGER_NS 2000
#define FILL_THREADS 256
#define FILL_BLOCKS 64

typedef uint64_t __attribute__((__may_alias__)) word_t;

struct nest nest;

KERNEL void fill(char *to, const char *from, size_t bytes,
		 int value) __asm__("__tycho_fill");

void *cudaGetParameterBuffer(size_t alignment, size_t bytes);
void *cudaGetParameterBufferV2(void *kernel, dim3 grid, dim3 block,
			       uint32_t shared_bytes);
cudaError_t cudaLaunchDevice(void *kernel, void *params, dim3 grid, dim3 block,
			     uint32_t shared_bytes, cudaStream_t stream);
cudaError_t cudaLaunchDeviceV2(void *params, cudaStream_t stream);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
				unsigned int flags);
cudaError_t cudaDeviceSynchronize(void);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
			    enum cudaMemcpyKind kind, cudaStream_t stream);
cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes,
			    cudaStream_t stream);

static struct nest_operation *own_grid(void)
{
	uint64_t address = TYCHO_WINDOW_PARAM + nest.settings.pointer_offset;

	if (!nest_has_pointers(&nest.settings))
		return nest.running[NEST_LONE_ENTRY];
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): the hardware's window. */
	return *(struct nest_operation **)address;
}

static struct nest_operation *new_operation(enum nest_kind kind)
{
	uint32_t count = nest.settings.operation_count;

	if (ADD(&nest.operations_in_use, 1) >= count) {
		ADD(&nest.operations_in_use, -1);
		return NULL;
	}
	for (;;) {
		struct nest_operation *found = nest_operation_at(
			&nest.settings, ADD(&nest.search_start, 1) % count);
		uint32_t unused = 0;

		if (!REPLACE(&found->in_use, &unused, 1))
			continue;
		/* Not the first word: other threads are looking at in_use. */
		for (size_t n = 1; n < sizeof(*found) / sizeof(uint64_t); n++)
			((word_t *)found)[n] = 0;
		found->kind = kind;
		return found;
	}
}

/* One step adds it, since the grid may be swapped out between any two. */
static void issue(struct nest_operation *grid, struct nest_operation *operation)
{
	struct nest_operation *older = LOAD(&grid->issued);

	do {
		operation->next = older;
		KEEP_ORDER();
	} while (!REPLACE(&grid->issued, &older, operation));
}

static uint64_t block_number(void)
{
	uint64_t row = (uint64_t)__nvvm_read_ptx_sreg_ctaid_z() *
			       __nvvm_read_ptx_sreg_nctaid_y() +
		       __nvvm_read_ptx_sreg_ctaid_y();

	return row * __nvvm_read_ptx_sreg_nctaid_x() +
	       __nvvm_read_ptx_sreg_ctaid_x();
}

static bool is_only_for_launches(cudaStream_t stream)
{
	return stream == cudaStreamTailLaunch ||
	       stream == cudaStreamFireAndForget;
}

/* What the manager knows the stream by, or zero if it is none. */
static uint64_t stream_name(cudaStream_t stream)
{
	if (!stream || stream == cudaStreamLegacy ||
	    stream == cudaStreamPerThread)
		return NEST_BLOCK_STREAM |
		       (block_number() & NEST_HANDLE_NUMBER);
	if (is_only_for_launches(stream) || nest_is_handle(stream, NEST_STREAM))
		return (uint64_t)stream;
	return 0;
}

void *cudaGetParameterBuffer(size_t alignment, size_t bytes)
{
	struct nest_operation *grid = own_grid(), *child = NULL;

	if (bytes > nest.settings.operation_bytes - sizeof(*child)) {
		note_error(cudaErrorInvalidValue);
		return NULL;
	}
	if (ADD(&grid->pending_launches, 1) < nest.settings.most_pending)
		child = new_operation(NEST_LAUNCH);
	if (child)
		return child + 1;
	ADD(&grid->pending_launches, -1);
	note_error(cudaErrorLaunchPendingCountExceeded);
	return NULL;
}

static struct nest_operation *operation_of(void *params)
{
	return (struct nest_operation *)params - 1;
}

static void describe(void *params, void *kernel, dim3 grid, dim3 block,
		     uint32_t shared_bytes)
{
	uint64_t number =
		((uint64_t)kernel - TYCHO_KERNEL_NAMES) / TYCHO_NAME_STRIDE;
	uint32_t count = nest.settings.kernel_count;

	operation_of(params)->request = (struct nest_request){
		number < count ? number : count,
		shared_bytes,
		{ grid.x, grid.y, grid.z },
		{ block.x, block.y, block.z },
	};
}

static cudaError_t check_and_measure(struct nest_operation *child)
{
	const struct nest_settings *settings = &nest.settings;
	const struct nest_kernel *kernel =
		&settings->kernels[child->request.kernel];
	struct tycho_launch launch;
	cudaError_t error;

	if (child->request.kernel == settings->kernel_count)
		return cudaErrorInvalidDeviceFunction;
	if (!child->stream)
		return cudaErrorInvalidResourceHandle;
	if (child->depth > NEST_MAX_DEPTH)
		return cudaErrorLaunchMaxDepthExceeded;
	launch = nest_shape_launch(kernel, &child->request);
	error = launch_error(&settings->chip, &launch, kernel->max_threads);
	if (!error)
		nest_measure(settings, child, launch);
	return error;
}

cudaError_t cudaLaunchDeviceV2(void *params, cudaStream_t stream)
{
	struct nest_operation *grid = own_grid(), *child;
	cudaError_t error;

	if (!params)
		return cudaErrorLaunchPendingCountExceeded;
	child = operation_of(params);
	child->stream = stream_name(stream);
	/* A tail launch takes its parent's place, so a chain of them has no limit. */
	child->depth = grid->depth + (stream != cudaStreamTailLaunch);
	error = check_and_measure(child);
	if (error) {
		nest_release(child);
		ADD(&grid->pending_launches, -1);
		return note_error(error);
	}
	issue(grid, child);
	return cudaSuccess;
}

void *cudaGetParameterBufferV2(void *kernel, dim3 grid, dim3 block,
			       uint32_t shared_bytes)
{
	void *params = cudaGetParameterBuffer(0, 0);

	if (params)
		describe(params, kernel, grid, block, shared_bytes);
	return params;
}

cudaError_t cudaLaunchDevice(void *kernel, void *params, dim3 grid, dim3 block,
			     uint32_t shared_bytes, cudaStream_t stream)
{
	/* A kernel with no parameters need not have a buffer. */
	params = params ?: cudaGetParameterBuffer(0, 0);
	if (params)
		describe(params, kernel, grid, block, shared_bytes);
	return cudaLaunchDeviceV2(params, stream);
}

static cudaError_t issue_for_event(enum nest_kind kind, cudaStream_t stream,
				   cudaEvent_t event)
{
	struct nest_operation *operation;

	if (is_only_for_launches(stream))
		return cudaErrorInvalidValue;
	if (!stream_name(stream) || !nest_is_handle(event, NEST_EVENT))
		return cudaErrorInvalidResourceHandle;
	operation = new_operation(kind);
	if (!operation)
		return cudaErrorLaunchPendingCountExceeded;
	operation->stream = stream_name(stream);
	operation->event = (uint64_t)event;
	issue(own_grid(), operation);
	return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
	return note_error(issue_for_event(NEST_RECORD, stream, event));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
				unsigned int flags)
{
	return note_error(issue_for_event(NEST_WAIT, stream, event));
}

cudaError_t cudaDeviceSynchronize(void)
{
	struct nest_operation *grid = own_grid();
	uint32_t before = LOAD(&grid->resumptions);
	uint64_t patience = __nvvm_read_ptx_sreg_globaltimer() + LINGER_NS;

	if (!LOAD(&grid->issued))
		return cudaSuccess;
	if (grid->stack_offset + grid->bytes > nest.settings.waiting_bytes)
		return note_error(cudaErrorSyncDepthExceeded);
	/* A request to swap is lost if the grid is preempted first. */
	while (LOAD(&grid->resumptions) == before)
		if (__nvvm_read_ptx_sreg_globaltimer() >= patience)
			__asm__ volatile("swap;" : : : "memory");
	return cudaSuccess;
}

KERNEL void fill(char *to, const char *from, size_t bytes, int value)
{
	size_t at = __nvvm_read_ptx_sreg_ctaid_x() * (size_t)FILL_THREADS +
		    __nvvm_read_ptx_sreg_tid_x();

	for (; at < bytes; at += (size_t)FILL_THREADS * FILL_BLOCKS)
		to[at] = (char)(from ? from[at] : value);
}

static cudaError_t launch_fill(void *to, const void *from, size_t bytes,
			       int value, cudaStream_t stream)
{
	uint32_t blocks = bytes < (size_t)FILL_THREADS * FILL_BLOCKS ?
				  bytes / FILL_THREADS + 1 :
				  FILL_BLOCKS;
	uint64_t *params =
		cudaGetParameterBufferV2((void *)fill, (dim3){ blocks, 1, 1 },
					 (dim3){ FILL_THREADS, 1, 1 }, 0);

	if (params) {
		params[0] = (uint64_t)to;
		params[1] = (uint64_t)from;
		params[2] = bytes;
		params[3] = value;
	}
	return cudaLaunchDeviceV2(params, stream);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
			    enum cudaMemcpyKind kind, cudaStream_t stream)
{
	if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault)
		return note_error(cudaErrorInvalidMemcpyDirection);
	if (!from)
		return note_error(cudaErrorInvalidValue);
	return launch_fill(to, from, bytes, 0, stream);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes,
			    cudaStream_t stream)
{
	return launch_fill(to, NULL, bytes, value, stream);
}
