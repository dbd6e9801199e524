// SPDX-License-Identifier: MIT
/*
 * The kernel that chooses which nested grids run. nest.h has the design.
 *
 * One thread runs it, beside other grids. It touches only the operations of those
 * that are off the chip, so it needs no lock.
 */
#include "cuda_device_runtime_api.h"
#include "runtime/cuda/device/nest.h"
#include "runtime/cuda/device/thread.h"

KERNEL void manage(void) __asm__(NEST_MANAGER_KERNEL);

void nest_release(struct nest_operation *operation)
{
	__atomic_store_n(&operation->in_use, 0, __ATOMIC_RELAXED);
	ADD(&nest.operations_in_use, -1);
}

static void push(struct nest_operation **list, struct nest_operation *operation)
{
	operation->next = *list;
	*list = operation;
}

static void make_ready(struct nest_operation *grid)
{
	nest.ready_depths |= 1U << grid->depth;
	push(&nest.ready[grid->depth], grid);
}

/* For one that waits for no other. An event's has nothing to run. */
static void activate(struct nest_operation *operation,
		     struct nest_operation **complete)
{
	if (operation->kind == NEST_LAUNCH)
		make_ready(operation);
	else
		push(complete, operation);
}

static void unblock(struct nest_operation *operation,
		    struct nest_operation **complete)
{
	if (!--operation->blockers)
		activate(operation, complete);
}

/* For a grid that has left the chip, once all its operations are complete. */
static void go_on(struct nest_operation *grid, struct nest_operation **complete)
{
	if (grid->address)
		make_ready(grid);
	else
		push(complete, grid);
}

/* They go between the grid and the next in its stream, as its parent's children. */
static void splice_tails(struct nest_operation *grid)
{
	for (struct nest_operation *tail = grid->tails; tail;
	     tail = tail->stream_link) {
		tail->successor = grid->successor;
		grid->successor = tail;
		tail->blockers = 1;
		tail->parent = grid->parent;
		tail->stack_offset = grid->stack_offset;
		if (grid->parent)
			grid->parent->unfinished++;
	}
}

/* Empties the list, to which it adds whatever becomes complete in turn. */
static void retire(struct nest_operation *complete)
{
	while (complete) {
		struct nest_operation *done = complete, *parent = done->parent;

		complete = done->next;
		splice_tails(done);
		if (done->successor)
			unblock(done->successor, &complete);
		for (struct nest_operation *wait = done->waits; wait;
		     wait = wait->event_link)
			unblock(wait, &complete);
		nest_release(done);
		if (parent && !--parent->unfinished)
			go_on(parent, &complete);
	}
}

/*
 * Operations are linked from the newest back. So a bucket has the earliest so far
 * of each stream, which is the successor of the next one that is found for it.
 */
static void link_stream(struct nest_operation *operation)
{
	struct nest_operation **link =
		&nest.streams[operation->stream % NEST_BUCKETS];
	struct nest_operation *later;

	while ((later = *link) && later->stream != operation->stream)
		link = &later->stream_link;
	*link = operation;
	if (!later)
		return;
	operation->stream_link = later->stream_link;
	operation->successor = later;
	later->blockers++;
}

/* Likewise, a wait stays in its bucket until the record before it is found. */
static void link_event(struct nest_operation *operation)
{
	struct nest_operation **link =
		&nest.events[operation->event % NEST_BUCKETS];
	struct nest_operation *wait;

	if (operation->kind == NEST_WAIT) {
		operation->event_link = *link;
		*link = operation;
		return;
	}
	while ((wait = *link)) {
		if (wait->event != operation->event) {
			link = &wait->event_link;
			continue;
		}
		*link = wait->event_link;
		wait->event_link = operation->waits;
		operation->waits = wait;
		wait->blockers++;
	}
}

static bool is_tail(const struct nest_operation *operation)
{
	return operation->stream == (uint64_t)cudaStreamTailLaunch;
}

/* Those from before an earlier wait are all complete, and order nothing. */
static void link_operations(struct nest_operation *grid)
{
	uint64_t stack_offset =
		grid->stack_offset + (grid->address ? grid->bytes : 0);
	struct nest_operation *earlier_tails = grid->tails;
	struct nest_operation **tails_end = &grid->tails;
	int32_t launches = 0;
	uint32_t count = 0;

	for (struct nest_operation *o = grid->issued; o; o = o->next) {
		launches += o->kind == NEST_LAUNCH;
		if (is_tail(o)) {
			*tails_end = o;
			tails_end = &o->stream_link;
			continue;
		}
		count++;
		o->parent = grid;
		o->stack_offset = stack_offset;
		if (o->stream != (uint64_t)cudaStreamFireAndForget)
			link_stream(o);
		if (o->kind != NEST_LAUNCH)
			link_event(o);
	}
	*tails_end = earlier_tails;
	grid->pending_launches -= launches;
	grid->unfinished = count;
}

static void free_memory(struct nest_operation *grid)
{
	if (grid->units)
		nest.used_units &= ~grid->units;
	else
		nest.stack_top = grid->stack_below;
	grid->address = 0;
}

