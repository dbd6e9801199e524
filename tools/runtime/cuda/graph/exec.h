/* SPDX-License-Identifier: MIT */
/*
 * Executable graphs. A launch adds the nodes' commands to streams, just as the calls
 * that they stand for would, so the device orders them as it does any others.
 */
#ifndef GRAPH_EXEC_H
#define GRAPH_EXEC_H

#include "runtime/cuda/graph/plan.h"

struct CUgraphExec_st {
	LIST_ENTRY(CUgraphExec_st) link;
	/* Its own copy, whose nodes' work may change but not their edges. */
	cudaGraph_t graph;
	/* The graph that it was last made or updated from. */
	uint64_t source_id;
	struct plan plan;
	/* A launch first frees what the one before has left allocated. */
	bool frees_on_launch;
	/* The end of the latest launch, which the next waits for. */
	struct command *last;
};

/* Checks a handle, and has the call work in its context. */
cudaError_t exec_enter(cudaGraphExec_t exec);
/* Likewise, and replaces a node of the graph that it was made from by its copy. */
cudaError_t exec_find_node(cudaGraphExec_t exec, cudaGraphNode_t *node);
/* A graph with memory nodes has fixed addresses, and so only one instance. */
bool exec_would_share_memory(cudaGraph_t graph, cudaGraphExec_t except);
/* Frees those of the current context. */
void execs_clear(void);

#endif
