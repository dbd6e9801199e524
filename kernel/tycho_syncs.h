/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef TYCHO_SYNCS_H
#define TYCHO_SYNCS_H

#include <linux/types.h>

struct dma_fence;
struct drm_file;
struct drm_sched_job;
struct drm_tycho_array;

/**
 * struct tycho_sync - a fence to wait for, or a syncobj to signal
 * @wait: the fence, unless it had signalled already
 * @syncobj: the syncobj
 * @chain: its new point's memory; a binary syncobj needs none
 * @point: that point
 */
struct tycho_sync {
	struct dma_fence *wait;
	struct drm_syncobj *syncobj;
	struct dma_fence_chain *chain;
	u64 point;
};

/**
 * struct tycho_syncs - what a job or a queued bind waits for and signals
 * @all: references to them
 * @count: how many
 * @client: who is charged for them
 * @charge: the bytes charged; the job that is published gives them back
 * @few: @all, when there is room here
 */
struct tycho_syncs {
	struct tycho_sync *all;
	unsigned int count;
	struct tycho_client *client;
	u64 charge;
	struct tycho_sync few[2];
};

int tycho_syncs_read(struct tycho_syncs *syncs, struct drm_file *file,
		     const struct drm_tycho_array *array, bool may_signal);
int tycho_syncs_hand_over_waits(struct tycho_syncs *syncs,
				struct drm_sched_job *job);
void tycho_syncs_publish(struct tycho_syncs *syncs, struct dma_fence *fence);
bool tycho_syncs_drop_waits(struct tycho_syncs *syncs, u64 context);
void tycho_syncs_put(struct tycho_syncs *syncs);

#endif
