#!/bin/sh
# SPDX-License-Identifier: MIT
# tycho check, with every tool, finds nothing in the installed examples.

# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"

examples=$TYCHO_DATA_DIR/examples

is_clean() {
	exits 0 tycho vm --set memory_mib=64 -- tycho check --tool memory --tool race --tool sync --tool init -- "$1"
	equal "$(cat stderr)" 'tycho check: 0 problems'
}

cuda_is_clean() {
	tycho cc -g -rdc=true "$examples/cuda/$1.cu" -lpng -o "$1"
	is_clean "./$1"
}

for name in saxpy reduction matmul mandelbrot octree mesh deferred cull stream; do
	check "$name has no report" is_clean "$examples/$name"
done
for name in hyperq lu quicksort refine overlap bandwidth oversubscribe; do
	check "$name.cu has no report" cuda_is_clean "$name"
done
finish
