// SPDX-License-Identifier: MIT
#include "compiler/ir/unit.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

#define CHUNK_BYTES ((size_t)64 << 10)
#define HUGE_PAGE_BYTES ((size_t)2 << 20)
#define LARGE_CHUNK_BYTES (4 * HUGE_PAGE_BYTES)
#define ARENA_MAX_MIB 1024

struct arena_chunk {
	struct arena_chunk *next;
	uint64_t data[];
};

static void add_chunk(struct arena *arena, size_t bytes)
{
	struct arena_chunk *chunk;

	if (bytes > ((size_t)ARENA_MAX_MIB << 20) - arena->total)
		unit_fail(arena->unit,
			  "too complex: a step needs over %d MiB to translate",
			  ARENA_MAX_MIB);
	chunk = calloc(1, sizeof(*chunk) + bytes);
	if (!chunk)
		unit_out_of_memory(arena->unit);
	/* A large kernel's passes would otherwise wait mostly for the TLB. */
	if (bytes > 2 * HUGE_PAGE_BYTES)
		madvise((char *)chunk + -(uintptr_t)chunk % HUGE_PAGE_BYTES,
			bytes - HUGE_PAGE_BYTES, MADV_HUGEPAGE);
	chunk->next = arena->chunks;
	arena->chunks = chunk;
	arena->next = (char *)chunk->data;
	arena->left = bytes;
	arena->total += bytes;
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
	void *memory;

	bytes = align_up(MAX(bytes, 1), sizeof(uint64_t));
	if (bytes > arena->left)
		add_chunk(arena, MAX(bytes, arena->total < LARGE_CHUNK_BYTES ?
						    CHUNK_BYTES :
						    LARGE_CHUNK_BYTES));
	memory = arena->next;
	arena->next += bytes;
	arena->left -= bytes;
	return memory;
}

void *arena_grow(struct arena *arena, const void *items, uint32_t *capacity,
		 size_t item_bytes)
{
	uint32_t old = *capacity;
	void *grown;

	*capacity = old ? 2 * old : 2;
	grown = arena_alloc(arena, *capacity * item_bytes);
	return old ? memcpy(grown, items, old * item_bytes) : grown;
}

char *arena_string(struct arena *arena, const char *text, size_t length)
{
	return memcpy(arena_alloc(arena, length + 1), text, length);
}

void arena_clear(struct arena *arena)
{
	while (arena->chunks) {
		struct arena_chunk *chunk = arena->chunks;

		arena->chunks = chunk->next;
		free(chunk);
	}
	*arena = (struct arena){ .unit = arena->unit };
}

static const char *blamed_source(const struct unit *unit)
{
	if (!unit->options->source_lines || !unit->location.source_line)
		return NULL;
	for (uint32_t i = 0; i < unit->files.count; i++)
		if (unit->files.at[i].number == unit->location.source_file)
			return unit->files.at[i].name;
	return NULL;
}

void unit_fail(struct unit *unit, const char *format, ...)
{
	const struct translator_text *text = &unit->texts[unit->location.text];
	const char *source = blamed_source(unit);
	char reason[sizeof(unit->result->error) / 2];
	va_list args;

	va_start(args, format);
	vsnprintf(reason, sizeof(reason), format, args);
	va_end(args);
	snprintf(unit->result->error, sizeof(unit->result->error),
		 "%.480s%s%u: %s", source ?: text->name,
		 text->is_binary ? ", word " : ":",
		 source ? unit->location.source_line : unit->location.line,
		 reason);
	unit->result->names_source = source;
	unit->status = unit->status ?: -EINVAL;
	longjmp(unit->escape, 1);
}

void unit_out_of_memory(struct unit *unit)
{
	unit->status = -ENOMEM;
	unit_fail(unit, "out of memory");
}
