#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: clients.sh CUBE-PICTURE
# In a guest: other people's programs, unmodified. Their pictures stay in the directory.
# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"

cube_picture=$1
tries=60

vulkaninfo_is_clean() {
	exits 0 env VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation XDG_RUNTIME_DIR="$PWD" \
		vulkaninfo --show-formats
	# The loader warns of the variable itself.
	equal "$(grep -E 'VUID-|ERROR|WARNING' stdout stderr | grep -v VK_INSTANCE_LAYERS)" ''
	equal "$(grep -c '^GPU[0-9]*:' stdout)" 1
	contains "$(grep deviceName stdout)" Tycho
	contains "$(cat stdout)" VK_KHR_display
	contains "$(cat stdout)" VK_KHR_swapchain
}

vkcube_is_clean() {
	exits 0 vkcube --validate --c 5
	equal "$(grep -E 'VUID-|ERROR|WARNING' stdout stderr)" ''
}

# await_cube FILE [EARLIER-FILE]: takes screenshots until one has a cube that has moved.
await_cube() {
	for _ in $(seq $tries); do
		kill -0 "$program" || break
		if tycho screenshot "$1" >verdict 2>&1 && "$cube_picture" "$1" >verdict &&
			! cmp -s "$1" "${2:-/dev/null}"; then
			return
		fi
		sleep 0.5
	done
	cat verdict ./*.log
	return 1
}

# shows_a_turning_cube NAME COMMAND...
shows_a_turning_cube() {
	name=$1
	shift
	# kmscube ends as soon as it can read its input, even an empty one.
	mkfifo "$name.input"
	"$@" <>"$name.input" >"$name.log" 2>&1 &
	program=$!
	trap 'kill "$program"; wait "$program" || true' EXIT
	await_cube "$name-1.png"
	await_cube "$name-2.png" "$name-1.png"
}

kmscube_runs_on_zink() {
	shows_a_turning_cube kmscube stdbuf -oL kmscube
	contains "$(grep renderer: kmscube.log)" 'zink (Tycho'
}

# with PROGRAM NAME COMMAND...
with() {
	if command -v "$1" >/dev/null; then
		shift
		check "$@"
	else
		skip "$2" "$1 is not installed"
	fi
}

with vulkaninfo 'vulkaninfo finds Tycho alone, with no message' vulkaninfo_is_clean
with vkcube 'vkcube runs with no message' vkcube_is_clean
with vkcube 'vkcube shows a turning cube' shows_a_turning_cube vkcube vkcube
with kmscube 'so does kmscube, on Zink' kmscube_runs_on_zink
with kmscube 'and with a texture from a dma-buf' \
	shows_a_turning_cube textured kmscube --mode=rgba
finish
