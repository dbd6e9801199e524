/* SPDX-License-Identifier: MIT */
/*
 * The memory of allocation nodes. A node gets a *range* of addresses when it is added,
 * since other nodes need the pointer. Memory, a *backing*, is mapped there only for a
 * launch, so graphs that run one after another share it.
 */
#ifndef GRAPH_MEMORY_H
#define GRAPH_MEMORY_H

#include "runtime/cuda/graph/plan.h"

/* These two are graph_add() for the two types of node. */
cudaError_t graph_add_allocation(cudaGraph_t graph,
				 const cudaGraphNode_t *dependencies,
				 size_t count, size_t bytes,
				 cudaGraphNode_t *node, void **pointer);
cudaError_t graph_add_free(cudaGraph_t graph,
			   const cudaGraphNode_t *dependencies, size_t count,
			   void *pointer, cudaGraphNode_t *node);

void graph_range_get(struct graph_range *range);
void graph_range_put(struct graph_range *range);
void *graph_range_start(const struct graph_range *range);
/* Frees what a launch has left allocated, as memory_pools_free() does. */
cudaError_t graph_range_free(struct graph_range *range, cudaStream_t stream);

/* A launch would neither allocate what is allocated, nor free what is not. */
cudaError_t graph_memory_check(const struct plan *plan, bool frees_first);
/* Before a launch's steps. The stream waits for the memory's earlier users. */
cudaError_t graph_memory_map(const struct plan *plan, cudaStream_t stream);
/* After them, and also if that failed. */
void graph_memory_release(const struct plan *plan, cudaStream_t stream,
			  bool was_launched);
/* Releases the current context's idle backings. */
void graph_memory_trim(void);
/* Frees the current context's, once its graphs have gone. */
void graph_memory_clear(void);

#endif
