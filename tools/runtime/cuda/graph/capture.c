// SPDX-License-Identifier: MIT
#include "runtime/cuda/graph/capture.h"

#include <stdlib.h>

#include "runtime/cuda/event.h"
#include "runtime/cuda/graph/memory.h"

struct capturing_stream {
	LIST_ENTRY(capturing_stream) link;
	struct capture *capture;
	/* NULL once it has been destroyed, after which it must still be joined. */
	cudaStream_t stream;
	/* The dependencies of its next node. */
	struct node_set frontier;
};

struct capture {
	LIST_ENTRY(capture) link;
	/* Its ID is the capture's too. */
	cudaGraph_t graph;
	/* The stream and the thread that began it. */
	cudaStream_t origin;
	pthread_t thread;
	enum cudaStreamCaptureMode mode;
	LIST_HEAD(, capturing_stream) streams;
	bool is_invalidated;
};

static LIST_HEAD(, capture) captures;
static __thread enum cudaStreamCaptureMode thread_mode;

static cudaError_t invalidate(struct capture *capture, cudaError_t error)
{
	capture->is_invalidated = true;
	return error;
}

static bool is_legacy(cudaStream_t stream)
{
	return stream == stream->context->default_stream;
}

static struct capture *capture_of_event(cudaEvent_t event)
{
	struct capture *capture;

	LIST_FOREACH(capture, &captures, link)
		if (capture->graph->id == event->capture_id)
			break;
	return capture;
}

/* The legacy stream waits for every blocking one, and so would have to join. */
static bool would_involve(const struct capture *capture, cudaStream_t legacy)
{
	const struct capturing_stream *s;

	LIST_FOREACH(s, &capture->streams, link)
		if (s->stream && s->stream->context == legacy->context &&
		    !s->stream->flags)
			return true;
	return false;
}

cudaError_t capture_check_stream(cudaStream_t stream)
{
	cudaError_t error = cudaSuccess;
	struct capture *capture;

	if (stream->capturing)
		return invalidate(stream->capturing->capture,
				  cudaErrorStreamCaptureUnsupported);
	LIST_FOREACH(capture, &captures, link)
		if (is_legacy(stream) && would_involve(capture, stream))
			error = invalidate(capture,
					   cudaErrorStreamCaptureImplicit);
	return error;
}

cudaError_t capture_check_event(cudaEvent_t event)
{
	struct capture *capture = capture_of_event(event);

	if (capture)
		return invalidate(capture, cudaErrorCapturedEvent);
	return event->capture_id ? cudaErrorCapturedEvent : cudaSuccess;
}

cudaError_t capture_check_context(void)
{
	cudaError_t error = cudaSuccess;
	struct capture *capture;

	LIST_FOREACH(capture, &captures, link)
		if (capture->graph->context == context)
			error = invalidate(capture,
					   cudaErrorStreamCaptureUnsupported);
	return error;
}

static bool forbids_unsafe_calls(const struct capture *capture)
{
	if (thread_mode == cudaStreamCaptureModeRelaxed ||
	    capture->mode == cudaStreamCaptureModeRelaxed)
		return false;
	return pthread_equal(capture->thread, pthread_self()) ||
	       (thread_mode == cudaStreamCaptureModeGlobal &&
		capture->mode == cudaStreamCaptureModeGlobal);
}

cudaError_t capture_check_unsafe(void)
{
	cudaError_t error = cudaSuccess;
	struct capture *capture;

	LIST_FOREACH(capture, &captures, link)
		if (forbids_unsafe_calls(capture))
			error = invalidate(capture,
					   cudaErrorStreamCaptureUnsupported);
	return error;
}

bool is_capturing(cudaStream_t *handle)
{
	cudaStream_t stream = *handle;

	if (LIST_EMPTY(&captures) || stream_find(&stream) || !stream->capturing)
		return false;
	*handle = stream;
	return true;
}

/* Begins a call that adds to the capture. */
static cudaError_t enter(const struct capture *capture)
{
	context = capture->graph->context;
	return capture->is_invalidated ? cudaErrorStreamCaptureInvalidated :
					 cudaSuccess;
}

/* Ends one that has tried to add a node. */
static cudaError_t advance(struct capturing_stream *s, cudaGraphNode_t node,
			   cudaError_t error)
{
	if (error)
		return error;
	s->frontier.count = 0;
	error = node_set_merge(&s->frontier, &node, 1);
	return error ? invalidate(s->capture, error) : cudaSuccess;
}

cudaError_t capture_add(cudaStream_t stream, const struct work *work)
{
	struct capturing_stream *s = stream->capturing;
	cudaGraphNode_t node = NULL;
	cudaError_t error = enter(s->capture) ?:
				    graph_add(s->capture->graph,
					      s->frontier.nodes,
					      s->frontier.count, work, &node);

	return advance(s, node, error);
}

