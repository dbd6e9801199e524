// SPDX-License-Identifier: MIT
/* The driver API: memory, streams and events. */
#include "runtime/cuda/copy.h"
#include "runtime/cuda/driver/driver.h"

static cudaError_t fill(CUdeviceptr to, uint32_t value, size_t value_bytes,
			size_t count, cudaStream_t stream)
{
	const struct copy c = { .to = { gpu_pointer(to), count * value_bytes },
				.extent = { count * value_bytes, 1, 1 },
				.kind = cudaMemcpyHostToDevice,
				.pattern = value,
				.pattern_bytes = value_bytes };

	if (to % value_bytes || count > SIZE_MAX / value_bytes)
		return cudaErrorInvalidValue;
	return LOCKED(copy_run(c, stream));
}

CUresult cuMemGetInfo(size_t *available, size_t *total)
{
	return DRIVER(cudaMemGetInfo(available, total));
}

CUresult cuMemAlloc(CUdeviceptr *pointer, size_t bytes)
{
	return DRIVER(bytes ? cudaMalloc((void **)pointer, bytes) :
			      cudaErrorInvalidValue);
}

CUresult cuMemAllocPitch(CUdeviceptr *pointer, size_t *pitch, size_t width,
			 size_t height, unsigned int element_bytes)
{
	if (!width || !height ||
	    (element_bytes != 4 && element_bytes != 8 && element_bytes != 16))
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(cudaMallocPitch((void **)pointer, pitch, width, height));
}

CUresult cuMemAllocManaged(CUdeviceptr *pointer, size_t bytes,
			   unsigned int flags)
{
	return DRIVER(cudaMallocManaged((void **)pointer, bytes, flags));
}

CUresult cuMemAllocHost(void **pointer, size_t bytes)
{
	return DRIVER(cudaMallocHost(pointer, bytes));
}

CUresult cuMemHostAlloc(void **pointer, size_t bytes, unsigned int flags)
{
	return DRIVER(cudaHostAlloc(pointer, bytes, flags));
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr *device, void *host,
				   unsigned int flags)
{
	return DRIVER(cudaHostGetDevicePointer((void **)device, host, flags));
}

CUresult cuMemHostRegister(void *pointer, size_t bytes, unsigned int flags)
{
	return DRIVER(cudaHostRegister(pointer, bytes, flags));
}

CUresult cuMemHostUnregister(void *pointer)
{
	return DRIVER(cudaHostUnregister(pointer));
}

CUresult cuMemFree(CUdeviceptr pointer)
{
	return DRIVER(cudaFree(gpu_pointer(pointer)));
}

CUresult cuMemFreeHost(void *pointer)
{
	return DRIVER(cudaFreeHost(pointer));
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
	return DRIVER(cudaMemcpy(gpu_pointer(to), gpu_pointer(from), bytes,
				 cudaMemcpyDefault));
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
		       CUstream stream)
{
	return DRIVER(cudaMemcpyAsync(gpu_pointer(to), gpu_pointer(from), bytes,
				      cudaMemcpyDefault, stream));
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t bytes)
{
	return DRIVER(cudaMemcpy(gpu_pointer(to), from, bytes,
				 cudaMemcpyHostToDevice));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes,
			   CUstream stream)
{
	return DRIVER(cudaMemcpyAsync(gpu_pointer(to), from, bytes,
				      cudaMemcpyHostToDevice, stream));
}

CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t bytes)
{
	return DRIVER(cudaMemcpy(to, gpu_pointer(from), bytes,
				 cudaMemcpyDeviceToHost));
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes,
			   CUstream stream)
{
	return DRIVER(cudaMemcpyAsync(to, gpu_pointer(from), bytes,
				      cudaMemcpyDeviceToHost, stream));
}

CUresult cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes)
{
	return DRIVER(cudaMemcpy(gpu_pointer(to), gpu_pointer(from), bytes,
				 cudaMemcpyDeviceToDevice));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes,
			   CUstream stream)
{
	return DRIVER(cudaMemcpyAsync(gpu_pointer(to), gpu_pointer(from), bytes,
				      cudaMemcpyDeviceToDevice, stream));
}

CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count)
{
	return DRIVER(fill(to, value, sizeof(value), count, SYNCHRONOUS));
}

CUresult cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count)
{
	return DRIVER(fill(to, value, sizeof(value), count, SYNCHRONOUS));
}

CUresult cuMemsetD32(CUdeviceptr to, unsigned int value, size_t count)
{
	return DRIVER(fill(to, value, sizeof(value), count, SYNCHRONOUS));
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count,
			 CUstream stream)
{
	return DRIVER(fill(to, value, sizeof(value), count, stream));
}

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned int value, size_t count,
			  CUstream stream)
{
	return DRIVER(fill(to, value, sizeof(value), count, stream));
}

CUresult cuStreamCreate(CUstream *stream, unsigned int flags)
{
	return DRIVER(cudaStreamCreateWithFlags(stream, flags));
}

CUresult cuEventCreate(CUevent *event, unsigned int flags)
{
	return DRIVER(cudaEventCreateWithFlags(event, flags));
}

CUresult cuStreamAddCallback(CUstream stream, CUstreamCallback callback,
			     void *data, unsigned int flags)
{
	return DRIVER(cudaStreamAddCallback(
		stream, (cudaStreamCallback_t)callback, data, flags));
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned int flags,
				    int priority)
{
	return DRIVER(cudaStreamCreateWithPriority(stream, flags, priority));
}

CUresult cuStreamDestroy(CUstream stream)
{
	return DRIVER(cudaStreamDestroy(stream));
}

CUresult cuStreamQuery(CUstream stream)
{
	return DRIVER(cudaStreamQuery(stream));
}

CUresult cuStreamSynchronize(CUstream stream)
{
	return DRIVER(cudaStreamSynchronize(stream));
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned int flags)
{
	return DRIVER(cudaStreamWaitEvent(stream, event, flags));
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
	return DRIVER(cudaLaunchHostFunc(stream, function, data));
}

CUresult cuEventDestroy(CUevent event)
{
	return DRIVER(cudaEventDestroy(event));
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
	return DRIVER(cudaEventRecord(event, stream));
}

CUresult cuEventQuery(CUevent event)
{
	return DRIVER(cudaEventQuery(event));
}

CUresult cuEventSynchronize(CUevent event)
{
	return DRIVER(cudaEventSynchronize(event));
}

CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end)
{
	return DRIVER(cudaEventElapsedTime(ms, start, end));
}
