// SPDX-License-Identifier: MIT
#include "device.h"

#include <fcntl.h>
#include <glob.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#include "check.h"
#include "error.h"
#include "profile.h"
#include "scheduling.h"

#define DRIVER_NAME "tycho"
#define RENDER_NODES DRM_DIR_NAME "/" DRM_RENDER_MINOR_NAME "*"

/* Returns a descriptor or a negative errno. */
static int open_node(const char *path)
{
	int fd = open(path, O_RDWR | O_CLOEXEC);
	drmVersionPtr version;
	bool ours;

	if (fd < 0)
		return gpu_fail_errno("cannot open %s", path);
	version = drmGetVersion(fd);
	ours = version && !strcmp(version->name, DRIVER_NAME);
	drmFreeVersion(version);
	if (ours)
		return fd;
	close(fd);
	return gpu_fail(-ENODEV, "%s is not a Tycho device", path);
}

static int open_first_node(void)
{
	const char *none =
		"no Tycho device found; run this in the emulator, with 'tycho vm -- COMMAND'";
	char *obstacle = NULL;
	glob_t nodes = { 0 };
	int fd = -ENODEV;

	glob(RENDER_NODES, 0, NULL, &nodes);
	for (size_t i = 0; fd < 0 && i < nodes.gl_pathc; i++) {
		fd = open_node(nodes.gl_pathv[i]);
		if (fd < 0 && fd != -ENODEV && !obstacle)
			obstacle = strdup(gpu_error());
	}
	globfree(&nodes);
	if (fd < 0 && obstacle)
		gpu_error_set("%s (%s)", none, obstacle);
	else if (fd < 0)
		gpu_error_set("%s", none);
	free(obstacle);
	return fd < 0 ? -ENODEV : fd;
}

static int query(const struct gpu_device *device, uint32_t type, void *answer,
		 uint32_t bytes)
{
	struct drm_tycho_query args = {
		.type = type,
		.size = bytes,
		.pointer = (uintptr_t)answer,
	};

	if (drmIoctl(device->fd, DRM_IOCTL_TYCHO_QUERY, &args))
		return gpu_fail_errno("cannot query the device");
	return 0;
}

static int start(struct gpu_device *device)
{
	struct drm_tycho_vm_create vm = { 0 };
	int err;

	err = query(device, DRM_TYCHO_QUERY_LIMITS, &device->limits,
		    sizeof(device->limits));
	if (err)
		return err;
	err = query(device, DRM_TYCHO_QUERY_DRIVER, &device->driver,
		    sizeof(device->driver));
	if (err)
		return err;
	if (drmIoctl(device->fd, DRM_IOCTL_TYCHO_VM_CREATE, &vm))
		return gpu_fail_errno("cannot create an address space");
	device->vm_id = vm.id;
	return gpu_scheduling_open(device);
}

int gpu_device_open(const char *path, struct gpu_device **device)
{
	int fd = path ? open_node(path) : open_first_node();
	struct gpu_device *opened;
	int err;

	if (fd < 0)
		return fd;
	opened = calloc(1, sizeof(*opened));
	if (!opened) {
		close(fd);
		return gpu_fail_memory();
	}
	opened->fd = fd;
	pthread_mutex_init(&opened->lock, NULL);
	TAILQ_INIT(&opened->buffers);
	err = start(opened) ?: gpu_check_open(opened);
	if (err) {
		gpu_device_close(opened);
		return err;
	}
	gpu_profile_open(opened);
	*device = opened;
	return 0;
}

void gpu_device_close(struct gpu_device *device)
{
	if (!device)
		return;
	while (!LIST_EMPTY(&device->queues))
		gpu_queue_destroy(LIST_FIRST(&device->queues));
	gpu_profile_close(device);
	while (!LIST_EMPTY(&device->modules))
		gpu_module_unload(LIST_FIRST(&device->modules));
	while (!TAILQ_EMPTY(&device->buffers))
		gpu_buffer_destroy(TAILQ_FIRST(&device->buffers));
	gpu_check_close(device);
	pthread_mutex_destroy(&device->lock);
	close(device->fd);
	free(device);
}

const struct tycho_limits *gpu_device_limits(const struct gpu_device *device)
{
	return &device->limits;
}

/* The properties that change, and so are asked for each time. */
static int mode_property(const struct gpu_device *device,
			 enum gpu_property property, uint64_t *value)
{
	struct tycho_modes modes = { 0 };
	int err = query(device, DRM_TYCHO_QUERY_MODES, &modes, sizeof(modes));

	if (err)
		return err;
	if (property == GPU_PROPERTY_SWITCHES_TO_COMPUTE)
		*value = modes.switches_to[TYCHO_MODE_COMPUTE];
	else if (property == GPU_PROPERTY_SWITCHES_TO_GRAPHICS)
		*value = modes.switches_to[TYCHO_MODE_GRAPHICS];
	else
		*value = modes.mode;
	return 0;
}

int gpu_device_property(const struct gpu_device *device,
			enum gpu_property property, uint64_t *value)
{
	const struct drm_tycho_driver_info *driver = &device->driver;
	const uint64_t values[] = {
		[GPU_PROPERTY_FIRMWARE_VERSION] = driver->firmware_version,
		[GPU_PROPERTY_INTERFACE_VERSION] = driver->interface_version,
		[GPU_PROPERTY_JOB_TIMEOUT_MS] = driver->job_timeout_ms,
		[GPU_PROPERTY_VA_START] = driver->va_start,
		[GPU_PROPERTY_VA_END] = driver->va_end,
		[GPU_PROPERTY_MAX_PINNED_BYTES] = driver->max_pinned_bytes,
		[GPU_PROPERTY_MAX_JOBS] = driver->max_jobs,
	};

	if (property >= GPU_PROPERTY_MODE &&
	    property <= GPU_PROPERTY_SWITCHES_TO_GRAPHICS)
		return mode_property(device, property, value);
	if ((size_t)property >= sizeof(values) / sizeof(values[0]))
		return gpu_fail(-EINVAL, "unknown property %d", property);
	*value = values[property];
	return 0;
}

int gpu_device_memory(const struct gpu_device *device,
		      struct drm_tycho_memory_info *info, size_t bytes)
{
	return query(device, DRM_TYCHO_QUERY_MEMORY, info, bytes);
}

int gpu_device_fd(const struct gpu_device *device)
{
	return device->fd;
}