cudaError_t capture_allocate(cudaStream_t stream, size_t bytes, void **pointer)
{
	struct capturing_stream *s = stream->capturing;
	cudaGraphNode_t node = NULL;
	cudaError_t error = enter(s->capture) ?:
				    graph_add_allocation(s->capture->graph,
							 s->frontier.nodes,
							 s->frontier.count,
							 bytes, &node, pointer);

	return advance(s, node, error);
}

cudaError_t capture_free(cudaStream_t stream, void *pointer)
{
	struct capturing_stream *s = stream->capturing;
	cudaGraphNode_t node = NULL;
	cudaError_t error =
		enter(s->capture) ?:
			graph_add_free(s->capture->graph, s->frontier.nodes,
				       s->frontier.count, pointer, &node);

	return advance(s, node, error);
}

/* A fill's node has only two dimensions, so each slice gets one. */
cudaError_t capture_copy(cudaStream_t stream, struct copy c)
{
	cudaError_t error = cudaSuccess;
	struct work work = work_of_copy(c);

	if (!c.pattern_bytes)
		return capture_add(stream, &work);
	for (size_t z = 0; z < c.extent.depth && !error; z++) {
		work = (struct work){
			cudaGraphNodeTypeMemset,
			.fill = { c.to.start + z * c.to.slice_pitch,
				  c.to.row_pitch, c.pattern, c.pattern_bytes,
				  c.extent.width / c.pattern_bytes,
				  c.extent.height },
		};
		error = capture_add(stream, &work);
	}
	return error;
}

cudaError_t capture_record(cudaStream_t stream, cudaEvent_t event)
{
	const struct capturing_stream *s = stream->capturing;
	cudaError_t error = enter(s->capture);

	if (error)
		return error;
	event->capture_id = s->capture->graph->id;
	event->captured.count = 0;
	error = node_set_merge(&event->captured, s->frontier.nodes,
			       s->frontier.count);
	return error ? invalidate(s->capture, error) : cudaSuccess;
}

static cudaError_t join(struct capture *capture, cudaStream_t stream)
{
	struct capturing_stream *s = calloc(1, sizeof(*s));

	if (!s)
		return cudaErrorMemoryAllocation;
	s->capture = capture;
	s->stream = stream;
	stream->capturing = s;
	LIST_INSERT_HEAD(&capture->streams, s, link);
	return cudaSuccess;
}

/* An event that was never recorded stands for no work at all. */
static cudaError_t wait_for_uncaptured(struct capture *capture,
				       cudaEvent_t event)
{
	if (event->record || event->shared)
		return invalidate(capture, cudaErrorStreamCaptureIsolation);
	return enter(capture);
}

cudaError_t capture_wait(cudaStream_t stream, cudaEvent_t event)
{
	struct capture *capture = capture_of_event(event);
	struct capture *own = stream->capturing ? stream->capturing->capture :
						  NULL;
	cudaError_t error;

	if (own && !event->capture_id)
		return wait_for_uncaptured(own, event);
	if (!capture)
		return cudaErrorCapturedEvent;
	if (is_legacy(stream))
		return invalidate(capture, cudaErrorStreamCaptureImplicit);
	if (own && own != capture)
		return invalidate(own, invalidate(capture,
						  cudaErrorStreamCaptureMerge));
	if (stream->context != capture->graph->context)
		return invalidate(capture, cudaErrorStreamCaptureUnsupported);
	error = enter(capture) ?: own ? cudaSuccess : join(capture, stream);
	return error ?:
		       node_set_merge(&stream->capturing->frontier,
				      event->captured.nodes,
				      event->captured.count);
}

/* Returns the graph. */
static cudaGraph_t dissolve(struct capture *capture)
{
	cudaGraph_t graph = capture->graph;

	for (struct capturing_stream *s = LIST_FIRST(&capture->streams), *next;
	     s; s = next) {
		next = LIST_NEXT(s, link);
		if (s->stream)
			s->stream->capturing = NULL;
		node_set_clear(&s->frontier);
		free(s);
	}
	LIST_REMOVE(capture, link);
	free(capture);
	graph->is_being_captured = false;
	return graph;
}

void capture_forget_stream(cudaStream_t stream)
{
	struct capturing_stream *s = stream->capturing;

	if (s && s->capture->origin == stream)
		graph_free(dissolve(s->capture));
	else if (s)
		s->stream = NULL;
	stream->capturing = NULL;
}

static cudaError_t begin(cudaStream_t stream, enum cudaStreamCaptureMode mode)
{
	struct capture *capture;

	if ((unsigned int)mode > cudaStreamCaptureModeRelaxed)
		return cudaErrorInvalidValue;
	if (is_legacy(stream))
		return cudaErrorStreamCaptureUnsupported;
	if (stream->capturing)
		return cudaErrorIllegalState;
	context = stream->context;
	capture = calloc(1, sizeof(*capture));
	if (!capture || graph_create(true, &capture->graph)) {
		free(capture);
		return cudaErrorMemoryAllocation;
	}
	capture->graph->is_being_captured = true;
	capture->origin = stream;
	capture->thread = pthread_self();
	capture->mode = mode;
	LIST_INSERT_HEAD(&captures, capture, link);
	if (!join(capture, stream))
		return cudaSuccess;
	graph_free(dissolve(capture));
	return cudaErrorMemoryAllocation;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream,
				   enum cudaStreamCaptureMode mode)
{
	return LOCKED(stream_find(&stream) ?: begin(stream, mode));
}

