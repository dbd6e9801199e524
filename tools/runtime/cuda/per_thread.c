// SPDX-License-Identifier: MIT
/* The calls for files in which stream 0 is cudaStreamPerThread. */
#include "runtime/cuda/per_thread.h"

/* clang-format off */
RUNTIME_CALL(cudaMemPrefetchAsync,
	(const void *pointer, size_t bytes, int device, cudaStream_t stream),
	pointer, bytes, device, stream)
RUNTIME_CALL(cudaStreamAttachMemAsync,
	(cudaStream_t stream, void *pointer, size_t bytes, unsigned int flags),
	stream, pointer, bytes, flags)
RUNTIME_CALL(cudaMemcpy,
	(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind),
	to, from, bytes, kind)
RUNTIME_CALL(cudaMemcpyAsync,
	(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind, cudaStream_t stream),
	to, from, bytes, kind, stream)
RUNTIME_CALL(cudaMemcpyPeer,
	(void *to, int to_device, const void *from, int from_device, size_t bytes),
	to, to_device, from, from_device, bytes)
RUNTIME_CALL(cudaMemcpyPeerAsync,
	(void *to, int to_device, const void *from, int from_device, size_t bytes,
	 cudaStream_t stream),
	to, to_device, from, from_device, bytes, stream)
RUNTIME_CALL(cudaMemcpy2D,
	(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
	 size_t height, enum cudaMemcpyKind kind),
	to, to_pitch, from, from_pitch, width, height, kind)
RUNTIME_CALL(cudaMemcpy2DAsync,
	(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
	 size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
	to, to_pitch, from, from_pitch, width, height, kind, stream)
RUNTIME_CALL(cudaMemcpy3D, (const struct cudaMemcpy3DParms *copy), copy)
RUNTIME_CALL(cudaMemcpy3DAsync,
	(const struct cudaMemcpy3DParms *copy, cudaStream_t stream),
	copy, stream)
RUNTIME_CALL(cudaMemcpyToSymbol,
	(const void *symbol, const void *from, size_t bytes, size_t offset,
	 enum cudaMemcpyKind kind),
	symbol, from, bytes, offset, kind)
RUNTIME_CALL(cudaMemcpyToSymbolAsync,
	(const void *symbol, const void *from, size_t bytes, size_t offset,
	 enum cudaMemcpyKind kind, cudaStream_t stream),
	symbol, from, bytes, offset, kind, stream)
RUNTIME_CALL(cudaMemcpyFromSymbol,
	(void *to, const void *symbol, size_t bytes, size_t offset, enum cudaMemcpyKind kind),
	to, symbol, bytes, offset, kind)
RUNTIME_CALL(cudaMemcpyFromSymbolAsync,
	(void *to, const void *symbol, size_t bytes, size_t offset, enum cudaMemcpyKind kind,
	 cudaStream_t stream),
	to, symbol, bytes, offset, kind, stream)
RUNTIME_CALL(cudaMemset, (void *to, int value, size_t bytes), to, value, bytes)
RUNTIME_CALL(cudaMemsetAsync,
	(void *to, int value, size_t bytes, cudaStream_t stream),
	to, value, bytes, stream)
RUNTIME_CALL(cudaMemset2D,
	(void *to, size_t pitch, int value, size_t width, size_t height),
	to, pitch, value, width, height)
RUNTIME_CALL(cudaMemset2DAsync,
	(void *to, size_t pitch, int value, size_t width, size_t height, cudaStream_t stream),
	to, pitch, value, width, height, stream)
RUNTIME_CALL(cudaMemset3D,
	(struct cudaPitchedPtr to, int value, struct cudaExtent extent),
	to, value, extent)
RUNTIME_CALL(cudaMemset3DAsync,
	(struct cudaPitchedPtr to, int value, struct cudaExtent extent, cudaStream_t stream),
	to, value, extent, stream)
RUNTIME_CALL(cudaStreamGetFlags, (cudaStream_t stream, unsigned int *flags), stream, flags)
RUNTIME_CALL(cudaStreamGetPriority, (cudaStream_t stream, int *priority), stream, priority)
RUNTIME_CALL(cudaStreamQuery, (cudaStream_t stream), stream)
RUNTIME_CALL(cudaStreamSynchronize, (cudaStream_t stream), stream)
RUNTIME_CALL(cudaStreamWaitEvent,
	(cudaStream_t stream, cudaEvent_t event, unsigned int flags),
	stream, event, flags)
RUNTIME_CALL(cudaStreamAddCallback,
	(cudaStream_t stream, cudaStreamCallback_t callback, void *data, unsigned int flags),
	stream, callback, data, flags)
RUNTIME_CALL(cudaLaunchHostFunc,
	(cudaStream_t stream, cudaHostFn_t function, void *data),
	stream, function, data)
RUNTIME_CALL(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream), event, stream)
RUNTIME_CALL(cudaLaunchKernel,
	(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
	 cudaStream_t stream),
	kernel, grid, block, arguments, shared_bytes, stream)
RUNTIME_CALL(cudaConfigureCall,
	(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream),
	grid, block, shared_bytes, stream)
RUNTIME_CALL(cudaMemcpyToArray,
	(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
	 enum cudaMemcpyKind kind),
	to, x, y, from, bytes, kind)
RUNTIME_CALL(cudaMemcpyToArrayAsync,
	(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
	 enum cudaMemcpyKind kind, cudaStream_t stream),
	to, x, y, from, bytes, kind, stream)
RUNTIME_CALL(cudaMemcpyFromArray,
	(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
	 enum cudaMemcpyKind kind),
	to, from, x, y, bytes, kind)
