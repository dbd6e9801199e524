#!/bin/sh
# SPDX-License-Identifier: MIT
# Usage: run.sh [PART]...
# From the top of a built tree, runs the parts of `make check-deep`, or all.
# TESTS narrows those that run the ordinary tests in another way.
# shellcheck disable=SC2086 # lists of words
# shellcheck disable=SC2317 # the parts are called by name
set -eu

all_parts='stress kernel kunit ioctls nonsense reload policies igt asan tsan fuzz'
all_parts="$all_parts pci vfio iommu newest newest-vfio samples opencl piglit"
all_parts="$all_parts vulkan glmark2 glsl weston frames install"
guest_tests=${TESTS:-guest kernel-}
carrier=ivshmem

TYCHO_CACHE=$(realpath "${TYCHO_CACHE:-build/cache}")
FUZZ_SECONDS=${FUZZ_SECONDS:-300}
export TYCHO_CACHE FUZZ_SECONDS
results=$PWD/build/check-deep

run_tests() {
	tests/run.sh --results "$results/$part" "$@"
}

# run_on_carrier SLOWER 'OPTION...' [NAME]...: vfio-user has only the free clock.
run_on_carrier() {
	slower=$1
	options="--carrier $carrier $2"
	shift 2
	if [ "$carrier" = vfio-user ]; then
		options="$options --clock free"
		set -- --without '^shared$' "$@"
	fi
	run_tests --slower "$slower" --vm "$options" "$@"
}

# guest_of KERNEL-DIRECTORY: builds the driver for it once, for all boots.
guest_of() {
	TYCHO_GUEST=$(build/share/tycho/vm/prepare.sh kernel "$1")
	export TYCHO_GUEST
}

on_debug_kernel() {
	tools/scripts/setup/debug_kernel.sh "$TYCHO_CACHE"
	guest_of "$TYCHO_CACHE/debug"
	run_on_carrier 5 "--kernel \"\$TYCHO_GUEST\"" "$@"
}

# Ahead of the tests, whose time is limited.
fetch_qemu() {
	build/share/tycho/vm/prepare.sh qemu vfio-user >/dev/null
}

# on_newest_kernel CARRIER. A compiler's warning fails it.
on_newest_kernel() {
	[ "$1" = ivshmem ] || fetch_qemu
	tools/scripts/setup/newest.sh "$TYCHO_CACHE"
	export KCFLAGS=-Werror
	guest_of "$TYCHO_CACHE/newest/linux"
	carrier=$1
	run_on_carrier 2 "--kernel \"\$TYCHO_GUEST\"" $guest_tests
}

# configure NAME SANITIZERS FLAGS: the tree again, in build/NAME.
configure() {
	[ -f "build/$1/obj/build.ninja" ] ||
		CC=clang-22 meson setup "build/$1/obj" -Db_sanitize="$2" -Dc_args="$3" \
			-Db_lundef=false -Dwerror=false -Doptimization=1 -Ddebug=false
}

# build NAME [TARGET]...
build() {
	directory=build/$1/obj
	shift
	ninja -C "$directory" -j"${TYCHO_JOBS:-$(nproc)}" "$@"
}

# build_all NAME, with our guest.
build_all() {
	build "$1"
	meson install -C "build/$1/obj" --destdir .. --no-rebuild --only-changed --quiet
	for file in vmlinux initramfs modules busybox tycho-agent clock.so; do
		ln -sf "$PWD/build/share/tycho/vm/$file" "build/$1/share/tycho/vm"
	done
}

# One build serves the tests and the fuzzers.
configure_asan() {
	export ASAN_OPTIONS=allocator_may_return_null=1 UBSAN_OPTIONS=print_stacktrace=1
	export LSAN_OPTIONS="suppressions='$PWD/tests/deep/leaks.supp':print_suppressions=0"
	configure asan address,undefined \
		'-gline-tables-only -fno-sanitize-recover=all -fsanitize-coverage=inline-8bit-counters,pc-table'
}

