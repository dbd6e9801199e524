// SPDX-License-Identifier: MIT
/*
 * The calls for each type of node. Most types have one that adds a node, one that
 * changes it, and one that changes an executable graph's copy of it. Those differ only
 * in where the work goes, which a struct target says.
 */
#include "runtime/cuda/graph/exec.h"
#include "runtime/cuda/graph/memory.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/registry.h"

struct target {
	enum {
		NEW_NODE,
		OLD_NODE,
		EXEC_NODE
	} kind;
	cudaGraphExec_t exec;
	cudaGraphNode_t node;
	/* For a new one. */
	cudaGraphNode_t *result;
	cudaGraph_t graph;
	const cudaGraphNode_t *dependencies;
	size_t count;
};

/* These make one from the parameters of the call that they are in. */
#define NEW                                                                \
	((struct target){ NEW_NODE, NULL, NULL, node, graph, dependencies, \
			  count })
#define OLD ((struct target){ OLD_NODE, NULL, node })
#define EXEC ((struct target){ EXEC_NODE, exec, node })

static cudaError_t enter(struct target *t)
{
	cudaError_t error = cuda_enter();

	if (error)
		return error;
	if (t->kind == EXEC_NODE)
		return exec_find_node(t->exec, &t->node);
	if (t->kind == OLD_NODE)
		return node_enter(t->node);
	if (!t->result)
		return cudaErrorInvalidValue;
	return graph_enter(t->graph) ?:
		       graph_check_nodes(t->graph, t->dependencies, t->count);
}

static cudaError_t store(const struct target *t, const struct work *work)
{
	struct work copy;
	cudaError_t error;

	if (!t->node)
		return graph_add(t->graph, t->dependencies, t->count, work,
				 t->result);
	if (work->type != t->node->work.type)
		return cudaErrorInvalidValue;
	/* The new work may borrow from the old. */
	error = work_check(work) ?: work_copy(&copy, work, false);
	if (error)
		return error;
	work_release(&t->node->work);
	t->node->work = copy;
	return cudaSuccess;
}

static cudaError_t put(struct target t, struct work work)
{
	return cuda_leave(enter(&t) ?: store(&t, &work));
}

/* Begins a call that reads a node's work into a result. */
static cudaError_t enter_to_get(cudaGraphNode_t node,
				enum cudaGraphNodeType type, const void *result)
{
	cudaError_t error = cuda_enter() ?: node_enter(node);

	if (!error && (!result || node->work.type != type))
		error = cudaErrorInvalidValue;
	return error;
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node,
				 enum cudaGraphNodeType *type)
{
	cudaError_t error = cuda_enter() ?: node_enter(node);

	if (!error && type)
		*type = node->work.type;
	return cuda_leave(type ? error : cudaErrorInvalidValue);
}

cudaError_t cudaGraphAddEmptyNode(TYCHO_NEW_NODE)
{
	return put(NEW, (struct work){ cudaGraphNodeTypeEmpty });
}

/* Kernels */

static cudaError_t store_kernel(const struct target *t,
				const struct cudaKernelNodeParams *p)
{
	struct work work = { cudaGraphNodeTypeKernel };
	struct kernel_work *k = &work.kernel;

	if (!p || (t->node && t->node->work.type != work.type))
		return cudaErrorInvalidValue;
	k->shape = (struct launch_shape){
		p->gridDim, p->blockDim, p->sharedMemBytes,
		.is_cooperative = t->node &&
				  t->node->work.kernel.shape.is_cooperative,
		.host_function = p->func
	};
	k->arguments = p->kernelParams;
	return launch_read_extra(p->extra, k->arguments, &k->packed, &k->packed_bytes) ?:
		       registry_function(p->func, &k->function) ?:
								  store(t, &work);
}

static cudaError_t put_kernel(struct target t,
			      const struct cudaKernelNodeParams *params)
{
	return cuda_leave(enter(&t) ?: store_kernel(&t, params));
}

cudaError_t cudaGraphAddKernelNode(TYCHO_NEW_NODE,
				   const struct cudaKernelNodeParams *params)
{
	return put_kernel(NEW, params);
}

