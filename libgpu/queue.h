/* SPDX-License-Identifier: MIT */
#ifndef GPU_QUEUE_H
#define GPU_QUEUE_H

#include <stdbool.h>

#include "scratch.h"

struct gpu_queue {
	struct gpu_device *device;
	LIST_ENTRY(gpu_queue) link;
	uint32_t id;
	uint32_t flags;
	/* What the program has asked for. */
	struct drm_tycho_queue_set_params params;
	/* The TYCHO_PREEMPT_* flags of its launches, draws and clears. */
	uint32_t preempt_flags;
	/* Every job's last packet writes the job's number here. */
	struct gpu_buffer *progress;
	/* Atomic, as threads that wait read it. */
	uint64_t submitted;

	/* The rest belongs to the one thread that queues commands. */
	struct gpu_scratch scratch;
	/* The local memory of the launches since the last that was not early. */
	uint64_t shared_local_bytes;
	bool job_is_open;
	char *packets;
	size_t packet_bytes;
	size_t packet_room;
	/* Those of the next job. */
	struct drm_tycho_sync *syncs;
	uint32_t sync_count;
};

/* Says why the queue has failed, and returns that errno. */
int gpu_queue_explain_failure(struct gpu_queue *queue);

#endif
