// SPDX-License-Identifier: MIT
/* What holds a launch back: a resource that is nearly used up, or else a wait. */
#include <stdarg.h>

#include "tycho/prof/profile.h"

/* A resource is the bottleneck above this fraction of its peak. */
#define NEARLY_ALL 0.6
/* If less than this of the lanes or bytes moved is of use, that is named. */
#define TOO_FEW 0.7

static __attribute__((__format__(printf, 2, 3))) struct bottleneck
blame(const char *name, const char *format, ...)
{
	struct bottleneck bottleneck = { name };
	va_list args;

	va_start(args, format);
	vsnprintf(bottleneck.evidence, sizeof(bottleneck.evidence), format,
		  args);
	va_end(args);
	return bottleneck;
}

static int greatest(const double *values, int count)
{
	int best = 0;

	for (int i = 1; i < count; i++)
		best = values[i] > values[best] ? i : best;
	return best;
}

static uint64_t global_transactions(const struct tycho_counters *counts)
{
	return counts->global_load_transactions +
	       counts->global_store_transactions;
}

/* Traffic that a better kernel would not have; no name if there is little. */
static struct bottleneck needless_traffic(const struct tycho_counters *counts,
					  const struct figures *figures)
{
	uint64_t global = global_transactions(counts);

	if (counts->local_transactions > global + counts->atomic_transactions)
		return blame(
			"local memory",
			"%llu transactions go to spilled registers or threads' arrays",
			counts->local_transactions);
	if (counts->atomic_transactions > global)
		return blame("atomics",
			     "%llu transactions update global memory in turn",
			     counts->atomic_transactions);
	if (figures->coalescing < TOO_FEW)
		return blame("uncoalesced access",
			     "lanes asked for %.0f%% of the bytes that moved",
			     100 * figures->coalescing);
	return (struct bottleneck){};
}

static bool has_conflicts(const struct tycho_counters *counts)
{
	return 2 * counts->shared_bank_conflicts > counts->shared_requests &&
	       counts->shared_bank_conflicts > global_transactions(counts);
}

static struct bottleneck blame_conflicts(const struct tycho_counters *counts)
{
	return blame("bank conflicts",
		     "a shared-memory access takes %.1f extra steps",
		     share_of(counts->shared_bank_conflicts,
			      counts->shared_requests));
}

static struct bottleneck blame_pipe(const struct tycho_counters *counts,
				    const struct figures *figures, int pipe)
{
	static const char *const names[TYCHO_PIPES] = {
		[TYCHO_PIPE_LANES] = "arithmetic",
		[TYCHO_PIPE_INTEGER] = "integer arithmetic",
		[TYCHO_PIPE_DOUBLE] = "double precision",
		[TYCHO_PIPE_SPECIAL] = "special functions",
		[TYCHO_PIPE_LOAD_STORE] = "load/store units",
		[TYCHO_PIPE_TEXTURE] = "texture units",
		[TYCHO_PIPE_CONTROL] = "control",
	};
	struct bottleneck waste = needless_traffic(counts, figures);

	if (pipe == TYCHO_PIPE_LOAD_STORE && has_conflicts(counts))
		return blame_conflicts(counts);
	if (pipe == TYCHO_PIPE_LOAD_STORE && waste.name &&
	    counts->shared_requests <
		    global_transactions(counts) + counts->local_transactions)
		return waste;
	if (figures->active_lane_share < TOO_FEW)
		return blame(counts->divergent_branches ? "divergence" :
							  "part-filled warps",
			     "%.0f%% of a warp's lanes are active",
			     100 * figures->active_lane_share);
	return blame(names[pipe], "those units are busy for %.0f%% of the time",
		     100 * figures->pipe_shares[pipe]);
}

static struct bottleneck blame_stall(const struct tycho_counters *counts,
				     const struct figures *figures, int pipe)
{
	static const char *const names[TYCHO_STALLS] = {
		[TYCHO_STALL_ARITHMETIC] = "arithmetic latency",
		[TYCHO_STALL_MEMORY] = "memory latency",
		[TYCHO_STALL_SHARED] = "shared-memory latency",
		[TYCHO_STALL_TEXTURE] = "texture latency",
		[TYCHO_STALL_BRANCH] = "branch latency",
		[TYCHO_STALL_BARRIER] = "barriers",
		[TYCHO_STALL_MEMORY_BUSY] = "cache bandwidth",
	};
	int reason = greatest(figures->stall_shares, TYCHO_STALLS);
	struct bottleneck waste = needless_traffic(counts, figures);

	if (!names[reason])
		return blame_pipe(counts, figures, pipe);
	if ((reason == TYCHO_STALL_SHARED ||
	     reason == TYCHO_STALL_MEMORY_BUSY) &&
	    has_conflicts(counts))
		return blame_conflicts(counts);
	if ((reason == TYCHO_STALL_MEMORY ||
	     reason == TYCHO_STALL_MEMORY_BUSY) &&
	    waste.name)
		return waste;
	return blame(
		names[reason],
		"%.0f%% of stalls, with %.1f warps on an SM; %s allow %u",
		100 * figures->stall_shares[reason], figures->mean_warps_per_sm,
		figures->allowed.limited_by[0] == 's' ? "its shared bytes" :
		figures->allowed.limited_by[0] == 'r' ? "its registers" :
							"the chip's limits",
		figures->allowed.warps_per_sm);
}

struct bottleneck bottleneck_of(const struct launch *launch,
				const struct figures *figures)
{
	const struct tycho_counters *counts = launch->counters;
	int pipe = greatest(figures->pipe_shares, TYCHO_PIPES);
	double busiest = figures->pipe_shares[pipe];
	/* Fast timing has no waits to blame. */
	double enough = counts->cycle_timing ? NEARLY_ALL : 0;
	uint32_t sms = launch->record->chip.sms;
	struct bottleneck waste = needless_traffic(counts, figures);

	/* A grid that was read from memory is recorded as no blocks. */
	if (figures->blocks && 2 * figures->blocks <= sms &&
	    figures->memory_share < NEARLY_ALL)
		return blame("too few blocks", "%llu for %u SMs",
			     (unsigned long long)figures->blocks, sms);
	if (figures->memory_share > busiest && figures->memory_share >= enough)
		return waste.name ? waste :
				    blame("memory bandwidth",
					  "%.0f%% of the peak is in use",
					  100 * figures->memory_share);
	if (busiest >= enough)
		return blame_pipe(counts, figures, pipe);
	return blame_stall(counts, figures, pipe);
}
