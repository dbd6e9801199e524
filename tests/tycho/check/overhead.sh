#!/bin/sh
# SPDX-License-Identifier: MIT
# The host time of programs under tycho check, over that of plain runs.
set -eu

examples=$TYCHO_DATA_DIR/examples

host_ms() {
	start=$(date +%s%N)
	tycho vm -- "$@" >check.log 2>&1 || {
		cat check.log >&2
		exit 1
	}
	echo $((($(date +%s%N) - start) / 1000000))
}

# compare NAME COMMAND...
compare() {
	name=$1
	shift
	plain=$(host_ms "$@")
	checked=$(host_ms tycho check -- "$@")
	echo "$name $plain $checked" | awk '{ printf "%-12s%10d%13d%8.1f\n", $1, $2, $3, $3 / $2 }'
}

tycho cc -g "$(dirname "$0")/busy.cu" -o busy
tycho cc -g -rdc=true "$examples/cuda/quicksort.cu" -o quicksort
tycho vm -- true
echo 'Host time of tycho vm, with its start'
printf '%-12s%10s%13s%8s\n' '' 'plain, ms' 'checked, ms' ratio
for name in saxpy reduction matmul mandelbrot octree mesh; do
	compare "$name" "$examples/$name"
done
compare quicksort ./quicksort
for name in tiles sums update; do
	compare "busy-$name" ./busy "$name"
done
