// SPDX-License-Identifier: MIT
/* Opening the device, and errors. */
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/cuda/context.h"
#include "runtime/cuda/error_texts.h"
#include "runtime/cuda/output.h"

struct process cuda;
__thread bool in_driver_call;
__thread cudaError_t last_error;

cudaError_t cuda_explain(cudaError_t error, const char *format, ...)
{
	char text[2048];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, "tycho: %s\n", text);
	return error;
}

cudaError_t cuda_from_errno(int error)
{
	if (!error)
		return cudaSuccess;
	if (error == -ENOMEM || error == -ENOSPC || error == -EDQUOT)
		return cudaErrorMemoryAllocation;
	return cuda_explain(cudaErrorUnknown, "%s", gpu_error());
}

int cuda_diagnose(struct queue_group *group, struct gpu_queue *queue)
{
	struct tycho_fault fault = { 0 };

	cuda_explain(0, "%s", gpu_error());
	gpu_queue_fault(queue, &fault, sizeof(fault));
	if (fault.kind == TYCHO_FAULT_OUT_OF_RANGE &&
	    fault.memory == TYCHO_MEMORY_LOCAL)
		cuda_explain(
			0, "if the kernel recurses, raise cudaLimitStackSize");
	switch (fault.kind) {
	case TYCHO_FAULT_UNMAPPED:
	case TYCHO_FAULT_PROTECTION:
	case TYCHO_FAULT_OUT_OF_RANGE:
		return fault.access == TYCHO_ACCESS_EXECUTE ?
			       cudaErrorInvalidPc :
			       cudaErrorIllegalAddress;
	case TYCHO_FAULT_MISALIGNED:
		return cudaErrorMisalignedAddress;
	case TYCHO_FAULT_ECC:
		return cudaErrorECCUncorrectable;
	case TYCHO_FAULT_INSTRUCTION:
		return cudaErrorIllegalInstruction;
	case TYCHO_FAULT_TRAP:
		return output_has_assertion(context_of(group)) ?
			       cudaErrorAssert :
			       cudaErrorLaunchFailure;
	default:
		return cudaErrorLaunchFailure;
	}
}

/* CUDA reads the list up to the first entry that names no device. */
static bool is_visible(void)
{
	const char *list = getenv("CUDA_VISIBLE_DEVICES");
	char *end;

	return !list || (!strtol(list, &end, 10) && end != list);
}

static cudaError_t open_device(void)
{
	const char *blocking = getenv("CUDA_LAUNCH_BLOCKING");
	static bool explained;

	if (!is_visible())
		return cudaErrorNoDevice;
	if (runtime_open()) {
		if (!explained)
			cuda_explain(0, "%s", gpu_error());
		explained = true;
		return cudaErrorNoDevice;
	}
	cuda.is_initialized = true;
	cuda.launches_block = blocking && strtol(blocking, NULL, 10);
	return cudaSuccess;
}

cudaError_t cuda_enter_device(void)
{
	pthread_mutex_lock(&runtime.lock);
	if (runtime.is_forked || (in_driver_call && !cuda.is_initialized))
		return cudaErrorInitializationError;
	return runtime.device ? cudaSuccess : open_device();
}

cudaError_t cuda_result(cudaError_t error)
{
	if (error && error != cudaErrorNotReady && !in_driver_call)
		last_error = error;
	return error;
}

cudaError_t cuda_leave(cudaError_t error)
{
	pthread_mutex_unlock(&runtime.lock);
	return cuda_result(error);
}
