/* SPDX-License-Identifier: MIT */
/* A job of libgpu's, while command buffers are added to it. */
#ifndef VULKAN_JOB_H
#define VULKAN_JOB_H

#include "runtime/vulkan/commands/command.h"

struct job {
	VkDevice device;
	struct gpu_queue *queue;
	/* The first failure, after which nothing more is added. */
	int error;
	uint32_t packets;
	const struct targets *targets;
	uint64_t occlusion_address;
	/* The dma-bufs that it uses. */
	struct shared_use *uses;
	size_t use_count;
};

void job_begin(struct job *job, VkDevice device, struct gpu_queue *queue);
void job_wait(struct job *job, uint32_t syncobj, uint64_t point);
void job_add_commands(struct job *job, VkCommandBuffer buffer);
void job_signal(struct job *job, uint32_t syncobj, uint64_t point);
/* Returns 0 or a negative errno. Unless the device is lost by then, gpu_error() says why. */
int job_submit(struct job *job);

/* implicit_sync.c: the job waits for a dma-buf's fences, and leaves its own there. */
void job_sync_implicitly(struct job *job,
			 const struct implicit_sync_command *share);
/* Calls gpu_queue_submit(), unless the job has failed. */
void job_submit_shared(struct job *job);

#endif
