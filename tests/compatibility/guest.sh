#!/bin/sh
# SPDX-License-Identifier: MIT
# What a release offered and stored still serves, on the device.

# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"
# shellcheck source=releases.sh
. "$(dirname "$0")/releases.sh"

json_keys_are_kept() {
	still_offers "$1" guest
}

code_object_runs() {
	printf HAL >word
	tycho run "$1/kernels.gpu" shift --grid 3 --block 1 in:word out:3:word i32:1
	tycho run "$1/kernels.gpu" reverse --grid 1 --block 3 inout:word local:1K
	equal "$(cat word)" MBI
}

check_each_release 'JSON keys are kept' json_keys_are_kept
check_each_release 'a code object runs' code_object_runs
finish
