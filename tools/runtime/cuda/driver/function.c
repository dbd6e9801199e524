// SPDX-License-Identifier: MIT
/* The driver API: launching kernels, and what can be asked of them. */
#include <sys/param.h>

#include "runtime/cuda/driver/driver.h"
#include "runtime/cuda/launch.h"
#include "runtime/cuda/per_thread.h"
#include "tycho_isa.h"

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute,
			    CUfunction function)
{
	struct cudaFuncAttributes a = { 0 };
	CUresult result = DRIVER(LOCKED(
		function_check(function) ?: function_attributes(function, &a)));
	const size_t values[] = {
		a.maxThreadsPerBlock, a.sharedSizeBytes, a.constSizeBytes,
		a.localSizeBytes,     a.numRegs,	 a.ptxVersion,
		a.binaryVersion
	};

	if (!value ||
	    (unsigned int)attribute > CU_FUNC_ATTRIBUTE_BINARY_VERSION)
		return CUDA_ERROR_INVALID_VALUE;
	if (!result)
		*value = (int)values[attribute];
	return result;
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference)
{
	if ((unsigned int)preference > CU_FUNC_CACHE_PREFER_EQUAL)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(function_check(function)));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
						     CUfunction function,
						     int threads,
						     size_t shared_bytes)
{
	return DRIVER(LOCKED(function_check(function) ?:
				     function_occupancy(function, threads,
							shared_bytes, blocks)));
}

/* Finds the largest of the blocks that put the most threads on an SM. */
CUresult cuOccupancyMaxPotentialBlockSize(int *grid, int *block,
					  CUfunction function,
					  CUoccupancyB2DSize shared_bytes_for,
					  size_t shared_bytes, int limit)
{
	int most = 0, best = 0;
	CUresult result = cuFuncGetAttribute(
		&most, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);

	if (result || !grid || !block || limit < 0)
		return result ?: CUDA_ERROR_INVALID_VALUE;
	*grid = 0;
	*block = 0;
	for (int threads = MIN(limit ?: most, most); !result && threads;
	     threads = (threads - 1) / TYCHO_WARP_LANES * TYCHO_WARP_LANES) {
		int blocks = 0;

		result = cuOccupancyMaxActiveBlocksPerMultiprocessor(
			&blocks, function, threads,
			shared_bytes_for ? shared_bytes_for(threads) :
					   shared_bytes);
		if (blocks * threads > best) {
			best = blocks * threads;
			*grid = blocks * (int)runtime.chip->sms;
			*block = threads;
		}
	}
	return result;
}

CUresult cuLaunchKernel(CUfunction function, unsigned int grid_x,
			unsigned int grid_y, unsigned int grid_z,
			unsigned int block_x, unsigned int block_y,
			unsigned int block_z, unsigned int shared_bytes,
			CUstream stream, void **arguments, void **extra)
{
	const struct launch_shape shape = { { grid_x, grid_y, grid_z },
					    { block_x, block_y, block_z },
					    shared_bytes,
					    stream };
	void *packed = NULL;
	size_t bytes = 0;

	return DRIVER(LOCKED(
		function_check(function)				     ?:
			launch_read_extra(extra, arguments, &packed, &bytes) ?:
			launch_function(function, shape, arguments, packed,
					packed ? bytes : 0)));
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned int grid_x,
				   unsigned int grid_y, unsigned int grid_z,
				   unsigned int block_x, unsigned int block_y,
				   unsigned int block_z,
				   unsigned int shared_bytes, CUstream stream,
				   void **arguments)
{
	const struct launch_shape shape = { { grid_x, grid_y, grid_z },
					    { block_x, block_y, block_z },
					    shared_bytes,
					    stream,
					    .is_cooperative = true };

	return DRIVER(LOCKED(
		function_check(function) ?:
			launch_function(function, shape, arguments, NULL, 0)));
}

/* clang-format off */
DRIVER_CALL(cuLaunchCooperativeKernel,
	(CUfunction function, unsigned int grid_x, unsigned int grid_y, unsigned int grid_z,
	 unsigned int block_x, unsigned int block_y, unsigned int block_z,
	 unsigned int shared_bytes, CUstream stream, void **arguments),
	function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared_bytes, stream,
	arguments)
/* clang-format on */
