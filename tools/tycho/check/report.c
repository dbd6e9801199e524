// SPDX-License-Identifier: MIT
/* Problems in words, on standard error, once for each place in the source. */
#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

#include "lib/words.h"
#include "tycho/check/check.h"

#define NAME(names, index)                                              \
	((index) < sizeof(names) / sizeof(*(names)) && (names)[index] ? \
		 (names)[index] :                                       \
		 "?")

static const char *const accesses[] = {
	[TYCHO_ACCESS_READ] = "read",
	[TYCHO_ACCESS_WRITE] = "write",
	[TYCHO_ACCESS_ATOMIC] = "atomic update",
};

static const char *const memories[] = {
	[TYCHO_MEMORY_GLOBAL] = "global",
	[TYCHO_MEMORY_SHARED] = "shared",
	[TYCHO_MEMORY_LOCAL] = "local",
};

static const char *const headlines[] = {
	[CHECK_OUTSIDE_ALLOCATION] = "out of bounds",
	[CHECK_OUTSIDE_VARIABLE] = "out of bounds",
	[CHECK_OUTSIDE_SPACE] = "out of bounds",
	[CHECK_AFTER_FREE] = "use after free",
	[CHECK_MISALIGNED] = "misaligned access",
	[CHECK_UNSET_READ] = "uninitialised memory",
	[CHECK_DATA_RACE] = "race",
	[CHECK_OTHER_BARRIER] =
		"barrier mismatch: threads of one block wait at different barriers",
	[CHECK_SKIPPED_BARRIER] =
		"barrier mismatch: not all threads of the block reach this barrier",
	[CHECK_LANE_NOT_IN_MASK] =
		"warp mask mismatch: the mask lacks a lane that gives it",
	[CHECK_OTHER_MASK] =
		"warp mask mismatch: the mask names a lane that gives another",
	[CHECK_SKIPPED_WARP_SYNC] =
		"warp mask mismatch: the mask names a lane that does not come here",
	[CHECK_DEADLOCK] =
		"deadlock: a barrier or a warp mask waits for threads that wait elsewhere",
	[CHECK_GAVE_UP] =
		"the checker has reached a limit, and may miss problems from here on",
};

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* Returns false if that has been said of the place, or of the two in either order. */
static bool is_new(struct session *session, const char *problem,
		   const char *place, const char *other)
{
	bool is_first = strcmp(place, other) < 0;
	const char *key = text_of("%s\n%s\n%s", problem,
				  is_first ? place : other,
				  is_first ? other : place);
	const char **found = tsearch(key, &session->reported, (void *)strcmp);

	if (found && *found != key)
		return false;
	session->report_count++;
	return true;
}

static const struct known_module *module_of(const struct session *session,
					    const struct check_finding *finding)
{
	return finding->module - 1 < session->module_count ?
		       &session->modules[finding->module - 1] :
		       NULL;
}

static const char *kernel_name(const struct known_module *module,
			       uint32_t entry)
{
	const struct gpu_kernel *kernel;

	for (size_t i = 0;
	     module && (kernel = gpu_object_kernel_at(module->object, i)); i++)
		if (gpu_kernel_record(kernel)->entry == entry)
			return readable_name(gpu_kernel_name(kernel));
	return "an unknown kernel";
}

static const char *thread_name(const struct check_side *side)
{
	return text_of("thread (%u,%u,%u) of block (%u,%u,%u)", side->thread[0],
		       side->thread[1], side->thread[2], side->block[0],
		       side->block[1], side->block[2]);
}

/* The variable that the instruction names, or NULL. */
static const struct variable *variable_of(const struct known_module *module,
					  const struct check_finding *finding)
{
	for (size_t i = 0; module && i < module->access_count; i++)
		if (module->accesses[i].offset == finding->here.instruction &&
		    module->accesses[i].variable.memory == finding->memory)
			return &module->accesses[i].variable;
	return NULL;
}

static void print_offset(uint64_t address, uint64_t start, uint64_t bytes,
			 const char *what)
{
	fprintf(stderr,
		"    at offset %" PRId64 " of %s, which has %" PRIu64
		" byte%s\n",
		(int64_t)(address - start), what, bytes, plural(bytes));
}

static void print_history(struct session *session,
			  const struct known_allocation *allocation,
			  bool was_freed)
{
	if (allocation->claimed_by)
		fprintf(stderr, "    allocated at %s\n",
			host_place(session, allocation->client,
				   allocation->claimed_by));
	if (was_freed && allocation->released_by)
		fprintf(stderr, "    freed at %s\n",
			host_place(session, allocation->client,
				   allocation->released_by));
}

static const char *allocation_at(uint64_t address)
{
	return text_of("the allocation at %#" PRIx64, address);
}

static void print_object(struct session *session,
			 const struct check_finding *finding)
{
	const struct variable *variable =
		variable_of(module_of(session, finding), finding);

	if (variable) {
		print_offset(finding->address, variable->address,
			     variable->bytes,
			     variable->memory == TYCHO_MEMORY_LOCAL ?
				     "the function's local storage" :
				     readable_name(variable->name));
	} else if (finding->problem == CHECK_OUTSIDE_SPACE) {
		print_offset(finding->address, 0, finding->object_bytes,
			     finding->memory == TYCHO_MEMORY_SHARED ?
				     "the block's shared memory" :
				     "the thread's local memory");
	} else if (finding->object_bytes) {
		print_offset(finding->address, finding->object_address,
			     finding->object_bytes,
			     allocation_at(finding->object_address));
	} else if (finding->problem == CHECK_OUTSIDE_ALLOCATION) {
		fputs("    which is near no allocation\n", stderr);
	}
	if (finding->allocation - 1 < session->allocation_count)
		print_history(session,
			      &session->allocations[finding->allocation - 1],
			      finding->problem == CHECK_AFTER_FREE);
	if (finding->heap_module)
		fprintf(stderr, "    allocated at %s\n",
			device_place(session, finding->heap_module,
				     finding->allocated_at));
	if (finding->freed_at)
		fprintf(stderr, "    freed at %s\n",
			device_place(session, finding->heap_module,
				     finding->freed_at));
}

