/* SPDX-License-Identifier: MIT */
/*
 * In a file that is compiled with CUDA_API_PER_THREAD_DEFAULT_STREAM, stream 0
 * is cudaStreamPerThread. Its headers add _ptds to the name of each call that
 * uses a stream, since one program may have files of both kinds.
 */
#ifndef PER_THREAD_H
#define PER_THREAD_H

#include "runtime/cuda/stream.h"

static inline int end_call(int result)
{
	default_is_per_thread = false;
	return result;
}

#define DEFINE(Result, name, parameters, ...)                               \
	Result name##_ptds parameters;                                      \
	Result name##_ptds parameters                                       \
	{                                                                   \
		return end_call(                                            \
			(default_is_per_thread = true, name(__VA_ARGS__))); \
	}
#define RUNTIME_CALL(...) DEFINE(cudaError_t, __VA_ARGS__)
#define DRIVER_CALL(...) DEFINE(CUresult, __VA_ARGS__)

#endif