cudaError_t
cudaGraphKernelNodeSetParams(cudaGraphNode_t node,
			     const struct cudaKernelNodeParams *params)
{
	return put_kernel(OLD, params);
}

cudaError_t
cudaGraphExecKernelNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
				 const struct cudaKernelNodeParams *params)
{
	return put_kernel(EXEC, params);
}

static cudaError_t get_kernel(const struct kernel_work *k,
			      struct cudaKernelNodeParams *params)
{
	/* It was captured from the driver API. */
	if (!k->shape.host_function)
		return cudaErrorInvalidDeviceFunction;
	*params = (struct cudaKernelNodeParams){ (void *)k->shape.host_function,
						 k->shape.grid, k->shape.block,
						 k->shape.shared_bytes,
						 k->arguments };
	return cudaSuccess;
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node,
					 struct cudaKernelNodeParams *params)
{
	return cuda_leave(enter_to_get(node, cudaGraphNodeTypeKernel, params) ?:
				  get_kernel(&node->work.kernel, params));
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node,
					    cudaKernelNodeAttrID attribute,
					    cudaKernelNodeAttrValue *value)
{
	cudaError_t error = enter_to_get(node, cudaGraphNodeTypeKernel, value);

	if (!error && attribute != cudaKernelNodeAttributeCooperative)
		error = cudaErrorInvalidValue;
	if (!error)
		value->cooperative = node->work.kernel.shape.is_cooperative;
	return cuda_leave(error);
}

static cudaError_t set_cooperative(struct kernel_work *k, bool is_cooperative)
{
	struct launch_shape shape = k->shape;
	cudaError_t error;

	shape.is_cooperative = is_cooperative;
	error = function_check(k->function) ?:
					      launch_check(k->function, &shape);
	if (!error)
		k->shape = shape;
	return error;
}

cudaError_t
cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node,
				cudaKernelNodeAttrID attribute,
				const cudaKernelNodeAttrValue *value)
{
	if (attribute != cudaKernelNodeAttributeCooperative)
		return cuda_result(cudaErrorInvalidValue);
	return cuda_leave(enter_to_get(node, cudaGraphNodeTypeKernel, value) ?:
				  set_cooperative(&node->work.kernel,
						  value->cooperative));
}

/* Copies */

static cudaError_t put_copy(struct target t,
			    const struct cudaMemcpy3DParms *params)
{
	if (!params)
		return cuda_result(cudaErrorInvalidValue);
	return put(t,
		   (struct work){ cudaGraphNodeTypeMemcpy, .copy = *params });
}

static cudaError_t put_row(struct target t, void *to, const void *from,
			   size_t bytes, enum cudaMemcpyKind kind)
{
	const struct copy c = {
		{ to, bytes }, { (char *)from, bytes }, { bytes, 1, 1 }, kind
	};

	return put(t, work_of_copy(c));
}

static cudaError_t put_symbol(struct target t, const void *symbol,
			      size_t offset, const void *other, size_t bytes,
			      bool to_symbol, enum cudaMemcpyKind kind)
{
	struct copy c = { 0 };
	cudaError_t error = enter(&t) ?:
				    copy_describe_symbol(symbol, offset,
							 (void *)other, bytes,
							 to_symbol, kind, &c);
	const struct work work = work_of_copy(c);

	return cuda_leave(error ?: store(&t, &work));
}

cudaError_t cudaGraphAddMemcpyNode(TYCHO_NEW_NODE,
				   const struct cudaMemcpy3DParms *params)
{
	return put_copy(NEW, params);
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node,
					 const struct cudaMemcpy3DParms *params)
{
	return put_copy(OLD, params);
}

cudaError_t
cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
				 const struct cudaMemcpy3DParms *params)
{
	return put_copy(EXEC, params);
}

