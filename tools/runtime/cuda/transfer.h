/* SPDX-License-Identifier: MIT */
/*
 * Copies as the copy engines make them. Those reach only pinned memory, so the CPU
 * takes pageable memory through staging buffers. In a struct tycho_copy, a pageable
 * end has the CPU's address.
 *
 * The stream is one of the current context's.
 */
#ifndef TRANSFER_H
#define TRANSFER_H

#include "runtime/cuda/context.h"

/* Neither end is pageable. */
cudaError_t transfer_queue(const struct tycho_copy *copy, cudaStream_t stream);
/* The source is pageable, and has been read when this returns. */
cudaError_t transfer_upload(const struct tycho_copy *copy, cudaStream_t stream);
/* The destination is pageable, and has been written when this returns. */
cudaError_t transfer_download(const struct tycho_copy *copy,
			      cudaStream_t stream);
/* Both ends have the CPU's addresses. It drops the lock meanwhile. */
void transfer_by_cpu(const struct tycho_copy *copy);
/* These two are like the three above, but the stream's thread does the CPU's part. */
cudaError_t transfer_defer(const struct tycho_copy *copy, bool uploads,
			   cudaStream_t stream);
cudaError_t transfer_defer_to_cpu(const struct tycho_copy *copy,
				  cudaStream_t stream);
/* Frees the current context's staging buffers, once its queues have gone. */
void transfers_clear(void);

#endif
