/* SPDX-License-Identifier: MIT */
/* CUDA's arrays, which are plain memory with no gaps. */
#ifndef ARRAY_H
#define ARRAY_H

#include "runtime/cuda/context.h"

struct cudaArray {
	void *memory;
	struct cudaChannelFormatDesc format;
	/* As it was asked for: in texels, with zeros for missing dimensions. */
	struct cudaExtent extent;
	unsigned int flags;
};

/* Returns 0 for a format that no texture can have. */
unsigned int format_channels(const struct cudaChannelFormatDesc *format);
cudaError_t array_check(cudaArray_const_t array);
/* Frees the handle, when its memory goes. */
void array_forget(cudaArray_t array);

static inline size_t texel_bytes(const struct cudaChannelFormatDesc *format)
{
	return (size_t)format_channels(format) * format->x / 8;
}

#endif
