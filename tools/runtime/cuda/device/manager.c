// SPDX-License-Identifier: MIT
/*
 * The kernel that chooses which nested grids run. nest.h has the design.
 *
 * One thread runs it, beside other grids. It touches only the operations of those
 * that are off the chip, so it needs no lock. Its time goes on waiting for memory, so
 * its settings are parameters, and it copies an operation before it looks at several
 * fields: those loads then overlap.
 */
#include "cuda_device_runtime_api.h"
#include "runtime/cuda/device/nest.h"
#include "runtime/cuda/device/thread.h"

/* One run of it, in registers. */
struct manager {
	const struct nest_settings *settings;
	struct nest_state state;
	/* The operations that are yet to be retired. */
	struct nest_operation *complete;
};

KERNEL void manage(struct nest_settings settings) __asm__(NEST_MANAGER_KERNEL);

void nest_release(struct nest_operation *operation)
{
	KEEP_ORDER();
	__atomic_store_n(&operation->in_use, 0, __ATOMIC_RELAXED);
	ADD(&nest.operations_in_use, -1);
}

static void make_ready(struct manager *m, struct nest_operation *grid,
		       uint32_t depth)
{
	grid->next = m->state.ready_depths >> depth & 1 ? nest.ready[depth] :
							  NULL;
	nest.ready[depth] = grid;
	m->state.ready_depths |= 1U << depth;
}

static void make_complete(struct manager *m, struct nest_operation *operation)
{
	operation->next = m->complete;
	m->complete = operation;
}

/* If so many were all that it waited for, it goes ahead. An event's has no grid. */
static void unblock(struct manager *m, struct nest_operation *operation,
		    uint32_t count)
{
	const struct nest_operation copy = *operation;

	operation->blockers = copy.blockers - count;
	if (copy.blockers != count)
		return;
	if (copy.kind == NEST_LAUNCH)
		make_ready(m, operation, copy.depth);
	else
		make_complete(m, operation);
}

/* For a grid that is off the chip. It goes on once it has no operation left. */
static void count_complete(struct manager *m, struct nest_operation *grid,
			   uint32_t count)
{
	const struct nest_operation copy = *grid;

	grid->unfinished = copy.unfinished - count;
	if (copy.unfinished != count)
		return;
	if (copy.address)
		make_ready(m, grid, copy.depth);
	else
		make_complete(m, grid);
}

/*
 * Puts them between a grid and the next in its stream, as its parent's children.
 * Returns what then follows the grid.
 */
static struct nest_operation *splice_tails(const struct nest_operation *grid)
{
	struct nest_operation *successor = grid->successor;

	for (struct nest_operation *tail = grid->tails; tail;
	     tail = tail->stream_link) {
		tail->successor = successor;
		successor = tail;
		tail->blockers = 1;
		tail->parent = grid->parent;
		tail->stack_offset = grid->stack_offset;
		if (grid->parent)
			grid->parent->unfinished++;
	}
	return successor;
}

