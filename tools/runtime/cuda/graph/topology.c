// SPDX-License-Identifier: MIT
/* The calls that change a graph's edges, and list its parts. */
#include <sys/param.h>

#include "runtime/cuda/graph/graph.h"

/*
 * With no array, CUDA's lists give only their length. An array that is too long ends
 * in NULLs, and one that is too short gets the first entries.
 */
struct listing {
	cudaGraphNode_t *array;
	size_t room, length;
};

static void list(struct listing *l, cudaGraphNode_t node)
{
	if (l->array && l->length < l->room)
		l->array[l->length] = node;
	l->length++;
}

/* Returns the count for the program. */
static size_t finish(const struct listing *l)
{
	for (size_t n = l->length; l->array && n < l->room; n++)
		l->array[n] = NULL;
	return l->array ? MIN(l->length, l->room) : l->length;
}

static cudaError_t list_nodes(const struct node_set *set, bool only_roots,
			      cudaGraphNode_t *array, size_t *count)
{
	struct listing l = { array };

	if (!count)
		return cudaErrorInvalidValue;
	l.room = array ? *count : 0;
	for (size_t n = 0; n < set->count; n++)
		if (!only_roots || !set->nodes[n]->dependencies.count)
			list(&l, set->nodes[n]);
	*count = finish(&l);
	return cudaSuccess;
}

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t *nodes,
			      size_t *count)
{
	return LOCKED(graph_enter(graph) ?:
			      list_nodes(&graph->nodes, false, nodes, count));
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t *nodes,
				  size_t *count)
{
	return LOCKED(graph_enter(graph) ?:
			      list_nodes(&graph->nodes, true, nodes, count));
}

cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node,
					 cudaGraphNode_t *nodes, size_t *count)
{
	return LOCKED(
		node_enter(node) ?:
			list_nodes(&node->dependencies, false, nodes, count));
}

cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node,
					   cudaGraphNode_t *nodes,
					   size_t *count)
{
	return LOCKED(
		node_enter(node) ?:
			list_nodes(&node->dependents, false, nodes, count));
}

static cudaError_t list_edges(cudaGraph_t graph, cudaGraphNode_t *from,
			      cudaGraphNode_t *to, size_t *count)
{
	struct listing tails = { from }, heads = { to };

	if (!count || !from != !to)
		return cudaErrorInvalidValue;
	tails.room = from ? *count : 0;
	heads.room = tails.room;
	for (size_t n = 0; n < graph->nodes.count; n++) {
		cudaGraphNode_t node = graph->nodes.nodes[n];

		for (size_t k = 0; k < node->dependencies.count; k++) {
			list(&tails, node->dependencies.nodes[k]);
			list(&heads, node);
		}
	}
	finish(&tails);
	*count = finish(&heads);
	return cudaSuccess;
}

cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t *from,
			      cudaGraphNode_t *to, size_t *count)
{
	return LOCKED(graph_enter(graph) ?: list_edges(graph, from, to, count));
}

static cudaError_t enter_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
			       const cudaGraphNode_t *to, size_t count)
{
	return graph_enter(graph)			     ?:
		       graph_check_nodes(graph, from, count) ?:
		       graph_check_nodes(graph, to, count);
}

/* It adds all or none. A cycle is found when the graph is instantiated. */
static cudaError_t add_edges(const cudaGraphNode_t *from,
			     const cudaGraphNode_t *to, size_t count)
{
	for (size_t n = 0; n < count; n++) {
		cudaError_t error = graph_connect(from[n], to[n]);

		if (!error)
			continue;
		while (n--)
			graph_disconnect(from[n], to[n]);
		return error;
	}
	return cudaSuccess;
}

cudaError_t cudaGraphAddDependencies(cudaGraph_t graph,
				     const cudaGraphNode_t *from,
				     const cudaGraphNode_t *to, size_t count)
{
	return LOCKED(enter_edges(graph, from, to, count) ?:
			      add_edges(from, to, count));
}

static cudaError_t remove_edges(cudaGraph_t graph, const cudaGraphNode_t *from,
				const cudaGraphNode_t *to, size_t count)
{
	if (count && graph->has_memory_nodes)
		return cudaErrorNotSupported;
	for (size_t n = 0; n < count; n++)
		if (!node_set_has(&to[n]->dependencies, from[n]))
			return cudaErrorInvalidValue;
	/* An edge may be listed twice. */
	for (size_t n = 0; n < count; n++)
		if (node_set_has(&to[n]->dependencies, from[n]))
			graph_disconnect(from[n], to[n]);
	return cudaSuccess;
}

cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph,
					const cudaGraphNode_t *from,
					const cudaGraphNode_t *to, size_t count)
{
	return LOCKED(enter_edges(graph, from, to, count) ?:
			      remove_edges(graph, from, to, count));
}

static cudaError_t destroy_node(cudaGraphNode_t node)
{
	if (node->graph->has_memory_nodes)
		return cudaErrorNotSupported;
	if (node->graph->is_being_captured)
		return cudaErrorIllegalState;
	graph_remove(node);
	return cudaSuccess;
}

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node)
{
	return LOCKED(node_enter(node) ?: destroy_node(node));
}

static cudaError_t find_in_clone(cudaGraphNode_t *node,
				 cudaGraphNode_t original, cudaGraph_t clone)
{
	cudaGraphNode_t copy = graph_find_copy(clone, original);

	if (!node || !copy)
		return cudaErrorInvalidValue;
	*node = copy;
	return cudaSuccess;
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t *node,
				     cudaGraphNode_t original,
				     cudaGraph_t clone)
{
	return LOCKED(node_enter(original)	 ?:
			      graph_enter(clone) ?:
			      find_in_clone(node, original, clone));
}
