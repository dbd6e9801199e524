// SPDX-License-Identifier: MIT
/* Whether an access stays within its variable, its allocation or its space. */
#include "emulator/check/process.h"

/* See CHECK_HEAP. */
#define HEADER_BYTES 16

struct range {
	uint64_t address, bytes;
};

static bool fits(const struct probed_access *access, uint32_t low,
		 struct range range)
{
	return access->bytes <= range.bytes &&
	       access->high + low - range.address <=
		       range.bytes - access->bytes;
}

static uint32_t lanes_within(const struct probed_access *access, uint32_t lanes,
			     struct range range)
{
	if (fits(access, access->least, range) &&
	    fits(access, access->most, range))
		return lanes;
	for_each_bit(lane, lanes)
		if (!fits(access, access->lows[lane], range))
			lanes &= ~BIT(lane);
	return lanes;
}

/* Reports the lanes that stray, and returns the others. */
static uint32_t confine(struct run *run, const struct block_watch *block,
			const struct probed_access *access, uint32_t lanes,
			enum check_problem problem, struct range range)
{
	uint32_t within = lanes_within(access, lanes, range);
	struct check_finding *finding;

	if (within == lanes)
		return lanes;
	finding = finding_of_access(run, problem, block, access,
				    lowest_bit(lanes & ~within));
	if (finding) {
		finding->object_address = range.address;
		finding->object_bytes = range.bytes;
	}
	return within;
}

/* The library's own stores tell what it has allocated and freed. */
static void follow_heap(struct run *run, const struct block_watch *block,
			const struct probed_access *access, unsigned int lane,
			const struct allocation *heap)
{
	const uint32_t *words = warp_source(access->warp, access->op, 1);
	uint64_t address = access->high + access->lows[lane];
	uint64_t start = address - address % HEADER_BYTES + HEADER_BYTES;
	struct allocation *found = allocations_find(heap->heap, address);
	uint32_t call = block->warps[access->warp->index].last_call;
	uint64_t end = heap->address + heap->bytes, value;

	if (access->kind != TYCHO_ACCESS_WRITE ||
	    access->bytes < sizeof(value) || (found && !found->is_freed))
		return;
	value = (uint64_t)words[TYCHO_WARP_LANES + lane] << 32 | words[lane];
	found = allocations_find(heap->heap, start);
	if (address % HEADER_BYTES && !value && found) {
		found->freed_at = call;
		allocations_free(heap->heap, found);
	} else if (!(address % HEADER_BYTES) && start < end &&
		   value - 1 < end - start) {
		found = allocations_add(heap->heap, start, value);
		if (!found)
			return;
		found->module = run->module->id;
		found->allocated_at = call;
		if (!(run->process->tools & CHECK_INIT))
			return;
		found->set_bytes = calloc(howmany(value, 8), 1);
		if (!found->set_bytes)
			finding_of_access(run, CHECK_GAVE_UP, block, access,
					  lane);
	}
}

static void check_contents(struct run *run, struct block_watch *block,
			   const struct probed_access *access, uint32_t lanes,
			   struct allocation *allocation)
{
	unsigned int tools = run->process->tools;

	/* A shader's shared memory holds its inputs, and its threads have no order. */
	if (!lanes || (run->grid->source && !allocation))
		return;
	if (tools & CHECK_INIT)
		check_set(run, block, access, lanes, allocation);
	if (tools & CHECK_RACE && access->memory != TYCHO_MEMORY_LOCAL &&
	    !run->grid->source &&
	    !(site_of(run, access->op)->flags & CHECK_LIBRARY))
		races_check(run, block, access, lanes, allocation);
}

/* Deals with the first lane, and those in its allocation. Returns them. */
static uint32_t check_global(struct run *run, struct block_watch *block,
			     const struct probed_access *access, uint32_t lanes)
{
	bool is_library = site_of(run, access->op)->flags & CHECK_LIBRARY;
	struct allocations *all = &run->process->allocations;
	unsigned int lane = lowest_bit(lanes);
	uint64_t address = access->high + access->lows[lane];
	struct allocation *found = allocations_find(all, address);
	struct check_finding *finding;
	uint32_t within = 0;

	if (found && found->heap) {
		if (is_library)
			follow_heap(run, block, access, lane, found);
		all = found->heap;
		found = allocations_find(all, address);
	}
	if (found && !found->is_freed)
		within = lanes_within(access, lanes,
				      (struct range){ found->address,
						      found->bytes });
	if (within & BIT(lane)) {
		check_contents(run, block, access, within, found);
		return within;
	}
	if (is_library)
		return BIT(lane);
	finding = finding_of_access(run,
				    found && found->is_freed ?
					    CHECK_AFTER_FREE :
					    CHECK_OUTSIDE_ALLOCATION,
				    block, access, lane);
	if (finding)
		finding_describe_allocation(
			finding, found ?: allocations_nearest(all, address));
	return BIT(lane);
}

void check_access(struct run *run, struct block_watch *block,
		  const struct probed_access *access)
{
	const struct tycho_launch *launch = &run->grid->record.launch;
	const struct site *site = site_of(run, access->op);
	uint32_t lanes = access->lanes & ~access->misaligned;
	struct range space = { 0, access->memory == TYCHO_MEMORY_SHARED ?
					  launch->shared_bytes :
					  launch->local_bytes };

	if (access->misaligned)
		finding_of_access(run, CHECK_MISALIGNED, block, access,
				  lowest_bit(access->misaligned));
	if (site->flags & CHECK_HAS_VARIABLE &&
	    (site->flags & CHECK_VARIABLE_MEMORY) == access->memory)
		lanes = confine(run, block, access, lanes,
				CHECK_OUTSIDE_VARIABLE,
				(struct range){ site->variable_address,
						site->variable_bytes });
	if (access->memory != TYCHO_MEMORY_GLOBAL) {
		check_contents(run, block, access,
			       confine(run, block, access, lanes,
				       CHECK_OUTSIDE_SPACE, space),
			       NULL);
		return;
	}
	while (lanes)
		lanes &= ~check_global(run, block, access, lanes);
}
