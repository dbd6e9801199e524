// SPDX-License-Identifier: MIT
/*
 * Builds a call of every built-in function that clang's opencl-c.h declares for the
 * extensions and features that we claim. A chip without doubles must need none.
 */
#include <stdlib.h>
#include <sys/param.h>

#include "compiler/clang/frontend.h"
#include "lib/process.h"
#include "lib/words.h"
#include "opencl_platform.h"

#define CALLS_PER_PROGRAM 100
#define PRIVATE "__private"
#define IMAGES(access)                                                         \
	access " image1d_t " access "_image1d_t, " access " image2d_t " access \
	       "_image2d_t, " access " image3d_t " access                      \
	       "_image3d_t, " access " image1d_array_t " access                \
	       "_image1d_array_t, " access " image2d_array_t " access          \
	       "_image2d_array_t, " access " image1d_buffer_t " access         \
	       "_image1d_buffer_t"
#define KERNEL_START                                                                  \
	"kernel void k(global char *data, ulong address, sampler_t sampler, " IMAGES( \
		"__read_only") ", " IMAGES("__write_only") ") { event_t event = 0;\n"

static struct text dump_declarations(const struct tycho_limits *chip)
{
	char *names =
		text_of("%s %s", clc_extensions(chip), clc_features(chip));
	const char *flag = "-cl-ext=-all";
	struct words line = { 0 };
	struct text dump;

	while (names)
		flag = text_of("%s,+%s", flag, strsep(&names, " "));
	words_add(&line, frontend_clang(), "-x", "cl", "-cl-std=CL3.0",
		  "--target=nvptx64--nvidiacl", "--cuda-path=/nonexistent",
		  "-cl-no-stdinc", "-include", "opencl-c.h", "-Xclang", flag,
		  "-fsyntax-only", "-Xclang", "-ast-dump", "-");
	assert_int_equal(
		process_capture(line.at, &(struct text){ 0 }, &dump, NULL), 0);
	return dump;
}

/* Clang declares those of cl_khr_depth_images even without it. */
static bool is_wanted(const char *line)
{
	return strstr(line, "-FunctionDecl ") && !strstr(line, " printf ") &&
	       !strstr(line, "_depth_t");
}

/* Something of this type that the compiler cannot foresee. */
static const char *argument_of(char *type)
{
	char *star = strchr(type, '*');

	if (strstr(type, "event_t"))
		return star ? "&event" : "event";
	if (star)
		return text_of("(%.*s*)address", (int)(star - type), type);
	if (strstr(type, "sampler_t"))
		return "sampler";
	type = strstr(type, PRIVATE) + strlen(PRIVATE " ");
	if (!strcmp(type, "memory_order"))
		return "memory_order_relaxed";
	if (!strcmp(type, "memory_scope"))
		return "memory_scope_work_group";
	if (!strstr(type, "image"))
		return text_of("*(volatile global %s *)data", type);
	*strchr(type, ' ') = '_';
	return type;
}

/* From: |-FunctionDecl 0x1 <...> col:7 cos 'float (__private float)' */
static const char *call_of(char *line)
{
	char *name = strsep(&line, "'"), *result = strsep(&line, "(");
	char *types = strsep(&line, ")");
	const char *arguments = "";

	name[strlen(name) - 1] = '\0';
	name = strrchr(name, ' ') + 1;
	while (types && strcmp(types, "void") != 0)
		arguments = text_of("%s%s%s", arguments, *arguments ? ", " : "",
				    argument_of(strsep(&types, ",")));
	if (strstr(result, "void") || strstr(result, "event_t"))
		return text_of("%s(%s);\n", name, arguments);
	return text_of("*(volatile global %s*)data = %s(%s);\n", result, name,
		       arguments);
}

static bool builds(struct platform *p, const char *const *calls, size_t count)
{
	struct text source;
	FILE *out = open_memstream(&source.data, &source.bytes);
	bool done;

	fputs(KERNEL_START, out);
	for (size_t n = 0; n < count; n++)
		fputs(calls[n], out);
	fputs("}\n", out);
	assert_int_equal(fclose(out), 0);
	p->job.source = source.data;
	done = !platform_try(p, clc_build);
	if (!done)
		print_message("from %sto %s%.500s\n", calls[0],
			      calls[count - 1], p->log);
	free(source.data);
	return done;
}

static void every_overload_builds(void **chip)
{
	struct words calls = { 0 };
	int failures = 0;
	struct platform p;
	struct text dump;

	platform_open(&p, *chip);
	p.job.options = "-cl-std=CL3.0";
	dump = dump_declarations(p.job.chip);
	for (char *rest = dump.data, *line; (line = strsep(&rest, "\n"));)
		if (is_wanted(line))
			words_add(&calls, call_of(line));
	assert_true(calls.count > 7000);
	for (size_t n = 0; n < calls.count; n += CALLS_PER_PROGRAM)
		failures += !builds(&p, &calls.at[n],
				    MIN(CALLS_PER_PROGRAM, calls.count - n));
	free(dump.data);
	platform_close(&p);
	assert_int_equal(failures, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		{ "every_overload_builds", every_overload_builds,
		  .initial_state = "gk110" },
		{ "every_overload_builds_without_doubles",
		  every_overload_builds, .initial_state = "g80" },
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
