/* SPDX-License-Identifier: MIT */
/* The formats of images, as the host sees them. */
#ifndef TEXEL_H
#define TEXEL_H

#include "runtime/opencl/memory.h"

#define MAX_TEXEL_BYTES 16

/* Zero for a format that OpenCL does not have. */
size_t texel_bytes(const cl_image_format *format);
bool texel_is_supported(const cl_image_format *format);
/* The colour is four floats or integers, as write_image() would take them. */
void texel_encode(const struct image *image, const void *colour,
		  char texel[MAX_TEXEL_BYTES]);

#endif
