/* SPDX-License-Identifier: MIT */
/* A device that presents even colours, under the validation layers. */
#ifndef PRESENTER_H
#define PRESENTER_H

#include "context.h"

#define MAX_IMAGES 8

struct chain {
	VkSwapchainKHR handle;
	VkExtent2D extent;
	uint32_t image_count;
	VkImage images[MAX_IMAGES];
};

extern VkInstance instance;
extern VkQueue queue;
/* Each case makes this. presenter_end_case() destroys it and its swapchains. */
extern VkSurfaceKHR surface;

/* Takes one or two extensions, and then NULL. It sets device and physical_device. */
void presenter_open(const char *const *window_system);
/* It fails if the layers had anything to say. */
int presenter_end_case(void **state);

/* Its images are B8G8R8A8_UNORM, of the surface's size, and may have sRGB views. */
VkResult try_chain(struct chain *chain, uint32_t image_count,
		   VkSwapchainKHR old);
struct chain new_chain(uint32_t image_count, VkSwapchainKHR old);
void destroy_chain(const struct chain *chain);

VkResult try_acquire(const struct chain *chain, uint64_t timeout_ns,
		     uint32_t *index);
uint32_t acquire(const struct chain *chain);
/* Clears an image to 0xAARRGGBB through a view of that format. */
void paint(const struct chain *chain, uint32_t index, VkFormat format,
	   uint32_t colour);
/* It follows paint(), and only a semaphore orders the two. */
VkResult present(const struct chain *chain, uint32_t index);
VkResult show(const struct chain *chain, uint32_t index, uint32_t colour);

#endif
