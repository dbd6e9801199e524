#!/bin/sh
# SPDX-License-Identifier: MIT
# Each scene of glmark2 that Zink on lavapipe validates must validate on Zink on Tycho.
# The reference is the X11 build, since the host has no display.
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

# The DRM build takes the display's largest mode, whatever size it is asked for.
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
tycho vm --clock free --monitor 800x600 -- glmark2-es2-drm --validate </dev/null >tycho.log 2>&1
tycho_status=$?

check 'the reference is Zink on lavapipe' the_reference_is_zink_on_lavapipe
check 'Zink on Tycho draws all scenes, at 800x600' tycho_draws_at_the_size_that_is_validated
sed -n 's/: Validation: Success$//p' lavapipe.log >passed
while read -r scene; do
	check "$scene" validates "$scene"
done <passed
finish
