/* SPDX-License-Identifier: MIT */
#ifndef KERNEL_H
#define KERNEL_H

#include "runtime/opencl/program.h"

struct kernel_arg {
	bool is_set;
	/* Of its value, among the kernel's. */
	size_t offset;
	size_t local_bytes;
	/* OpenCL has a kernel hold no object, so this one may be gone. */
	cl_mem memory;
};

struct _cl_kernel {
	struct object object;
	cl_program program;
	const struct clc_kernel *source;
	const struct gpu_kernel *code;
	struct kernel_arg *args;
	char *values;
	size_t value_bytes;
};

extern struct object_type kernel_type;

/* With that of its local arguments. */
uint64_t kernel_local_bytes(cl_kernel kernel);

static inline uint32_t kernel_most_threads(cl_kernel kernel)
{
	return runtime_most_threads(gpu_kernel_record(kernel->code));
}

#endif
