// SPDX-License-Identifier: MIT
#include "runtime/vulkan/queue.h"

#include <errno.h>
#include <signal.h>

#include "runtime/vulkan/commands/job.h"
#include "runtime/vulkan/sync.h"

struct batch {
	STAILQ_ENTRY(batch) link;
	/* The waits, and then the signals. A wait for point 0 owns its syncobj. */
	uint32_t *syncobjs;
	uint64_t *points;
	uint32_t wait_count;
	uint32_t count;
	uint32_t buffer_count;
	VkCommandBuffer buffers[];
};

static int32_t priority_of(const VkDeviceQueueCreateInfo *info)
{
	const VkDeviceQueueGlobalPriorityCreateInfoEXT *global =
		CHAINED(info, DEVICE_QUEUE_GLOBAL_PRIORITY_CREATE_INFO_EXT);

	switch (global ? global->globalPriority : 0) {
	case VK_QUEUE_GLOBAL_PRIORITY_LOW_EXT:
		return GPU_PRIORITY_LOW;
	case VK_QUEUE_GLOBAL_PRIORITY_HIGH_EXT:
		return GPU_PRIORITY_HIGH;
	case VK_QUEUE_GLOBAL_PRIORITY_REALTIME_EXT:
		return GPU_PRIORITY_REALTIME;
	default:
		return GPU_PRIORITY_NORMAL;
	}
}

VkResult queue_create(VkDevice device, const VkDeviceQueueCreateInfo *info,
		      VkQueue *made)
{
	const struct gpu_queue_options options = {
		.flags = info->queueFamilyIndex == FAMILY_TRANSFER ?
				 GPU_QUEUE_COPY :
				 0,
		.priority = priority_of(info),
	};
	VkQueue queue = calloc(1, sizeof(*queue));
	int err;

	if (!queue)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	err = gpu_queue_create(device->gpu, &options, &queue->gpu);
	if (err) {
		free(queue);
		return err == -EACCES ? VK_ERROR_NOT_PERMITTED_EXT :
					explain(VK_ERROR_INITIALIZATION_FAILED,
						"%s", gpu_error());
	}
	set_loader_magic_value(queue);
	queue->device = device;
	queue->family = info->queueFamilyIndex;
	pthread_mutex_init(&queue->lock, NULL);
	pthread_cond_init(&queue->changed, NULL);
	STAILQ_INIT(&queue->backlog);
	*made = queue;
	return VK_SUCCESS;
}

void queue_stop(VkQueue queue)
{
	pthread_mutex_lock(&queue->lock);
	queue->is_stopping = true;
	pthread_cond_broadcast(&queue->changed);
	pthread_mutex_unlock(&queue->lock);
	if (queue->has_thread)
		pthread_join(queue->thread, NULL);
}

static void free_batch(VkDevice device, struct batch *batch)
{
	for (uint32_t n = 0; n < batch->wait_count; n++)
		if (!batch->points[n])
			drmSyncobjDestroy(device->fd, batch->syncobjs[n]);
	free(batch->syncobjs);
	free(batch->points);
	free(batch);
}

static int send_batch(VkQueue queue, const struct batch *batch)
{
	struct job job;
	uint32_t n;

	job_begin(&job, queue->device, queue->gpu);
	for (n = 0; n < batch->wait_count; n++)
		job_wait(&job, batch->syncobjs[n], batch->points[n]);
	for (uint32_t b = 0; b < batch->buffer_count; b++)
		job_add_commands(&job, batch->buffers[b]);
	for (; n < batch->count; n++)
		job_signal(&job, batch->syncobjs[n], batch->points[n]);
	return job_submit(&job);
}

/* On a lost device the CPU gives the signals, so that nobody waits for ever. */
static VkResult run_batch(VkQueue queue, struct batch *batch)
{
	VkDevice device = queue->device;
	uint32_t first = batch->wait_count;
	VkResult result = VK_SUCCESS;

	if (__atomic_load_n(&device->is_lost, __ATOMIC_ACQUIRE) ||
	    send_batch(queue, batch)) {
		result = device_lose(device, gpu_error());
		drmSyncobjTimelineSignal(device->fd, batch->syncobjs + first,
					 batch->points + first,
					 batch->count - first);
	}
	return result;
}

static bool must_wait(VkDevice device, struct batch *batch, int64_t deadline)
{
	return await_submission(device, batch->syncobjs, batch->points,
				batch->wait_count, deadline) == -ETIME &&
	       !device_status(device);
}

static void *submit_backlog(void *context)
{
	VkQueue queue = context;

	pthread_mutex_lock(&queue->lock);
	while (!queue->is_stopping) {
		struct batch *batch = STAILQ_FIRST(&queue->backlog);
		bool waits;

		if (!batch) {
			pthread_cond_wait(&queue->changed, &queue->lock);
			continue;
		}
		pthread_mutex_unlock(&queue->lock);
		waits = must_wait(queue->device, batch,
				  deadline_after(LOSS_CHECK_NS));
		pthread_mutex_lock(&queue->lock);
		if (waits)
			continue;
		run_batch(queue, batch);
		STAILQ_REMOVE_HEAD(&queue->backlog, link);
		free_batch(queue->device, batch);
		pthread_cond_broadcast(&queue->changed);
	}
	pthread_mutex_unlock(&queue->lock);
	return NULL;
}

