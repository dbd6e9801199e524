#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: beside.sh NAME 'LOAD...' 'RENDERER...'
# In tycho vm, measures a renderer while hog.cu runs; each is a shell command. It writes
# the frames to NAME.json and NAME.csv, and the load's reports to NAME.load. It prints the
# load's throughput during those frames, in percent of the whole chip's.
set -eu

: >"$1.load"
sh -c "exec $2" >"$1.load" &
load=$!
trap 'kill $load; wait $load 2>/dev/null || true' EXIT
until [ -s "$1.load" ]; do
	kill -0 $load
	sleep 0.01
done
tycho frames --label "$1" --json="$1.json" --csv="$1.csv" -- sh -c "$3" >&2

# A block has 8 warps.
places=$(tycho info | awk '$1 == "sms" { n = $2 } $1 == "warps_per_sm" { print n * $2 / 8 }')
awk -F , -v places="$places" '
	FNR == NR { if (FNR == 2) from = $1 - $2; to = $1; next }
	$1 >= from && $1 <= to {
		if (!start) { start = $1; before = $2 }
		end = $1; after = $2
	}
	END { printf "%.1f\n", 100 * (after - before) / (end - start) / places }
' "$1.csv" "$1.load"
