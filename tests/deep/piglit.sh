#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: piglit.sh EXCUSES [PRELOAD]
# Runs piglit's OpenCL tests, a case for each, many to a boot. TESTS picks those whose
# name contains one of its words, and PIGLIT_EVERY=N every Nth of them. PIGLIT_CHIP names
# a chip. With PIGLIT_ICD=/etc/OpenCL/vendors/pocl.icd they run on the host's PoCL instead.
# PRELOAD is the library of regex_cache.c, which only saves time.
# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"

excuses=$1
preload=${2:-}
piglit=/usr/lib/x86_64-linux-gnu/piglit
tests_per_boot=120
limit_s=300

# A line for each: a number, a name with no spaces, and a command.
list_tests() {
	zcat "$piglit/tests/cl.xml.gz" | awk -v RS='<Test ' -F '"' -v piglit="$piglit" \
		-v words="${TESTS:-}" -v every="${PIGLIT_EVERY:-1}" '
		NR > 1 {
			gsub(/ /, "-", $4)
			gsub(/[][,\047]/, "", $8)
			is_wanted = !split(words, word, " ")
			for (n in word)
				is_wanted += index($4, word[n])
			if (is_wanted && count++ % every == 0)
				print NR - 1, $4, piglit "/bin/" \
					($2 == "cl_prog" ? "cl-program-tester " piglit "/" : "") $8
		}'
}

# shellcheck disable=SC2016 # for the guest's shell
run_batch() {
	script='while read -r number name command; do
		LD_PRELOAD=$2 timeout "$1" $command >"$number.log" 2>&1 </dev/null
	done <"$0"; true'
	if [ -n "${PIGLIT_ICD:-}" ]; then
		OCL_ICD_VENDORS=$PIGLIT_ICD sh -c "$script" "$1" "$limit_s" "$preload"
	else
		tycho vm --clock free ${PIGLIT_CHIP:+--chip "$PIGLIT_CHIP"} -- \
			sh -c "$script" "$1" "$limit_s" "$preload" </dev/null 2>&1 | sed 's/^/# /'
	fi
}

# passes NUMBER
passes() {
	grep -aq '^PIGLIT: {"result": "pass"' "$1.log" || {
		grep -av '"pass"' "$1.log" | tail -n 20
		return 1
	}
}

# judge NUMBER NAME
judge() {
	reason=$(awk -v name="$2:" '$1 == name { sub(/^[^ ]* */, ""); print }' "$excuses")
	if [ -z "$reason" ] || [ -n "${PIGLIT_ICD:-}" ]; then
		check "$2" passes "$1"
	elif passes "$1" >/dev/null 2>&1; then
		check "$2 passes, though it is excused" false
	else
		skip "$2" "$reason"
	fi
}

if [ ! -f "$piglit/tests/cl.xml.gz" ]; then
	skip "piglit's OpenCL tests" 'the package piglit is not installed'
	finish
	exit
fi
export PIGLIT_SOURCE_DIR="$piglit"
list_tests >all
[ -s all ] || check 'some test has such a name' false
split -l "$tests_per_boot" all batch.
for batch in batch.*; do
	[ -f "$batch" ] || continue
	run_batch "$batch"
	while read -r number name _; do
		judge "$number" "$name"
	done <"$batch"
done
finish
