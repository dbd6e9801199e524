/* SPDX-License-Identifier: MIT */
/* The runtime API's overloads for C++. */
#ifndef TYCHO_RUNTIME_TEMPLATES_H
#define TYCHO_RUNTIME_TEMPLATES_H

#include "cuda_runtime_api.h"

/* clang-format off */
extern "C++" {

#define TYCHO_OVERLOAD(name, parameters, ...)                                  \
	static inline cudaError_t name parameters                              \
	{                                                                      \
		return ::name(__VA_ARGS__);                                    \
	}
#define TYCHO_FOR_TYPE template <class T> TYCHO_OVERLOAD
#define TYCHO_FOR_TEXTURE                                                      \
	template <class T, int shape, enum cudaTextureReadMode mode>           \
	TYCHO_OVERLOAD
#define TYCHO_TEXTURE const texture<T, shape, mode> &t
#define TYCHO_FORMAT const cudaChannelFormatDesc &format
#define TYCHO_SYMBOL ((const void *)&symbol)

TYCHO_FOR_TYPE(cudaMalloc, (T **p, size_t bytes), (void **)p, bytes)
TYCHO_FOR_TYPE(cudaMallocPitch, (T **p, size_t *pitch, size_t width, size_t height),
	       (void **)p, pitch, width, height)
TYCHO_FOR_TYPE(cudaMallocManaged,
	       (T **p, size_t bytes, unsigned int flags = cudaMemAttachGlobal),
	       (void **)p, bytes, flags)
TYCHO_FOR_TYPE(cudaHostAlloc, (T **p, size_t bytes, unsigned int flags),
	       (void **)p, bytes, flags)
TYCHO_FOR_TYPE(cudaHostGetDevicePointer, (T **p, void *host, unsigned int flags),
	       (void **)p, host, flags)

TYCHO_FOR_TYPE(cudaMallocAsync, (T **p, size_t bytes, cudaStream_t stream),
	       (void **)p, bytes, stream)
TYCHO_FOR_TYPE(cudaMallocFromPoolAsync,
	       (T **p, size_t bytes, cudaMemPool_t pool, cudaStream_t stream),
	       (void **)p, bytes, pool, stream)

template <class T>
static inline cudaError_t cudaMallocAsync(T **p, size_t bytes, cudaMemPool_t pool,
					  cudaStream_t stream)
{
	return ::cudaMallocFromPoolAsync((void **)p, bytes, pool, stream);
}

/* The form of CUDA 12. */
static inline cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
					       unsigned long long flags = 0)
{
	return ::cudaGraphInstantiateWithFlags(exec, graph, flags);
}

template <class T>
static inline cudaError_t cudaMallocHost(T **p, size_t bytes, unsigned int flags = 0)
{
	return ::cudaHostAlloc((void **)p, bytes, flags);
}

static inline cudaError_t cudaEventCreate(cudaEvent_t *event, unsigned int flags)
{
	return ::cudaEventCreateWithFlags(event, flags);
}

TYCHO_FOR_TYPE(cudaMemcpyToSymbol,
	       (const T &symbol, const void *from, size_t bytes, size_t offset = 0,
		cudaMemcpyKind kind = cudaMemcpyHostToDevice),
	       TYCHO_SYMBOL, from, bytes, offset, kind)
TYCHO_FOR_TYPE(cudaMemcpyToSymbolAsync,
	       (const T &symbol, const void *from, size_t bytes, size_t offset = 0,
		cudaMemcpyKind kind = cudaMemcpyHostToDevice, TYCHO_STREAM),
	       TYCHO_SYMBOL, from, bytes, offset, kind, stream)
TYCHO_FOR_TYPE(cudaMemcpyFromSymbol,
	       (void *to, const T &symbol, size_t bytes, size_t offset = 0,
		cudaMemcpyKind kind = cudaMemcpyDeviceToHost),
	       to, TYCHO_SYMBOL, bytes, offset, kind)
