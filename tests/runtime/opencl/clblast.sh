#!/bin/sh
# SPDX-License-Identifier: MIT
# Runs CLBlast's test programs, which compare each routine with the CPU's BLAS.
# If words of TESTS start with x, as xgemm does, they pick the routines.
# shellcheck source=../../tap.sh
. "$(dirname "$0")/../../tap.sh"

# xconvgemm has 32,768 cases.
limit_s=3600

list_routines() {
	echo "${TESTS:-}" | grep -o '\<x[a-z0-9]*' ||
		printf '%s\n' /usr/bin/clblast_test_x* | sed 's/.*_//'
}

# The programs flush each character, which is slow on the host's files.
# shellcheck disable=SC2016 # for the guest's shell
run_all() {
	tycho vm --clock free -- sh -c 'for routine; do
		timeout "$0" "clblast_test_$routine" >"$TMPDIR/log" 2>&1
		echo "status $?" | cat "$TMPDIR/log" - >"$routine.log"
	done' "$limit_s" "$@" </dev/null
}

# A routine is real, complex or both, and so has two precisions or four, besides halves.
# What it skips are the arguments that BLAS forbids.
passes() {
	sed 's/\x1b\[[0-9]*m//g' "$1.log" >plain
	if grep -E '[1-9][0-9]* (test\(s\) )?failed|^ *0 test\(s\) passed|^tycho:' plain; then
		return 1
	fi
	equal "$(tail -n 1 plain)" 'status 0'
	[ "$(grep -c 'test(s) passed' plain)" -ge 2 ]
	equal "$(grep -B 1 'All tests skipped' plain | grep Starting | grep -Ev "'i?H")" ''
}

if ! command -v clblast_test_xaxpy >/dev/null; then
	skip "CLBlast's tests" 'the package clblast-tests is not installed'
	finish
	exit
fi
routines=$(list_routines)
# shellcheck disable=SC2086 # a list of words
check 'the guest runs to its end' run_all $routines
for routine in $routines; do
	check "$routine" passes "$routine"
done
finish
