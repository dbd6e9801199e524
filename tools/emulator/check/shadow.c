// SPDX-License-Identifier: MIT
#include "emulator/check/shadow.h"

#define MOST_SHADOW_BYTES (4ULL << 30)
/* In warps' reads. */
#define GLOBAL_RING 16384
#define SHARED_RING 1024

struct shadow *shadow_for(struct run *run, struct block_watch *block,
			  struct allocation *allocation)
{
	struct shadow *shadow = allocation ? LIST_FIRST(&allocation->shadows) :
					     block->shared;

	while (shadow && shadow->run != run)
		shadow = LIST_NEXT(shadow, of_allocation);
	if (shadow)
		return shadow;
	shadow = allocate(sizeof(*shadow));
	shadow->run = run;
	shadow->allocation = allocation;
	LIST_INSERT_HEAD(&run->shadows, shadow, of_run);
	if (allocation) {
		shadow->address = allocation->address;
		shadow->bytes = allocation->bytes;
		LIST_INSERT_HEAD(&allocation->shadows, shadow, of_allocation);
	} else {
		shadow->bytes = run->launch.shared_bytes;
		block->shared = shadow;
	}
	/* Registered memory may start within a word. */
	shadow->bytes += shadow->address % 4;
	shadow->address -= shadow->address % 4;
	return shadow;
}

void shadow_free(struct shadow *shadow)
{
	for (size_t i = 0;
	     shadow->pages && i < howmany(shadow->bytes, SHADOW_PAGE_BYTES);
	     i++)
		for (int kind = 0; kind < RECORD_KINDS; kind++)
			free(shadow->pages[i].records[kind]);
	shadow->run->process->checker->shadow_bytes -=
		shadow->page_memory_bytes;
	LIST_REMOVE(shadow, of_run);
	if (shadow->allocation)
		LIST_REMOVE(shadow, of_allocation);
	free(shadow->pages);
	free(shadow->ring);
	free(shadow);
}

static void *take_memory(struct shadow *shadow, size_t bytes)
{
	size_t *total = &shadow->run->process->checker->shadow_bytes;
	void *memory = bytes <= MOST_SHADOW_BYTES - *total ? calloc(bytes, 1) :
							     NULL;

	if (memory) {
		*total += bytes;
		shadow->page_memory_bytes += bytes;
	}
	return memory;
}

struct deferred_read *shadow_defer(struct shadow *shadow)
{
	size_t most = shadow->allocation ? GLOBAL_RING : SHARED_RING;

	if (shadow->deferred == shadow->ring_size && shadow->ring_size < most) {
		shadow->ring_size = MAX(2 * shadow->ring_size, 1);
		shadow->ring =
			must_have(reallocarray(shadow->ring, shadow->ring_size,
					       sizeof(*shadow->ring)));
	}
	return &shadow->ring[shadow->deferred++ & (shadow->ring_size - 1)];
}

bool shadow_add_pages(struct shadow *shadow)
{
	shadow->pages =
		take_memory(shadow, howmany(shadow->bytes, SHADOW_PAGE_BYTES) *
					    sizeof(*shadow->pages));
	return shadow->pages;
}

static size_t words_in_page(const struct shadow *shadow)
{
	return howmany(MIN(shadow->bytes, SHADOW_PAGE_BYTES), 4);
}

bool shadow_add_records(struct shadow *shadow, struct shadow_page *page,
			int kind)
{
	page->records[kind] = take_memory(
		shadow, words_in_page(shadow) * (page->is_by_bytes ? 4 : 1) *
				sizeof(struct record));
	return page->records[kind];
}

bool shadow_split_words(struct shadow *shadow, struct shadow_page *page)
{
	bool is_whole = true;

	page->is_by_bytes = true;
	for (int kind = 0; kind < RECORD_KINDS; kind++) {
		struct record *words = page->records[kind];

		if (!words)
			continue;
		is_whole &= shadow_add_records(shadow, page, kind);
		for (size_t i = 0;
		     page->records[kind] && i < 4 * words_in_page(shadow); i++)
			page->records[kind][i] = words[i / 4];
		free(words);
	}
	return is_whole;
}
