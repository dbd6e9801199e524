// SPDX-License-Identifier: MIT
#include "runtime/cuda/heap.h"

#include <sys/param.h>

#include "runtime/cuda/device/heap.h"
#include "runtime/cuda/module.h"
#include "runtime/common/pool.h"

static cudaError_t create(void)
{
	uint64_t units = context->limits[cudaLimitMallocHeapSize] / HEAP_UNIT;
	size_t words = units / HEAP_WORD_UNITS + 1;
	size_t start = roundup(sizeof(struct heap) + words * sizeof(uint64_t),
			       MEMORY_ALIGN);
	uint64_t address;

	if (gpu_buffer_create(runtime.device, start + units * HEAP_UNIT, NULL,
			      &context->heap))
		return cudaErrorMemoryAllocation;
	address = gpu_buffer_address(context->heap);
	gpu_check_note(runtime.device, GPU_CHECK_HEAP, address, 0);
	*(struct heap *)gpu_buffer_cpu(context->heap) = (struct heap){
		.capacity = units,
		.units = gpu_pointer(address + start),
		.bitmap = gpu_pointer(address + sizeof(struct heap)),
	};
	return cudaSuccess;
}

cudaError_t heap_address(uint64_t *address)
{
	cudaError_t error = context->heap ? cudaSuccess : create();

	if (!error)
		*address = gpu_buffer_address(context->heap);
	return error;
}

cudaError_t heap_drop_unused(void)
{
	if (context->heap &&
	    ((struct heap *)gpu_buffer_cpu(context->heap))->has_been_used)
		return cudaErrorInvalidValue;
	heap_clear();
	modules_unprepare();
	return cudaSuccess;
}

void heap_clear(void)
{
	gpu_buffer_destroy(context->heap);
	context->heap = NULL;
}
