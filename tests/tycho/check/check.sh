#!/bin/sh
# SPDX-License-Identifier: MIT
# tycho check, on planted bugs and on code that has none.

# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"

here=$(dirname "$(realpath "$0")")
examples=$TYCHO_DATA_DIR/examples

# One boot serves all. Each command leaves NAME.err and NAME.status.
cat >guest.sh <<END
run() {
	name=\$1
	shift
	tycho check "\$@" >"\$name.out" 2>"\$name.err"
	echo \$? >"\$name.status"
}
all='--tool memory --tool race --tool sync --tool init'
run bugs \$all -- ./bugs
run legal \$all -- ./legal
run faulted -- ./faulted
run race --tool race -- ./bugs
run examples -- sh -c '"$examples/saxpy" && "$examples/reduction"'
run opencl -- tycho run overrun.gpu overrun --grid 1 --block 64 out:64:out.bin
run status -- sh -c 'exit 7'
run absent -- ./absent
run preempted -- ./preempted tycho latency --load none --probe graphics -q -l 10 -i 200 --json=probe.json
END

runs() {
	for name in bugs legal faulted preempted; do
		tycho cc -g "$here/$name.cu" -o "$name"
	done
	tycho cc -g --object "$here/overrun.cl" -o overrun.gpu
	tycho vm -- sh guest.sh
}

# ended NAME STATUS
ended() {
	cat "$1.err"
	equal "$(cat "$1.status")" "$2"
}

finds_each_bug_at_its_line() {
	ended bugs 1
	equal "$(awk -f "$here/reports.awk" "$here/bugs.cu" bugs.err | sed 's/^[4-9][0-9] reports$/enough/')" enough
}

# report_on KERNEL: the first report that names it.
report_on() {
	awk -v kernel=" in $1\$" '/^[^ ]/ { if (wanted) exit; text = "" }
		{ text = text $0 "\n" } $0 ~ kernel { wanted = 1 } END { if (wanted) printf "%s", text }' bugs.err
}

line_of() {
	echo "bugs.cu:$(grep -nF -m1 "$1" "$here/bugs.cu" | cut -d: -f1)"
}

names_the_thread_and_allocation() {
	report=$(report_on one_past_the_end)
	contains "$report" 'write of 4 bytes at global address 0x'
	contains "$report" 'by thread (63,0,0) of block (0,0,0)'
	contains "$report" 'at offset 256 of the allocation at 0x'
	contains "$report" 'which has 256 bytes'
	contains "$report" "$(line_of 'cudaMalloc(&memory')"
	contains "$(report_on freed_small)" "freed at $here/$(line_of 'cudaFree(b);')"
	contains "$(report_on freed_on_the_heap)" "freed at $here/$(line_of 'free((int *)p)')"
	contains "$(report_on into_the_next_variable)" 'at offset 256 of table, which has 256 bytes'
}

names_both_sides_of_a_race() {
	report=$(report_on bytes_of_two_threads)
	contains "$report" 'by thread (40,0,0) of block (0,0,0) in'
	contains "$report" 'in no order with the write by thread (1,0,0) of block (0,0,0) at'
}

is_clean() {
	ended "$1" 0
	equal "$(cat "$1.err")" 'tycho check: 0 problems'
}

a_fault_makes_no_leak() {
	ended faulted 1
	equal "$(tail -n 1 faulted.err)" 'tycho check: 1 problem'
}

follows_saves() {
	ended preempted 1
	jq -e '.saved_bytes.min > 0' probe.json
	equal "$(grep -c '^[^ ]' preempted.err)" 2
	contains "$(cat preempted.err)" 'race: read of 4 bytes at global'
}

a_tool_reports_only_its_own() {
	ended race 1
	equal "$(sed -n 's/^[^ ]*bugs.cu:[0-9]*: \([a-z ]*\):.*/\1/p' race.err | sort -u)" race
}

serves_opencl_and_libgpu() {
	ended opencl 1
	contains "$(cat opencl.err)" 'overrun.cl:8: out of bounds: write of 1 byte'
	contains "$(cat opencl.err)" 'at offset 64 of the allocation'
	contains "$(cat opencl.err)" ': race: '
}

passes_the_status_on() {
	ended status 7
	contains "$(cat status.err)" 'nothing was checked'
	ended absent 127
}

refuses_mistakes() {
	exits 2 tycho check
	exits 2 tycho check --tool leaks -- true
	contains "$(cat stderr)" 'memory, race, sync or init'
	exits 1 tycho check -- true
	contains "$(cat stderr)" 'tycho vm'
}

check 'the programs build and run' runs
check 'each planted bug is reported at its line, and nothing else' finds_each_bug_at_its_line
check 'a report names the thread and the allocation' names_the_thread_and_allocation
check 'a race has both its sides' names_both_sides_of_a_race
check 'legal synchronisation has no report' is_clean legal
check 'nor have the examples' is_clean examples
check 'a fault makes no leak' a_fault_makes_no_leak
check 'a grid is followed through saves' follows_saves
check 'a tool reports only its own problems' a_tool_reports_only_its_own
check 'OpenCL kernels through libgpu are checked too' serves_opencl_and_libgpu
check "the command's status is passed on" passes_the_status_on
check 'mistakes are refused' refuses_mistakes
finish
