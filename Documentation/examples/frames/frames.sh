#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: frames.sh [VM-OPTION]...
# A renderer alone, and beside an endless CUDA kernel in five ways. It writes frames.svg
# and frames.json, and each run's files in frames/. RENDERER is a shell command.
set -eu

here=$(dirname "$(realpath "$0")")
if [ -z "${TYCHO_VM:-}" ]; then
	mkdir -p frames
	tycho cc "$here/hog.cu" -o frames/hog
	exec tycho vm "$@" -- env RENDERER="${RENDERER:-}" "$here/frames.sh"
fi

export RENDERER="${RENDERER:-vkcube --c 70}"
last_sm=$(tycho info | awk '$1 == "sms" { print $2 - 1 }')
cd frames

# run NAME LOAD CHRT-OPTIONS
run() {
	throughputs=$throughputs,$("$here/beside.sh" "$1" "$2" "tycho chrt $3 -- sh -c \"\$RENDERER\"")
}

tycho frames --label alone --json=alone.json -- sh -c "$RENDERER"
throughputs=0
run 'no priority' './hog 40' ''
run 'drain, 4 ms' './hog 4' '--priority high --method drain'
run 'drain, 40 ms' './hog 40' '--priority high --method drain'
run save './hog 40' '--priority high --method save'
run partition "tycho chrt --sms 1-$last_sm -- ./hog 40" '--sms 0'

tycho frames merge alone.json 'no priority.json' 'drain, 4 ms.json' 'drain, 40 ms.json' \
	save.json partition.json --json=../frames.json --svg=../frames.svg \
	--panel "The load's throughput, % of the chip's=$throughputs"
