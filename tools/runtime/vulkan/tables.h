/* SPDX-License-Identifier: MIT */
/* The tables that tables.py makes from the Vulkan registry. */
#ifndef VULKAN_TABLES_H
#define VULKAN_TABLES_H

#include "compiler/spirv/pipeline.h"
#include "runtime/vulkan/api.h"

#define MAX_EXTENSIONS 64

struct extension {
	VkExtensionProperties properties;
	bool is_of_device;
};

/* What a command takes as its first parameter. */
enum command_level {
	LEVEL_GLOBAL,
	LEVEL_INSTANCE,
	LEVEL_PHYSICAL_DEVICE,
	LEVEL_DEVICE,
};

struct entry_point {
	const char *name;
	PFN_vkVoidFunction function;
	enum command_level level;
	/* An index into extensions, or -1 for the core. */
	int extension;
};

/* An image keeps its stencil values apart from its colours or depths. */
enum plane_index {
	PLANE_MAIN,
	PLANE_STENCIL,
	PLANES
};

struct format {
	/* From TYCHO_FORMAT(), or zero. */
	uint32_t planes[PLANES];
	bool has_depth;
	/* With no bits if vertices cannot have it. */
	struct spirv_attribute attribute;
};

extern const struct extension extensions[];
extern const size_t extension_count;
/* In order of name. */
extern const struct entry_point entry_points[];
extern const size_t entry_point_count;
/* By VkFormat. */
extern const struct format formats[];
extern const size_t format_count;

#endif
