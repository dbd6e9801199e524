// SPDX-License-Identifier: MIT
/* A queue's life, and waiting for it. job.c fills it. */
#include "queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <xf86drm.h>

#include "error.h"
#include "profile.h"
#include "reserved.h"
#include "scheduling.h"

#define NS_PER_S 1000000000LL
/* How often a wait that polls asks the driver whether the queue has failed. */
#define SPIN_CHECK_NS 1000000
#define KNOWN_FLAGS                                                      \
	(GPU_QUEUE_LONG_RUNNING | GPU_QUEUE_DRAIN | GPU_QUEUE_SAVE_ALL | \
	 GPU_QUEUE_COPY | GPU_QUEUE_RESTART)

_Static_assert(GPU_PRIORITY_REALTIME - GPU_PRIORITY_LOW ==
		       DRM_TYCHO_PRIORITY_REALTIME,
	       "the driver's priorities are ours, counted from the lowest");

static int check_options(const struct gpu_device *device,
			 const struct gpu_queue_options *options)
{
	if (options->flags & ~KNOWN_FLAGS || options->pad ||
	    gpu_reserved_in_use(options->reserved))
		return gpu_fail(-EINVAL, "unknown queue options");
	if (options->flags & GPU_QUEUE_DRAIN &&
	    options->flags & GPU_QUEUE_RESTART)
		return gpu_fail(-EINVAL,
				"a queue cannot both drain and restart");
	if (options->priority < GPU_PRIORITY_LOW ||
	    options->priority > GPU_PRIORITY_REALTIME)
		return gpu_fail(-EINVAL, "unknown priority %d",
				options->priority);
	if (options->timeout_ms && options->flags & GPU_QUEUE_LONG_RUNNING)
		return gpu_fail(-EINVAL, "a long-running queue has no timeout");
	if (options->timeout_ms > device->driver.job_timeout_ms)
		return gpu_fail(-EINVAL,
				"the timeout is %u ms; the driver allows %u",
				options->timeout_ms,
				device->driver.job_timeout_ms);
	return 0;
}

static int start(struct gpu_queue *queue,
		 const struct gpu_queue_options *options)
{
	/* The CPU polls it. */
	static const struct gpu_buffer_options progress = { GPU_BUFFER_SYSTEM };
	struct gpu_device *device = queue->device;
	struct drm_tycho_queue_create args = {
		.vm_id = device->vm_id,
		.priority = options->priority - GPU_PRIORITY_LOW,
		.timeout_ms = options->timeout_ms,
	};

	if (options->flags & GPU_QUEUE_LONG_RUNNING)
		args.flags |= DRM_TYCHO_QUEUE_LONG_RUNNING;
	if (options->flags & GPU_QUEUE_COPY)
		args.flags |= DRM_TYCHO_QUEUE_COPY;
	if (drmIoctl(device->fd, DRM_IOCTL_TYCHO_QUEUE_CREATE, &args))
		return gpu_fail_errno(
			errno == EACCES ?
				"a priority above normal needs CAP_SYS_NICE" :
				"cannot create a queue");
	queue->id = args.id;
	queue->params.priority = args.priority;
	return gpu_scheduling_start(queue) ?:
		       gpu_buffer_create(device, sizeof(uint64_t), &progress,
					 &queue->progress);
}

int gpu_queue_create(struct gpu_device *device,
		     const struct gpu_queue_options *options,
		     struct gpu_queue **queue)
{
	static const struct gpu_queue_options defaults;
	struct gpu_queue *made;
	uint32_t method = 0;
	int err;