/* The program's signals must not come to our thread. */
static bool start_thread(VkQueue queue)
{
	pthread_attr_t attributes;
	sigset_t all;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	queue->has_thread = !pthread_create(&queue->thread, &attributes,
					    submit_backlog, queue);
	pthread_attr_destroy(&attributes);
	return queue->has_thread;
}

static void add_point(struct batch *batch, uint32_t syncobj, uint64_t point)
{
	batch->syncobjs[batch->count] = syncobj;
	batch->points[batch->count++] = point;
}

static VkResult read_batch(VkDevice device, const VkSubmitInfo *info,
			   struct batch *batch)
{
	const VkTimelineSemaphoreSubmitInfo *values =
		CHAINED(info, TIMELINE_SEMAPHORE_SUBMIT_INFO);

	for (uint32_t n = 0; n < info->waitSemaphoreCount; n++) {
		VkSemaphore semaphore = info->pWaitSemaphores[n];
		uint32_t taken;

		if (!semaphore->is_timeline) {
			if (payload_take(device, &semaphore->payload, &taken))
				return VK_ERROR_OUT_OF_HOST_MEMORY;
			add_point(batch, taken, 0);
		} else if (values->pWaitSemaphoreValues[n]) {
			add_point(batch, syncobj_of(&semaphore->payload),
				  values->pWaitSemaphoreValues[n]);
		}
		batch->wait_count = batch->count;
	}
	for (uint32_t n = 0; n < info->signalSemaphoreCount; n++) {
		VkSemaphore semaphore = info->pSignalSemaphores[n];

		add_point(batch, syncobj_of(&semaphore->payload),
			  semaphore->is_timeline ?
				  values->pSignalSemaphoreValues[n] :
				  0);
	}
	while (batch->buffer_count < info->commandBufferCount) {
		batch->buffers[batch->buffer_count] =
			info->pCommandBuffers[batch->buffer_count];
		batch->buffer_count++;
	}
	return VK_SUCCESS;
}

/* The batch also signals the syncobj, unless that is 0. */
static VkResult queue_submit(VkQueue queue, const VkSubmitInfo *info,
			     uint32_t syncobj)
{
	size_t room = info->waitSemaphoreCount + info->signalSemaphoreCount + 1;
	struct batch *batch =
		calloc(1, sizeof(*batch) + info->commandBufferCount *
						   sizeof(VkCommandBuffer));
	VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;

	if (!batch)
		goto free;
	batch->syncobjs = calloc(room, sizeof(*batch->syncobjs));
	batch->points = calloc(room, sizeof(*batch->points));
	if (!batch->syncobjs || !batch->points ||
	    read_batch(queue->device, info, batch))
		goto free;
	if (syncobj)
		add_point(batch, syncobj, 0);

	pthread_mutex_lock(&queue->lock);
	if (STAILQ_EMPTY(&queue->backlog) &&
	    !must_wait(queue->device, batch, 0)) {
		result = run_batch(queue, batch);
	} else if (queue->has_thread || start_thread(queue)) {
		STAILQ_INSERT_TAIL(&queue->backlog, batch, link);
		pthread_cond_broadcast(&queue->changed);
		batch = NULL;
		result = VK_SUCCESS;
	}
	pthread_mutex_unlock(&queue->lock);
free:
	if (batch)
		free_batch(queue->device, batch);
	/* Semaphores may have been reset, or earlier batches run, and that cannot be undone. */
	if (result == VK_ERROR_OUT_OF_HOST_MEMORY)
		return device_lose(queue->device, "no memory for a submission");
	return result;
}

bool queue_has_backlog(VkQueue queue)
{
	bool has_backlog;

	pthread_mutex_lock(&queue->lock);
	has_backlog = !STAILQ_EMPTY(&queue->backlog);
	pthread_mutex_unlock(&queue->lock);
	return has_backlog;
}

VkResult queue_signal(VkQueue queue, uint32_t syncobj)
{
	static const VkSubmitInfo nothing;

	return queue_submit(queue, &nothing, syncobj);
}

VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos,
		       VkFence fence)
{
	uint32_t syncobj = fence ? syncobj_of(&fence->payload) : 0;
	VkResult result = VK_SUCCESS;

	if (!count && fence)
		return queue_signal(queue, syncobj);
	/* Batches of a lost device still go through, for their signals. */
	for (uint32_t n = 0; n < count; n++)
		result = queue_submit(queue, &infos[n],
				      n == count - 1 ? syncobj : 0);
	return result;
}

VkResult vkQueueWaitIdle(VkQueue queue)
{
	pthread_mutex_lock(&queue->lock);
	while (!STAILQ_EMPTY(&queue->backlog))
		pthread_cond_wait(&queue->changed, &queue->lock);
	pthread_mutex_unlock(&queue->lock);
	if (gpu_queue_wait(queue->gpu, GPU_WAIT_FOREVER))
		return device_lose(queue->device, gpu_error());
	return device_status(queue->device);
}

VkResult vkQueueBindSparse(VkQueue queue, uint32_t count,
			   const VkBindSparseInfo *infos, VkFence fence)
{
	return explain(VK_ERROR_FEATURE_NOT_PRESENT,
		       "there are no sparse resources");
}
