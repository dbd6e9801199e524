// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

#include "device.h"
#include "error.h"
#include "object.h"
#include "reserved.h"

#define PLACES (GPU_BUFFER_DEVICE | GPU_BUFFER_SYSTEM | GPU_BUFFER_MANAGED)
#define KNOWN_FLAGS                                     \
	(GPU_BUFFER_READ_ONLY | GPU_BUFFER_EXECUTABLE | \
	 GPU_BUFFER_SAME_ADDRESS | GPU_BUFFER_SHAREABLE | PLACES)

/*
 * The kernel gives a file one handle for a dma-buf however often it is imported, so
 * shareable buffers may have the same one. This is held while one is imported or freed.
 */
static pthread_mutex_t shared_handles = PTHREAD_MUTEX_INITIALIZER;

/* The driver moves a buffer whole, so each managed page is one of its own. */
static size_t part_bytes(const struct gpu_buffer *buffer, size_t total,
			 size_t part)
{
	if (!(buffer->flags & GPU_BUFFER_MANAGED))
		return total;
	return MIN(total - part * GPU_MANAGED_PAGE_BYTES,
		   GPU_MANAGED_PAGE_BYTES);
}

static size_t part_at(const struct gpu_buffer *buffer, size_t offset)
{
	return buffer->flags & GPU_BUFFER_MANAGED ?
		       offset / GPU_MANAGED_PAGE_BYTES :
		       0;
}

static int bind_range(const struct gpu_buffer *buffer,
		      struct drm_tycho_bind_op op)
{
	struct drm_tycho_vm_bind args = {
		.vm_id = buffer->device->vm_id,
		.ops = { (uintptr_t)&op, 1, sizeof(op) },
	};

	return drmIoctl(buffer->device->fd, DRM_IOCTL_TYCHO_VM_BIND, &args);
}

static int allocate(struct gpu_buffer *buffer)
{
	size_t parts = part_at(buffer, buffer->bytes - 1) + 1;
	uint32_t flags = 0;

	if (buffer->flags & GPU_BUFFER_DEVICE)
		flags = DRM_TYCHO_BO_DEVICE;
	else if (buffer->flags & GPU_BUFFER_SYSTEM)
		flags = DRM_TYCHO_BO_SYSTEM;
	else if (buffer->flags & GPU_BUFFER_MANAGED)
		flags = DRM_TYCHO_BO_MANAGED;

	while (buffer->handle_count < parts) {
		struct drm_tycho_bo_create create = {
			.size = part_bytes(buffer, buffer->bytes,
					   buffer->handle_count),
			.flags = flags,
		};

		if (!(buffer->flags & GPU_BUFFER_SHAREABLE))
			create.exclusive_vm_id = buffer->device->vm_id;
		if (drmIoctl(buffer->device->fd, DRM_IOCTL_TYCHO_BO_CREATE,
			     &create))
			return gpu_fail_errno("cannot allocate %zu bytes",
					      buffer->bytes);
		buffer->handles[buffer->handle_count++] = create.handle;
		buffer->mapped_bytes += create.size;
	}
	return 0;
}

static int map_part_for_cpu(const struct gpu_buffer *buffer, size_t part)
{
	struct drm_tycho_bo_mmap_offset offset = {
		.handle = buffer->handles[part],
	};
	int fd = buffer->device->fd;

	if (drmIoctl(fd, DRM_IOCTL_TYCHO_BO_MMAP_OFFSET, &offset) ||
	    mmap((char *)buffer->cpu + part * GPU_MANAGED_PAGE_BYTES,
		 part_bytes(buffer, buffer->mapped_bytes, part),
		 PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
		 (off_t)offset.offset) == MAP_FAILED)
		return gpu_fail_errno("cannot map %zu bytes for the CPU",
				      buffer->bytes);
	return 0;
}

/* A placeholder takes the whole range, and the parts then replace it. */
static int map_for_cpu(struct gpu_buffer *buffer)
{
	bool is_fixed = buffer->flags & GPU_BUFFER_SAME_ADDRESS;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	void *wanted = is_fixed ? (void *)buffer->address : NULL;
	/* NOLINTNEXTLINE(clang-analyzer-unix.StdCLibraryFunctions): no buffer is empty */
	void *cpu = mmap(wanted, buffer->mapped_bytes, PROT_NONE,
			 MAP_PRIVATE | MAP_ANONYMOUS |
				 (is_fixed ? MAP_FIXED_NOREPLACE : 0),
			 -1, 0);
	int err = 0;

	if (cpu == MAP_FAILED && is_fixed)
		return gpu_fail_errno("the CPU cannot have address %p", wanted);
	if (cpu == MAP_FAILED)
		return gpu_fail_errno("cannot map %zu bytes for the CPU",
				      buffer->bytes);
	buffer->cpu = cpu;
	for (size_t part = 0; part < buffer->handle_count && !err; part++)
		err = map_part_for_cpu(buffer, part);
	return err;
}