static void print_leak(const char *place, uint64_t bytes, uint64_t count)
{
	fprintf(stderr,
		"%s: leak: %" PRIu64 " byte%s in %" PRIu64
		" allocation%s from here, never freed\n",
		place, bytes, plural(bytes), count, plural(count));
}

void report_finding(struct session *session,
		    const struct check_finding *finding)
{
	const char *headline = NAME(headlines, finding->problem), *place,
		   *other = "";
	const char *access = NAME(accesses, finding->here.access);

	if (finding->problem == CHECK_GAVE_UP) {
		if (is_new(session, headline, "", ""))
			fprintf(stderr, "tycho check: %s\n", headline);
		return;
	}
	if (finding->problem == CHECK_HEAP_LEAK) {
		place = device_place(session, finding->heap_module,
				     finding->allocated_at);
		if (is_new(session, "leak", place, ""))
			print_leak(place, finding->bytes, finding->address);
		return;
	}
	place = device_place(session, finding->module,
			     finding->here.instruction);
	if (finding->has_other)
		other = device_place(session, finding->module,
				     finding->other.instruction);
	if (!is_new(session, headline, place, other))
		return;

	fprintf(stderr, "%s: %s", place, headline);
	if (finding->here.access)
		fprintf(stderr,
			": %s of %" PRIu64 " byte%s at %s address %#" PRIx64,
			access, finding->bytes, plural(finding->bytes),
			NAME(memories, finding->memory), finding->address);
	if (finding->problem == CHECK_LANE_NOT_IN_MASK ||
	    finding->problem == CHECK_OTHER_MASK)
		fprintf(stderr, " (0x%08" PRIx64 ")", finding->address);
	fprintf(stderr, "\n    by %s in %s\n", thread_name(&finding->here),
		kernel_name(module_of(session, finding), finding->here.kernel));
	if (finding->other.access)
		fprintf(stderr, "    in no order with the %s by %s at %s\n",
			NAME(accesses, finding->other.access),
			thread_name(&finding->other), other);
	else if (finding->has_other)
		fprintf(stderr, "    while %s is at %s\n",
			thread_name(&finding->other), other);
	if (finding->problem == CHECK_SKIPPED_BARRIER)
		fputs("    unless that thread returns early, by a store that the compiler has merged with this one\n",
		      stderr);
	if (finding->here.access)
		print_object(session, finding);
}

/* The latest that has held an address, or NULL. */
static const struct known_allocation *
find_allocation(const struct session *session, const struct client *client,
		uint64_t address)
{
	for (size_t i = session->allocation_count; i--;) {
		const struct known_allocation *allocation =
			&session->allocations[i];

		if (allocation->client == client && allocation->claimed_by &&
		    address - allocation->address <= allocation->bytes)
			return allocation;
	}
	return NULL;
}

void report_bad_call(struct session *session, const struct client *client,
		     const struct gpu_check_record *record, const char *callers)
{
	const struct known_allocation *allocation;
	const char *place;

	if (!(session->tools & CHECK_MEMORY))
		return;
	place = host_place(session, client, callers);
	if (!is_new(session, "call", place, ""))
		return;
	allocation = find_allocation(session, client, record->address);
	if (record->event == GPU_CHECK_BAD_FREE)
		fprintf(stderr, "%s: %s: of address %#" PRIx64 "\n", place,
			allocation && allocation->released_by ? "double free" :
								"invalid free",
			record->address);
	else
		fprintf(stderr,
			"%s: %s: copy of %" PRIu64
			" byte%s at global address %#" PRIx64 "\n",
			place,
			allocation && allocation->released_by ?
				"use after free" :
				"out of bounds",
			record->bytes, plural(record->bytes), record->address);
	if (allocation) {
		print_offset(record->address, allocation->address,
			     allocation->bytes,
			     allocation_at(allocation->address));
		print_history(session, allocation, true);
	}
}

struct leak {
	const char *callers, *place;
	uint64_t bytes, count;
};

void report_leaks(struct session *session, const struct client *client)
{
	struct leak *leaks = NULL;
	size_t count = 0, at = 0;

	for (size_t i = client->allocations_at_fault;
	     session->tools & CHECK_MEMORY && i < session->allocation_count;
	     i++) {
		const struct known_allocation *allocation =
			&session->allocations[i];

		if (allocation->client != client || !allocation->claimed_by ||
		    allocation->released_by || allocation->is_freed)
			continue;
		if (!count || leaks[at].callers != allocation->claimed_by) {
			const char *place = host_place(session, client,
						       allocation->claimed_by);

			for (at = 0;
			     at < count && strcmp(leaks[at].place, place) != 0;)
				at++;
			if (at == count) {
				leaks = grown(leaks, count, sizeof(*leaks));
				leaks[count++] =
					(struct leak){ .place = place };
			}
			leaks[at].callers = allocation->claimed_by;
		}
		leaks[at].bytes += allocation->bytes;
		leaks[at].count++;
	}
	for (size_t i = 0; i < count; i++)
		if (is_new(session, "leak", leaks[i].place, ""))
			print_leak(leaks[i].place, leaks[i].bytes,
				   leaks[i].count);
	free(leaks);
}
