/* SPDX-License-Identifier: MIT */
/* What a graph's node does. */
#ifndef GRAPH_WORK_H
#define GRAPH_WORK_H

#include "runtime/cuda/copy.h"
#include "runtime/cuda/launch.h"

struct kernel_work {
	CUfunction function;
	/* Its stream is disregarded. */
	struct launch_shape shape;
	/* A node's point into its packed arguments. Other work has one of the two. */
	void **arguments;
	void *packed;
	size_t packed_bytes;
};

struct memory_work {
	struct graph_range *range;
	/* What an allocation asked for. */
	size_t bytes;
};

/* A node's owns what it points to, but for an event. Any other only borrows it. */
struct work {
	enum cudaGraphNodeType type;
	union {
		struct kernel_work kernel;
		struct cudaMemcpy3DParms copy;
		struct cudaMemsetParams fill;
		struct cudaHostNodeParams host;
		cudaGraph_t child;
		cudaEvent_t event;
		struct memory_work memory;
	};
};

/* For work that a program has described. */
cudaError_t work_check(const struct work *work);
/* The copy owns what it points to. Only a public one has handles for its children. */
cudaError_t work_copy(struct work *to, const struct work *from, bool is_public);
void work_release(struct work *work);
/* Not for children or memory, which the launch of the whole graph sees to. */
cudaError_t work_run(const struct work *work, cudaStream_t stream);
/* For a copy that is not a fill. */
struct work work_of_copy(struct copy copy);

static inline bool work_is_memory(const struct work *work)
{
	return work->type == cudaGraphNodeTypeMemAlloc ||
	       work->type == cudaGraphNodeTypeMemFree;
}

#endif
