/* SPDX-License-Identifier: MIT */
/* The options and extensions of OpenCL C, for the platform and for the builder. */
#ifndef OPENCL_OPTIONS_H
#define OPENCL_OPTIONS_H

#include "tycho_reports.h"

/* Clang knows these by the same names. */
#define OPENCL_MATHS_OPTIONS                                                \
	"-cl-single-precision-constant", "-cl-denorms-are-zero",            \
		"-cl-fp32-correctly-rounded-divide-sqrt", "-cl-mad-enable", \
		"-cl-no-signed-zeros", "-cl-unsafe-math-optimizations",     \
		"-cl-finite-math-only", "-cl-fast-relaxed-math"
#define OPENCL_NO_OPTIMISATION "-cl-opt-disable"

#define OPENCL_COMMON_EXTENSIONS                                                 \
	"cl_khr_byte_addressable_store cl_khr_3d_image_writes "                  \
	"cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics " \
	"cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics "   \
	"cl_khr_int64_base_atomics cl_khr_int64_extended_atomics"

static inline const char *opencl_extensions(const struct tycho_limits *chip)
{
	return chip->features & TYCHO_FEATURE_DOUBLE ? OPENCL_COMMON_EXTENSIONS
		       " cl_khr_fp64" :
						       OPENCL_COMMON_EXTENSIONS;
}

#define OPENCL_COMMON_FEATURES \
	"__opencl_c_int64 __opencl_c_images __opencl_c_3d_image_writes"

/* The optional parts of OpenCL C 3.0. */
static inline const char *opencl_features(const struct tycho_limits *chip)
{
	return chip->features & TYCHO_FEATURE_DOUBLE ? OPENCL_COMMON_FEATURES
		       " __opencl_c_fp64" :
						       OPENCL_COMMON_FEATURES;
}

#endif
