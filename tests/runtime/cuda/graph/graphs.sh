#!/bin/sh
# SPDX-License-Identifier: MIT
# Graphs, memory pools, IPC, cooperative launches and NVTX.

here=$(dirname "$(realpath "$0")")
# shellcheck source=../../../tap.sh
. "$here/../../../tap.sh"

names='graphs groups pools'
meets=the_largest_grid_meets_and_a_larger_is_refused
disturbed=grids_meet_beside_others_and_when_preempted
order=a_random_graph_keeps_its_order

# passed CASE LOG
passed() {
	grep -qx "passed $1" "$2" || {
		tail -n 30 "$2"
		return 1
	}
}

two_processes_meet() {
	passed $disturbed first.log && passed $disturbed second.log
}

# shows TRACE
shows() {
	jq -e '.traceEvents | map(select(.cat == "annotation")) as $all |
		def one($name; $phase): $all | map(select(.name == $name and .ph == $phase)) |
			if length == 1 then .[0] else error("no one \($name)") end;
		def inside($range): .tid == $range.tid and .ts > $range.ts and
			.ts + (.dur // 0) < $range.ts + $range.dur;
		one("outer"; "X") as $outer | one("inner π"; "X") as $inner |
		($inner | inside($outer)) and (one("two lines"; "i") | inside($outer)) and
		any(.[]; .name == "QUEUE_SUBMIT" and inside($inner)) and
		one("overlapping"; "b").ts > $inner.ts and
		one("overlapping"; "e").ts > $outer.ts + $outer.dur and
		one("step"; "b").args.text == "domain solver, category sweeps, payload -7" and
		one("unended"; "X").dur > 0 and
		any(.[]; .tid == $outer.tid and (.args.name // "" | startswith("main \"loop\"")))' "$1"
}

# glibc then spoils what is freed.
echo 'export MALLOC_PERTURB_=165' >guest.sh
for name in $names; do
	check "$name.cu builds" tycho cc "$here/$name.cu" -o "$name"
	echo "./$name >$name.log 2>&1" >>guest.sh
done
check 'a C program links NVTX' tycho cc -D_GNU_SOURCE "$here/annotations.c" -lnvToolsExt -o annotations
if nvcc --version 2>/dev/null | grep -q 'release 13'; then
	check 'release_13.cu builds' nvcc -cudart shared "$here/release_13.cu" -o release_13
	echo './release_13 >release_13.log 2>&1' >>guest.sh
fi
cat >>guest.sh <<END
tycho chrt --sms 1,4 -- ./groups $meets >masked.log 2>&1
./groups $disturbed >first.log 2>&1 &
./groups $disturbed >second.log 2>&1
wait
CUDA_DEVICE_MAX_CONNECTIONS=1 ./graphs $order branches_run_side_by_side >shared.log 2>&1
./annotations
END

check 'the guest runs them' tycho vm -- sh guest.sh
for name in $names; do
	sed -n 's/.*CASE(\(.*\)),$/\1/p' "$here/$name.cu" >cases
	while read -r case; do
		check "$(echo "$case" | tr _ ' ')" passed "$case" "$name.log"
	done <cases
done
check 'a grid meets on the SMs of a mask' passed $meets masked.log
check "two processes' grids meet" two_processes_meet
check 'a graph keeps its order in one queue' passed $order shared.log
check 'and its branches still overlap' passed branches_run_side_by_side shared.log

if [ -e release_13 ]; then
	check "nvcc's program uses graphs and pools" passed graphs_have_their_later_forms release_13.log
else
	skip "nvcc's program uses graphs and pools" 'there is no nvcc 13'
fi

check 'a traced guest runs' tycho vm --trace machine.json -- tycho trace -o command.json -- ./annotations
check "ranges and marks are in the program's trace" shows command.json
check "and in the machine's" shows machine.json
finish
