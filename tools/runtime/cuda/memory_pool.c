// SPDX-License-Identifier: MIT
/* A pool takes *chunks* from the driver, and cuts them into blocks. */
#include "runtime/cuda/memory_pool.h"

#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "runtime/cuda/graph/memory.h"
#include "runtime/cuda/ipc/memory.h"
#include "runtime/cuda/region.h"
#include "runtime/cuda/stream.h"

#define CHUNK_UNIT_BYTES (2 << 20)

struct pool_block {
	TAILQ_ENTRY(pool_block) link;
	cudaMemPool_t pool;
	/* Its slab is the chunk. */
	struct allocation memory;
	size_t bytes;
	bool is_free;
	/* The rest is for a free block. */
	LIST_ENTRY(pool_block) free_link;
	/* It is *pending* until we have seen this end, and then it is NULL. */
	struct command *freed;
	struct stream_frees when;
	/* The last other stream that has waited for that, through an event. */
	uint64_t follower_id;
};

static LIST_HEAD(, CUmemPoolHandle_st) pools;
static uint64_t free_count;

cudaError_t memory_pool_create(cudaMemPool_t *result, int fd)
{
	cudaMemPool_t pool = malloc(sizeof(*pool));

	if (!pool) {
		if (fd >= 0)
			close(fd);
		return cudaErrorMemoryAllocation;
	}
	*pool = (struct CUmemPoolHandle_st){ .context = context,
					     .follows_events = true,
					     .is_opportunistic = true,
					     .adds_dependencies = true,
					     .fd = fd };
	TAILQ_INIT(&pool->blocks);
	LIST_INSERT_HEAD(&pools, pool, link);
	*result = pool;
	return cudaSuccess;
}

cudaError_t memory_pool_check(cudaMemPool_t handle)
{
	cudaMemPool_t pool;

	LIST_FOREACH(pool, &pools, link)
		if (pool == handle && !pool->is_destroyed)
			return cudaSuccess;
	return cudaErrorInvalidValue;
}

cudaMemPool_t memory_pool_of(const struct pool_block *block)
{
	return block->pool;
}

/* These two return NULL at the ends of the chunk. */
static struct pool_block *before(const struct pool_block *block)
{
	struct pool_block *other = TAILQ_PREV(block, pool_blocks, link);

	return other && other->memory.slab == block->memory.slab ? other : NULL;
}

static struct pool_block *after(const struct pool_block *block)
{
	struct pool_block *other = TAILQ_NEXT(block, link);

	return other && other->memory.slab == block->memory.slab ? other : NULL;
}

static void forget_block(struct pool_block *block)
{
	TAILQ_REMOVE(&block->pool->blocks, block, link);
	if (block->is_free)
		LIST_REMOVE(block, free_link);
	command_put(block->freed);
	free(block);
}

/* Gives a block the bytes of a neighbour. */
static void absorb(struct pool_block *block, struct pool_block *other)
{
	if (other->memory.address < block->memory.address)
		block->memory = other->memory;
	block->bytes += other->bytes;
	forget_block(other);
}

/* Whether whatever may reuse a block may reuse the other too, and no sooner. */
static bool can_absorb(const struct pool_block *block,
		       const struct pool_block *other)
{
	if (!other || !other->is_free)
		return false;
	if (!block->freed || !other->freed)
		return block->freed == other->freed;
	return block->when.stream_id == other->when.stream_id &&
	       !other->follower_id;
}

/* The block has just been freed, or is no longer pending. */
static void merge(struct pool_block *block)
{
	if (can_absorb(block, before(block)))
		absorb(block, before(block));
	if (can_absorb(block, after(block)))
		absorb(block, after(block));
}

static void note_ended_frees(cudaMemPool_t pool)
{
	struct pool_block *block;

	LIST_FOREACH(block, &pool->free_blocks, free_link) {
		if (!block->freed || !command_is_done(block->freed))
			continue;
		command_put(block->freed);
		block->freed = NULL;
		merge(block);
	}
}

static bool is_idle_chunk(const struct pool_block *block)
{
	return !block->freed && !before(block) && !after(block);
}

