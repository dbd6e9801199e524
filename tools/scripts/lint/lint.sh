#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: lint.sh [--format] [PATH]...
# From the top of a built tree, runs every check that applies to the files under
# the paths, or to all files. With --format it formats them instead.
set -eu

here=$(dirname "$0")

# Tracked or new, but not ignored or deleted.
list_files() {
	if git rev-parse 2>/dev/null; then
		git ls-files --cached --others --exclude-standard -- "$@"
	else
		find "${@:-.}" -path ./build -prune -o -type f -print | sed 's|^\./||'
	fi | sort -u | while read -r file; do
		[ ! -f "$file" ] || echo "$file"
	done
}

matching() {
	echo "$files" | grep -E "$1" || true
}

# jobs_of CHECK FILES-PER-JOB: a line for check.sh from each batch of the input.
jobs_of() {
	xargs -r -n "$2" echo "$1"
}

list_jobs() {
	matching '^kernel/.*\.c$' | jobs_of kernel-tidy 1
	matching '\.c$' | grep -v '^kernel/' | jobs_of tidy 1
	matching '\.c$' | grep -Ev '^(kernel|tests)/' | jobs_of sparse 10
	matching '\.[ch]$' | jobs_of checkpatch 10
	matching '\.[ch]$' | jobs_of format 1000
	matching '\.[ch]$' | jobs_of layers 1000
	matching '\.(rst|md)$' | jobs_of paths 1000
	matching '\.sh$|^\.ci/run$' | jobs_of shellcheck 1000
	matching '\.py$' | jobs_of flake8 1000
	matching '\.py$' | grep -v '^tests/' | jobs_of mypy 1000
	matching '\.(c|h|cu|cuh|cl|S|sh|awk|py|rst)$|(meson\.build|Makefile|Kbuild)$' |
		jobs_of licence 1000
}

if [ "${1:-}" = --format ]; then
	shift
	list_files "$@" | grep '\.[ch]$' | xargs -r clang-format-22 -i
	exit
fi

files=$(list_files "$@")
if [ -z "$files" ]; then
	echo "lint: no such files: $*" >&2
	exit 2
fi
passed=true
if [ -n "$(matching '^kernel/|^Kbuild$')" ]; then
	"$here/check.sh" kbuild || passed=false
fi
list_jobs | xargs -r -L 1 -P "$(nproc)" "$here/check.sh" || passed=false
if ! $passed; then
	echo "lint: failed" >&2
	exit 1
fi
echo "lint: $(echo "$files" | wc -l) files, no findings"
