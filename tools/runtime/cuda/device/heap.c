// SPDX-License-Identifier: MIT
/*
 * malloc() and free() in device code. A lock would hang once its holder was
 * preempted by a grid that wanted it. With a bitmap there is none, and freed
 * neighbours merge by themselves.
 */
#include "runtime/cuda/device/heap.h"

#include <stdbool.h>

#include "runtime/cuda/device/thread.h"

#define NOWHERE UINT64_MAX
#define CURSOR_ATTEMPTS 8

struct heap *heap __asm__(HEAP_SYMBOL);

void *malloc(size_t bytes);
void free(void *pointer);
cudaError_t cudaMalloc(void **pointer, size_t bytes);
cudaError_t cudaFree(void *pointer);

/* The bits of one word of the bitmap that lie in a range of units. */
static uint64_t bits_of(uint64_t word, uint64_t start, uint64_t end)
{
	uint64_t first = word * HEAP_WORD_UNITS, bits = ~0ULL;

	if (end - first < HEAP_WORD_UNITS)
		bits = (1ULL << (end - first)) - 1;
	return start > first ? bits & ~0ULL << (start - first) : bits;
}

static void release(uint64_t start, uint64_t end)
{
	for (uint64_t word = start / HEAP_WORD_UNITS;
	     start < end && word * HEAP_WORD_UNITS < end; word++)
		__atomic_fetch_and(&heap->bitmap[word],
				   ~bits_of(word, start, end),
				   __ATOMIC_RELAXED);
}

/* Takes all of the range or none. */
static bool claim(uint64_t start, uint64_t end)
{
	for (uint64_t word = start / HEAP_WORD_UNITS;
	     word * HEAP_WORD_UNITS < end; word++) {
		uint64_t bits = bits_of(word, start, end);
		uint64_t old = __atomic_fetch_or(&heap->bitmap[word], bits,
						 __ATOMIC_RELAXED);

		if (old & bits) {
			__atomic_fetch_and(&heap->bitmap[word], old | ~bits,
					   __ATOMIC_RELAXED);
			release(start, word * HEAP_WORD_UNITS);
			return false;
		}
	}
	return true;
}

/* The first free range that is long enough, from a unit on. */
static uint64_t find(uint64_t start, uint64_t units)
{
	for (uint64_t at = start; start + units <= heap->capacity;) {
		uint64_t bit = at % HEAP_WORD_UNITS;
		uint64_t word = LOAD(&heap->bitmap[at / HEAP_WORD_UNITS]) >>
				bit;
		int unused = __builtin_ctzg(word, (int)(HEAP_WORD_UNITS - bit));

		at += unused;
		if (at - start >= units)
			return start;
		if (word) {
			at += __builtin_ctzg(~(word >> unused),
					     HEAP_WORD_UNITS);
			start = at;
		}
	}
	return NOWHERE;
}

/* The cursor gives threads that come together a range each, with no search. */
static uint64_t take_at_cursor(uint64_t units)
{
	for (int attempt = 0; attempt < CURSOR_ATTEMPTS; attempt++) {
		uint64_t start = ADD(&heap->cursor, units);
		uint64_t found = find(start, units);

		if (found == NOWHERE)
			break;
		if (found == start && claim(start, start + units))
			return start;
		__atomic_fetch_max(&heap->cursor, found, __ATOMIC_RELAXED);
	}
	return NOWHERE;
}

static uint64_t take_first_fit(uint64_t units)
{
	uint64_t start = 0;

	do {
		start = find(start, units);
	} while (start != NOWHERE && !claim(start, start + units));
	if (start != NOWHERE)
		__atomic_store_n(&heap->cursor, start + units,
				 __ATOMIC_RELAXED);
	return start;
}

static uint64_t units_for(uint64_t bytes)
{
	return 1 + bytes / HEAP_UNIT + !!(bytes % HEAP_UNIT);
}

void *malloc(size_t bytes)
{
	uint64_t units = units_for(bytes), start;

	heap->has_been_used = 1;
	if (LOAD(&heap->in_use) + units > heap->capacity)
		return NULL;
	start = take_at_cursor(units);
	if (start == NOWHERE)
		start = take_first_fit(units);
	if (start == NOWHERE)
		return NULL;
	ADD(&heap->in_use, units);
	heap->units[start] = (struct heap_header){ bytes, ~bytes };
	return &heap->units[start + 1];
}

void free(void *pointer)
{
	struct heap_header *header;
	uint64_t start, units;

	if (!pointer)
		return;
	header = (struct heap_header *)pointer - 1;
	start = header - heap->units;
	if (start >= heap->capacity || header->check != ~header->bytes)
		__builtin_trap();
	units = units_for(header->bytes);
	header->check = 0;
	__nvvm_membar_gl();
	ADD(&heap->in_use, -units);
	release(start, start + units);
	/* Filling the lowest holes first leaves the top free for large requests. */
	__atomic_fetch_min(&heap->cursor, start, __ATOMIC_RELAXED);
}

cudaError_t cudaMalloc(void **pointer, size_t bytes)
{
	*pointer = malloc(bytes);
	return note_error(*pointer ? cudaSuccess : cudaErrorMemoryAllocation);
}

cudaError_t cudaFree(void *pointer)
{
	free(pointer);
	return cudaSuccess;
}
