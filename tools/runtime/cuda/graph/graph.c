// SPDX-License-Identifier: MIT
#include "runtime/cuda/graph/graph.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* Trees of the public ones, to check handles. */
static void *graph_handles, *node_handles;
static LIST_HEAD(, CUgraph_st) public_graphs;
static uint64_t last_id;

static size_t position(const struct node_set *set, cudaGraphNode_t node)
{
	size_t n = 0;

	while (n < set->count && set->nodes[n] != node)
		n++;
	return n;
}

bool node_set_has(const struct node_set *set, cudaGraphNode_t node)
{
	return position(set, node) < set->count;
}

static cudaError_t append(struct node_set *set, cudaGraphNode_t node)
{
	if (set->count == set->room) {
		size_t room = 2 * set->room + 1;
		cudaGraphNode_t *grown =
			reallocarray(set->nodes, room, sizeof(cudaGraphNode_t));

		if (!grown)
			return cudaErrorMemoryAllocation;
		set->nodes = grown;
		set->room = room;
	}
	set->nodes[set->count++] = node;
	return cudaSuccess;
}

static void take_out(struct node_set *set, size_t n)
{
	set->count--;
	memmove(&set->nodes[n], &set->nodes[n + 1],
		(set->count - n) * sizeof(cudaGraphNode_t));
}

cudaError_t node_set_merge(struct node_set *set, const cudaGraphNode_t *nodes,
			   size_t count)
{
	cudaError_t error = cudaSuccess;

	for (size_t n = 0; n < count && !error; n++)
		if (!node_set_has(set, nodes[n]))
			error = append(set, nodes[n]);
	return error;
}

void node_set_clear(struct node_set *set)
{
	free(set->nodes);
	*set = (struct node_set){ 0 };
}

cudaError_t graph_check(cudaGraph_t graph)
{
	return tfind(graph, &graph_handles, compare_handles) ?
		       cudaSuccess :
		       cudaErrorInvalidValue;
}

cudaError_t graph_enter(cudaGraph_t graph)
{
	if (graph_check(graph))
		return cudaErrorInvalidValue;
	context = graph->context;
	return cudaSuccess;
}

static bool is_node(cudaGraphNode_t node)
{
	return tfind(node, &node_handles, compare_handles);
}

cudaError_t node_enter(cudaGraphNode_t node)
{
	return is_node(node) ? graph_enter(node->graph) : cudaErrorInvalidValue;
}

cudaError_t graph_check_nodes(cudaGraph_t graph, const cudaGraphNode_t *nodes,
			      size_t count)
{
	for (size_t n = 0; n < count; n++)
		if (!nodes || !is_node(nodes[n]) || nodes[n]->graph != graph)
			return cudaErrorInvalidValue;
	return cudaSuccess;
}

cudaError_t graph_create(bool is_public, cudaGraph_t *result)
{
	cudaGraph_t graph = calloc(1, sizeof(*graph));

	if (!graph ||
	    (is_public && !tsearch(graph, &graph_handles, compare_handles))) {
		free(graph);
		return cudaErrorMemoryAllocation;
	}
	graph->context = context;
	graph->id = ++last_id;
	graph->is_public = is_public;
	if (is_public)
		LIST_INSERT_HEAD(&public_graphs, graph, link);
	*result = graph;
	return cudaSuccess;
}

/* The caller sees to whatever points to it. */
static void free_node(cudaGraphNode_t node)
{
	tdelete(node, &node_handles, compare_handles);
	work_release(&node->work);
	node_set_clear(&node->dependencies);
	node_set_clear(&node->dependents);
	free(node);
}

void graph_free(cudaGraph_t graph)
{
	for (size_t n = 0; n < graph->nodes.count; n++)
		free_node(graph->nodes.nodes[n]);
	node_set_clear(&graph->nodes);
	if (graph->is_public) {
		tdelete(graph, &graph_handles, compare_handles);
		LIST_REMOVE(graph, link);
	}
	free(graph);
}

/* A child is newer than its parent, and so has been passed when it goes with that. */
void graphs_clear(void)
{
	for (cudaGraph_t g = LIST_FIRST(&public_graphs), next; g; g = next) {
		next = LIST_NEXT(g, link);
		if (g->context == context && !g->is_child)
			graph_free(g);
	}
}

cudaError_t graph_connect(cudaGraphNode_t from, cudaGraphNode_t to)
{
	if (from == to || node_set_has(&to->dependencies, from))
		return cudaErrorInvalidValue;
	if (append(&to->dependencies, from))
		return cudaErrorMemoryAllocation;
	if (!append(&from->dependents, to))
		return cudaSuccess;
	to->dependencies.count--;
	return cudaErrorMemoryAllocation;
}

void graph_disconnect(cudaGraphNode_t from, cudaGraphNode_t to)
{
	take_out(&to->dependencies, position(&to->dependencies, from));
	take_out(&from->dependents, position(&from->dependents, to));
}

void graph_remove(cudaGraphNode_t node)
{
	struct node_set *all = &node->graph->nodes;

	while (node->dependencies.count)
		graph_disconnect(node->dependencies.nodes[0], node);
	while (node->dependents.count)
		graph_disconnect(node, node->dependents.nodes[0]);
	take_out(all, node->index);
	for (size_t n = node->index; n < all->count; n++)
		all->nodes[n]->index = n;
	free_node(node);
}

