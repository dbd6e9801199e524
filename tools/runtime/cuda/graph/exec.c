// SPDX-License-Identifier: MIT
#include "runtime/cuda/graph/exec.h"

#include <search.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime/cuda/graph/capture.h"
#include "runtime/cuda/graph/memory.h"

/* The same ones, as a tree to check handles and as a list. */
static void *exec_handles;
static LIST_HEAD(, CUgraphExec_st) execs;

cudaError_t exec_enter(cudaGraphExec_t exec)
{
	if (!tfind(exec, &exec_handles, compare_handles))
		return cudaErrorInvalidValue;
	context = exec->graph->context;
	return cudaSuccess;
}

cudaError_t exec_find_node(cudaGraphExec_t exec, cudaGraphNode_t *node)
{
	if (node_enter(*node) || exec_enter(exec))
		return cudaErrorInvalidValue;
	*node = graph_find_copy(exec->graph, *node);
	return *node ? cudaSuccess : cudaErrorInvalidValue;
}

bool exec_would_share_memory(cudaGraph_t graph, cudaGraphExec_t except)
{
	cudaGraphExec_t exec;

	if (!graph->has_memory_nodes)
		return false;
	LIST_FOREACH(exec, &execs, link)
		if (exec != except && exec->source_id == graph->id &&
		    exec->graph->has_memory_nodes)
			return true;
	return false;
}

/* Its launches go on, since their commands have all that they need. */
static void free_exec(cudaGraphExec_t exec)
{
	tdelete(exec, &exec_handles, compare_handles);
	LIST_REMOVE(exec, link);
	command_put(exec->last);
	plan_free(&exec->plan);
	if (exec->graph)
		graph_free(exec->graph);
	free(exec);
}

void execs_clear(void)
{
	for (cudaGraphExec_t e = LIST_FIRST(&execs), next; e; e = next) {
		next = LIST_NEXT(e, link);
		if (e->graph->context == context)
			free_exec(e);
	}
}

/* The copy's nodes are no handles, so the program's own is looked for. */
static cudaGraphNode_t find_cycle(cudaGraph_t graph)
{
	cudaGraphNode_t node;
	struct plan plan;

	plan_make(&plan, graph, &node);
	plan_free(&plan);
	return node;
}

static cudaError_t instantiate(cudaGraphExec_t *result, cudaGraph_t graph,
			       unsigned long long flags,
			       cudaGraphNode_t *bad_node)
{
	cudaGraphExec_t exec;
	cudaError_t error;

	if (!result || flags & ~cudaGraphInstantiateFlagAutoFreeOnLaunch)
		return cudaErrorInvalidValue;
	if (exec_would_share_memory(graph, NULL))
		return cudaErrorNotSupported;
	exec = calloc(1, sizeof(*exec));
	if (!exec || !tsearch(exec, &exec_handles, compare_handles)) {
		free(exec);
		return cudaErrorMemoryAllocation;
	}
	LIST_INSERT_HEAD(&execs, exec, link);
	exec->source_id = graph->id;
	exec->frees_on_launch = flags;
	error = graph_clone(graph, false, &exec->graph) ?:
			plan_make(&exec->plan, exec->graph, bad_node);
	if (*bad_node)
		*bad_node = find_cycle(graph);
	if (error)
		free_exec(exec);
	else
		*result = exec;
	return error;
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *exec, cudaGraph_t graph,
				 cudaGraphNode_t *bad_node, char *log,
				 size_t log_bytes)
{
	cudaGraphNode_t node = NULL;
	cudaError_t error = LOCKED(graph_enter(graph) ?:
					   instantiate(exec, graph, 0, &node));

	if (bad_node)
		*bad_node = node;
	if (log)
		snprintf(log, log_bytes, "%s",
			 node  ? "the dependencies form a cycle" :
			 error ? cudaGetErrorString(error) :
				 "");
	return error;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t *exec,
					  cudaGraph_t graph,
					  unsigned long long flags)
{
	cudaGraphNode_t node = NULL;

	return LOCKED(graph_enter(graph) ?:
			      instantiate(exec, graph, flags, &node));
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t exec)
{
	cudaError_t error = cuda_enter() ?: exec_enter(exec);

	if (!error)
		free_exec(exec);
	return cuda_leave(error);
}

