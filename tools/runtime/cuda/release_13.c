// SPDX-License-Identifier: MIT
/*
 * libcudart.so.13, for programs from NVIDIA's nvcc 13. It has the calls whose
 * arguments differ from those in our headers, and our library serves the rest.
 */
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#include "cuda_runtime_api.h"

#define PROPERTIES_BYTES 1008
#define HOST_REGISTER_SUPPORTED_OFFSET 704
#define FUNCTION_ATTRIBUTES_BYTES 144
#define LOCATION_DEVICE 1
/* A launch attribute that allows an early start, and does not demand one. */
#define PROGRAMMATIC_STREAM_SERIALIZATION 6

#define NAMED(symbol) __asm__(#symbol)
/* Our library's function of that name, which the one here hides. */
#define OURS(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

/* cudaMemLocation. Every other type is a part of the host. */
struct location {
	int type, id;
};

/* cudaLaunchConfig_t. */
struct launch {
	dim3 grid, block;
	size_t shared_bytes;
	cudaStream_t stream;
	const struct {
		int id, pad;
		char value[64];
	} *attributes;
	unsigned int attribute_count;
};

/* cudaGraphEdgeData. Zeros are an ordinary edge, which is all that we have. */
struct edge {
	unsigned char bytes[8];
};

/* cudaGraphExecUpdateResultInfo. */
struct update_result {
	enum cudaGraphExecUpdateResult result;
	cudaGraphNode_t bad_node, bad_dependency;
};

cudaError_t launch_with_attributes(const struct launch *launch,
				   const void *kernel, void **arguments)
	NAMED(cudaLaunchKernelExC);
cudaError_t get_properties(char *out, int device)
	NAMED(cudaGetDeviceProperties);
cudaError_t get_attributes(void *out, const void *kernel)
	NAMED(cudaFuncGetAttributes);
cudaError_t advise(const void *pointer, size_t bytes,
		   enum cudaMemoryAdvise advice, struct location location)
	NAMED(cudaMemAdvise);
cudaError_t prefetch(const void *pointer, size_t bytes,
		     struct location location, unsigned int flags,
		     cudaStream_t stream) NAMED(cudaMemPrefetchAsync);
struct cudaChannelFormatDesc make_format(int x, int y, int z, int w,
					 enum cudaChannelFormatKind kind)
	NAMED(cudaCreateChannelDesc);
cudaError_t get_kernel(const void **kernel, const void *function)
	NAMED(__cudaGetKernel);
cudaError_t launch_kernel(const void *kernel, dim3 grid, dim3 block,
			  void **arguments, size_t shared_bytes,
			  cudaStream_t stream) NAMED(__cudaLaunchKernel);
cudaError_t instantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
			unsigned long long flags) NAMED(cudaGraphInstantiate);
cudaError_t update(cudaGraphExec_t exec, cudaGraph_t graph,
		   struct update_result *result) NAMED(cudaGraphExecUpdate);
cudaError_t add_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
		      const cudaGraphNode_t *to, const struct edge *data,
		      size_t count) NAMED(cudaGraphAddDependencies);
cudaError_t remove_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
			 const cudaGraphNode_t *to, const struct edge *data,
			 size_t count) NAMED(cudaGraphRemoveDependencies);
cudaError_t get_edges(cudaGraph_t graph, cudaGraphNode_t *from,
		      cudaGraphNode_t *to, struct edge *data, size_t *count)
	NAMED(cudaGraphGetEdges);
cudaError_t get_dependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
			     struct edge *data, size_t *count)
	NAMED(cudaGraphNodeGetDependencies);
cudaError_t get_dependents(cudaGraphNode_t node, cudaGraphNode_t *nodes,
			   struct edge *data, size_t *count)
	NAMED(cudaGraphNodeGetDependentNodes);
cudaError_t get_capture(cudaStream_t stream,
			enum cudaStreamCaptureStatus *status,
			unsigned long long *id, cudaGraph_t *graph,
			const cudaGraphNode_t **nodes, const struct edge **data,
			size_t *count) NAMED(cudaStreamGetCaptureInfo);
