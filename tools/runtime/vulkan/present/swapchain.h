/* SPDX-License-Identifier: MIT */
/* Swapchains, and what they need of the window system behind a surface. */
#ifndef VULKAN_SWAPCHAIN_H
#define VULKAN_SWAPCHAIN_H

#include "runtime/vulkan/image.h"

/* In VkIcdSurfaceBase, a value that is none of the loader's. */
#define OWN_PLATFORM 0x7479
#define MIN_SWAPCHAIN_IMAGES 2
#define MAX_SWAPCHAIN_IMAGES 8

enum image_owner {
	OWNER_NONE,
	OWNER_PROGRAM,
	OWNER_WINDOW_SYSTEM,
};

/* Its pixels are DRM_FORMAT_XRGB8888, in rows with no gaps. */
struct swapchain_image {
	VkImage image;
	VkDeviceMemory memory;
	enum image_owner owner;
	/* The window system's name for it, or 0. */
	uintptr_t buffer;
};

struct VkSwapchainKHR_T {
	VkDevice device;
	VkSurfaceKHR surface;
	VkExtent2D extent;
	VkPresentModeKHR mode;
	/* For the window system's use. */
	void *own;
	/* For the fence of the queue that presents. */
	uint32_t syncobj;
	uint32_t image_count;
	struct swapchain_image images[MAX_SWAPCHAIN_IMAGES];
};

struct window_system {
	/* Where its images must lie. */
	enum memory_type memory_type;
	/* A bit for each VkPresentModeKHR that it has besides FIFO. */
	uint32_t other_modes;
	/*
	 * If not NULL, it explains why a surface cannot show our images, and gives
	 * VK_ERROR_INITIALIZATION_FAILED unless the surface is lost.
	 */
	VkResult (*check)(VkSurfaceKHR surface);
	/* If not NULL, whether the surface is on that GPU's monitor. */
	bool (*serves)(VkSurfaceKHR surface, VkPhysicalDevice gpu);
	/* The size that images must have, or UINT32_MAX for any. */
	VkResult (*measure)(VkSurfaceKHR surface, VkExtent2D *extent);
	/* The images exist from before attach() until after detach(), which always follows. */
	VkResult (*attach)(VkSwapchainKHR chain);
	void (*detach)(VkSwapchainKHR chain);
	/* Shows the image at a refresh after the sync file, which stays the caller's. */
	VkResult (*present)(VkSwapchainKHR chain, struct swapchain_image *image,
			    int drawn);
	/*
	 * Takes in some events, which may set images' owners to OWNER_NONE. It gives
	 * VK_TIMEOUT if none comes by that CLOCK_MONOTONIC time.
	 */
	VkResult (*await_release)(VkSwapchainKHR chain, int64_t deadline);
	void (*destroy)(VkSurfaceKHR surface);
};

/* Each window system's surface starts with this. */
struct VkSurfaceKHR_T {
	/* The loader passes a surface of its own for a window system that we lack. */
	VkIcdSurfaceBase loader;
	const struct window_system *system;
	/* The swapchain that has not been retired, if any. */
	VkSwapchainKHR chain;
};

static inline struct VkSurfaceKHR_T
surface_of(const struct window_system *system)
{
	return (struct VkSurfaceKHR_T){ { OWN_PLATFORM }, system };
}

static inline VkResult surface_check(VkSurfaceKHR surface)
{
	return surface->system->check ? surface->system->check(surface) :
					VK_SUCCESS;
}

/* Waits until a descriptor can be read; VK_TIMEOUT or VK_ERROR_SURFACE_LOST_KHR if not. */
VkResult await_input(int fd, int64_t deadline);

#endif
