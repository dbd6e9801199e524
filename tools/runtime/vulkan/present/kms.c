// SPDX-License-Identifier: MIT
/*
 * Surfaces on the display itself. Presenting is an atomic commit that waits in the kernel
 * for the image's fence. Only one can be pending, so the next present waits for its flip.
 */
#include <drm_fourcc.h>
#include <errno.h>
#include <unistd.h>

#include "runtime/vulkan/present/display.h"
#include "runtime/vulkan/present/swapchain.h"

#define RESET_POLL_US 10000
#define RESET_TRIES 3000

struct kms_surface {
	struct VkSurfaceKHR_T base;
	VkDisplayModeKHR mode;
	/* Guards the rest: one thread may destroy an old swapchain as another presents. */
	pthread_mutex_t lock;
	/* While any swapchain is attached, we are the display's master. */
	unsigned int chains;
	int fd;
	/* All of a commit but the two properties that follow. */
	drmModeAtomicReq *request;
	uint32_t framebuffer_property;
	uint32_t fence_property;
	struct swapchain_image *shown;
	struct swapchain_image *pending;
};

/* The loader has every driver make a surface, whoever's the mode is. */
static bool serves(VkSurfaceKHR base, VkPhysicalDevice gpu)
{
	for (uint32_t n = 0; gpu->display && n < gpu->display->mode_count; n++)
		if (((struct kms_surface *)base)->mode ==
		    &gpu->display->modes[n])
			return true;
	return false;
}

static VkResult measure(VkSurfaceKHR base, VkExtent2D *extent)
{
	const drmModeModeInfo *timing =
		&((struct kms_surface *)base)->mode->timing;

	*extent = (VkExtent2D){ timing->hdisplay, timing->vdisplay };
	return VK_SUCCESS;
}

static bool set(struct kms_surface *surface, uint32_t object, const char *name,
		uint64_t value)
{
	uint32_t property = kms_property(surface->fd, object, name, NULL);

	return drmModeAtomicAddProperty(surface->request, object, property,
					value) >= 0;
}

static bool prepare_request(struct kms_surface *s)
{
	const drmModeModeInfo *timing = &s->mode->timing;
	VkDisplayKHR display = s->mode->display;
	uint32_t plane = display->plane, blob;

	s->framebuffer_property = kms_property(s->fd, plane, "FB_ID", NULL);
	s->fence_property = kms_property(s->fd, plane, "IN_FENCE_FD", NULL);
	s->request = drmModeAtomicAlloc();
	return !drmModeCreatePropertyBlob(s->fd, timing, sizeof(*timing),
					  &blob) &&
	       set(s, display->connector, "CRTC_ID", display->crtc) &&
	       set(s, display->crtc, "MODE_ID", blob) &&
	       set(s, display->crtc, "ACTIVE", 1) &&
	       set(s, plane, "CRTC_ID", display->crtc) &&
	       set(s, plane, "CRTC_X", 0) && set(s, plane, "CRTC_Y", 0) &&
	       set(s, plane, "CRTC_W", timing->hdisplay) &&
	       set(s, plane, "CRTC_H", timing->vdisplay) &&
	       set(s, plane, "SRC_X", 0) && set(s, plane, "SRC_Y", 0) &&
	       set(s, plane, "SRC_W", timing->hdisplay << 16) &&
	       set(s, plane, "SRC_H", timing->vdisplay << 16);
}

static VkResult take_display(struct kms_surface *surface)
{
	const char *node = surface->mode->display->node;

	surface->fd = kms_open(node);
	if (surface->fd < 0)
		return explain(VK_ERROR_SURFACE_LOST_KHR, "cannot open %s: %s",
			       node, strerror(errno));
	if (!drmIsMaster(surface->fd))
		return explain(VK_ERROR_NATIVE_WINDOW_IN_USE_KHR,
			       "another program has the display");
	return prepare_request(surface) ? VK_SUCCESS :
					  VK_ERROR_OUT_OF_HOST_MEMORY;
}

static VkResult add_framebuffer(int fd, VkExtent2D size,
				struct swapchain_image *image)
{
	uint32_t handles[4] = { 0 }, offsets[4] = { 0 }, id = 0;
	const uint32_t pitches[4] = { size.width * sizeof(uint32_t) };
	int err = drmPrimeFDToHandle(fd, image->memory->dma_buf, handles) ?:
			  drmModeAddFB2(fd, size.width, size.height,
					DRM_FORMAT_XRGB8888, handles, pitches,
					offsets, &id, 0);
	VkResult result = err ? explain(VK_ERROR_INITIALIZATION_FAILED,
					"cannot make a framebuffer: %s",
					strerror(errno)) :
				VK_SUCCESS;

	drmCloseBufferHandle(fd, handles[0]);
	image->buffer = id;
	return result;
}

static VkResult attach(VkSwapchainKHR chain)
{
	struct kms_surface *surface = (struct kms_surface *)chain->surface;
	VkResult result;

	pthread_mutex_lock(&surface->lock);
	result = surface->chains++ ? VK_SUCCESS : take_display(surface);
	pthread_mutex_unlock(&surface->lock);
	for (uint32_t n = 0; n < chain->image_count && !result; n++)
		result = add_framebuffer(surface->fd, chain->extent,
					 &chain->images[n]);
	return result;
}

