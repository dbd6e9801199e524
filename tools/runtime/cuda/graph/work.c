// SPDX-License-Identifier: MIT
#include "runtime/cuda/graph/work.h"

#include <stdlib.h>
#include <sys/param.h>

#include "runtime/cuda/event.h"
#include "runtime/cuda/graph/memory.h"
#include "runtime/cuda/stream.h"
#include "runtime/cuda/texture/array.h"

static struct cudaPitchedPtr pitched(struct copy_end end,
				     struct cudaExtent extent)
{
	size_t rows = end.row_pitch ? end.slice_pitch / end.row_pitch : 0;

	return make_cudaPitchedPtr(end.start, end.row_pitch, extent.width,
				   rows ?: extent.height);
}

struct work work_of_copy(struct copy c)
{
	return (struct work){ cudaGraphNodeTypeMemcpy,
			      .copy = { .srcPtr = pitched(c.from, c.extent),
					.dstPtr = pitched(c.to, c.extent),
					.extent = c.extent,
					.kind = c.kind } };
}

static cudaError_t describe_fill(const struct cudaMemsetParams *p,
				 struct copy *c)
{
	unsigned int size = p->elementSize;
	size_t row_bytes;

	if ((size != 1 && size != 2 && size != 4) || (uintptr_t)p->dst % size ||
	    __builtin_mul_overflow(p->width, size, &row_bytes) ||
	    (p->height > 1 && (p->pitch % size || p->pitch < row_bytes)))
		return cudaErrorInvalidValue;
	*c = (struct copy){
		.to = { p->dst, p->height > 1 ? p->pitch : row_bytes },
		.extent = { row_bytes, p->height, 1 },
		.kind = cudaMemcpyHostToDevice,
		.pattern = p->value & (UINT32_MAX >> (32 - size * CHAR_BIT)),
		.pattern_bytes = size,
	};
	return cudaSuccess;
}

static cudaError_t describe_copy(const struct work *work, struct copy *c)
{
	return work->type == cudaGraphNodeTypeMemset ?
		       describe_fill(&work->fill, c) :
		       array_describe_copy(work->copy, c);
}

cudaError_t work_check(const struct work *work)
{
	struct copy c = { 0 };

	switch (work->type) {
	case cudaGraphNodeTypeKernel:
		return launch_check(work->kernel.function, &work->kernel.shape);
	case cudaGraphNodeTypeMemcpy:
	case cudaGraphNodeTypeMemset:
		return describe_copy(work, &c) ?: copy_check(c);
	case cudaGraphNodeTypeHost:
		return work->host.fn ? cudaSuccess : cudaErrorInvalidValue;
	case cudaGraphNodeTypeGraph:
		return work->child->has_memory_nodes ? cudaErrorNotSupported :
						       cudaSuccess;
	case cudaGraphNodeTypeEventRecord:
	case cudaGraphNodeTypeWaitEvent:
		return event_check(work->event) ? cudaErrorInvalidValue :
						  cudaSuccess;
	default:
		return cudaSuccess;
	}
}

/* One allocation holds the values, and then the pointers to them. */
static cudaError_t copy_arguments(struct kernel_work *to,
				  const struct kernel_work *from)
{
	const struct gpu_kernel *kernel = from->function->kernel;
	const struct tycho_kernel_record *record = gpu_kernel_record(kernel);
	size_t bytes = roundup(record->param_bytes + 1, sizeof(void *));
	char *values = calloc(1, bytes + record->param_count * sizeof(void *));
	cudaError_t error;

	if (!values)
		return cudaErrorMemoryAllocation;
	error = launch_pack(from->function,
			    from->packed ? NULL : from->arguments, from->packed,
			    from->packed_bytes, values);
	if (error) {
		free(values);
		return error;
	}
	to->packed = values;
	to->packed_bytes = record->param_bytes;
	to->arguments = (void **)(values + bytes);
	for (uint32_t n = 0; n < record->param_count; n++)
		to->arguments[n] = values + gpu_kernel_param(kernel, n)->offset;
	return cudaSuccess;
}

cudaError_t work_copy(struct work *to, const struct work *from, bool is_public)
{
	cudaError_t error = cudaSuccess;

	*to = *from;
	if (from->type == cudaGraphNodeTypeKernel) {
		/* Its module may have been unloaded. */
		error = function_check(from->kernel.function) ?:
				copy_arguments(&to->kernel, &from->kernel);
	} else if (from->type == cudaGraphNodeTypeGraph) {
		error = graph_clone(from->child, is_public, &to->child);
		if (!error)
			to->child->is_child = true;
	} else if (work_is_memory(from)) {
		graph_range_get(from->memory.range);
	}
	return error;
}

void work_release(struct work *work)
{
	if (work->type == cudaGraphNodeTypeKernel)
		free(work->kernel.packed);
	else if (work->type == cudaGraphNodeTypeGraph)
		graph_free(work->child);
	else if (work_is_memory(work))
		graph_range_put(work->memory.range);
}

static cudaError_t run_kernel(const struct kernel_work *k, cudaStream_t stream)
{
	struct launch_shape shape = k->shape;

	shape.stream = stream;
	return function_check(k->function) ?:
		       launch_function(k->function, shape, NULL, k->packed,
				       k->packed_bytes);
}

cudaError_t work_run(const struct work *work, cudaStream_t stream)
{
	struct copy c = { 0 };

	switch (work->type) {
	case cudaGraphNodeTypeKernel:
		return run_kernel(&work->kernel, stream);
	case cudaGraphNodeTypeMemcpy:
	case cudaGraphNodeTypeMemset:
		return describe_copy(work, &c) ?: copy_defer(c, stream);
	case cudaGraphNodeTypeHost:
		return stream_call(stream, work->host.fn, work->host.userData);
	case cudaGraphNodeTypeEventRecord:
		return event_check(work->event) ?:
			       event_record(work->event, stream);
	default:
		return event_check(work->event) ?:
						  event_wait(work->event, stream);
	}
}
