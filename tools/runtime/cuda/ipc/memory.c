// SPDX-License-Identifier: MIT
#include "runtime/cuda/ipc/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/cuda/ipc/handle.h"
#include "runtime/cuda/memory_pool.h"
#include "runtime/cuda/region.h"

struct shared_memory {
	/* The exporter keeps its descriptor open. */
	struct ipc_handle handle;
	/* The rest is the importer's. */
	LIST_ENTRY(shared_memory) link;
	struct gpu_buffer *buffer;
	/* Each needs its own cudaIpcCloseMemHandle(). */
	unsigned int opens;
};

static LIST_HEAD(, shared_memory) imports;

bool shared_memory_is_pooled(const struct shared_memory *shared)
{
	return shared->handle.kind == IPC_POOLED_MEMORY;
}

void shared_memory_free(struct shared_memory *shared)
{
	if (shared->buffer) {
		LIST_REMOVE(shared, link);
		gpu_buffer_destroy(shared->buffer);
	} else {
		close(shared->handle.fd);
	}
	free(shared);
}

static cudaError_t export(struct region *region, struct ipc_handle handle,
			  void *opaque)
{
	size_t offset;

	if (!region->shared) {
		struct shared_memory *shared = calloc(1, sizeof(*shared));

		if (!shared)
			return cudaErrorMemoryAllocation;
		if (pool_export(&region->memory, &handle.fd, &offset)) {
			free(shared);
			return cuda_explain(cudaErrorMapBufferObjectFailed,
					    "%s", gpu_error());
		}
		handle.offset = offset;
		handle.bytes = region->bytes;
		shared->handle = handle;
		region->shared = shared;
	}
	ipc_write_handle(opaque, region->shared->handle);
	return cudaSuccess;
}

static void *start_of(const struct shared_memory *shared)
{
	return gpu_pointer(gpu_buffer_address(shared->buffer) +
			   shared->handle.offset);
}

static cudaError_t map(const struct ipc_handle *handle,
		       struct gpu_buffer **buffer)
{
	size_t bytes;
	int fd;
	cudaError_t error = ipc_open(handle, &fd);

	if (error)
		return error;
	if (gpu_buffer_import(runtime.device, fd, NULL, buffer))
		error = cuda_explain(cudaErrorMapBufferObjectFailed, "%s",
				     gpu_error());
	close(fd);
	if (error)
		return error;
	bytes = gpu_buffer_bytes(*buffer);
	if (handle->offset < bytes && handle->bytes &&
	    handle->bytes <= bytes - handle->offset)
		return cudaSuccess;
	gpu_buffer_destroy(*buffer);
	return cudaErrorInvalidValue;
}

static cudaError_t import(const struct ipc_handle *handle, void **pointer)
{
	struct shared_memory *shared = calloc(1, sizeof(*shared));
	struct region model = { .bytes = handle->bytes,
				.kind = REGION_IMPORTED,
				.context = context,
				.shared = shared };
	cudaError_t error = shared ? map(handle, &shared->buffer) :
				     cudaErrorMemoryAllocation;

	if (error) {
		free(shared);
		return error;
	}
	shared->handle = *handle;
	shared->opens = 1;
	LIST_INSERT_HEAD(&imports, shared, link);
	model.memory.address = (uintptr_t)start_of(shared);
	model.memory.cpu =
		(char *)gpu_buffer_cpu(shared->buffer) + handle->offset;
	error = region_add(&model);
	if (error)
		shared_memory_free(shared);
	else
		*pointer = region_start(&model);
	return error;
}

static cudaError_t get_handle(cudaIpcMemHandle_t *opaque, void *pointer)
{
	struct region *region = region_at(pointer);

	if (!opaque || !region || region->kind != REGION_DEVICE)
		return cudaErrorInvalidValue;
	return export(region, (struct ipc_handle){ IPC_MEMORY }, opaque);
}

cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *handle, void *pointer)
{
	return LOCKED(get_handle(handle, pointer));
}

