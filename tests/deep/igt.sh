#!/bin/sh
# SPDX-License-Identifier: MIT
# In a guest: those tests of IGT that suit any DRM driver, a case for each subtest.
# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"

igt=$TYCHO_CACHE/igt/usr/libexec/igt-gpu-tools
programs='core_auth core_debugfs core_getclient core_getstats core_getversion
	core_setmaster core_setmaster_vs_auth core_sysfs syncobj_basic syncobj_eventfd
	syncobj_timeline syncobj_wait dumb_buffer kms_addfb_basic kms_atomic kms_flip
	kms_flip_event_leak kms_getfb kms_invalid_mode kms_prop_blob kms_rmfb device_reset core_hotunplug'
# IGT's status when none of a program's subtests applies.
all_skipped=77

# Prints "RESULT NAME REASON" for each subtest in a program's output.
results_of() {
	awk -v program="$1" '
	$1 == "Subtest" && $2 ~ /:$/ { print $3, program "@" substr($2, 1, length($2) - 1), reason }
	$1 == "SUCCESS" { print $1, program }
	/^(Subtest|Starting subtest)/ { reason = "" }
	!/^(Subtest|Starting subtest|Last errno)/ { reason = $0 }' "$1.log"
}

run_program() {
	case $1 in
	syncobj_timeline | syncobj_wait)
		skip "$1@*-snapshot" 'they sleep for 80 ms of their 100, too tight for an emulated CPU'
		set -- "$1" --run-subtest '*,!*-snapshot'
		;;
	dumb_buffer) set -- "$1" --run-subtest '*,!create-clear' ;;
	kms_flip) set -- "$1" --run-subtest basic-plain-flip,basic-flip-vs-modeset,basic-flip-vs-dpms ;;
	esac
	PATH=$igt:$PATH "$@" >"$1.log" 2>&1
}

fail_with_log() {
	tail -n 40 "$1.log"
	false
}

for program in $programs; do
	run_program "$program"
	status=$?
	results_of "$program" >results
	case $status in
	0 | "$all_skipped") [ -s results ] || echo "SILENT $program" >>results ;;
	*) echo "FAIL $program" >>results ;;
	esac
	while read -r result name reason; do
		case $result in
		SUCCESS) check "$name" true ;;
		SKIP) skip "$name" "$reason" ;;
		*) check "$name" fail_with_log "$program" ;;
		esac
	done <results
done
finish
