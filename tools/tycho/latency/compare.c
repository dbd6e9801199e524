// SPDX-License-Identifier: MIT
/* tycho latency compare: what differs between two result files. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/options.h"
#include "tycho/latency/report.h"
#include "lib/file.h"

#define MAX_FILE_BYTES (16 << 20)
/* Medians of repeated runs differ by up to these fractions, on an idle host. */
#define NOISE 0.03
#define FREE_CPU_NOISE 0.25

static const char usage[] =
	"Usage: tycho latency compare A.json B.json\n\n"
	"Lists the settings that differ between two results, and how each figure has\n"
	"changed. A median has changed by more than noise if the medians of every tenth\n"
	"of one run lie on one side of those of the other, and it has moved by more\n"
	"than 3%, or 25% for a CPU time on the free clock.\n";

static struct json_object *member(struct json_object *object, const char *key)
{
	return json_object_is_type(object, json_type_object) ?
		       json_object_object_get(object, key) :
		       NULL;
}

static double number(struct json_object *object, const char *key)
{
	struct json_object *value = member(object, key);

	return json_object_is_type(value, json_type_int) ||
			       json_object_is_type(value, json_type_double) ?
		       json_object_get_double(value) :
		       NAN;
}

static struct json_object *parse(const char *path, const char *text,
				 size_t bytes)
{
	size_t mark = byte_order_mark_bytes(text, bytes), line = 1, end;
	struct json_tokener *tokener = json_tokener_new();
	struct json_object *root;

	if (!tokener) {
		latency_fail("out of memory");
		return NULL;
	}
	json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
	/* The NUL tells it that no more follows. */
	root = json_tokener_parse_ex(tokener, text + mark,
				     (int)(bytes + 1 - mark));
	end = mark + json_tokener_get_parse_end(tokener);
	for (size_t i = 0; i < end && i < bytes; i++)
		line += text[i] == '\n';
	if (json_tokener_get_error(tokener) != json_tokener_success)
		latency_fail("%s:%zu: not JSON: %s", path, line,
			     json_tokener_error_desc(
				     json_tokener_get_error(tokener)));
	else if (!root)
		latency_fail("%s is no result of tycho latency", path);
	json_tokener_free(tokener);
	return root;
}

static struct json_object *read_json(const char *path)
{
	struct json_object *root = NULL;
	struct text text;
	int err = file_read(path, MAX_FILE_BYTES, &text);

	if (err == -EFBIG)
		latency_fail("%s is larger than %d MiB", path,
			     MAX_FILE_BYTES >> 20);
	else if (err)
		latency_fail("cannot read %s: %s", path, strerror(-err));
	else
		root = parse(path, text.data, text.bytes);
	free(text.data);
	return root;
}

static size_t count_runs(struct json_object *root)
{
	struct json_object *runs = member(root, "runs");

	return json_object_is_type(runs, json_type_array) ?
		       json_object_array_length(runs) :
		       1;
}

static struct json_object *run_at(struct json_object *root, size_t index)
{
	struct json_object *runs = member(root, "runs");

	return json_object_is_type(runs, json_type_array) ?
		       json_object_array_get_idx(runs, index) :
		       root;
}

static int check_result(const char *path, struct json_object *root)
{
	double version = number(root, "file_version");
	bool sound = version == REPORT_FILE_VERSION && count_runs(root);

	if (version > REPORT_FILE_VERSION)
		return latency_fail("%s has file version %g; this reads %d",
				    path, version, REPORT_FILE_VERSION);
	for (size_t i = 0; sound && i < count_runs(root); i++)
		sound = member(member(run_at(root, i), "device_ns"), "samples");
	return sound ? 0 :
		       latency_fail("%s is no result of tycho latency", path);
}

/* As JSON, so that no text of a file's can steer the terminal. */
static const char *shown(struct json_object *value)
{
	return json_object_to_json_string_ext(value,
					      JSON_C_TO_STRING_NOSLASHESCAPE);
}

