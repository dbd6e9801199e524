// SPDX-License-Identifier: MIT
/* The host's half of a CUDA C file. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/clang/compile.h"
#include "compiler/clang/llvm_ir.h"
#include "tycho/cc/build.h"

#define DEBIANS_THRUST "/usr/include/thrust/system/cuda/detail/*.h"

static void start_command(const struct build *b, const struct device_code *code,
			  struct words *command)
{
	words_add(command, frontend_clang(), "-x", "cuda", "--cuda-host-only",
		  "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent",
		  "--cuda-gpu-arch=sm_75", "--no-offload-new-driver", "-Xclang",
		  "-target-sdk-version=11.8", "-Qunused-arguments", "-include",
		  "cuda_runtime.h");
	add_cuda_flags(b, code, command);
	words_add_list(command, b->host.at);
}

static bool mend_source(const struct build *b, struct device_code *code,
			const char *path)
{
	const char *copy = text_of("%s/%zu-%p.cu", b->scratch,
				   code->remaps.count, (void *)code);
	struct text source;
	bool done = read_text(path, &source);
	bool is_mended = done && mend_syntax(source.data);

	code->uses_thrust |= done && strstr(source.data, "thrust/");
	if ((done && mend_thrust(&source)) || is_mended) {
		done = write_output(copy, &source);
		words_add(&code->remaps, "-Xclang", "-remap-file", "-Xclang",
			  text_of("%s;%s", path, copy));
	}
	free(source.data);
	return done;
}

/* Clang leaves system headers out of its list. */
static bool mend_debians_thrust(const struct build *b, struct device_code *code)
{
	glob_t found = { 0 };
	bool done = true;

	glob(DEBIANS_THRUST, 0, NULL, &found);
	for (size_t n = 0; n < found.gl_pathc && done; n++)
		done = mend_source(b, code, found.gl_pathv[n]);
	globfree(&found);
	return done;
}

/* Clang puts a backslash before a backslash or a quote. */
static char *unescape(char *path)
{
	char *to = path;

	for (const char *from = path; *from; from++) {
		from += *from == '\\' && from[1];
		*to++ = *from;
	}
	*to = '\0';
	return path;
}

bool scan_sources(const struct build *b, struct device_code *code,
		  const char *output)
{
	const char *list = text_of("%s/headers", b->scratch);
	struct words command = { 0 };
	struct text headers = { 0 };
	char *rest, *path;
	bool done;

	start_command(b, code, &command);
	add_dependency_flags(b, code->path, output, &command);
	words_add(&command, "-w", "-fsyntax-only", "-Xclang", "-Eonly",
		  "-Xclang", "-header-include-file", "-Xclang", list,
		  code->path);
	unlink(list);
	done = run_tool(b, &command) && read_text(list, &headers) &&
	       mend_source(b, code, code->path);
	for (rest = headers.data; done && (path = strsep(&rest, "\n"));)
		done = !*path || mend_source(b, code, unescape(path));
	free(headers.data);
	return done && (!code->uses_thrust || mend_debians_thrust(b, code));
}

/* Replaces a file by what a function makes of its text. */
static bool rewrite(const char *from, const char *to,
		    void (*print)(FILE *out, const char *text))
{
	struct text old, new = { 0 };
	FILE *out = read_text(from, &old) ?
			    open_memstream(&new.data, &new.bytes) :
			    NULL;
	bool done;

	if (out)
		print(out, old.data);
	done = out && !fclose(out) && write_output(to, &new);
	free(old.data);
	free(new.data);
	return done;
}

static bool make_ir(const struct build *b, const struct device_code *code,
		    const char *path)
{
	const struct text terminated = { code->ptx.data, code->ptx.bytes + 1 };
	const char *embedded = text_of("%s/embedded.ptx", b->scratch);
	struct words command = { 0 };

	start_command(b, code, &command);
	/* Its output may be built into a shared library. */
	if (b->goal == GOAL_HOST_SOURCE)
		words_add(&command, "-fPIC", "-g0");
	words_add(&command, "-Xclang", "-fcuda-include-gpubinary", "-Xclang",
		  embedded, "-S", "-emit-llvm", "-Xclang",
		  "-disable-llvm-passes", code->path, "-o", path);
	return write_output(embedded, &terminated) && run_tool(b, &command) &&
	       rewrite(path, path, llvm_correct_host_ir);
}

/* Only clang can compile CUDA C, so the host's compiler gets its assembly. */
static void print_as_source(FILE *out, const char *assembly)
{
	fprintf(out, "asm(R\"tycho_assembly(\n%s.text\n)tycho_assembly\");\n",
		assembly);
}

static bool compile_ir(const struct build *b, const char *ir,
		       const char *output)
{
	const char *assembly = text_of("%s/host.s", b->scratch);
	struct words command = { 0 };

	words_add(&command, frontend_clang(), "-Qunused-arguments", "-w", "-x",
		  "ir");
	words_add_list(&command, b->common.at);
	words_add_list(&command, b->host.at);
	if (b->goal != GOAL_HOST_SOURCE) {
		words_add(&command, "-c", ir, "-o", output);
		return run_tool(b, &command);
	}
	words_add(&command, "-fPIC", "-fno-integrated-as", "-S", ir, "-o",
		  assembly);
	return run_tool(b, &command) &&
	       rewrite(assembly, output, print_as_source);
}

bool compile_host_half(const struct build *b, const struct device_code *code,
		       const char *output)
{
	struct words command = { 0 };

	if (b->goal != GOAL_PREPROCESSED) {
		const char *ir = name_for_ir(b, output);
		bool done = make_ir(b, code, ir) && compile_ir(b, ir, output);

		unlink(ir);
		return done &&
		       (!b->is_relocatable || make_linkable(b, code, output));
	}
	start_command(b, code, &command);
	add_dependency_flags(b, code->path, output, &command);
	words_add(&command, "-E", code->path, "-o", output ?: "-");
	return run_tool(b, &command);
}