TYCHO_FOR_TYPE(cudaMemcpyFromSymbolAsync,
	       (void *to, const T &symbol, size_t bytes, size_t offset = 0,
		cudaMemcpyKind kind = cudaMemcpyDeviceToHost, TYCHO_STREAM),
	       to, TYCHO_SYMBOL, bytes, offset, kind, stream)
TYCHO_FOR_TYPE(cudaGetSymbolAddress, (void **p, const T &symbol), p, TYCHO_SYMBOL)
TYCHO_FOR_TYPE(cudaGetSymbolSize, (size_t *bytes, const T &symbol), bytes, TYCHO_SYMBOL)

#define TYCHO_TO_SYMBOL const T &symbol, const void *from, size_t bytes, size_t offset, cudaMemcpyKind kind
#define TYCHO_FROM_SYMBOL void *to, const T &symbol, size_t bytes, size_t offset, cudaMemcpyKind kind
TYCHO_FOR_TYPE(cudaGraphAddMemcpyNodeToSymbol, (TYCHO_NEW_NODE, TYCHO_TO_SYMBOL),
	       node, graph, dependencies, count, TYCHO_SYMBOL, from, bytes, offset, kind)
TYCHO_FOR_TYPE(cudaGraphAddMemcpyNodeFromSymbol, (TYCHO_NEW_NODE, TYCHO_FROM_SYMBOL),
	       node, graph, dependencies, count, to, TYCHO_SYMBOL, bytes, offset, kind)
TYCHO_FOR_TYPE(cudaGraphMemcpyNodeSetParamsToSymbol, (cudaGraphNode_t node, TYCHO_TO_SYMBOL),
	       node, TYCHO_SYMBOL, from, bytes, offset, kind)
TYCHO_FOR_TYPE(cudaGraphMemcpyNodeSetParamsFromSymbol, (cudaGraphNode_t node, TYCHO_FROM_SYMBOL),
	       node, to, TYCHO_SYMBOL, bytes, offset, kind)
TYCHO_FOR_TYPE(cudaGraphExecMemcpyNodeSetParamsToSymbol,
	       (cudaGraphExec_t exec, cudaGraphNode_t node, TYCHO_TO_SYMBOL),
	       exec, node, TYCHO_SYMBOL, from, bytes, offset, kind)
TYCHO_FOR_TYPE(cudaGraphExecMemcpyNodeSetParamsFromSymbol,
	       (cudaGraphExec_t exec, cudaGraphNode_t node, TYCHO_FROM_SYMBOL),
	       exec, node, to, TYCHO_SYMBOL, bytes, offset, kind)

TYCHO_FOR_TYPE(cudaLaunchCooperativeKernel,
	       (T *kernel, dim3 grid, dim3 block, void **arguments,
		size_t shared_bytes = 0, TYCHO_STREAM),
	       (const void *)kernel, grid, block, arguments, shared_bytes, stream)
TYCHO_FOR_TYPE(cudaLaunchKernel,
	       (T *kernel, dim3 grid, dim3 block, void **arguments,
		size_t shared_bytes = 0, TYCHO_STREAM),
	       (const void *)kernel, grid, block, arguments, shared_bytes, stream)
TYCHO_FOR_TYPE(cudaLaunch, (T *kernel), (const void *)kernel)
TYCHO_FOR_TYPE(cudaSetupArgument, (T argument, size_t offset),
	       (const void *)&argument, sizeof(T), offset)
TYCHO_FOR_TYPE(cudaFuncGetAttributes, (cudaFuncAttributes *attributes, T *kernel),
	       attributes, (const void *)kernel)
TYCHO_FOR_TYPE(cudaFuncSetAttribute, (T *kernel, cudaFuncAttribute attribute, int value),
	       (const void *)kernel, attribute, value)
TYCHO_FOR_TYPE(cudaFuncSetCacheConfig, (T *kernel, cudaFuncCache preference),
	       (const void *)kernel, preference)
TYCHO_FOR_TYPE(cudaFuncSetSharedMemConfig, (T *kernel, cudaSharedMemConfig preference),
	       (const void *)kernel, preference)
TYCHO_FOR_TYPE(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
	       (int *blocks, T *kernel, int threads, size_t shared_bytes),
	       blocks, (const void *)kernel, threads, shared_bytes)
