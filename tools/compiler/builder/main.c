// SPDX-License-Identifier: MIT
/*
 * tycho-builder: compiles for lib/builder.h. It reads one request, and prints the product
 * on standard output and the log on standard error.
 *
 * The request may come from a guest, which may read the host's files but not write them.
 * So clang gets only options that name no output and load no code, and it has nowhere to
 * put temporary files. The request's own files stay in memory. All that a request can leave
 * behind is an entry in the cache, whose name and contents we make.
 */
#include <err.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "compiler/builder/limits.h"
#include "compiler/builder/opencl.h"
#include "compiler/clang/frontend.h"
#include "compiler/opencl/options.h"
#include "lib/datadir.h"
#include "lib/json_writer.h"
#include "lib/process.h"
#include "lib/words.h"

/* Where clang is told that the request's headers are. */
#define HEADER_DIRECTORY "/tycho-builder/headers"

/* Those that end in a star take a value in the same word. */
static const char *const allowed_options[] = {
	"-D*",
	"-U*",
	"-I*",
	"-std=*",
	"-cl-std=*",
	"-w",
	"-Werror",
	"-O0",
	"-gline-tables-only",
	"-ffp-contract=off",
	"-fgpu-flush-denormals-to-zero",
	"-fgpu-rdc",
	OPENCL_MATHS_OPTIONS,
	OPENCL_NO_OPTIMISATION,
};

static bool is_allowed(const char *option)
{
	for (size_t n = 0;
	     n < sizeof(allowed_options) / sizeof(*allowed_options); n++) {
		const char *name = allowed_options[n];
		size_t length = strcspn(name, "*");
		const char *value = option + length;

		/* Clang would take more options from the file in -I@FILE. */
		if (!strncmp(option, name, length) &&
		    (name[length] ? *value && *value != '@' : !*value))
			return true;
	}
	return false;
}

static void add_options(struct json_object *request, struct words *flags)
{
	struct json_object *item;

	for (size_t n = 0; (item = element_in(request, "options", n)); n++) {
		const char *option = json_object_get_string(item);

		if (!is_allowed(option))
			errx(EXIT_FAILURE, "the option '%s' is not allowed",
			     option);
		words_add(flags, option);
	}
}

/* Returns the path by which clang, which inherits the file, can open it. */
static const char *hold(const char *text)
{
	int fd = memfd_create("source", 0);

	if (fd < 0 || dprintf(fd, "%s", text) < 0)
		err(EXIT_FAILURE, "cannot hold the request's files");
	return text_of("/proc/self/fd/%d", fd);
}

/* Messages call it by its name. */
static const char *hold_file(struct json_object *file)
{
	const char *text = text_in(file, "text"), *name = text_in(file, "name");
	char escaped[4 * PATH_MAX + 1] = "";

	for (size_t n = 0; name[n] && n < PATH_MAX; n++)
		sprintf(&escaped[4 * n], "\\%03o", (unsigned char)name[n]);
	text += byte_order_mark_bytes(text, strlen(text));
	return hold(text_of("#line 1 \"%s\"\n%s", escaped, text));
}

/* An overlay makes clang see them under their names. */
static void add_headers(struct json_object *request, struct words *flags)
{
	struct json_object *overlay = json_object_new_object(), *header;
	struct json_object *roots = json_add_array(overlay, "roots");
	const char *path;

	json_add_count(overlay, "version", 0);
	json_add_bool(overlay, "use-external-names", false);
	for (size_t n = 0; (header = element_in(request, "headers", n)); n++) {
		struct json_object *root = json_object_new_object();
		const char *name = text_in(header, "name");

		json_add_text(root, "type", "file");
		json_add_text(root, "name",
			      *name == '/' ?
				      name :
				      text_of(HEADER_DIRECTORY "/%s", name));
		json_add_text(root, "external-contents", hold_file(header));
		json_object_array_add(roots, root);
	}
	path = hold(json_object_to_json_string(overlay));
	json_object_put(overlay);
	words_add(flags, "-ivfsoverlay", path, "-iquote", HEADER_DIRECTORY,
		  "-I", HEADER_DIRECTORY);
}

/* The source's own directory is searched as if the source were there. */
static void add_directories(struct json_object *request, const char *name,
			    struct words *flags)
{
	const char *own = dirname(text_of("%s", name));

	/* One that only the guest has holds no header that we could read. */
	if (chdir(text_in(request, "directory")) && chdir("/"))
		err(EXIT_FAILURE, "/");
	words_add(flags, "-iquote", *own == '/' ? own : text_of("./%s", own));
}

static bool compile_bpf(const char *path, const struct words *flags)
{
	struct words line = { 0 };

	words_add(&line, frontend_clang(), "--target=bpf", "-mcpu=v3", "-O2",
		  "-g", "-Wall", "-D__TARGET_ARCH_x86");
	words_add_list(&line, flags->at);
	words_add(&line, "-I", datadir_path("bpf") ?: ".", "-I",
		  datadir_path("driver/uapi") ?: ".", "-idirafter",
		  "/usr/include/x86_64-linux-gnu", "-x", "c", "-c", path, "-o",
		  "-");
	return !process_run(line.at, NULL);
}

static bool compile_kernels(struct frontend_job job, struct words *flags)
{
	struct text ptx;
	bool done;

	if (job.language == LANGUAGE_CUDA) {
		frontend_tolerate_as_nvcc(flags);
		words_add(flags, "-D__CUDACC_RTC__", "-include", "tycho_rtc.h");
	}
	job.flags = flags->at;
	job.flag_count = flags->count;
	done = frontend_ptx(&job, &ptx) && fputs(ptx.data, stdout) >= 0 &&
	       !fflush(stdout);
	free(ptx.data);
	return done;
}

static bool compile(struct json_object *request)
{
	struct json_object *source = json_object_object_get(request, "source");
	const char *language = text_in(request, "language");
	struct frontend_job job = {
		.path = hold_file(source),
		.language = strcmp(language, "cuda") ? LANGUAGE_OPENCL :
						       LANGUAGE_CUDA,
		.capability = json_object_get_int(
			json_object_object_get(request, "capability")),
	};
	struct words flags = { 0 };

	words_add(&flags, "-fno-crash-diagnostics");
	add_headers(request, &flags);
	add_directories(request, text_in(source, "name"), &flags);
	add_options(request, &flags);
	if (!strcmp(language, "bpf"))
		return compile_bpf(job.path, &flags);
	if (job.language == LANGUAGE_OPENCL && strcmp(language, "opencl"))
		errx(EXIT_FAILURE, "no language is called '%s'", language);
	if (job.language == LANGUAGE_OPENCL && *text_in(request, "step"))
		return serve_opencl(request, job.path, &flags);
	return compile_kernels(job, &flags);
}

int main(void)
{
	struct json_object *request;
	bool done;

	set_limits();
	request = json_object_from_fd(STDIN_FILENO);
	if (!request)
		errx(EXIT_FAILURE, "the request is not JSON");
	done = compile(request);
	json_object_put(request);
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
