// SPDX-License-Identifier: MIT
#include "runtime/vulkan/device.h"

#include "runtime/vulkan/device_features.h"
#include "runtime/vulkan/queue.h"

static VkResult add_queues(VkDevice device, const VkDeviceQueueCreateInfo *info)
{
	for (uint32_t n = 0; n < info->queueCount; n++) {
		VkResult result = queue_create(
			device, info, &device->queues[device->queue_count]);

		if (result)
			return result;
		device->queue_count++;
	}
	return VK_SUCCESS;
}

static VkResult open_device(VkDevice device, const VkDeviceCreateInfo *info)
{
	VkResult result = VK_SUCCESS;

	if (gpu_device_open(device->physical->drm->nodes[DRM_NODE_RENDER],
			    &device->gpu))
		return explain(VK_ERROR_INITIALIZATION_FAILED, "%s",
			       gpu_error());
	device->fd = gpu_device_fd(device->gpu);
	for (uint32_t n = 0; n < info->queueCreateInfoCount && !result; n++)
		result = add_queues(device, &info->pQueueCreateInfos[n]);
	return result;
}

VkResult vkCreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
			const VkAllocationCallbacks *allocator, VkDevice *made)
{
	const VkPhysicalDeviceFeatures *features = wanted_features(info);
	VkDevice device = calloc(1, sizeof(*device));
	VkResult result;

	if (!device)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	set_loader_magic_value(device);
	device->physical = gpu;
	device->is_robust = features && features->robustBufferAccess;
	pthread_mutex_init(&device->meta_programs.lock, NULL);
	result = enable_extensions(info->ppEnabledExtensionNames,
				   info->enabledExtensionCount, true,
				   &device->extensions);
	result = result ?: check_features(info);
	result = result ?: open_device(device, info);
	if (result)
		vkDestroyDevice(device, allocator);
	else
		*made = device;
	return result;
}

void vkDestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
	if (!device)
		return;
	for (uint32_t n = 0; n < device->queue_count; n++)
		queue_stop(device->queues[n]);
	for (uint32_t n = 0; n < device->queue_count; n++)
		free(device->queues[n]);
	gpu_device_close(device->gpu);
	free(device);
}

void vkGetDeviceQueue(VkDevice device, uint32_t family, uint32_t index,
		      VkQueue *queue)
{
	for (uint32_t n = 0; n < device->queue_count; n++)
		if (device->queues[n]->family == family && !index--)
			*queue = device->queues[n];
}

VkResult vkDeviceWaitIdle(VkDevice device)
{
	for (uint32_t n = 0; n < device->queue_count; n++)
		vkQueueWaitIdle(device->queues[n]);
	return device_status(device);
}

VkResult device_lose(VkDevice device, const char *why)
{
	if (!__atomic_exchange_n(&device->is_lost, true, __ATOMIC_ACQ_REL))
		explain(VK_ERROR_DEVICE_LOST, "the device is lost: %s", why);
	return VK_ERROR_DEVICE_LOST;
}

VkResult device_status(VkDevice device)
{
	if (__atomic_load_n(&device->is_lost, __ATOMIC_ACQUIRE))
		return VK_ERROR_DEVICE_LOST;
	for (uint32_t n = 0; n < device->queue_count; n++) {
		struct gpu_queue *queue = device->queues[n]->gpu;

		if (gpu_queue_ended_job(queue) < gpu_queue_last_job(queue) &&
		    gpu_queue_status(queue))
			return device_lose(device, gpu_error());
	}
	return VK_SUCCESS;
}

VkResult device_allocate(VkDevice device, size_t bytes, uint32_t flags,
			 struct gpu_buffer **buffer)
{
	const struct gpu_buffer_options options = { flags };

	return gpu_buffer_create(device->gpu, bytes, &options, buffer) ?
		       VK_ERROR_OUT_OF_DEVICE_MEMORY :
		       VK_SUCCESS;
}
