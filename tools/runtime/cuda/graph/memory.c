// SPDX-License-Identifier: MIT
#include "runtime/cuda/graph/memory.h"

#include <stdlib.h>
#include <sys/param.h>

#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/region.h"
#include "tycho_packets.h"

struct backing {
	LIST_ENTRY(backing) link;
	struct gpu_buffer *buffer;
	/* How many ranges map it, and whether one of those has it to itself. */
	unsigned int mappings;
	bool is_held;
	/* The end of its latest use. */
	struct command *use;
	uint64_t stream_id;
};

struct graph_range {
	LIST_ENTRY(graph_range) link;
	struct graph_memory *memory;
	struct gpu_buffer *addresses;
	struct region *region;
	/* From nodes. */
	unsigned int references;
	/* The graph that allocates it, and that graph's last node about it. */
	uint64_t owner_id;
	cudaGraphNode_t last_node;
	bool is_freed_by_owner, is_freed_by_other;
	/* Once the launches and frees so far have run; and a trial of that. */
	bool is_allocated, would_be_allocated;
	/* It stays mapped when it is not held, in case the next launch can keep it. */
	struct backing *backing;
	bool holds_backing;
	/* Until this has ended, the mapping must not change. */
	struct command *use;
};

struct graph_memory {
	LIST_HEAD(, graph_range) ranges;
	LIST_HEAD(, backing) backings;
	/* All the backings, and those that a range maps. */
	struct gauge reserved, used;
};

static cudaError_t need_memory(void)
{
	if (!context->graph_memory)
		context->graph_memory = calloc(1, sizeof(struct graph_memory));
	return context->graph_memory ? cudaSuccess : cudaErrorMemoryAllocation;
}

/* Changes the counts, and not the page tables. */
static void set_backing(struct graph_range *range, struct backing *backing)
{
	struct gauge *used = &range->memory->used;

	if (range->backing && !--range->backing->mappings)
		used->bytes -= gpu_buffer_bytes(range->backing->buffer);
	if (backing && !backing->mappings++)
		gauge_add(used, gpu_buffer_bytes(backing->buffer));
	range->backing = backing;
}

static cudaError_t map(struct graph_range *range, struct backing *backing)
{
	int error = gpu_buffer_map(range->addresses, 0,
				   gpu_buffer_bytes(range->addresses),
				   backing ? backing->buffer : NULL, 0, 0);

	if (!error)
		set_backing(range, backing);
	return cuda_from_errno(error);
}

static void free_range(struct graph_range *range)
{
	set_backing(range, NULL);
	region_remove(range->region);
	gpu_buffer_destroy(range->addresses);
	command_put(range->use);
	LIST_REMOVE(range, link);
	free(range);
}

static bool is_unwanted(struct graph_range *range)
{
	return !range->references && !range->is_allocated &&
	       command_is_done(range->use);
}

/* Those whose graph was destroyed while it ran. */
static void free_unwanted_ranges(struct graph_memory *memory)
{
	struct graph_range *range, *next;

	for (range = LIST_FIRST(&memory->ranges); range; range = next) {
		next = LIST_NEXT(range, link);
		if (is_unwanted(range))
			free_range(range);
	}
}

void graph_range_get(struct graph_range *range)
{
	range->references++;
}

void graph_range_put(struct graph_range *range)
{
	range->references--;
	if (is_unwanted(range))
		free_range(range);
}

void *graph_range_start(const struct graph_range *range)
{
	return region_start(range->region);
}

static struct graph_range *new_range(cudaGraph_t graph, size_t bytes)
{
	struct graph_range *range = calloc(1, sizeof(*range));
	struct region model = { .bytes = bytes,
				.kind = REGION_GRAPH,
				.context = context,
				.range = range };

	if (!range || bytes > (size_t)runtime.card.memory_mib << 20 ||
	    gpu_buffer_reserve(runtime.device, roundup(bytes, TYCHO_PAGE_BYTES),
			       0, &range->addresses)) {
		free(range);
		return NULL;
	}
	model.memory.address = gpu_buffer_address(range->addresses);
	if (region_add(&model)) {
		gpu_buffer_destroy(range->addresses);
		free(range);
		return NULL;
	}
	range->memory = context->graph_memory;
	range->region = region_at(region_start(&model));
	range->owner_id = graph->id;
	LIST_INSERT_HEAD(&range->memory->ranges, range, link);
	return range;
}

