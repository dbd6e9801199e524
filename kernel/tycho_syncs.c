// SPDX-License-Identifier: GPL-2.0 OR MIT

#include <drm/drm_file.h>
#include <drm/drm_syncobj.h>
#include <drm/gpu_scheduler.h>
#include <linux/dma-fence-chain.h>
#include <linux/sched/signal.h>

#include "tycho_args.h"
#include "tycho_client.h"
#include "tycho_drm.h"
#include "tycho_syncs.h"

/* At most, a sync takes its record here and a point of a timeline. */
#define TYCHO_SYNC_BYTES             \
	(sizeof(struct tycho_sync) + \
	 kmalloc_size_roundup(sizeof(struct dma_fence_chain)))

static int tycho_sync_find_wait(struct tycho_sync *sync, struct drm_file *file,
				const struct drm_tycho_sync *args)
{
	struct dma_fence *fence;
	int ret;

	ret = drm_syncobj_find_fence(file, args->handle, args->point, 0,
				     &fence);
	if (ret)
		return ret;

	if (dma_fence_is_signaled(fence))
		dma_fence_put(fence);
	else
		sync->wait = fence;
	return 0;
}

static int tycho_sync_find_signal(struct tycho_sync *sync,
				  struct drm_file *file,
				  const struct drm_tycho_sync *args)
{
	sync->syncobj = drm_syncobj_find(file, args->handle);
	if (!sync->syncobj)
		return -ENOENT;

	sync->point = args->point;
	if (sync->point) {
		sync->chain = dma_fence_chain_alloc();
		if (!sync->chain)
			return -ENOMEM;
	}
	return 0;
}

/* The limit on jobs bounds their first few syncs, and that on memory the rest. */
static int tycho_syncs_alloc(struct tycho_syncs *syncs, u32 count)
{
	int ret;

	if (count <= ARRAY_SIZE(syncs->few))
		return 0;

	ret = tycho_client_pin(syncs->client, count * TYCHO_SYNC_BYTES);
	if (ret)
		return ret;

	syncs->charge = count * TYCHO_SYNC_BYTES;
	syncs->all = kvcalloc(count, sizeof(*syncs->all), TYCHO_GFP_BULK);
	return syncs->all ? 0 : -ENOMEM;
}

int tycho_syncs_read(struct tycho_syncs *syncs, struct drm_file *file,
		     const struct drm_tycho_array *array, bool may_signal)
{
	struct tycho_file *tfile = file->driver_priv;
	int ret = tycho_args_check_array(array);

	if (ret)
		return ret;

	*syncs = (struct tycho_syncs){ .all = syncs->few,
				       .client = tfile->client };
	ret = tycho_syncs_alloc(syncs, array->count);

	while (syncs->count < array->count && !ret) {
		struct tycho_sync *sync = &syncs->all[syncs->count];
		struct drm_tycho_sync args;

		ret = tycho_args_read_element(array, syncs->count++, &args,
					      sizeof(args));
		if (ret)
			break;

		if (args.flags == DRM_TYCHO_SYNC_SIGNAL && may_signal)
			ret = tycho_sync_find_signal(sync, file, &args);
		else if (!args.flags)
			ret = tycho_sync_find_wait(sync, file, &args);
		else
			ret = -EINVAL;
	}

	if (ret)
		tycho_syncs_put(syncs);
	return ret;
}

/*
 * Forgets the waits for fences of one context, though not for timeline points or merged
 * fences that hold them. Returns whether any other is left.
 */
bool tycho_syncs_drop_waits(struct tycho_syncs *syncs, u64 context)
{
	bool must_wait = false;

	for (unsigned int i = 0; i < syncs->count; i++) {
		struct tycho_sync *sync = &syncs->all[i];

		if (sync->wait && sync->wait->context == context) {
			dma_fence_put(sync->wait);
			sync->wait = NULL;
		}
		if (sync->wait)
			must_wait = true;
	}
	return must_wait;
}

/* DRM goes through all earlier ones for each, so many can take a while. */
static bool tycho_syncs_may_go_on(struct tycho_syncs *syncs)
{
	if (syncs->all == syncs->few)
		return true;

	cond_resched();
	return !fatal_signal_pending(current);
}

int tycho_syncs_hand_over_waits(struct tycho_syncs *syncs,
				struct drm_sched_job *job)
{
	int ret = 0;

	for (unsigned int i = 0; i < syncs->count && !ret; i++) {
		if (!tycho_syncs_may_go_on(syncs))
			return -EINTR;

		/* It takes the reference even if it fails, and ignores NULL. */
		ret = drm_sched_job_add_dependency(job, syncs->all[i].wait);
		syncs->all[i].wait = NULL;
	}
	return ret;
}

void tycho_syncs_publish(struct tycho_syncs *syncs, struct dma_fence *fence)
{
	syncs->charge = 0;
	for (unsigned int i = 0;
	     i < syncs->count && tycho_syncs_may_go_on(syncs); i++) {
		struct tycho_sync *sync = &syncs->all[i];

		if (sync->chain)
			drm_syncobj_add_point(sync->syncobj, sync->chain, fence,
					      sync->point);
		else if (sync->syncobj)
			drm_syncobj_replace_fence(sync->syncobj, fence);
		sync->chain = NULL;
	}
}

void tycho_syncs_put(struct tycho_syncs *syncs)
{
	for (unsigned int i = 0; i < syncs->count; i++) {
		struct tycho_sync *sync = &syncs->all[i];

		dma_fence_put(sync->wait);
		dma_fence_chain_free(sync->chain);
		if (sync->syncobj)
			drm_syncobj_put(sync->syncobj);
	}
	if (syncs->all != syncs->few)
		kvfree(syncs->all);
	if (syncs->charge)
		tycho_quota_return(&syncs->client->pinned, syncs->charge);
}
