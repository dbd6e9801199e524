// SPDX-License-Identifier: MIT
/*
 * Register allocation: predicates first, since they spill into registers.
 *
 * Each value takes the lowest registers that are free over its live ranges.
 * Doing that in program order needs the fewest. If that is still too many, the
 * values with the most uses for their length choose first, the rest are spilled,
 * and allocation starts again.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "compiler/passes/passes.h"
#include "tycho_occupancy.h"

/*
 * Reloads need registers too, so spilling may have to be repeated. The last
 * attempt sets aside enough for the reloads of any one instruction.
 */
#define LAST_ATTEMPT 4
#define RELOAD_REGISTERS 6
#define RELOAD_PREDICATES 2
/*
 * To fit one more thread block on an SM, spills may add this fraction to the
 * operands that a kernel reads and writes.
 */
#define WORTH_SPILLING (1.0F / 64)

struct candidate {
	uint32_t id;
	uint32_t start;
	float density;
};

struct allocator {
	struct kernel *kernel;
	bool predicates;
	unsigned int limit;
	struct lifetime *lifetimes;
	uint32_t points;
	VECTOR(struct candidate) candidates;
	/* For each register, a bit for each point at which it is taken. */
	uint64_t *taken[TYCHO_MAX_REGISTERS];
	/* For each register, the point where it was last found to be taken. */
	uint32_t conflicts[TYCHO_MAX_REGISTERS];
};

static uint64_t bits_within(struct range range, uint32_t word)
{
	uint64_t bits = low_mask(range.end - word * 64);

	return word == range.start / 64 ? bits & ~low_mask(range.start % 64) :
					  bits;
}

/* Long ranges tend to meet the same conflict, far in, so that is tried first. */
static bool is_free(struct allocator *a, unsigned int reg,
		    const struct lifetime *life)
{
	const uint64_t *taken = a->taken[reg];
	uint32_t *conflict = &a->conflicts[reg];

	for (uint32_t n = 0; taken && n < life->ranges.count; n++) {
		struct range range = life->ranges.at[n];

		if (*conflict >= range.start && *conflict < range.end &&
		    taken[*conflict / 64] >> *conflict % 64 & 1)
			return false;
		for (uint32_t word = range.start / 64; word * 64 < range.end;
		     word++) {
			uint64_t bits = taken[word] & bits_within(range, word);

			if (bits) {
				*conflict = word * 64 + __builtin_ctzll(bits);
				return false;
			}
		}
	}
	return true;
}

static void occupy(struct allocator *a, unsigned int reg,
		   const struct lifetime *life)
{
	if (!a->taken[reg])
		a->taken[reg] = arena_new(a->kernel->scratch, uint64_t,
					  a->points / 64 + 1);
	for (uint32_t n = 0; n < life->ranges.count; n++) {
		struct range range = life->ranges.at[n];

		for (uint32_t word = range.start / 64; word * 64 < range.end;
		     word++)
			a->taken[reg][word] |= bits_within(range, word);
	}
}

static bool try_register(struct allocator *a, uint32_t id, unsigned int reg)
{
	struct value *value = &a->kernel->values.at[id];
	unsigned int end = reg + (value->words ?: 1);

	if (end > a->limit)
		return false;
	for (unsigned int r = reg; r < end; r++)
		if (!is_free(a, r, &a->lifetimes[id]))
			return false;
	for (unsigned int r = reg; r < end; r++)
		occupy(a, r, &a->lifetimes[id]);
	value->reg = (int16_t)reg;
	return true;
}

static bool assign(struct allocator *a, uint32_t id, unsigned int lowest)
{
	int hint = a->kernel->values.at[a->lifetimes[id].partner].reg;

	if (hint >= (int)lowest && try_register(a, id, hint))
		return true;
	for (unsigned int reg = lowest; reg < a->limit; reg++)
		if (try_register(a, id, reg))
			return true;
	return false;
}

static float spill_cost(const struct value *value, const struct lifetime *life)
{
	return can_recompute(value, life) ? 1 : 4;
}

static void survey(struct allocator *a)
{
	struct kernel *k = a->kernel;

	arena_clear(k->scratch);
	*a = (struct allocator){ k, a->predicates, a->limit };
	a->lifetimes = find_lifetimes(k, &a->points);
	for (uint32_t id = 1; id < k->values.count; id++) {
		const struct lifetime *life = &a->lifetimes[id];
		const struct value *value = &k->values.at[id];
		float cost = spill_cost(value, life);

		if (!life->length || a->predicates != !value->words)
			continue;
		vector_push(k->scratch, &a->candidates,
			    { id, life->ranges.at[0].start,
			      value->is_reload ? __builtin_inff() :
						 cost * life->weight /
							 (float)life->length });
	}
}

static int earliest_first(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	return (int)x->start - (int)y->start ?: (int)x->id - (int)y->id;
}

static int densest_first(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	if (x->density != y->density)
		return x->density < y->density ? 1 : -1;
	return earliest_first(a, b);
}

static void restart(struct allocator *a,
		    int (*order)(const void *, const void *))
{
	for (unsigned int reg = 0; reg < a->limit; reg++)
		a->taken[reg] = NULL;
	for (uint32_t n = 0; n < a->candidates.count; n++)
		a->kernel->values.at[a->candidates.at[n].id].reg = NO_REGISTER;
	if (a->candidates.count)
		qsort(a->candidates.at, a->candidates.count,
		      sizeof(struct candidate), order);
}

