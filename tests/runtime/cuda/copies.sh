#!/bin/sh
# SPDX-License-Identifier: MIT
# Copies on every chip, and the lessons that time them by the program's clock. Their figures
# must hold even though every other time that they measure is interrupted.
# shellcheck disable=SC2016 # quoted for awk
# shellcheck source=tap_cases.sh
. "$(dirname "$0")/tap_cases.sh"

builds() {
	tycho cc "$here/copies.cu" -o copies
	for name in bandwidth overlap oversubscribe; do
		tycho cc -include "$here/interrupted.h" "$TYCHO_DATA_DIR/examples/cuda/$name.cu" -o $name
	done
}

runs() {
	tycho vm --chip "$1" -- sh -c './bandwidth && ./overlap && ./copies' >"$1.log" 2>&1 ||
		! cat "$1.log"
}

# holds LOG PATTERN CONDITION: of the fields of that line.
holds() {
	cat "$1"
	awk "/$2/ { ok = $3 } END { exit !ok }" "$1"
}

# rates CHIP LINK MEMORY, in GB/s. A copy on the card both reads and writes.
rates() {
	holds "$1.log" '^ *16384' "\$4 > 0.95 * $2 && \$4 <= $2 && \$5 > 0.95 * $2 && \$5 <= $2 &&
		\$7 > 0.9 * $2 && \$7 <= $2 && 2 * \$6 > 0.85 * $3 && 2 * \$6 <= $3"
}

# overlaps CHIP DEPTH-FIRST BREADTH-FIRST: the least steps. Time slices may add two.
overlaps() {
	holds "$1.log" '^one stream' '$3 > 23.5 && $3 < 25'
	holds "$1.log" '^depth first' "\$3 > $2 - 0.5 && \$3 < $2 + 2.5"
	holds "$1.log" '^breadth first' "\$3 > $3 - 0.5 && \$3 < $3 + 2.5"
}

# The profiler may add little to a launch. Of 24 MiB, the save area leaves less than 75%.
oversubscribes() {
	tycho vm --set memory_mib=24 -- tycho prof --json prof.json -q ./oversubscribe >small.log
	holds small.log '^ *50 ' '$3 > 65 && $5 > 65 && $2 < 6 && $7 > 5 && $7 <= 6'
	holds small.log '^ *200 ' '$3 < 3 && $7 > 5'
	jq -e '.paging | .gpu_faults > 0 and .cpu_faults > 0 and .evictions > 0' prof.json
}

profiles() {
	tycho vm -- tycho prof --json prof.json ./overlap >prof.log
	grep -E '^  system +device +56 +117440512 ' prof.log
	jq -e '[.copies[] | select(.to == "system" and .bytes == 2097152)] | length == 32' prof.json
	# Later launches reuse the counters of earlier ones. Each has 13 blocks of 8 warps.
	jq -e '.launches | length == 32 and all(.global_load_transactions == 13 * 8 * 4)' prof.json
}

check 'the programs build' builds
while read -r chip link memory depth_first breadth_first; do
	check "$chip: they run, with right results" runs "$chip" </dev/null
	check "$chip: rates are those of the chip file" rates "$chip" "$link" "$memory"
	check "$chip: overlap follows from the engines" overlaps "$chip" "$depth_first" "$breadth_first"
done <<END
g80 3 86.4 24 24
gt200 6 141.7 24 16
gf100 6 177.4 24 16
gk110 6 208 10 10
gm107 12 86.4 16 16
END
check_cases copies.cu gk110.log
check 'pageable memory is clearly slower than pinned' holds gk110.log '^ *16384' '$2 < 0.8 * $4 && $3 < 0.8 * $5'
check 'managed memory is fast while it fits, and thrashes beyond' oversubscribes
check 'tycho prof lists the copies' profiles
finish
