/* SPDX-License-Identifier: MIT */
#ifndef VULKAN_FEATURES_H
#define VULKAN_FEATURES_H

#include "runtime/vulkan/api.h"

/* The core features that a new device is to have, or NULL for none. */
const VkPhysicalDeviceFeatures *wanted_features(const VkDeviceCreateInfo *info);
/* Returns VK_ERROR_FEATURE_NOT_PRESENT if it wants any that we lack. */
VkResult check_features(const VkDeviceCreateInfo *info);

#endif
