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
	/* It is one of a mipmapped array's levels, and is freed with that. */
	bool is_level;
};

/* A plain array is allocated as one of these too, with one level. */
struct cudaMipmappedArray {
	unsigned int count;
	/* Their memory is one piece, in this order. */
	struct cudaArray levels[];
};

/* Returns 0 for a format that no texture can have. */
unsigned int format_channels(const struct cudaChannelFormatDesc *format);
cudaError_t array_check(cudaArray_const_t array);
cudaError_t mipmap_check(cudaMipmappedArray_const_t mipmap);
/* Frees the handle, and those of any further levels, when its memory goes. */
void array_forget(cudaArray_t array);

/* array_copy.c */
/* Checks a cudaMemcpy3D(). With an array at either end, the extent counts texels. */
cudaError_t array_describe_copy(struct cudaMemcpy3DParms p, struct copy *copy);
/* Runs one whose width, and positions in x, count bytes. */
cudaError_t array_copy_bytes(struct cudaMemcpy3DParms p, cudaStream_t stream);

static inline size_t texel_bytes(const struct cudaChannelFormatDesc *format)
{
	return (size_t)format_channels(format) * format->x / 8;
}

static inline size_t array_bytes(cudaArray_const_t array)
{
	const struct cudaExtent e = array->extent;

	return texel_bytes(&array->format) * e.width * (e.height ?: 1) *
	       (e.depth ?: 1);
}

#endif
