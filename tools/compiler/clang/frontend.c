// SPDX-License-Identifier: MIT
#include "compiler/clang/frontend.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "compiler/clang/llvm_ir.h"
#include "lib/datadir.h"
#include "lib/process.h"
#include "lib/words.h"

#define DEFAULT_CLANG "clang-22"
#define DEFAULT_LIBCLC "/usr/lib/clc/nvptx64--nvidiacl.bc"
#define MAX_PTX_BYTES ((size_t)256 << 20)
/* The dialect of PTX that clang writes, whatever the chip. */
#define DIALECT "sm_75"

enum language language_of(const char *path)
{
	const char *suffix = strrchr(path, '.') ?: "";

	if (!strcasecmp(suffix, ".ptx"))
		return LANGUAGE_PTX;
	if (!strcasecmp(suffix, ".cu"))
		return LANGUAGE_CUDA;
	return strcasecmp(suffix, ".cl") ? LANGUAGE_UNKNOWN : LANGUAGE_OPENCL;
}

static bool report(const char *action, const char *name, int error)
{
	warnx("cannot %s %s: %s", action, name, strerror(error));
	return false;
}

static const char *setting(const char *variable, const char *fallback)
{
	const char *value = getenv(variable);

	return value && *value ? value : fallback;
}

const char *frontend_clang(void)
{
	return setting("TYCHO_CLANG", DEFAULT_CLANG);
}

static const char *libclc_path(void)
{
	return setting("TYCHO_LIBCLC", DEFAULT_LIBCLC);
}

void frontend_tolerate_as_nvcc(struct words *flags)
{
	words_add(flags, "-Wno-register", "-Wno-c++11-narrowing",
		  "-Wno-reserved-user-defined-literal",
		  "-Wno-missing-template-arg-list-after-template-kw",
		  "-Wno-dynamic-exception-spec", "-Wno-unknown-warning-option",
		  "-Wno-ignored-optimization-argument", "-fno-strict-aliasing",
		  "-fno-strict-return");
}

/* Copies text, with for example ".target sm_75" changed to the chip's sm_35. */
static void put_capability(FILE *out, const char *text, const char *words,
			   unsigned int capability)
{
	char wanted[32];

	snprintf(wanted, sizeof(wanted), "%s" DIALECT, words);
	for (const char *at; (at = strstr(text, wanted));
	     text = at + strlen(wanted)) {
		fwrite(text, 1, at - text, out);
		fprintf(out, "%ssm_%u", words, capability);
	}
	fputs(text, out);
}

static bool run_clang(const struct frontend_job *job, const char **words,
		      const struct text *input, struct text *output)
{
	struct text messages;
	int status = process_capture(words, input, output, &messages);

	if (messages.bytes)
		put_capability(stderr, messages.data, "when compiling for ",
			       job->capability);
	free(messages.data);
	if (status < 0)
		fputs("Install " DEFAULT_CLANG
		      ", or name another in TYCHO_CLANG.\n",
		      stderr);
	return !status;
}

/* The start of a command line that reads the job's language. */
static struct words source_line(const struct frontend_job *job,
				const char *headers)
{
	const char *arch =
		text_of("-DTYCHO_CUDA_ARCH=%u", job->capability * 10);
	struct words line = { 0 };

	words_add(&line, frontend_clang());
	if (job->language == LANGUAGE_CUDA)
		words_add(
			&line, "-x", "cuda", "--cuda-device-only", "-nocudainc",
			"-nocudalib", text_of("--cuda-gpu-arch=%s", DIALECT),
			"--cuda-feature=+ptx78", "-Xclang",
			"-target-sdk-version=11.8", arch, "-include",
			"tycho_cuda.h", "-Wno-linker-warnings",
			/* Plain "fast" would fuse inside the maths library too. */
			"-ffp-contract=fast-honor-pragmas");
	else
		words_add(
			&line, "-x", "cl", "-cl-std=CL1.2",
			"--target=nvptx64--nvidiacl",
			text_of("-march=%s", DIALECT), "-Xclang",
			"-target-feature", "-Xclang", "+ptx78", "-include",
			"tycho_opencl.h", "-Xclang",
			"-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics");
	words_add(&line, "-isystem", headers, "--cuda-path=/nonexistent", "-O2",
		  "-o", "-");
	return line;
}

static void add_library(struct words *paths, const char *name)
{
	char *path = datadir_path("devlib/%s.bc", name);

	words_add(paths, text_of("%s", path ?: name));
	free(path);
}

struct words frontend_libraries(const struct frontend_job *job)
{
	struct words paths = { 0 };

	if (job->language == LANGUAGE_OPENCL) {
		add_library(&paths, "opencl/vectors");
		add_library(&paths, "opencl/corrections");
		add_library(&paths, "opencl/halves");
	}
	for (size_t n = 0; job->libraries && job->libraries[n]; n++)
		add_library(&paths, job->libraries[n]);
	/* Ours replaces some of libclc, and supplies what the rest calls. */
	add_library(&paths, "builtins");
	words_add(&paths, libclc_path());
	add_library(&paths, "builtins");
	return paths;
}

