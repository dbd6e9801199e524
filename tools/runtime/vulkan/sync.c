// SPDX-License-Identifier: MIT
#include "runtime/vulkan/sync.h"

#include <errno.h>
#include <unistd.h>

#include "lib/clock.h"

int64_t deadline_after(uint64_t timeout_ns)
{
	int64_t deadline;

	if (__builtin_add_overflow(monotonic_ns(), timeout_ns, &deadline))
		return INT64_MAX;
	return deadline;
}

int await_submission(VkDevice device, uint32_t *syncobjs, uint64_t *points,
		     uint32_t count, int64_t deadline)
{
	const uint32_t flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL |
			       DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT |
			       DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;

	return count ? drmSyncobjTimelineWait(device->fd, syncobjs, points,
					      count, deadline, flags, NULL) :
		       0;
}

static VkResult create_syncobj(VkDevice device, bool is_signalled,
			       uint32_t *syncobj)
{
	return drmSyncobjCreate(device->fd,
				is_signalled ? DRM_SYNCOBJ_CREATE_SIGNALED : 0,
				syncobj) ?
		       VK_ERROR_OUT_OF_HOST_MEMORY :
		       VK_SUCCESS;
}

static void replace_syncobj(VkDevice device, uint32_t *syncobj, uint32_t with)
{
	if (*syncobj)
		drmSyncobjDestroy(device->fd, *syncobj);
	*syncobj = with;
}

static void destroy_payload(VkDevice device, struct payload *payload)
{
	replace_syncobj(device, &payload->permanent, 0);
	replace_syncobj(device, &payload->temporary, 0);
}

