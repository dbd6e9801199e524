// SPDX-License-Identifier: MIT
/* Reads of memory that nothing has written. Each byte has a bit. */
#include "emulator/check/process.h"

/* A hostile copy is followed only so far. */
#define MOST_ROWS (1 << 24)

static bool is_set(const uint8_t *bits, uint64_t byte)
{
	return bits[byte / 8] >> byte % 8 & 1;
}

static void put_bit(uint8_t *bits, uint64_t byte, bool value)
{
	bits[byte / 8] = (bits[byte / 8] & ~BIT(byte % 8)) | value << byte % 8;
}

static void set_range(uint8_t *bits, uint64_t first, uint64_t count)
{
	for (; count && first % 8; count--)
		put_bit(bits, first++, true);
	memset(bits + first / 8, UINT8_MAX, count / 8);
	for (uint64_t i = count - count % 8; i < count; i++)
		put_bit(bits, first + i, true);
}

void check_set(struct run *run, struct block_watch *block,
	       const struct probed_access *access, uint32_t lanes,
	       const struct allocation *allocation)
{
	bool is_local = access->memory == TYCHO_MEMORY_LOCAL;
	bool reads = access->kind != TYCHO_ACCESS_WRITE &&
		     !(site_of(run, access->op)->flags & CHECK_LIBRARY);
	uint8_t *bits = allocation ? allocation->set_bytes :
			is_local   ? block->set_local :
				     block->set_shared;

	for_each_bit(lane, bits ? lanes : 0) {
		uint64_t first = access->high + access->lows[lane] -
				 (allocation ? allocation->address : 0);
		struct check_finding *finding;
		uint32_t count = 0;

		if (is_local)
			first += (uint64_t)thread_of(access->warp, lane) *
				 run->launch.local_bytes;
		for (uint32_t i = 0; reads && i < access->bytes; i++)
			count += is_set(bits, first + i);
		if (access->kind != TYCHO_ACCESS_READ)
			set_range(bits, first, access->bytes);
		/* A structure on the stack is copied with its padding. */
		if (!reads || count >= (is_local ? 1 : access->bytes))
			continue;
		finding = finding_of_access(run, CHECK_UNSET_READ, block,
					    access, lane);
		if (finding)
			finding_describe_allocation(finding, allocation);
	}
}

/* The allocation that holds a row, if it knows which bytes are set. */
static const struct allocation *find_row(struct check_process *process,
					 uint64_t address, uint64_t bytes)
{
	const struct allocation *found =
		allocations_find(&process->allocations, address);

	return found && found->set_bytes &&
			       bytes <=
				       found->address + found->bytes - address ?
		       found :
		       NULL;
}

static uint64_t row_address(const struct tycho_copy *copy,
			    const struct tycho_copy_end *end, uint64_t row)
{
	return end->address + row / copy->rows * end->slice_pitch +
	       row % copy->rows * end->row_pitch;
}

/* A copy of unset bytes is no fault, but leaves unset ones. */
void checker_note_copy(struct checker *checker, const struct space *space,
		       const struct tycho_copy *copy)
{
	struct check_process *process = process_of(checker, space);
	uint64_t rows = MIN((uint64_t)copy->rows * copy->slices, MOST_ROWS),
		 bytes = copy->row_bytes;

	for (uint64_t row = 0;
	     process && process->tools & CHECK_INIT && row < rows; row++) {
		uint64_t to = row_address(copy, &copy->to, row),
			 from = row_address(copy, &copy->from, row);
		const struct allocation *target = find_row(process, to, bytes);
		const struct allocation *source =
			copy->fills ? NULL : find_row(process, from, bytes);

		if (target && !source)
			set_range(target->set_bytes, to - target->address,
				  bytes);
		for (uint64_t i = 0; target && source && i < bytes; i++)
			put_bit(target->set_bytes, to - target->address + i,
				is_set(source->set_bytes,
				       from - source->address + i));
	}
}