/* Each may make others complete in turn. */
static void retire_all(struct manager *m)
{
	while (m->complete) {
		const struct nest_operation done = *m->complete;
		struct nest_operation *successor = splice_tails(&done);

		nest_release(m->complete);
		m->complete = done.next;
		if (successor)
			unblock(m, successor, 1);
		for (struct nest_operation *wait = done.waits; wait;
		     wait = wait->event_link)
			unblock(m, wait, 1);
		if (done.parent)
			count_complete(m, done.parent, 1);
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
static void link_operations(struct nest_operation *grid,
			    const struct nest_operation *copy)
{
	uint64_t stack_offset =
		copy->stack_offset + (copy->address ? copy->bytes : 0);
	struct nest_operation **tails_end = &grid->tails, its;
	int32_t launches = 0;
	uint32_t count = 0;

	for (struct nest_operation *o = copy->issued; o; o = its.next) {
		its = *o;
		launches += its.kind == NEST_LAUNCH;
		if (is_tail(&its)) {
			*tails_end = o;
			tails_end = &o->stream_link;
			continue;
		}
		count++;
		if (its.stream != (uint64_t)cudaStreamFireAndForget)
			link_stream(o);
		if (its.kind != NEST_LAUNCH)
			link_event(o);
		o->parent = grid;
		o->stack_offset = stack_offset;
	}
	*tails_end = copy->tails;
	grid->issued = NULL;
	grid->pending_launches = copy->pending_launches - launches;
	grid->unfinished = count;
}

static void collect(struct manager *m, uint32_t entry)
{
	bool has_ended = !nest.table.grids[entry].swapped;
	struct nest_operation *grid = nest.running[entry];
	struct nest_operation copy = *grid, its;

	if (has_ended) {
		m->state.used_units &= ~copy.units;
		if (!copy.units)
			m->state.stack_top = copy.stack_below;
		copy.address = 0;
	}
	grid->address = copy.address;
	link_operations(grid, &copy);
	for (struct nest_operation *o = copy.issued; o; o = its.next) {
		its = *o;
		if (!is_tail(&its))
			unblock(m, o, 0);
		nest.streams[its.stream % NEST_BUCKETS] = NULL;
		nest.events[its.event % NEST_BUCKETS] = NULL;
	}
	count_complete(m, grid, 0);
	retire_all(m);
}

/* These two return the address of the grid's memory, or zero. */
static uint64_t take_from_arena(struct manager *m, struct nest_operation *grid,
				uint32_t grid_bytes)
{
	uint64_t unit_bytes = m->settings->unit_bytes;
	uint64_t starts = ~m->state.used_units, units = 1;
	int first;

	/* A bit stays in starts if so many units from there on are unused. */
	for (uint64_t bytes = unit_bytes; starts && bytes < grid_bytes;
	     bytes += unit_bytes) {
		starts &= starts >> 1;
		units = units << 1 | 1;
	}
	if (!starts)
		return 0;
	first = __builtin_ctzll(starts);
	grid->units = units << first;
	m->state.used_units |= units << first;
	return m->settings->arena + first * unit_bytes;
}

static uint64_t take_from_stack(struct manager *m, struct nest_operation *grid)
{
	const struct nest_operation *ancestor = grid->parent;

	while (ancestor && ancestor != m->state.stack_top)
		ancestor = ancestor->parent;
	if (ancestor != m->state.stack_top)
		return 0;
	grid->stack_below = m->state.stack_top;
	m->state.stack_top = grid;
	return m->settings->stack + grid->stack_offset;
}

/* Once the log is half full, entries do without the counts of instructions. */
static void give_counters(const struct nest_settings *settings,
			  struct tycho_launch *launch, uint32_t kernel)
{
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

static void fill_entry(const struct nest_settings *settings, uint32_t entry,
		       struct nest_operation *grid,
		       const struct nest_operation *copy, uint64_t address)
{
	struct tycho_indirect next = {
		copy->address ? TYCHO_INDIRECT_RESUME : TYCHO_INDIRECT_LAUNCH,
		.swap_address = address + copy->swap_offset,
		.launch = nest_shape_launch(
			&settings->kernels[copy->request.kernel],
			&copy->request),
	};
	char *params = (char *)(grid + 1);

	if (nest_has_pointers(settings))
		*(struct nest_operation **)(params + settings->pointer_offset) =
			grid;
	next.launch.param_address = (uint64_t)params;
	next.launch.local_address = address;
	next.launch.local_blocks = copy->local_blocks;
	if (settings->log && next.action == TYCHO_INDIRECT_LAUNCH)
		give_counters(settings, &next.launch, copy->request.kernel);
	nest.table.grids[entry] = next;
	nest.running[entry] = grid;
}

/* Takes a ready grid from its list. One that is to be resumed has its memory. */
static bool start(struct manager *m, struct nest_operation **link,
		  uint32_t entry)
{
	struct nest_operation *grid = *link;
	const struct nest_operation copy = *grid;
	uint64_t address = copy.address					?:
				   take_from_arena(m, grid, copy.bytes) ?:
				   take_from_stack(m, grid);

	if (!address)
		return false;
	grid->address = address;
	grid->resumptions = copy.resumptions + !!copy.address;
	*link = copy.next;
	if (link == &nest.ready[copy.depth] && !copy.next)
		m->state.ready_depths &= ~(1U << copy.depth);
	fill_entry(m->settings, entry, grid, &copy, address);
	return true;
}

/*
 * Starts a grid in a free entry. The deepest come first, which keeps few launches
 * pending. One that finds no memory waits for a grid to end; if none runs, some
 * other must be able to use the stack.
 */
static bool start_deepest(struct manager *m, uint32_t entry)
{
	for (uint32_t depths = m->state.ready_depths; depths;) {
		int depth = 31 - __builtin_clz(depths);
		struct nest_operation **link = &nest.ready[depth];

		do {
			if (start(m, link, entry))
				return true;
			if (m->state.busy_entries)
				return false;
			link = &(*link)->next;
		} while (*link);
		depths &= ~(1U << depth);
	}
	return false;
}

/* The job has written its request and its parameters. */
static void adopt_root(struct manager *m)
{
	const struct nest_settings *settings = m->settings;
	struct nest_operation *root =
		nest_operation_at(settings, settings->operation_count);
	const struct nest_request request = root->request;
	const struct tycho_launch launch =
		nest_shape_launch(&settings->kernels[request.kernel], &request);

	*root = (struct nest_operation){ .request = request };
	ADD(&nest.operations_in_use, 1);
	nest_measure(settings, root, launch);
	make_ready(m, root, 0);
}

KERNEL void manage(struct nest_settings settings)
{
	struct manager m = { &settings, nest.state };
	uint32_t ended = nest.table.ended, started = 0, unused;

	if (!ended)
		adopt_root(&m);
	m.state.busy_entries &= ~ended;
	for (; ended; ended &= ended - 1)
		collect(&m, __builtin_ctz(ended));
	for (unused = settings.usable_entries & ~m.state.busy_entries;
	     unused && start_deepest(&m, __builtin_ctz(unused));
	     unused &= unused - 1) {
		started |= unused & -unused;
		m.state.busy_entries |= started;
	}
	nest.state = m.state;
	nest.table.start = started;
}
