/* SPDX-License-Identifier: MIT */
/*
 * Stream capture. A capturing stream runs nothing: each call adds a node to a graph,
 * after the stream's last. Another stream joins the capture by waiting for an event
 * that was recorded in it. A call that cannot be captured *invalidates* the capture,
 * which then refuses everything until it is ended.
 */
#ifndef GRAPH_CAPTURE_H
#define GRAPH_CAPTURE_H

#include "runtime/cuda/graph/work.h"

/* If so, the handle is replaced by the stream, for the calls below. */
bool is_capturing(cudaStream_t *handle);

cudaError_t capture_add(cudaStream_t stream, const struct work *work);
/* Takes a fill too. */
cudaError_t capture_copy(cudaStream_t stream, struct copy copy);
cudaError_t capture_allocate(cudaStream_t stream, size_t bytes, void **pointer);
cudaError_t capture_free(cudaStream_t stream, void *pointer);
cudaError_t capture_record(cudaStream_t stream, cudaEvent_t event);
/* The stream is capturing, or the event was captured, or both. */
cudaError_t capture_wait(cudaStream_t stream, cudaEvent_t event);

/*
 * These come before a call that cannot be captured, and invalidate the captures that it
 * would disturb. The call runs or waits in a stream, asks about an event, waits for the
 * whole context, or is one that the modes forbid, such as cudaMalloc().
 */
cudaError_t capture_check_stream(cudaStream_t stream);
cudaError_t capture_check_event(cudaEvent_t event);
cudaError_t capture_check_context(void);
cudaError_t capture_check_unsafe(void);

/* It is being destroyed. A capture that began in it is dropped. */
void capture_forget_stream(cudaStream_t stream);

#endif
