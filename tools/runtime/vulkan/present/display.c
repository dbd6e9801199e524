// SPDX-License-Identifier: MIT
/* VK_KHR_display's questions about the monitor, its modes and its plane. */
#include "runtime/vulkan/present/display.h"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

int kms_open(const char *node)
{
	int fd = node ? open(node, O_RDWR | O_CLOEXEC) : -1;

	if (fd >= 0 && drmSetClientCap(fd, DRM_CLIENT_CAP_ATOMIC, 1)) {
		close(fd);
		return -1;
	}
	return fd;
}

uint32_t kms_property(int fd, uint32_t object, const char *name,
		      uint64_t *value)
{
	drmModeObjectProperties *all =
		drmModeObjectGetProperties(fd, object, DRM_MODE_OBJECT_ANY);
	uint32_t id = 0;

	for (uint32_t n = 0; all && n < all->count_props && !id; n++) {
		drmModePropertyRes *each =
			drmModeGetProperty(fd, all->props[n]);

		if (each && !strcmp(each->name, name))
			id = each->prop_id;
		if (id && value)
			*value = all->prop_values[n];
		drmModeFreeProperty(each);
	}
	drmModeFreeObjectProperties(all);
	return id;
}

static uint32_t find_primary_plane(int fd)
{
	drmModePlaneRes *planes = drmModeGetPlaneResources(fd);
	uint32_t found = 0;
	uint64_t type;

	for (uint32_t n = 0; planes && n < planes->count_planes; n++)
		if (kms_property(fd, planes->planes[n], "type", &type) &&
		    type == DRM_PLANE_TYPE_PRIMARY)
			found = planes->planes[n];
	drmModeFreePlaneResources(planes);
	return found;
}

static VkDisplayKHR read_display(int fd)
{
	drmModeRes *card = drmModeGetResources(fd);
	drmModeConnector *monitor =
		card && card->count_connectors ?
			drmModeGetConnector(fd, card->connectors[0]) :
			NULL;
	VkDisplayKHR display = NULL;

	if (monitor && monitor->count_modes)
		display = ALLOCATE_WITH(struct VkDisplayKHR_T, modes,
					monitor->count_modes);
	if (display) {
		display->connector = monitor->connector_id;
		display->crtc = card->crtcs[0];
		display->plane = find_primary_plane(fd);
		display->millimetres =
			(VkExtent2D){ monitor->mmWidth, monitor->mmHeight };
		display->mode_count = monitor->count_modes;
		for (int n = 0; n < monitor->count_modes; n++)
			display->modes[n] = (struct VkDisplayModeKHR_T){
				display, monitor->modes[n]
			};
	}
	drmModeFreeConnector(monitor);
	drmModeFreeResources(card);
	return display;
}

/* Whoever opens the node first becomes its master, so it is closed again at once. */
static VkDisplayKHR display_of(VkPhysicalDevice gpu)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	const char *node = gpu->drm->nodes[DRM_NODE_PRIMARY];
	int fd;

	pthread_mutex_lock(&lock);
	fd = gpu->display ? -1 : kms_open(node);
	if (fd >= 0) {
		gpu->display = read_display(fd);
		close(fd);
		if (gpu->display)
			gpu->display->node = node;
	}
	pthread_mutex_unlock(&lock);
	return gpu->display;
}

static VkDisplayModeParametersKHR parameters_of(VkDisplayModeKHR mode)
{
	const drmModeModeInfo *timing = &mode->timing;

	return (VkDisplayModeParametersKHR){
		{ timing->hdisplay, timing->vdisplay },
		/* From kilohertz for pixels to millihertz for frames. */
		timing->clock * 1000000ULL / timing->htotal / timing->vtotal,
	};
}

VkResult vkGetPhysicalDeviceDisplayPropertiesKHR(VkPhysicalDevice gpu,
						 uint32_t *count,
						 VkDisplayPropertiesKHR *list)
{
	VkDisplayPropertiesKHR only = {
		.display = display_of(gpu),
		.displayName = "Tycho's monitor",
		.supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
	};

	if (only.display) {
		only.physicalDimensions = only.display->millimetres;
		only.physicalResolution =
			parameters_of(only.display->modes).visibleRegion;
	}
	return give_list(count, list, &only, !!only.display, sizeof(only));
}

VkResult
vkGetPhysicalDeviceDisplayPlanePropertiesKHR(VkPhysicalDevice gpu,
					     uint32_t *count,
					     VkDisplayPlanePropertiesKHR *list)
{
	const VkDisplayPlanePropertiesKHR only = { display_of(gpu) };

	return give_list(count, list, &only, !!only.currentDisplay,
			 sizeof(only));
}

VkResult vkGetDisplayPlaneSupportedDisplaysKHR(VkPhysicalDevice gpu,
					       uint32_t plane, uint32_t *count,
					       VkDisplayKHR *list)
{
	VkDisplayKHR only = display_of(gpu);

	return give_list(count, list, &only, !!only, sizeof(VkDisplayKHR));
}

VkResult vkGetDisplayModePropertiesKHR(VkPhysicalDevice gpu,
				       VkDisplayKHR display, uint32_t *count,
				       VkDisplayModePropertiesKHR *list)
{
	*count = list ? MIN(*count, display->mode_count) : display->mode_count;
	for (uint32_t n = 0; list && n < *count; n++)
		list[n] = (VkDisplayModePropertiesKHR){
			&display->modes[n], parameters_of(&display->modes[n])
		};
	return *count < display->mode_count ? VK_INCOMPLETE : VK_SUCCESS;
}

/* The monitor shows only its own modes, so this finds one within 0.5 Hz. */
VkResult vkCreateDisplayModeKHR(VkPhysicalDevice gpu, VkDisplayKHR display,
				const VkDisplayModeCreateInfoKHR *info,
				const VkAllocationCallbacks *allocator,
				VkDisplayModeKHR *mode)
{
	const VkDisplayModeParametersKHR *wanted = &info->parameters;

	for (uint32_t n = 0; n < display->mode_count; n++) {
		VkDisplayModeParametersKHR has =
			parameters_of(&display->modes[n]);

		if (has.visibleRegion.width == wanted->visibleRegion.width &&
		    has.visibleRegion.height == wanted->visibleRegion.height &&
		    labs((long)has.refreshRate - wanted->refreshRate) <= 500) {
			*mode = &display->modes[n];
			return VK_SUCCESS;
		}
	}
	return VK_ERROR_INITIALIZATION_FAILED;
}

VkResult
vkGetDisplayPlaneCapabilitiesKHR(VkPhysicalDevice gpu, VkDisplayModeKHR mode,
				 uint32_t plane,
				 VkDisplayPlaneCapabilitiesKHR *capabilities)
{
	VkExtent2D size = parameters_of(mode).visibleRegion;

	*capabilities = (VkDisplayPlaneCapabilitiesKHR){
		.supportedAlpha = VK_DISPLAY_PLANE_ALPHA_OPAQUE_BIT_KHR,
		.minSrcExtent = size,
		.maxSrcExtent = size,
		.minDstExtent = size,
		.maxDstExtent = size,
	};
	return VK_SUCCESS;
}
