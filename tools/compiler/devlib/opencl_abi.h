/* SPDX-License-Identifier: MIT */
/* What the OpenCL platform and the library of its kernels agree on. */
#ifndef OPENCL_ABI_H
#define OPENCL_ABI_H

#include "tycho_image.h"

/*
 * The hidden first parameter of every kernel, which PTX reads as %envreg0 and on.
 * An NDRange with more work-groups than the chip's grid takes several launches,
 * which differ in first_group. Unused dimensions have one group and no offset.
 */
struct clc_environment {
	__u64 global_offset[3];
	/* The GPU address of a struct clc_print_buffer, if the kernel prints. */
	__u64 print_buffer;
	__u32 first_group[3];
	/* Of the whole NDRange. */
	__u32 groups[3];
	__u32 work_dim;
	__u32 pad;
};

/* A sampler is an OR of these, as OpenCL C's CLK_* constants have it. */
enum clc_sampler_bits {
	CLC_SAMPLER_NORMALIZED = 1,
	CLC_SAMPLER_CLAMP_TO_EDGE = 2,
	CLC_SAMPLER_CLAMP = 4,
	CLC_SAMPLER_REPEAT = 6,
	CLC_SAMPLER_MIRRORED_REPEAT = 8,
	CLC_SAMPLER_ADDRESSING = 14,
	CLC_SAMPLER_NEAREST = 0x10,
	CLC_SAMPLER_LINEAR = 0x20,
};

/* In a swizzle, after the four channels. */
#define CLC_SWIZZLE_ZERO 4
#define CLC_SWIZZLE_ONE 5

/*
 * An image argument points to this. The hardware keeps the sampler with the image,
 * and OpenCL apart from it, so there is a view for every sampler.
 */
struct clc_image {
	/* By enum tycho_address_mode, then linear or not, then normalized or not. */
	struct tycho_image views[4][2][2];
	__u32 channel_order;
	__u32 channel_type;
	/* Byte n says which channel in memory is component n of a colour. */
	__u32 read_swizzle;
	/* Byte n says which component of a colour is channel n in memory. */
	__u32 write_swizzle;
};

/* Each call of printf() adds a record, as opencl/print.h describes. */
struct clc_print_buffer {
	/* The room for records, and how much of it is taken. */
	__u32 capacity_bytes;
	__u32 used_bytes;
	char records[];
};

#endif
