/* SPDX-License-Identifier: MIT */
/*
 * A graph runs as a list of steps, each in one of a few streams, its *branch*. Take
 * A -> B, A -> C, and both -> D. Then A, B and D get branch 0. C gets branch 1 and waits
 * for A, and D waits for C.
 */
#ifndef GRAPH_PLAN_H
#define GRAPH_PLAN_H

#include "runtime/cuda/graph/graph.h"
#include "runtime/cuda/stream.h"

/* For each branch, the last of its steps that has ended by some point, or 0. */
struct progress {
	uint32_t steps[MAX_BRANCHES];
};

struct step {
	cudaGraphNode_t node;
	unsigned int branch;
	/* The steps of other branches that it must wait for. */
	struct progress waits;
};

struct plan {
	/* They count from 1, and each comes after those that it depends on. */
	struct step *steps;
	uint32_t step_count;
	/* The last step of each branch. */
	struct progress ends;
	/* Likewise in order. They take no step, since a launch maps memory first. */
	cudaGraphNode_t *memory_nodes;
	size_t memory_count;
};

/* Children become part of it. If there is a cycle, it names a node that is held up. */
cudaError_t plan_make(struct plan *plan, cudaGraph_t graph,
		      cudaGraphNode_t *bad_node);
/* Whether or not that succeeded. */
void plan_free(struct plan *plan);

#endif
