/* SPDX-License-Identifier: MIT */
#ifndef SAMPLER_H
#define SAMPLER_H

#include "runtime/opencl/context.h"

struct _cl_sampler {
	struct object object;
	cl_context context;
	cl_bool is_normalized;
	cl_addressing_mode addressing;
	cl_filter_mode filter;
	/* Each of the three properties may be there once. */
	cl_sampler_properties properties[7];
	size_t property_count;
};

extern struct object_type sampler_type;

#endif