/* The smallest that is large enough, of those that an ancestor of a new node frees. */
static struct graph_range *find_freed_range(cudaGraph_t graph,
					    const cudaGraphNode_t *dependencies,
					    size_t count, size_t bytes)
{
	struct graph_range *range, *best = NULL;
	uint64_t mark = 0;

	LIST_FOREACH(range, &context->graph_memory->ranges, link) {
		if (range->owner_id != graph->id || !range->is_freed_by_owner ||
		    range->region->bytes < bytes ||
		    (best && best->region->bytes <= range->region->bytes))
			continue;
		mark = mark ?: graph_mark_ancestors(dependencies, count);
		if (range->last_node->mark == mark)
			best = range;
	}
	return best;
}

cudaError_t graph_add_allocation(cudaGraph_t graph,
				 const cudaGraphNode_t *dependencies,
				 size_t count, size_t bytes,
				 cudaGraphNode_t *node, void **pointer)
{
	struct work work = { cudaGraphNodeTypeMemAlloc, .memory.bytes = bytes };
	cudaError_t error = graph->is_child ? cudaErrorNotSupported :
					      need_memory();
	struct graph_range *range;

	if (error)
		return error;
	free_unwanted_ranges(context->graph_memory);
	range = find_freed_range(graph, dependencies, count, bytes) ?:
			new_range(graph, bytes);
	if (!range)
		return cudaErrorMemoryAllocation;
	work.memory.range = range;
	graph_range_get(range);
	error = graph_add(graph, dependencies, count, &work, node);
	if (!error) {
		range->last_node = *node;
		range->is_freed_by_owner = false;
		*pointer = graph_range_start(range);
	}
	graph_range_put(range);
	return error;
}

/* Either the owner frees an allocation, after making it, or other graphs do. */
static bool may_free(cudaGraph_t graph, const cudaGraphNode_t *dependencies,
		     size_t count, const struct graph_range *range)
{
	if (range->is_freed_by_owner)
		return false;
	if (range->owner_id == graph->id) {
		uint64_t mark = graph_mark_ancestors(dependencies, count);

		return !range->is_freed_by_other &&
		       range->last_node->mark == mark;
	}
	for (size_t n = 0; n < graph->nodes.count; n++) {
		const struct work *work = &graph->nodes.nodes[n]->work;

		if (work_is_memory(work) && work->memory.range == range)
			return false;
	}
	return true;
}

cudaError_t graph_add_free(cudaGraph_t graph,
			   const cudaGraphNode_t *dependencies, size_t count,
			   void *pointer, cudaGraphNode_t *node)
{
	const struct region *region = region_starting_at(pointer, REGION_GRAPH);
	struct work work = { cudaGraphNodeTypeMemFree };
	struct graph_range *range;
	cudaError_t error;

	if (graph->is_child)
		return cudaErrorNotSupported;
	if (!region || region->context != graph->context ||
	    !may_free(graph, dependencies, count, region->range))
		return cudaErrorInvalidValue;
	range = region->range;
	work.memory.range = range;
	graph_range_get(range);
	error = graph_add(graph, dependencies, count, &work, node);
	if (!error && range->owner_id == graph->id) {
		range->last_node = *node;
		range->is_freed_by_owner = true;
	} else if (!error) {
		range->is_freed_by_other = true;
	}
	graph_range_put(range);
	return error;
}

static void set_use(struct command **use, cudaStream_t stream)
{
	command_put(*use);
	*use = stream ? command_get(stream->last) : NULL;
}

/* The stream's work so far is the last to use the range, or with NULL none is. */
static void end_use(struct graph_range *range, cudaStream_t stream)
{
	set_use(&range->use, stream);
	set_use(&range->backing->use, stream);
	range->backing->stream_id = stream ? stream->id : 0;
}

static void set_held(struct graph_range *range, bool is_held)
{
	range->holds_backing = is_held;
	range->backing->is_held = is_held;
}

