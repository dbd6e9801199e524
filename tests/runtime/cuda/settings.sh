#!/bin/sh
# SPDX-License-Identifier: MIT
# What nvcc's options and CUDA's environment variables change in a program.

# shellcheck source=tap_cases.sh
. "$(dirname "$0")/tap_cases.sh"

sdk=$TYCHO_DATA_DIR/cuda

builds() {
	printf '#include <cuda_runtime.h>\ncudaError_t query_legacy_default_stream() { return cudaStreamQuery(0); }\n' >legacy.cpp
	tycho cc -c legacy.cpp
	tycho cc --default-stream per-thread "$here/settings.cu" legacy.o -o by_flag
	tycho cc -O0 -DCUDA_API_PER_THREAD_DEFAULT_STREAM "$here/settings.cu" legacy.o -o by_macro
}

builds_through_host_source() {
	cat >spaced.cuh <<'END'
#define LAUNCH(kernel, ...) kernel < < < 1, /* "<< <" */ 1 > > > (__VA_ARGS__)
END
	cat >spaced.cu <<'END'
#include <stdio.h>
#include "spaced.cuh"
__managed__ int total = ONE;
static int * __managed__ unused;
template <int n> __global__ void add(int m) { total += n * m; }
template <class T> struct Box { T value; };
template <class T> int operator<<(Box<T> box, int) { return box.value; }
static struct Early { Early() { add<1> << <1, 1 >> >(TWO); } } early;
int main()
{
	LAUNCH(add<10>, operator<< <int>(Box<int>{ 3 }, 0));
	add<100> <<
		< 1, 1'000 / 1'000 >>> (4);
	cudaDeviceSynchronize();
	printf("%d << < >> >( %d\n", total, __LINE__);
}
END
	tycho cc -cuda -DONE=1000,TWO=2 spaced.cu
	g++ -g spaced.cu.cpp.ii -L"$sdk/lib64" -lcudart -Wl,-rpath,"$sdk/lib64" -o spaced
}

builds_with_managed_variables_across_files() {
	echo '__managed__ int shared = 6; static __managed__ int own = 1; int other() { return own; }' >defines.cu
	cat >uses.cu <<'END'
#include <stdio.h>
extern __managed__ int shared;
static __managed__ int own = 7;
int other();
__global__ void k() { shared *= own; }
int main() { own += other(); k<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d\n", shared); }
END
	tycho cc -rdc=true defines.cu uses.cu -o linked
}

# From capability 7.0, even a loop that counts its tries lets other lanes run.
builds_for_independent_lanes() {
	cat >turns.cu <<'END'
#include <stdio.h>
__managed__ int turn;
__global__ void k()
{
	for (int n = 0; n < 100000 && *(volatile int *)&turn != threadIdx.x; n++)
		;
	atomicCAS(&turn, threadIdx.x, threadIdx.x + 1);
}
int main() { k<<<1, 32>>>(); cudaDeviceSynchronize(); printf("%d\n", turn); }
END
	mkdir objects
	tycho cc -arch=sm_70 -Xcompiler -MMD,-fstack-usage -c turns.cu -o objects/turns.o
	equal "$(echo objects/*)" 'objects/turns.d objects/turns.o objects/turns.su'
	contains "$(cat objects/turns.d)" 'objects/turns.o: turns.cu'
	tycho cc objects/turns.o -o turns
}

openmp_makes_threads() {
	cat >threads.cu <<'END'
#include <omp.h>
#include <stdio.h>
int main()
{
	int seen = 0, sum = 0;
#pragma omp parallel num_threads(3) reduction(| : seen)
	seen |= 1 << omp_get_thread_num();
#pragma omp parallel for schedule(dynamic) reduction(+ : sum)
	for (int n = 0; n < 10; n++)
		sum += n;
	printf("%d %d\n", seen, sum);
}
END
	tycho cc -Xcompiler -fopenmp threads.cu -lgomp -o threads
	equal "$(./threads)" '7 45'
	tycho cc -Xcompiler -fopenmp -c threads.cu
	g++ -fopenmp threads.o -L"$sdk/lib64" -lcudart -o threads
	equal "$(LD_LIBRARY_PATH=$sdk/lib64 ./threads)" '7 45'
}

cat >guest.sh <<'END'
./by_flag each_thread_has_its_own_default_stream >flag.log 2>&1
./by_macro each_thread_has_its_own_default_stream >macro.log 2>&1
CUDA_LAUNCH_BLOCKING=1 ./by_flag a_blocking_launch_has_ended_when_it_returns >blocking.log 2>&1
for list in 0 0,1 '' 1 -1,0; do
	CUDA_VISIBLE_DEVICES=$list ./by_flag
done >visible.log 2>&1
./spaced >spaced.log 2>&1
./turns >turns.log 2>&1
./linked >linked.log 2>&1
true
END

holds() {
	equal "$(tr '\n' ' ' <"$1")" "$2 "
}

# Those that name a stream, and the copies and fills, which use the default one. A graph's
# nodes use none.
calls_with_a_stream_have_twins() {
	equal "$(nm -D "$sdk/lib64/libcudart.so" | sed -n 's/.* T \(cu.*\)_ptds$/\1/p' | sort)" \
		"$(grep -hE '^(cudaError_t|CUresult) .*(_STREAM|[a-z] stream|Memcpy|Memset)' \
			"$sdk/include/cuda.h" "$sdk/include/cuda_runtime_api.h" |
			sed 's/(.*//; s/.* //; /StreamDestroy/d; /Graph.*Node/d' | sort)"
	equal "$(nm -D "$sdk/lib64/libcudart.so" | sed -n 's/.* T \(cu.*\)_ptds$/\1/p' | sort)" \
		"$(cat "$sdk/include/cuda.h" "$sdk/include/cuda_runtime_api.h" |
			grep -o 'PER_THREAD(cu[A-Za-z0-9_]*' | cut -d'(' -f2 | sort)"
}

none='cudaErrorNoDevice 0'
check 'programs build with per-thread default streams' builds
check 'one builds through -cuda and g++' builds_through_host_source
check 'one builds with managed variables in two files' builds_with_managed_variables_across_files
check 'one builds for sm_70, with other files beside its object' builds_for_independent_lanes
check 'the guest runs them' tycho vm -- sh guest.sh
check 'the flag gives each thread a default stream' passed each_thread_has_its_own_default_stream flag.log
check 'so does the macro' passed each_thread_has_its_own_default_stream macro.log
check 'every call that uses a stream honours them' calls_with_a_stream_have_twins
check 'CUDA_LAUNCH_BLOCKING makes a launch wait' passed a_blocking_launch_has_ended_when_it_returns blocking.log
check 'CUDA_VISIBLE_DEVICES can hide the GPU' holds visible.log "cudaSuccess 1 cudaSuccess 1 $none $none $none"
check 'spaced brackets launch, even before main' holds spaced.log '1432 << < >> >( 15'
check 'files share a managed variable' holds linked.log 48
check 'lanes of sm_70 take turns' holds turns.log 32
check 'OpenMP makes threads in a .cu file' openmp_makes_threads
finish
