// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * A job's way to the ring. One that has nothing to wait for goes straight in,
 * which saves it two trips through a worker. The others wait in drm_sched.
 *
 * There, every armed job passes through run_job, even on a queue that has
 * failed or been destroyed, and holds the queue until it is freed. So drm_sched
 * is always empty when it is torn down, and fences signal in order and after
 * their dependencies, whatever happens.
 */

#include <linux/slab.h>

#include "tycho_client.h"
#include "tycho_compat.h"
#include "tycho_device.h"
#include "tycho_events.h"
#include "tycho_fence.h"
#include "tycho_job.h"
#include "tycho_queue.h"
#include "tycho_syncs.h"
#include "tycho_trace.h"

/**
 * struct tycho_job - a submission in drm_sched
 * @base: drm_sched's part
 * @queue: its queue, to which it holds a reference
 * @entry: what goes in the ring
 * @done: signalled by the ring
 */
struct tycho_job {
	struct drm_sched_job base;
	struct tycho_queue *queue;
	struct tycho_ring_entry entry;
	struct dma_fence *done;
};

static struct tycho_job *to_tycho_job(struct drm_sched_job *base)
{
	return container_of(base, struct tycho_job, base);
}

static bool tycho_job_try_at_once(struct tycho_queue *queue,
				  const struct tycho_ring_entry *entry,
				  struct dma_fence *done,
				  struct tycho_syncs *syncs)
{
	struct tycho_timeline *timeline = queue->timeline;
	bool possible;

	mutex_lock(&timeline->push_lock);
	possible = !atomic_read_acquire(&queue->held_jobs);
	/* The ring can only grow emptier, as nobody else can fill it now. */
	if (data_race(tycho_ring_pending(&queue->ring)) >= TYCHO_JOB_CREDITS)
		possible = false;
	if (possible) {
		tycho_timeline_add_fence(timeline, done);
		if (!syncs->count)
			set_bit(TYCHO_FENCE_FLAG_PRIVATE_BIT, &done->flags);
		trace_tycho_job_run(done);
		tycho_on_job_ready(queue, entry, done);
		tycho_syncs_publish(syncs, done);
		dma_fence_put(done);
	}
	mutex_unlock(&timeline->push_lock);
	return possible;
}

static int tycho_job_hold(struct tycho_queue *queue,
			  const struct tycho_ring_entry *entry,
			  struct dma_fence *done, struct tycho_syncs *syncs,
			  u64 client_id)
{
	struct tycho_job *job = kzalloc(sizeof(*job), GFP_KERNEL_ACCOUNT);
	int ret;

	if (!job)
		return -ENOMEM;

	ret = drm_sched_job_init(&job->base, &queue->timeline->entity, 1, NULL,
				 client_id);
	if (ret)
		goto err_free;

	job->queue = tycho_queue_get(queue);
	job->entry = *entry;
	job->done = done;
	atomic_inc(&queue->held_jobs);
	ret = tycho_timeline_push(queue->timeline, &job->base, done, syncs);
	if (!ret)
		return 0;

	atomic_dec(&queue->held_jobs);
	tycho_queue_put(queue);
	drm_sched_job_cleanup(&job->base);
err_free:
	kfree(job);
	return ret;
}

int tycho_job_submit(struct tycho_queue *queue,
		     const struct tycho_ring_entry *entry,
		     struct tycho_syncs *syncs, u64 client_id)
{
	struct tycho_ring_fence *done;
	bool must_wait;
	int ret;

	done = kzalloc(sizeof(*done), GFP_KERNEL_ACCOUNT);
	ret = done ? tycho_ring_begin_job(&queue->ring) : -ENOMEM;
	if (ret)
		goto err_free;

	done->syncs_charge = syncs->charge;
	atomic64_set(&queue->queued_ns, ktime_get_ns());
	/*
	 * The ring keeps its own jobs in order. To wait for one would let it run empty,
	 * and hand the chip to less urgent work in between.
	 */
	must_wait = tycho_syncs_drop_waits(syncs, queue->timeline->context);
	if (!must_wait &&
	    tycho_job_try_at_once(queue, entry, &done->base, syncs))
		return 0;

	ret = tycho_job_hold(queue, entry, &done->base, syncs, client_id);
	if (!ret)
		return 0;

	tycho_ring_end_job(&queue->ring);
err_free:
	kfree(done);
	return ret;
}

static struct dma_fence *tycho_job_run(struct drm_sched_job *base)
{
	struct tycho_job *job = to_tycho_job(base);
	bool cookie = dma_fence_begin_signalling();

	trace_tycho_job_run(job->done);
	tycho_on_job_ready(job->queue, &job->entry, job->done);
	atomic_dec_return_release(&job->queue->held_jobs);
	dma_fence_end_signalling(cookie);
	return dma_fence_get(job->done);
}

static void tycho_job_free(struct drm_sched_job *base)
{
	struct tycho_job *job = to_tycho_job(base);

	drm_sched_job_cleanup(base);
	dma_fence_put(job->done);
	tycho_queue_put(job->queue);
	kfree(job);
}

const struct drm_sched_backend_ops tycho_job_ops = {
	.run_job = tycho_job_run,
	.free_job = tycho_job_free,
};