/* A launch, while its commands are being added. */
struct run {
	const struct plan *plan;
	cudaStream_t branches[MAX_BRANCHES];
	unsigned int branch_count;
	/* The last command of each step; the first is the launch's start. */
	struct command **ends;
};

static cudaError_t find_branches(struct run *r, cudaStream_t stream)
{
	cudaError_t error = cudaSuccess;
	unsigned int b;

	r->branches[0] = stream;
	for (b = 1; b < MAX_BRANCHES && r->plan->ends.steps[b] && !error; b++)
		error = stream_branch(stream, b, &r->branches[b]);
	r->branch_count = b;
	return error;
}

static cudaError_t run_step(struct run *r, const struct step *step,
			    bool is_first_of_branch)
{
	cudaStream_t stream = r->branches[step->branch];
	struct command *needs[MAX_BRANCHES];
	cudaError_t error = cudaSuccess;
	size_t count = 0;

	for (unsigned int b = 0; b < r->branch_count; b++)
		if (step->waits.steps[b])
			needs[count++] = r->ends[step->waits.steps[b]];
	/* Any other step comes after the start already. */
	if (!count && is_first_of_branch)
		needs[count++] = r->ends[0];
	if (count)
		error = stream_follow(stream, needs, count);
	if (error || step->node->is_disabled)
		return error;
	return work_run(&step->node->work, stream);
}

/* Also after an error, so that a wait for the stream covers all that was added. */
static cudaError_t join(struct run *r)
{
	struct command *needs[MAX_BRANCHES];

	if (r->branch_count == 1)
		return cudaSuccess;
	for (unsigned int b = 1; b < r->branch_count; b++)
		needs[b - 1] = r->branches[b]->last;
	return stream_follow(r->branches[0], needs, r->branch_count - 1);
}

static cudaError_t run_steps(struct run *r)
{
	const struct plan *plan = r->plan;
	cudaError_t error = cudaSuccess, join_error;
	unsigned int branches_in_use = 1;

	r->ends = calloc(plan->step_count + 1, sizeof(struct command *));
	if (!r->ends)
		return cudaErrorMemoryAllocation;
	r->ends[0] = command_get(r->branches[0]->last);
	for (uint32_t n = 1; n <= plan->step_count && !error; n++) {
		const struct step *step = &plan->steps[n];
		bool is_first = step->branch == branches_in_use;

		branches_in_use += is_first;
		error = run_step(r, step, is_first);
		r->ends[n] = command_get(r->branches[step->branch]->last);
	}
	join_error = join(r);
	for (uint32_t n = 0; n <= plan->step_count; n++)
		command_put(r->ends[n]);
	free(r->ends);
	return error ?: join_error;
}

static cudaError_t enter_stream(cudaGraphExec_t exec, cudaStream_t *stream)
{
	cudaError_t error = stream_enter(stream);

	if (!error && context != exec->graph->context)
		error = cudaErrorInvalidResourceHandle;
	return error;
}

static cudaError_t launch(cudaGraphExec_t exec, cudaStream_t stream)
{
	const struct work as_child = { cudaGraphNodeTypeGraph,
				       .child = exec->graph };
	const struct plan *plan = &exec->plan;
	struct run r = { plan };
	cudaError_t error;

	if (is_capturing(&stream))
		return capture_add(stream, &as_child);
	error = enter_stream(exec, &stream) ?: find_branches(&r, stream);
	error = error ?: stream_follow(stream, &exec->last, 1);
	error = error ?: graph_memory_check(plan, exec->frees_on_launch);
	if (error)
		return error;
	error = graph_memory_map(plan, stream) ?: run_steps(&r);
	graph_memory_release(plan, stream, !error);
	command_put(exec->last);
	exec->last = command_get(stream->last);
	return error;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t exec, cudaStream_t stream)
{
	return LOCKED(exec_enter(exec) ?: launch(exec, stream));
}

/* What a first launch would have to make: queues, and mappings. */
static cudaError_t upload(cudaGraphExec_t exec, cudaStream_t stream)
{
	struct run r = { &exec->plan };
	cudaError_t error = enter_stream(exec, &stream) ?:
				    find_branches(&r, stream);

	if (error)
		return error;
	error = graph_memory_map(&exec->plan, stream);
	graph_memory_release(&exec->plan, stream, false);
	return error;
}

cudaError_t cudaGraphUpload(cudaGraphExec_t exec, cudaStream_t stream)
{
	return LOCKED(exec_enter(exec) ?: upload(exec, stream));
}