static int pin(struct gpu_buffer *buffer, void *memory)
{
	size_t page_bytes = getpagesize();
	struct drm_tycho_bo_userptr args = { 0 };
	bool read_only = buffer->flags & GPU_BUFFER_READ_ONLY;

	buffer->wrapped = true;
	buffer->cpu = memory;
	buffer->offset = (uintptr_t)memory % page_bytes;
	if (buffer->bytes > SIZE_MAX - 2 * page_bytes)
		return gpu_fail(-EFAULT, "there are not %zu bytes at %p",
				buffer->bytes, memory);
	buffer->mapped_bytes = buffer->offset + buffer->bytes;
	buffer->mapped_bytes += -buffer->mapped_bytes % page_bytes;

	args.pointer = (uintptr_t)memory - buffer->offset;
	args.size = buffer->mapped_bytes;
	args.flags = read_only ? DRM_TYCHO_USERPTR_READ_ONLY : 0;
	if (drmIoctl(buffer->device->fd, DRM_IOCTL_TYCHO_BO_USERPTR, &args))
		return gpu_fail_errno("cannot pin %zu bytes at %p for %s",
				      buffer->bytes, memory,
				      read_only ? "reading" : "writing");
	buffer->handles[buffer->handle_count++] = args.handle;
	if (buffer->flags & GPU_BUFFER_SAME_ADDRESS)
		buffer->address = args.pointer;
	return 0;
}

static bool another_has_handle(const struct gpu_buffer *buffer)
{
	struct gpu_device *device = buffer->device;
	const struct gpu_buffer *other;

	pthread_mutex_lock(&device->lock);
	TAILQ_FOREACH(other, &device->buffers, link)
		if (other->handle_count &&
		    other->handles[0] == buffer->handles[0])
			break;
	pthread_mutex_unlock(&device->lock);
	return other;
}

/* The buffer has no GPU address. */
static void deallocate(struct gpu_buffer *buffer)
{
	if (buffer->flags & GPU_BUFFER_SHAREABLE &&
	    buffer->device->has_imported && another_has_handle(buffer))
		buffer->handle_count = 0;
	if (buffer->cpu && !buffer->wrapped)
		munmap(buffer->cpu, buffer->mapped_bytes);
	while (buffer->handle_count)
		drmCloseBufferHandle(buffer->device->fd,
				     buffer->handles[--buffer->handle_count]);
	free(buffer->handles);
	free(buffer);
}

static void unmap_for_gpu(struct gpu_buffer *buffer)
{
	/* Should this fail, the next mapping of the range replaces it. */
	bind_range(buffer,
		   (struct drm_tycho_bind_op){ .type = DRM_TYCHO_BIND_UNMAP,
					       .address = buffer->address,
					       .size = buffer->mapped_bytes });
	gpu_address_release(buffer);
}

/* The memory is that of owner, which is the buffer itself unless it is an alias. */
static int map_for_gpu(struct gpu_buffer *buffer,
		       const struct gpu_buffer *owner)
{
	struct drm_tycho_bind_op op = { .type = DRM_TYCHO_BIND_MAP };
	int err = gpu_address_reserve(buffer);

	if (err)
		return err;
	if (buffer->flags & GPU_BUFFER_READ_ONLY)
		op.flags |= DRM_TYCHO_MAP_READ_ONLY;
	if (buffer->flags & GPU_BUFFER_EXECUTABLE)
		op.flags |= DRM_TYCHO_MAP_EXECUTE;
	for (size_t part = 0; part < owner->handle_count; part++) {
		op.handle = owner->handles[part];
		op.address = buffer->address + part * GPU_MANAGED_PAGE_BYTES;
		op.size = part_bytes(owner, owner->mapped_bytes, part);
		if (bind_range(buffer, op)) {
			err = gpu_fail_errno("cannot map %zu bytes for the GPU",
					     buffer->bytes);
			unmap_for_gpu(buffer);
			return err;
		}
	}
	return 0;
}

static const struct gpu_buffer_options default_options;