cudaError_t cudaGraphAddMemcpyNode1D(TYCHO_NEW_NODE, void *to, const void *from,
				     size_t bytes, enum cudaMemcpyKind kind)
{
	return put_row(NEW, to, from, bytes, kind);
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void *to,
					   const void *from, size_t bytes,
					   enum cudaMemcpyKind kind)
{
	return put_row(OLD, to, from, bytes, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t exec,
					       cudaGraphNode_t node, void *to,
					       const void *from, size_t bytes,
					       enum cudaMemcpyKind kind)
{
	return put_row(EXEC, to, from, bytes, kind);
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(TYCHO_NEW_NODE, const void *symbol,
					   const void *from, size_t bytes,
					   size_t offset,
					   enum cudaMemcpyKind kind)
{
	return put_symbol(NEW, symbol, offset, from, bytes, true, kind);
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node,
						 const void *symbol,
						 const void *from, size_t bytes,
						 size_t offset,
						 enum cudaMemcpyKind kind)
{
	return put_symbol(OLD, symbol, offset, from, bytes, true, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(
	cudaGraphExec_t exec, cudaGraphNode_t node, const void *symbol,
	const void *from, size_t bytes, size_t offset, enum cudaMemcpyKind kind)
{
	return put_symbol(EXEC, symbol, offset, from, bytes, true, kind);
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(TYCHO_NEW_NODE, void *to,
					     const void *symbol, size_t bytes,
					     size_t offset,
					     enum cudaMemcpyKind kind)
{
	return put_symbol(NEW, symbol, offset, to, bytes, false, kind);
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node,
						   void *to, const void *symbol,
						   size_t bytes, size_t offset,
						   enum cudaMemcpyKind kind)
{
	return put_symbol(OLD, symbol, offset, to, bytes, false, kind);
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(
	cudaGraphExec_t exec, cudaGraphNode_t node, void *to,
	const void *symbol, size_t bytes, size_t offset,
	enum cudaMemcpyKind kind)
{
	return put_symbol(EXEC, symbol, offset, to, bytes, false, kind);
}

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node,
					 struct cudaMemcpy3DParms *params)
{
	cudaError_t error = enter_to_get(node, cudaGraphNodeTypeMemcpy, params);

	if (!error)
		*params = node->work.copy;
	return cuda_leave(error);
}

/* Fills */

static cudaError_t put_fill(struct target t,
			    const struct cudaMemsetParams *params)
{
	if (!params)
		return cuda_result(cudaErrorInvalidValue);
	return put(t,
		   (struct work){ cudaGraphNodeTypeMemset, .fill = *params });
}

cudaError_t cudaGraphAddMemsetNode(TYCHO_NEW_NODE,
				   const struct cudaMemsetParams *params)
{
	return put_fill(NEW, params);
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node,
					 const struct cudaMemsetParams *params)
{
	return put_fill(OLD, params);
}

cudaError_t
cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
				 const struct cudaMemsetParams *params)
{
	return put_fill(EXEC, params);
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node,
					 struct cudaMemsetParams *params)
{
	cudaError_t error = enter_to_get(node, cudaGraphNodeTypeMemset, params);

	if (!error)
		*params = node->work.fill;
	return cuda_leave(error);
}

/* Host functions */

static cudaError_t put_host(struct target t,
			    const struct cudaHostNodeParams *params)
{
	if (!params)
		return cuda_result(cudaErrorInvalidValue);
	return put(t, (struct work){ cudaGraphNodeTypeHost, .host = *params });
}

cudaError_t cudaGraphAddHostNode(TYCHO_NEW_NODE,
				 const struct cudaHostNodeParams *params)
{
	return put_host(NEW, params);
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node,
				       const struct cudaHostNodeParams *params)
{
	return put_host(OLD, params);
}

cudaError_t
cudaGraphExecHostNodeSetParams(cudaGraphExec_t exec, cudaGraphNode_t node,
			       const struct cudaHostNodeParams *params)
{
	return put_host(EXEC, params);
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node,
				       struct cudaHostNodeParams *params)
{
	cudaError_t error = enter_to_get(node, cudaGraphNodeTypeHost, params);

	if (!error)
		*params = node->work.host;
	return cuda_leave(error);
}

/* Events */

static cudaError_t put_event(struct target t, enum cudaGraphNodeType type,
			     cudaEvent_t event)
{
	return put(t, (struct work){ type, .event = event });
}

cudaError_t cudaGraphAddEventRecordNode(TYCHO_NEW_NODE, cudaEvent_t event)
{
	return put_event(NEW, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node,
					     cudaEvent_t event)
{
	return put_event(OLD, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t exec,
						 cudaGraphNode_t node,
						 cudaEvent_t event)
{
	return put_event(EXEC, cudaGraphNodeTypeEventRecord, event);
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node,
					     cudaEvent_t *event)
{
	cudaError_t error =
		enter_to_get(node, cudaGraphNodeTypeEventRecord, event);

	if (!error)
		*event = node->work.event;
	return cuda_leave(error);
}

cudaError_t cudaGraphAddEventWaitNode(TYCHO_NEW_NODE, cudaEvent_t event)
{
	return put_event(NEW, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node,
					   cudaEvent_t event)
{
	return put_event(OLD, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t exec,
					       cudaGraphNode_t node,
					       cudaEvent_t event)
{
	return put_event(EXEC, cudaGraphNodeTypeWaitEvent, event);
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node,
					   cudaEvent_t *event)
{
	cudaError_t error =
		enter_to_get(node, cudaGraphNodeTypeWaitEvent, event);

	if (!error)
		*event = node->work.event;
	return cuda_leave(error);
}

/* Children */

cudaError_t cudaGraphAddChildGraphNode(TYCHO_NEW_NODE, cudaGraph_t child)
{
	const struct work work = { cudaGraphNodeTypeGraph, .child = child };
	struct target t = NEW;

	return cuda_leave(enter(&t) ?: graph_check(child) ?: store(&t, &work));
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node,
					    cudaGraph_t *child)
{
	cudaError_t error = enter_to_get(node, cudaGraphNodeTypeGraph, child);

	if (!error)
		*child = node->work.child;
	return cuda_leave(error);
}

/* Memory */

/* Every allocation has these; any others are refused. */
static const struct cudaMemPoolProps allocation_properties = {
	.allocType = cudaMemAllocationTypePinned,
	.location = { cudaMemLocationTypeDevice },
};

static cudaError_t store_allocation(const struct target *t,
				    struct cudaMemAllocNodeParams *p)
{
	cudaError_t error;

	if (!p || !p->bytesize)
		return cudaErrorInvalidValue;
	if (p->poolProps.handleTypes)
		return cudaErrorNotSupported;
	error = memory_pool_check_properties(&p->poolProps) ?:
			memory_pool_check_accesses(p->accessDescs,
						   p->accessDescCount);
	return error ?:
		       graph_add_allocation(t->graph, t->dependencies, t->count,
					    p->bytesize, t->result, &p->dptr);
}

cudaError_t cudaGraphAddMemAllocNode(TYCHO_NEW_NODE,
				     struct cudaMemAllocNodeParams *params)
{
	struct target t = NEW;

	return cuda_leave(enter(&t) ?: store_allocation(&t, params));
}

cudaError_t
cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
			       struct cudaMemAllocNodeParams *params)
{
	cudaError_t error =
		enter_to_get(node, cudaGraphNodeTypeMemAlloc, params);

	if (!error)
		*params = (struct cudaMemAllocNodeParams){
			.poolProps = allocation_properties,
			.bytesize = node->work.memory.bytes,
			.dptr = graph_range_start(node->work.memory.range),
		};
	return cuda_leave(error);
}

cudaError_t cudaGraphAddMemFreeNode(TYCHO_NEW_NODE, void *pointer)
{
	struct target t = NEW;

	return cuda_leave(enter(&t) ?:
				      graph_add_free(graph, dependencies, count,
						     pointer, node));
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void *pointer)
{
	cudaError_t error =
		enter_to_get(node, cudaGraphNodeTypeMemFree, pointer);

	if (!error)
		*(void **)pointer = graph_range_start(node->work.memory.range);
	return cuda_leave(error);
}