VkResult payload_take(VkDevice device, struct payload *payload,
		      uint32_t *syncobj)
{
	uint32_t from = syncobj_of(payload);
	uint64_t point = 0;

	/* Its signal has been submitted, but may be in a queue's backlog for a moment. */
	if (await_submission(device, &from, &point, 1, INT64_MAX) ||
	    create_syncobj(device, false, syncobj))
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	if (drmSyncobjTransfer(device->fd, *syncobj, 0, from, 0, 0)) {
		replace_syncobj(device, syncobj, 0);
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	drmSyncobjReset(device->fd, &from, 1);
	replace_syncobj(device, &payload->temporary, 0);
	return VK_SUCCESS;
}

VkResult syncobj_from_file(VkDevice device, int file, uint32_t *syncobj)
{
	VkResult result = create_syncobj(device, file == -1, syncobj);

	if (result || file == -1 ||
	    !drmSyncobjImportSyncFile(device->fd, *syncobj, file))
		return result;
	replace_syncobj(device, syncobj, 0);
	return VK_ERROR_INVALID_EXTERNAL_HANDLE;
}

static VkResult import_payload(VkDevice device, struct payload *payload, int fd,
			       bool is_sync_file, bool is_temporary)
{
	uint32_t syncobj = 0;
	VkResult result = VK_SUCCESS;

	if (is_sync_file)
		result = syncobj_from_file(device, fd, &syncobj);
	else if (drmSyncobjFDToHandle(device->fd, fd, &syncobj))
		result = VK_ERROR_INVALID_EXTERNAL_HANDLE;
	if (result)
		return result;
	if (fd >= 0)
		close(fd);
	replace_syncobj(device,
			is_temporary ? &payload->temporary :
				       &payload->permanent,
			syncobj);
	return VK_SUCCESS;
}

static VkResult export_payload(VkDevice device, struct payload *payload,
			       bool as_sync_file, int *fd)
{
	uint32_t taken = 0;
	int err;

	if (as_sync_file)
		err = payload_take(device, payload, &taken) ?:
			      drmSyncobjExportSyncFile(device->fd, taken, fd);
	else
		err = drmSyncobjHandleToFD(device->fd, syncobj_of(payload), fd);
	replace_syncobj(device, &taken, 0);
	if (err)
		return VK_ERROR_TOO_MANY_OBJECTS;
	replace_syncobj(device, &payload->temporary, 0);
	return VK_SUCCESS;
}

/* A job that fails signals its syncobjs too, so the device is looked at afterwards. */
static VkResult wait_for(VkDevice device, uint32_t *syncobjs,
			 const uint64_t *points, uint32_t count, bool for_all,
			 uint64_t timeout_ns)
{
	uint32_t flags = DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT |
			 (for_all ? DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL : 0);
	int64_t deadline = timeout_ns ? deadline_after(timeout_ns) : 0, until;
	VkResult status;
	int err;

	do {
		until = deadline ?
				MIN(deadline, deadline_after(LOSS_CHECK_NS)) :
				0;
		err = drmSyncobjTimelineWait(device->fd, syncobjs,
					     (uint64_t *)points, count, until,
					     flags, NULL);
		if (err && err != -ETIME)
			return device_lose(device, strerror(-err));
		status = device_status(device);
	} while (err && !status && until < deadline);
	return status ?: err ? VK_TIMEOUT : VK_SUCCESS;
}

VkResult vkCreateFence(VkDevice device, const VkFenceCreateInfo *info,
		       const VkAllocationCallbacks *allocator, VkFence *made)
{
	VkFence fence = calloc(1, sizeof(*fence));

	if (!fence ||
	    create_syncobj(device, info->flags & VK_FENCE_CREATE_SIGNALED_BIT,
			   &fence->payload.permanent)) {
		free(fence);
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	}
	*made = fence;
	return VK_SUCCESS;
}

void vkDestroyFence(VkDevice device, VkFence fence,
		    const VkAllocationCallbacks *allocator)
{
	if (fence)
		destroy_payload(device, &fence->payload);
	free(fence);
}

VkResult vkResetFences(VkDevice device, uint32_t count, const VkFence *fences)
{
	for (uint32_t n = 0; n < count; n++) {
		replace_syncobj(device, &fences[n]->payload.temporary, 0);
		if (drmSyncobjReset(device->fd, &fences[n]->payload.permanent,
				    1))
			return VK_ERROR_OUT_OF_DEVICE_MEMORY;
	}
	return VK_SUCCESS;
}

VkResult vkWaitForFences(VkDevice device, uint32_t count, const VkFence *fences,
			 VkBool32 for_all, uint64_t timeout_ns)
{
	uint32_t *syncobjs = calloc(count, sizeof(*syncobjs));
	VkResult result;

	if (!syncobjs)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	for (uint32_t n = 0; n < count; n++)
		syncobjs[n] = syncobj_of(&fences[n]->payload);
	result = wait_for(device, syncobjs, NULL, count, for_all, timeout_ns);
	free(syncobjs);
	return result;
}

VkResult vkGetFenceStatus(VkDevice device, VkFence fence)
{
	VkResult result = vkWaitForFences(device, 1, &fence, VK_TRUE, 0);

	return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult vkImportFenceFdKHR(VkDevice device, const VkImportFenceFdInfoKHR *info)
{
	return import_payload(device, &info->fence->payload, info->fd,
			      info->handleType ==
				      VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT,
			      info->flags & VK_FENCE_IMPORT_TEMPORARY_BIT);
}

VkResult vkGetFenceFdKHR(VkDevice device, const VkFenceGetFdInfoKHR *info,
			 int *fd)
{
	return export_payload(device, &info->fence->payload,
			      info->handleType ==
				      VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT,
			      fd);
}

void vkGetPhysicalDeviceExternalFencePropertiesKHR(
	VkPhysicalDevice gpu, const VkPhysicalDeviceExternalFenceInfo *info,
	VkExternalFenceProperties *properties)
{
	VkFlags types = VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT |
			VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT;
	bool is_ours = info->handleType & types;

	properties->exportFromImportedHandleTypes = is_ours ? types : 0;
	properties->compatibleHandleTypes = is_ours ? types : 0;
	properties->externalFenceFeatures =
		is_ours ? VK_EXTERNAL_FENCE_FEATURE_EXPORTABLE_BIT |
				  VK_EXTERNAL_FENCE_FEATURE_IMPORTABLE_BIT :
			  0;
}

/* NULL for a binary semaphore. */
static const VkSemaphoreTypeCreateInfo *timeline_of(const void *info)
{
	const VkSemaphoreTypeCreateInfo *type =
		CHAINED(info, SEMAPHORE_TYPE_CREATE_INFO);

	return type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE ?
		       type :
		       NULL;
}

static VkResult signal_timeline(VkDevice device, VkSemaphore semaphore,
				uint64_t value)
{
	uint32_t syncobj = syncobj_of(&semaphore->payload);

	return drmSyncobjTimelineSignal(device->fd, &syncobj, &value, 1) ?
		       VK_ERROR_OUT_OF_HOST_MEMORY :
		       VK_SUCCESS;
}

VkResult vkCreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
			   const VkAllocationCallbacks *allocator,
			   VkSemaphore *made)
{
	const VkSemaphoreTypeCreateInfo *timeline = timeline_of(info);
	VkSemaphore semaphore = calloc(1, sizeof(*semaphore));
	VkResult result;

	if (!semaphore)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	semaphore->is_timeline = timeline;
	result = create_syncobj(device, false, &semaphore->payload.permanent);
	if (!result && timeline)
		result = signal_timeline(device, semaphore,
					 timeline->initialValue);
	if (result)
		vkDestroySemaphore(device, semaphore, allocator);
	else
		*made = semaphore;
	return result;
}

void vkDestroySemaphore(VkDevice device, VkSemaphore semaphore,
			const VkAllocationCallbacks *allocator)
{
	if (semaphore)
		destroy_payload(device, &semaphore->payload);
	free(semaphore);
}

VkResult vkGetSemaphoreCounterValueKHR(VkDevice device, VkSemaphore semaphore,
				       uint64_t *value)
{
	uint32_t syncobj = syncobj_of(&semaphore->payload);

	if (drmSyncobjQuery(device->fd, &syncobj, value, 1))
		return device_lose(device, strerror(errno));
	return device_status(device);
}

VkResult vkSignalSemaphoreKHR(VkDevice device,
			      const VkSemaphoreSignalInfo *info)
{
	return signal_timeline(device, info->semaphore, info->value);
}

VkResult vkWaitSemaphoresKHR(VkDevice device, const VkSemaphoreWaitInfo *info,
			     uint64_t timeout_ns)
{
	uint32_t *syncobjs = calloc(info->semaphoreCount, sizeof(*syncobjs));
	bool for_all = !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT);
	VkResult result = VK_SUCCESS;
	uint32_t count = 0;
	uint64_t *points;

	points = calloc(info->semaphoreCount, sizeof(*points));
	if (!syncobjs || !points)
		result = VK_ERROR_OUT_OF_HOST_MEMORY;
	/* Every timeline has reached 0, which to the kernel would mean its latest point. */
	for (uint32_t n = 0; n < info->semaphoreCount && !result; n++) {
		syncobjs[count] = syncobj_of(&info->pSemaphores[n]->payload);
		points[count] = info->pValues[n];
		count += points[count] != 0;
	}
	if (count && (for_all || count == info->semaphoreCount))
		result = wait_for(device, syncobjs, points, count, for_all,
				  timeout_ns);
	free(syncobjs);
	free(points);
	return result;
}

VkResult vkImportSemaphoreFdKHR(VkDevice device,
				const VkImportSemaphoreFdInfoKHR *info)
{
	return import_payload(
		device, &info->semaphore->payload, info->fd,
		info->handleType ==
			VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT,
		info->flags & VK_SEMAPHORE_IMPORT_TEMPORARY_BIT);
}

VkResult vkGetSemaphoreFdKHR(VkDevice device,
			     const VkSemaphoreGetFdInfoKHR *info, int *fd)
{
	return export_payload(
		device, &info->semaphore->payload,
		info->handleType ==
			VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT,
		fd);
}

void vkGetPhysicalDeviceExternalSemaphorePropertiesKHR(
	VkPhysicalDevice gpu, const VkPhysicalDeviceExternalSemaphoreInfo *info,
	VkExternalSemaphoreProperties *properties)
{
	VkFlags types = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
	bool is_ours;

	if (!timeline_of(info))
		types |= VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;
	is_ours = info->handleType & types;
	properties->exportFromImportedHandleTypes = is_ours ? types : 0;
	properties->compatibleHandleTypes = is_ours ? types : 0;
	properties->externalSemaphoreFeatures =
		is_ours ? VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT |
				  VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT :
			  0;
}
