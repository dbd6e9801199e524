/* SPDX-License-Identifier: MIT */
/* What lies at each address of a process, or of a heap within it. */
#ifndef ALLOCATIONS_H
#define ALLOCATIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/queue.h>

/* It starts as zeros. */
struct allocations {
	void *tree;
	size_t count;
	/* Freed ones stay, oldest first, so that a later use can be put down to them. */
	TAILQ_HEAD(, allocation) freed;
	size_t freed_count;
	/* The last that was found. */
	struct allocation *recent;
};

struct allocation {
	uint64_t address, bytes;
	/* The host's name for it; or 0, and where device code allocated and freed it. */
	uint32_t id, module, allocated_at, freed_at;
	bool is_freed;
	TAILQ_ENTRY(allocation) freed_link;
	/* A bit for each byte that has been written; NULL if all count as set. */
	uint8_t *set_bytes;
	/* NULL unless it is a heap. */
	struct allocations *heap;
	/* One for each running grid that has used it; see races.h. */
	LIST_HEAD(, shadow) shadows;
};

/* Removes any that it overlaps. Returns NULL if there are too many. */
struct allocation *allocations_add(struct allocations *all, uint64_t address,
				   uint64_t bytes);
void allocations_remove(struct allocations *all, struct allocation *allocation);
void allocations_free(struct allocations *all, struct allocation *allocation);
void allocations_clear(struct allocations *all);

struct allocation *allocations_search(struct allocations *all,
				      uint64_t address);

static inline bool allocation_holds(const struct allocation *allocation,
				    uint64_t address)
{
	return allocation && address - allocation->address < allocation->bytes;
}

/* The one that holds an address, freed or not; or NULL. */
static inline struct allocation *allocations_find(struct allocations *all,
						  uint64_t address)
{
	return allocation_holds(all->recent, address) ?
		       all->recent :
		       allocations_search(all, address);
}

/* Slowly, the closest that an access may have been meant for; or NULL. */
const struct allocation *allocations_nearest(const struct allocations *all,
					     uint64_t address);

/* In order of address. */
void allocations_visit(const struct allocations *all,
		       void (*visit)(const struct allocation *allocation,
				     void *context),
		       void *context);

#endif
