/* SPDX-License-Identifier: MIT */
/* CUDA's arrays, which are plain memory with no gaps. */
#ifndef ARRAY_H
#define ARRAY_H

#include "runtime/cuda/copy.h"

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
/* Checks a cudaMemcpy3D(). With an array at either end, the extent counts texels. */
cudaError_t array_describe_copy(struct cudaMemcpy3DParms p, struct copy *copy);
/* Runs one whose width, and positions in x, count bytes. */
cudaError_t array_copy_bytes(struct cudaMemcpy3DParms p, cudaStream_t stream);

static inline size_t texel_bytes(const struct cudaChannelFormatDesc *format)
{
	return (size_t)format_channels(format) * format->x / 8;
}

#endif
