// SPDX-License-Identifier: MIT
/* NVRTC. It has no device code of its own. */
#include <cuda.h>
#include <nvrtc.h>

#include <string>

#include "cases.h"

typedef std::vector<const char *> Words;

struct Program {
	nvrtcProgram handle;

	explicit Program(const char *source, Words headers = {}, Words names = {})
	{
		CHECK(nvrtcCreateProgram(&handle, source, "mine.cu", headers.size(), headers.data(), names.data()));
	}
	~Program()
	{
		CHECK(nvrtcDestroyProgram(&handle));
	}
	nvrtcResult compile(Words options = {})
	{
		nvrtcResult result = nvrtcCompileProgram(handle, options.size(), options.data());

		fputs(log().c_str(), stderr);
		return result;
	}
	std::string get(decltype(nvrtcGetPTXSize) measure, decltype(nvrtcGetPTX) copy)
	{
		size_t bytes;

		CHECK(measure(handle, &bytes));
		std::string text(bytes, 'x');

		CHECK(copy(handle, &text[0]));
		return text;
	}
	std::string log()
	{
		return get(nvrtcGetProgramLogSize, nvrtcGetProgramLog);
	}
	const char *lowered(const char *expression)
	{
		const char *name;

		CHECK(nvrtcGetLoweredName(handle, expression, &name));
		return name;
	}
};

static bool has(const std::string &text, const char *part)
{
	return text.find(part) != text.npos;
}

/* driver.sh has written on_disk/disk.h. */
static void headers_options_and_names_reach_a_running_kernel()
{
	Program program("\xef\xbb\xbf#include \"deep/first.h\"\n#include <disk.h>\n#include <cuda_fp16.h>\n"
			"typedef long long int64_t;\n"
			"namespace n { __constant__ int scale; }\n"
			"static __constant__ int offset;\n"
			"int twice(int x) { return 2 * x; }\n"
			"template <class T, int N> __global__ void k(T *out) {\n"
			"assert(out); printf(\"from NVRTC\\n\");\n"
			"*out = twice(N) * n::scale + offset + FIRST + SECOND + DISK + EARLY + GIVEN + __CUDA_ARCH__ + hsqrt(__half(4)); }",
			{ "#include \"../stddef.h\"\n#define FIRST 1000", "#define SECOND 2000", "#define EARLY 4000" },
			{ "deep/first.h", "stddef.h", "early.h" });
	const int scale = 3;
	Mirror<float> out(1);
	void *arguments[] = { &out.device };
	CUdeviceptr variable;
	CUfunction kernel;
	CUmodule module;

	CHECK(nvrtcAddNameExpression(program.handle, "k<float, 5>"));
	CHECK(nvrtcAddNameExpression(program.handle, "&n::scale"));
	CHECK(program.compile({ "--gpu-architecture=sm_30", "-I", "on_disk", "--define-macro=GIVEN=(8000 + 8000)",
				"--pre-include=early.h", "-default-device", "-std=c++14", "--fmad=false" }));
	REQUIRE(program.log() == std::string(1, '\0'));
	REQUIRE(!strcmp(program.lowered("k<float, 5>"), "_Z1kIfLi5EEvPT_"));
	CHECK(cuModuleLoadData(&module, program.get(nvrtcGetCUBINSize, nvrtcGetCUBIN).data()));
	CHECK(cuModuleGetGlobal(&variable, NULL, module, program.lowered("&n::scale")));
	CHECK(cuMemcpyHtoD(variable, &scale, sizeof(scale)));
	CHECK(cuModuleGetGlobal(&variable, NULL, module, "offset"));
	CHECK(cuMemcpyHtoD(variable, &scale, sizeof(scale)));
	CHECK(cuModuleGetFunction(&kernel, module, program.lowered("k<float, 5>")));
	CHECK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
	REQUIRE(out.fetch()[0] == 30 + 3 + 31000 + 300 + 2);
}

static void relocatable_ptx_links_and_launches()
{
	Program program("extern \"C\" __global__ void six_sevens(float *);\n"
			"extern \"C\" __device__ int seven() { return 7; }\n"
			"extern \"C\" __global__ void parent(float *out) { six_sevens<<<1, 1>>>(out); }");
	Mirror<float> out(1);
	void *arguments[] = { &out.device }, *image;
	CUlinkState state;
	CUfunction kernel;
	CUmodule module;

	CHECK(program.compile({ "-rdc=true" }));
	REQUIRE(program.get(nvrtcGetCUBINSize, nvrtcGetCUBIN).empty());
	std::string ptx = program.get(nvrtcGetPTXSize, nvrtcGetPTX);

	REQUIRE(strlen(ptx.c_str()) == ptx.size() - 1);
	CHECK(cuLinkCreate(0, NULL, NULL, &state));
	CHECK(cuLinkAddData(state, CU_JIT_INPUT_PTX, &ptx[0], ptx.size(), NULL, 0, NULL, NULL));
	CHECK(cuLinkAddFile(state, CU_JIT_INPUT_OBJECT, "caller.o", 0, NULL, NULL));
	CHECK(cuLinkComplete(state, &image, NULL));
	CHECK(cuModuleLoadData(&module, image));
	CHECK(cuLinkDestroy(state));
	CHECK(cuModuleGetFunction(&kernel, module, "parent"));
	CHECK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, arguments, NULL));
	REQUIRE(out.fetch()[0] == 42);
}

static void errors_name_their_line_and_calls_their_order()
{
	Program program("#include \"h.h\"\n#ifdef BAD\nnonsense;\n#endif\n__device__ int v;",
			{ "\n#warning careful" }, { "h.h" });
	const char *name;

	CHECK(nvrtcAddNameExpression(program.handle, "&v"));
	FAILS(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION, nvrtcGetLoweredName(program.handle, "&v", &name));
	for (const char *option : { "-o=file", "--ftz=maybe", "-arch=sm_", "-D", "--std=c99", "-w=1", "" })
		FAILS(NVRTC_ERROR_INVALID_OPTION, program.compile({ option }));
	REQUIRE(has(program.log(), "invalid option"));
	FAILS(NVRTC_ERROR_COMPILATION, program.compile({ "-DBAD" }));
	REQUIRE(has(program.log(), "mine.cu:3:1: error"));
	CHECK(program.compile());
	REQUIRE(has(program.log(), "h.h:2:2: warning: careful"));
	REQUIRE(has(program.get(nvrtcGetPTXSize, nvrtcGetPTX), ".target sm_35"));
	FAILS(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID, nvrtcGetLoweredName(program.handle, "&w", &name));
	FAILS(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION, nvrtcAddNameExpression(program.handle, "&v"));
	FAILS(NVRTC_ERROR_INVALID_PROGRAM, nvrtcCompileProgram(NULL, 0, NULL));
	FAILS(NVRTC_ERROR_INVALID_INPUT, nvrtcGetPTXSize(program.handle, NULL));
}

int main(int argc, char **argv)
{
	static const Case cases[] = {
		CASE(headers_options_and_names_reach_a_running_kernel),
		CASE(relocatable_ptx_links_and_launches),
		CASE(errors_name_their_line_and_calls_their_order),
	};

	/* On the host, where there is no device to reset. */
	if (argc > 1 && !strcmp(argv[1], "--no-device")) {
		errors_name_their_line_and_calls_their_order();
		return 0;
	}
	return run_cases(cases, argc, argv);
}