static cudaError_t open_handle(void **pointer, const cudaIpcMemHandle_t *opaque)
{
	struct shared_memory *shared;
	struct ipc_handle handle;
	cudaError_t error = ipc_read_handle(opaque, IPC_MEMORY, &handle);

	if (error)
		return error;
	LIST_FOREACH(shared, &imports, link) {
		if (shared->handle.inode == handle.inode &&
		    shared->handle.offset == handle.offset &&
		    shared->handle.bytes == handle.bytes &&
		    region_at(start_of(shared))->context == context) {
			shared->opens++;
			*pointer = start_of(shared);
			return cudaSuccess;
		}
	}
	return import(&handle, pointer);
}

cudaError_t cudaIpcOpenMemHandle(void **pointer, cudaIpcMemHandle_t handle,
				 unsigned int flags)
{
	if (!pointer || flags & ~cudaIpcMemLazyEnablePeerAccess)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(open_handle(pointer, &handle));
}

static cudaError_t close_handle(void *pointer)
{
	struct region *region = region_starting_at(pointer, REGION_IMPORTED);

	if (!region || shared_memory_is_pooled(region->shared))
		return cudaErrorInvalidValue;
	if (region->shared->opens == 1)
		return region_free(pointer, REGION_IMPORTED);
	region->shared->opens--;
	return cudaSuccess;
}

cudaError_t cudaIpcCloseMemHandle(void *pointer)
{
	return LOCKED(close_handle(pointer));
}

static cudaError_t check_type(enum cudaMemAllocationHandleType type,
			      unsigned int flags)
{
	return flags || type != cudaMemHandleTypePosixFileDescriptor ?
		       cudaErrorInvalidValue :
		       cudaSuccess;
}

static cudaError_t duplicate(int fd, int *copy)
{
	*copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return *copy < 0 ? cudaErrorOperatingSystem : cudaSuccess;
}

static cudaError_t export_pool(int *fd, cudaMemPool_t pool)
{
	if (!fd || memory_pool_check(pool) || pool->fd < 0 || pool->is_imported)
		return cudaErrorInvalidValue;
	return duplicate(pool->fd, fd);
}

cudaError_t
cudaMemPoolExportToShareableHandle(void *handle, cudaMemPool_t pool,
				   enum cudaMemAllocationHandleType type,
				   unsigned int flags)
{
	return LOCKED(check_type(type, flags) ?: export_pool(handle, pool));
}

static cudaError_t import_pool(cudaMemPool_t *pool, int fd)
{
	cudaError_t error;

	if (!pool || !ipc_file_is(fd, IPC_POOL, 0))
		return cudaErrorInvalidValue;
	error = duplicate(fd, &fd) ?: memory_pool_create(pool, fd);
	if (!error)
		(*pool)->is_imported = true;
	return error;
}

/* Here the handle is the descriptor itself, and not a pointer to it. */
cudaError_t
cudaMemPoolImportFromShareableHandle(cudaMemPool_t *pool, void *handle,
				     enum cudaMemAllocationHandleType type,
				     unsigned int flags)
{
	return LOCKED(check_type(type, flags) ?:
			      import_pool(pool, (int)(intptr_t)handle));
}

static cudaError_t export_pointer(void *opaque, void *pointer)
{
	struct region *region = region_starting_at(pointer, REGION_POOLED);
	struct ipc_handle handle = { IPC_POOLED_MEMORY };

	if (!opaque || !region || memory_pool_of(region->block)->fd < 0)
		return cudaErrorInvalidValue;
	handle.pool = ipc_inode(memory_pool_of(region->block)->fd);
	return export(region, handle, opaque);
}

cudaError_t cudaMemPoolExportPointer(struct cudaMemPoolPtrExportData *data,
				     void *pointer)
{
	return LOCKED(export_pointer(data, pointer));
}

static cudaError_t import_pointer(void **pointer, cudaMemPool_t pool,
				  const void *opaque)
{
	struct ipc_handle handle;
	cudaError_t error;

	if (!pointer || !opaque || memory_pool_check(pool) ||
	    !pool->is_imported)
		return cudaErrorInvalidValue;
	error = ipc_read_handle(opaque, IPC_POOLED_MEMORY, &handle);
	if (!error && handle.pool != ipc_inode(pool->fd))
		error = cudaErrorInvalidValue;
	return error ?: import(&handle, pointer);
}

cudaError_t cudaMemPoolImportPointer(void **pointer, cudaMemPool_t pool,
				     struct cudaMemPoolPtrExportData *data)
{
	return LOCKED(import_pointer(pointer, pool, data));
}
