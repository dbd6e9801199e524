// SPDX-License-Identifier: MIT
/* The rest of the runtime API in device code: errors, and making handles. */
#include "runtime/cuda/device/nest.h"
#include "runtime/cuda/device/thread.h"

cudaError_t cudaPeekAtLastError(void);
cudaError_t cudaGetLastError(void);
const char *cudaGetErrorName(cudaError_t error);
const char *cudaGetErrorString(cudaError_t error);
cudaError_t cudaGetDevice(int *device);
cudaError_t cudaGetDeviceCount(int *count);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags);
cudaError_t cudaStreamDestroy(cudaStream_t stream);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);

cudaError_t cudaPeekAtLastError(void)
{
	cudaError_t error;

	__asm__ volatile("ld.local.u32 %0, [%1];"
			 : "=r"(error)
			 : "n"(TYCHO_LOCAL_LAST_ERROR));
	return error;
}

cudaError_t cudaGetLastError(void)
{
	cudaError_t error = cudaPeekAtLastError();

	__asm__ volatile("st.local.u32 [%0], 0;"
			 :
			 : "n"(TYCHO_LOCAL_LAST_ERROR));
	return error;
}

#include "runtime/cuda/error_texts.h"

cudaError_t cudaGetDevice(int *device)
{
	*device = 0;
	return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
	*count = 1;
	return cudaSuccess;
}

/* It stands for no memory, so one that is never destroyed costs nothing. */
static void *new_handle(uint64_t kind)
{
	static uint64_t count __asm__("__tycho_handles");

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's way. */
	return (void *)(kind | (ADD(&count, 1) & NEST_HANDLE_NUMBER));
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags)
{
	if (flags != cudaStreamNonBlocking)
		return note_error(cudaErrorInvalidValue);
	*stream = new_handle(NEST_STREAM);
	return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags)
{
	if (flags != cudaEventDisableTiming)
		return note_error(cudaErrorInvalidValue);
	*event = new_handle(NEST_EVENT);
	return cudaSuccess;
}

static cudaError_t check_handle(const void *handle, uint64_t kind)
{
	return note_error(nest_is_handle(handle, kind) ?
				  cudaSuccess :
				  cudaErrorInvalidResourceHandle);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
	return check_handle(stream, NEST_STREAM);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
	return check_handle(event, NEST_EVENT);
}
