/* SPDX-License-Identifier: MIT */
/* A Vulkan device with all that Tycho offers enabled. Errors fail the cmocka case. */
#ifndef CONTEXT_H
#define CONTEXT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#include <vulkan/vulkan.h>

#define COUNT(array) (sizeof(array) / sizeof(*(array)))
/* CPU time, after which a wait counts as a hang. */
#define PATIENCE_NS 60000000000ULL
#define FAMILIES 3
#define QUEUES_PER_FAMILY 2

#define TYPE(name) VK_STRUCTURE_TYPE_##name
#define EXPECT(call, result) expect_at(call, result, #call, __FILE__, __LINE__)
#define OK(call) EXPECT(call, VK_SUCCESS)
/* An extension's function, which the loader does not export. */
#define EXT(name) ((PFN_##name)extension_function(#name))

/* Has the object destroyed by context_release(). */
#define KEEP(destroy, handle) context_keep((void (*)(void))(destroy), handle)
/* For example: CREATE(Fence, FENCE, .flags = 0) */
#define CREATE(kind, KIND, ...)                                                \
	({                                                                     \
		const Vk##kind##CreateInfo info_ = { TYPE(KIND##_CREATE_INFO), \
						     __VA_ARGS__ };            \
		Vk##kind made_;                                                \
		OK(vkCreate##kind(device, &info_, NULL, &made_));              \
		KEEP(vkDestroy##kind, made_);                                  \
		made_;                                                         \
	})

struct context_options {
	bool is_robust;
	/* Zero for the default. */
	VkQueueGlobalPriorityEXT priority;
};

struct context;

extern VkPhysicalDevice physical_device;
extern VkPhysicalDeviceProperties properties;
/* Those of tycho_features that the device has. */
extern VkPhysicalDeviceFeatures features;
extern const VkPhysicalDeviceFeatures tycho_features;
/* It ends with NULL. */
extern const char *const tycho_extensions[];

/* Of the context in use. A queue that the device lacks is NULL. */
extern VkDevice device;
extern VkQueue queues[FAMILIES][QUEUES_PER_FAMILY];

/* assert_true(), in a form that the analyser knows not to return. */
static inline void must(bool condition, const char *otherwise)
{
	if (condition)
		return;
	fail_msg("%s", otherwise);
	abort();
}

void expect_at(VkResult result, VkResult expected, const char *call,
	       const char *file, int line);
void skip_unless(bool condition, const char *what_it_needs);

void instance_open(bool is_validated);
bool is_tycho(void);
bool has_extension(const char *name);
PFN_vkVoidFunction extension_function(const char *name);
/* How many messages the loader and the layers have printed since the last call. */
unsigned int take_messages(void);

/* These make the new context the one in use. */
VkResult context_try_open(struct context_options options,
			  struct context **context);
struct context *context_open(struct context_options options);
void context_use(struct context *context);
void context_keep(void (*destroy)(void), void *handle);
/* Waits for the device, and destroys what was kept. */
void context_release(void);
void context_close_all(void);

#endif