	if (!options)
		options = &defaults;
	err = check_options(device, options);
	if (err)
		return err;
	made = calloc(1, sizeof(*made));
	if (!made)
		return gpu_fail_memory();
	made->device = device;
	made->flags = options->flags;
	if (options->flags & GPU_QUEUE_DRAIN)
		method |= TYCHO_PREEMPT_DRAIN;
	if (options->flags & GPU_QUEUE_RESTART)
		method |= TYCHO_PREEMPT_RESTART;
	gpu_scheduling_set_method(made, method);
	if (options->flags & GPU_QUEUE_SAVE_ALL)
		made->preempt_flags |= TYCHO_PREEMPT_SAVE_ALL;
	gpu_scratch_init(&made->scratch, device);
	pthread_mutex_lock(&device->lock);
	LIST_INSERT_HEAD(&device->queues, made, link);
	pthread_mutex_unlock(&device->lock);

	err = start(made, options);
	if (err) {
		gpu_queue_destroy(made);
		return err;
	}
	*queue = made;
	return 0;
}

void gpu_queue_destroy(struct gpu_queue *queue)
{
	struct drm_tycho_queue_destroy args = { 0 };
	struct gpu_device *device;

	if (!queue)
		return;
	device = queue->device;
	args.id = queue->id;
	if (args.id)
		drmIoctl(device->fd, DRM_IOCTL_TYCHO_QUEUE_DESTROY, &args);
	gpu_profile_collect(queue, true);
	gpu_scratch_free(&queue->scratch);
	gpu_buffer_destroy(queue->progress);
	pthread_mutex_lock(&device->lock);
	LIST_REMOVE(queue, link);
	pthread_mutex_unlock(&device->lock);
	free(queue->packets);
	free(queue->syncs);
	free(queue);
}

int gpu_queue_set_bound(struct gpu_queue *queue, uint32_t bound_ns)
{
	if (bound_ns > TYCHO_PREEMPT_MAX_BOUND_NS)
		return gpu_fail(-EINVAL, "the bound is %u ns; the most is %u",
				bound_ns, TYCHO_PREEMPT_MAX_BOUND_NS);
	gpu_scheduling_set_method(
		queue,
		TYCHO_PREEMPT_AUTO | bound_ns << TYCHO_PREEMPT_BOUND_SHIFT);
	return 0;
}

static int query(const struct gpu_queue *queue, uint32_t type, void *answer,
		 size_t bytes)
{
	struct drm_tycho_queue_query args = {
		.queue_id = queue->id,
		.query = { type, (uint32_t)bytes, (uintptr_t)answer },
	};

	if (drmIoctl(queue->device->fd, DRM_IOCTL_TYCHO_QUEUE_QUERY, &args))
		return gpu_fail_errno("cannot query the queue");
	return 0;
}

int gpu_queue_timing(struct gpu_queue *queue, struct tycho_timing *timing,
		     size_t bytes)
{
	return query(queue, DRM_TYCHO_QUEUE_QUERY_TIMING, timing, bytes);
}

int gpu_queue_passage(struct gpu_queue *queue,
		      struct drm_tycho_passage *passage, size_t bytes)
{
	return query(queue, DRM_TYCHO_QUEUE_QUERY_PASSAGE, passage, bytes);
}

int gpu_queue_costs(struct gpu_queue *queue,
		    struct drm_tycho_queue_costs *costs, size_t bytes)
{
	return query(queue, DRM_TYCHO_QUEUE_QUERY_COSTS, costs, bytes);
}

int gpu_queue_fault(struct gpu_queue *queue, struct tycho_fault *fault,
		    size_t bytes)
{
	struct drm_tycho_queue_state state = { 0 };
	int err;

	err = query(queue, DRM_TYCHO_QUEUE_QUERY_STATE, &state, sizeof(state));
	if (err)
		return err;
	memset(fault, 0, bytes);
	memcpy(fault, &state.fault,
	       bytes < sizeof(*fault) ? bytes : sizeof(*fault));
	return 0;
}

