#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: vkcube.sh CACHE
# Builds CACHE/vkcube/vkcube from Debian 12's source, unchanged, unless it is there
# already. That version chooses its window system when it is built, and Debian's
# binaries need X or Wayland. This one uses VK_KHR_display.
set -eu

# shellcheck source=mirror.sh
. "$(dirname "$0")/mirror.sh"

begin_unpacking "$1" vkcube
echo "Building vkcube into $result"
use_suites bookworm
sed -i 's/^deb /deb-src /' sources.list
private_apt_get --error-on=any update
private_apt_get source --download-only vulkan-tools
mkdir source root
tar -xf vulkan-tools_*.orig.tar.* -C source --strip-components=1
for stage in vert frag; do
	glslangValidator --quiet -V -x -o "cube.$stage.inc" "source/cube/cube.$stage"
done
gcc -O2 -w -DVK_USE_PLATFORM_DISPLAY_KHR -I. source/cube/cube.c -o root/vkcube -lvulkan -lm
finish_unpacking root
