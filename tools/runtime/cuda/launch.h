/* SPDX-License-Identifier: MIT */
/* Launching kernels, and what can be asked of them. */
#ifndef LAUNCH_H
#define LAUNCH_H

#include "runtime/cuda/module.h"

struct launch_shape {
	dim3 grid;
	dim3 block;
	size_t shared_bytes;
	cudaStream_t stream;
	/* All its blocks must be on the chip at once. */
	bool is_cooperative;
	/* What the runtime API calls the kernel, for a graph to tell. */
	const void *host_function;
};

struct launch {
	struct command command;
	CUfunction function;
	/* Its arguments point into params. */
	struct gpu_launch call;
	char *params;
	struct gpu_arg args[];
};

cudaError_t launch_check(CUfunction function, const struct launch_shape *shape);
/* Reads the driver API's list of names and values, which gives the arguments packed. */
cudaError_t launch_read_extra(void **extra, void **arguments, void **packed,
			      size_t *packed_bytes);
/* Lays out the arguments, given as below, in the kernel's param_bytes. */
cudaError_t launch_pack(CUfunction function, void **arguments,
			const void *packed, size_t packed_bytes, char *params);
/* The arguments are either pointed to one by one, or packed. */
cudaError_t launch_function(CUfunction function, struct launch_shape shape,
			    void **arguments, const void *packed,
			    size_t packed_bytes);
/* What cudaLimitStackSize adds to a kernel's local memory. */
uint32_t launch_extra_stack(const struct tycho_kernel_record *record);
cudaError_t function_attributes(CUfunction function,
				struct cudaFuncAttributes *attributes);
cudaError_t function_occupancy(CUfunction function, int threads,
			       size_t shared_bytes, int *blocks);

#endif
