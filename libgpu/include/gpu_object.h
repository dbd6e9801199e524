/* SPDX-License-Identifier: MIT */
/* The part of libgpu that needs no device: code objects and launch packets. */
#ifndef GPU_OBJECT_H
#define GPU_OBJECT_H

#include <stddef.h>
#include <stdint.h>

#include "tycho_object.h"
#include "tycho_packets.h"
#include "tycho_reports.h"

#ifdef __cplusplus
extern "C" {
#endif

struct gpu_object;
struct gpu_kernel;

/**
 * gpu_error() - say why the calling thread's last libgpu call failed
 *
 * Return: one line, valid until the thread's next failure.
 */
const char *gpu_error(void);

/**
 * gpu_object_parse() - check a code object and keep a copy of it
 * @data: the file's contents
 * @bytes: their size
 * @object: the result, for gpu_object_free()
 *
 * Return: 0, ``-ENOEXEC`` or ``-ENOMEM``.
 */
int gpu_object_parse(const void *data, size_t bytes,
		     struct gpu_object **object);

/**
 * gpu_object_read() - gpu_object_parse() for a file
 * @path: the file
 * @object: the result
 *
 * Return: 0 or a negative errno.
 */
int gpu_object_read(const char *path, struct gpu_object **object);

/**
 * gpu_object_free() - free a code object and its kernels
 * @object: the object, or NULL
 */
void gpu_object_free(struct gpu_object *object);

/**
 * enum gpu_segment - the parts of an object that are mapped, each at a page
 * @GPU_SEGMENT_CODE: executable and read-only
 * @GPU_SEGMENT_CONSTANT: read-only
 * @GPU_SEGMENT_GLOBAL: writable; .data, then .bss
 * @GPU_SEGMENT_COUNT: how many there are
 */
enum gpu_segment {
	GPU_SEGMENT_CODE,
	GPU_SEGMENT_CONSTANT,
	GPU_SEGMENT_GLOBAL,
	GPU_SEGMENT_COUNT
};

/**
 * gpu_object_segment_bytes() - the memory that a segment needs
 * @object: the object
 * @segment: the segment
 *
 * Return: its size, which may be zero.
 */
size_t gpu_object_segment_bytes(const struct gpu_object *object,
				enum gpu_segment segment);

/**
 * gpu_object_place() - write out a segment, relocated
 * @object: the object
 * @segment: the segment
 * @addresses: the GPU address of every segment
 * @memory: room for gpu_object_segment_bytes()
 */
void gpu_object_place(const struct gpu_object *object, enum gpu_segment segment,
		      const uint64_t addresses[GPU_SEGMENT_COUNT],
		      void *memory);

/**
 * struct gpu_symbol - a function or variable
 * @name: its name, which lives as long as the object
 * @segment: where it lies
 * @offset: how far into that segment
 * @bytes: its size
 * @is_managed: 1 for a variable that host code uses too, as CUDA's ``__managed__``
 */
struct gpu_symbol {
	const char *name;
	enum gpu_segment segment;
	uint64_t offset;
	uint64_t bytes;
	uint32_t is_managed;
};

/**
 * gpu_object_symbol_at() - list an object's functions and variables
 * @object: the object
 * @index: counts from 0
 *
 * Return: the symbol, or NULL past the last.
 */
const struct gpu_symbol *gpu_object_symbol_at(const struct gpu_object *object,
					      size_t index);

/**
 * gpu_object_line() - find the source of an instruction
 * @object: the object
 * @offset: the instruction's offset in the code
 * @file: set to the file's name, which lives as long as the object
 * @line: set to the line
 *
 * Return: 0, or ``-ENOENT``, as for code built without ``-g``. It leaves
 * gpu_error() as it is.
 */
int gpu_object_line(const struct gpu_object *object, uint32_t offset,
		    const char **file, uint32_t *line);

/**
 * gpu_object_kernel_at() - list an object's kernels
 * @object: the object
 * @index: counts from 0
 *
 * Return: the kernel, or NULL past the last.
 */
const struct gpu_kernel *gpu_object_kernel_at(const struct gpu_object *object,
					      size_t index);

/**
 * gpu_object_kernel() - find a kernel
 * @object: the object
 * @name: its symbol, or the plain name of a C++ kernel that has no overload
 * @kernel: the result, which lives as long as the object
 *
 * Return: 0 or ``-ENOENT``.
 */
int gpu_object_kernel(const struct gpu_object *object, const char *name,
		      const struct gpu_kernel **kernel);

/**
 * gpu_kernel_name() - a kernel's symbol
 * @kernel: the kernel
 *
 * Return: the name.
 */
const char *gpu_kernel_name(const struct gpu_kernel *kernel);

/**
 * gpu_kernel_record() - what a kernel needs
 * @kernel: the kernel
 *
 * Return: its record.
 */
const struct tycho_kernel_record *
gpu_kernel_record(const struct gpu_kernel *kernel);

/**
 * gpu_kernel_param() - list a kernel's parameters
 * @kernel: the kernel
 * @index: counts from 0
 *
 * Return: the parameter, or NULL past the last.
 */
const struct tycho_param_record *
gpu_kernel_param(const struct gpu_kernel *kernel, size_t index);

/**
 * struct gpu_arg - a kernel's argument
 * @value: its bytes; NULL for an OpenCL ``local`` pointer
 * @bytes: their size, or the size of that local memory
 */
struct gpu_arg {
	const void *value;
	size_t bytes;
};

#define GPU_ARG(variable) { &(variable), sizeof(variable) }

/**
 * enum gpu_launch_flag - how kernels of one queue may overlap
 * @GPU_LAUNCH_OPEN: early launches that follow may start while this one runs
 * @GPU_LAUNCH_EARLY: it is open too, and need not wait for the open launches
 *	just before it, nor for the timestamps between them
 */
enum gpu_launch_flag {
	GPU_LAUNCH_OPEN = TYCHO_LAUNCH_OPEN,
	GPU_LAUNCH_EARLY = TYCHO_LAUNCH_EARLY,
};

/**
 * struct gpu_launch - a call of a kernel; a y or z of 0 counts as 1
 * @kernel: the kernel
 * @grid: blocks in x, y and z
 * @block: threads in x, y and z
 * @shared_bytes: dynamic shared memory per block
 * @arg_count: the number of arguments
 * @args: the arguments
 * @registers: registers to hold for each thread, if more than the kernel needs;
 *	for studying occupancy
 * @flags: &enum gpu_launch_flag bits
 * @extra_stack_bytes: more local memory for each thread, for deep recursion; a
 *	multiple of 16
 * @counted_instructions: how many, from the start of the code, the next has room
 *	for
 * @counters_address: if not zero, a &struct tycho_counters for the device to
 *	add to
 * @grid_address: if not zero, three 32-bit words that replace @grid, at a
 *	multiple of 4. The device reads them when it reaches the launch. If any is
 *	zero nothing runs, and if any is past the chip's limit the job faults.
 * @reserved: zero
 */
struct gpu_launch {
	const struct gpu_kernel *kernel;
	uint32_t grid[3];
	uint32_t block[3];
	uint32_t shared_bytes;
	uint32_t arg_count;
	const struct gpu_arg *args;
	uint32_t registers;
	uint32_t flags;
	uint32_t extra_stack_bytes;
	uint32_t counted_instructions;
	uint64_t counters_address;
	uint64_t grid_address;
	uint64_t reserved[3];
};

/**
 * gpu_launch_encode() - check a call against its kernel and chip, and encode it
 * @launch: the call
 * @chip: the chip
 * @packet: the result, whose addresses the caller then fills in; to its
 *	live_address it adds that of the constant segment. With a grid_address, this
 *	is the first part of a &struct tycho_packet_dispatch.
 * @params: room for the kernel's param_bytes
 * @local_bytes: set to the memory needed at the packet's local_address
 *
 * Return: 0 or ``-EINVAL``, for which gpu_error() names the limit or argument.
 */
int gpu_launch_encode(const struct gpu_launch *launch,
		      const struct tycho_limits *chip,
		      struct tycho_packet_launch *packet, void *params,
		      uint64_t *local_bytes);

#ifdef __cplusplus
}
#endif

#endif
