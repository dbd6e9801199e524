/* SPDX-License-Identifier: MIT */
/*
 * What PTX does not say of OpenCL kernels, taken from LLVM's IR. A description is
 *
 *   { "prints": true,
 *     "kernels": [ { "name": "k", "attributes": "reqd_work_group_size(8,1,1)",
 *                    "required_size": [ 8, 1, 1 ],
 *                    "args": [ { "name": "p", "type": "int*", "base_type": "int*",
 *                                "space": "1", "access": "none",
 *                                "qualifiers": "restrict const" } ] } ] }
 *
 * where the spaces are SPIR's: private, global, constant and local, from 0.
 */
#ifndef OPENCL_KERNELS_H
#define OPENCL_KERNELS_H

#include <json.h>
#include <stdbool.h>
#include <stdio.h>

struct kernel_reader {
	/* Nothing else will be linked with this source. */
	bool is_whole_program;
	unsigned int threads_per_block;
	/* An empty object, to be filled in. */
	struct json_object *description;
};

/* The adapt() of a struct frontend_job, whose context is a struct kernel_reader. */
void opencl_adapt_ir(FILE *out, const char *ir, void *context);

#endif
