/* SPDX-License-Identifier: MIT */
/* Copies and fills: what CUDA's calls mean, and when they return. */
#ifndef COPY_H
#define COPY_H

#include "runtime/cuda/context.h"

/* In place of the stream, for a call without "Async" in its name. */
#define SYNCHRONOUS ((cudaStream_t)3)

/* One end of a copy, at a pointer of the program's. */
struct copy_end {
	char *start;
	size_t row_pitch;
	size_t slice_pitch;
};

struct copy {
	struct copy_end to;
	struct copy_end from;
	/* Its width counts bytes. */
	struct cudaExtent extent;
	enum cudaMemcpyKind kind;
	/* For a fill: the value, and its size. */
	uint32_t pattern;
	size_t pattern_bytes;
};

/* The symbol is at one end, and other at the other. */
cudaError_t copy_describe_symbol(const void *symbol, size_t offset, void *other,
				 size_t bytes, bool to_symbol,
				 enum cudaMemcpyKind kind, struct copy *copy);
cudaError_t copy_check(struct copy copy);
cudaError_t copy_run(struct copy copy, cudaStream_t stream);
/*
 * As a graph's node does it. This never waits, and touches pageable memory only when
 * the stream gets there.
 */
cudaError_t copy_defer(struct copy copy, cudaStream_t stream);

#endif
