#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: tools.sh CLIENT IMAGES-TEST KERNELS.cl
# Tycho's tools on an OpenCL program. Each of its launches has 250 groups of 128.
# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"
# shellcheck source=../../libgpu/commands.sh
. "$(dirname "$0")/../../libgpu/commands.sh"

client=$1
images_test=$2
kernels=$3

prof_has_launches_lines_and_copies() {
	exits 0 tycho prof --json=prof.json -- "$client" 3
	contains "$(cat stdout)" '<source>:7'
	holds prof.json '(.launches | map([.kernel, .grid[0], .block[0]])) ==
		[range(3) | ["reverse", 250, 128]] and (.copies | map([.from, .to, .bytes])) ==
		[["system", "device", 128000], ["device", "system", 128000]]'
}

# In a trace, the process of SM n has the number n + 1.
trace_shows_the_sms_of_chrt() {
	exits 0 tycho chrt --sms 2-4 -- tycho trace -o trace.json -- "$client"
	contains "$(cat stdout)" 'right, on 3 compute units'
	holds trace.json '.traceEvents | map(select(.ph == "X")) |
		(map(select(.cat == "compute" and (.name | startswith("reverse"))).pid) |
			length == 250 and unique == [3, 4, 5]) and
		map(select(.cat == "copy").name) == ["copy to the card", "copy from the card"]'
}

check_finds_the_planted_bugs_alone() {
	exits 0 tycho check --tool memory --tool race --tool sync --tool init -- "$client"
	exits 1 tycho check -- "$client" 1 '-DRACE -DOVERRUN'
	contains "$(cat stderr)" '<source>:7: race: read of 4 bytes at shared address'
	contains "$(cat stderr)" '<source>:9: out of bounds: write of 4 bytes'
	contains "$(cat stderr)" 'tycho check: 2 problems'
}

latency_preempts_it() {
	exits 0 tycho latency -l 10 -i 200 --probe graphics --json=latency.json \
		--load-command "'$client' 21 -DSLOW"
	holds latency.json '.load == "command" and .samples == 10 and .saving_samples > 0'
}

# Its shadow memory takes the addresses that the GPU has.
runs_under_asan() {
	exits 0 env LD_PRELOAD=libasan.so.8 "$images_test" "$kernels"
	equal "$(cat stderr)" ''
}

check 'tycho prof has its launches, source lines and copies' prof_has_launches_lines_and_copies
check 'tycho trace shows it on the SMs of tycho chrt' trace_shows_the_sms_of_chrt
check 'tycho check finds the planted bugs, and no others' check_finds_the_planted_bugs_alone
check 'tycho latency preempts it as a load' latency_preempts_it
check 'a program runs under AddressSanitizer, and leaks nothing' runs_under_asan
finish