/* CUDA's two rules differ in whether a pool may end up below the limit. */
static void release_chunks(cudaMemPool_t pool, uint64_t limit, bool is_floor)
{
	struct pool_block *block, *next;

	note_ended_frees(pool);
	for (block = LIST_FIRST(&pool->free_blocks);
	     block && pool->reserved.bytes > limit; block = next) {
		next = LIST_NEXT(block, free_link);
		if (!is_idle_chunk(block) ||
		    (is_floor && pool->reserved.bytes - block->bytes < limit))
			continue;
		pool->reserved.bytes -= block->bytes;
		pool_free(&block->memory);
		forget_block(block);
	}
}

void memory_pool_trim(cudaMemPool_t pool, uint64_t kept_bytes)
{
	release_chunks(pool, kept_bytes, true);
}

void memory_pools_trim(void)
{
	cudaMemPool_t pool;

	LIST_FOREACH(pool, &pools, link)
		memory_pool_trim(pool, 0);
	graph_memory_trim();
}

/* With no stream, any free block will do. */
static bool may_reuse(const struct pool_block *block, cudaStream_t stream)
{
	if (!block || !block->is_free)
		return false;
	return !stream || !block->freed ||
	       block->when.stream_id == stream->id ||
	       (block->pool->follows_events &&
		block->follower_id == stream->id);
}

/* The first block of the shortest row of reusable ones that has enough bytes. */
static struct pool_block *find_room(cudaMemPool_t pool, size_t bytes,
				    cudaStream_t stream)
{
	struct pool_block *first, *best = NULL;
	size_t best_bytes = SIZE_MAX;

	LIST_FOREACH(first, &pool->free_blocks, free_link) {
		size_t total = 0;

		if (may_reuse(before(first), stream))
			continue;
		for (struct pool_block *b = first; may_reuse(b, stream);
		     b = after(b))
			total += b->bytes;
		if (total >= bytes && total < best_bytes) {
			best = first;
			best_bytes = total;
		}
	}
	return best;
}

static struct pool_block *add_chunk(cudaMemPool_t pool, size_t bytes)
{
	struct pool_block *block = calloc(1, sizeof(*block));

	if (!gpu_check_is_wanted(runtime.device))
		bytes = roundup(bytes, CHUNK_UNIT_BYTES);
	if (!block || pool_take_slab(bytes, MEMORY_DEVICE, &block->memory)) {
		free(block);
		return NULL;
	}
	bytes = roundup(bytes, MEMORY_ALIGN);
	block->pool = pool;
	block->bytes = bytes;
	block->is_free = true;
	TAILQ_INSERT_TAIL(&pool->blocks, block, link);
	LIST_INSERT_HEAD(&pool->free_blocks, block, free_link);
	gauge_add(&pool->reserved, bytes);
	return block;
}

/* The card is full. Pools give back what they keep; failing that, streams must wait. */
static struct pool_block *find_last_room(cudaMemPool_t pool, size_t bytes)
{
	struct pool_block *block;

	memory_pools_trim();
	block = add_chunk(pool, bytes);
	if (block || !pool->adds_dependencies ||
	    gpu_check_is_wanted(runtime.device))
		return block;
	return find_room(pool, bytes, NULL);
}

/* Makes what follows a free block's first bytes a block of its own. */
static cudaError_t split(struct pool_block *block, size_t bytes)
{
	struct pool_block *rest;

	if (block->bytes <= bytes)
		return cudaSuccess;
	rest = malloc(sizeof(*rest));
	if (!rest)
		return cudaErrorMemoryAllocation;
	*rest = *block;
	rest->memory.address += bytes;
	rest->memory.cpu += bytes;
	rest->bytes -= bytes;
	command_get(rest->freed);
	block->bytes = bytes;
	TAILQ_INSERT_AFTER(&block->pool->blocks, block, rest, link);
	LIST_INSERT_AFTER(block, rest, free_link);
	return cudaSuccess;
}

/* Cuts a row of free blocks at so many bytes, and has the stream wait for their use. */
static cudaError_t claim(struct pool_block *block, size_t bytes,
			 cudaStream_t stream)
{
	cudaError_t error = cudaSuccess;

	for (; bytes && !error; bytes -= block->bytes, block = after(block)) {
		error = split(block, bytes);
		if (!error && block->when.stream_id != stream->id &&
		    !command_is_done(block->freed))
			error = stream_follow(stream, &block->freed, 1);
	}
	return error;
}

