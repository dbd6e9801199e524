/* SPDX-License-Identifier: MIT */
/* What NVRTC's programs have of the C library, with no #include. It follows tycho_cuda.h. */
#ifndef TYCHO_RTC_H
#define TYCHO_RTC_H

#pragma clang system_header

#define NULL __null

typedef long clock_t;

extern "C" __device__ int printf(const char *format, ...);
extern "C" __device__ void __assertfail(const char *condition, const char *file,
					unsigned int line, const char *function,
					size_t character_bytes)
	__attribute__((__noreturn__));

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...)                                                     \
	((__VA_ARGS__) ? (void)0 :                                      \
			 __assertfail(#__VA_ARGS__, __FILE__, __LINE__, \
				      __PRETTY_FUNCTION__, 1))
#endif

#ifdef __CUDACC_RDC__
#include "cuda_device_runtime_api.h"
#endif

#endif
