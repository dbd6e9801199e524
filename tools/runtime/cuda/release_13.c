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
cudaError_t count_blocks(int *blocks, const void *kernel, int threads,
			 size_t shared_bytes, unsigned int flags)
	NAMED(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);
cudaError_t get_kernel(const void **kernel, const void *function)
	NAMED(__cudaGetKernel);
cudaError_t launch_kernel(const void *kernel, dim3 grid, dim3 block,
			  void **arguments, size_t shared_bytes,
			  cudaStream_t stream) NAMED(__cudaLaunchKernel);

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

/* The flags are about a cache that never limits our blocks. */
cudaError_t count_blocks(int *blocks, const void *kernel, int threads,
			 size_t shared_bytes, unsigned int flags)
{
	return cudaOccupancyMaxActiveBlocksPerMultiprocessor(
		blocks, kernel, threads, shared_bytes);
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
