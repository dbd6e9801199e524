#!/bin/sh
# SPDX-License-Identifier: MIT
# vkcube beside an endless CUDA kernel that fills the default chip.

examples=$TYCHO_DATA_DIR/examples/frames
if [ -z "${TYCHO_VM:-}" ]; then
	tycho cc "$examples/hog.cu" -o hog && exec tycho vm -- "$0"
	exit
fi

# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"
# shellcheck source=../../libgpu/commands.sh
. "$(dirname "$0")/../../libgpu/commands.sh"

# beside NAME 'HOG-ARGUMENT...' 'CHRT-OPTION...' FRAMES: leaves the load's $percent.
beside() {
	percent=$("$examples/beside.sh" "$1" "./hog $2" "tycho chrt $3 -- vkcube --c $((10 + $4))")
	echo "$1: $(jq -c '{ frames, missed, render_ns }' "$1.json"); the load has $percent%" | tee -a results
	holds "$1.json" ".frames == $4"
}

# Its reports span all the frames, and blocks end between any two of them.
ran_throughout() {
	awk -F , -v from="$(jq '.flips[0] | .flip_ns - .interval_ns' "$1.json")" \
		-v to="$(jq '.flips[-1].flip_ns' "$1.json")" '
		$1 < from { began = $2 }
		$1 >= from && $1 <= to && ($2 == work || $1 - time > 10e6) { stalled = 1 }
		{ time = $1; work = $2 }
		END { exit !began || stalled || time < to - 10e6 }' "$1.load"
}

# All the chip's warps must be the kernel's, but while vkcube draws.
misses_none() {
	beside "$1" "$2" '--priority high' 60
	holds "$1.json" '.refreshes == 60 and .missed == 0 and .render_ns.max < 1.5e6'
	ran_throughout "$1"
	[ "${percent%.*}" -ge 93 ] && [ "${percent%.*}" -le 100 ]
}

# Blocks last for 50 to 150 ms, and vkcube is two refreshes ahead at the most. A frame
# that is queued behind another must not have to wait for a second drain.
a_drain_of_long_blocks_misses() {
	beside drain 100 '--priority high --method drain' 6
	holds drain.json '.missed >= 4 and .render_ns.max > 50e6 and .render_ns.max < 152e6'
}

if ! command -v vkcube >/dev/null; then
	echo '1..0 # SKIP vkcube is not installed'
	exit
fi
check 'at high priority it misses no refresh in 60' misses_none save 40
check 'with a drain of long blocks it misses some' a_drain_of_long_blocks_misses
check 'nor does it miss one beside blocks that compute' misses_none busy '4 busy'
sed 's/^/# /' results
finish
