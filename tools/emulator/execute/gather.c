// SPDX-License-Identifier: MIT
/*
 * Scattered loads and stores that stay within a window. The offsets of several
 * warps' executing lanes are packed into one list, and one loop moves them all. So
 * an idle lane costs nothing, and the host overlaps the cache misses.
 */
#include "emulator/execute/window.h"

#define LIST_LANES (GANG_WARPS * TYCHO_WARP_LANES)
/* Whole vectors are written, so there is room to spare. */
#define LIST_ROOM (LIST_LANES + TYCHO_WARP_LANES)
#define MOST_WORDS 4
#define UNROLLED 8

/* The window, as seen from the address registers of an instruction. */
struct view {
	struct host_page page;
	uint32_t low, high;
};

struct lane_list {
	uint32_t offsets[LIST_ROOM];
	uint32_t words[MOST_WORDS][LIST_ROOM];
} __attribute__((__aligned__(HOST_LINE_BYTES)));

/* Lanes that do not fit their first one's page may fit its extent. */
FORCE_INLINE struct view view_for(const struct access *access,
				  const struct op *op,
				  const struct issue *issue, bool by_extent)
{
	struct location at = locate(access, op, source(op, issue, 0),
				    lowest_bit(issue->mask));
	struct host_page page;
	uint64_t start;

	if (by_extent) {
		leave_vector_code();
		page = tlb_find_extent(issue->sm->tlb, issue->grid->space,
				       at.address, access->kind);
	} else {
		page = window_around(access, issue, at);
	}
	start = page.address - op->immediate;
	if (has_wide_address(access) &&
	    (uint32_t)start > UINT32_MAX - page.bytes)
		page.bytes = 0;
	return (struct view){ page, start, start >> 32 };
}

/* False unless all the lanes of the mask fit. */
FORCE_INLINE bool find_offsets(const struct access *access, const u32v *a,
			       uint32_t mask, const struct view *view,
			       u32v *offsets)
{
	uint32_t last = view->page.bytes - access->bytes;
	u32v outside = {};

	for_each_chunk(i) {
		u32v wrong;

		offsets[i] = LO(a) - view->low;
		wrong = (offsets[i] & (access->bytes - 1)) |
			(offsets[i] ^ unsigned_min(offsets[i], splat(last)));
		if (has_wide_address(access))
			wrong |= HI(a) ^ view->high;
		outside = pick_lanes(mask, i, outside | wrong, outside);
	}
	return view->page.bytes && all_zero(outside);
}

/* A lane costs a sector unless the lane before it, in its own warp, used the same. */
FORCE_INLINE size_t count_sectors(const uint32_t *offsets, size_t count,
				  const struct member *member)
{
	size_t sectors = 1;

	for (size_t at = 1; at < count; at += CHUNK_LANES) {
		u32v differences = *(const unaligned_u32v *)&offsets[at] ^
				   *(const unaligned_u32v *)&offsets[at - 1];

		sectors +=
			count_bits(condition_bits(differences >= SECTOR_BYTES) &
				   low_bits(MIN(count - at, CHUNK_LANES)));
	}
	for (size_t at = count_bits(member->mask); at < count;
	     at += count_bits((++member)->mask))
		sectors += (offsets[at] ^ offsets[at - 1]) < SECTOR_BYTES;
	return sectors;
}

FORCE_INLINE void append(uint32_t *list, const u32v *values, uint32_t mask)
{
	if (mask == ALL_LANES) {
		for_each_chunk(i)
			((unaligned_u32v *)list)[i] = values[i];
		return;
	}
	for_each_chunk(i) {
		*(unaligned_u32v *)list = pack_lanes(mask, i, values[i]);
		list += count_bits(chunk_mask(mask, i));
	}
}

/* Volatile keeps the compiler from gathers and inserts, which are slower. */
FORCE_INLINE void load_list(const struct access *access, const uint8_t *host,
			    volatile struct lane_list *list, size_t count)
{
	volatile uint32_t *offsets = list->offsets, *words = list->words[0];

	for (; offsets < list->offsets + count;
	     offsets += UNROLLED, words += UNROLLED) {
#pragma GCC unroll 8
		for (int i = 0; i < UNROLLED; i++) {
			const uint8_t *at = host + offsets[i];

#pragma GCC unroll 4
			for (int word = 0; word < words_of(access); word++)
				words[word * LIST_ROOM + i] =
					load_word(access, at + 4 * word);
		}
	}
}

/* In order, so that the highest lane on an address wins. */
FORCE_INLINE void store_list(const struct access *access, uint8_t *host,
			     const struct lane_list *list, size_t count)
{
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++) {
		uint8_t *at = host + list->offsets[i];

#pragma GCC unroll 4
		for (int word = 0; word < words_of(access); word++)
			memcpy(at + 4 * word, &list->words[word][i],
			       MIN(access->bytes, 4));
	}
}

FORCE_INLINE void load_members(const struct access *access, const struct op *op,
			       uint8_t *host, struct lane_list *list,
			       size_t count, const struct member *member)
{
	memset(&list->offsets[count], 0, UNROLLED * sizeof(*list->offsets));
	load_list(access, host, list, count);
	for (size_t at = 0; at < count; member++) {
		u32v *d = (u32v *)(member->registers + op->d);
		uint32_t mask = member->mask;

		for_each_chunk(i) {
#pragma GCC unroll 4
			for (int word = 0; word < words_of(access); word++) {
				u32v *out = &d[word * CHUNKS + i];
				u32v packed = *(unaligned_u32v *)&list
						       ->words[word][at];

				*out = unpack_lanes(
					mask, i, extended(access, op, packed),
					*out);
			}
			at += count_bits(chunk_mask(mask, i));
		}
	}
}

