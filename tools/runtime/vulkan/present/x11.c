// SPDX-License-Identifier: MIT
/*
 * Surfaces in X windows. Presenting waits until the image is drawn, and sends its pixels
 * in PutImage requests. That asks no extension of the server, and keeps to no refresh.
 */
#include <X11/Xlib-xcb.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "runtime/vulkan/present/swapchain.h"

#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

#define COLOR_PLANES 0xffffffU
#define DEPTH_WITH_ALPHA 32
/* X counts a request's length in words. A long one has one more, for that length. */
#define PUT_IMAGE_WORDS (sizeof(xcb_put_image_request_t) / sizeof(uint32_t) + 1)

struct x11_surface {
	struct VkSurfaceKHR_T base;
	xcb_connection_t *server;
	xcb_window_t window;
};

struct x11_chain {
	uint8_t depth;
	/* Graphics contexts that write only those planes. */
	xcb_gcontext_t color;
	xcb_gcontext_t alpha;
	/* An eventfd, since Zink acquires in one thread while it presents in another. */
	int released;
};

static bool has_word_pixels(const xcb_setup_t *setup, uint8_t depth)
{
	const xcb_format_t *pixmaps = xcb_setup_pixmap_formats(setup);

	if (setup->image_byte_order != XCB_IMAGE_ORDER_LSB_FIRST)
		return false;
	for (int n = 0; n < xcb_setup_pixmap_formats_length(setup); n++)
		if (pixmaps[n].depth == depth)
			return pixmaps[n].bits_per_pixel == 32;
	return false;
}

static bool has_xrgb_visual(const xcb_depth_t *depth, xcb_visualid_t id)
{
	const xcb_visualtype_t *visuals = xcb_depth_visuals(depth);

	for (int n = 0; n < xcb_depth_visuals_length(depth); n++)
		if (visuals[n].visual_id == id)
			return visuals[n].red_mask == 0xff0000 &&
			       visuals[n].green_mask == 0xff00 &&
			       visuals[n].blue_mask == 0xff;
	return false;
}

/* Whether windows of that visual have the pixels that our images have. */
static bool is_xrgb(xcb_connection_t *server, xcb_visualid_t id)
{
	const xcb_setup_t *setup = xcb_get_setup(server);

	if (!setup)
		return false;
	for (xcb_screen_iterator_t screen = xcb_setup_roots_iterator(setup);
	     screen.rem; xcb_screen_next(&screen)) {
		xcb_depth_iterator_t each =
			xcb_screen_allowed_depths_iterator(screen.data);

		for (; each.rem; xcb_depth_next(&each))
			if (has_xrgb_visual(each.data, id))
				return has_word_pixels(setup, each.data->depth);
	}
	return false;
}

static VkResult lose(const struct x11_surface *surface,
		     xcb_generic_error_t *error)
{
	bool has_answered = error;

	free(error);
	return explain(
		VK_ERROR_SURFACE_LOST_KHR, "X window %#x: %s", surface->window,
		has_answered ? "there is no such window" : "lost the server");
}

static VkResult check(VkSurfaceKHR base)
{
	struct x11_surface *surface = (struct x11_surface *)base;
	xcb_connection_t *server = surface->server;
	xcb_generic_error_t *error = NULL;
	xcb_get_window_attributes_reply_t *reply =
		xcb_get_window_attributes_reply(
			server,
			xcb_get_window_attributes(server, surface->window),
			&error);
	bool is_usable;

	if (!reply)
		return lose(surface, error);
	is_usable = is_xrgb(server, reply->visual);
	free(reply);
	if (is_usable)
		return VK_SUCCESS;
	return explain(VK_ERROR_INITIALIZATION_FAILED,
		       "X window %#x: its pixels are not XRGB8888",
		       surface->window);
}

static VkResult read_geometry(const struct x11_surface *surface,
			      VkExtent2D *extent, uint8_t *depth)
{
	xcb_generic_error_t *error = NULL;
	xcb_get_geometry_reply_t *reply = xcb_get_geometry_reply(
		surface->server,
		xcb_get_geometry(surface->server, surface->window), &error);

	if (!reply)
		return lose(surface, error);
	*extent = (VkExtent2D){ reply->width, reply->height };
	*depth = reply->depth;
	free(reply);
	return VK_SUCCESS;
}

static VkResult measure(VkSurfaceKHR surface, VkExtent2D *extent)
{
	uint8_t depth;

	return read_geometry((struct x11_surface *)surface, extent, &depth);
}

/* The error of an unchecked request would go to the program, and Xlib would end it. */
static void ignore_error(xcb_connection_t *server, xcb_void_cookie_t checked)
{
	xcb_discard_reply(server, checked.sequence);
}

static xcb_gcontext_t new_context(const struct x11_surface *surface,
				  uint32_t planes)
{
	const uint32_t values[] = { planes, UINT32_MAX };
	xcb_connection_t *server = surface->server;
	xcb_gcontext_t context = xcb_generate_id(server);

	ignore_error(server,
		     xcb_create_gc_checked(
			     server, context, surface->window,
			     XCB_GC_PLANE_MASK | XCB_GC_FOREGROUND, values));
	return context;
}

