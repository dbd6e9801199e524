// SPDX-License-Identifier: MIT
#include "runtime/vulkan/present/compositor.h"

#include <drm_fourcc.h>
#include <errno.h>

#include "linux-dmabuf.h"
#include "runtime/vulkan/present/swapchain.h"

/* The last in which the compositor lists its modifiers unasked. */
#define DMA_BUF_VERSION 3

struct import {
	bool is_answered;
	struct wl_buffer *buffer;
};

static void hear_format(void *context, struct zwp_linux_dmabuf_v1 *dma_bufs,
			uint32_t format)
{
}

static void hear_modifier(void *context, struct zwp_linux_dmabuf_v1 *dma_bufs,
			  uint32_t format, uint32_t high, uint32_t low)
{
	struct compositor *compositor = context;

	if (format == DRM_FORMAT_XRGB8888 &&
	    ((uint64_t)high << 32 | low) == DRM_FORMAT_MOD_LINEAR)
		compositor->takes_images = true;
}

static void hear_global(void *context, struct wl_registry *registry,
			uint32_t name, const char *interface, uint32_t version)
{
	static const struct zwp_linux_dmabuf_v1_listener listener = {
		hear_format, hear_modifier
	};
	struct compositor *compositor = context;

	if (compositor->dma_bufs || version < DMA_BUF_VERSION ||
	    strcmp(interface, zwp_linux_dmabuf_v1_interface.name) != 0)
		return;
	compositor->dma_bufs = wl_registry_bind(registry, name,
						&zwp_linux_dmabuf_v1_interface,
						DMA_BUF_VERSION);
	if (compositor->dma_bufs)
		zwp_linux_dmabuf_v1_add_listener(compositor->dma_bufs,
						 &listener, compositor);
}

static void hear_removal(void *context, struct wl_registry *registry,
			 uint32_t name)
{
}

VkResult compositor_open(struct compositor *compositor,
			 struct wl_display *display)
{
	static const struct wl_registry_listener listener = { hear_global,
							      hear_removal };
	struct wl_event_queue *queue = wl_display_create_queue(display);
	struct wl_display *wrapper = queue ? wl_proxy_create_wrapper(display) :
					     NULL;
	struct wl_registry *registry;

	*compositor = (struct compositor){ display, queue };
	if (!wrapper)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	wl_proxy_set_queue((struct wl_proxy *)wrapper, queue);
	registry = wl_display_get_registry(wrapper);
	wl_proxy_wrapper_destroy(wrapper);
	if (!registry)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	wl_registry_add_listener(registry, &listener, compositor);
	/* The first brings the globals, and the second the modifiers. */
	if (wl_display_roundtrip_queue(display, queue) >= 0)
		wl_display_roundtrip_queue(display, queue);
	wl_registry_destroy(registry);
	return VK_SUCCESS;
}

void compositor_close(struct compositor *compositor)
{
	if (compositor->dma_bufs)
		zwp_linux_dmabuf_v1_destroy(compositor->dma_bufs);
	if (compositor->queue)
		wl_event_queue_destroy(compositor->queue);
}

static VkResult lose(struct compositor *compositor)
{
	return explain(
		VK_ERROR_SURFACE_LOST_KHR, "lost the Wayland compositor: %s",
		strerror(wl_display_get_error(compositor->display) ?: EPIPE));
}

VkResult compositor_dispatch(struct compositor *compositor,
			     struct wl_event_queue *queue, int64_t deadline)
{
	struct wl_display *display = compositor->display;

	if (wl_display_get_error(display))
		return lose(compositor);
	/* It fails if the queue has events already, which any thread may have read. */
	if (!wl_display_prepare_read_queue(display, queue)) {
		VkResult result;

		wl_display_flush(display);
		result = await_input(wl_display_get_fd(display), deadline);
		if (result) {
			wl_display_cancel_read(display);
			return result == VK_TIMEOUT ? result : lose(compositor);
		}
		if (wl_display_read_events(display))
			return lose(compositor);
	}
	return wl_display_dispatch_queue_pending(display, queue) < 0 ?
		       lose(compositor) :
		       VK_SUCCESS;
}

static void hear_created(void *context,
			 struct zwp_linux_buffer_params_v1 *parameters,
			 struct wl_buffer *buffer)
{
	*(struct import *)context = (struct import){ true, buffer };
}

static void hear_failed(void *context,
			struct zwp_linux_buffer_params_v1 *parameters)
{
	*(struct import *)context = (struct import){ true, NULL };
}

/* Not by create_immed, after which a refusal may end the program's connection. */
VkResult compositor_import(struct compositor *compositor,
			   struct wl_event_queue *queue, int dma_buf,
			   VkExtent2D size, struct wl_buffer **buffer)
{
	static const struct zwp_linux_buffer_params_v1_listener listener = {
		hear_created, hear_failed
	};
	struct zwp_linux_buffer_params_v1 *parameters =
		zwp_linux_dmabuf_v1_create_params(compositor->dma_bufs);
	struct import import = { 0 };
	VkResult result = VK_SUCCESS;

	if (!parameters)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	wl_proxy_set_queue((struct wl_proxy *)parameters, queue);
	zwp_linux_buffer_params_v1_add_listener(parameters, &listener, &import);
	zwp_linux_buffer_params_v1_add(parameters, dma_buf, 0, 0,
				       size.width * sizeof(uint32_t),
				       DRM_FORMAT_MOD_LINEAR >> 32,
				       DRM_FORMAT_MOD_LINEAR & UINT32_MAX);
	zwp_linux_buffer_params_v1_create(parameters, size.width, size.height,
					  DRM_FORMAT_XRGB8888, 0);
	while (!result && !import.is_answered)
		result = compositor_dispatch(compositor, queue, INT64_MAX);
	zwp_linux_buffer_params_v1_destroy(parameters);
	*buffer = import.buffer;
	if (!result && !import.buffer)
		return explain(
			VK_ERROR_INITIALIZATION_FAILED,
			"the Wayland compositor cannot import a dma-buf");
	return result;
}