cudaError_t graph_range_free(struct graph_range *range, cudaStream_t stream)
{
	cudaError_t error = cudaSuccess;

	if (!range->is_allocated)
		return cudaErrorInvalidValue;
	if (stream)
		error = stream_follow(stream, &range->use, 1);
	if (error)
		return error;
	range->is_allocated = false;
	end_use(range, stream);
	set_held(range, false);
	if (is_unwanted(range))
		free_range(range);
	return cudaSuccess;
}

static void free_backing(struct graph_memory *memory, struct backing *backing)
{
	memory->reserved.bytes -= gpu_buffer_bytes(backing->buffer);
	gpu_buffer_destroy(backing->buffer);
	command_put(backing->use);
	LIST_REMOVE(backing, link);
	free(backing);
}

static bool is_idle(struct backing *backing)
{
	return !backing->is_held && command_is_done(backing->use);
}

void graph_memory_trim(void)
{
	struct graph_memory *memory = context->graph_memory;
	struct backing *backing, *next;
	struct graph_range *range;

	if (!memory)
		return;
	free_unwanted_ranges(memory);
	LIST_FOREACH(range, &memory->ranges, link)
		if (range->backing && is_idle(range->backing))
			map(range, NULL);
	for (backing = LIST_FIRST(&memory->backings); backing; backing = next) {
		next = LIST_NEXT(backing, link);
		if (!backing->mappings && is_idle(backing))
			free_backing(memory, backing);
	}
}

static struct backing *new_backing(struct graph_memory *memory, size_t bytes)
{
	static const struct gpu_buffer_options options = { GPU_BUFFER_DEVICE };
	struct backing *backing = calloc(1, sizeof(*backing));

	if (!backing || gpu_buffer_create(runtime.device, bytes, &options,
					  &backing->buffer)) {
		free(backing);
		return NULL;
	}
	LIST_INSERT_HEAD(&memory->backings, backing, link);
	gauge_add(&memory->reserved, bytes);
	return backing;
}

/* Whether the stream could use it without waiting for another. */
static bool is_ready(struct backing *backing, cudaStream_t stream)
{
	return is_idle(backing) ||
	       (!backing->is_held && backing->stream_id == stream->id);
}

/* It wastes at most half of one. */
static struct backing *find_backing(struct graph_memory *memory, size_t bytes,
				    cudaStream_t stream)
{
	struct backing *backing, *best = NULL;
	size_t most = 2 * bytes;

	LIST_FOREACH(backing, &memory->backings, link) {
		size_t size = gpu_buffer_bytes(backing->buffer);

		if (size >= bytes && size <= most &&
		    is_ready(backing, stream)) {
			best = backing;
			most = size - 1;
		}
	}
	best = best ?: new_backing(memory, bytes);
	if (best)
		return best;
	memory_pools_trim();
	return new_backing(memory, bytes);
}

/* Waiting for another stream on the device is better than waiting here to remap. */
static bool can_keep_backing(struct graph_range *range, cudaStream_t stream)
{
	struct backing *backing = range->backing;

	return backing && !backing->is_held &&
	       (is_ready(backing, stream) || !command_is_done(range->use));
}

static cudaError_t remap(struct graph_range *range, cudaStream_t stream)
{
	cudaError_t error = command_wait(&context->queues, range->use);
	struct backing *backing;

	if (error)
		return error;
	backing = find_backing(range->memory,
			       gpu_buffer_bytes(range->addresses), stream);
	error = backing ? map(range, backing) : cudaErrorMemoryAllocation;
	if (!error)
		set_held(range, true);
	return error;
}

static struct graph_range *range_at(const struct plan *plan, size_t n)
{
	return plan->memory_nodes[n]->work.memory.range;
}

static bool allocates(const struct plan *plan, size_t n)
{
	return plan->memory_nodes[n]->work.type == cudaGraphNodeTypeMemAlloc;
}

cudaError_t graph_memory_check(const struct plan *plan, bool frees_first)
{
	for (size_t n = 0; n < plan->memory_count; n++)
		range_at(plan, n)->would_be_allocated =
			range_at(plan, n)->is_allocated;
	for (size_t n = 0; n < plan->memory_count; n++) {
		struct graph_range *range = range_at(plan, n);

		if (allocates(plan, n) ?
			    range->would_be_allocated && !frees_first :
			    !range->would_be_allocated)
			return cudaErrorInvalidValue;
		range->would_be_allocated = allocates(plan, n);
	}
	return cudaSuccess;
}

