/* SPDX-License-Identifier: MIT */
/*
 * The OpenCL platform's compiler: from OpenCL C to a code object, and what a launch
 * must pass to its kernels. Calls share no state, take no lock and need no device.
 */
#ifndef OPENCL_COMPILER_H
#define OPENCL_COMPILER_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>
#include <stdint.h>
#include <stdio.h>

#include "compiler/devlib/opencl_abi.h"
#include "lib/builder.h"
#include "tycho_reports.h"

/* What a launch passes as the struct gpu_arg of each kind. */
enum clc_arg_kind {
	/* The bytes of a scalar, vector or structure. */
	CLC_ARG_VALUE,
	/* A global or constant pointer: a GPU address in 64 bits, or zero. */
	CLC_ARG_BUFFER,
	/* No value, and the size of the local memory; libgpu lays it out. */
	CLC_ARG_LOCAL,
	/* The GPU address of a struct clc_image, in 64 bits. */
	CLC_ARG_IMAGE,
	/* 64 bits from clc_sampler(). Those in the source need nothing. */
	CLC_ARG_SAMPLER,
};

struct clc_arg {
	enum clc_arg_kind kind;
	/* The size of a CLC_ARG_VALUE; 8 for the others. */
	size_t bytes;
	/* CL_MEM_OBJECT_IMAGE2D or its like, for a CLC_ARG_IMAGE. */
	cl_mem_object_type image_type;
	cl_kernel_arg_address_qualifier address;
	cl_kernel_arg_access_qualifier access;
	cl_kernel_arg_type_qualifier qualifiers;
	const char *type_name;
	const char *name;
};

/*
 * The code object has a kernel of this name, whose arguments are a struct
 * clc_environment and then these.
 */
struct clc_kernel {
	const char *name;
	/* For CL_KERNEL_ATTRIBUTES. */
	const char *attributes;
	/* reqd_work_group_size, or zeros. */
	size_t required_size[3];
	/* It may call printf(), and so needs a print buffer. */
	bool prints;
	struct clc_arg *args;
	size_t arg_count;
};

/* A compiled object, a library or an executable. It never changes. */
struct clc_program {
	cl_program_binary_type type;
	/* For CL_PROGRAM_BINARIES. */
	struct text binary;
	/* The rest is an executable's. The code is for gpu_module_load_memory(). */
	const void *code;
	size_t code_bytes;
	struct clc_kernel *kernels;
	size_t kernel_count;
	/* Holds the strings. */
	struct json_object *description;
};

struct clc_job {
	/* The path of tycho-builder: BUILDER_PROGRAM, from the data directory. */
	const char *builder;
	const struct tycho_limits *chip;
	/* As the application gave them, or NULL. */
	const char *options;
	/* For compiling or building. Only clCompileProgram() has headers. */
	const char *source;
	const struct builder_file *headers;
	size_t header_count;
	/* For linking: compiled objects and libraries. */
	const struct clc_program *const *inputs;
	size_t input_count;
};

/*
 * The work of clBuildProgram(), clCompileProgram() and clLinkProgram(), with their
 * errors: CL_INVALID_*_OPTIONS, CL_*_PROGRAM_FAILURE or CL_OUT_OF_HOST_MEMORY. The
 * caller frees the log, which is NULL only if memory ran out.
 *
 * With no source, clc_build() makes an executable of the one input, of any type.
 */
cl_int clc_build(const struct clc_job *job, struct clc_program **program,
		 char **log);
cl_int clc_compile(const struct clc_job *job, struct clc_program **program,
		   char **log);
cl_int clc_link(const struct clc_job *job, struct clc_program **program,
		char **log);

/* Copies a binary. One that is damaged or for another chip is CL_INVALID_BINARY. */
cl_int clc_load(const struct tycho_limits *chip, const void *binary,
		size_t bytes, struct clc_program **program);
/* Takes NULL too. */
void clc_free(struct clc_program *program);

/* The extensions of the language on a chip, with spaces between them. */
const char *clc_extensions(const struct tycho_limits *chip);
/* Likewise the optional features of OpenCL C 3.0. */
const char *clc_features(const struct tycho_limits *chip);

uint64_t clc_sampler(bool is_normalized, cl_addressing_mode addressing,
		     cl_filter_mode filter);

/* Lists the formats that kernels can read and write; false past the last. */
bool clc_image_format_at(size_t index, cl_image_format *format);

/*
 * Describes an image of a listed format, whose first texel is at a GPU address. The
 * result belongs in GPU memory, at a multiple of TYCHO_IMAGE_ALIGN.
 *
 * The address and the row pitch must be multiples of a texel's size, and the slice
 * pitch of a 3D image or 2D array the row pitch times the height. The layers of a 1D
 * array are a slice pitch apart. Zero stands for a pitch with no gaps. Returns false
 * for any other image.
 */
bool clc_image_describe(const cl_image_format *format,
			const cl_image_desc *shape, uint64_t address,
			struct clc_image *image);

/*
 * A print buffer is memory that the CPU can read, of at least 8 bytes. Reset it before
 * a launch. Once that has ended, and before its event is complete, flush it: that
 * prints its records and empties it. Calls that did not fit have returned -1.
 */
void clc_print_reset(struct clc_print_buffer *buffer, size_t bytes);
void clc_print_flush(struct clc_print_buffer *buffer, size_t bytes, FILE *out);

#endif
