// SPDX-License-Identifier: MIT
#include "emulator/check/shadow.h"

/* Blocks past this one count as having fenced. */
#define MOST_RELEASES (1 << 24)

_Static_assert(TYCHO_MAX_CODE_BYTES / sizeof(struct tycho_instruction) <=
		       1 << 18,
	       "a record has too few bits");
_Static_assert(TYCHO_ACCESS_ATOMIC < 4, "a record has too few bits");

/* One warp's access, as it is being tested. */
struct visit {
	struct run *run;
	struct block_watch *block;
	struct shadow *shadow;
	/* NULL for a deferred read, which has nothing to race with. */
	const struct probed_access *access;
	/* Its thread is that of the lane in hand. */
	struct record record;
	/* Whatever is older is in order: in shared memory, all before the last barrier. */
	uint64_t first_time;
};

static struct releases *releases_of(struct run *run, uint64_t serial)
{
	if (serial >= run->release_count) {
		size_t count = 2 * serial;

		run->releases = must_have(reallocarray(run->releases, count,
						       sizeof(*run->releases)));
		memset(run->releases + run->release_count, 0,
		       (count - run->release_count) * sizeof(*run->releases));
		run->release_count = count;
	}
	return &run->releases[serial];
}

void races_note_barrier(struct run *run, struct block_watch *block)
{
	block->barrier_time = ++run->time;
	if (block->shared) {
		block->shared->is_written = false;
		block->shared->deferred = 0;
	}
}

void races_note_fence(struct run *run, const struct block_watch *block)
{
	if (block->serial < MOST_RELEASES)
		releases_of(run, block->serial)->fence_time = ++run->time;
}

/* A read is over once its value is used, so a signal after it needs no fence. */
static bool is_released(const struct visit *visit, struct record earlier)
{
	const struct releases *releases;

	if (earlier.serial >= visit->run->release_count)
		return earlier.serial >= MOST_RELEASES;
	releases = &visit->run->releases[earlier.serial];
	if (earlier.time < releases->fence_time)
		return true;
	/* Or any one atomic would be both its block's signal and the wait for it. */
	return earlier.access == TYCHO_ACCESS_READ &&
	       earlier.time < releases->signal_time &&
	       (earlier.serial != visit->record.serial ||
		earlier.time < visit->block->poll_time);
}

/* From 0, for the same thread or one that is in order anyway, to 3, for another block. */
static inline unsigned int distance(const struct visit *visit,
				    struct record earlier)
{
	if (earlier.time < visit->first_time)
		return 0;
	if (earlier.serial != visit->record.serial)
		return 3;
	if (earlier.thread == visit->record.thread ||
	    earlier.time < visit->block->barrier_time)
		return 0;
	return (earlier.thread ^ visit->record.thread) < TYCHO_WARP_LANES ? 1 :
									    2;
}

static bool is_in_order(const struct visit *visit, struct record earlier)
{
	const struct record *later = &visit->record;
	const uint64_t *sync_times =
		visit->block->warps[later->thread / TYCHO_WARP_LANES].sync_times;

	if (distance(visit, earlier) == 1 &&
	    (earlier.strength || later->strength ||
	     earlier.time < MIN(sync_times[earlier.thread % TYCHO_WARP_LANES],
				sync_times[later->thread % TYCHO_WARP_LANES])))
		return true;
	if (earlier.strength && later->strength &&
	    MAX(earlier.strength, later->strength) == ATOMIC)
		return true;
	return earlier.time < visit->block->acquire_time &&
	       is_released(visit, earlier);
}

static void value_to_store(const struct probed_access *access,
			   unsigned int lane, uint32_t *words)
{
	const uint32_t *source = warp_source(access->warp, access->op, 1);

	for (size_t i = 0; i < howmany(access->bytes, 4); i++)
		words[i] = source[i * TYCHO_WARP_LANES + lane];
}

/* Threads that all set a flag to 1, say, get the same result in any order. */
static bool stores_the_same(const struct visit *visit, struct record earlier)
{
	const struct probed_access *access = visit->access;
	unsigned int lane = visit->record.thread % TYCHO_WARP_LANES;
	unsigned int other = earlier.thread % TYCHO_WARP_LANES;
	struct transfer transfer = { visit->run->grid->space,
				     TYCHO_ACCESS_READ };
	uint32_t wanted[4], there[4];

	if (access->kind != TYCHO_ACCESS_WRITE ||
	    earlier.access != TYCHO_ACCESS_WRITE)
		return false;
	value_to_store(access, lane, wanted);
	/* A lower lane of this very instruction has yet to store. */
	if (distance(visit, earlier) == 1 && other < lane &&
	    access->lanes & BIT(other) &&
	    access->lows[other] == access->lows[lane])
		value_to_store(access, other, there);
	else if (!visit->shadow->allocation)
		memcpy(there, access->warp->block->shared + access->lows[lane],
		       access->bytes);
	else if (!mmu_copy(&transfer, access->high + access->lows[lane], there,
			   access->bytes))
		return true;
	return !memcmp(wanted, there, access->bytes);
}

static __attribute__((__noinline__)) void judge(const struct visit *visit,
						struct record earlier)
{
	const struct record *later = &visit->record;
	struct check_finding *finding;

	if (is_in_order(visit, earlier) || stores_the_same(visit, earlier))
		return;
	finding = finding_between(
		visit->run, CHECK_DATA_RACE, visit->block,
		(struct thread_at){ later->instruction, later->thread },
		earlier.serial,
		(struct thread_at){ earlier.instruction, earlier.thread });
	if (!finding)
		return;
	finding_describe_access(finding, visit->access,
				later->thread % TYCHO_WARP_LANES);
	finding_describe_allocation(finding, visit->shadow->allocation);
	finding->other.access = earlier.access;
}

