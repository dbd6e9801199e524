// SPDX-License-Identifier: MIT
/* What surfaces have in common, whatever their window system. */
#include <errno.h>
#include <poll.h>

#include "lib/clock.h"
#include "runtime/vulkan/present/swapchain.h"

#define NS_PER_S 1000000000LL
#define SRGB VK_COLOR_SPACE_SRGB_NONLINEAR_KHR

static const VkSurfaceFormatKHR surface_formats[] = {
	{ VK_FORMAT_B8G8R8A8_UNORM, SRGB },
	{ VK_FORMAT_B8G8R8A8_SRGB, SRGB },
};

void vkDestroySurfaceKHR(VkInstance instance, VkSurfaceKHR surface,
			 const VkAllocationCallbacks *allocator)
{
	if (surface)
		surface->system->destroy(surface);
}

VkResult vkGetPhysicalDeviceSurfaceSupportKHR(VkPhysicalDevice gpu,
					      uint32_t family,
					      VkSurfaceKHR surface,
					      VkBool32 *is_supported)
{
	VkResult result;

	*is_supported = VK_FALSE;
	if (surface->loader.platform != OWN_PLATFORM ||
	    (surface->system->serves && !surface->system->serves(surface, gpu)))
		return VK_SUCCESS;
	result = surface_check(surface);
	*is_supported = !result;
	return result == VK_ERROR_INITIALIZATION_FAILED ? VK_SUCCESS : result;
}

VkResult vkGetPhysicalDeviceSurfaceCapabilitiesKHR(
	VkPhysicalDevice gpu, VkSurfaceKHR surface,
	VkSurfaceCapabilitiesKHR *capabilities)
{
	const VkExtent2D least = { 1, 1 };
	const VkExtent2D most = { TYCHO_MAX_SURFACE_SIZE,
				  TYCHO_MAX_SURFACE_SIZE };
	VkExtent2D size = { 0 };
	VkResult result = surface->system->measure(surface, &size);
	bool is_free = size.width == UINT32_MAX;

	*capabilities = (VkSurfaceCapabilitiesKHR){
		.minImageCount = MIN_SWAPCHAIN_IMAGES,
		.maxImageCount = MAX_SWAPCHAIN_IMAGES,
		.currentExtent = size,
		.minImageExtent = is_free ? least : size,
		.maxImageExtent = is_free ? most : size,
		.maxImageArrayLayers = 1,
		.supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
		.currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
		.supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
		.supportedUsageFlags = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
				       VK_IMAGE_USAGE_TRANSFER_DST_BIT |
				       VK_IMAGE_USAGE_SAMPLED_BIT |
				       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
				       VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
	};
	return result;
}

VkResult vkGetPhysicalDeviceSurfaceFormatsKHR(VkPhysicalDevice gpu,
					      VkSurfaceKHR surface,
					      uint32_t *count,
					      VkSurfaceFormatKHR *list)
{
	return give_list(count, list, surface_formats,
			 COUNT_OF(surface_formats), sizeof(*list));
}

VkResult vkGetPhysicalDeviceSurfacePresentModesKHR(VkPhysicalDevice gpu,
						   VkSurfaceKHR surface,
						   uint32_t *count,
						   VkPresentModeKHR *list)
{
	VkPresentModeKHR modes[VK_PRESENT_MODE_FIFO_KHR + 1] = {
		VK_PRESENT_MODE_FIFO_KHR
	};
	size_t length = 1;

	for (int mode = 0; mode < VK_PRESENT_MODE_FIFO_KHR; mode++)
		if (surface->system->other_modes & 1 << mode)
			modes[length++] = mode;
	return give_list(count, list, modes, length, sizeof(*list));
}

VkResult await_input(int fd, int64_t deadline)
{
	struct pollfd input = { fd, POLLIN };
	int ready;

	do {
		int64_t left_ns = MAX(deadline - (int64_t)monotonic_ns(), 0);
		const struct timespec left = { left_ns / NS_PER_S,
					       left_ns % NS_PER_S };

		ready = ppoll(&input, 1, &left, NULL);
	} while (ready < 0 && errno == EINTR);
	if (!ready)
		return VK_TIMEOUT;
	return input.revents & POLLIN ? VK_SUCCESS : VK_ERROR_SURFACE_LOST_KHR;
}