cudaError_t update_capture(cudaStream_t stream, cudaGraphNode_t *nodes,
			   const struct edge *data, size_t count,
			   unsigned int flags)
	NAMED(cudaStreamUpdateCaptureDependencies);

#define AT(offset, name)                          \
	{ offset, offsetof(cudaDeviceProp, name), \
	  sizeof(((cudaDeviceProp *)0)->name) }

/* Where release 13 has each of our properties. The others are of features that we lack. */
static const struct property {
	size_t theirs, ours, bytes;
} properties[] = {
	AT(0, name),
	AT(256, uuid),
	AT(288, totalGlobalMem),
	AT(296, sharedMemPerBlock),
	AT(304, regsPerBlock),
	AT(308, warpSize),
	AT(312, memPitch),
	AT(320, maxThreadsPerBlock),
	AT(324, maxThreadsDim),
	AT(336, maxGridSize),
	AT(352, totalConstMem),
	AT(360, major),
	AT(364, minor),
	AT(368, textureAlignment),
	AT(376, texturePitchAlignment),
	AT(384, multiProcessorCount),
	AT(388, integrated),
	AT(392, canMapHostMemory),
	AT(396, maxTexture1D),
	AT(404, maxTexture2D),
	AT(420, maxTexture2DLinear),
	AT(440, maxTexture3D),
	AT(464, maxTextureCubemap),
	AT(468, maxTexture1DLayered),
	AT(476, maxTexture2DLayered),
	AT(496, maxSurface1D),
	AT(500, maxSurface2D),
	AT(508, maxSurface3D),
	AT(552, surfaceAlignment),
	AT(560, concurrentKernels),
	AT(564, ECCEnabled),
	AT(568, pciBusID),
	AT(572, pciDeviceID),
	AT(576, pciDomainID),
	AT(580, tccDriver),
	AT(584, asyncEngineCount),
	AT(588, unifiedAddressing),
	AT(592, memoryBusWidth),
	AT(596, l2CacheSize),
	AT(604, maxThreadsPerMultiProcessor),
	AT(608, streamPrioritiesSupported),
	AT(612, globalL1CacheSupported),
	AT(616, localL1CacheSupported),
	AT(624, sharedMemPerMultiprocessor),
	AT(632, regsPerMultiprocessor),
	AT(636, managedMemory),
	AT(640, isMultiGpuBoard),
	AT(644, multiGpuBoardGroupID),
	AT(652, pageableMemoryAccess),
	AT(656, concurrentManagedAccess),
	AT(660, computePreemptionSupported),
	AT(668, cooperativeLaunch),
	AT(672, sharedMemPerBlockOptin),
	AT(688, maxBlocksPerMultiProcessor),
	AT(720, memoryPoolsSupported),
	AT(736, memoryPoolSupportedHandleTypes),
};

cudaError_t get_properties(char *out, int device)
{
	const int yes = 1;
	cudaDeviceProp ours;
	cudaError_t error = cudaGetDeviceProperties(out ? &ours : NULL, device);

	if (error || !out)
		return error;
	memset(out, 0, PROPERTIES_BYTES);
	for (size_t i = 0; i < sizeof(properties) / sizeof(*properties); i++)
		memcpy(out + properties[i].theirs,
		       (char *)&ours + properties[i].ours, properties[i].bytes);
	memcpy(out + HOST_REGISTER_SUPPORTED_OFFSET, &yes, sizeof(yes));
	return cudaSuccess;
}

/* Ours are the first of its fields. */
cudaError_t get_attributes(void *out, const void *kernel)
{
	if (out)
		memset(out, 0, FUNCTION_ATTRIBUTES_BYTES);
	return OURS(cudaFuncGetAttributes)(out, kernel);
}

static int device_at(struct location location)
{
	return location.type == LOCATION_DEVICE ? location.id : cudaCpuDeviceId;
}

cudaError_t advise(const void *pointer, size_t bytes,
		   enum cudaMemoryAdvise advice, struct location location)
{
	return OURS(cudaMemAdvise)(pointer, bytes, advice, device_at(location));
}

cudaError_t prefetch(const void *pointer, size_t bytes,
		     struct location location, unsigned int flags,
		     cudaStream_t stream)
{
	return OURS(cudaMemPrefetchAsync)(pointer, bytes, device_at(location),
					  stream);
}

