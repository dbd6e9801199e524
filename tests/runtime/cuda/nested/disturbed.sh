#!/bin/sh
# SPDX-License-Identifier: MIT
# Children that run side by side, while urgent work keeps taking the GPU.

# shellcheck source=../../../tap.sh
. "$(dirname "$0")/../../../tap.sh"

here=$(dirname "$(realpath "$0")")

cat >guest.sh <<'END'
tycho latency --load none --probe "$1" -q -D 600 --json=probe.json >/dev/null &
./streams && ./quicksort
status=$?
kill -INT $!
wait
exit $status
END

builds() {
	tycho cc -rdc=true "$here/streams.cu" -o streams
	tycho cc -rdc=true "$TYCHO_DATA_DIR/examples/cuda/quicksort.cu" -o quicksort
}

# survives PROBE
survives() {
	tycho vm --clock free -- env --default-signal bash -m guest.sh "$1"
	jq -e '.saved_bytes.max > 0' probe.json
}

check 'the programs build' builds
check 'children survive preemption' survives compute
check 'and mode switches' survives graphics
finish
