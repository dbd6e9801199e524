// SPDX-License-Identifier: MIT
/*
 * A stream orders all its commands, so a node should go only behind its ancestors. A
 * vector clock, struct progress, tells in a few comparisons which branches end in one.
 */
#include "runtime/cuda/graph/plan.h"

#include <stdlib.h>
#include <sys/param.h>

struct planner {
	struct plan *plan;
	/* What each branch's last step has waited for, itself or through others. */
	struct progress seen[MAX_BRANCHES];
	cudaGraphNode_t bad_node;
};

/* A node of the graph that is being planned. */
struct visit {
	/* What has ended when it starts, and later when it ends. */
	struct progress progress;
	size_t unplanned_dependencies;
};

static void merge(struct progress *into, const struct progress *other)
{
	for (int b = 0; b < MAX_BRANCHES; b++)
		into->steps[b] = MAX(into->steps[b], other->steps[b]);
}

/*
 * The best branch ends in the node's latest ancestor, and the next best is new. In a
 * graph that is too wide for that, it takes the one that has been left longest.
 */
static unsigned int choose_branch(const struct progress *ends,
				  const struct progress *before)
{
	int best = -1, oldest = 0;

	for (int b = 0; b < MAX_BRANCHES; b++) {
		if (before->steps[b] == ends->steps[b] &&
		    (best < 0 || ends->steps[b] > ends->steps[best]))
			best = b;
		if (ends->steps[b] < ends->steps[oldest])
			oldest = b;
	}
	return best < 0 ? oldest : best;
}

static void add_step(struct planner *p, cudaGraphNode_t node,
		     struct progress *progress)
{
	struct plan *plan = p->plan;
	unsigned int branch = choose_branch(&plan->ends, progress);
	uint32_t number = ++plan->step_count;
	struct step *step = &plan->steps[number];
	struct progress *seen = &p->seen[branch];

	*step = (struct step){ node, branch };
	for (int b = 0; b < MAX_BRANCHES; b++)
		if (progress->steps[b] > seen->steps[b])
			step->waits.steps[b] = progress->steps[b];
	merge(seen, progress);
	seen->steps[branch] = number;
	plan->ends.steps[branch] = number;
	*progress = *seen;
}

static cudaError_t add_graph(struct planner *p, cudaGraph_t graph,
			     struct progress *progress);

/* These two move the progress from the start of what they add to its end. */
static cudaError_t add_node(struct planner *p, cudaGraphNode_t node,
			    struct progress *progress)
{
	if (node->work.type == cudaGraphNodeTypeGraph)
		return add_graph(p, node->work.child, progress);
	if (work_is_memory(&node->work))
		p->plan->memory_nodes[p->plan->memory_count++] = node;
	else if (node->work.type != cudaGraphNodeTypeEmpty)
		add_step(p, node, progress);
	return cudaSuccess;
}

/* Breadth first, so that independent nodes are neighbours even in a shared queue. */
static cudaError_t add_in_order(struct planner *p, const struct node_set *all,
				struct visit *visits, cudaGraphNode_t *ready,
				struct progress *progress)
{
	size_t count = 0;

	for (size_t n = 0; n < all->count; n++) {
		visits[n] = (struct visit){ *progress,
					    all->nodes[n]->dependencies.count };
		if (!visits[n].unplanned_dependencies)
			ready[count++] = all->nodes[n];
	}
	for (size_t n = 0; n < count; n++) {
		const struct node_set *next = &ready[n]->dependents;
		struct progress *end = &visits[ready[n]->index].progress;
		cudaError_t error = add_node(p, ready[n], end);

		if (error)
			return error;
		merge(progress, end);
		for (size_t k = 0; k < next->count; k++) {
			struct visit *v = &visits[next->nodes[k]->index];

			merge(&v->progress, end);
			if (!--v->unplanned_dependencies)
				/* NOLINTNEXTLINE(*ArrayBound): a node becomes ready only once. */
				ready[count++] = next->nodes[k];
		}
	}
	for (size_t n = 0; n < all->count && !p->bad_node; n++)
		if (visits[n].unplanned_dependencies)
			p->bad_node = all->nodes[n];
	return p->bad_node ? cudaErrorInvalidValue : cudaSuccess;
}

static cudaError_t add_graph(struct planner *p, cudaGraph_t graph,
			     struct progress *progress)
{
	size_t room = graph->nodes.count + 1;
	struct visit *visits = calloc(room, sizeof(*visits));
	cudaGraphNode_t *ready = calloc(room, sizeof(cudaGraphNode_t));
	cudaError_t error = cudaErrorMemoryAllocation;

	if (visits && ready)
		error = add_in_order(p, &graph->nodes, visits, ready, progress);
	free(visits);
	free(ready);
	return error;
}

static size_t count_nodes(cudaGraph_t graph)
{
	size_t count = graph->nodes.count;

	for (size_t n = 0; n < graph->nodes.count; n++)
		if (graph->nodes.nodes[n]->work.type == cudaGraphNodeTypeGraph)
			count += count_nodes(graph->nodes.nodes[n]->work.child);
	return count;
}

cudaError_t plan_make(struct plan *plan, cudaGraph_t graph,
		      cudaGraphNode_t *bad_node)
{
	size_t room = count_nodes(graph) + 1;
	struct progress progress = { 0 };
	struct planner p = { plan };
	cudaError_t error = cudaErrorMemoryAllocation;

	*plan = (struct plan){
		.steps = calloc(room, sizeof(*plan->steps)),
		.memory_nodes = calloc(room, sizeof(cudaGraphNode_t)),
	};
	if (plan->steps && plan->memory_nodes)
		error = add_graph(&p, graph, &progress);
	*bad_node = p.bad_node;
	return error;
}

void plan_free(struct plan *plan)
{
	free(plan->steps);
	free(plan->memory_nodes);
}