static bool make_ir(const struct frontend_job *job, const char *headers,
		    struct text *ir)
{
	struct words libraries = frontend_libraries(job);
	struct words line = source_line(job, headers);

	/*
	 * A lane may pass a variable that it has not set to a shuffle. Clang
	 * would conclude that every lane has run the code that sets it.
	 */
	words_add(&line, "-Xclang", "-no-enable-noundef-analysis");
	words_add(&line, "-S", "-emit-llvm", "-Xclang", "-disable-llvm-passes");
	for (size_t n = 0; n < libraries.count; n++)
		words_add(&line, "-Xclang", "-mlink-builtin-bitcode", "-Xclang",
			  libraries.at[n]);
	if (isatty(STDERR_FILENO))
		words_add(&line, "-fcolor-diagnostics");
	for (size_t n = 0; n < job->flag_count; n++)
		words_add(&line, job->flags[n]);
	if (job->with_lines)
		words_add(&line, "-gline-tables-only", "-w");
	words_add(&line, "--", job->path);
	return run_clang(job, line.at, &(struct text){ 0 }, ir);
}

static bool make_ptx(const struct frontend_job *job, const struct text *ir,
		     struct text *ptx)
{
	struct words line = { 0 };

	words_add(&line, frontend_clang(), "-x", "ir",
		  job->language == LANGUAGE_CUDA ?
			  "--target=nvptx64-nvidia-cuda" :
			  "--target=nvptx64--nvidiacl",
		  text_of("-march=%s", DIALECT), "-Xclang", "-target-feature",
		  "-Xclang", "+ptx78", "--cuda-path=/nonexistent", "-O2", "-S",
		  "-o", "-", "-w", "-fdiscard-value-names",
		  "-fno-crash-diagnostics");
	/*
	 * Between two tests of one condition, LLVM would give each outcome its
	 * own copy of the code, which a warp's lanes would then not run together.
	 */
	words_add(&line, "-mllvm", "-jump-threading-threshold=0", "-mllvm",
		  "-simplifycfg-max-small-block-size=0");
	for (size_t n = 0; n < job->flag_count; n++)
		if (!strncmp(job->flags[n], "-O", strlen("-O")))
			words_add(&line, job->flags[n]);
	if (job->is_unoptimised)
		words_add(&line, "-O0");
	words_add(&line, "-");
	return run_clang(job, line.at, ir, ptx);
}

static bool adapt_ir(const struct frontend_job *job, struct text *ir)
{
	struct text original = *ir;
	FILE *out = open_memstream(&ir->data, &ir->bytes);
	bool done;

	if (!out)
		return false;
	job->adapt(out, original.data, job->context);
	done = !fclose(out);
	free(original.data);
	return done;
}

static bool compile(const struct frontend_job *job, const char *headers,
		    struct text *ptx)
{
	struct text ir = { 0 }, corrected = { 0 }, raw = { 0 };
	bool done = make_ir(job, headers, &ir) &&
		    (!job->adapt || adapt_ir(job, &ir));
	FILE *out;

	out = done ? open_memstream(&corrected.data, &corrected.bytes) : NULL;
	if (out)
		llvm_correct_device_ir(out, ir.data);
	done = out && !fclose(out) && make_ptx(job, &corrected, &raw);
	out = done ? open_memstream(&ptx->data, &ptx->bytes) : NULL;
	if (out)
		put_capability(out, raw.data, "\n.target ", job->capability);
	free(raw.data);
	free(corrected.data);
	free(ir.data);
	return out && !fclose(out);
}

bool read_text(const char *path, struct text *text)
{
	int error = -file_read(path, MAX_PTX_BYTES, text);

	return !error || report("read", path, error);
}

bool frontend_ptx(const struct frontend_job *job, struct text *ptx)
{
	char *headers;
	bool done;

	if (job->language == LANGUAGE_PTX)
		return read_text(job->path, ptx);
	*ptx = (struct text){ 0 };
	if (access(job->path, R_OK))
		return report("open", job->path, errno);
	headers = datadir_path("devlib");
	if (headers)
		done = compile(job, headers, ptx);
	else
		done = report("compile", job->path, errno);
	free(headers);
	return done;
}

bool frontend_preprocess(const struct frontend_job *job, struct text *text)
{
	char *headers = datadir_path("devlib");
	struct words line = source_line(job, headers ?: ".");
	bool done;

	for (size_t n = 0; n < job->flag_count; n++)
		words_add(&line, job->flags[n]);
	words_add(&line, "-E", "-dD", "-w", "--", job->path);
	done = run_clang(job, line.at, &(struct text){ 0 }, text);
	free(headers);
	return done;
}