/* Empties a list that begins with the given member's lanes. */
static void finish_list(const struct access *access, const struct op *op,
			uint8_t *host, struct lane_list *list, size_t count,
			const struct member *first)
{
#pragma GCC unroll 5
	for (unsigned int size = 1; size <= 4 * MOST_WORDS; size *= 2) {
		const struct access sized = { GLOBAL, TYCHO_ACCESS_READ, size };

		if (access->bytes == size && access->kind == TYCHO_ACCESS_WRITE)
			store_list(&sized, host, list, count);
		else if (access->bytes == size)
			load_members(&sized, op, host, list, count, first);
	}
}

/* Lists the members from first on that fit one view, and moves their lanes. */
FORCE_INLINE const struct member *
gather_some(const struct access *access, const struct op *op,
	    const struct issue *shared, const struct member *first,
	    const struct member *end, bool by_extent)
{
	struct issue issue = issue_for_member(*shared, first);
	const struct view view = view_for(access, op, &issue, by_extent);
	const struct block *block = issue.block;
	bool stores = access->kind == TYCHO_ACCESS_WRITE;
	const struct member *member = first;
	const struct op copy = *op;
	struct lane_list list;
	size_t count = 0;

	for (; member < end && count <= LIST_LANES - TYCHO_WARP_LANES;
	     member++) {
		const u32v *b;
		u32v offsets[CHUNKS];

		issue = issue_for_member(*shared, member);
		if ((access->addressing == SHARED && issue.block != block) ||
		    !find_offsets(access, source(&copy, &issue, 0), issue.mask,
				  &view, offsets))
			break;
		append(&list.offsets[count], offsets, issue.mask);
		b = source(&copy, &issue, 1);
		for (int word = 0; stores && word < words_of(access); word++)
			append(&list.words[word][count], &b[word * CHUNKS],
			       issue.mask);
		count += count_bits(issue.mask);
	}
	finish_list(&(struct access){ .kind = access->kind,
				      .bytes = access->bytes },
		    op, view.page.host, &list, count, first);
	if (uses_bandwidth(access) && count)
		issue.sm->quantum_bytes +=
			(int64_t)count_sectors(list.offsets, count, first) *
			SECTOR_BYTES;
	return member;
}

/*
 * Lanes often load words that lie close together: every other one, or a row in
 * another order. Two vectors then hold a chunk's words, and a shuffle finds them.
 */
FORCE_INLINE bool load_near(const struct op *op, const struct issue *issue)
{
	const uint32_t reach = 2 * sizeof(u32v),
		       bytes = issue->grid->record.launch.shared_bytes;
	const u32v *a = source(op, issue, 0);
	u32v values[CHUNKS], outside = {};

	if (issue->mask != ALL_LANES || bytes < reach)
		return false;
	for_each_chunk(i) {
		uint32_t start = MIN(((const uint32_t *)a)[i * CHUNK_LANES] +
					     op->immediate,
				     bytes - reach) &
				 -4;
		const unaligned_u32v *words =
			(const void *)(issue->block->shared + start);
		u32v offsets = LO(a) + (op->immediate - start);

		outside |= offsets & ~(reach - 4);
		values[i] =
			permute_two(words[0], words[1], offsets % reach / 4);
	}
	if (!all_zero(outside))
		return false;
	return put_result(op, issue, values, 1);
}

FORCE_INLINE const struct member *
gather_all(const struct access *sized, enum addressing addressing,
	   enum tycho_access kind, const struct op *op, const struct gang *gang,
	   const struct member *first, const struct member *end)
{
	const struct access access = { addressing, kind, sized->bytes };
	const struct issue shared = issue_for_gang(op, gang);

	if (addressing == SHARED && kind == TYCHO_ACCESS_READ &&
	    access.bytes == 4) {
		const struct op copy = *op;

		for (; first < end; first++) {
			const struct issue issue =
				issue_for_member(shared, first);

			if (!load_near(&copy, &issue))
				break;
		}
	}
	for (bool by_extent = false; first < end;) {
		const struct member *next = gather_some(&access, op, &shared,
							first, end, by_extent);

		if (next != first)
			first = next;
		else if (has_wide_address(&access) && !by_extent)
			by_extent = true;
		else if (ON_PATH(access_scattered)(op, gang, first, sized))
			first++;
		else
			break;
	}
	return first;
}

const struct member *ON_PATH(gather)(const struct access *access,
				     const struct op *op,
				     const struct gang *gang,
				     const struct member *first,
				     const struct member *end)
{
#define GATHER(addressing, kind)                                             \
	gather_all(access, addressing, TYCHO_ACCESS_##kind, op, gang, first, \
		   end)
	bool is_shared = access->addressing == SHARED;

	if (access->kind == TYCHO_ACCESS_WRITE)
		return is_shared ? GATHER(SHARED, WRITE) :
				   GATHER(GLOBAL, WRITE);
	if (access->addressing == CONSTANT)
		return GATHER(CONSTANT, READ);
	return is_shared ? GATHER(SHARED, READ) : GATHER(GLOBAL, READ);
}