/* Whether the origin has waited for all that the other streams have captured. */
static bool is_joined(const struct capture *capture)
{
	const struct node_set *last = &capture->origin->capturing->frontier;
	uint64_t mark = graph_mark_ancestors(last->nodes, last->count);
	const struct capturing_stream *s;

	LIST_FOREACH(s, &capture->streams, link)
		for (size_t n = 0; n < s->frontier.count; n++)
			if (s->frontier.nodes[n]->mark != mark)
				return false;
	return true;
}

static cudaError_t end(cudaStream_t stream, cudaGraph_t *result)
{
	struct capture *capture;
	cudaError_t error;

	if (!stream->capturing)
		return cudaErrorIllegalState;
	capture = stream->capturing->capture;
	if (stream != capture->origin)
		return invalidate(capture, cudaErrorStreamCaptureUnmatched);
	if (capture->mode != cudaStreamCaptureModeRelaxed &&
	    !pthread_equal(capture->thread, pthread_self()))
		return invalidate(capture, cudaErrorStreamCaptureWrongThread);
	error = enter(capture);
	if (!error && !is_joined(capture))
		error = cudaErrorStreamCaptureUnjoined;
	if (error)
		graph_free(dissolve(capture));
	else
		*result = dissolve(capture);
	return error;
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *graph)
{
	if (!graph)
		return cuda_result(cudaErrorInvalidValue);
	*graph = NULL;
	return LOCKED(stream_find(&stream) ?: end(stream, graph));
}

static cudaError_t get_status(cudaStream_t stream,
			      enum cudaStreamCaptureStatus *status)
{
	const struct capture *capture;

	if (!status)
		return cudaErrorInvalidValue;
	LIST_FOREACH(capture, &captures, link)
		if (is_legacy(stream) && would_involve(capture, stream))
			return cudaErrorStreamCaptureImplicit;
	if (!stream->capturing)
		*status = cudaStreamCaptureStatusNone;
	else if (stream->capturing->capture->is_invalidated)
		*status = cudaStreamCaptureStatusInvalidated;
	else
		*status = cudaStreamCaptureStatusActive;
	return cudaSuccess;
}

cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream,
					enum cudaStreamCaptureStatus *status,
					unsigned long long *id,
					cudaGraph_t *graph,
					const cudaGraphNode_t **dependencies,
					size_t *count)
{
	cudaError_t error = cuda_enter() ?: stream_find(&stream);
	const struct capturing_stream *s;

	error = error ?: get_status(stream, status);
	if (error || *status != cudaStreamCaptureStatusActive)
		return cuda_leave(error);
	s = stream->capturing;
	if (id)
		*id = s->capture->graph->id;
	if (graph)
		*graph = s->capture->graph;
	if (dependencies)
		*dependencies = s->frontier.nodes;
	if (count)
		*count = s->frontier.count;
	return cuda_leave(cudaSuccess);
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
				     enum cudaStreamCaptureStatus *status,
				     unsigned long long *id)
{
	return cudaStreamGetCaptureInfo_v2(stream, status, id, NULL, NULL,
					   NULL);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream,
				  enum cudaStreamCaptureStatus *status)
{
	return cudaStreamGetCaptureInfo(stream, status, NULL);
}

/* The nodes may be the frontier's own array. Merging never moves that, then. */
static cudaError_t update_frontier(struct capturing_stream *s,
				   const cudaGraphNode_t *nodes, size_t count,
				   unsigned int flags)
{
	cudaError_t error;

	if (flags > cudaStreamSetCaptureDependencies)
		return cudaErrorInvalidValue;
	if (!s)
		return cudaErrorIllegalState;
	error = enter(s->capture) ?:
			graph_check_nodes(s->capture->graph, nodes, count);
	if (!error && flags == cudaStreamSetCaptureDependencies)
		s->frontier.count = 0;
	return error ?: node_set_merge(&s->frontier, nodes, count);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
						cudaGraphNode_t *dependencies,
						size_t count,
						unsigned int flags)
{
	return LOCKED(stream_find(&stream) ?:
			      update_frontier(stream->capturing, dependencies,
					      count, flags));
}

cudaError_t
cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode)
{
	enum cudaStreamCaptureMode old = thread_mode;

	if (!mode || (unsigned int)*mode > cudaStreamCaptureModeRelaxed)
		return cuda_result(cudaErrorInvalidValue);
	thread_mode = *mode;
	*mode = old;
	return cudaSuccess;
}
