/* SPDX-License-Identifier: MIT */
/* A program has one binary for all its devices, since those are parts of one chip. */
#ifndef PROGRAM_H
#define PROGRAM_H

#include "runtime/opencl/compiler/compiler.h"
#include "runtime/opencl/context.h"

/* Loaded code, which launches may go on using after a rebuild. */
struct module {
	struct object object;
	struct gpu_module *gpu;
};

struct _cl_program {
	struct object object;
	cl_context context;
	struct device_list devices;
	/* NULL if it comes from a binary, or from the linker. */
	char *source;
	bool is_linked;
	/* While the compiler works on it without the lock, this is CL_BUILD_IN_PROGRESS. */
	cl_build_status status;
	char *options, *log;
	/* It, or a part of it, was compiled with -cl-kernel-arg-info. */
	bool has_arg_info;
	struct clc_program *binary;
	/* Once an executable has been built. */
	struct module *module;
	/* Its kernels, and links that are reading it. With any, it cannot be rebuilt. */
	unsigned int users;
};

extern struct object_type program_type;

/* With no devices it has the context's. */
cl_program program_new(cl_context context, const cl_device_id *devices,
		       cl_uint count);
/* Makes the module from an executable binary. Returns 0 or a negative errno. */
int program_load(cl_program program);
void program_unload(cl_program program);

#endif
