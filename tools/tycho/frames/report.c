// SPDX-License-Identifier: MIT
#include "tycho/frames/report.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

#include "gpu.h"
#include "lib/clock.h"
#include "lib/file.h"

#define MAX_FILE_BYTES (64 << 20)

static void add_machine(struct json_object *run)
{
	struct gpu_device *device = NULL;

	json_add_text(run, "chip",
		      gpu_device_open(NULL, &device) ?
			      NULL :
			      gpu_device_limits(device)->name);
	gpu_device_close(device);
	json_add_text(run, "clock", clock_name());
	json_add_text(run, "timing", getenv("TYCHO_TIMING"));
}

static void add_summary(struct json_object *run, const struct flips *flips)
{
	uint64_t *times = calloc(flips->count, sizeof(*times)), missed = 0;
	size_t rendered = 0;

	if (!times)
		err(EXIT_FAILURE, NULL);
	for (size_t i = 0; i < flips->count; i++) {
		times[i] = flips->list[i].interval_ns;
		missed += flips->list[i].missed;
	}
	json_add_count(run, "refreshes", flips->count + missed);
	json_add_count(run, "frames", flips->count);
	json_add_count(run, "missed", missed);
	result_add_times(run, "interval_ns", times, flips->count);
	for (size_t i = 0; i < flips->count; i++)
		if (flips->list[i].has_jobs)
			times[rendered++] = flips->list[i].render_ns;
	result_add_times(run, "render_ns", times, rendered);
	free(times);
}

struct json_object *frames_describe(const struct flips *flips,
				    const char *label, uint64_t warm_up)
{
	struct json_object *run = json_object_new_object(), *list;

	json_add_count(run, "file_version", FRAMES_FILE_VERSION);
	json_add_text(run, "label", label);
	add_machine(run);
	json_add_count(run, "warm_up", warm_up);
	add_summary(run, flips);
	list = json_add_array(run, "flips");
	for (size_t i = 0; i < flips->count; i++) {
		const struct flip *flip = &flips->list[i];
		struct json_object *to = json_object_new_object();

		json_object_array_add(list, to);
		json_add_count(to, "flip_ns", flip->ns);
		json_add_count(to, "interval_ns", flip->interval_ns);
		json_add_count(to, "missed", flip->missed);
		json_add_decimal(to, "render_ns",
				 flip->has_jobs ? (double)flip->render_ns :
						  NAN);
	}
	return run;
}

static bool add_run(struct json_object *runs, struct json_object *run,
		    const char *path)
{
	if (number_in(run, "file_version") != FRAMES_FILE_VERSION ||
	    !element_in(run, "flips", 0)) {
		warnx("%s is not a result of 'tycho frames', with file_version %d",
		      path, FRAMES_FILE_VERSION);
		return false;
	}
	if (json_object_array_length(runs) == FRAMES_MAX_RUNS) {
		warnx("%s: up to %d runs can be merged", path, FRAMES_MAX_RUNS);
		return false;
	}
	json_object_array_add(runs, json_object_get(run));
	return true;
}

bool frames_read(struct json_object *runs, const char *path)
{
	struct json_object *root, *run;
	struct text text;
	int error = file_read(path, MAX_FILE_BYTES, &text);
	bool valid = true;

	root = error ? NULL : json_tokener_parse(text.data);
	free(text.data);
	if (error) {
		warnx("cannot read %s: %s", path, strerror(-error));
		return false;
	}
	if (element_in(root, "runs", 0)) {
		for_each_element(run, member(root, "runs"))
			valid = valid && add_run(runs, run, path);
	} else {
		valid = add_run(runs, root, path);
	}
	json_object_put(root);
	return valid;
}

static void print_times(FILE *out, const char *name, struct json_object *times)
{
	static const char *const keys[] = { "min", "avg", "p50", "p99", "max" };

	fprintf(out, "  %-20s", name);
	for (size_t i = 0; i < sizeof(keys) / sizeof(*keys); i++)
		if (member(times, keys[i]))
			fprintf(out, " %8.3f", number_in(times, keys[i]) / 1e6);
		else
			fprintf(out, " %8s", "-");
	fputc('\n', out);
}

void frames_print_table(FILE *out, const void *subject)
{
	const struct frames_report *report = subject;
	struct json_object *run;

	for_each_element(run, report->runs) {
		fprintf(out,
			"%s%s: %.0f frames shown, and %.0f of %.0f refreshes missed, after %.0f frames of warm-up\n",
			run_index ? "\n" : "", text_in(run, "label"),
			number_in(run, "frames"), number_in(run, "missed"),
			number_in(run, "refreshes"), number_in(run, "warm_up"));
		fprintf(out,
			"  CPU time, ms              min      avg      p50      p99      max  (%s, %s clock)\n",
			text_in(run, "chip"), text_in(run, "clock"));
		print_times(out, "flip to flip", member(run, "interval_ns"));
		print_times(out, "submission to fence",
			    member(run, "render_ns"));
		for (size_t i = 0; i < report->panel_count; i++)
			fprintf(out, "  %s: %g\n", report->panels[i].title,
				report->panels[i].values[run_index]);
		if (!strcmp(text_in(run, "clock"), "free"))
			fputs("  On the free clock these times depend on the host.\n",
			      out);
	}
}

void frames_print_csv(FILE *out, const void *subject)
{
	static const char *const keys[] = { "flip_ns", "interval_ns", "missed",
					    "render_ns" };
	const struct frames_report *report = subject;
	struct json_object *run, *flip;

	fputs("flip_ns,interval_ns,missed,render_ns,label\n", out);
	for_each_element(run, report->runs) {
		for_each_element(flip, member(run, "flips")) {
			for (size_t i = 0; i < sizeof(keys) / sizeof(*keys);
			     i++)
				fprintf(out,
					member(flip, keys[i]) ? "%.0f," : ",",
					number_in(flip, keys[i]));
			print_csv_text(out, text_in(run, "label"));
			fputc('\n', out);
		}
	}
}
