/* SPDX-License-Identifier: MIT */
/* Events that several processes record and wait for. */
#ifndef IPC_EVENT_H
#define IPC_EVENT_H

#include "runtime/cuda/context.h"

struct shared_event;

cudaError_t shared_event_create(struct shared_event **event);
/* Takes NULL too. */
void shared_event_put(struct shared_event *event);
cudaError_t shared_event_record(struct shared_event *event,
				cudaStream_t stream);

/* These three are about the latest record, by any process. */
bool shared_event_is_done(struct shared_event *event);
cudaError_t shared_event_wait(struct shared_event *event, cudaStream_t stream);
/* Sleeps without the lock. */
void shared_event_synchronize(struct shared_event *event);

#endif
