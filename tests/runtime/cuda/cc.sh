#!/bin/sh
# SPDX-License-Identifier: MIT
# tycho cc as a substitute for nvcc, and the manual's table of what is supported.

# shellcheck source=tap_cases.sh
. "$(dirname "$0")/tap_cases.sh"

top=$here/../../..
sdk=$TYCHO_DATA_DIR/cuda

serves_a_makefile() {
	mkdir 'a project' && cd 'a project'
	printf '\357\273\277#include <omp.h>\r\n__global__ void k(int *p) { __shared__ int s[9]; s[*p] = 1; *p = s[p[1]]; }\r\n' >k.cu
	printf '#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ != 300\n#error\n#endif\nint three() { return 3; }\n' >>k.cu
	printf '#include <cuda.h>\n#include <cuda_runtime.h>\nint version(void) { int class; cuDriverGetVersion(&class); return class; }\n' >c.c
	printf '#include <cuda_runtime.h>\n#include <iostream>\nextern "C" int version();\nint three();\n' >main.cpp
	echo 'int main() { std::cout << WORD << three() << cudaGetErrorString(cudaSuccess) << version(); }' >>main.cpp
	cat >Makefile <<'END'
NVCC = $(CUDA_PATH)/bin/nvcc -ccbin g++ -m64 -O3 --use_fast_math -Xcompiler -Wall,-fopenmp \
	-gencode arch=compute_20,code=sm_20 -gencode=arch=compute_30,code=\"sm_30,compute_30\"
app: k.o c.o main.o
	$(NVCC) $^ -o $@ -L$(CUDA_PATH)/lib64 -lcudart -lcuda
	g++ $^ -o plain -L$(CUDA_PATH)/lib64 -lcudart
	g++ -shared c.o -o driver.so -L$(CUDA_PATH)/lib64/stubs -lcuda
k.o: k.cu
	$(NVCC) -maxrregcount=16 -Xptxas -v -MMD -c $<
c.o: c.c
	$(NVCC) -c $< -o $@
main.o: main.cpp
	g++ -Wall -Werror -I$(CUDA_PATH)/include '-DWORD="a b"' -c $<
END
	exits 0 env MAKEFLAGS= make CUDA_PATH="$sdk"
	contains "$(cat stderr)" ' bytes of spills'
	contains "$(cat stderr)" ' registers, 36 bytes smem'
	contains "$(cat k.d)" 'k.o: k.cu'
	equal "$(./app)" 'a b3no error11080'
}

# refuses STATUS MESSAGE SOURCE FLAG...
refuses() {
	status=$1 message=$2
	printf '%b\nint main() {}\n' "$3" >bad.cu
	shift 3
	exits "$status" tycho cc bad.cu -o bad "$@"
	contains "$(cat stderr)" "$message"
	[ ! -e bad ]
}

# keeps_old_output FLAG...
keeps_old_output() {
	printf '#include "absent.h"\n' >unreadable.cu
	printf 'int missing();\nint main() { return missing(); }\n' >unlinkable.cu
	echo old >out
	exits 1 tycho cc -o out "$@"
	equal "$(cat out*)" old
}

an_archive_has_only_its_new_members() {
	echo 'int one;' >one.c
	echo 'int two;' >two.c
	tycho cc -c one.c two.c
	tycho cc -lib one.o -o numbers.a
	tycho cc -lib two.o -o numbers.a
	equal "$(ar t numbers.a)" two.o
}

# row TITLE: the words in double backquotes, in that row of the table.
# shellcheck disable=SC2016 # The backquotes are the manual's.
row() {
	awk -v title="$1" '/^[^ ]/ { inside = index($0, title "  ") == 1 } inside' \
		"$top/Documentation/cuda.rst" | tr '\n' ' ' |
		grep -o '``[^`]*``' | tr -d '`' | tr -s ' ' '\n' | sort
}

exported() {
	nm -D --defined-only "$sdk/lib64/libcudart.so" | sed -n "s/.* T $1\\([A-Z]\\)/\\1/p" |
		grep -v '_ptds\|GetDeviceProperties_v2' | sort
}

table_has_the_apis() {
	equal "$(row 'Runtime API')" "$(exported cuda)"
	equal "$(row 'Driver API')" "$(exported cu)"
}

table_has_the_instructions() {
	equal "$(row PTX)" "$(sed -n 's/^\t{ "\([a-z0-9]*\)".*/\1/p' \
		"$top/tools/compiler/ptx/lower/mnemonics.c" | sort)"
}

table_has_the_maths() {
	equal "$(row Maths)" "$(sed -n 's/^[A-Z]*(\([a-z0-9_]*\),.*/\1/p' \
		"$here/accuracy_table.h" | sort -u)"
}

tables_functions_are_declared() {
	{
		row Headers | sed 's/.*/#include <&>/'
		echo 'namespace all {'
		row 'Device code' | sed 's/.*/using ::&;/'
		echo '}'
	} >all.cu
	[ "$(wc -l <all.cu)" -gt 80 ]
	tycho cc -ptx all.cu
}

tables_gaps_are_refused_by_name() {
	row Refused >gaps
	[ -s gaps ]
	sed -n 's/.*\.h$/#include <&>/p' gaps >headers.cu
	exits 1 tycho cc -ptx headers.cu
	mv stderr errors
	{ echo '#include <cuda_fp16.h>' && sed '/\.h$/d; s/.*/using ::&;/' gaps; } >functions.cu
	exits 1 tycho cc -ptx functions.cu
	equal "$(cat errors stderr | grep -c 'error: ')" "$(wc -l <gaps)"
}

check "an ordinary Makefile builds with nvcc's flags" serves_a_makefile
check 'an unknown option is named' refuses 2 "'--nonsense'" '' --nonsense
check 'cuBLAS is refused by name' refuses 2 libcublas '' -lcublas
check 'an undefined device function is named, with its line' refuses 1 "bad.cu:2: call.uni: '_Z1fv'" \
	'__device__ void f();\n__global__ void k() { f(); }' -rdc=true
check 'doubles for g80 are refused with the capability' refuses 1 'bad.cu:1: double precision needs capability 1.3' \
	'__global__ void k(double *p) { *p *= p[1]; }' --chip g80
check 'so is a device-side launch for sm_30' refuses 1 'needs capability 3.5' \
	'__global__ void k() { k<<<1, 1>>>(); }' -rdc=true -arch=sm_30
check 'an error names the architecture that was asked for' refuses 1 'when compiling for sm_30' \
	'__global__ void k() { absent(); }' -arch=sm_30
check '32 bits are refused' refuses 2 '-machine 64' '' -machine 32
check 'a failure to preprocess leaves the old output' keeps_old_output -E unreadable.cu
check 'so does a failure to compile' keeps_old_output -c unreadable.cu
check 'and one to link' keeps_old_output unlinkable.cu
check 'an archive has only its new members' an_archive_has_only_its_new_members
check "the table's APIs are the library's" table_has_the_apis
check "its instructions are the translator's" table_has_the_instructions
check 'its maths functions are those whose error is measured' table_has_the_maths
check 'its headers and device functions exist' tables_functions_are_declared
check 'what it calls refused does not compile' tables_gaps_are_refused_by_name
finish
