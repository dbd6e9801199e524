// SPDX-License-Identifier: MIT
#include "runtime/vulkan/present/swapchain.h"

#include <libsync.h>
#include <unistd.h>

#include "runtime/vulkan/queue.h"
#include "runtime/vulkan/sync.h"

static VkResult add_image(VkSwapchainKHR chain, VkFormat format)
{
	const VkImageCreateInfo image_info = {
		.imageType = VK_IMAGE_TYPE_2D,
		.format = format,
		.extent = { chain->extent.width, chain->extent.height, 1 },
		.mipLevels = 1,
		.arrayLayers = 1,
		.samples = VK_SAMPLE_COUNT_1_BIT,
	};
	static const VkExportMemoryAllocateInfo export = {
		.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
		.handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_DMA_BUF_BIT_EXT,
	};
	VkMemoryAllocateInfo memory_info = {
		.pNext = &export,
		.memoryTypeIndex = chain->surface->system->memory_type,
	};
	struct swapchain_image *new = &chain->images[chain->image_count++];
	VkDevice device = chain->device;
	VkResult result = vkCreateImage(device, &image_info, NULL, &new->image);

	if (result)
		return result;
	memory_info.allocationSize = new->image->bytes;
	return vkAllocateMemory(device, &memory_info, NULL, &new->memory) ?:
		       vkBindImageMemory(device, new->image, new->memory, 0);
}

static void free_chain(VkSwapchainKHR chain)
{
	for (uint32_t n = 0; n < chain->image_count; n++) {
		vkDestroyImage(chain->device, chain->images[n].image, NULL);
		vkFreeMemory(chain->device, chain->images[n].memory, NULL);
	}
	drmSyncobjDestroy(chain->device->fd, chain->syncobj);
	free(chain);
}

VkResult vkCreateSwapchainKHR(VkDevice device,
			      const VkSwapchainCreateInfoKHR *info,
			      const VkAllocationCallbacks *allocator,
			      VkSwapchainKHR *made)
{
	VkSurfaceKHR surface = info->surface;
	VkSwapchainKHR chain;
	VkResult result;

	if (surface->chain && surface->chain != info->oldSwapchain)
		return VK_ERROR_NATIVE_WINDOW_IN_USE_KHR;
	surface->chain = NULL;
	result = surface_check(surface);
	if (result)
		return result;
	chain = calloc(1, sizeof(*chain));
	if (!chain)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	*chain = (struct VkSwapchainKHR_T){ device, surface, info->imageExtent,
					    info->presentMode };
	if (drmSyncobjCreate(device->fd, 0, &chain->syncobj))
		result = VK_ERROR_OUT_OF_HOST_MEMORY;
	while (!result && chain->image_count < MIN(info->minImageCount,
						   MAX_SWAPCHAIN_IMAGES))
		result = add_image(chain, info->imageFormat);
	if (!result) {
		result = surface->system->attach(chain);
		if (result)
			surface->system->detach(chain);
	}
	if (result) {
		free_chain(chain);
		return result;
	}
	surface->chain = chain;
	*made = chain;
	return VK_SUCCESS;
}

void vkDestroySwapchainKHR(VkDevice device, VkSwapchainKHR chain,
			   const VkAllocationCallbacks *allocator)
{
	if (!chain)
		return;
	if (chain->surface->chain == chain)
		chain->surface->chain = NULL;
	chain->surface->system->detach(chain);
	free_chain(chain);
}

VkResult vkGetSwapchainImagesKHR(VkDevice device, VkSwapchainKHR chain,
				 uint32_t *count, VkImage *list)
{
	VkImage images[MAX_SWAPCHAIN_IMAGES];

	for (uint32_t n = 0; n < chain->image_count; n++)
		images[n] = chain->images[n].image;
	return give_list(count, list, images, chain->image_count,
			 sizeof(VkImage));
}

static bool find_free_image(VkSwapchainKHR chain, uint32_t *index)
{
	for (uint32_t n = 0; n < chain->image_count; n++) {
		if (chain->images[n].owner == OWNER_NONE) {
			*index = n;
			return true;
		}
	}
	return false;
}

