// SPDX-License-Identifier: MIT
/*
 * The host time that translating PTX takes, against clang's to make it and at
 * ten times the size or the live values. Usage: translation GENERATOR
 */
#include <err.h>

#include "measure.h"
#include "workbench.h"

#define RUNS 3
#define LIVE_RUNS 9
#define SMALL_LINES 10000
#define LARGE_LINES 100000

struct sample {
	size_t lines, object_bytes;
	double clang_s, translate_s;
};

static size_t count_lines(const struct text *text)
{
	size_t lines = 0;

	for (size_t n = 0; n < text->bytes; n++)
		lines += text->data[n] == '\n';
	return lines;
}

static struct sample measure(const char *generator, int kernels)
{
	const char *flags[] = { "-I." };
	const struct frontend_job job = { KERNELS "/random.cu", LANGUAGE_CUDA,
					  workbench_limits()->capability, flags,
					  COUNT(flags) };
	const struct translator_options options = { "random.ptx",
						    workbench_limits() };
	double clang_s[RUNS], translate_s[RUNS];
	struct sample sample = { 0 };
	char *command;

	if (asprintf(&command, "'%s' 1 %d >random_functions.inc", generator,
		     kernels) < 0 ||
	    /* NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): ours. */
	    system(command))
		errx(1, "cannot run %s", generator);
	free(command);
	for (int run = 0; run < RUNS; run++) {
		double start = host_seconds();
		struct translator_result result;
		struct text ptx;

		if (!frontend_ptx(&job, &ptx))
			exit(EXIT_FAILURE);
		clang_s[run] = host_seconds() - start;
		start = host_seconds();
		if (translate_ptx(ptx.data, ptx.bytes, &options, &result))
			errx(1, "%s", result.error);
		translate_s[run] = host_seconds() - start;
		sample.lines = count_lines(&ptx);
		sample.object_bytes = result.bytes;
		free(result.object);
		free(ptx.data);
	}
	sample.clang_s = median(clang_s, RUNS);
	sample.translate_s = median(translate_s, RUNS);
	printf("%7zu lines: clang %.3f s, translation %.3f s, ratio %.3f; object of %zu KiB\n",
	       sample.lines, sample.clang_s, sample.translate_s,
	       sample.translate_s / sample.clang_s, sample.object_bytes >> 10);
	return sample;
}

/* All are loaded before any is used. */
static char *write_live_values(int count, const char *guard, bool reversed)
{
	size_t bytes;
	char *text;
	FILE *out = open_memstream(&text, &bytes);

	fprintf(out,
		PTX_HEADER
		".entry k(.param .u64 p) {\n"
		".reg .u64 a; .reg .u32 s, r<%d>; .reg .pred q;\n"
		"ld.param.u64 a, [p]; mov.u32 s, %%tid.x; setp.ne.u32 q, s, 0;\n",
		count);
	for (int n = 0; n < count; n++)
		fprintf(out, "%sld.global.u32 r%d, [a+%d];\n", guard, n, 4 * n);
	for (int n = 0; n < count; n++)
		fprintf(out, "add.u32 s, s, r%d;\n",
			reversed ? count - 1 - n : n);
	fputs("st.global.u32 [a], s; }\n", out);
	fclose(out);
	return text;
}

static double time_translation(const char *text)
{
	const struct translator_options options = { "live.ptx",
						    workbench_limits() };
	double start = host_seconds();
	struct translator_result result;

	if (translate_ptx(text, strlen(text), &options, &result))
		errx(1, "%s", result.error);
	free(result.object);
	return host_seconds() - start;
}

/* The sizes alternate, so that a change in the host's speed slows both. */
static void compare_live_values(const char *name, int count, const char *guard,
				bool reversed)
{
	char *small = write_live_values(count, guard, reversed);
	char *large = write_live_values(10 * count, guard, reversed);
	double few_s[LIVE_RUNS], many_s[LIVE_RUNS], few, many;

	for (int run = 0; run < LIVE_RUNS; run++) {
		few_s[run] = time_translation(small);
		many_s[run] = time_translation(large);
	}
	few = median(few_s, LIVE_RUNS);
	many = median(many_s, LIVE_RUNS);
	printf("%-22s %5d take %.3f s, and %5d take %.3f s: %.1f times\n", name,
	       count, few, 10 * count, many, many / few);
	free(small);
	free(large);
}

int main(int argc, char **argv)
{
	struct sample small, large;

	if (argc != 2)
		errx(2, "name the generator");
	puts("Random kernels with direct, indirect and recursive calls, at -O2; host time, the median of three runs");
	small = measure(argv[1], 24);
	large = measure(argv[1], (int)(24 * LARGE_LINES / (small.lines ?: 1)));
	printf("%d lines take %.1f times as long as %d\n", LARGE_LINES,
	       large.translate_s / (double)large.lines * LARGE_LINES /
		       (small.translate_s / (double)small.lines * SMALL_LINES),
	       SMALL_LINES);
	puts("Values that are all live at once; the median of nine runs");
	compare_live_values("used in order:", 5000, "", false);
	compare_live_values("used in reverse:", 5000, "", true);
	/* More would pass the limit on code. */
	compare_live_values("each under a guard:", 3000, "@q ", false);
	return 0;
}
