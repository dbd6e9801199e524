// SPDX-License-Identifier: MIT
/* Writes a graph for Graphviz. */
#include <inttypes.h>
#include <stdio.h>

#include "runtime/cuda/graph/memory.h"

#define DETAILS(kind) cudaGraphDebugDotFlags##kind##NodeParams

static const struct {
	const char *name;
	/* The flag that asks for its parameters, if not only Verbose. */
	unsigned int flag;
} types[cudaGraphNodeTypeCount] = {
	[cudaGraphNodeTypeKernel] = { "kernel", DETAILS(Kernel) },
	[cudaGraphNodeTypeMemcpy] = { "memcpy", DETAILS(Memcpy) },
	[cudaGraphNodeTypeMemset] = { "memset", DETAILS(Memset) },
	[cudaGraphNodeTypeHost] = { "host", DETAILS(Host) },
	[cudaGraphNodeTypeGraph] = { "child" },
	[cudaGraphNodeTypeEmpty] = { "empty" },
	[cudaGraphNodeTypeWaitEvent] = { "wait", DETAILS(Event) },
	[cudaGraphNodeTypeEventRecord] = { "record", DETAILS(Event) },
	[cudaGraphNodeTypeMemAlloc] = { "allocate" },
	[cudaGraphNodeTypeMemFree] = { "free" },
};

static void print_parameters(FILE *out, const struct work *w)
{
	const struct launch_shape *s = &w->kernel.shape;

	if (w->type == cudaGraphNodeTypeKernel)
		fprintf(out, "\\n<<<(%u, %u, %u), (%u, %u, %u), %zu>>>",
			s->grid.x, s->grid.y, s->grid.z, s->block.x, s->block.y,
			s->block.z, s->shared_bytes);
	else if (w->type == cudaGraphNodeTypeMemcpy)
		fprintf(out, "\\n%zu x %zu x %zu from %p to %p",
			w->copy.extent.width, w->copy.extent.height,
			w->copy.extent.depth,
			w->copy.srcPtr.ptr ?: w->copy.srcArray,
			w->copy.dstPtr.ptr ?: w->copy.dstArray);
	else if (w->type == cudaGraphNodeTypeMemset)
		fprintf(out, "\\n%zu x %zu of %#x at %p", w->fill.width,
			w->fill.height, w->fill.value, w->fill.dst);
	else if (w->type == cudaGraphNodeTypeHost)
		fprintf(out, "\\n%p(%p)", w->host.fn, w->host.userData);
	else if (types[w->type].flag == DETAILS(Event))
		fprintf(out, "\\n%p", w->event);
	else if (work_is_memory(w))
		fprintf(out, "\\n%p", graph_range_start(w->memory.range));
}

static void print_node(FILE *out, cudaGraphNode_t node, unsigned int flags)
{
	const struct work *w = &node->work;
	bool is_verbose = flags & cudaGraphDebugDotFlagsVerbose;

	fprintf(out, "n%" PRIu64 " [label=\"%s", node->id, types[w->type].name);
	if (w->type == cudaGraphNodeTypeKernel) {
		if (!function_check(w->kernel.function))
			fprintf(out, " %s",
				gpu_kernel_name(w->kernel.function->kernel));
		if (w->kernel.shape.is_cooperative &&
		    (is_verbose ||
		     flags & cudaGraphDebugDotFlagsKernelNodeAttributes))
			fputs("\\ncooperative", out);
	}
	if (w->type == cudaGraphNodeTypeGraph)
		fprintf(out, " graph %" PRIu64, w->child->id);
	if (is_verbose || flags & types[w->type].flag)
		print_parameters(out, w);
	if (is_verbose || flags & cudaGraphDebugDotFlagsHandles)
		fprintf(out, "\\nnode %p", node);
	fputs("\"];\n", out);
}

static void print_graph(FILE *out, cudaGraph_t graph, unsigned int flags)
{
	fprintf(out,
		"subgraph cluster%" PRIu64 " {\nlabel=\"graph %" PRIu64 "\";\n",
		graph->id, graph->id);
	for (size_t n = 0; n < graph->nodes.count; n++) {
		cudaGraphNode_t node = graph->nodes.nodes[n];

		print_node(out, node, flags);
		for (size_t k = 0; k < node->dependencies.count; k++)
			fprintf(out, "n%" PRIu64 " -> n%" PRIu64 ";\n",
				node->dependencies.nodes[k]->id, node->id);
		if (node->work.type == cudaGraphNodeTypeGraph)
			print_graph(out, node->work.child, flags);
	}
	fputs("}\n", out);
}

static cudaError_t write_file(cudaGraph_t graph, const char *path,
			      unsigned int flags)
{
	FILE *out = path ? fopen(path, "we") : NULL;
	bool has_failed;

	if (!out)
		return path ? cudaErrorOperatingSystem : cudaErrorInvalidValue;
	fputs("digraph {\n", out);
	print_graph(out, graph, flags);
	fputs("}\n", out);
	has_failed = ferror(out);
	return fclose(out) || has_failed ? cudaErrorOperatingSystem :
					   cudaSuccess;
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char *path,
				   unsigned int flags)
{
	return LOCKED(graph_enter(graph) ?: write_file(graph, path, flags));
}