static inline void compare(const struct visit *visit,
			   const struct record *records, size_t index)
{
	if (records && distance(visit, records[index]) &&
	    (records[index].strength != ATOMIC ||
	     visit->record.strength != ATOMIC))
		judge(visit, records[index]);
}

static inline bool has_records(const struct visit *visit,
			       struct shadow_page *page, int kind)
{
	return page->records[kind] ||
	       shadow_add_records(visit->shadow, page, kind);
}

static inline int kind_of(struct record record)
{
	if (record.access == TYCHO_ACCESS_READ)
		return LAST_READ;
	return record.strength == ATOMIC ? LAST_ATOMIC : LAST_WRITE;
}

/* This and the next two return false if there is no memory for the shadow. */
static inline bool visit_record(const struct visit *visit,
				struct shadow_page *page, size_t index)
{
	struct record **records = page->records;
	int kind = kind_of(visit->record);
	unsigned int apart;

	if (!has_records(visit, page, kind))
		return false;
	if (visit->access) {
		compare(visit, records[LAST_WRITE], index);
		compare(visit, records[LAST_ATOMIC], index);
	}
	if (kind == LAST_READ) {
		apart = distance(visit, records[LAST_READ][index]);
		if (apart && !has_records(visit, page, OTHER_READ))
			return false;
		if (apart &&
		    apart >= distance(visit, records[OTHER_READ][index]))
			records[OTHER_READ][index] = records[LAST_READ][index];
	} else {
		compare(visit, records[LAST_READ], index);
		compare(visit, records[OTHER_READ], index);
	}
	if (kind == LAST_WRITE && records[LAST_ATOMIC])
		records[LAST_ATOMIC][index] = (struct record){};
	records[kind][index] = visit->record;
	return true;
}

static bool visit_lanes(struct visit visit, uint64_t high, const uint32_t *lows,
			uint32_t lanes, uint32_t bytes)
{
	struct shadow *shadow = visit.shadow;
	uint32_t first_thread = visit.record.thread;

	for_each_bit(lane, lanes) {
		visit.record.thread = first_thread + lane;
		for (uint64_t at = high + lows[lane] - shadow->address,
			      end = at + bytes;
		     at < end;) {
			struct shadow_page *page =
				&shadow->pages[at / SHADOW_PAGE_BYTES];
			unsigned int shift;

			if (bytes < 4 && !page->is_by_bytes &&
			    !shadow_split_words(shadow, page))
				return false;
			shift = page->is_by_bytes ? 0 : 2;
			if (!visit_record(&visit, page,
					  at % SHADOW_PAGE_BYTES >> shift))
				return false;
			at += 1U << shift;
		}
	}
	return true;
}

static bool begin_writing(struct visit visit)
{
	struct shadow *shadow = visit.shadow;

	if (!shadow->pages && !shadow_add_pages(shadow))
		return false;
	shadow->is_written = true;
	visit.access = NULL;
	for (size_t i = shadow->deferred -
			MIN(shadow->deferred, shadow->ring_size);
	     i < shadow->deferred; i++) {
		const struct deferred_read *read =
			&shadow->ring[i % shadow->ring_size];

		visit.record = read->record;
		if (!visit_lanes(visit, read->high, read->lows, read->lanes,
				 read->bytes))
			return false;
	}
	return true;
}

static enum strength strength_of(const struct run *run,
				 const struct probed_access *access)
{
	uint32_t flags = site_of(run, access->op)->flags;

	if (access->kind == TYCHO_ACCESS_ATOMIC)
		return ATOMIC;
	if (!(flags & CHECK_VOLATILE))
		return PLAIN;
	return access->memory == TYCHO_MEMORY_GLOBAL ||
			       (flags & CHECK_POLLS &&
				access->kind == TYCHO_ACCESS_READ) ?
		       ATOMIC :
		       VOLATILE;
}

void races_check(struct run *run, struct block_watch *block,
		 const struct probed_access *access, uint32_t lanes,
		 struct allocation *allocation)
{
	struct shadow *shadow = shadow_for(run, block, allocation);
	const struct visit visit = {
		run,
		block,
		shadow,
		access,
		{ run->time, block->serial, instruction_of(run, access->op),
		  thread_of(access->warp, 0), access->kind,
		  strength_of(run, access) },
		allocation ? 1 : block->barrier_time,
	};

	if (!shadow->is_written && access->kind == TYCHO_ACCESS_READ) {
		struct deferred_read *read = shadow_defer(shadow);

		read->record = visit.record;
		read->high = access->high;
		read->lanes = lanes;
		read->bytes = access->bytes;
		memcpy(read->lows, access->lows, sizeof(read->lows));
	} else if ((!shadow->is_written && !begin_writing(visit)) ||
		   !visit_lanes(visit, access->high, access->lows, lanes,
				access->bytes)) {
		finding_of_access(run, CHECK_GAVE_UP, block, access,
				  lowest_bit(lanes));
	}

	if (visit.record.strength == ATOMIC &&
	    access->kind != TYCHO_ACCESS_WRITE) {
		block->acquire_time = ++run->time;
		if (site_of(run, access->op)->flags & CHECK_POLLS)
			block->poll_time = run->time;
	}
	if (visit.record.strength && access->kind != TYCHO_ACCESS_READ &&
	    block->serial < MOST_RELEASES)
		releases_of(run, block->serial)->signal_time = ++run->time;
}