int gpu_queue_status(struct gpu_queue *queue)
{
	struct drm_tycho_queue_state state = { 0 };
	int err;

	err = query(queue, DRM_TYCHO_QUEUE_QUERY_STATE, &state, sizeof(state));
	if (err)
		return err;
	switch (state.error) {
	case 0:
		return 0;
	case -EFAULT:
		gpu_fault_describe(queue->device, &state.fault);
		return -EFAULT;
	case -ETIMEDOUT:
		return gpu_fail(
			-ETIMEDOUT,
			"job %llu ran past its queue's timeout; a long-running queue has none",
			state.completed_jobs + 1);
	case -EIO:
		return gpu_fail(-EIO, "the device stopped answering");
	case -ENOMEM:
		return gpu_fail(
			-ENOMEM,
			"there was no memory for a page that the GPU touched");
	default:
		errno = -state.error;
		return gpu_fail_errno("the queue has failed");
	}
}

int gpu_queue_explain_failure(struct gpu_queue *queue)
{
	return gpu_queue_status(queue) ?:
		       gpu_fail(-EIO, "a job ended without its last packet");
}

static int64_t deadline_after(uint64_t timeout_ns)
{
	struct timespec now;
	int64_t deadline;

	clock_gettime(CLOCK_MONOTONIC, &now);
	if (__builtin_add_overflow(now.tv_sec * NS_PER_S + now.tv_nsec,
				   timeout_ns, &deadline))
		return INT64_MAX;
	return deadline;
}

/* Returns non-zero with errno set. */
static int sleep_until(struct gpu_queue *queue, uint64_t job, int64_t deadline)
{
	struct drm_tycho_wait_value args = {
		.queue_id = queue->id,
		.flags = DRM_TYCHO_WAIT_JOBS,
		.value = job,
		.deadline_ns = deadline,
	};

	return drmIoctl(queue->device->fd, DRM_IOCTL_TYCHO_WAIT_VALUE, &args);
}

/* The same, without sleeping. Only the driver can tell of a failure. */
static int spin_until(struct gpu_queue *queue, uint64_t job, int64_t deadline)
{
	int64_t ask_at = deadline_after(SPIN_CHECK_NS);

	while (gpu_queue_ended_job(queue) < job) {
		int64_t now = deadline_after(0);
		int ret;

		if (now < ask_at && now < deadline)
			continue;
		ret = sleep_until(queue, job, 0);
		if (!ret || errno != ETIME || now >= deadline)
			return ret;
		ask_at = now + SPIN_CHECK_NS;
	}
	return 0;
}

static int wait_job(struct gpu_queue *queue, uint64_t job, uint64_t timeout_ns,
		    int (*wait_until)(struct gpu_queue *, uint64_t, int64_t))
{
	if (job > gpu_queue_last_job(queue))
		return gpu_fail(-EINVAL, "job %" PRIu64 " was never submitted",
				job);
	if (job && wait_until(queue, job, deadline_after(timeout_ns))) {
		if (errno == ETIME)
			return gpu_fail(-ETIME,
					"job %" PRIu64
					" has not ended after %g s",
					job, (double)timeout_ns / NS_PER_S);
		if (errno != ECANCELED)
			return gpu_fail_errno("cannot wait for the queue");
	}
	gpu_profile_collect(queue, gpu_queue_ended_job(queue) < job);
	if (gpu_queue_ended_job(queue) < job)
		return gpu_queue_explain_failure(queue);
	return 0;
}

int gpu_queue_wait_job(struct gpu_queue *queue, uint64_t job,
		       uint64_t timeout_ns)
{
	return wait_job(queue, job, timeout_ns, sleep_until);
}

int gpu_queue_poll_job(struct gpu_queue *queue, uint64_t job,
		       uint64_t timeout_ns)
{
	return wait_job(queue, job, timeout_ns, spin_until);
}

int gpu_queue_wait(struct gpu_queue *queue, uint64_t timeout_ns)
{
	return gpu_queue_wait_job(queue, gpu_queue_last_job(queue), timeout_ns);
}

uint64_t gpu_queue_last_job(const struct gpu_queue *queue)
{
	return __atomic_load_n(&queue->submitted, __ATOMIC_ACQUIRE);
}

uint64_t gpu_queue_ended_job(const struct gpu_queue *queue)
{
	return __atomic_load_n((uint64_t *)queue->progress->cpu,
			       __ATOMIC_ACQUIRE);
}