RUNTIME_CALL(cudaMemcpy2DToArray,
	(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
	 size_t height, enum cudaMemcpyKind kind),
	to, x, y, from, pitch, width, height, kind)
RUNTIME_CALL(cudaMemcpy2DToArrayAsync,
	(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width,
	 size_t height, enum cudaMemcpyKind kind, cudaStream_t stream),
	to, x, y, from, pitch, width, height, kind, stream)
RUNTIME_CALL(cudaMemcpy2DFromArray,
	(void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width,
	 size_t height, enum cudaMemcpyKind kind),
	to, pitch, from, x, y, width, height, kind)
RUNTIME_CALL(cudaEventRecordWithFlags,
	(cudaEvent_t event, cudaStream_t stream, unsigned int flags),
	event, stream, flags)
RUNTIME_CALL(cudaLaunchCooperativeKernel,
	(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
	 cudaStream_t stream),
	kernel, grid, block, arguments, shared_bytes, stream)
RUNTIME_CALL(cudaMallocAsync,
	(void **pointer, size_t bytes, cudaStream_t stream),
	pointer, bytes, stream)
RUNTIME_CALL(cudaMallocFromPoolAsync,
	(void **pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream),
	pointer, bytes, pool, stream)
RUNTIME_CALL(cudaFreeAsync, (void *pointer, cudaStream_t stream), pointer, stream)
RUNTIME_CALL(cudaGraphLaunch, (cudaGraphExec_t exec, cudaStream_t stream), exec, stream)
RUNTIME_CALL(cudaGraphUpload, (cudaGraphExec_t exec, cudaStream_t stream), exec, stream)
RUNTIME_CALL(cudaStreamBeginCapture,
	(cudaStream_t stream, enum cudaStreamCaptureMode mode),
	stream, mode)
RUNTIME_CALL(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph), stream, graph)
RUNTIME_CALL(cudaStreamIsCapturing,
	(cudaStream_t stream, enum cudaStreamCaptureStatus *status),
	stream, status)
RUNTIME_CALL(cudaStreamGetCaptureInfo,
	(cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id),
	stream, status, id)
RUNTIME_CALL(cudaStreamGetCaptureInfo_v2,
	(cudaStream_t stream, enum cudaStreamCaptureStatus *status, unsigned long long *id,
	 cudaGraph_t *graph, const cudaGraphNode_t **dependencies, size_t *count),
	stream, status, id, graph, dependencies, count)
RUNTIME_CALL(cudaStreamUpdateCaptureDependencies,
	(cudaStream_t stream, cudaGraphNode_t *dependencies, size_t count, unsigned int flags),
	stream, dependencies, count, flags)
DRIVER_CALL(cuLaunchKernel,
	(CUfunction function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
	 unsigned int block_x, unsigned int block_y, unsigned int block_z,
	 unsigned int shared_bytes, CUstream stream, void **arguments, void **extra),
	function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
	arguments, extra)
DRIVER_CALL(cuMemcpy, (CUdeviceptr to, CUdeviceptr from, size_t bytes), to, from, bytes)
DRIVER_CALL(cuMemcpyAsync,
	(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream),
	to, from, bytes, stream)
DRIVER_CALL(cuMemcpyHtoD, (CUdeviceptr to, const void *from, size_t bytes), to, from, bytes)
DRIVER_CALL(cuMemcpyDtoH, (void *to, CUdeviceptr from, size_t bytes), to, from, bytes)
DRIVER_CALL(cuMemcpyDtoD, (CUdeviceptr to, CUdeviceptr from, size_t bytes), to, from, bytes)
DRIVER_CALL(cuMemPrefetchAsync,
	(CUdeviceptr pointer, size_t bytes, CUdevice device, CUstream stream),
	pointer, bytes, device, stream)
DRIVER_CALL(cuMemcpyHtoDAsync,
	(CUdeviceptr to, const void *from, size_t bytes, CUstream stream),
	to, from, bytes, stream)
DRIVER_CALL(cuMemcpyDtoHAsync,
	(void *to, CUdeviceptr from, size_t bytes, CUstream stream),
	to, from, bytes, stream)
DRIVER_CALL(cuMemcpyDtoDAsync,
	(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream),
	to, from, bytes, stream)
DRIVER_CALL(cuMemcpy2D, (const CUDA_MEMCPY2D *copy), copy)
DRIVER_CALL(cuMemsetD8, (CUdeviceptr to, unsigned char value, size_t count), to, value, count)
DRIVER_CALL(cuMemsetD16, (CUdeviceptr to, unsigned short value, size_t count), to, value, count)
DRIVER_CALL(cuMemsetD32, (CUdeviceptr to, unsigned int value, size_t count), to, value, count)
DRIVER_CALL(cuMemsetD8Async,
	(CUdeviceptr to, unsigned char value, size_t count, CUstream stream),
	to, value, count, stream)
DRIVER_CALL(cuMemsetD32Async,
	(CUdeviceptr to, unsigned int value, size_t count, CUstream stream),
	to, value, count, stream)
DRIVER_CALL(cuStreamQuery, (CUstream stream), stream)
DRIVER_CALL(cuStreamSynchronize, (CUstream stream), stream)
DRIVER_CALL(cuStreamWaitEvent,
	(CUstream stream, CUevent event, unsigned int flags),
	stream, event, flags)
DRIVER_CALL(cuStreamAddCallback,
	(CUstream stream, CUstreamCallback callback, void *data, unsigned int flags),
	stream, callback, data, flags)
DRIVER_CALL(cuLaunchHostFunc,
	(CUstream stream, CUhostFn function, void *data),
	stream, function, data)
DRIVER_CALL(cuEventRecord, (CUevent event, CUstream stream), event, stream)
/* clang-format on */
