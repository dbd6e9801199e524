// SPDX-License-Identifier: MIT
/* Instances, and what the loader asks of a driver. */
#include "runtime/vulkan/instance.h"

#include <stdarg.h>
#include <stdio.h>

#include "runtime/vulkan/device.h"
#include "runtime/vulkan/tables.h"

/* From this one on, the loader checks the API version that a program asks for. */
#define LOADER_INTERFACE_VERSION 5
/* Earlier chips lack the atomics, grids and shared memory that Vulkan requires. */
#define LEAST_CAPABILITY 20
#define MAX_DRM_DEVICES 64

VkResult explain(VkResult result, const char *format, ...)
{
	char line[1200];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(line, sizeof(line), format, arguments);
	va_end(arguments);
	fprintf(stderr, "Tycho Vulkan: %s\n", line);
	return result;
}

VkResult enable_extensions(const char *const *names, uint32_t count,
			   bool of_device, uint64_t *bits)
{
	for (uint32_t n = 0; n < count; n++) {
		size_t e = 0;

		while (e < extension_count &&
		       strcmp(names[n], extensions[e].properties.extensionName))
			e++;
		if (e == extension_count ||
		    extensions[e].is_of_device != of_device)
			return VK_ERROR_EXTENSION_NOT_PRESENT;
		*bits |= 1ULL << e;
	}
	return VK_SUCCESS;
}

static VkResult list_extensions(const char *layer, bool of_device,
				uint32_t *count, VkExtensionProperties *to)
{
	VkExtensionProperties list[MAX_EXTENSIONS];
	size_t length = 0;

	if (layer)
		return VK_ERROR_LAYER_NOT_PRESENT;
	for (size_t e = 0; e < extension_count; e++)
		if (extensions[e].is_of_device == of_device)
			list[length++] = extensions[e].properties;
	return give_list(count, to, list, length, sizeof(*to));
}

VkResult vkEnumerateInstanceExtensionProperties(const char *layer,
						uint32_t *count,
						VkExtensionProperties *list)
{
	return list_extensions(layer, false, count, list);
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice gpu,
					      const char *layer,
					      uint32_t *count,
					      VkExtensionProperties *list)
{
	return list_extensions(layer, true, count, list);
}

VkResult vkEnumerateInstanceLayerProperties(uint32_t *count,
					    VkLayerProperties *list)
{
	*count = 0;
	return VK_SUCCESS;
}

VkResult vkEnumerateDeviceLayerProperties(VkPhysicalDevice gpu, uint32_t *count,
					  VkLayerProperties *list)
{
	return vkEnumerateInstanceLayerProperties(count, list);
}

/* Returns false for a device that is not ours, or cannot serve. */
static bool describe(VkPhysicalDevice gpu, drmDevicePtr drm)
{
	struct drm_tycho_memory_info memory = { 0 };
	struct gpu_device *device;
	int err;

	if (drm->bustype != DRM_BUS_PCI ||
	    !(drm->available_nodes & 1 << DRM_NODE_RENDER) ||
	    gpu_device_open(drm->nodes[DRM_NODE_RENDER], &device))
		return false;
	set_loader_magic_value(gpu);
	gpu->drm = drm;
	gpu->chip = *gpu_device_limits(device);
	err = gpu_device_memory(device, &memory, sizeof(memory));
	gpu->device_bytes = MIN(memory.buffer_bytes, memory.max_device_bytes);
	gpu_device_property(device, GPU_PROPERTY_MAX_PINNED_BYTES,
			    &gpu->system_bytes);
	gpu_device_close(device);
	if (gpu->chip.capability < LEAST_CAPABILITY)
		err = explain(
			VK_ERROR_INCOMPATIBLE_DRIVER,
			"%s is too old for Vulkan, which needs compute capability 2.0",
			gpu->chip.name);
	return !err;
}

static VkResult find_gpus(VkInstance instance)
{
	drmDevicePtr found[MAX_DRM_DEVICES];
	int count = drmGetDevices2(0, found, MAX_DRM_DEVICES);
	VkResult result = VK_SUCCESS;

	for (int n = 0; n < MIN(count, MAX_DRM_DEVICES); n++) {
		VkPhysicalDevice gpu = calloc(1, sizeof(*gpu));

		if (!gpu)
			result = VK_ERROR_OUT_OF_HOST_MEMORY;
		if (gpu && instance->gpu_count < MAX_PHYSICAL_DEVICES &&
		    describe(gpu, found[n])) {
			instance->gpus[instance->gpu_count++] = gpu;
		} else {
			drmFreeDevice(&found[n]);
			free(gpu);
		}
	}
	return result;
}

VkResult vkCreateInstance(const VkInstanceCreateInfo *info,
			  const VkAllocationCallbacks *allocator,
			  VkInstance *made)
{
	VkInstance instance = calloc(1, sizeof(*instance));
	VkResult result;

	if (!instance)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	set_loader_magic_value(instance);
	result =
		enable_extensions(info->ppEnabledExtensionNames, info->enabledExtensionCount, false, &instance->extensions) ?:
			find_gpus(instance);
	if (result)
		vkDestroyInstance(instance, allocator);
	else
		*made = instance;
	return result;
}

void vkDestroyInstance(VkInstance instance,
		       const VkAllocationCallbacks *allocator)
{
	for (uint32_t n = 0; instance && n < instance->gpu_count; n++) {
		drmFreeDevice(&instance->gpus[n]->drm);
		free(instance->gpus[n]->display);
		free(instance->gpus[n]);
	}
	free(instance);
}

VkResult vkEnumeratePhysicalDevices(VkInstance instance, uint32_t *count,
				    VkPhysicalDevice *list)
{
	return give_list(count, list, instance->gpus, instance->gpu_count,
			 sizeof(VkPhysicalDevice));
}

static int compare_name(const void *name, const void *entry)
{
	return strcmp(name, ((const struct entry_point *)entry)->name);
}

/* A command of a level from first to last, unless it is of an extension not enabled. */
static PFN_vkVoidFunction find_command(const char *name,
				       enum command_level first,
				       enum command_level last,
				       uint64_t enabled, bool of_device)
{
	const struct entry_point *entry =
		bsearch(name, entry_points, entry_point_count,
			sizeof(*entry_points), compare_name);

	if (!entry || entry->level < first || entry->level > last)
		return NULL;
	if (entry->extension >= 0 &&
	    extensions[entry->extension].is_of_device == of_device &&
	    !(enabled >> entry->extension & 1))
		return NULL;
	return entry->function;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance, const char *name)
{
	if (!instance)
		return find_command(name, LEVEL_GLOBAL, LEVEL_GLOBAL, 0, false);
	return find_command(name, LEVEL_INSTANCE, LEVEL_DEVICE,
			    instance->extensions, false);
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *name)
{
	return find_command(name, LEVEL_DEVICE, LEVEL_DEVICE,
			    device->extensions, true);
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
	if (*version < LOADER_INTERFACE_VERSION)
		return VK_ERROR_INCOMPATIBLE_DRIVER;
	*version = LOADER_INTERFACE_VERSION;
	return VK_SUCCESS;
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance,
					     const char *name)
{
	return vkGetInstanceProcAddr(instance, name);
}

PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance,
						   const char *name)
{
	return find_command(name, LEVEL_PHYSICAL_DEVICE, LEVEL_PHYSICAL_DEVICE,
			    instance->extensions, false);
}