cudaError_t memory_pool_allocate(cudaMemPool_t pool, size_t bytes,
				 cudaStream_t stream, void **pointer)
{
	struct region model = { .bytes = bytes,
				.kind = REGION_POOLED,
				.context = pool->context };
	struct pool_block *block;
	cudaError_t error;

	if (bytes > (size_t)runtime.card.memory_mib << 20)
		return cudaErrorMemoryAllocation;
	bytes = roundup(bytes, MEMORY_ALIGN);
	if (pool->is_opportunistic)
		note_ended_frees(pool);
	/* `tycho check` knows only chunks, so there each allocation is one. */
	block = gpu_check_is_wanted(runtime.device) ?
			NULL :
			find_room(pool, bytes, stream);
	block = block ?: add_chunk(pool, model.bytes);
	block = block ?: find_last_room(pool, bytes);
	if (!block)
		return cudaErrorMemoryAllocation;
	model.memory = block->memory;
	model.block = block;
	error = claim(block, bytes, stream) ?: region_add(&model);
	if (error)
		return error;
	while (block->bytes < bytes)
		absorb(block, after(block));
	LIST_REMOVE(block, free_link);
	command_put(block->freed);
	block->freed = NULL;
	block->is_free = false;
	gauge_add(&pool->used, bytes);
	*pointer = region_start(&model);
	return cudaSuccess;
}

static void free_block(struct pool_block *block, cudaStream_t stream)
{
	block->pool->used.bytes -= block->bytes;
	block->is_free = true;
	block->freed = stream ? command_get(stream->last) : NULL;
	block->when =
		(struct stream_frees){ stream ? stream->id : 0, ++free_count };
	block->follower_id = 0;
	LIST_INSERT_HEAD(&block->pool->free_blocks, block, free_link);
	merge(block);
}

bool memory_pools_own(const void *pointer)
{
	const struct region *imported =
		region_starting_at(pointer, REGION_IMPORTED);

	return region_starting_at(pointer, REGION_POOLED) ||
	       region_starting_at(pointer, REGION_GRAPH) ||
	       (imported && shared_memory_is_pooled(imported->shared));
}

cudaError_t memory_pools_free(const void *pointer, cudaStream_t stream)
{
	struct region *region = region_at(pointer);
	cudaError_t error = stream ? stream_follow(stream, NULL, 0) :
				     cudaSuccess;

	if (error)
		return error;
	if (!memory_pools_own(pointer)) {
		gpu_check_note(runtime.device, GPU_CHECK_BAD_FREE,
			       (uintptr_t)pointer, 0);
		return cudaErrorInvalidValue;
	}
	if (region->kind == REGION_GRAPH)
		return graph_range_free(region->range, stream);
	if (region->kind == REGION_POOLED)
		free_block(region->block, stream);
	if (region->kind == REGION_IMPORTED && stream)
		region_retire(region);
	else
		region_remove(region);
	return stream ? cudaSuccess : memory_pools_settle();
}

struct stream_frees memory_pools_frees_of(cudaStream_t stream)
{
	return (struct stream_frees){ stream->id, free_count };
}

void memory_pools_follow(cudaStream_t stream, struct stream_frees frees)
{
	struct pool_block *block;
	cudaMemPool_t pool;

	LIST_FOREACH(pool, &pools, link)
		LIST_FOREACH(block, &pool->free_blocks, free_link)
			if (block->when.stream_id == frees.stream_id &&
			    block->when.last <= frees.last)
				block->follower_id = stream->id;
}

static void free_pool(cudaMemPool_t pool)
{
	struct pool_block *block, *next;

	for (block = TAILQ_LAST(&pool->blocks, pool_blocks); block;
	     block = next) {
		next = TAILQ_PREV(block, pool_blocks, link);
		if (!before(block))
			pool_free(&block->memory);
		forget_block(block);
	}
	if (pool->fd >= 0)
		close(pool->fd);
	LIST_REMOVE(pool, link);
	free(pool);
}

cudaError_t memory_pools_settle(void)
{
	for (cudaMemPool_t p = LIST_FIRST(&pools), next; p; p = next) {
		next = LIST_NEXT(p, link);
		release_chunks(p, p->is_destroyed ? 0 : p->release_threshold,
			       false);
		if (p->is_destroyed && TAILQ_EMPTY(&p->blocks))
			free_pool(p);
	}
	regions_remove_retired();
	return cudaSuccess;
}

void memory_pools_clear(void)
{
	for (cudaMemPool_t p = LIST_FIRST(&pools), next; p; p = next) {
		next = LIST_NEXT(p, link);
		if (p->context == context)
			free_pool(p);
	}
}
