// SPDX-License-Identifier: MIT
/* The driver API: errors, the device, and the current context's settings. */
#include <stdio.h>

#include "runtime/cuda/driver/driver.h"

CUresult driver_result(cudaError_t error)
{
	in_driver_call = false;
	switch (error) {
#define TYCHO_RUNTIME_ERROR(number, name, text) case number:
#define TYCHO_ERROR(number, name, driver, text)
#include "tycho_cuda_errors.h"
#undef TYCHO_ERROR
#undef TYCHO_RUNTIME_ERROR
		return CUDA_ERROR_INVALID_VALUE;
	default:
		return (CUresult)error;
	}
}

CUresult cuGetErrorName(CUresult error, const char **name)
{
	if (!name)
		return CUDA_ERROR_INVALID_VALUE;
	switch (error) {
	case CUDA_SUCCESS:
		*name = "CUDA_SUCCESS";
		return CUDA_SUCCESS;
#define TYCHO_RUNTIME_ERROR(number, runtime, text)
#define TYCHO_ERROR(number, runtime, driver, text) \
	case number:                               \
		*name = "CUDA_ERROR_" #driver;     \
		return CUDA_SUCCESS;
#include "tycho_cuda_errors.h"
#undef TYCHO_ERROR
#undef TYCHO_RUNTIME_ERROR
	default:
		*name = NULL;
		return CUDA_ERROR_INVALID_VALUE;
	}
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
	CUresult result = cuGetErrorName(error, text);

	if (!result)
		*text = cudaGetErrorString((cudaError_t)error);
	return result;
}

CUresult cuInit(unsigned int flags)
{
	cudaError_t error;

	if (flags)
		return CUDA_ERROR_INVALID_VALUE;
	error = cuda_enter_device();
	return DRIVER(cuda_leave(error));
}

CUresult cuDriverGetVersion(int *version)
{
	return DRIVER(cudaDriverGetVersion(version));
}

CUresult cuDeviceGetCount(int *count)
{
	return DRIVER(cudaGetDeviceCount(count));
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
	return DRIVER(
		WITH_DEVICE(ordinal ? cudaErrorInvalidDevice : cudaSuccess) ?:
			cudaGetDevice(device));
}

CUresult cuDeviceGetName(char *name, int bytes, CUdevice device)
{
	struct cudaDeviceProp p;
	CUresult result = DRIVER(cudaGetDeviceProperties(&p, device));

	if (result || !name || bytes <= 0)
		return result ?: CUDA_ERROR_INVALID_VALUE;
	snprintf(name, bytes, "%s", p.name);
	return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute,
			      CUdevice device)
{
	return DRIVER(cudaDeviceGetAttribute(
		value, (enum cudaDeviceAttr)attribute, device));
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
{
	return DRIVER(
		cudaDeviceGetAttribute(major, cudaDevAttrComputeCapabilityMajor, device) ?:
			cudaDeviceGetAttribute(
				minor, cudaDevAttrComputeCapabilityMinor,
				device));
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
	struct cudaDeviceProp p;
	CUresult result = DRIVER(cudaGetDeviceProperties(&p, device));

	if (result || !bytes)
		return result ?: CUDA_ERROR_INVALID_VALUE;
	*bytes = p.totalGlobalMem;
	return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *can, CUdevice device, CUdevice peer)
{
	return DRIVER(cudaDeviceCanAccessPeer(can, device, peer));
}

/* There is one GPU, and it is not its own peer. */
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned int flags)
{
	if (flags)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(!peer || peer == context ?
				     cudaErrorDeviceUninitialized :
				     cudaErrorPeerAccessUnsupported));
}

CUresult cuCtxGetDevice(CUdevice *device)
{
	return DRIVER(LOCKED(cudaSuccess) ?: cudaGetDevice(device));
}

CUresult cuCtxSynchronize(void)
{
	return DRIVER(cudaDeviceSynchronize());
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value)
{
	return DRIVER(cudaDeviceSetLimit((enum cudaLimit)limit, value));
}

CUresult cuCtxGetLimit(size_t *value, CUlimit limit)
{
	return DRIVER(cudaDeviceGetLimit(value, (enum cudaLimit)limit));
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest)
{
	return DRIVER(cudaDeviceGetStreamPriorityRange(least, greatest));
}

CUresult cuProfilerStart(void)
{
	return DRIVER(cudaProfilerStart());
}

CUresult cuProfilerStop(void)
{
	return DRIVER(cudaProfilerStop());
}
