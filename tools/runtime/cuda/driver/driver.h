/* SPDX-License-Identifier: MIT */
/* The driver API is the runtime's under other names, with the same numbers. */
#ifndef DRIVER_H
#define DRIVER_H

#include "runtime/cuda/context.h"

/* Ends the call that DRIVER() began. */
CUresult driver_result(cudaError_t error);

#define DRIVER(...) driver_result((in_driver_call = true, (__VA_ARGS__)))

/* array.c. A format that CUDA does not have comes out with no channels. */
struct cudaChannelFormatDesc channel_format(CUarray_format format,
					    unsigned int channels);

#endif
