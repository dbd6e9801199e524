// SPDX-License-Identifier: MIT
/* Several runs: reading them from files, and their table and CSV. */
#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/file.h"
#include "tycho/tasks/report.h"

#define MAX_FILE_BYTES (256 << 20)

static bool is_run(struct json_object *run)
{
	struct json_object *tasks = member(run, "tasks");

	if (!json_object_is_type(tasks, json_type_array) ||
	    json_object_array_length(tasks) > MAX_TASKS ||
	    !member(run, "label"))
		return false;
	for (size_t i = 0; i < json_object_array_length(tasks); i++)
		if (!member(json_object_array_get_idx(tasks, i), "response_ns"))
			return false;
	return true;
}

static bool is_random(struct json_object *run)
{
	return member(run, "random");
}

/* A point of a curve must count each set once, and only sets of one kind. */
static bool is_new_set(struct json_object *seen, struct json_object *run,
		       const char *path)
{
	struct json_object *random = member(run, "random");
	const char *label = text_in(run, "label");
	const char *set = text_of("set %s %s", text_in(run, "random"), label);
	const char *curve = text_of("curve %s", label);
	const char *kind = text_of("%s tasks of %s to %s ms on %s",
				   text_in(random, "tasks"),
				   text_in(random, "shortest_ms"),
				   text_in(random, "longest_ms"),
				   text_in(run, "chip"));

	if (member(seen, set)) {
		warnx("%s repeats a set of '%s'; give its run another --seed or --label",
		      path, label);
		return false;
	}
	if (member(seen, curve) && strcmp(text_in(seen, curve), kind) != 0) {
		warnx("%s has %s, but '%s' has %s; give its run another --label",
		      path, kind, label, text_in(seen, curve));
		return false;
	}
	json_add_text(seen, curve, kind);
	json_add_bool(seen, set, true);
	return true;
}

static bool add_run(struct json_object *runs, struct json_object *seen,
		    struct json_object *run, const char *path)
{
	struct json_object *first = json_object_array_get_idx(runs, 0);

	if (!is_run(run)) {
		warnx("%s is not a result of 'tycho tasks'", path);
		return false;
	}
	if (first && is_random(first) != is_random(run)) {
		warnx("%s: random sets cannot be merged with others", path);
		return false;
	}
	if (is_random(run) && !is_new_set(seen, run, path))
		return false;
	json_object_array_add(runs, json_object_get(run));
	return true;
}

bool runs_read(struct json_object *runs, struct json_object *seen,
	       const char *path)
{
	struct json_object *root, *list;
	struct text text;
	int err = file_read(path, MAX_FILE_BYTES, &text);
	bool valid = true;

	root = err ? NULL :
		     json_tokener_parse(
			     text.data +
			     byte_order_mark_bytes(text.data, text.bytes));
	free(text.data);
	list = member(root, "runs");
	if (err) {
		warnx("cannot read %s: %s", path, strerror(-err));
		valid = false;
	} else if (number_in(root, "file_version") > TASKS_FILE_VERSION) {
		warnx("%s is from a later version of Tycho", path);
		valid = false;
	} else if (json_object_is_type(list, json_type_array) &&
		   json_object_array_length(list)) {
		for (size_t i = 0; valid && i < json_object_array_length(list);
		     i++)
			valid = add_run(runs, seen,
					json_object_array_get_idx(list, i),
					path);
	} else {
		valid = add_run(runs, seen, root, path);
	}
	json_object_put(root);
	return valid;
}

/* Finds its place among those of its label, or makes one. */
static struct runs_point *find_point(struct runs_point *points, size_t *count,
				     const char *label, double percent)
{
	size_t at = 0;

	while (at < *count && strcmp(points[at].label, label) != 0)
		at++;
	for (; at < *count && !strcmp(points[at].label, label); at++) {
		if (points[at].percent == percent)
			return &points[at];
		if (points[at].percent > percent)
			break;
	}
	memmove(&points[at + 1], &points[at],
		((*count)++ - at) * sizeof(*points));
	points[at] = (struct runs_point){ label, percent };
	return &points[at];
}

struct runs_point *runs_summarise(struct json_object *runs, size_t *count)
{
	struct runs_point *points =
		calloc(json_object_array_length(runs) + 1, sizeof(*points));
	struct json_object *run;

	if (!points)
		err(EXIT_FAILURE, NULL);
	*count = 0;
	for_each_element(run, runs) {
		struct json_object *schedulable = member(run, "schedulable");
		struct runs_point *point;

		if (!is_random(run))
			continue;
		point = find_point(points, count, text_in(run, "label"),
				   number_in(member(run, "random"),
					     "utilization_percent"));
		point->sets++;
		point->without_miss += !number_in(run, "misses");
		point->analysed += !!schedulable;
		point->schedulable += json_object_get_boolean(schedulable);
	}
	return points;
}

void runs_print_table(FILE *out, const void *subject)
{
	struct json_object *runs = (struct json_object *)subject, *run;
	size_t count;
	struct runs_point *points = runs_summarise(runs, &count);

	if (count)
		fputs("utilization, %   sets  without a miss  by analysis  label\n",
		      out);
	for (struct runs_point *p = points; p < points + count; p++)
		fprintf(out, "%14g %6u %15u %12s  %s\n", p->percent, p->sets,
			p->without_miss,
			p->analysed ? text_of("%u", p->schedulable) : "-",
			p->label);
	free(points);
	for_each_element(run, runs) {
		if (is_random(run))
			continue;
		fprintf(out, "%s%s: ", run_index ? "\n" : "",
			text_in(run, "label"));
		run_print_table(out, run);
	}
}

void runs_print_csv(FILE *out, const void *subject)
{
	static const char *const keys[] = { "period_ns",   "gpu_ns",
					    "jobs",	   "misses",
					    "bound_ns",	   "utilization",
					    "preemptions", "lost_ns" };
	const size_t key_count = sizeof(keys) / sizeof(*keys);
	struct json_object *runs = (struct json_object *)subject, *run, *task;

	fputs("run,label,utilization_percent,task,p50_ns,max_ns", out);
	for (size_t i = 0; i < key_count; i++)
		fprintf(out, ",%s", keys[i]);
	fputc('\n', out);
	for_each_element(run, runs) {
		for_each_element(task, member(run, "tasks")) {
			fprintf(out, "%zu,", run_index);
			print_csv_text(out, text_in(run, "label"));
			fprintf(out, ",%s,",
				text_in(member(run, "random"),
					"utilization_percent"));
			print_csv_text(out, text_in(task, "name"));
			fprintf(out, ",%s,%s",
				text_in(member(task, "response_ns"), "p50"),
				text_in(member(task, "response_ns"), "max"));
			for (size_t i = 0; i < key_count; i++)
				fprintf(out, ",%s", text_in(task, keys[i]));
			fputc('\n', out);
		}
	}
}
