/* SPDX-License-Identifier: MIT */
/*
 * How `tycho check` hears of a program's memory and code. If the environment variable
 * below names an abstract socket, libgpu connects to it for each device, and reads a number,
 * which it keeps at GPU_CHECK_ADDRESS. Before each job it then sends a record of every
 * buffer and module that has come or gone, and waits for a byte in answer. A runtime
 * adds records of the allocations that it cuts from buffers.
 *
 * This header is not installed: all who use it are built together.
 */
#ifndef GPU_CHECK_H
#define GPU_CHECK_H

#include <stdbool.h>
#include <stdint.h>

#define GPU_CHECK_VARIABLE "TYCHO_CHECK"
/* The last page below the addresses that libgpu chooses. */
#define GPU_CHECK_ADDRESS 0xfffff000

struct gpu_device;

enum gpu_check_event {
	/* The next five mean what those of enum check_event do. */
	GPU_CHECK_ALLOCATE,
	GPU_CHECK_FREE,
	GPU_CHECK_DIVIDE,
	GPU_CHECK_UNSET,
	GPU_CHECK_HEAP,
	/*
	 * The program itself has asked for an allocation or given it back, or has tried
	 * to free or copy what it does not have. The text has the calls that led there:
	 * the path of an ELF file, and a line for each address in it.
	 */
	GPU_CHECK_CLAIM,
	GPU_CHECK_RELEASE,
	GPU_CHECK_BAD_FREE,
	GPU_CHECK_BAD_COPY,
	/* A fault has left the program unable to free what it has so far. */
	GPU_CHECK_FAULT,
	/* The rest are libgpu's own. This has each segment's address, and then the object. */
	GPU_CHECK_MODULE,
	GPU_CHECK_AWAIT_ANSWER,
	/* The program is ending of its own accord. */
	GPU_CHECK_EXIT,
};

struct gpu_check_record {
	uint32_t event;
	/* What follows the record. */
	uint32_t text_bytes;
	uint64_t address, bytes;
};

bool gpu_check_is_wanted(const struct gpu_device *device);
/* Without a checker it does nothing. */
void gpu_check_note(struct gpu_device *device, enum gpu_check_event event,
		    uint64_t address, uint64_t bytes);

#endif