static bool is_setting(const char *key)
{
	return strcmp(key, "mode") && strncmp(key, "switches_to_", 12) &&
	       strcmp(key, "chip") &&
	       !key[strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789_")];
}

/* Returns how many it has printed. */
static int print_difference(const char *key, struct json_object *a,
			    struct json_object *b)
{
	int count = 0;

	if (json_object_equal(a, b))
		return 0;
	if (!json_object_is_type(a, json_type_object) ||
	    !json_object_is_type(b, json_type_object)) {
		printf("  %s: %s -> %s\n", key, shown(a), shown(b));
		return 1;
	}
	json_object_object_foreach(a, name, value)
	{
		if (is_setting(name))
			count += print_difference(name, value, member(b, name));
	}
	return count;
}

/* A result that names no clock is from before there was a shared one. */
static bool shares_clock(struct json_object *run)
{
	return !strcmp(shown(member(run, "clock")), "\"shared\"");
}

static void print_settings(struct json_object *a, struct json_object *b)
{
	static const char *const keys[] = {
		"chip",	    "timing",	"load",	   "probe",
		"method",   "save",	"samples", "load_ok",
		"complete", "settings", "device",  "system",
	};
	int count = 0;

	printf("\nLoad %s, probe %s. What differs:\n", shown(member(a, "load")),
	       shown(member(a, "probe")));
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		count += print_difference(keys[i], member(a, keys[i]),
					  member(b, keys[i]));
	if (shares_clock(a) != shares_clock(b))
		printf("  clock: %s; only device times can be compared\n",
		       shares_clock(a) ? "\"shared\" -> \"free\"" :
					 "\"free\" -> \"shared\"");
	else if (!count)
		puts("  no setting");
}

static const char *judge(enum metric metric, struct json_object *run_a,
			 struct json_object *run_b)
{
	struct json_object *a = member(run_a, metrics[metric].key);
	struct json_object *b = member(run_b, metrics[metric].key);
	bool cpu = metric >= METRIC_HOST && metric_is_time(metric);
	double noise =
		1 + (cpu && !shares_clock(run_a) ? FREE_CPU_NOISE : NOISE);

	if (cpu && shares_clock(run_a) != shares_clock(run_b))
		return "other clock";
	if (isnan(number(a, "p50_low")) || isnan(number(b, "p50_low")))
		return "too few samples";
	if (number(b, "p50_low") > number(a, "p50_high") &&
	    number(b, "p50") > number(a, "p50") * noise)
		return "HIGHER";
	if (number(b, "p50_high") < number(a, "p50_low") &&
	    number(b, "p50") * noise < number(a, "p50"))
		return "LOWER";
	return "within noise";
}

static void print_figure(enum metric metric, double value)
{
	if (isnan(value))
		printf(" %9s", "-");
	else
		printf(" %9.2f", metric_shown(metric, value));
}

static void print_metric(enum metric metric, struct json_object *run_a,
			 struct json_object *run_b)
{
	struct json_object *a = member(run_a, metrics[metric].key);
	struct json_object *b = member(run_b, metrics[metric].key);
	double change = (number(b, "p50") / number(a, "p50") - 1) * 100;
	int indent = metrics[metric].is_phase ? 4 : 2;

	if (metric >= METRIC_START && !shares_clock(run_a) &&
	    !shares_clock(run_b))
		return;
	if (metrics[metric].heading)
		printf("\n%-30s%10s%10s%10s%10s%9s\n", metrics[metric].heading,
		       "A p99", "B p99", "A p50", "B p50", "change");
	if (isnan(number(a, "p50")) && isnan(number(b, "p50")))
		return;
	printf("%*s%-*s", indent, "", 30 - indent, metrics[metric].label);
	print_figure(metric, number(a, "p99"));
	print_figure(metric, number(b, "p99"));
	print_figure(metric, number(a, "p50"));
	print_figure(metric, number(b, "p50"));
	if (isfinite(change))
		printf(" %+7.1f%%", change);
	else
		printf(" %8s", "-");
	printf("  %s\n", judge(metric, run_a, run_b));
}

static int compare(char **paths, struct json_object *a, struct json_object *b)
{
	if (check_result(paths[0], a) || check_result(paths[1], b))
		return -1;
	if (count_runs(a) != count_runs(b))
		return latency_fail("%s has %zu runs, but %s has %zu", paths[0],
				    count_runs(a), paths[1], count_runs(b));
	printf("A: %s\nB: %s\n", paths[0], paths[1]);
	for (size_t i = 0; i < count_runs(a); i++) {
		print_settings(run_at(a, i), run_at(b, i));
		for (int metric = 0; metric < METRIC_COUNT; metric++)
			print_metric(metric, run_at(a, i), run_at(b, i));
	}
	return 0;
}

int latency_compare(int argc, char **argv)
{
	const struct command_line line = { usage, .max_operands = argc };
	struct json_object *a, *b;
	char **paths;
	bool done;

	program_invocation_short_name = "tycho latency compare";
	paths = options_parse(&line, argc, argv);
	if (argv + argc - paths != 2)
		usage_error("needs two result files");
	a = read_json(paths[0]);
	b = a ? read_json(paths[1]) : NULL;
	done = b && !compare(paths, a, b);
	json_object_put(a);
	json_object_put(b);
	return done ? EXIT_SUCCESS : EXIT_FAILURE;
}
