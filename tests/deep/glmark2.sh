#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: glmark2.sh PRELOAD
# Each scene of glmark2 that Zink on lavapipe validates must validate on Zink on Tycho.
# Its reference pixels are for 800x600, at which the DRM build only starts with PRELOAD,
# the library of glmark2_size.c. Lavapipe gets the X11 build, on the host.
# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"

lavapipe=/usr/share/vulkan/icd.d/lvp_icd.x86_64.json

# shown LABEL FILE
shown() {
	sed -n "s/^ *$1: *//p" "$2"
}

the_reference_is_zink_on_lavapipe() {
	contains "$(shown GL_RENDERER lavapipe.log)" 'zink (llvmpipe'
	grep -q 'Validation: Success' lavapipe.log
}

tycho_draws_at_the_size_that_is_validated() {
	cat tycho.log
	equal "$tycho_status" 0
	contains "$(shown GL_RENDERER tycho.log)" 'zink (Tycho'
	contains "$(shown 'Surface Size' tycho.log)" 800x600
}

validates() {
	equal "$(grep -F "$1: Validation:" tycho.log)" "$1: Validation: Success"
}

for program in glmark2-es2 glmark2-es2-drm xvfb-run; do
	if ! command -v $program >/dev/null; then
		echo "1..0 # SKIP $program is not installed"
		exit
	fi
done

VK_ICD_FILENAMES=$lavapipe LIBGL_ALWAYS_SOFTWARE=1 MESA_LOADER_DRIVER_OVERRIDE=zink \
	GALLIUM_DRIVER=zink xvfb-run -a glmark2-es2 --validate >lavapipe.log 2>&1
tycho vm --clock free -- env LD_PRELOAD="$1" glmark2-es2-drm --validate </dev/null >tycho.log 2>&1
tycho_status=$?
tycho vm --clock free -- glmark2-es2-drm --validate -b build:use-vbo=false </dev/null >plain.log 2>&1

check 'the reference is Zink on lavapipe' the_reference_is_zink_on_lavapipe
check 'Zink on Tycho draws all scenes, at 800x600' tycho_draws_at_the_size_that_is_validated
check 'it starts with no preload too' grep 'Validation: Success' plain.log
sed -n 's/: Validation: Success$//p' lavapipe.log >passed
while read -r scene; do
	check "$scene" validates "$scene"
done <passed
finish
