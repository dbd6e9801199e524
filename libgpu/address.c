// SPDX-License-Identifier: MIT
/* Which GPU addresses are taken. */
#include <inttypes.h>
#include <stdbool.h>
#include <sys/param.h>

#include "check.h"
#include "error.h"
#include "object.h"

/* A pointer that was cut to 32 bits then faults. */
#define FIRST_ADDRESS (1ULL << 32)
#define GUARD_BYTES (64 << 10)
/* The driver can map memory that is aligned to this with fewer entries. */
#define LARGE_PAGE_BYTES (2 << 20)

static uint64_t end_of(const struct gpu_buffer *buffer)
{
	return buffer->address + buffer->mapped_bytes;
}

static struct gpu_buffer *following(struct gpu_device *device,
				    struct gpu_buffer *buffer)
{
	return buffer ? TAILQ_NEXT(buffer, link) :
			TAILQ_FIRST(&device->buffers);
}

static void insert_after(struct gpu_buffer *previous, struct gpu_buffer *buffer)
{
	if (previous)
		TAILQ_INSERT_AFTER(&buffer->device->buffers, previous, buffer,
				   link);
	else
		TAILQ_INSERT_HEAD(&buffer->device->buffers, buffer, link);
}

static bool take_first_gap(struct gpu_buffer *buffer,
			   struct gpu_buffer *previous)
{
	struct gpu_device *device = buffer->device;

	do {
		struct gpu_buffer *next = following(device, previous);
		uint64_t end = next ? next->address : device->driver.va_end;
		uint64_t start = previous ? end_of(previous) :
					    device->driver.va_start;

		start += GUARD_BYTES;
		start = MAX(start, MAX(FIRST_ADDRESS, device->unused_address));
		if (buffer->mapped_bytes >= LARGE_PAGE_BYTES)
			start += -start % LARGE_PAGE_BYTES;
		if (start + buffer->mapped_bytes + GUARD_BYTES <= end) {
			buffer->address = start;
			insert_after(previous, buffer);
			device->search_after = buffer;
			if (device->checker)
				device->unused_address =
					end_of(buffer) + GUARD_BYTES;
			return true;
		}
		previous = next;
	} while (previous);
	return false;
}

static int take_any(struct gpu_buffer *buffer)
{
	if (take_first_gap(buffer, buffer->device->search_after))
		return 0;
	buffer->device->unused_address = 0;
	if (take_first_gap(buffer, NULL))
		return 0;
	return gpu_fail(-ENOSPC, "no room in the address space for %zu bytes",
			buffer->bytes);
}

static int take_chosen(struct gpu_buffer *buffer)
{
	struct gpu_device *device = buffer->device;
	const struct drm_tycho_driver_info *driver = &device->driver;
	struct gpu_buffer *previous = NULL, *next;

	if (buffer->address % GPU_PAGE_BYTES)
		return gpu_fail(-EINVAL,
				"address %#" PRIx64 " is no multiple of %d",
				buffer->address, GPU_PAGE_BYTES);
	if (buffer->address < driver->va_start ||
	    buffer->address > driver->va_end ||
	    buffer->mapped_bytes > driver->va_end - buffer->address)
		return gpu_fail(-EINVAL,
				"%zu bytes at %#" PRIx64
				" are not within %#llx to %#llx",
				buffer->bytes, buffer->address,
				driver->va_start, driver->va_end);

	while ((next = following(device, previous)) &&
	       end_of(next) <= buffer->address)
		previous = next;
	if (next && next->address < end_of(buffer))
		return gpu_fail(-EEXIST,
				"%zu bytes at %#" PRIx64
				" overlap the buffer at %#" PRIx64,
				buffer->bytes, buffer->address, next->address);
	insert_after(previous, buffer);
	return 0;
}

int gpu_address_reserve(struct gpu_buffer *buffer)
{
	int err;

	pthread_mutex_lock(&buffer->device->lock);
	err = buffer->address ? take_chosen(buffer) : take_any(buffer);
	pthread_mutex_unlock(&buffer->device->lock);
	if (!err)
		gpu_check_note(buffer->device, GPU_CHECK_ALLOCATE,
			       gpu_buffer_address(buffer), buffer->bytes);
	return err;
}

void gpu_address_release(struct gpu_buffer *buffer)
{
	struct gpu_device *device = buffer->device;

	gpu_check_note(device, GPU_CHECK_FREE, gpu_buffer_address(buffer), 0);
	pthread_mutex_lock(&device->lock);
	if (device->search_after &&
	    device->search_after->address >= buffer->address)
		device->search_after =
			TAILQ_PREV(buffer, gpu_buffer_list, link);
	TAILQ_REMOVE(&device->buffers, buffer, link);
	pthread_mutex_unlock(&device->lock);
}