static int check_options(const struct gpu_device *device, size_t bytes,
			 const struct gpu_buffer_options *options)
{
	if (options->flags & ~KNOWN_FLAGS || options->pad ||
	    gpu_reserved_in_use(options->reserved))
		return gpu_fail(-EINVAL, "unknown buffer options");
	if (__builtin_popcount(options->flags & PLACES) > 1)
		return gpu_fail(
			-EINVAL,
			"a buffer is device, system or managed memory, not several");
	if (options->flags & GPU_BUFFER_MANAGED &&
	    options->flags & GPU_BUFFER_SHAREABLE)
		return gpu_fail(-EINVAL, "managed memory cannot be shared");
	if (!bytes)
		return gpu_fail(-EINVAL, "a buffer needs at least one byte");
	if (options->flags & GPU_BUFFER_MANAGED &&
	    bytes > device->driver.max_pinned_bytes)
		return gpu_fail(
			-ENOMEM,
			"cannot allocate %zu bytes: the limit of pinned memory is %llu",
			bytes, device->driver.max_pinned_bytes);
	return 0;
}

/* Makes a buffer that has no memory yet. */
static int start(struct gpu_device *device, size_t bytes,
		 const struct gpu_buffer_options *options,
		 struct gpu_buffer **buffer)
{
	int err = check_options(device, bytes, options);
	struct gpu_buffer *made;

	if (err)
		return err;
	made = calloc(1, sizeof(*made));
	if (!made)
		return gpu_fail_memory();
	made->device = device;
	made->flags = options->flags;
	made->bytes = bytes;
	made->address = options->address;
	made->handles =
		calloc(part_at(made, bytes - 1) + 1, sizeof(*made->handles));
	if (!made->handles) {
		free(made);
		return gpu_fail_memory();
	}
	*buffer = made;
	return 0;
}

/* Maps a buffer that has its memory, or else frees it. */
static int finish(struct gpu_buffer *made, int err, struct gpu_buffer **buffer)
{
	err = err ?: map_for_gpu(made, made);
	if (!err) {
		err = map_for_cpu(made);
		if (err)
			unmap_for_gpu(made);
	}
	if (err)
		deallocate(made);
	else
		*buffer = made;
	return err;
}

int gpu_buffer_create(struct gpu_device *device, size_t bytes,
		      const struct gpu_buffer_options *options,
		      struct gpu_buffer **buffer)
{
	struct gpu_buffer *made;
	int err = start(device, bytes, options ?: &default_options, &made);

	return err ?: finish(made, allocate(made), buffer);
}

int gpu_buffer_export(const struct gpu_buffer *buffer, int *fd)
{
	if (!(buffer->flags & GPU_BUFFER_SHAREABLE))
		return gpu_fail(-EINVAL, "the buffer was not made shareable");
	if (drmPrimeHandleToFD(buffer->device->fd, buffer->handles[0],
			       DRM_CLOEXEC | DRM_RDWR, fd))
		return gpu_fail_errno("cannot export the buffer");
	return 0;
}

static int take_handle(struct gpu_buffer *buffer, int fd)
{
	buffer->flags |= GPU_BUFFER_SHAREABLE;
	buffer->mapped_bytes = buffer->bytes;
	buffer->device->has_imported = true;
	if (drmPrimeFDToHandle(buffer->device->fd, fd, buffer->handles))
		return gpu_fail_errno("cannot import descriptor %d", fd);
	buffer->handle_count = 1;
	return 0;
}

int gpu_buffer_import(struct gpu_device *device, int fd,
		      const struct gpu_buffer_options *options,
		      struct gpu_buffer **buffer)
{
	struct gpu_buffer *made;
	struct stat file;
	int err;

	if (options && options->flags & PLACES)
		return gpu_fail(-EINVAL,
				"imported memory lies where it was made");
	if (fstat(fd, &file) || !file.st_size)
		return gpu_fail(-EINVAL, "descriptor %d is no dma-buf", fd);
	err = start(device, file.st_size, options ?: &default_options, &made);
	if (err)
		return err;
	pthread_mutex_lock(&shared_handles);
	err = finish(made, take_handle(made, fd), buffer);
	pthread_mutex_unlock(&shared_handles);
	return err;
}

int gpu_buffer_wrap(struct gpu_device *device, void *memory, size_t bytes,
		    const struct gpu_buffer_options *options,
		    struct gpu_buffer **buffer)
{
	struct gpu_buffer *made;
	int err;

