/* SPDX-License-Identifier: MIT */
#ifndef GPU_SCHEDULING_H
#define GPU_SCHEDULING_H

#include "queue.h"

/* These give what is new the settings of `tycho chrt`, if there are any. */
int gpu_scheduling_open(struct gpu_device *device);
int gpu_scheduling_start(struct gpu_queue *queue);
/* Takes a method's TYCHO_PREEMPT_* flags, unless `tycho chrt` has chosen another. */
void gpu_scheduling_set_method(struct gpu_queue *queue, uint32_t flags);

#endif
