/* SPDX-License-Identifier: MIT */
/* The builder's part for the OpenCL platform. */
#ifndef BUILDER_OPENCL_H
#define BUILDER_OPENCL_H

#include <json.h>
#include <stdbool.h>

#include "lib/words.h"

/* Carries out a request that has a step. The path is its source's. */
bool serve_opencl(struct json_object *request, const char *path,
		  const struct words *flags);

#endif
