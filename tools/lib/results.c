// SPDX-License-Identifier: MIT
#include "lib/results.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/options.h"
#include "lib/outfile.h"

static bool is_stdout(const char *path)
{
	return path && !strcmp(path, "-");
}

bool results_check(const char *const *paths, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const char *path = paths[i];

		for (size_t earlier = 0; path && earlier < i; earlier++)
			if (!strcmp(paths[earlier] ?: "", path))
				usage_error("two results cannot both go to %s",
					    path);
		if (path && !is_stdout(path) &&
		    outfile_report(path, outfile_check(path)))
			return false;
	}
	return true;
}

bool result_write(const char *path, result_printer *print, const void *subject)
{
	if (is_stdout(path))
		print(stdout, subject);
	return !path || is_stdout(path) ||
	       !outfile_report(path, outfile_print(path, print, subject));
}

bool results_take_stdout(const char *const *paths, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (is_stdout(paths[i]))
			return true;
	return false;
}

void result_print_json(FILE *out, const void *subject)
{
	fprintf(out, "%s\n", json_indented((struct json_object *)subject));
}

void print_csv_text(FILE *out, const char *text)
{
	fputs(*text && strchr("=+-@\t", *text) ? "\"'" : "\"", out);
	for (; *text; text++)
		fprintf(out, *text == '"' ? "\"%c" : "%c", *text);
	fputc('"', out);
}

static int compare_times(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

/* Ranks count from 1. */
static double time_at(const uint64_t *sorted, size_t count, size_t rank)
{
	return count ? (double)sorted[rank - 1] : NAN;
}

void result_add_times(struct json_object *to, const char *key, uint64_t *times,
		      size_t count)
{
	struct json_object *summary = json_add_object(to, key);
	double sum = 0;

	qsort(times, count, sizeof(*times), compare_times);
	for (size_t i = 0; i < count; i++)
		sum += (double)times[i];
	json_add_decimal(summary, "min", time_at(times, count, 1));
	json_add_decimal(summary, "avg",
			 count ? round(sum / (double)count) : NAN);
	json_add_decimal(summary, "p50",
			 time_at(times, count, howmany(count, 2)));
	json_add_decimal(summary, "p99",
			 time_at(times, count, howmany(99 * count, 100)));
	json_add_decimal(summary, "max", time_at(times, count, count));
}
