/* SPDX-License-Identifier: MIT */
/* Events. Their times are the device's. */
#ifndef EVENT_H
#define EVENT_H

#include "runtime/cuda/graph/graph.h"
#include "runtime/cuda/memory_pool.h"

struct shared_event;

struct CUevent_st {
	LIST_ENTRY(CUevent_st) link;
	CUcontext context;
	unsigned int flags;
	/* NULL until it is recorded. */
	struct command *record;
	/* The calls of cudaFreeAsync() that come before that. */
	struct stream_frees frees;
	/* If it was last recorded in a capture: which, and after which nodes. */
	uint64_t capture_id;
	struct node_set captured;
	/* With cudaEventInterprocess, this says whether it has happened. */
	struct shared_event *shared;
};

/* Takes over the reference to shared, which may be NULL, also on failure. */
cudaError_t event_create(cudaEvent_t *result, unsigned int flags,
			 struct shared_event *shared);
cudaError_t event_check(cudaEvent_t event);
/* These take a stream from stream_find() that is not capturing. */
cudaError_t event_record(cudaEvent_t event, cudaStream_t stream);
cudaError_t event_wait(cudaEvent_t event, cudaStream_t stream);
/* Frees those of the current context. */
void events_clear(void);

#endif
