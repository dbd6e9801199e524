/* SPDX-License-Identifier: MIT */
/*
 * Vulkan's calling conventions: chains of structures, and lists that are asked for twice.
 *
 * A handle such as VkImage is a pointer to struct VkImage_T, which the driver defines.
 * As the specification allows, it trusts a program to use the API validly, and takes
 * host memory from malloc() rather than from the program's allocator.
 */
#ifndef VULKAN_API_H
#define VULKAN_API_H

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <vulkan/vk_icd.h>
#include <vulkan/vulkan.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline void *find_structure(const void *head, VkStructureType type)
{
	VkBaseOutStructure *each = ((const VkBaseOutStructure *)head)->pNext;

	while (each && each->sType != type)
		each = each->pNext;
	return each;
}

/* The structure of that type which extends head, or NULL. */
#define CHAINED(head, type) find_structure(head, VK_STRUCTURE_TYPE_##type)

/* Overwrites all of a structure but its sType and pNext. */
static inline void fill_structure(void *to, const void *from, size_t bytes)
{
	const size_t header = sizeof(VkBaseOutStructure);

	memcpy((char *)to + header, (const char *)from + header,
	       bytes - header);
}

/* Gives a list's length if to is NULL, and otherwise as much of it as fits. */
static inline VkResult give_list(uint32_t *count, void *to, const void *from,
				 size_t length, size_t element_bytes)
{
	*count = to ? MIN(*count, length) : length;
	if (to && *count)
		memcpy(to, from, *count * element_bytes);
	return *count < length ? VK_INCOMPLETE : VK_SUCCESS;
}

/* A zeroed object that ends in a flexible array. */
#define ALLOCATE_WITH(type, array, count) \
	calloc(1, offsetof(type, array) + \
			  (count) * sizeof(((type *)0)->array[0]))

#endif