static cudaError_t new_node(cudaGraph_t graph, const struct work *work,
			    cudaGraphNode_t *result)
{
	cudaGraphNode_t node = calloc(1, sizeof(*node));
	cudaError_t error =
		node ? work_copy(&node->work, work, graph->is_public) :
		       cudaErrorMemoryAllocation;

	if (error) {
		free(node);
		return error;
	}
	node->graph = graph;
	node->index = graph->nodes.count;
	node->id = ++last_id;
	node->origin_id = node->id;
	if ((graph->is_public &&
	     !tsearch(node, &node_handles, compare_handles)) ||
	    append(&graph->nodes, node)) {
		free_node(node);
		return cudaErrorMemoryAllocation;
	}
	*result = node;
	return cudaSuccess;
}

cudaError_t graph_add(cudaGraph_t graph, const cudaGraphNode_t *dependencies,
		      size_t count, const struct work *work,
		      cudaGraphNode_t *result)
{
	cudaGraphNode_t node = NULL;
	cudaError_t error = work_check(work) ?: new_node(graph, work, &node);

	for (size_t n = 0; n < count && !error; n++)
		error = graph_connect(dependencies[n], node);
	if (error && node)
		graph_remove(node);
	if (error)
		return error;
	graph->has_memory_nodes |= work_is_memory(work);
	*result = node;
	return cudaSuccess;
}

static cudaError_t clone_nodes(cudaGraph_t graph, cudaGraph_t clone)
{
	cudaError_t error = cudaSuccess;

	for (size_t n = 0; n < graph->nodes.count && !error; n++) {
		cudaGraphNode_t node = graph->nodes.nodes[n], copy;

		error = new_node(clone, &node->work, &copy);
		if (error)
			break;
		copy->origin_id = node->id;
		copy->is_disabled = node->is_disabled;
	}
	for (size_t n = 0; n < graph->nodes.count && !error; n++) {
		const struct node_set *from =
			&graph->nodes.nodes[n]->dependencies;
		cudaGraphNode_t *copies = clone->nodes.nodes;

		for (size_t k = 0; k < from->count && !error; k++)
			error = graph_connect(copies[from->nodes[k]->index],
					      copies[n]);
	}
	return error;
}

cudaError_t graph_clone(cudaGraph_t graph, bool is_public, cudaGraph_t *result)
{
	cudaGraph_t clone;
	cudaError_t error = graph_create(is_public, &clone);

	if (error)
		return error;
	clone->has_memory_nodes = graph->has_memory_nodes;
	error = clone_nodes(graph, clone);
	if (error)
		graph_free(clone);
	else
		*result = clone;
	return error;
}

static int compare_origin(const void *id, const void *node)
{
	uint64_t a = *(const uint64_t *)id;
	uint64_t b = (*(const cudaGraphNode_t *)node)->origin_id;

	return (a > b) - (a < b);
}

/* IDs rise, and a graph keeps its nodes in order, so their origins are sorted. */
cudaGraphNode_t graph_find_copy(cudaGraph_t graph, cudaGraphNode_t original)
{
	const struct node_set *all = &graph->nodes;
	cudaGraphNode_t *found, copy = NULL;

	if (!all->count)
		return NULL;
	found = bsearch(&original->id, all->nodes, all->count,
			sizeof(cudaGraphNode_t), compare_origin);
	if (found)
		return *found == original ? NULL : *found;
	for (size_t n = 0; n < all->count && !copy; n++)
		if (all->nodes[n]->work.type == cudaGraphNodeTypeGraph)
			copy = graph_find_copy(all->nodes[n]->work.child,
					       original);
	return copy;
}

uint64_t graph_mark_ancestors(const cudaGraphNode_t *nodes, size_t count)
{
	uint64_t mark = ++last_id;
	cudaGraphNode_t to_visit = NULL;

	for (;;) {
		for (size_t n = 0; n < count; n++) {
			if (nodes[n]->mark == mark)
				continue;
			nodes[n]->mark = mark;
			nodes[n]->next_to_visit = to_visit;
			to_visit = nodes[n];
		}
		if (!to_visit)
			return mark;
		nodes = to_visit->dependencies.nodes;
		count = to_visit->dependencies.count;
		to_visit = to_visit->next_to_visit;
	}
}

cudaError_t cudaGraphCreate(cudaGraph_t *graph, unsigned int flags)
{
	return LOCKED(graph && !flags ? graph_create(true, graph) :
					cudaErrorInvalidValue);
}

static cudaError_t clone_for_program(cudaGraph_t *clone, cudaGraph_t graph)
{
	if (!clone)
		return cudaErrorInvalidValue;
	return graph->has_memory_nodes ? cudaErrorNotSupported :
					 graph_clone(graph, true, clone);
}

cudaError_t cudaGraphClone(cudaGraph_t *clone, cudaGraph_t graph)
{
	return LOCKED(graph_enter(graph) ?: clone_for_program(clone, graph));
}

static cudaError_t destroy(cudaGraph_t graph)
{
	if (graph->is_child || graph->is_being_captured)
		return graph->is_child ? cudaErrorInvalidValue :
					 cudaErrorIllegalState;
	graph_free(graph);
	return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph)
{
	return LOCKED(graph_enter(graph) ?: destroy(graph));
}