static VkResult signal_now(VkDevice device, const struct payload *payload)
{
	uint32_t syncobj = syncobj_of(payload);

	return drmSyncobjSignal(device->fd, &syncobj, 1) ?
		       VK_ERROR_OUT_OF_HOST_MEMORY :
		       VK_SUCCESS;
}

/* An image is only given out once the window system has done with it. */
VkResult vkAcquireNextImageKHR(VkDevice device, VkSwapchainKHR chain,
			       uint64_t timeout_ns, VkSemaphore semaphore,
			       VkFence fence, uint32_t *index)
{
	int64_t deadline = deadline_after(timeout_ns);
	VkResult result = chain->surface->chain == chain ?
				  device_status(device) :
				  VK_ERROR_OUT_OF_DATE_KHR;

	while (!result && !find_free_image(chain, index))
		result = chain->surface->system->await_release(chain, deadline);
	if (!result && semaphore)
		result = signal_now(device, &semaphore->payload);
	if (!result && fence)
		result = signal_now(device, &fence->payload);
	if (!result)
		chain->images[*index].owner = OWNER_PROGRAM;
	return result == VK_TIMEOUT && !timeout_ns ? VK_NOT_READY : result;
}

/*
 * Gives a sync file for the queue's jobs. Not while it has a backlog, though: that may
 * wait for something which the program does only after presenting.
 */
static VkResult fence_queue(VkQueue queue, uint32_t syncobj, int *drawn)
{
	int fd = queue->device->fd;
	VkResult result = VK_SUCCESS;

	if (!queue_has_backlog(queue))
		result = queue_signal(queue, syncobj);
	else if (drmSyncobjSignal(fd, &syncobj, 1))
		result = VK_ERROR_OUT_OF_HOST_MEMORY;
	if (!result && drmSyncobjExportSyncFile(fd, syncobj, drawn))
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	return result;
}

static VkResult add_semaphore(VkDevice device, VkSemaphore semaphore,
			      int *drawn)
{
	uint32_t taken;
	int file = -1;
	VkResult result = payload_take(device, &semaphore->payload, &taken);

	if (result)
		return result;
	if (drmSyncobjExportSyncFile(device->fd, taken, &file) ||
	    sync_accumulate("drawn", drawn, file))
		result = VK_ERROR_OUT_OF_HOST_MEMORY;
	if (file >= 0)
		close(file);
	drmSyncobjDestroy(device->fd, taken);
	return result;
}

static VkResult fence_drawing(VkQueue queue, const VkPresentInfoKHR *info,
			      int *drawn)
{
	VkResult result =
		fence_queue(queue, info->pSwapchains[0]->syncobj, drawn);

	for (uint32_t n = 0; n < info->waitSemaphoreCount && !result; n++)
		result = add_semaphore(queue->device, info->pWaitSemaphores[n],
				       drawn);
	return result;
}

static VkResult present(VkSwapchainKHR chain, uint32_t index, int drawn)
{
	struct swapchain_image *image = &chain->images[index];
	VkResult result = VK_ERROR_OUT_OF_DATE_KHR;

	image->owner = OWNER_WINDOW_SYSTEM;
	if (chain->surface->chain == chain)
		result = chain->surface->system->present(chain, image, drawn);
	if (result < 0)
		image->owner = OWNER_NONE;
	return result;
}

VkResult vkQueuePresentKHR(VkQueue queue, const VkPresentInfoKHR *info)
{
	int drawn = -1;
	VkResult fenced = fence_drawing(queue, info, &drawn);
	VkResult worst = VK_SUCCESS;

	for (uint32_t n = 0; n < info->swapchainCount; n++) {
		VkResult result = fenced ?:
					   present(info->pSwapchains[n],
						   info->pImageIndices[n],
						   drawn);

		if (info->pResults)
			info->pResults[n] = result;
		if (result && worst >= 0)
			worst = result;
	}
	if (drawn >= 0)
		close(drawn);
	return worst;
}
