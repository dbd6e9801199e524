/* SPDX-License-Identifier: MIT */
/* Fences and semaphores are both DRM syncobjs. */
#ifndef VULKAN_SYNC_H
#define VULKAN_SYNC_H

#include "runtime/vulkan/device.h"

/* How often a thread that waits for a signal looks whether the device has been lost. */
#define LOSS_CHECK_NS 100000000

struct payload {
	uint32_t permanent;
	/* If not zero, this one serves until the next reset. */
	uint32_t temporary;
};

struct VkFence_T {
	struct payload payload;
};

struct VkSemaphore_T {
	struct payload payload;
	bool is_timeline;
};

static inline uint32_t syncobj_of(const struct payload *payload)
{
	return payload->temporary ?: payload->permanent;
}

/* The CLOCK_MONOTONIC time at which a timeout ends. */
int64_t deadline_after(uint64_t timeout_ns);

/* Waits until each point has a fence, which need not have signalled; 0 or -errno. */
int await_submission(VkDevice device, uint32_t *syncobjs, uint64_t *points,
		     uint32_t count, int64_t deadline);

/* Resets a binary payload, and gives its fence in a syncobj that the caller destroys. */
VkResult payload_take(VkDevice device, struct payload *payload,
		      uint32_t *syncobj);
/* Gives a syncobj with a sync file's fence; -1 stands for one that has signalled. */
VkResult syncobj_from_file(VkDevice device, int file, uint32_t *syncobj);

#endif