part_stress() { run_tests deep; }
part_kernel() { on_debug_kernel $guest_tests; }
part_kunit() { on_debug_kernel kunit; }
part_ioctls() { on_debug_kernel fuzz-ioctls; }
part_nonsense() { on_debug_kernel nonsense; }
part_reload() { on_debug_kernel reload; }
part_policies() { on_debug_kernel policy-reload; }
part_newest() { on_newest_kernel ivshmem; }
part_newest_vfio() { on_newest_kernel vfio-user; }
part_piglit() { run_tests deep-piglit; }
part_vulkan() { run_tests deep-vulkan; }
part_glmark2() { run_tests deep-glmark2; }
part_glsl() { run_tests deep-glsl; }
part_frames() { run_tests deep-frames; }
part_weston() { run_tests deep-weston; }
part_install() { run_tests deep-install; }

# Debian 12 packages only IGT's tools. An ivshmem device has no reset to test.
part_igt() {
	tools/scripts/setup/suite.sh "$TYCHO_CACHE" igt forky igt-gpu-tools-tests
	fetch_qemu
	carrier=vfio-user
	on_debug_kernel igt
}

part_samples() {
	tools/scripts/setup/samples.sh "$TYCHO_CACHE"
	export SAMPLES_BUILD="$PWD/build/samples"
	run_tests deep-samples
}

# TESTS may name its three tests, or CLBlast's routines, which all start with x.
part_opencl() {
	names=$(echo "${TESTS:-deep-opencl}" | sed 's/\<x[a-z0-9]*/clblast/g')
	run_tests $names
}

part_pci() {
	fetch_qemu
	run_tests ${TESTS:-deep-pci}
}

part_vfio() {
	fetch_qemu
	carrier=vfio-user
	run_on_carrier 2 '' $guest_tests
}

part_iommu() {
	fetch_qemu
	carrier=vfio-user
	run_on_carrier 5 --iommu $guest_tests
}

# A program of the user's cannot link to libraries that need a sanitizer.
part_asan() {
	configure_asan
	build_all asan
	run_tests --build build/asan --slower 10 \
		--without 'guest|install|^cuda|^kernel-|^opencl-chips|^probe|^runner|^vm-' ${TESTS:-}
}

# The tests that run the emulator on several threads.
part_tsan() {
	configure tsan thread -gline-tables-only
	build_all tsan
	export TSAN_OPTIONS=halt_on_error=1
	run_tests --build build/tsan --slower 20 \
		${TESTS:-emulator-preemption emulator-quanta graphics-mode-switch}
}

part_fuzz() {
	configure_asan
	build asan ${TESTS:-fuzzers}
	run_tests --list build/asan/obj/meson-info/intro-tests.json ${TESTS:-deep-fuzz}
}

count() {
	grep -ac "^$1" "$results/cases" || true
}

[ $# -gt 0 ] || set -- $all_parts
for part; do
	case " $all_parts " in
	*" $part "*) ;;
	*)
		echo "No part is called '$part'. They are: $all_parts" >&2
		exit 2
		;;
	esac
done

mkdir -p "$results"
: >"$results/cases"
for part; do
	printf '\n##### %s\n' "$part"
	mkdir -p "$results/$part"
	: >"$results/$part/cases"
	# In a condition, set -e would not hold inside the part.
	set +e
	(set -e && "part_$(echo "$part" | tr - _)")
	status=$?
	set -e
	touch "$results/$part/cases"
	[ $status -eq 0 ] || grep -aq '^FAIL' "$results/$part/cases" ||
		echo "FAIL stopped with status $status" >>"$results/$part/cases"
	sed "s/ / $part: /" "$results/$part/cases" >>"$results/cases"
done

printf '\n##### %s\n' "$*"
grep -av '^PASS' "$results/cases" || true
echo "$(count PASS) passed, $(count FAIL) failed, $(count SKIP) skipped"
[ "$(count FAIL)" -eq 0 ]
