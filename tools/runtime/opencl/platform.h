/* SPDX-License-Identifier: MIT */
#ifndef PLATFORM_H
#define PLATFORM_H

#include "runtime/opencl/object.h"

#define PLATFORM_NAME "Tycho"
#define PLATFORM_PROFILE "FULL_PROFILE"
#define PLATFORM_VERSION "OpenCL 3.0 " PLATFORM_NAME " " TYCHO_VERSION
#define PLATFORM_NUMERIC_VERSION CL_MAKE_VERSION(3, 0, 0)
#define EXTENSION_VERSION CL_MAKE_VERSION(1, 0, 0)
#define PLATFORM_EXTENSIONS "cl_khr_icd cl_khr_priority_hints"

struct _cl_platform_id {
	const cl_icd_dispatch *dispatch;
};

extern struct _cl_platform_id tycho_platform;

static inline cl_int platform_check(cl_platform_id platform)
{
	return platform == &tycho_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

#endif
