#!/bin/sh
# SPDX-License-Identifier: MIT
# tycho cc and tycho dis, as a user runs them.

# shellcheck source=../tap.sh
. "$(dirname "$0")/../tap.sh"

cat >saxpy.cu <<'END'
extern "C" __global__ void saxpy(int n, float a, const float *x, float *y)
{
	int i = blockIdx.x * blockDim.x + threadIdx.x;

	if (i < n)
		y[i] = a * x[i] + y[i];
}
END

lists_a_kernel() {
	tycho cc --object saxpy.cu -o saxpy.gpu
	exits 0 tycho dis saxpy.gpu
	contains "$(cat stdout)" 'kernel saxpy'
	contains "$(cat stdout)" 'shared memory: 0 bytes'
	contains "$(cat stdout)" 'parameter 1: float, 4 bytes at offset 4'
	contains "$(cat stdout)" 'parameter 3: pointer, 8 bytes at offset 16'
}

# Three s2r, the index, its test, two exits, two addresses and the four that
# do the work.
saxpy_has_no_needless_instruction() {
	tycho cc --object saxpy.cu -o saxpy.gpu
	equal "$(tycho dis saxpy.gpu | grep -c '^  0000')" 13
}

kept_ptx_gives_the_same_object() {
	tycho cc --object saxpy.cu -o first.gpu --keep-ptx kept.ptx
	printf '\357\273\277' >'saved elsewhere.PTX'
	sed 's/$/\r/' kept.ptx >>'saved elsewhere.PTX'
	tycho cc --object 'saved elsewhere.PTX' -o second.gpu
	cmp first.gpu second.gpu
}

passes_options_to_clang() {
	mkdir -p 'my headers'
	echo '#define COUNT (4 * FACTOR)' >'my headers/count.h'
	printf '#include "count.h"\nconstant int t[COUNT] = { 1 };\n' >table.cl
	tycho cc --object table.cl -I 'my headers' -DFACTOR=3 -O1 -g -o table.gpu \
		--depfile table.d
	contains "$(tycho dis table.gpu)" 'constant t: 48 bytes'
	contains "$(cat table.d)" count.h
}

host_code_and_system_headers_are_tolerated() {
	cat >whole.cu <<'END'
#include <algorithm>
#include <vector>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <cuda_runtime.h>
template <int N> __global__ void k(float *__restrict__ p)
{
	p[N] = sqrtf(p[0]) + fabs(p[1]) + abs((int)p[2]) + ldexpf(p[3], 2) + pow(p[4], 2);
}
int main() { k<5><<<1, dim3(2, 3)>>>(NULL); printf("%f\n", sqrt(2.0)); }
END
	tycho cc --object whole.cu -o whole.gpu
	contains "$(tycho dis whole.gpu)" 'kernel _Z1kILi5EEvPf'
}

names_the_source_line() {
	cat >lacking.cu <<'END'
__device__ int elsewhere(int n);
__global__ void k(int *p)
{
	*p = elsewhere(*p);
}
END
	exits 1 tycho cc --object lacking.cu -o lacking.gpu
	contains "$(cat stderr)" 'lacking.cu:4: '
	contains "$(cat stderr)" 'is not defined'
}

failure_keeps_the_old_output() {
	echo old >old.gpu
	printf '.version 7.8\n.entry k() {\nnonsense;\n}\n' >bad.ptx
	exits 1 tycho cc --object bad.ptx -o old.gpu
	contains "$(cat stderr)" "bad.ptx:3: instruction 'nonsense'"
	echo 'kernel void k(' >bad.cl
	exits 1 tycho cc --object bad.cl -o old.gpu
	contains "$(cat stderr)" 'bad.cl:1:'
	equal "$(cat old.gpu)" old
}

names_what_is_missing() {
	exits 1 tycho cc --object absent.cu -o x.gpu
	contains "$(cat stderr)" 'absent.cu: No such file'
	exits 1 env TYCHO_CLANG=no-such-clang tycho cc --object saxpy.cu -o x.gpu
	contains "$(cat stderr)" 'cannot run no-such-clang'
	exits 1 tycho cc --object saxpy.cu --chip no-such-chip -o x.gpu
	contains "$(cat stderr)" no-such-chip
	exits 1 tycho cc --object saxpy.cu -o absent/x.gpu
	contains "$(cat stderr)" 'cannot write absent/x.gpu'
}

refuses_wrong_usage() {
	exits 2 tycho cc saxpy.cu -o ./saxpy.cu
	exits 2 tycho cc --object saxpy.cu
	exits 2 tycho cc --object saxpy.f90 -o x.gpu
	exits 2 tycho cc --object saxpy.cu -o ./saxpy.cu
	exits 2 tycho cc --object saxpy.cu -o x.gpu --max-regs 7
	exits 2 tycho cc --object saxpy.cu -o x.gpu --dump-after lunch
	exits 2 tycho dis
}

takes_abbreviated_and_joined_options() {
	tycho cc --object saxpy.cu -g -O1 -o long.gpu --max-regs 16
	tycho cc --object saxpy.cu -gO1 -go short.gpu --max=16
	cmp long.gpu short.gpu
	exits 2 tycho cc --object saxpy.cu -o x.gpu --d all
}

prints_after_every_pass() {
	exits 0 tycho cc --object saxpy.cu -o x.gpu --dump-after all
	contains "$(cat stdout)" 'saxpy after ssa:'
	contains "$(cat stdout)" 'saxpy after allocate:'
}

dis_refuses_a_cut_object() {
	tycho cc --object saxpy.cu -o saxpy.gpu
	head -c 300 saxpy.gpu >cut.gpu
	exits 1 tycho dis cut.gpu
	contains "$(cat stderr)" cut.gpu
}

lists_a_shared_function() {
	cat >calls.cu <<'END'
__device__ int down(int n) { return n ? down(n - 1) * down(n / 2) + 1 : 1; }
extern "C" __global__ void a(int *p) { *p = down(*p); }
extern "C" __global__ void b(int *p) { *p = down(*p + 1); }
END
	tycho cc --object calls.cu -o calls.gpu
	equal "$(tycho dis calls.gpu | grep -c '^function _Z4downi$')" 1
}

check 'dis lists a kernel and its parameters' lists_a_kernel
check 'a function that two kernels call is listed once' lists_a_shared_function
check 'saxpy has no needless instruction' saxpy_has_no_needless_instruction
check 'kept PTX, with CRLF and a BOM, gives the same object' kept_ptx_gives_the_same_object
check 'options reach clang' passes_options_to_clang
check 'host code and system headers are tolerated' host_code_and_system_headers_are_tolerated
check 'a refusal names the line of the source' names_the_source_line
check 'a failure keeps the old output' failure_keeps_the_old_output
check 'what is missing is named' names_what_is_missing
check 'wrong usage exits 2' refuses_wrong_usage
check 'with --object, options may be abbreviated and joined' \
	takes_abbreviated_and_joined_options
check 'the intermediate form prints after every pass' prints_after_every_pass
check 'dis refuses a cut-off object' dis_refuses_a_cut_object
finish
