#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: chips.sh CLIENT BUFFERS-TEST PROGRAMS-TEST KERNELS.cl
# clinfo on each chip, against the chip's file; and what only some machines reach.
# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"

client=$1
buffers_test=$2
programs_test=$3
kernels=$4

# key CHIP NAME
key() {
	sed -n "s/^$2 *= *\([^ ]*\).*/\1/p" "$TYCHO_DATA_DIR/chips/$1.ini"
}

# shown LABEL: the first word of its value.
shown() {
	sed -n "s/^  $1   *\([^ ]*\).*/\1/p" stdout
}

clinfo_agrees_with_the_file() {
	exits 0 tycho vm --clock free --chip "$1" -- clinfo
	equal "$(cat stderr)" ''
	equal "$(grep -E '<.*(error|mismatch).*>|^ *Platform.*n/a' stdout)" ''
	equal "$(sed -n 's/^Number of platforms *//p' stdout)" 1
	contains "$(cat stdout)" "Tycho $1"
	equal "$(shown 'Max compute units')" "$(key "$1" sms)"
	equal "$(shown 'Max clock frequency')" "$(key "$1" clock_mhz)MHz"
	equal "$(shown 'Max work group size')" "$(key "$1" threads_per_block)"
	equal "$(shown 'Local memory size')" "$(key "$1" shared_bytes_per_block)"
	equal "$(shown 'Global memory size')" $(($(key "$1" memory_mib) << 20))
	equal "$(shown 'Error Correction support' | tr YN yn)" "$(key "$1" ecc)"
	equal "$(grep -q cl_khr_fp64 stdout && echo yes || echo no)" "$(key "$1" double_precision)"
	equal "$(grep -c __opencl_c_fp64 stdout)" "$(grep -c '^  Device Extensions  .*_fp64' stdout)"
	# For this one it builds a kernel.
	equal "$(shown 'Preferred work group size multiple (kernel)')" 32
}

# It has no copy engine, and small grids of two dimensions.
the_oldest_chip_copies_and_launches() {
	# shellcheck disable=SC2016 # for the guest's shell
	tycho vm --clock free --chip g80 -- sh -ec '
		echo 7 >/sys/module/tycho/parameters/max_pinned_mib
		"$1" "$0"
		"$2" "$0"' "$kernels" "$programs_test" "$buffers_test"
}

there_is_no_platform_without_the_gpu() {
	exits 1 env OCL_ICD_VENDORS="$TYCHO_DATA_DIR/../../lib/libtycho-opencl.so.0" "$client"
	equal "$(cat stderr)" 'client: OpenCL error -1001'
}

for chip in g80 gt200 gf100 gk110 gm107; do
	check "clinfo agrees with the file of $chip" clinfo_agrees_with_the_file $chip
done
check 'g80 launches and copies, with little memory to pin' the_oldest_chip_copies_and_launches
if [ -d /sys/module/tycho ]; then
	skip 'there is no platform without the GPU' 'this machine has the driver'
else
	check 'there is no platform without the GPU' there_is_no_platform_without_the_gpu
fi
finish
