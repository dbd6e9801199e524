/* SPDX-License-Identifier: MIT */
/*
 * Graphs, as a program builds them. The other files here are:
 *
 *	work.c		what a node does
 *	nodes.c		the calls that add nodes, and get and set their parameters
 *	topology.c	the calls about edges, and the lists of nodes
 *	capture.c	building a graph from a stream's calls
 *	plan.c		dividing the nodes among streams
 *	exec.c		instantiating and launching
 *	update.c	changing what has been instantiated
 *	memory.c	the memory of allocation nodes
 */
#ifndef GRAPH_H
#define GRAPH_H

#include "runtime/cuda/graph/work.h"

/* In the order in which they were added. All zeros is the empty set. */
struct node_set {
	cudaGraphNode_t *nodes;
	size_t count, room;
};

struct CUgraphNode_st {
	cudaGraph_t graph;
	/* In its graph's nodes. */
	size_t index;
	/* The second is that of the node that it is a clone of, or else its own. */
	uint64_t id, origin_id;
	struct work work;
	struct node_set dependencies, dependents;
	/* In an executable graph, or in a capture of its launch. */
	bool is_disabled;
	/* For graph_mark_ancestors(). */
	uint64_t mark;
	cudaGraphNode_t next_to_visit;
};

struct CUgraph_st {
	LIST_ENTRY(CUgraph_st) link;
	CUcontext context;
	uint64_t id;
	struct node_set nodes;
	/* It and its nodes are handles. An executable graph's copy is not. */
	bool is_public;
	/* A node or a capture owns it, so the program may not destroy it. */
	bool is_child, is_being_captured;
	/* Their order decides which share an address, so nothing may be removed. */
	bool has_memory_nodes;
};

bool node_set_has(const struct node_set *set, cudaGraphNode_t node);
/* Adds those that it lacks. */
cudaError_t node_set_merge(struct node_set *set, const cudaGraphNode_t *nodes,
			   size_t count);
void node_set_clear(struct node_set *set);

/* These check a handle, and have the call work in its context. */
cudaError_t graph_enter(cudaGraph_t graph);
cudaError_t node_enter(cudaGraphNode_t node);
/* This only checks. */
cudaError_t graph_check(cudaGraph_t graph);
cudaError_t graph_check_nodes(cudaGraph_t graph, const cudaGraphNode_t *nodes,
			      size_t count);

cudaError_t graph_create(bool is_public, cudaGraph_t *result);
cudaError_t graph_clone(cudaGraph_t graph, bool is_public, cudaGraph_t *result);
void graph_free(cudaGraph_t graph);
/* Frees those of the current context. */
void graphs_clear(void);

/* Checks and copies the work. The dependencies are of the graph. */
cudaError_t graph_add(cudaGraph_t graph, const cudaGraphNode_t *dependencies,
		      size_t count, const struct work *work,
		      cudaGraphNode_t *result);
void graph_remove(cudaGraphNode_t node);
/* Fails if there is that edge already. */
cudaError_t graph_connect(cudaGraphNode_t from, cudaGraphNode_t to);
void graph_disconnect(cudaGraphNode_t from, cudaGraphNode_t to);
/* The graph's copy of a node, or NULL. Its children are searched too. */
cudaGraphNode_t graph_find_copy(cudaGraph_t graph, cudaGraphNode_t original);
/* Gives these nodes, and all that they depend on, a new mark, which it returns. */
uint64_t graph_mark_ancestors(const cudaGraphNode_t *nodes, size_t count);

#endif