TYCHO_FOR_TYPE(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
	       (int *blocks, T *kernel, int threads, size_t shared_bytes, unsigned int flags),
	       blocks, (const void *)kernel, threads, shared_bytes, flags)

/* Finds the largest of the blocks that put the most threads on an SM. */
template <class Sizer, class T>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid, int *block, T kernel,
					       Sizer shared_bytes, int limit = 0)
{
	cudaFuncAttributes attributes;
	int sms, best = 0;
	cudaError_t error = cudaFuncGetAttributes(&attributes, (const void *)kernel);

	if (!error)
		error = cudaDeviceGetAttribute(&sms, cudaDevAttrMultiProcessorCount, 0);
	if (!error && (!limit || limit > attributes.maxThreadsPerBlock))
		limit = attributes.maxThreadsPerBlock;
	*grid = *block = 0;
	for (int threads = limit; !error && threads > 0; threads = (threads - 1) / 32 * 32) {
		int blocks = 0;

		error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
			&blocks, (const void *)kernel, threads, shared_bytes(threads));
		if (blocks * threads > best) {
			best = blocks * threads;
			*grid = blocks * sms;
			*block = threads;
		}
	}
	return error;
}

struct __tycho_fixed_size {
	size_t bytes;

	size_t operator()(int) const { return bytes; }
};

template <class T>
static inline cudaError_t
cudaOccupancyMaxPotentialBlockSize(int *grid, int *block, T kernel,
				   size_t shared_bytes = 0, int limit = 0)
{
	__tycho_fixed_size size = { shared_bytes };

	return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid, block, kernel, size, limit);
}

TYCHO_FOR_TEXTURE(cudaBindTexture,
		  (size_t *offset, TYCHO_TEXTURE, const void *p, TYCHO_FORMAT, size_t bytes = UINT_MAX),
		  offset, &t, p, &format, bytes)
TYCHO_FOR_TEXTURE(cudaBindTexture,
		  (size_t *offset, TYCHO_TEXTURE, const void *p, size_t bytes = UINT_MAX),
		  offset, &t, p, &t.channelDesc, bytes)
TYCHO_FOR_TEXTURE(cudaBindTexture2D,
		  (size_t *offset, TYCHO_TEXTURE, const void *p, TYCHO_FORMAT,
		   size_t width, size_t height, size_t pitch),
		  offset, &t, p, &format, width, height, pitch)
TYCHO_FOR_TEXTURE(cudaBindTexture2D,
		  (size_t *offset, TYCHO_TEXTURE, const void *p, size_t width, size_t height, size_t pitch),
		  offset, &t, p, &t.channelDesc, width, height, pitch)
TYCHO_FOR_TEXTURE(cudaBindTextureToArray, (TYCHO_TEXTURE, cudaArray_const_t array, TYCHO_FORMAT),
		  &t, array, &format)
TYCHO_FOR_TEXTURE(cudaBindTextureToArray, (TYCHO_TEXTURE, cudaArray_const_t array),
		  &t, array, NULL)
TYCHO_FOR_TEXTURE(cudaBindTextureToMipmappedArray,
		  (TYCHO_TEXTURE, cudaMipmappedArray_const_t mipmap, TYCHO_FORMAT),
		  &t, mipmap, &format)
TYCHO_FOR_TEXTURE(cudaBindTextureToMipmappedArray,
		  (TYCHO_TEXTURE, cudaMipmappedArray_const_t mipmap), &t, mipmap, NULL)
TYCHO_FOR_TEXTURE(cudaUnbindTexture, (TYCHO_TEXTURE), &t)

template <class T, int shape>
TYCHO_OVERLOAD(cudaBindSurfaceToArray,
	       (const surface<T, shape> &s, cudaArray_const_t array, TYCHO_FORMAT),
	       &s, array, &format)
template <class T, int shape>
TYCHO_OVERLOAD(cudaBindSurfaceToArray, (const surface<T, shape> &s, cudaArray_const_t array),
	       &s, array, NULL)
}
/* clang-format on */

#endif
