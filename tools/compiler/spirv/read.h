/* SPDX-License-Identifier: MIT */
/* The SPIR-V front end. */
#ifndef SPIRV_READ_H
#define SPIRV_READ_H

#include "compiler/ir/module.h"
#include "compiler/spirv/pipeline.h"

struct spirv_unit {
	struct unit base;
	const struct spirv_pipeline *pipeline;
	struct spirv_interface *interface;
};

/* The unit is the base of a struct spirv_unit. */
struct module *spirv_read(struct unit *unit);

#endif
