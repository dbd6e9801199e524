/* SPDX-License-Identifier: MIT */
/* The memory in which races.h keeps earlier accesses. */
#ifndef SHADOW_H
#define SHADOW_H

#include "emulator/check/process.h"

#define SHADOW_PAGE_BYTES 4096

enum strength {
	PLAIN,
	/* Other volatile accesses to shared memory. They order only the lanes of a warp. */
	VOLATILE,
	/* Atomics, polls, and whatever is volatile in global memory. */
	ATOMIC
};

/* An earlier access, or zeros. */
struct record {
	uint64_t time;
	uint32_t serial;
	uint32_t instruction : 18, thread : 10, access : 2, strength : 2;
};

enum {
	LAST_WRITE,
	/* One since that write. It is kept apart, or it would hide the write from others. */
	LAST_ATOMIC,
	LAST_READ,
	/* An earlier read, by preference from another block, or else another warp. */
	OTHER_READ,
	RECORD_KINDS
};

struct shadow_page {
	/* Each is NULL until needed. They have a record for each word, or each byte. */
	struct record *records[RECORD_KINDS];
	bool is_by_bytes;
};

/* A warp's read that is not yet in the pages. */
struct deferred_read {
	struct record record;
	uint64_t high;
	uint32_t lanes, bytes;
	uint32_t lows[TYCHO_WARP_LANES];
};

struct shadow {
	struct run *run;
	LIST_ENTRY(shadow) of_run, of_allocation;
	/* NULL for shared memory. */
	struct allocation *allocation;
	uint64_t address, bytes;
	/* NULL until the first write. */
	struct shadow_page *pages;
	size_t page_memory_bytes;
	/*
	 * Most memory is only read, by a whole grid or between two barriers. Until a write
	 * comes, reads go to a ring, which is far quicker, and keeps the latest.
	 */
	bool is_written;
	struct deferred_read *ring;
	size_t deferred, ring_size;
};

/* That of an allocation, or else of the block's shared memory. */
struct shadow *shadow_for(struct run *run, struct block_watch *block,
			  struct allocation *allocation);
struct deferred_read *shadow_defer(struct shadow *shadow);
/* These return false if the checker has used all the memory that it may. */
bool shadow_add_pages(struct shadow *shadow);
bool shadow_add_records(struct shadow *shadow, struct shadow_page *page,
			int kind);
bool shadow_split_words(struct shadow *shadow, struct shadow_page *page);

#endif
