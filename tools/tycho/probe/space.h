/* SPDX-License-Identifier: MIT */
/* Memory that a device can reach with no driver, and an address space over it. */
#ifndef SPACE_H
#define SPACE_H

#include <stdbool.h>

#include "lib/page_table.h"

#define SPACE_READ_WRITE (TYCHO_PTE_READ | TYCHO_PTE_WRITE)

struct space {
	struct dma_pool pool;
	/* The pipe that pins the pool's pages. */
	int pins[2];
	/* The root table: its DMA address, and where it ends in the pool. */
	uint64_t root;
	size_t root_end;
	uint64_t next_address;
};

struct buffer {
	void *cpu;
	uint64_t address;
};

/* With room to map about that much. Returns false, with errno set, on failure. */
bool space_create(struct space *space, size_t bytes);
/* Only once the device has been stopped. */
void space_destroy(struct space *space);
/* Likewise. Unmaps and zeroes everything. */
void space_clear(struct space *space);

/* Zeroed pages with the given TYCHO_PTE_* bits, after an unmapped one. */
struct buffer space_map(struct space *space, size_t bytes, uint64_t flags);
/* The same, with a copy of some bytes in them. */
struct buffer space_upload(struct space *space, const void *data, size_t bytes,
			   uint64_t flags);
/* The entry for an address at a level; missing tables above it are made. */
volatile uint64_t *space_entry(struct space *space, uint64_t address,
			       int level);

#endif
