/* SPDX-License-Identifier: MIT */
/*
 * A queue is one of the GPU's queues, and a batch of vkQueueSubmit() is a job on it.
 *
 * A program may wait for a point of a timeline before it has submitted the signal, which
 * the kernel refuses, as that fence might never come. Such a batch and those behind it
 * stay in the queue's backlog, from which a thread submits them.
 */
#ifndef VULKAN_QUEUE_H
#define VULKAN_QUEUE_H

#include <sys/queue.h>

#include "runtime/vulkan/device.h"

struct VkQueue_T {
	VK_LOADER_DATA loader;
	VkDevice device;
	enum queue_family family;
	struct gpu_queue *gpu;
	/* Guards the rest. */
	pthread_mutex_t lock;
	pthread_cond_t changed;
	/* The first stays here until it has been submitted. */
	STAILQ_HEAD(, batch) backlog;
	bool has_thread;
	bool is_stopping;
	pthread_t thread;
};

VkResult queue_create(VkDevice device, const VkDeviceQueueCreateInfo *info,
		      VkQueue *queue);
/* Ends its thread. */
void queue_stop(VkQueue queue);

bool queue_has_backlog(VkQueue queue);
/* Submits a batch that only signals a binary syncobj. */
VkResult queue_signal(VkQueue queue, uint32_t syncobj);

#endif
