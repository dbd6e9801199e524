/* SPDX-License-Identifier: MIT */
/*
 * A handle is 64 bytes that a program may send to another in any way, so it cannot be
 * a file descriptor. It names one in the exporter, and the importer asks the kernel for
 * a copy. The kernel allows that only to a process that may trace the exporter, so a
 * handle is no secret: another user can do nothing with it.
 */
#ifndef IPC_HANDLE_H
#define IPC_HANDLE_H

#include "runtime/cuda/context.h"

/* The values are unlikely in a handle that was never filled in. */
enum ipc_kind {
	IPC_MEMORY = 0x7c401001,
	IPC_POOLED_MEMORY,
	IPC_EVENT,
	IPC_POOL,
};

struct ipc_handle {
	enum ipc_kind kind;
	pid_t process;
	int fd;
	/* Tells the file from a later one with the same descriptor. */
	uint64_t inode;
	/* For memory: its place in the dma-buf, and its pool's inode if it has one. */
	uint64_t offset, bytes, pool;
};

/* A file in memory that starts with its kind, followed by zeros up to that size. */
cudaError_t ipc_create_file(enum ipc_kind kind, size_t bytes, int *fd);
bool ipc_file_is(int fd, enum ipc_kind kind, size_t bytes);
/* Returns 0 if the descriptor is not open. */
uint64_t ipc_inode(int fd);

/* These two convert from and to the program's CUDA_IPC_HANDLE_SIZE bytes. */
void ipc_write_handle(void *opaque, struct ipc_handle handle);
cudaError_t ipc_read_handle(const void *opaque, enum ipc_kind kind,
			    struct ipc_handle *handle);
/* The caller closes the result. */
cudaError_t ipc_open(const struct ipc_handle *handle, int *fd);

#endif
