/* SPDX-License-Identifier: MIT */
/* As little of an OpenCL platform as runs a built program on the rig. */
#ifndef OPENCL_PLATFORM_H
#define OPENCL_PLATFORM_H

#include "runtime/opencl/compiler/compiler.h"
#include "workbench.h"

struct platform {
	struct rig *rig;
	struct clc_job job;
	char *log;
	struct clc_program *program;
	struct gpu_object *object;
	/* For the launches that follow. */
	struct clc_environment environment;
	uint32_t grid[3], block[3];
	/* Kernels take this as their first argument. */
	struct rig_buffer out;
};

/* The chip may be NULL, for the default. */
void platform_open(struct platform *p, const char *chip);
void platform_close(struct platform *p);

/* Calls clc_build() or its like on the job, and replaces the program and the log. */
cl_int platform_try(struct platform *p, typeof(clc_build) *step);
void platform_build(struct platform *p, const char *source,
		    const char *options);
void platform_launch(struct platform *p, const char *kernel,
		     const struct gpu_arg *more, size_t count);

#endif
