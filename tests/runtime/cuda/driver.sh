#!/bin/sh
# SPDX-License-Identifier: MIT
# Mipmaps, the driver API's textures, linking and virtual memory, and NVRTC, in one guest.

# shellcheck source=tap_cases.sh
. "$(dirname "$0")/tap_cases.sh"

sdk=$TYCHO_DATA_DIR/cuda

builds() {
	tycho cc "$here/mipmaps.cu" -o mipmaps
	tycho cc -fatbin "$here/driver_kernels.cu" -o kernels.fatbin
	tycho cc -cubin "$here/driver_kernels.cu" -o kernels.cubin
	echo 'extern "C" { __device__ int seven(); __global__ void six_sevens(float *out) { *out = 6 * seven(); } }' >caller.cu
	tycho cc -dc caller.cu
	tycho cc -lib caller.o -o libcaller.a
	mkdir on_disk
	echo '#define DISK 8000' >on_disk/disk.h
	for name in driver nvrtc; do
		g++ -x c++ "$here/$name.cu" -o $name -I"$sdk/include" -L"$sdk/lib64" -lnvrtc -lcuda
	done
}

# ask LANGUAGE OPTION TEXT: tycho-builder, as the host does for a guest.
ask() {
	jq -n --arg language "$1" --arg option "$2" --arg text "$3" --arg directory "$PWD/clean" \
		'{$language, $directory, capability: 35, options: [$option], source: {name: "k", $text}}' |
		"$TYCHO_DATA_DIR/../../libexec/tycho-builder"
}

the_builder_compiles_opencl() {
	exits 0 ask opencl -DVALUE=1234 'kernel void k(global int *p) { *p = VALUE; }'
	contains "$(cat stdout)" 1234
	exits 1 ask fortran -w ''
	contains "$(cat stderr)" "no language is called 'fortran'"
}

the_builder_writes_nothing() {
	mkdir clean
	echo '-MD -MF written' >clean/more
	for option in -owritten -MFwritten -save-temps -I@more -D@more -I -w2 @more; do
		exits 1 ask bpf "$option" ''
		contains "$(cat stderr)" "the option '$option' is not allowed"
	done
	export TMPDIR="$PWD/clean"
	exits 1 ask bpf -w '#pragma clang __debug crash'
	equal "$(ls clean)" more
}

the_builder_limits_time_and_memory() {
	mkfifo clean/stuck.h
	export TYCHO_BUILD_SECONDS=1
	exits 1 ask bpf -w '#include "stuck.h"'
	contains "$(cat stderr)" 'gave up after 1 s'
	# Opening it would not wait if clang were still there.
	exits 124 timeout 1 sh -c ': >clean/stuck.h'
	unset TYCHO_BUILD_SECONDS
	printf '#!/bin/sh\nulimit -t\n' >limited
	chmod +x limited
	export TYCHO_CLANG="$PWD/limited"
	equal "$(ask bpf -w '')" 301
	printf '#!/bin/sh\nulimit -v\n' >limited
	ldd "$TYCHO_DATA_DIR/../../libexec/tycho-builder" | grep -q libasan ||
		equal "$(ask bpf -w '')" 4194304
}

# shellcheck disable=SC2016 # for the guest's shell
runs() {
	# The guest could have written this, so the host must not run it.
	printf '#!/bin/sh\nexit 1\n' >clang-22
	chmod +x clang-22
	PATH=.:$PATH tycho vm -- sh -c 'for name in mipmaps driver nvrtc; do ./$name >$name.log 2>&1; done; true'
}

check 'the programs build' builds
check 'the guest runs them' runs
for name in mipmaps driver nvrtc; do
	check_cases $name.cu $name.log
done
check "NVRTC's kernel prints" grep -x 'from NVRTC' nvrtc.log
check 'outside a guest, NVRTC compiles by itself' env LD_LIBRARY_PATH="$sdk/lib64" ./nvrtc --no-device
check 'the builder compiles OpenCL C too' the_builder_compiles_opencl
check 'it takes no option that could write, and leaves no files' the_builder_writes_nothing
check 'it limits the time and memory of a request' the_builder_limits_time_and_memory
finish
