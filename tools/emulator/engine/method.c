// SPDX-License-Identifier: MIT
/*
 * TYCHO_PREEMPT_AUTO: how each block is to give way.
 *
 * A plan is to wait for a time, in which some blocks end; then to restart the
 * youngest of the rest, and to save the others. A block that ends loses the time
 * for which its room stands empty, a restarted one its age, and a saved one its
 * save and restore. Of the plans that meet the deadline the least loss wins, and
 * if none does, the quickest. No plan is kept: after the wait the choice is made
 * afresh, so a wrong guess at when blocks end costs little.
 */
#include "emulator/base/clock.h"
#include "emulator/engine/victims.h"
#include "emulator/sm/context.h"

#define WAITS_TRIED 16
/* For the incoming blocks to start, and for the firmware to come back after a wait. */
#define LAUNCH_CYCLES 200
#define WAKE_UP_CYCLES 1200
#define QUEUE_MARGIN 2

struct plan {
	uint64_t wait, end;
	/* Those before this index are restarted, if they are still there. */
	unsigned int restarts;
	double loss;
	bool is_in_time;
};

/* Those that can be restarted come first, and the youngest of them. */
static int compare_victims(const void *left, const void *right)
{
	const struct victim *a = left, *b = right;

	if (a->restarts != b->restarts)
		return b->restarts - a->restarts;
	if (a->age != b->age)
		return a->age < b->age ? -1 : 1;
	return (a->block > b->block) - (a->block < b->block);
}

static bool is_better(const struct plan *a, const struct plan *b)
{
	if (a->is_in_time != b->is_in_time)
		return a->is_in_time;
	return a->is_in_time ? a->loss < b->loss : a->end < b->end;
}

/* The sums of a plan in the making. Shares are of the chip. */
struct tally_of_plan {
	struct save_size size;
	struct sm_sizes sms;
	double share, saved_share;
	/* Over all blocks: the work that is thrown away, less the time that they run on. */
	double loss;
};

static void judge(const struct victims *victims,
		  const struct tally_of_plan *sums, uint64_t cycles_left,
		  struct plan plan, struct plan *best)
{
	const struct chip *chip = victims->engine->chip;
	uint64_t restore =
		MAX(context_memory_cycles(chip, sums->size.written_bytes),
		    (uint64_t)sums->size.sm_written_bytes /
			    chip->sm_port_bytes_per_cycle);

	plan.end = plan.wait + switch_stop_cycles(chip, victims->quiet_cycles) +
		   switch_save_time(victims->engine, &sums->size).total;
	/* Blocks come back one after another, so each waits half the time on average. */
	plan.loss = sums->loss + sums->share * (double)plan.end +
		    sums->saved_share * (double)restore / 2;
	plan.end += LAUNCH_CYCLES + (plan.wait ? WAKE_UP_CYCLES : 0);
	/* Traffic that is still queued can hold up the first instruction too, for longer. */
	plan.end += QUEUE_MARGIN *
		    (victims->quiet_cycles -
		     MIN(victims->quiet_cycles, chip->latency.memory));
	plan.is_in_time = plan.end <= cycles_left;
	if (is_better(&plan, best))
		*best = plan;
}

/* Tries each number of restarts, from the most to none. */
static void try_wait(const struct victims *victims, uint64_t wait,
		     uint64_t cycles_left, struct plan *best)
{
	const struct chip *chip = victims->engine->chip;
	struct tally_of_plan sums = { victims_fixed_size(victims) };

	sums.size.answer_cycles =
		victims->quiet_cycles -
		MIN(victims->quiet_cycles,
		    switch_stop_cycles(chip, victims->quiet_cycles));
	for (unsigned int i = 0; i < victims->count; i++) {
		const struct victim *victim = &victims->each[i];
		double share = block_share(victim->block->grid);

		sums.share += share;
		sums.loss -= share * (double)MIN(victim->cycles_left, wait);
		if (victim->cycles_left > wait)
			sums.loss += share * (double)(victim->age + wait);
	}
	for (unsigned int i = victims->count; i--;) {
		const struct victim *victim = &victims->each[i];
		double share = block_share(victim->block->grid);

		if (victim->cycles_left <= wait)
			continue;
		if (victim->restarts)
			judge(victims, &sums, cycles_left,
			      (struct plan){ wait, .restarts = i + 1 }, best);
		victim_add_save(victim, &sums.size, &sums.sms);
		sums.saved_share += share;
		sums.loss -= share * (double)(victim->age + wait);
	}
	judge(victims, &sums, cycles_left, (struct plan){ wait }, best);
}

/* Hardware would know these from the table of live registers and a tag on each. */
static void measure_saves(struct victims *victims, uint32_t flags)
{
	for (unsigned int i = 0; i < victims->count; i++) {
		struct victim *victim = &victims->each[i];
		struct transfer transfer = { victim->block->grid->space,
					     TYCHO_ACCESS_WRITE,
					     .is_dry_run = true };
		int64_t spared = 0;

		victim->bytes = (double)context_save_block(
			&transfer, victim->sm, victim->block,
			flags & TYCHO_PREEMPT_SAVE_ALL, &spared);
	}
}

bool victims_choose(struct victims *victims, const struct preemption *how,
		    bool may_wait)
{
	uint64_t now = victims->engine->cycle, longest = 0;
	uint64_t cycles_left =
		how->deadline_cycle - MIN(how->deadline_cycle, now);
	struct plan best = { .end = NEVER };

	if (!(how->flags & (TYCHO_PREEMPT_RESTART | TYCHO_PREEMPT_AUTO)))
		return false;
	for (unsigned int i = 0; i < victims->count; i++) {
		struct victim *victim = &victims->each[i];

		victim->restarts = block_can_restart(victim->block);
		if (may_wait && victim->cycles_left != NEVER)
			longest = MAX(longest, victim->cycles_left);
	}
	if (!(how->flags & TYCHO_PREEMPT_AUTO))
		return false;

	measure_saves(victims, how->flags);
	qsort(victims->each, victims->count, sizeof(*victims->each),
	      compare_victims);
	try_wait(victims, 0, cycles_left, &best);
	for (uint64_t step = 1; longest && step <= WAITS_TRIED; step++)
		try_wait(victims,
			 howmany(MIN(longest, cycles_left) * step, WAITS_TRIED),
			 cycles_left, &best);
	for (unsigned int i = best.restarts; i < victims->count; i++)
		victims->each[i].restarts = false;
	if (best.wait)
		victims->engine->eviction_cycle =
			MIN(victims->engine->eviction_cycle, now + best.wait);
	return best.wait;
}
