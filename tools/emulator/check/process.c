// SPDX-License-Identifier: MIT
/* What the guest says of its processes. None of it is trusted. */
#include "emulator/check/process.h"

#include <search.h>

#include "gpu_check.h"
#include "tycho_hw_mmu.h"

#define MOST_PROCESSES 256
/* 64 modules of the largest size. */
#define MOST_SITES (1 << 24)
#define INSTRUCTION_BYTES sizeof(struct tycho_instruction)

static struct check_process *find_process(const struct checker *checker,
					  uint64_t number)
{
	struct check_process *process;

	LIST_FOREACH(process, &checker->processes, link)
		if (process->number == number)
			break;
	return process;
}

struct check_process *process_of(const struct checker *checker,
				 const struct space *space)
{
	struct transfer transfer = { space, TYCHO_ACCESS_READ };
	struct check_process *process;
	uint64_t number;

	if (LIST_EMPTY(&checker->processes) ||
	    !mmu_copy(&transfer, GPU_CHECK_ADDRESS, &number, sizeof(number)))
		return NULL;
	process = find_process(checker, number);
	return process && !process->has_ended ? process : NULL;
}

static struct check_module *find_module(const struct check_process *process,
					uint64_t address)
{
	struct check_module *module;

	LIST_FOREACH(module, &process->modules, link)
		if (module->address == address)
			break;
	return module;
}

static struct check_module *add_module(struct check_process *process,
				       uint64_t address)
{
	struct check_module *module = allocate(sizeof(*module));

	module->checker = process->checker;
	module->address = address;
	module->users = 1;
	LIST_INSERT_HEAD(&process->modules, module, link);
	return module;
}

struct check_module *module_get(struct check_process *process, uint64_t address)
{
	struct check_module *module = find_module(process, address) ?:
					      add_module(process, address);

	module->users++;
	return module;
}

void module_put(struct check_module *module)
{
	if (--module->users)
		return;
	tdestroy(module->reported, free);
	module->checker->site_count -= module->site_count;
	free(module->sites);
	free(module);
}

static void unload(struct check_module *module)
{
	if (!module)
		return;
	LIST_REMOVE(module, link);
	module_put(module);
}

void process_free_if_unused(struct check_process *process)
{
	struct check_module *module, *next;

	if (!process->has_ended || process->finding_count ||
	    !LIST_EMPTY(&process->runs))
		return;
	for (module = LIST_FIRST(&process->modules); module; module = next) {
		next = LIST_NEXT(module, link);
		module_put(module);
	}
	allocations_clear(&process->allocations);
	LIST_REMOVE(process, link);
	free(process->findings);
	free(process);
}

/* One finding for each call of malloc(), whose address counts the allocations. */
static void note_leak(const struct allocation *allocation, void *opaque)
{
	struct check_process *process = opaque;
	struct check_finding *finding = NULL;

	if (allocation->heap)
		allocations_visit(allocation->heap, note_leak, opaque);
	if (allocation->id || allocation->is_freed)
		return;
	for (size_t i = 0; i < process->finding_count; i++)
		if (process->findings[i].problem == CHECK_HEAP_LEAK &&
		    process->findings[i].heap_module == allocation->module &&
		    process->findings[i].allocated_at ==
			    allocation->allocated_at * INSTRUCTION_BYTES)
			finding = &process->findings[i];
	finding = finding ?: finding_new(process, CHECK_HEAP_LEAK);
	if (!finding)
		return;
	finding_describe_allocation(finding, allocation);
	finding->address++;
	finding->bytes += allocation->bytes;
}

static void end_process(struct check_process *process, bool finds_leaks)
{
	struct run *run, *next;

	if (finds_leaks && process->tools & CHECK_MEMORY)
		allocations_visit(&process->allocations, note_leak, process);
	for (run = LIST_FIRST(&process->runs); run; run = next) {
		next = LIST_NEXT(run, link);
		if (!run->grid)
			run_free(run);
	}
	process->tools = 0;
	process->has_ended = true;
	process_free_if_unused(process);
}

static void abandon(struct check_process *process)
{
	process->finding_count = 0;
	end_process(process, false);
}

