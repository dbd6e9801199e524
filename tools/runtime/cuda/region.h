/* SPDX-License-Identifier: MIT */
/* What each of the program's pointers stands for. */
#ifndef REGION_H
#define REGION_H

#include "runtime/common/pool.h"
#include "runtime/cuda/context.h"

enum region_kind {
	REGION_DEVICE,
	REGION_ARRAY,
	/* The description that a texture or surface object points to. */
	REGION_IMAGE,
	REGION_RETIRED,
	/* cuMemMap()'s memory, once the GPU may use it. The CPU does not see it. */
	REGION_MAPPED,
	/* From a memory pool, from a graph's node, and from another process. */
	REGION_POOLED,
	REGION_GRAPH,
	REGION_IMPORTED,
	/* A module's. */
	REGION_VARIABLE,
	/* These three have one address for the CPU and the GPU. */
	REGION_HOST,
	REGION_MANAGED,
	REGION_MANAGED_VARIABLE,
	/* cudaHostRegister()'s memory, as the CPU sees it and as the GPU does. */
	REGION_REGISTERED,
	REGION_REGISTERED_ALIAS,
};

struct region {
	/* Its slab is NULL unless the memory is the pool's. */
	struct allocation memory;
	size_t bytes;
	enum region_kind kind;
	/* Those of cudaHostAlloc() or cudaHostRegister(). */
	unsigned int flags;
	/* NULL for a variable, which its modules remove. */
	CUcontext context;
	LIST_ENTRY(region) link;
	/* cudaMemAdvise() has been called on it. */
	bool has_advice;
	/* Once another process may have it too. */
	struct shared_memory *shared;
	union {
		/* REGION_REGISTERED and its alias share it; the alias owns it. */
		struct gpu_buffer *pinned;
		/* REGION_ARRAY owns it. */
		struct cudaArray *array;
		/* REGION_MANAGED_VARIABLE: one for each context that has it. */
		unsigned int users;
		/* REGION_POOLED. */
		struct pool_block *block;
		/* REGION_GRAPH. */
		struct graph_range *range;
		/* REGION_VARIABLE. */
		struct gpu_module *module;
	};
};

/* The region that holds an address, or NULL. */
struct region *region_at(const void *pointer);
/* Likewise, if it starts there and is of that kind. */
struct region *region_starting_at(const void *pointer, enum region_kind kind);
/* Takes NULL too. */
enum cudaMemoryType region_type(const struct region *region);
cudaError_t region_add(const struct region *model);
/* Adds one with memory from the pool, owned by the current context. */
cudaError_t region_allocate(size_t bytes, enum region_kind kind,
			    struct region **result);
/* Frees all that it owns, at once. */
void region_remove(struct region *region);
/* Removes it once the work that may use it has ended. */
cudaError_t region_free(const void *pointer, enum region_kind kind);
/* Likewise with no wait: it stays until its context is next found idle. */
void region_retire(struct region *region);
/* Removes the retired ones, if the current context is idle. */
void regions_remove_retired(void);
/* Removes those of the current context. */
void regions_clear(void);

static inline void *region_start(const struct region *region)
{
	return gpu_pointer(region->memory.address);
}

/* Where the GPU sees what a pointer into the region points to. */
static inline uint64_t region_gpu_address(const struct region *region,
					  const void *pointer)
{
	uint64_t start = region->kind == REGION_REGISTERED ?
				 gpu_buffer_address(region->pinned) :
				 region->memory.address;

	return start + (uintptr_t)pointer - region->memory.address;
}

#endif
