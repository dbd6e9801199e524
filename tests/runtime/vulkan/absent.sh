#!/bin/sh
# SPDX-License-Identifier: MIT
echo '1..0 # SKIP the Vulkan driver is not built; it needs the packages for graphics'