	if (!options)
		options = &default_options;
	if (options->flags & GPU_BUFFER_SAME_ADDRESS && options->address)
		return gpu_fail(
			-EINVAL,
			"memory that is wrapped at its CPU address cannot have another");
	if (options->flags & (GPU_BUFFER_DEVICE | GPU_BUFFER_MANAGED))
		return gpu_fail(
			-EINVAL,
			"memory that is wrapped stays in system memory");
	if (options->flags & GPU_BUFFER_SHAREABLE)
		return gpu_fail(-EINVAL, "wrapped memory cannot be shared");
	err = start(device, bytes, options, &made);
	if (err)
		return err;
	made->flags |= GPU_BUFFER_SYSTEM;
	err = pin(made, memory) ?: map_for_gpu(made, made);
	if (err)
		deallocate(made);
	else
		*buffer = made;
	return err;
}

int gpu_buffer_alias(const struct gpu_buffer *buffer, struct gpu_buffer **alias)
{
	struct gpu_buffer *made;
	int err = start(buffer->device, buffer->bytes, &default_options, &made);

	if (err)
		return err;
	made->mapped_bytes = buffer->mapped_bytes;
	err = map_for_gpu(made, buffer);
	if (err)
		deallocate(made);
	else
		*alias = made;
	return err;
}

int gpu_buffer_reserve(struct gpu_device *device, size_t bytes,
		       uint64_t address, struct gpu_buffer **range)
{
	const struct gpu_buffer_options options = { .address = address };
	struct gpu_buffer *made;
	int err;

	if (bytes % GPU_PAGE_BYTES)
		return gpu_fail(-EINVAL, "%zu bytes are not whole pages",
				bytes);
	if (bytes > device->driver.va_end)
		return gpu_fail(-ENOSPC, "the address space has no %zu bytes",
				bytes);
	err = start(device, bytes, &options, &made);
	if (err)
		return err;
	made->mapped_bytes = bytes;
	err = gpu_address_reserve(made);
	if (err)
		deallocate(made);
	else
		*range = made;
	return err;
}

/* The driver checks the alignments, and the size of the memory. */
int gpu_buffer_map(struct gpu_buffer *range, size_t offset, size_t bytes,
		   const struct gpu_buffer *memory, size_t memory_offset,
		   uint32_t flags)
{
	struct drm_tycho_bind_op op = { .type = DRM_TYCHO_BIND_UNMAP,
					.address = range->address + offset,
					.size = bytes };

	if (range->handle_count || offset > range->bytes ||
	    bytes > range->bytes - offset)
		return gpu_fail(
			-EINVAL,
			"%zu bytes at offset %zu are no part of a reserved range",
			bytes, offset);
	if (flags & ~GPU_BUFFER_READ_ONLY)
		return gpu_fail(-EINVAL, "unknown flags for a mapping");
	if (memory) {
		if (memory->device != range->device || !memory->handle_count ||
		    memory->flags & GPU_BUFFER_MANAGED)
			return gpu_fail(
				-EINVAL,
				"a range maps only its device's unmanaged memory");
		op.type = DRM_TYCHO_BIND_MAP;
		op.flags = flags ? DRM_TYCHO_MAP_READ_ONLY : 0;
		op.handle = memory->handles[0];
		op.offset = memory_offset;
	}
	if (bind_range(range, op))
		return gpu_fail_errno("cannot map %zu bytes for the GPU",
				      bytes);
	return 0;
}

void gpu_buffer_destroy(struct gpu_buffer *buffer)
{
	bool is_shareable = buffer && buffer->flags & GPU_BUFFER_SHAREABLE;

	if (!buffer)
		return;
	if (is_shareable)
		pthread_mutex_lock(&shared_handles);
	unmap_for_gpu(buffer);
	deallocate(buffer);
	if (is_shareable)
		pthread_mutex_unlock(&shared_handles);
}

int gpu_buffer_advise(struct gpu_buffer *buffer, size_t offset, size_t bytes,
		      uint32_t advice)
{
	if (!bytes || offset > buffer->bytes || bytes > buffer->bytes - offset)
		return gpu_fail(
			-EINVAL,
			"%zu bytes at offset %zu are no part of a buffer of %zu",
			bytes, offset, buffer->bytes);
	for (size_t part = part_at(buffer, offset);
	     part <= part_at(buffer, offset + bytes - 1); part++) {
		struct drm_tycho_bo_advise args = { buffer->handles[part],
						    advice };

		if (drmIoctl(buffer->device->fd, DRM_IOCTL_TYCHO_BO_ADVISE,
			     &args))
			return gpu_fail_errno("cannot follow advice %u",
					      advice);
	}
	return 0;
}

void *gpu_buffer_cpu(const struct gpu_buffer *buffer)
{
	return buffer->cpu;
}

uint64_t gpu_buffer_address(const struct gpu_buffer *buffer)
{
	return buffer->address + buffer->offset;
}

size_t gpu_buffer_bytes(const struct gpu_buffer *buffer)
{
	return buffer->bytes;
}
