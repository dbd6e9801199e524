/* SPDX-License-Identifier: MIT */
/* From CUDA's descriptions of a texture to the hardware's. */
#ifndef IMAGE_H
#define IMAGE_H

#include "runtime/cuda/context.h"
#include "tycho_image.h"

/* A format, if there is one, says how to read an array's texels. */
cudaError_t image_describe(struct tycho_image *image,
			   const struct cudaResourceDesc *resource,
			   const struct cudaChannelFormatDesc *format,
			   const struct cudaTextureDesc *sampling);

/*
 * The same for a reference's image, which kernels may be using. Those that were launched
 * before must see the old one, so a change waits for them. Programs that rebind the same
 * memory do not.
 */
cudaError_t image_rewrite(void *old, const struct cudaResourceDesc *resource,
			  const struct cudaChannelFormatDesc *format,
			  const struct cudaTextureDesc *sampling);

#endif
