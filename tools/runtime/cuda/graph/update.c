// SPDX-License-Identifier: MIT
/*
 * Changing an executable graph. Nodes are paired by the order in which they were added.
 * Launches that have been made are not affected.
 */
#include "runtime/cuda/graph/exec.h"

struct difference {
	enum cudaGraphExecUpdateResult result;
	/* Of the program's graph, or NULL. */
	cudaGraphNode_t node;
};

static bool have_same_dependencies(cudaGraphNode_t old, cudaGraphNode_t new)
{
	const struct node_set *wanted = &new->dependencies;

	if (old->dependencies.count != wanted->count)
		return false;
	for (size_t n = 0; n < wanted->count; n++)
		if (!node_set_has(
			    &old->dependencies,
			    old->graph->nodes.nodes[wanted->nodes[n]->index]))
			return false;
	return true;
}

static enum cudaGraphExecUpdateResult compare_nodes(cudaGraphNode_t old,
						    cudaGraphNode_t new)
{
	if (!have_same_dependencies(old, new))
		return cudaGraphExecUpdateErrorTopologyChanged;
	if (old->work.type != new->work.type)
		return cudaGraphExecUpdateErrorNodeTypeChanged;
	if (old->work.type == cudaGraphNodeTypeKernel &&
	    old->work.kernel.shape.is_cooperative !=
		    new->work.kernel.shape.is_cooperative)
		return cudaGraphExecUpdateErrorAttributesChanged;
	return cudaGraphExecUpdateSuccess;
}

static struct difference compare(cudaGraph_t old, cudaGraph_t new)
{
	struct difference d = { cudaGraphExecUpdateSuccess };

	if (old->nodes.count != new->nodes.count)
		d.result = cudaGraphExecUpdateErrorTopologyChanged;
	for (size_t n = 0; n < old->nodes.count && !d.result; n++) {
		cudaGraphNode_t a = old->nodes.nodes[n],
				b = new->nodes.nodes[n];

		d = (struct difference){ compare_nodes(a, b), b };
		if (!d.result && a->work.type == cudaGraphNodeTypeGraph)
			d = compare(a->work.child, b->work.child);
	}
	d.node = d.result ? d.node : NULL;
	return d;
}

/* The plan points to the nodes, so those stay. */
static void swap_work(cudaGraph_t one, cudaGraph_t other)
{
	for (size_t n = 0; n < one->nodes.count; n++) {
		struct work *a = &one->nodes.nodes[n]->work;
		struct work *b = &other->nodes.nodes[n]->work, was = *a;

		if (a->type == cudaGraphNodeTypeGraph) {
			swap_work(a->child, b->child);
		} else {
			*a = *b;
			*b = was;
		}
	}
}

/* It goes through a clone, so that a failure changes nothing. */
static cudaError_t take_work(cudaGraph_t old, cudaGraph_t new)
{
	cudaGraph_t clone;
	cudaError_t error = graph_clone(new, false, &clone);

	if (error)
		return error;
	swap_work(old, clone);
	graph_free(clone);
	return cudaSuccess;
}

static cudaError_t update(cudaGraphExec_t exec, cudaGraph_t graph,
			  struct difference *d)
{
	*d = compare(exec->graph, graph);
	if (!d->result &&
	    (graph->context != context || exec_would_share_memory(graph, exec)))
		d->result = cudaGraphExecUpdateErrorNotSupported;
	if (!d->result && take_work(exec->graph, graph))
		d->result = cudaGraphExecUpdateError;
	if (d->result)
		return cudaErrorGraphExecUpdateFailure;
	exec->source_id = graph->id;
	return cudaSuccess;
}

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t exec, cudaGraph_t graph,
				cudaGraphNode_t *bad_node,
				enum cudaGraphExecUpdateResult *result)
{
	struct difference d = { cudaGraphExecUpdateError };
	cudaError_t error = LOCKED(graph_check(graph)	    ?:
					   exec_enter(exec) ?:
					   update(exec, graph, &d));

	if (bad_node)
		*bad_node = d.node;
	if (result)
		*result = d.result;
	return error;
}

static cudaError_t update_child(const struct work *work, cudaGraph_t child)
{
	if (work->type != cudaGraphNodeTypeGraph || graph_check(child) ||
	    compare(work->child, child).result)
		return cudaErrorInvalidValue;
	return take_work(work->child, child);
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t exec,
						 cudaGraphNode_t node,
						 cudaGraph_t child)
{
	return LOCKED(exec_find_node(exec, &node) ?:
			      update_child(&node->work, child));
}

/* Begins a call about a node of a type that CUDA can disable. */
static cudaError_t enter_switchable(cudaGraphExec_t exec, cudaGraphNode_t *node)
{
	cudaError_t error = cuda_enter() ?: exec_find_node(exec, node);

	if (!error && (*node)->work.type != cudaGraphNodeTypeKernel &&
	    (*node)->work.type != cudaGraphNodeTypeMemcpy &&
	    (*node)->work.type != cudaGraphNodeTypeMemset)
		error = cudaErrorInvalidValue;
	return error;
}

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
				    unsigned int is_enabled)
{
	cudaError_t error = enter_switchable(exec, &node);

	if (!error)
		node->is_disabled = !is_enabled;
	return cuda_leave(error);
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t exec, cudaGraphNode_t node,
				    unsigned int *is_enabled)
{
	cudaError_t error = enter_switchable(exec, &node);

	if (!error && is_enabled)
		*is_enabled = !node->is_disabled;
	return cuda_leave(is_enabled ? error : cudaErrorInvalidValue);
}