/* Our headers have it inline. */
struct cudaChannelFormatDesc make_format(int x, int y, int z, int w,
					 enum cudaChannelFormatKind kind)
{
	return (struct cudaChannelFormatDesc){ x, y, z, w, kind };
}

/* A kernel's handle is its function on the host. */
cudaError_t get_kernel(const void **kernel, const void *function)
{
	*kernel = function;
	return cudaSuccess;
}

cudaError_t launch_kernel(const void *kernel, dim3 grid, dim3 block,
			  void **arguments, size_t shared_bytes,
			  cudaStream_t stream)
{
	return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes,
				stream);
}

cudaError_t launch_with_attributes(const struct launch *launch,
				   const void *kernel, void **arguments)
{
	if (!launch)
		return cudaErrorInvalidValue;
	for (unsigned int i = 0; i < launch->attribute_count; i++)
		if (launch->attributes[i].id &&
		    launch->attributes[i].id !=
			    PROGRAMMATIC_STREAM_SERIALIZATION)
			return cudaErrorNotSupported;
	return cudaLaunchKernel(kernel, launch->grid, launch->block, arguments,
				launch->shared_bytes, launch->stream);
}

cudaError_t instantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
			unsigned long long flags)
{
	return cudaGraphInstantiateWithFlags(exec, graph, flags);
}

cudaError_t update(cudaGraphExec_t exec, cudaGraph_t graph,
		   struct update_result *result)
{
	struct update_result ours = { 0 };
	cudaError_t error = OURS(
		cudaGraphExecUpdate)(exec, graph, &ours.bad_node, &ours.result);

	if (result)
		*result = ours;
	return error;
}

static cudaError_t check_edges(const struct edge *data, size_t count)
{
	static const struct edge ordinary;

	for (size_t n = 0; data && n < count; n++)
		if (memcmp(&data[n], &ordinary, sizeof(ordinary)))
			return cudaErrorNotSupported;
	return cudaSuccess;
}

static void clear_edges(struct edge *data, const size_t *count)
{
	if (data && count)
		memset(data, 0, *count * sizeof(*data));
}

cudaError_t add_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
		      const cudaGraphNode_t *to, const struct edge *data,
		      size_t count)
{
	return check_edges(data, count) ?:
		       OURS(cudaGraphAddDependencies)(graph, from, to, count);
}

cudaError_t remove_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
			 const cudaGraphNode_t *to, const struct edge *data,
			 size_t count)
{
	return check_edges(data, count) ?:
		       OURS(cudaGraphRemoveDependencies)(graph, from, to,
							 count);
}

cudaError_t get_edges(cudaGraph_t graph, cudaGraphNode_t *from,
		      cudaGraphNode_t *to, struct edge *data, size_t *count)
{
	clear_edges(data, count);
	return OURS(cudaGraphGetEdges)(graph, from, to, count);
}

cudaError_t get_dependencies(cudaGraphNode_t node, cudaGraphNode_t *nodes,
			     struct edge *data, size_t *count)
{
	clear_edges(data, count);
	return OURS(cudaGraphNodeGetDependencies)(node, nodes, count);
}

cudaError_t get_dependents(cudaGraphNode_t node, cudaGraphNode_t *nodes,
			   struct edge *data, size_t *count)
{
	clear_edges(data, count);
	return OURS(cudaGraphNodeGetDependentNodes)(node, nodes, count);
}

/* The array of edges would have to outlast the call, and nothing here owns one. */
cudaError_t get_capture(cudaStream_t stream,
			enum cudaStreamCaptureStatus *status,
			unsigned long long *id, cudaGraph_t *graph,
			const cudaGraphNode_t **nodes, const struct edge **data,
			size_t *count)
{
	return data ? cudaErrorNotSupported :
		      cudaStreamGetCaptureInfo_v2(stream, status, id, graph,
						  nodes, count);
}

cudaError_t update_capture(cudaStream_t stream, cudaGraphNode_t *nodes,
			   const struct edge *data, size_t count,
			   unsigned int flags)
{
	return check_edges(data, count) ?:
		       OURS(cudaStreamUpdateCaptureDependencies)(stream, nodes,
								 count, flags);
}
