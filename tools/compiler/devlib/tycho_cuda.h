/* SPDX-License-Identifier: MIT */
/* What CUDA C may use with no #include. "tycho cc" puts it before every file. */
#ifndef TYCHO_CUDA_H
#define TYCHO_CUDA_H

#pragma clang system_header

/* Under NVRTC a program has no C library, and may define the library's names itself. */
#ifdef __CUDACC_RTC__
typedef __SIZE_TYPE__ size_t;
typedef __PTRDIFF_TYPE__ ptrdiff_t;
#else
#include <stddef.h>
#endif

#ifndef __CUDACC__
#define __CUDACC__ 1
#endif

/* Programs are to see the chip's capability, not the dialect of PTX. */
#if defined(__CUDA_ARCH__) && defined(TYCHO_CUDA_ARCH)
#undef __CUDA_ARCH__
#define __CUDA_ARCH__ TYCHO_CUDA_ARCH
#endif

#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 11
#define __CUDACC_VER_MINOR__ 8
#define __CUDACC_VER_BUILD__ 0

/*
 * Around what Thrust does only where it can launch kernels. Elsewhere that is dead code,
 * which must still instantiate the kernels; as a host lambda it may call host functions.
 */
#if defined(__CUDA_ARCH__) && (__CUDA_ARCH__ < 350 || !defined(__CUDACC_RDC__))
#define TYCHO_HOST_BRANCH    \
	(void)[&]() __host__ \
	{
#define TYCHO_HOST_BRANCH_END \
	}                     \
	;
#else
#define TYCHO_HOST_BRANCH
#define TYCHO_HOST_BRANCH_END
#endif

/* CUB's own for clang takes references to constants that it never defines. */
#define _CubLog(format, ...) printf(format, __VA_ARGS__);

#include "device_launch_parameters.h"
#include "vector_functions.h"

#include "tycho_intrinsics.h"

#include "tycho_atomics.h"
#include "tycho_math.h"
#include "tycho_simd.h"
#include "tycho_textures.h"

/* Clang declares operator new for the device, and needs these for that. */
extern "C" __device__ void *malloc(size_t bytes) __attribute__((__malloc__));
extern "C" __device__ void free(void *pointer);
#ifndef __CUDACC_RTC__
#include <stdlib.h>
#endif

/* What clang makes of <<<...>>> in host code. */
extern "C" int __cudaPushCallConfiguration(dim3 grid, dim3 block,
					   size_t shared_bytes = 0,
					   struct CUstream_st *stream = 0);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
extern "C" __typeof__(__cudaPushCallConfiguration)
	__cudaPushCallConfiguration __asm__("__cudaPushCallConfiguration_ptds");
#endif

#endif
