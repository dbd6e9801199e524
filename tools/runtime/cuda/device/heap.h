/* SPDX-License-Identifier: MIT */
/* The heap of malloc() in device code. The host sets its first three fields. */
#ifndef HEAP_H
#define HEAP_H

#include <stdint.h>

#define HEAP_SYMBOL "__tycho_heap"
#define HEAP_UNIT 16
#define HEAP_WORD_UNITS 64
#define HEAP_MAX_BYTES (1ULL << 34)

/*
 * The first unit of each allocation, which the caller's memory follows. `tycho check`
 * watches it: see CHECK_HEAP.
 */
struct heap_header {
	uint64_t bytes;
	/* The complement of that, so that free() can tell a bad pointer. */
	uint64_t check;
};

struct heap {
	/* All numbers count units. */
	uint64_t capacity;
	struct heap_header *units;
	/* A bit for each unit that is in use. */
	uint64_t *bitmap;
	uint64_t in_use;
	/* Where the next allocation tries first. */
	uint64_t cursor;
	uint64_t has_been_used;
};

#endif
