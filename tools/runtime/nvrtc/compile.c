// SPDX-License-Identifier: MIT
/*
 * Compiling a program. To learn what a name expression lowers to, the source gets a
 * variable that holds its address. That instantiates any template, and the variable's
 * initial value in the PTX is the name.
 */
#include <dlfcn.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>

#include "runtime/cuda/fat_binary_format.h"
#include "runtime/cuda/library.h"
#include "runtime/nvrtc/options.h"
#include "runtime/nvrtc/program.h"

#define NAME_VARIABLE "__tycho_name_"
#define NAME_CHARACTERS \
	"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_$"

static nvrtcResult fail(nvrtcProgram program, nvrtcResult result,
			const char *reason, const char *subject)
{
	struct text old = program->log;
	int bytes = asprintf(&program->log.data, "%snvrtc: error: %s: %s\n",
			     old.data ?: "", reason, subject);

	if (bytes < 0) {
		program->log = old;
		return NVRTC_ERROR_OUT_OF_MEMORY;
	}
	program->log.bytes = bytes;
	free(old.data);
	return result;
}

/* After the prologue that the options have written. */
static void write_source(FILE *out, nvrtcProgram program,
			 const struct settings *settings)
{
	const char *text = program->source.text;

	if (settings->all_is_device_code)
		fputs("#pragma clang force_cuda_host_device begin\n", out);
	fprintf(out, "#line 1\n%s\n\n",
		text + byte_order_mark_bytes(text, strlen(text)));
	if (settings->all_is_device_code)
		fputs("#pragma clang force_cuda_host_device end\n", out);
	for (size_t n = 0; n < program->name_count; n++)
		fprintf(out,
			"#line 1 \"name expression\"\nextern \"C\" { __device__ auto " NAME_VARIABLE
			"%zu = %s; }\n",
			n, program->names[n].text);
}

/* Reads "... __tycho_name_0 = generic(NAME);", and blanks that line. */
static char *take_lowered_name(char *ptx, size_t index)
{
	char wanted[64], *line, *at, *name;

	snprintf(wanted, sizeof(wanted), " " NAME_VARIABLE "%zu = ", index);
	line = strstr(ptx, wanted);
	if (!line)
		return NULL;
	at = line + strlen(wanted);
	at += strncmp(at, "generic(", strlen("generic(")) ? 0 :
							    strlen("generic(");
	if (!strchr(");", at[strspn(at, NAME_CHARACTERS)]) ||
	    strchr("0123456789", *at))
		return NULL;
	name = strndup(at, strspn(at, NAME_CHARACTERS));
	while (line > ptx && line[-1] != '\n')
		line--;
	memset(line, ' ', strcspn(line, "\n"));
	return name;
}

static nvrtcResult keep_results(nvrtcProgram program, char *ptx,
				const struct settings *settings)
{
	const char *name = program->source.name;
	int bytes;

	for (size_t n = 0; n < program->name_count; n++) {
		program->names[n].lowered = take_lowered_name(ptx, n);
		if (!program->names[n].lowered)
			return fail(program, NVRTC_ERROR_COMPILATION,
				    "not the address of a kernel or a variable",
				    program->names[n].text);
	}
	bytes = asprintf(&program->ptx.data, PTX_STAMP "%u %.*s\n%s",
			 settings->max_registers, (int)strcspn(name, "\r\n"),
			 name, ptx);
	if (bytes < 0) {
		program->ptx.data = NULL;
		return NVRTC_ERROR_OUT_OF_MEMORY;
	}
	program->ptx.bytes = bytes;
	if (settings->is_real &&
	    !fat_binary_wrap(program->ptx.data, settings->capability,
			     &program->image))
		return NVRTC_ERROR_OUT_OF_MEMORY;
	program->is_compiled = true;
	return NVRTC_SUCCESS;
}

/* This library is in the data directory's cuda/lib64. */
static bool find_builder(char path[PATH_MAX])
{
	char *library;
	Dl_info self;

	library = dladdr(find_builder, &self) ? realpath(self.dli_fname, NULL) :
						NULL;
	if (!library)
		return false;
	snprintf(path, PATH_MAX, "%s/../../" BUILDER_PROGRAM, dirname(library));
	free(library);
	return true;
}

static nvrtcResult build(nvrtcProgram program, const char *source,
			 const struct settings *settings)
{
	const struct builder_job job = {
		"cuda",
		{ program->source.name, source },
		program->headers,
		program->header_count,
		(const char *const *)settings->flags,
		settings->flag_count,
		settings->capability,
	};
	nvrtcResult result = NVRTC_ERROR_COMPILATION;
	char builder[PATH_MAX];
	struct text ptx;

	if (!find_builder(builder))
		return fail(program, NVRTC_ERROR_INTERNAL_ERROR, "cannot find",
			    "tycho-builder");
	if (builder_run(builder, &job, &ptx, &program->log))
		result = keep_results(program, ptx.data, settings);
	free(ptx.data);
	return result;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count,
				const char *const *options)
{
	struct settings settings = { 0 };
	const char *bad = NULL;
	struct text source;
	nvrtcResult result;

	if (!program)
		return NVRTC_ERROR_INVALID_PROGRAM;
	if (option_count < 0 || (option_count && !options))
		return NVRTC_ERROR_INVALID_INPUT;
	program_forget_results(program);
	settings.prologue = open_memstream(&source.data, &source.bytes);
	if (!settings.prologue)
		return NVRTC_ERROR_OUT_OF_MEMORY;
	result = settings_read(&settings, option_count, options, &bad);
	write_source(settings.prologue, program, &settings);
	if (fclose(settings.prologue))
		result = NVRTC_ERROR_OUT_OF_MEMORY;
	if (result == NVRTC_ERROR_INVALID_OPTION)
		result = fail(program, result, "invalid option", bad);
	else if (!result)
		result = build(program, source.data, &settings);
	settings_free(&settings);
	free(source.data);
	return result;
}
