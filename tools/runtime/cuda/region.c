// SPDX-License-Identifier: MIT
#include "runtime/cuda/region.h"

#include <search.h>
#include <stdlib.h>

#include "runtime/cuda/texture/array.h"
#include "runtime/cuda/graph/capture.h"
#include "runtime/cuda/ipc/memory.h"
#include "runtime/cuda/managed.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/stream.h"

static void *regions;

/* Regions that overlap are equal. */
static int compare_regions(const void *a, const void *b)
{
	const struct region *x = a, *y = b;
	uint64_t x_start = x->memory.address, y_start = y->memory.address;

	if (x_start < y_start)
		return y_start - x_start >= x->bytes ? -1 : 0;
	return x_start - y_start >= y->bytes;
}

struct region *region_at(const void *pointer)
{
	const struct region key = { { (uintptr_t)pointer }, 1 };
	struct region **found = tfind(&key, &regions, compare_regions);

	return found ? *found : NULL;
}

struct region *region_starting_at(const void *pointer, enum region_kind kind)
{
	struct region *region = region_at(pointer);

	return region && region_start(region) == pointer &&
			       region->kind == kind ?
		       region :
		       NULL;
}

enum cudaMemoryType region_type(const struct region *region)
{
	if (!region)
		return cudaMemoryTypeUnregistered;
	switch (region->kind) {
	case REGION_HOST:
	case REGION_REGISTERED:
	case REGION_REGISTERED_ALIAS:
		return cudaMemoryTypeHost;
	case REGION_MANAGED:
	case REGION_MANAGED_VARIABLE:
		return cudaMemoryTypeManaged;
	default:
		return cudaMemoryTypeDevice;
	}
}

/* Whether the program has asked for it, and is to free it. */
static bool is_programs(const struct region *region)
{
	return region->kind == REGION_DEVICE || region->kind == REGION_POOLED ||
	       region->kind == REGION_HOST || region->kind == REGION_MANAGED;
}

static void note(const struct region *region, enum gpu_check_event event)
{
	if (is_programs(region))
		gpu_check_note(runtime.device, event, region->memory.address,
			       0);
}

cudaError_t region_add(const struct region *model)
{
	struct region *region = malloc(sizeof(*region)), **found = NULL;

	if (region) {
		*region = *model;
		found = tsearch(region, &regions, compare_regions);
	}
	if (!found || *found != region) {
		free(region);
		return found ? cudaErrorHostMemoryAlreadyRegistered :
			       cudaErrorMemoryAllocation;
	}
	if (region->context)
		LIST_INSERT_HEAD(&region->context->regions, region, link);
	note(region, GPU_CHECK_CLAIM);
	if (region_type(region) == cudaMemoryTypeDevice)
		note(region, GPU_CHECK_UNSET);
	return cudaSuccess;
}

static void remove_all(struct region_list *list)
{
	for (struct region *r = LIST_FIRST(list), *next; r; r = next) {
		next = LIST_NEXT(r, link);
		region_remove(r);
	}
}

void regions_remove_retired(void)
{
	if (!LIST_EMPTY(&context->retired_regions) && streams_are_idle())
		remove_all(&context->retired_regions);
}

static enum memory_kind memory_for(enum region_kind kind)
{
	if (kind == REGION_MANAGED || kind == REGION_MANAGED_VARIABLE)
		return MEMORY_MANAGED;
	return kind == REGION_HOST ? MEMORY_HOST : MEMORY_DEVICE;
}

cudaError_t region_allocate(size_t bytes, enum region_kind kind,
			    struct region **result)
{
	struct region model = {
		.bytes = bytes,
		.kind = kind,
		.context = kind == REGION_MANAGED_VARIABLE ? NULL : context,
	};

	regions_remove_retired();
	if (pool_allocate(bytes, memory_for(kind), &model.memory)) {
		memory_pools_trim();
		if (pool_allocate(bytes, memory_for(kind), &model.memory))
			return cudaErrorMemoryAllocation;
	}
	if (region_add(&model)) {
		pool_free(&model.memory);
		return cudaErrorMemoryAllocation;
	}
	*result = region_at(region_start(&model));
	return cudaSuccess;
}

void region_remove(struct region *region)
{
	note(region, GPU_CHECK_RELEASE);
	tdelete(region, &regions, compare_regions);
	if (region->context)
		LIST_REMOVE(region, link);
	if (region->has_advice)
		managed_forget_advice(region);
	if (region->shared)
		shared_memory_free(region->shared);
	if (region->memory.slab && region->kind != REGION_POOLED)
		pool_free(&region->memory);
	if (region->kind == REGION_REGISTERED_ALIAS)
		gpu_buffer_destroy(region->pinned);
	if (region->kind == REGION_ARRAY)
		array_forget(region->array);
	free(region);
}

cudaError_t region_free(const void *pointer, enum region_kind kind)
{
	struct region *region = region_starting_at(pointer, kind);
	CUcontext owner = region ? region->context : NULL;
	cudaError_t error = capture_check_unsafe() ?: streams_wait_all();

	if (!error && owner && owner != context) {
		context = owner;
		error = streams_wait_all();
	}
	if (error)
		return error;
	/* Another thread may have freed it during the wait. */
	region = region_starting_at(pointer, kind);
	if (!region) {
		gpu_check_note(runtime.device, GPU_CHECK_BAD_FREE,
			       (uintptr_t)pointer, 0);
		return cudaErrorInvalidValue;
	}
	if (kind == REGION_REGISTERED)
		region_remove(region_at(
			gpu_pointer(gpu_buffer_address(region->pinned))));
	region_remove(region);
	return cudaSuccess;
}

void region_retire(struct region *region)
{
	note(region, GPU_CHECK_RELEASE);
	region->kind = REGION_RETIRED;
	LIST_REMOVE(region, link);
	LIST_INSERT_HEAD(&region->context->retired_regions, region, link);
}

void regions_clear(void)
{
	remove_all(&context->regions);
	remove_all(&context->retired_regions);
}
