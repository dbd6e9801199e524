// SPDX-License-Identifier: MIT
/* The device's half of a CUDA C file: its PTX, and a trial translation. */
#include <ctype.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "gpu_object.h"
#include "runtime/cuda/library.h"
#include "tycho/cc/build.h"

#define STATIC_MARK "__static__"

bool load_chip(const struct build *build, struct chip *chip)
{
	struct chip_error error;

	if (!chip_load(chip, build->chip ?: CHIP_DEFAULT, NULL, &error))
		return true;
	warnx("%s", error.text);
	return false;
}

void add_cuda_flags(const struct build *build, const struct device_code *code,
		    struct words *flags)
{
	const char *path = code->path;
	char *whole_path = realpath(path, NULL);

	frontend_tolerate_as_nvcc(flags);
	words_add_list(flags, code->remaps.at);
	if (build->is_relocatable)
		words_add(flags, "-fgpu-rdc", "-D__CUDACC_RDC__",
			  text_of("-cuid=%s %s", whole_path ?: path,
				  build->output ?: ""));
	free(whole_path);
	words_add_list(flags, build->common.at);
	words_add_list(flags, build->cxx.at);
}

static bool is_name_character(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '$';
}

/*
 * With -fgpu-rdc, clang 22 gives a static variable that host code uses a longer
 * name, but may leave the short one in kernels. Returns the long one's suffix.
 */
static const char *missing_suffix(const char *ptx, const char *name,
				  size_t length)
{
	const char *at = ptx;

	if (strncmp(name, "_Z", 2))
		return NULL;
	while ((at = strstr(at, STATIC_MARK))) {
		if ((size_t)(at - ptx) > length &&
		    at[-1 - (long)length] == ' ' &&
		    !strncmp(at - length, name, length))
			return at;
		at++;
	}
	return NULL;
}

size_t name_length(const char *text)
{
	size_t length = 0;

	while (is_name_character(text[length]))
		length++;
	return length;
}

static void write_mended(FILE *out, const char *ptx)
{
	if (!strstr(ptx, STATIC_MARK)) {
		fputs(ptx, out);
		return;
	}
	for (const char *at = ptx; *at;) {
		size_t length = name_length(at) ?: 1;
		const char *suffix = missing_suffix(ptx, at, length);

		fwrite(at, length, 1, out);
		if (suffix)
			fwrite(suffix, name_length(suffix), 1, out);
		at += length;
	}
}

bool make_ptx(const struct build *build, struct device_code *code,
	      bool with_lines)
{
	struct frontend_job job = { .path = code->path,
				    .language = LANGUAGE_CUDA,
				    .with_lines = with_lines };
	struct words flags = { 0 };
	struct text raw;
	struct chip chip;
	FILE *out;
	bool done;

	if (!load_chip(build, &chip))
		return false;
	/* The host's pass gives the same warnings. */
	words_add(&flags, "-include", "cuda_runtime.h", "-w");
	add_cuda_flags(build, code, &flags);
	words_add_list(&flags, build->device.at);
	job.capability = build->capability ?: chip.limits.capability;
	job.flags = flags.at;
	job.flag_count = flags.count;
	done = frontend_ptx(&job, &raw);
	free(code->ptx.data);
	out = open_memstream(&code->ptx.data, &code->ptx.bytes);
	if (out && done) {
		fprintf(out, PTX_STAMP "%u %.*s\n", build->max_registers,
			(int)strcspn(code->path, "\r\n"), code->path);
		write_mended(out, raw.data);
		fprintf(out, PTX_CAPABILITY "%u\n", job.capability);
	}
	free(raw.data);
	return out && !fclose(out) && done;
}

static void report_resources(const struct gpu_kernel *kernel,
			     const struct tycho_limits *chip)
{
	const struct tycho_kernel_record *record = gpu_kernel_record(kernel);
	const char *name = gpu_kernel_name(kernel);

	fprintf(stderr,
		"ptxas info    : Compiling entry function '%s' for 'sm_%u'\n"
		"ptxas info    : Function properties for %s\n"
		"    %u bytes stack frame, %u bytes of spills\n"
		"ptxas info    : Used %u registers, %u bytes smem, %u bytes cmem[0]\n",
		name, chip->capability, name, record->local_bytes,
		record->spill_bytes, record->registers, record->shared_bytes,
		record->param_bytes);
}

static bool check_kernels(const struct build *build,
			  const struct tycho_limits *chip,
			  const struct translator_result *result)
{
	bool may_launch = chip->features & TYCHO_FEATURE_DEVICE_LAUNCH &&
			  (!build->capability || build->capability >= 35);
	const struct gpu_kernel *kernel;
	struct gpu_object *object;

	if (gpu_object_parse(result->object, result->bytes, &object)) {
		warnx("%s", gpu_error());
		return false;
	}
	for (size_t n = 0; (kernel = gpu_object_kernel_at(object, n)); n++) {
		if (!may_launch && gpu_kernel_record(kernel)->features &
					   TYCHO_FEATURE_DEVICE_LAUNCH) {
			warnx("kernel %s needs capability 3.5, for device-side launch",
			      gpu_kernel_name(kernel));
			break;
		}
		if (build->reports_resources &&
		    strncmp(gpu_kernel_name(kernel), "__tycho",
			    strlen("__tycho")))
			report_resources(kernel, chip);
	}
	gpu_object_free(object);
	return !kernel;
}

static int translate(const struct build *build, const struct chip *chip,
		     const struct device_code *codes, size_t count,
		     struct translator_result *result)
{
	const struct translator_options options = {
		.chip = &chip->limits,
		.max_registers = build->max_registers,
		.source_lines = true,
	};
	struct translator_text texts[count + LIBRARY_TEXTS];

	for (size_t n = 0; n < count; n++)
		texts[n] = (struct translator_text){
			text_of("%s (its PTX)", codes[n].path),
			codes[n].ptx.data,
			codes[n].ptx.bytes,
		};
	library_texts(texts + count);
	return translate_linked(texts, count + LIBRARY_TEXTS, &options, result);
}

bool check_module(const struct build *build, struct device_code *codes,
		  size_t count, bool is_complete)
{
	struct translator_result result, again = { 0 };
	struct chip chip;
	bool done = true;

	if (!load_chip(build, &chip))
		return false;
	if (!translate(build, &chip, codes, count, &result)) {
		done = check_kernels(build, &chip.limits, &result);
		free(result.object);
		return done;
	}
	if (!is_complete && strstr(result.error, "is not defined"))
		return true;
	/* A line of PTX that nobody wrote is no help, so ask for the source's. */
	for (size_t n = 0; n < count && done && !result.names_source; n++)
		done = make_ptx(build, &codes[n], true);
	if (done && translate(build, &chip, codes, count, &again))
		result = again;
	free(again.object);
	fprintf(stderr, "%s\n", result.error);
	return false;
}
