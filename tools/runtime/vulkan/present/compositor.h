/* SPDX-License-Identifier: MIT */
/* How dma-bufs are handed to a Wayland compositor. */
#ifndef VULKAN_COMPOSITOR_H
#define VULKAN_COMPOSITOR_H

#include <wayland-client.h>

#include "runtime/vulkan/api.h"

struct compositor {
	struct wl_display *display;
	/* Events go to queues of ours, so that we never run the program's listeners. */
	struct wl_event_queue *queue;
	struct zwp_linux_dmabuf_v1 *dma_bufs;
	/* Whether it takes linear XRGB8888. */
	bool takes_images;
};

/* It waits for the compositor's answers. compositor_close() follows, even if it fails. */
VkResult compositor_open(struct compositor *compositor,
			 struct wl_display *display);
void compositor_close(struct compositor *compositor);

/* Makes a buffer of a swapchain's image, whose events go to the queue. */
VkResult compositor_import(struct compositor *compositor,
			   struct wl_event_queue *queue, int dma_buf,
			   VkExtent2D size, struct wl_buffer **buffer);

/* Runs the listeners for some events; VK_TIMEOUT if none comes by that time. */
VkResult compositor_dispatch(struct compositor *compositor,
			     struct wl_event_queue *queue, int64_t deadline);

#endif
