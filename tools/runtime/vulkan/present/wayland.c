// SPDX-License-Identifier: MIT
/*
 * Surfaces in Wayland windows. The compositor gets each image as a dma-buf, before it has
 * been drawn, and finds the drawing's fence in it.
 */
#include <errno.h>
#include <linux/dma-buf.h>

#include "runtime/vulkan/present/compositor.h"
#include "runtime/vulkan/present/swapchain.h"

#include <vulkan/vulkan_wayland.h>

struct wayland_surface {
	struct VkSurfaceKHR_T base;
	struct compositor compositor;
	struct wl_surface *window;
};

struct wayland_chain {
	/*
	 * Zink acquires in one thread while it presents in another. With a queue for
	 * each, neither takes the event that the other waits for.
	 */
	struct wl_event_queue *releases;
	struct wl_event_queue *frames;
	/* A wrapper, whose frame callbacks go to frames. */
	struct wl_surface *window;
	/* Until the compositor is ready for the next image. */
	struct wl_callback *frame;
	struct wl_buffer *buffers[MAX_SWAPCHAIN_IMAGES];
};

static struct compositor *compositor_of(VkSurfaceKHR surface)
{
	return &((struct wayland_surface *)surface)->compositor;
}

static VkResult check(VkSurfaceKHR surface)
{
	if (compositor_of(surface)->takes_images)
		return VK_SUCCESS;
	return explain(
		VK_ERROR_INITIALIZATION_FAILED,
		"the Wayland compositor takes no linear XRGB8888 by zwp_linux_dmabuf_v1");
}

static VkResult measure(VkSurfaceKHR surface, VkExtent2D *extent)
{
	*extent = (VkExtent2D){ UINT32_MAX, UINT32_MAX };
	return VK_SUCCESS;
}

static void hear_release(void *image, struct wl_buffer *buffer)
{
	((struct swapchain_image *)image)->owner = OWNER_NONE;
}

static VkResult attach(VkSwapchainKHR chain)
{
	static const struct wl_buffer_listener listener = { hear_release };
	struct wayland_surface *surface =
		(struct wayland_surface *)chain->surface;
	struct wayland_chain *own = calloc(1, sizeof(*own));

	chain->own = own;
	if (!own)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	own->releases = wl_display_create_queue(surface->compositor.display);
	own->frames = wl_display_create_queue(surface->compositor.display);
	own->window = wl_proxy_create_wrapper(surface->window);
	if (!own->releases || !own->frames || !own->window)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	wl_proxy_set_queue((struct wl_proxy *)own->window, own->frames);
	for (uint32_t n = 0; n < chain->image_count; n++) {
		struct swapchain_image *image = &chain->images[n];
		VkResult result =
			compositor_import(&surface->compositor, own->releases,
					  image->memory->dma_buf, chain->extent,
					  &own->buffers[n]);

		if (result)
			return result;
		wl_buffer_add_listener(own->buffers[n], &listener, image);
	}
	return VK_SUCCESS;
}

static void detach(VkSwapchainKHR chain)
{
	struct wayland_chain *own = chain->own;

	if (!own)
		return;
	for (uint32_t n = 0; n < chain->image_count; n++)
		if (own->buffers[n])
			wl_buffer_destroy(own->buffers[n]);
	if (own->frame)
		wl_callback_destroy(own->frame);
	if (own->window)
		wl_proxy_wrapper_destroy(own->window);
	if (own->frames)
		wl_event_queue_destroy(own->frames);
	if (own->releases)
		wl_event_queue_destroy(own->releases);
	free(own);
	/* The compositor holds the images' memory until it hears of this. */
	wl_display_flush(compositor_of(chain->surface)->display);
}

static void hear_frame(void *own, struct wl_callback *frame, uint32_t time_ms)
{
	((struct wayland_chain *)own)->frame = NULL;
	wl_callback_destroy(frame);
}

/* Waits until the last image has been shown, and asks to hear the same of the next. */
static VkResult await_turn(VkSwapchainKHR chain)
{
	static const struct wl_callback_listener listener = { hear_frame };
	struct wayland_chain *own = chain->own;

	while (own->frame) {
		VkResult result = compositor_dispatch(
			compositor_of(chain->surface), own->frames, INT64_MAX);

		if (result)
			return result;
	}
	own->frame = wl_surface_frame(own->window);
	if (!own->frame)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	wl_callback_add_listener(own->frame, &listener, own);
	return VK_SUCCESS;
}

static VkResult present(VkSwapchainKHR chain, struct swapchain_image *image,
			int drawn)
{
	struct dma_buf_import_sync_file fence = { DMA_BUF_SYNC_WRITE, drawn };
	struct wayland_chain *own = chain->own;

	if (drmIoctl(image->memory->dma_buf, DMA_BUF_IOCTL_IMPORT_SYNC_FILE,
		     &fence))
		return explain(VK_ERROR_SURFACE_LOST_KHR,
			       "cannot add to a dma-buf's fences: %s",
			       strerror(errno));
	if (chain->mode != VK_PRESENT_MODE_MAILBOX_KHR) {
		VkResult result = await_turn(chain);

		if (result)
			return result;
	}
	wl_surface_attach(own->window, own->buffers[image - chain->images], 0,
			  0);
	wl_surface_damage(own->window, 0, 0, INT32_MAX, INT32_MAX);
	wl_surface_commit(own->window);
	wl_display_flush(compositor_of(chain->surface)->display);
	return VK_SUCCESS;
}

static VkResult await_release(VkSwapchainKHR chain, int64_t deadline)
{
	struct wayland_chain *own = chain->own;

	return compositor_dispatch(compositor_of(chain->surface), own->releases,
				   deadline);
}

static void destroy(VkSurfaceKHR surface)
{
	compositor_close(compositor_of(surface));
	free(surface);
}

static const struct window_system wayland = {
	.memory_type = MEMORY_ON_CARD,
	.other_modes = 1 << VK_PRESENT_MODE_MAILBOX_KHR,
	.check = check,
	.measure = measure,
	.attach = attach,
	.detach = detach,
	.present = present,
	.await_release = await_release,
	.destroy = destroy,
};

VkResult vkCreateWaylandSurfaceKHR(VkInstance instance,
				   const VkWaylandSurfaceCreateInfoKHR *info,
				   const VkAllocationCallbacks *allocator,
				   VkSurfaceKHR *made)
{
	struct wayland_surface *surface = calloc(1, sizeof(*surface));
	VkResult result;

	if (!surface)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	surface->base = surface_of(&wayland);
	surface->window = info->surface;
	result = compositor_open(&surface->compositor, info->display);
	if (result)
		destroy(&surface->base);
	else
		*made = &surface->base;
	return result;
}

VkBool32 vkGetPhysicalDeviceWaylandPresentationSupportKHR(
	VkPhysicalDevice gpu, uint32_t family, struct wl_display *display)
{
	struct compositor compositor;

	compositor_open(&compositor, display);
	compositor_close(&compositor);
	return compositor.takes_images;
}