static void flipped(int fd, unsigned int sequence, unsigned int seconds,
		    unsigned int microseconds, void *context)
{
	struct kms_surface *surface = context;

	if (surface->shown)
		surface->shown->owner = OWNER_NONE;
	surface->shown = surface->pending;
	surface->pending = NULL;
}

/* The lock stays held, so that no other thread takes the event from us. */
static VkResult await_flip(struct kms_surface *surface, int64_t deadline)
{
	drmEventContext events = { .version = 2, .page_flip_handler = flipped };
	VkResult result = VK_SUCCESS;

	while (surface->pending && !result) {
		result = await_input(surface->fd, deadline);
		if (!result && drmHandleEvent(surface->fd, &events))
			result = VK_ERROR_SURFACE_LOST_KHR;
	}
	return result;
}

static VkResult await_release(VkSwapchainKHR chain, int64_t deadline)
{
	struct kms_surface *surface = (struct kms_surface *)chain->surface;
	bool has_free = false;
	VkResult result;

	pthread_mutex_lock(&surface->lock);
	result = await_flip(surface, deadline);
	for (uint32_t n = 0; n < chain->image_count; n++)
		has_free |= chain->images[n].owner == OWNER_NONE;
	pthread_mutex_unlock(&surface->lock);
	/* With no flip pending, only the deadline can come. */
	return result || has_free ? result : await_input(surface->fd, deadline);
}

static void remove_framebuffer(struct kms_surface *surface,
			       struct swapchain_image *image)
{
	if (surface->pending == image && await_flip(surface, INT64_MAX))
		surface->pending = NULL;
	if (surface->shown == image)
		surface->shown = NULL;
	if (image->buffer)
		drmModeRmFB(surface->fd, image->buffer);
}

static void detach(VkSwapchainKHR chain)
{
	struct kms_surface *surface = (struct kms_surface *)chain->surface;

	pthread_mutex_lock(&surface->lock);
	/* Removing what is shown would turn off the display under the next flip. */
	for (uint32_t n = 0; n < chain->image_count; n++)
		if (surface->shown == &chain->images[n])
			await_flip(surface, INT64_MAX);
	for (uint32_t n = 0; n < chain->image_count; n++)
		remove_framebuffer(surface, &chain->images[n]);
	if (!--surface->chains) {
		drmModeAtomicFree(surface->request);
		surface->request = NULL;
		if (surface->fd >= 0)
			close(surface->fd);
	}
	pthread_mutex_unlock(&surface->lock);
}

/* No flip of ours is pending, so EBUSY means that the card is being reset. */
static int commit(struct kms_surface *surface)
{
	const uint32_t flags = DRM_MODE_ATOMIC_NONBLOCK |
			       DRM_MODE_ATOMIC_ALLOW_MODESET |
			       DRM_MODE_PAGE_FLIP_EVENT;

	for (int tries = RESET_TRIES;; tries--) {
		int err = drmModeAtomicCommit(surface->fd, surface->request,
					      flags, surface);

		if (err != -EBUSY || !tries)
			return err;
		usleep(RESET_POLL_US);
	}
}

static VkResult flip(struct kms_surface *surface, struct swapchain_image *image,
		     int drawn)
{
	drmModeAtomicReq *request = surface->request;
	int common = drmModeAtomicGetCursor(request);
	uint32_t plane = surface->mode->display->plane;
	int err;

	if (drmModeAtomicAddProperty(request, plane,
				     surface->framebuffer_property,
				     image->buffer) < 0 ||
	    drmModeAtomicAddProperty(request, plane, surface->fence_property,
				     drawn) < 0)
		err = -ENOMEM;
	else
		err = commit(surface);
	drmModeAtomicSetCursor(request, common);
	if (err)
		return explain(VK_ERROR_SURFACE_LOST_KHR, "cannot flip: %s",
			       strerror(-err));
	surface->pending = image;
	return VK_SUCCESS;
}

static VkResult present(VkSwapchainKHR chain, struct swapchain_image *image,
			int drawn)
{
	struct kms_surface *surface = (struct kms_surface *)chain->surface;
	VkResult result;

	pthread_mutex_lock(&surface->lock);
	result = await_flip(surface, INT64_MAX) ?: flip(surface, image, drawn);
	pthread_mutex_unlock(&surface->lock);
	return result;
}

static void destroy(VkSurfaceKHR surface)
{
	pthread_mutex_destroy(&((struct kms_surface *)surface)->lock);
	free(surface);
}

static const struct window_system kms = {
	.memory_type = MEMORY_ON_CARD,
	.serves = serves,
	.measure = measure,
	.attach = attach,
	.detach = detach,
	.present = present,
	.await_release = await_release,
	.destroy = destroy,
};

VkResult vkCreateDisplayPlaneSurfaceKHR(
	VkInstance instance, const VkDisplaySurfaceCreateInfoKHR *info,
	const VkAllocationCallbacks *allocator, VkSurfaceKHR *made)
{
	struct kms_surface *surface = calloc(1, sizeof(*surface));

	if (!surface)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	surface->base = surface_of(&kms);
	pthread_mutex_init(&surface->lock, NULL);
	surface->mode = info->displayMode;
	*made = &surface->base;
	return VK_SUCCESS;
}
