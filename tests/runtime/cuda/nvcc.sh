#!/bin/sh
# SPDX-License-Identifier: MIT
# Fat binaries, and what NVIDIA's nvcc 13 builds if the host has it.

# shellcheck source=tap_cases.sh
. "$(dirname "$0")/tap_cases.sh"

echo 'extern "C" __global__ void answer(int *out) { *out = 42; }' >answer.cu

loads_fat_binaries() {
	tycho cc "$here/load_module.c" -o load
	tycho cc -ptx answer.cu
	"$here/wrap_ptx.sh" answer.ptx >whole
	"$here/wrap_ptx.sh" answer.ptx 2 >cubin
	head -c 100 whole >short
	exits 0 tycho vm -- ./load whole cubin short
	equal "$(xargs <stdout)" \
		'CUDA_SUCCESS 42 CUDA_ERROR_NO_BINARY_FOR_GPU 0 CUDA_ERROR_INVALID_IMAGE 0'
	contains "$(cat stderr)" 'cubin: it has no PTX; build it again'
	contains "$(cat stderr)" 'short: the fat binary is damaged'
}

loads_each_compression() {
	for mode in none speed size; do
		nvcc -fatbin --compress-mode=$mode answer.cu -o $mode
	done
	exits 0 tycho vm -- ./load none speed size
	equal "$(uniq -c stdout | xargs)" '3 CUDA_SUCCESS 42'
}

says_how_to_rebuild() {
	{ cat answer.cu && echo 'int main() { answer<<<1, 1>>>(0); return !!cudaGetLastError(); }'; } >main.cu
	nvcc main.cu -o static
	exits 1 tycho vm -- ./static
	equal "$(cat stderr)" \
		"tycho: this program has NVIDIA's static runtime; build it again with nvcc -cudart shared"
	nvcc -cudart shared -gencode arch=compute_75,code=sm_75 main.cu -o cubin
	exits 1 tycho vm -- ./cubin
	contains "$(cat stderr)" 'it has no PTX; build it again with nvcc -arch=compute_75'
}

runs_programs() {
	nvcc -cudart shared "$here/release_13.cu" -o release
	tycho vm -- ./release >release.log 2>&1
}

reads_mipmaps() {
	nvcc -cudart shared -Wno-deprecated-declarations "$here/mipmaps.cu" -o mipmaps
	tycho vm -- ./mipmaps
}

check 'a fat binary loads, or is refused with its reason' loads_fat_binaries
if nvcc --version 2>/dev/null | grep -q 'release 13'; then
	check "nvcc's load, however compressed" loads_each_compression
	check 'a static runtime, or no PTX, gets a line on how to rebuild' says_how_to_rebuild
	check "nvcc's program runs" runs_programs
	check_cases release_13.cu release.log
	check "nvcc's mipmaps and gathers work" reads_mipmaps
else
	skip "what NVIDIA's compiler builds" 'nvcc 13 is not on the PATH'
fi
finish
