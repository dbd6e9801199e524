/* SPDX-License-Identifier: MIT */
/*
 * The pools of cudaMallocAsync(). An allocation gets its memory at once. What is
 * ordered by streams is reuse: a block that was freed in a stream may be given to the
 * next allocation in that stream, though kernels are still using it.
 */
#ifndef MEMORY_POOL_H
#define MEMORY_POOL_H

#include "runtime/cuda/context.h"

struct pool_block;

struct CUmemPoolHandle_st {
	LIST_ENTRY(CUmemPoolHandle_st) link;
	CUcontext context;
	/* Each chunk's blocks lie together here, in order of address. */
	TAILQ_HEAD(pool_blocks, pool_block) blocks;
	LIST_HEAD(, pool_block) free_blocks;
	struct gauge reserved, used;
	/* The attributes that a program may set. */
	uint64_t release_threshold;
	int follows_events, is_opportunistic, adds_dependencies;
	/* If it is shared between processes, a file that stands for it; or -1. */
	int fd;
	/* It is another process's, and has no blocks here. */
	bool is_imported;
	/* It lasts until its allocations have been freed. */
	bool is_destroyed;
};

/* The calls of cudaFreeAsync() in one stream, up to the process's nth. */
struct stream_frees {
	uint64_t stream_id, last;
};

/* The pool is of the current context. It takes over the file, also on failure. */
cudaError_t memory_pool_create(cudaMemPool_t *result, int fd);
cudaError_t memory_pool_check(cudaMemPool_t handle);
/* The stream has been entered. */
cudaError_t memory_pool_allocate(cudaMemPool_t pool, size_t bytes,
				 cudaStream_t stream, void **pointer);
/* Releases chunks that nothing uses any more, while that leaves kept_bytes. */
void memory_pool_trim(cudaMemPool_t pool, uint64_t kept_bytes);
cudaMemPool_t memory_pool_of(const struct pool_block *block);

/* Whether a pool or a graph has allocated it, in this process or another. */
bool memory_pools_own(const void *pointer);
/* Frees such a pointer after a stream's work. With NULL, that has all ended. */
cudaError_t memory_pools_free(const void *pointer, cudaStream_t stream);
struct stream_frees memory_pools_frees_of(cudaStream_t stream);
/* The stream has been made to wait for those, and may reuse their blocks. */
void memory_pools_follow(cudaStream_t stream, struct stream_frees frees);
/* When the card is full: releases all that pools and graphs keep for later. */
void memory_pools_trim(void);
/* After a wait, pools release what is above their thresholds. It cannot fail. */
cudaError_t memory_pools_settle(void);
/* Frees those of the current context. */
void memory_pools_clear(void);

/* memory_pool_calls.c; a graph's allocations have these too. */
cudaError_t memory_pool_check_properties(const struct cudaMemPoolProps *p);
cudaError_t memory_pool_check_accesses(const struct cudaMemAccessDesc *accesses,
				       size_t count);

#endif