cudaError_t graph_memory_map(const struct plan *plan, cudaStream_t stream)
{
	cudaError_t error = cudaSuccess;

	/* These go first, or one range might take the backing that another has. */
	for (size_t n = 0; n < plan->memory_count; n++)
		if (allocates(plan, n) &&
		    can_keep_backing(range_at(plan, n), stream))
			set_held(range_at(plan, n), true);
	for (size_t n = 0; n < plan->memory_count && !error; n++) {
		struct graph_range *range = range_at(plan, n);

		if (allocates(plan, n) && !range->holds_backing)
			error = remap(range, stream);
	}
	/* Also after an error, since the stream will count as their last user. */
	for (size_t n = 0; n < plan->memory_count; n++) {
		struct graph_range *range = range_at(plan, n);

		if (range->holds_backing &&
		    !command_is_done(range->backing->use))
			error = stream_follow(stream, &range->backing->use, 1) ?:
					error;
	}
	return error;
}

void graph_memory_release(const struct plan *plan, cudaStream_t stream,
			  bool was_launched)
{
	for (size_t n = 0; n < plan->memory_count && was_launched; n++)
		range_at(plan, n)->is_allocated = allocates(plan, n);
	for (size_t n = 0; n < plan->memory_count; n++) {
		struct graph_range *range = range_at(plan, n);

		if (!range->holds_backing)
			continue;
		end_use(range, stream);
		set_held(range, range->is_allocated);
	}
}

void graph_memory_clear(void)
{
	struct graph_memory *memory = context->graph_memory;

	if (!memory)
		return;
	for (struct graph_range *r = LIST_FIRST(&memory->ranges), *next; r;
	     r = next) {
		next = LIST_NEXT(r, link);
		free_range(r);
	}
	for (struct backing *b = LIST_FIRST(&memory->backings), *next; b;
	     b = next) {
		next = LIST_NEXT(b, link);
		free_backing(memory, b);
	}
	free(memory);
}

static cudaError_t enter_device(int device)
{
	return cuda_enter() ?: device ? cudaErrorInvalidDevice : need_memory();
}

cudaError_t cudaDeviceGraphMemTrim(int device)
{
	cudaError_t error = enter_device(device);

	if (!error)
		graph_memory_trim();
	return cuda_leave(error);
}

static cudaError_t get_attribute(struct graph_memory *memory,
				 enum cudaGraphMemAttributeType attribute,
				 uint64_t *value)
{
	const uint64_t *const amounts[] = {
		[cudaGraphMemAttrUsedMemCurrent] = &memory->used.bytes,
		[cudaGraphMemAttrUsedMemHigh] = &memory->used.high_bytes,
		[cudaGraphMemAttrReservedMemCurrent] = &memory->reserved.bytes,
		[cudaGraphMemAttrReservedMemHigh] =
			&memory->reserved.high_bytes,
	};

	if (!value || (unsigned int)attribute > cudaGraphMemAttrReservedMemHigh)
		return cudaErrorInvalidValue;
	free_unwanted_ranges(memory);
	*value = *amounts[attribute];
	return cudaSuccess;
}

cudaError_t cudaDeviceGetGraphMemAttribute(
	int device, enum cudaGraphMemAttributeType attribute, void *value)
{
	return cuda_leave(
		enter_device(device) ?:
			get_attribute(context->graph_memory, attribute, value));
}

static cudaError_t set_attribute(struct graph_memory *memory,
				 enum cudaGraphMemAttributeType attribute,
				 const void *value)
{
	if (value && attribute == cudaGraphMemAttrUsedMemHigh)
		return gauge_reset(&memory->used, value);
	if (value && attribute == cudaGraphMemAttrReservedMemHigh)
		return gauge_reset(&memory->reserved, value);
	return cudaErrorInvalidValue;
}

cudaError_t cudaDeviceSetGraphMemAttribute(
	int device, enum cudaGraphMemAttributeType attribute, void *value)
{
	return cuda_leave(
		enter_device(device) ?:
			set_attribute(context->graph_memory, attribute, value));
}
