// SPDX-License-Identifier: MIT
#include "emulator/check/allocations.h"

#include <search.h>

#include "emulator/check/races.h"

#define MOST_ALLOCATIONS (1 << 22)
#define MOST_FREED 65536
/* As far as libgpu keeps its buffers apart. */
#define NEAR_BYTES (64 << 10)

/* Those that overlap are equal. */
static int compare(const void *left, const void *right)
{
	const struct allocation *a = left, *b = right;

	if (a->address < b->address)
		return b->address - a->address >= a->bytes ? -1 : 0;
	return a->address - b->address >= b->bytes;
}

static struct allocation *overlapping(struct allocations *all, uint64_t address,
				      uint64_t bytes)
{
	struct allocation **found = tfind(
		&(struct allocation){ address, bytes }, &all->tree, compare);

	return found ? *found : NULL;
}

struct allocation *allocations_search(struct allocations *all, uint64_t address)
{
	all->recent = overlapping(all, address, 1);
	return all->recent;
}

static void forget_contents(struct allocation *allocation)
{
	while (!LIST_EMPTY(&allocation->shadows))
		shadow_free(LIST_FIRST(&allocation->shadows));
	if (allocation->heap)
		allocations_clear(allocation->heap);
	free(allocation->heap);
	free(allocation->set_bytes);
	allocation->heap = NULL;
	allocation->set_bytes = NULL;
}

static void destroy(void *allocation)
{
	forget_contents(allocation);
	free(allocation);
}

void allocations_remove(struct allocations *all, struct allocation *allocation)
{
	tdelete(allocation, &all->tree, compare);
	all->count--;
	all->recent = NULL;
	if (allocation->is_freed) {
		TAILQ_REMOVE(&all->freed, allocation, freed_link);
		all->freed_count--;
	}
	destroy(allocation);
}

struct allocation *allocations_add(struct allocations *all, uint64_t address,
				   uint64_t bytes)
{
	struct allocation *allocation;

	while ((allocation = overlapping(all, address, bytes)))
		allocations_remove(all, allocation);
	if (all->count == MOST_ALLOCATIONS)
		return NULL;
	allocation = must_have(calloc(1, sizeof(*allocation)));
	allocation->address = address;
	allocation->bytes = bytes;
	must_have(tsearch(allocation, &all->tree, compare));
	all->count++;
	return allocation;
}

void allocations_free(struct allocations *all, struct allocation *allocation)
{
	if (allocation->is_freed)
		return;
	if (!all->freed_count++)
		TAILQ_INIT(&all->freed);
	TAILQ_INSERT_TAIL(&all->freed, allocation, freed_link);
	allocation->is_freed = true;
	forget_contents(allocation);
	if (all->freed_count > MOST_FREED)
		allocations_remove(all, TAILQ_FIRST(&all->freed));
}

void allocations_clear(struct allocations *all)
{
	tdestroy(all->tree, destroy);
	*all = (struct allocations){};
}

struct visitor {
	void (*visit)(const struct allocation *allocation, void *context);
	void *context;
};

static void visit_node(const void *node, VISIT when, void *opaque)
{
	const struct visitor *visitor = opaque;

	if (when == postorder || when == leaf)
		visitor->visit(*(struct allocation *const *)node,
			       visitor->context);
}

void allocations_visit(const struct allocations *all,
		       void (*visit)(const struct allocation *allocation,
				     void *context),
		       void *context)
{
	twalk_r(all->tree, visit_node, &(struct visitor){ visit, context });
}

struct search {
	uint64_t address, distance;
	const struct allocation *best;
};

/* Most strays go past an end, so one before a start counts as further away. */
static void consider(const struct allocation *allocation, void *opaque)
{
	struct search *search = opaque;
	uint64_t offset = search->address - allocation->address, distance;

	if (search->address < allocation->address)
		distance = 4 * MIN(-offset, NEAR_BYTES);
	else
		distance = offset - MIN(offset, allocation->bytes);
	if (distance < search->distance && !allocation->is_freed) {
		search->distance = distance;
		search->best = allocation;
	}
}

const struct allocation *allocations_nearest(const struct allocations *all,
					     uint64_t address)
{
	struct search search = { address, NEAR_BYTES };

	allocations_visit(all, consider, &search);
	return search.best;
}