static void collect(uint32_t entry)
{
	struct nest_operation *grid = nest.running[entry], *complete = NULL;

	if (!nest.table.grids[entry].swapped)
		free_memory(grid);
	link_operations(grid);
	for (struct nest_operation *o = grid->issued, *next; o; o = next) {
		next = o->next;
		nest.streams[o->stream % NEST_BUCKETS] = NULL;
		nest.events[o->event % NEST_BUCKETS] = NULL;
		if (!o->blockers && !is_tail(o))
			activate(o, &complete);
	}
	grid->issued = NULL;
	if (!grid->unfinished)
		go_on(grid, &complete);
	retire(complete);
}

static bool take_from_arena(struct nest_operation *grid)
{
	uint64_t unit_bytes = nest.settings.unit_bytes;
	uint64_t unused = ~nest.used_units, starts = unused, units = 1;
	int first;

	/* A bit stays in starts if so many units from there on are unused. */
	for (uint64_t bytes = unit_bytes; starts && bytes < grid->bytes;
	     bytes += unit_bytes) {
		starts &= starts >> 1;
		units = units << 1 | 1;
	}
	if (!starts)
		return false;
	first = __builtin_ctzll(starts);
	grid->units = units << first;
	grid->address = nest.settings.arena + first * unit_bytes;
	nest.used_units = ~unused | grid->units;
	return true;
}

static bool take_from_stack(struct nest_operation *grid)
{
	const struct nest_operation *ancestor = grid->parent;

	while (ancestor && ancestor != nest.stack_top)
		ancestor = ancestor->parent;
	if (ancestor != nest.stack_top)
		return false;
	grid->address = nest.settings.stack + grid->stack_offset;
	grid->stack_below = nest.stack_top;
	nest.stack_top = grid;
	return true;
}

/* Once the log is half full, entries do without the counts of instructions. */
static void give_counters(struct tycho_launch *launch, uint32_t kernel)
{
	const struct nest_settings *settings = &nest.settings;
	struct nest_log *log = settings->log;
	uint64_t used = log->used_bytes;
	uint32_t counted = used < settings->log_bytes / 2 ?
				   settings->counted_instructions :
				   0;
	struct nest_log_entry *entry = (void *)((char *)(log + 1) + used);

	used += nest_log_entry_bytes(counted);
	if (used > settings->log_bytes) {
		log->lost_entries++;
		return;
	}
	launch->counters_address = (uint64_t)(entry + 1);
	launch->counted_instructions = counted;
	*entry = (struct nest_log_entry){ *launch, nest.queued_ns, kernel };
	log->used_bytes = used;
}

/* A grid that is to be resumed has its memory already. */
static bool start(struct nest_operation *grid, uint32_t entry)
{
	const struct nest_settings *settings = &nest.settings;
	struct tycho_indirect next = {
		grid->address ? TYCHO_INDIRECT_RESUME : TYCHO_INDIRECT_LAUNCH,
		.launch = nest_shape_launch(
			&settings->kernels[grid->request.kernel],
			&grid->request),
	};
	char *params = (char *)(grid + 1);

	if (grid->address)
		grid->resumptions++;
	else if (!take_from_arena(grid) && !take_from_stack(grid))
		return false;
	if (nest_has_pointers(settings))
		*(struct nest_operation **)(params + settings->pointer_offset) =
			grid;
	next.swap_address = grid->address + grid->swap_offset;
	next.launch.param_address = (uint64_t)params;
	next.launch.local_address = grid->address;
	next.launch.local_blocks = grid->local_blocks;
	if (settings->log && next.action == TYCHO_INDIRECT_LAUNCH)
		give_counters(&next.launch, grid->request.kernel);
	nest.table.grids[entry] = next;
	nest.running[entry] = grid;
	return true;
}

/*
 * Starts a grid in a free entry. The deepest come first, which keeps few launches
 * pending. One that finds no memory waits for a grid to end; if none runs, some
 * other must be able to use the stack.
 */
static bool start_deepest(uint32_t entry, bool others_run)
{
	for (uint32_t depths = nest.ready_depths; depths;) {
		int depth = 31 - __builtin_clz(depths);
		struct nest_operation **link = &nest.ready[depth], *grid;

		for (; (grid = *link); link = &grid->next) {
			if (start(grid, entry)) {
				*link = grid->next;
				if (!nest.ready[depth])
					nest.ready_depths &= ~(1U << depth);
				return true;
			}
			if (others_run)
				return false;
		}
		depths &= ~(1U << depth);
	}
	return false;
}

/* The job has written its request and its parameters. */
static void adopt_root(void)
{
	const struct nest_settings *settings = &nest.settings;
	struct nest_operation *root =
		nest_operation_at(settings, settings->operation_count);
	const struct nest_request request = root->request;

	*root = (struct nest_operation){ .request = request };
	ADD(&nest.operations_in_use, 1);
	nest_measure(settings, root,
		     nest_shape_launch(&settings->kernels[request.kernel],
				       &request));
	make_ready(root);
}

KERNEL void manage(void)
{
	uint32_t ended = nest.table.ended, started = 0;
	uint32_t busy = nest.busy_entries & ~ended;
	uint32_t unused = nest.settings.usable_entries & ~busy;

	if (!ended)
		adopt_root();
	for (; ended; ended &= ended - 1)
		collect(__builtin_ctz(ended));
	for (; unused && start_deepest(__builtin_ctz(unused), busy | started);
	     unused &= unused - 1)
		started |= unused & -unused;
	nest.busy_entries = busy | started;
	nest.table.start = started;
}