/* One whose `tycho check` was killed is never ended, so the oldest makes room. */
static void begin_process(struct checker *checker,
			  const struct check_message *message)
{
	struct check_process *process, *oldest = NULL;
	unsigned int count = 0;

	LIST_FOREACH(process, &checker->processes, link) {
		if (process->has_ended && !process->finding_count)
			continue;
		oldest = process;
		count++;
	}
	if (count == MOST_PROCESSES)
		abandon(oldest);
	process = allocate(sizeof(*process));
	process->checker = checker;
	process->number = message->process;
	process->tools = message->flags;
	LIST_INSERT_HEAD(&checker->processes, process, link);
}

static bool hear_allocation(struct check_process *process,
			    const struct check_message *message)
{
	const uint64_t end = BIT64(TYCHO_VA_BITS);
	struct allocation *allocation;

	if (!(uint32_t)message->id || message->address >= end ||
	    message->bytes - 1 >= end - message->address)
		return false;
	allocation = allocations_add(&process->allocations, message->address,
				     message->bytes);
	if (allocation)
		allocation->id = message->id;
	return allocation;
}

static bool hear_change(struct check_process *process,
			const struct check_message *message)
{
	struct allocations *all = &process->allocations;
	struct allocation *allocation = allocations_find(all, message->address);

	if (message->event == CHECK_FREE)
		unload(find_module(process, message->address));
	if (!allocation || allocation->is_freed)
		return true;
	if (message->event == CHECK_FREE)
		allocations_free(all, allocation);
	else if (message->event == CHECK_DIVIDE)
		allocations_remove(all, allocation);
	else if (message->event == CHECK_HEAP)
		allocation->heap = allocation->heap ?:
					   allocate(sizeof(*allocation->heap));
	else if (process->tools & CHECK_INIT && !allocation->set_bytes)
		return (allocation->set_bytes =
				calloc(howmany(allocation->bytes, 8), 1));
	return true;
}

static bool hear_module(struct check_process *process,
			const struct check_message *message)
{
	struct check_module *module;

	if (message->bytes > TYCHO_MAX_CODE_BYTES ||
	    process->checker->site_count >= MOST_SITES)
		return false;
	unload(find_module(process, message->address));
	module = add_module(process, message->address);
	module->id = message->id;
	module->site_count = message->bytes / INSTRUCTION_BYTES;
	process->checker->site_count += module->site_count;
	module->sites = must_have(
		calloc(module->site_count + 1, sizeof(*module->sites)));
	return true;
}

static bool hear_sites(struct check_process *process,
		       const struct check_message *message)
{
	struct check_module *module = LIST_FIRST(&process->modules);
	uint64_t count = message->event == CHECK_INSTRUCTION ? 1 :
							       message->bytes;

	/* A grid of code that no module has may have come between. */
	while (module && !module->id)
		module = LIST_NEXT(module, link);
	if (!module || message->id > module->site_count ||
	    count > module->site_count - message->id)
		return false;
	for (struct site *site = &module->sites[message->id]; count--; site++) {
		site->flags |= message->flags;
		if (message->flags & CHECK_HAS_VARIABLE) {
			site->variable_address = message->address;
			site->variable_bytes = message->bytes;
		}
	}
	return true;
}

bool checker_hear(struct checker *checker, const struct check_message *message)
{
	struct check_process *process = find_process(checker, message->process);

	if (!process && message->event == CHECK_BEGIN) {
		begin_process(checker, message);
		return true;
	}
	if (!process || process->has_ended)
		return false;
	switch (message->event) {
	case CHECK_END:
		end_process(process, message->flags);
		return true;
	case CHECK_ALLOCATE:
		return hear_allocation(process, message);
	case CHECK_FREE ... CHECK_HEAP:
		return hear_change(process, message);
	case CHECK_MODULE:
		return hear_module(process, message);
	case CHECK_INSTRUCTION ... CHECK_INSTRUCTIONS:
		return hear_sites(process, message);
	default:
		return false;
	}
}

size_t checker_take_findings(struct checker *checker, uint64_t number,
			     struct check_finding *findings)
{
	struct check_process *process = find_process(checker, number);
	size_t count =
		process ? MIN(process->finding_count, CHECK_FINDINGS_AT_ONCE) :
			  0;

	if (!count)
		return 0;
	memcpy(findings, process->findings, count * sizeof(*findings));
	process->finding_count -= count;
	memmove(process->findings, process->findings + count,
		process->finding_count * sizeof(*findings));
	process_free_if_unused(process);
	return count;
}

void checker_release(struct checker *checker)
{
	struct check_process *process, *next;

	for (process = LIST_FIRST(&checker->processes); process;
	     process = next) {
		next = LIST_NEXT(process, link);
		abandon(process);
	}
}
