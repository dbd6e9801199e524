/* SPDX-License-Identifier: MIT */
/* What device code may call of the C library and of the runtime API. */
#ifndef TYCHO_DEVICE_RUNTIME_API_H
#define TYCHO_DEVICE_RUNTIME_API_H

#pragma clang system_header

/* Its launches run in order, once the grid and all its other children have ended. */
#define cudaStreamTailLaunch ((cudaStream_t)3)
/* Its launches wait for nothing, as if each had a new stream. */
#define cudaStreamFireAndForget ((cudaStream_t)4)

/* The device library, which is C, needs only those. */
#ifdef __cplusplus

#include "cuda_runtime_api.h"

/* clang-format off */
extern "C" {
__device__ int vprintf(const char *format, const char *arguments);
__device__ int printf(const char *format, ...);
__device__ void __assertfail(const char *condition, const char *file, unsigned int line,
			     const char *function, size_t character_bytes)
	__attribute__((__noreturn__));

__device__ void *cudaGetParameterBuffer(size_t alignment, size_t bytes);
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block,
					unsigned int shared_bytes = 0, TYCHO_STREAM);
__device__ cudaError_t cudaDeviceSynchronize(void);
__device__ cudaError_t cudaGetLastError(void);
__device__ cudaError_t cudaPeekAtLastError(void);
__device__ const char *cudaGetErrorName(cudaError_t error);
__device__ const char *cudaGetErrorString(cudaError_t error);
__device__ cudaError_t cudaGetDevice(int *device);
__device__ cudaError_t cudaGetDeviceCount(int *count);
__device__ cudaError_t cudaMalloc(void **pointer, size_t bytes);
__device__ cudaError_t cudaFree(void *pointer);
__device__ cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned int flags);
__device__ cudaError_t cudaStreamDestroy(cudaStream_t stream);
__device__ cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
					   unsigned int flags = 0);
__device__ cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned int flags);
__device__ cudaError_t cudaEventRecord(cudaEvent_t event, TYCHO_STREAM);
__device__ cudaError_t cudaEventDestroy(cudaEvent_t event);
__device__ cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
				       enum cudaMemcpyKind kind, TYCHO_STREAM);
__device__ cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, TYCHO_STREAM);

/* The tables of abstract classes name it. */
__attribute__((__weak__)) __device__ void __cxa_pure_virtual(void)
{
	__builtin_trap();
}
}

template <class T> TYCHO_DEVICE cudaError_t cudaMalloc(T **pointer, size_t bytes)
{
	return cudaMalloc((void **)pointer, bytes);
}

/* CUB's way around a deprecation. */
TYCHO_DEVICE cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance(void)
{
	return cudaDeviceSynchronize();
}

/* glibc's assert() calls this. */
TYCHO_DEVICE __attribute__((__noreturn__)) void
__assert_fail(const char *condition, const char *file, unsigned int line, const char *function)
{
	__assertfail(condition, file, line, function, 1);
}

namespace std {
using ::printf;
}
/* clang-format on */

#endif
#endif