static VkResult attach(VkSwapchainKHR chain)
{
	struct x11_surface *surface = (struct x11_surface *)chain->surface;
	struct x11_chain *own = calloc(1, sizeof(*own));
	VkExtent2D extent;

	chain->own = own;
	if (!own)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	own->color = new_context(surface, COLOR_PLANES);
	own->alpha = new_context(surface, ~COLOR_PLANES);
	own->released = eventfd(0, EFD_CLOEXEC);
	if (own->released < 0)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	return read_geometry(surface, &extent, &own->depth);
}

static void detach(VkSwapchainKHR chain)
{
	xcb_connection_t *server =
		((struct x11_surface *)chain->surface)->server;
	struct x11_chain *own = chain->own;

	if (!own)
		return;
	ignore_error(server, xcb_free_gc_checked(server, own->color));
	ignore_error(server, xcb_free_gc_checked(server, own->alpha));
	if (own->released >= 0)
		close(own->released);
	free(own);
}

static void put_image(VkSwapchainKHR chain, const uint32_t *pixels)
{
	struct x11_surface *surface = (struct x11_surface *)chain->surface;
	xcb_connection_t *server = surface->server;
	struct x11_chain *own = chain->own;
	uint32_t width = chain->extent.width, height = chain->extent.height;
	const xcb_rectangle_t all = { 0, 0, width, height };
	/* It is zero if the connection has failed. */
	size_t most_words = xcb_get_maximum_request_length(server);
	size_t most_rows;

	if (most_words < PUT_IMAGE_WORDS + width)
		return;
	most_rows = (most_words - PUT_IMAGE_WORDS) / width;
	/* Surfaces are opaque, whatever alpha their images have. */
	if (own->depth == DEPTH_WITH_ALPHA)
		ignore_error(server, xcb_poly_fill_rectangle_checked(
					     server, surface->window,
					     own->alpha, 1, &all));
	for (size_t y = 0; y < height; y += most_rows) {
		size_t rows = MIN(most_rows, height - y);

		ignore_error(server,
			     xcb_put_image_checked(
				     server, XCB_IMAGE_FORMAT_Z_PIXMAP,
				     surface->window, own->color, width, rows,
				     0, y, 0, own->depth,
				     rows * width * sizeof(*pixels),
				     (const uint8_t *)(pixels + y * width)));
	}
}

static VkResult present(VkSwapchainKHR chain, struct swapchain_image *image,
			int drawn)
{
	VkResult result = await_input(drawn, INT64_MAX) ?:
				  device_status(chain->device);
	struct x11_chain *own = chain->own;
	VkExtent2D extent = { 0 };

	if (!result) {
		put_image(chain, gpu_buffer_cpu(image->memory->buffer));
		/* Waiting for the answer also keeps us from getting ahead of the server. */
		result = measure(chain->surface, &extent);
	}
	if (!result && (extent.width != chain->extent.width ||
			extent.height != chain->extent.height))
		result = VK_ERROR_OUT_OF_DATE_KHR;
	image->owner = OWNER_NONE;
	eventfd_write(own->released, 1);
	return result;
}

static VkResult await_release(VkSwapchainKHR chain, int64_t deadline)
{
	struct x11_chain *own = chain->own;
	VkResult result = await_input(own->released, deadline);
	eventfd_t count;

	if (!result)
		eventfd_read(own->released, &count);
	return result;
}

static void destroy(VkSurfaceKHR surface)
{
	free(surface);
}

static const struct window_system x11 = {
	/* The CPU reads them. */
	.memory_type = MEMORY_IN_SYSTEM,
	.other_modes = 1 << VK_PRESENT_MODE_IMMEDIATE_KHR,
	.check = check,
	.measure = measure,
	.attach = attach,
	.detach = detach,
	.present = present,
	.await_release = await_release,
	.destroy = destroy,
};

static VkResult create_surface(xcb_connection_t *server, xcb_window_t window,
			       VkSurfaceKHR *made)
{
	struct x11_surface *surface = malloc(sizeof(*surface));

	if (!surface)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	*surface = (struct x11_surface){ surface_of(&x11), server, window };
	*made = &surface->base;
	return VK_SUCCESS;
}

VkResult vkCreateXcbSurfaceKHR(VkInstance instance,
			       const VkXcbSurfaceCreateInfoKHR *info,
			       const VkAllocationCallbacks *allocator,
			       VkSurfaceKHR *made)
{
	return create_surface(info->connection, info->window, made);
}

VkResult vkCreateXlibSurfaceKHR(VkInstance instance,
				const VkXlibSurfaceCreateInfoKHR *info,
				const VkAllocationCallbacks *allocator,
				VkSurfaceKHR *made)
{
	return create_surface(XGetXCBConnection(info->dpy), info->window, made);
}

VkBool32 vkGetPhysicalDeviceXcbPresentationSupportKHR(VkPhysicalDevice gpu,
						      uint32_t family,
						      xcb_connection_t *server,
						      xcb_visualid_t visual)
{
	return is_xrgb(server, visual);
}

VkBool32 vkGetPhysicalDeviceXlibPresentationSupportKHR(VkPhysicalDevice gpu,
						       uint32_t family,
						       Display *display,
						       VisualID visual)
{
	return is_xrgb(XGetXCBConnection(display), visual);
}
