#!/bin/sh
# SPDX-License-Identifier: MIT
# Kernels that device code launches: their order, and what the tools see of them.

# shellcheck source=../../../tap.sh
. "$(dirname "$0")/../../../tap.sh"

here=$(dirname "$(realpath "$0")")

builds() {
	tycho cc -rdc=true -g "$here/streams.cu" -o streams
	tycho cc -rdc=true "$here/full_params.cu" -o full_params
	tycho cc -rdc=true "$TYCHO_DATA_DIR/examples/cuda/quicksort.cu" -o quicksort
}

cat >guest.sh <<'END'
./streams >streams.log 2>&1
./full_params >full_params.log 2>&1
tycho prof --json=tails.json -- ./streams \
	tail_launches_follow_all_else_and_precede_the_next_in_stream >tails.log 2>&1
tycho prof -q --json=fault.json -- ./streams \
	a_childs_fault_ends_its_siblings_and_a_reset_mends_it
tycho prof -q --json=full_params.json -- ./full_params
./quicksort
END

shows() {
	contains "$(cat "$1")" "$2"
}

# counts FILE FILTER EXPECTED: how often the filter gives each value of a launch.
counts() {
	equal "$(jq -r ".launches[] | $2" "$1" | sort | uniq -c | xargs)" "$3"
}

profile_has_every_launch() {
	counts tails.json '.kernel | sub("^_Z[0-9]+"; "") | sub("P4Span.*"; "")' \
		'1 around_tails 1 inner_tail 1 tails 12 work'
	jq -e '.launches | all(.finished and .warp_instructions > 0 and
		(.lines[0].file | endswith("streams.cu")))' tails.json
	counts tails.json 'select(.kernel | test("5tails")) | .stays > 1' '1 true'
	# This one reports as it exits, with no reset.
	counts full_params.json '.grid[0]' '1 1 3 2'
}

profile_shows_a_failure() {
	counts fault.json 'select(.kernel | test("stray|take_turns")) | .finished' \
		'1 false 1 true'
}

quicksort_overlaps() {
	jq -e '[.traceEvents[] | select(.cat == "slot" and (.name | test("quicksort"))) |
		[.ts, 1], [.ts + .dur, -1]] | sort | [foreach .[] as $edge (0; . + $edge[1])] |
		max > 2' trace.json
}

check 'the programs build' builds
check 'the guest runs them' tycho vm --trace trace.json -- sh guest.sh
sed -n 's/.*CASE(\(.*\)),$/\1/p' "$here/streams.cu" >cases
while read -r name; do
	check "$(echo "$name" | tr _ ' ')" shows streams.log "passed $name"
done <cases
check "a child's fault names its kernel" shows streams.log 'in kernel _Z5strayPi'
check 'kernels with 4 KiB of parameters launch and wait' shows full_params.log 'sum 11'
check 'the profile has every launch, with its lines' profile_has_every_launch
check 'and says which did not finish' profile_shows_a_failure
check "quicksort's children overlap in its trace" quicksort_overlaps
finish