static bool assign_in_program_order(struct allocator *a)
{
	restart(a, earliest_first);
	for (uint32_t n = 0; n < a->candidates.count; n++)
		if (!assign(a, a->candidates.at[n].id, 0))
			return false;
	return true;
}

static void assign_reload(struct allocator *a, uint32_t id)
{
	if (!assign(a, id, 0))
		unit_fail(a->kernel->unit,
			  "internal error: no register for a reload in '%s'",
			  a->kernel->function->name);
}

/* Returns true if nothing had to be spilled. */
static bool assign_or_spill(struct allocator *a, unsigned int reserved)
{
	struct kernel *k = a->kernel;
	struct id_list victims = { 0 };

	restart(a, densest_first);
	for (uint32_t n = 0; n < a->candidates.count; n++) {
		uint32_t id = a->candidates.at[n].id;

		if (k->values.at[id].is_reload)
			assign_reload(a, id);
		else if (!assign(a, id, reserved))
			vector_push(k->scratch, &victims, id);
	}
	if (victims.count)
		spill(k, a->lifetimes, &victims);
	return !victims.count;
}

static void assign_reloads(struct allocator *a, unsigned int reserved)
{
	struct value *values = a->kernel->values.at;

	a->limit = reserved;
	survey(a);
	qsort(a->candidates.at, a->candidates.count, sizeof(struct candidate),
	      earliest_first);
	for (uint32_t n = 0; n < a->candidates.count; n++)
		if (values[a->candidates.at[n].id].is_reload)
			assign_reload(a, a->candidates.at[n].id);
}

static unsigned int registers_used(const struct allocator *a)
{
	unsigned int used = a->limit;

	while (used > 1 && !a->taken[used - 1])
		used--;
	return used;
}

/* Lowers the limit to the next step of occupancy, if that costs little. */
static void trade_for_occupancy(struct allocator *a)
{
	unsigned int roomy = a->limit, tight;
	float all = 0, spilled = 0;

	if (!assign_in_program_order(a))
		return;
	tight = registers_for_another_block(a->kernel, registers_used(a));
	if (!tight)
		return;
	a->limit = tight;
	restart(a, densest_first);
	for (uint32_t n = 0; n < a->candidates.count; n++) {
		uint32_t id = a->candidates.at[n].id;
		const struct lifetime *life = &a->lifetimes[id];

		all += life->weight;
		if (!assign(a, id, 0))
			spilled += life->weight *
				   spill_cost(&a->kernel->values.at[id], life);
	}
	if (spilled > all * WORTH_SPILLING)
		a->limit = roomy;
}

/* Only the sample instructions read more than RELOAD_REGISTERS. */
static unsigned int reload_registers(const struct kernel *k)
{
	unsigned int most = RELOAD_REGISTERS;

	for_each_block(block, k)
		for_each_instruction(i, block)
			most = MAX(most, 0U + i->in[0].words + i->in[1].words +
						 i->in[2].words);
	return most;
}

static void allocate_class(struct kernel *k, bool predicates,
			   unsigned int limit)
{
	unsigned int reserved = 0;
	struct allocator a = { k, predicates, limit };

	spill_around_calls(k, predicates);
	for (int attempt = 0; attempt <= LAST_ATTEMPT; attempt++) {
		survey(&a);
		if (!attempt && !predicates)
			trade_for_occupancy(&a);
		if (attempt == LAST_ATTEMPT)
			reserved = predicates ? RELOAD_PREDICATES :
						reload_registers(k);
		if (assign_in_program_order(&a) ||
		    assign_or_spill(&a, reserved))
			return;
	}
	assign_reloads(&a, reserved);
}

static void make_room_for_frame(struct kernel *k)
{
	for (uint32_t id = 1; id < k->values.count; id++)
		if (k->values.at[id].words &&
		    k->values.at[id].reg != NO_REGISTER)
			k->values.at[id].reg += FRAME_REGISTER + 1;
}

void allocate_registers(struct kernel *k)
{
	struct tycho_kernel_record *record = &k->record;

	record->local_bytes =
		align_up(record->local_bytes, TYCHO_LOCAL_UNIT_BYTES);
	allocate_class(k, true, TYCHO_PREDICATES);
	allocate_class(k, false, register_limit(k) - is_subroutine(k));
	if (is_subroutine(k))
		make_room_for_frame(k);
	record->local_bytes +=
		align_up(record->spill_bytes, TYCHO_LOCAL_UNIT_BYTES);
	if (record->local_bytes > TYCHO_MAX_LOCAL_BYTES)
		unit_fail(
			k->unit,
			"'%s' needs %u bytes of local memory; the limit is %d",
			k->function->name, record->local_bytes,
			TYCHO_MAX_LOCAL_BYTES);
	record->registers = k->graph->subroutines.count ? LINK_REGISTER + 1 : 1;
	for_each_block(block, k)
		for_each_instruction(i, block)
			if (i->d.words)
				record->registers =
					MAX(record->registers,
					    0U + value_of(k, i->d)->reg +
						    i->d.first + i->d.words);
}
