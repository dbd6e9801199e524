// SPDX-License-Identifier: MIT
#include "runtime/cuda/ipc/handle.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(sizeof(struct ipc_handle) <= CUDA_IPC_HANDLE_SIZE,
	       "a handle fits in CUDA's");

cudaError_t ipc_create_file(enum ipc_kind kind, size_t bytes, int *fd)
{
	cudaError_t error;

	*fd = memfd_create("tycho-cuda", MFD_CLOEXEC);
	if (*fd >= 0 && !ftruncate(*fd, (off_t)bytes) &&
	    write(*fd, &kind, sizeof(kind)) == sizeof(kind))
		return cudaSuccess;
	error = cuda_explain(cudaErrorOperatingSystem,
			     "cannot make a file to share: %m");
	if (*fd >= 0)
		close(*fd);
	return error;
}

bool ipc_file_is(int fd, enum ipc_kind kind, size_t bytes)
{
	enum ipc_kind found;
	struct stat file;

	return !fstat(fd, &file) &&
	       (size_t)file.st_size == MAX(bytes, sizeof(kind)) &&
	       pread(fd, &found, sizeof(found), 0) == sizeof(found) &&
	       found == kind;
}

uint64_t ipc_inode(int fd)
{
	struct stat file;

	return fstat(fd, &file) ? 0 : file.st_ino;
}

/* Programs compare handles, so the padding is zeros too. */
void ipc_write_handle(void *opaque, struct ipc_handle handle)
{
	union {
		char bytes[CUDA_IPC_HANDLE_SIZE];
		struct ipc_handle handle;
	} out = { 0 };

	out.handle.kind = handle.kind;
	out.handle.process = getpid();
	out.handle.fd = handle.fd;
	out.handle.inode = ipc_inode(handle.fd);
	out.handle.offset = handle.offset;
	out.handle.bytes = handle.bytes;
	out.handle.pool = handle.pool;
	memcpy(opaque, out.bytes, sizeof(out.bytes));
}

cudaError_t ipc_read_handle(const void *opaque, enum ipc_kind kind,
			    struct ipc_handle *handle)
{
	memcpy(handle, opaque, sizeof(*handle));
	if (handle->kind != kind)
		return cudaErrorInvalidValue;
	/* CUDA's answer to a process that opens its own. */
	return handle->process == getpid() ? cudaErrorDeviceUninitialized :
					     cudaSuccess;
}

cudaError_t ipc_open(const struct ipc_handle *handle, int *fd)
{
	int process = pidfd_open(handle->process, 0), cause;

	*fd = process < 0 ? -1 : pidfd_getfd(process, handle->fd, 0);
	cause = errno;
	if (process >= 0)
		close(process);
	if (*fd >= 0) {
		if (ipc_inode(*fd) == handle->inode)
			return cudaSuccess;
		close(*fd);
		return cudaErrorInvalidResourceHandle;
	}
	if (cause == ESRCH || cause == EBADF || cause == EINVAL)
		return cudaErrorInvalidResourceHandle;
	return cuda_explain(cudaErrorMapBufferObjectFailed,
			    "cannot open a handle of process %d: %s",
			    handle->process,
			    cause == EPERM ?
				    "that takes the right to trace it" :
				    strerror(cause));
}
