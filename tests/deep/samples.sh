#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: samples.sh EXPECTATIONS
# Builds NVIDIA's samples with their own Makefiles and runs them, a case for each.
# TESTS picks those whose name contains one of its words. They are built in
# SAMPLES_BUILD, and again only once the compiler or its headers have changed.
# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"

expectations=$1
sources=$TYCHO_CACHE/samples
limit_s=1800
# What a Makefile has if it needs a library of NVIDIA's, a graphics API or MPI.
foreign='-l(cublas|cufft|curand|cusparse|cusolver|npp|nvjpeg|cudla)|MPICXX|find(gl|egl|vulkan|nvsci)'
# Some samples report these and still end with status 0.
complaints='[Ww]aiv|WAIV|FAILED|FAILURE|= FAIL|Test failed|mismatch'

is_wanted() {
	# Those for Direct3D have an empty Makefile.
	grep -q NVCC "$1/Makefile" && ! grep -Eq -e "$foreign" "$1/Makefile" || return 1
	[ -n "${TESTS:-}" ] || return 0
	for word in $TESTS; do
		case ${1##*/} in *"$word"*) return 0 ;; esac
	done
	return 1
}

# build DIRECTORY, and enter it.
build() {
	work=$SAMPLES_BUILD/${1#"$sources"/}
	flags=$(sed -n "s/^${1##*/}= *//p" "$expectations")
	if [ "$(cat "$work/compiler" 2>/dev/null)" != "$compiler $flags" ]; then
		rm -rf "$work"
		mkdir -p "${work%/*}"
		cp -r "$1" "$work"
		echo "$compiler $flags" >"$work/compiler"
	fi
	cd "$work" && make -s CUDA_PATH="$TYCHO_DATA_DIR/cuda" EXTRA_NVCCFLAGS="$flags"
}

# passes DIRECTORY VM-ARGUMENT...
passes() {
	build "$1" || return
	shift
	status=0
	timeout -k 5 "$limit_s" tycho vm --clock free "$@" >run.log 2>&1 || status=$?
	tail -n 20 run.log
	equal "status $status" 'status 0' && ! grep -aE -m 1 "$complaints" run.log
}

try() {
	name=${1##*/}
	reason=$(sed -n "s/^$name: *//p" "$expectations")
	arguments=$(sed -n "s/^$name  *//p" "$expectations")
	eval "set -- \"\$1\" ${arguments:--- ./$name}"
	if [ -z "$reason" ]; then
		check "$name" passes "$@"
	elif (passes "$@") </dev/null >"$name.log" 2>&1; then
		check "$name passes, though it is excused" false
	else
		skip "$name" "$reason"
	fi
}

compiler=$(find "$TYCHO_DATA_DIR/../../bin/tycho" "$TYCHO_DATA_DIR/devlib" -type f \
	-exec cksum {} + | sort | cksum)
mkdir -p "$SAMPLES_BUILD"
ln -sfn "$sources/Common" "$SAMPLES_BUILD/Common"
for makefile in "$sources"/Samples/*/*/Makefile; do
	if is_wanted "${makefile%/*}"; then
		try "${makefile%/*}"
	fi
done
finish
