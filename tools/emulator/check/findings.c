// SPDX-License-Identifier: MIT
/* What the checker has found: once for each problem and place in the code. */
#include <search.h>

#include "emulator/check/process.h"

#define MOST_FINDINGS 4096
#define INSTRUCTION_BYTES ((uint32_t)sizeof(struct tycho_instruction))

struct check_finding *finding_new(struct check_process *process,
				  enum check_problem problem)
{
	struct check_finding *finding;

	if (process->finding_count == MOST_FINDINGS)
		return NULL;
	if (!process->findings)
		process->findings = reserve(MOST_FINDINGS * sizeof(*finding));
	finding = &process->findings[process->finding_count++];
	*finding = (struct check_finding){ problem };
	if (process->finding_count < MOST_FINDINGS)
		return finding;
	finding->problem = CHECK_GAVE_UP;
	return NULL;
}

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, 3 * sizeof(uint32_t));
}

static bool is_new(struct run *run, enum check_problem problem, uint32_t one,
		   uint32_t other)
{
	const uint32_t key[] = { problem, MIN(one, other), MAX(one, other) };
	void **tree = &run->module->reported;

	if (run->process->finding_count == MOST_FINDINGS ||
	    tfind(key, tree, compare_keys))
		return false;
	return must_have(tsearch(memcpy(must_have(malloc(sizeof(key))), key,
					sizeof(key)),
				 tree, compare_keys));
}

static void split(uint64_t number, const uint32_t *sizes, uint32_t *parts)
{
	for (int axis = 0; axis < 3; axis++) {
		parts[axis] = number % sizes[axis];
		number /= sizes[axis];
	}
}

static struct check_side side_of(const struct run *run, uint64_t serial,
				 struct thread_at at)
{
	const struct tycho_launch *launch = &run->grid->record.launch;
	struct check_side side = { launch->entry,
				   at.instruction * INSTRUCTION_BYTES };

	split(serial - 1, launch->grid, side.block);
	split(at.thread, launch->block, side.thread);
	return side;
}

static enum check_tool tool_of(enum check_problem problem)
{
	if (problem <= CHECK_HEAP_LEAK)
		return CHECK_MEMORY;
	if (problem == CHECK_UNSET_READ)
		return CHECK_INIT;
	return problem == CHECK_DATA_RACE || problem == CHECK_GAVE_UP ?
		       CHECK_RACE :
		       CHECK_SYNC;
}

struct check_finding *
finding_between(struct run *run, enum check_problem problem,
		const struct block_watch *block, struct thread_at here,
		uint64_t other_serial, struct thread_at other)
{
	struct check_finding *finding;

	if (!(run->process->tools & tool_of(problem)) ||
	    !is_new(run, problem, here.instruction, other.instruction))
		return NULL;
	finding = finding_new(run->process, problem);
	if (!finding)
		return NULL;
	finding->module = run->module->id;
	finding->here = side_of(run, block->serial, here);
	finding->has_other = other_serial != 0;
	if (other_serial)
		finding->other = side_of(run, other_serial, other);
	return finding;
}

struct check_finding *finding_at(struct run *run, enum check_problem problem,
				 const struct block_watch *block,
				 struct thread_at here)
{
	return finding_between(run, problem, block, here, 0, here);
}

void finding_describe_access(struct check_finding *finding,
			     const struct probed_access *access,
			     unsigned int lane)
{
	finding->here.access = access->kind;
	finding->memory = access->memory;
	finding->address = access->high + access->lows[lane];
	finding->bytes = access->bytes;
}

struct check_finding *finding_of_access(struct run *run,
					enum check_problem problem,
					const struct block_watch *block,
					const struct probed_access *access,
					unsigned int lane)
{
	struct check_finding *finding =
		finding_at(run, problem, block,
			   (struct thread_at){ instruction_of(run, access->op),
					       thread_of(access->warp, lane) });

	if (finding)
		finding_describe_access(finding, access, lane);
	return finding;
}

void finding_describe_allocation(struct check_finding *finding,
				 const struct allocation *allocation)
{
	if (!allocation)
		return;
	finding->object_address = allocation->address;
	finding->object_bytes = allocation->bytes;
	finding->allocation = allocation->id;
	finding->heap_module = allocation->module;
	finding->allocated_at = allocation->allocated_at * INSTRUCTION_BYTES;
	finding->freed_at = allocation->freed_at * INSTRUCTION_BYTES;
}
