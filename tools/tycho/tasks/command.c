// SPDX-License-Identifier: MIT
/* tycho tasks: periodic tasks through the real driver. */
#include <stdlib.h>
#include <string.h>

#include "lib/monitor/trace_client.h"
#include "lib/options.h"
#include "lib/results.h"
#include "tycho/commands.h"
#include "tycho/tasks/random.h"
#include "tycho/tasks/report.h"

#define MAX_UTILIZATIONS 100

static const char usage[] =
	"Usage: tycho tasks FILE.ini [OPTION]...\n"
	"       tycho tasks --random N [OPTION]...\n"
	"       tycho tasks merge RESULT.json... [OPTION]...\n\n"
	"Runs periodic tasks, each in a process of its own, and gives their responses and\n"
	"misses beside the bounds from analysis. 'merge' joins the results of several runs.\n";

static const char notes[] =
	"The file has a [run] section with duration_ms, and one for each task:\n"
	"  period_us               the time between its releases\n"
	"  gpu_us                  a job's length alone; or else\n"
	"  kernel                  the words of 'tycho run' for a kernel of your own\n"
	"and any of deadline_us, offset_us, cpu_us, copy_in_kib, copy_out_kib, mode, block_us,\n"
	"priority, weight, budget_us, sms, method and bound_us. A time may have its unit.\n\n"
	"Misses do not change the exit status.\n";

enum {
	JSON,
	CSV,
	SVG,
	TRACE,
	OUTPUTS
};

struct request {
	const char *paths[OUTPUTS], *label, *analysis;
	struct words overrides;
	uint64_t sets;
	struct recipe recipe;
	uint64_t percents[MAX_UTILIZATIONS];
	size_t percent_count;
};

static void print_table(const struct request *request, result_printer *print,
			const void *subject)
{
	if (!results_take_stdout(request->paths, OUTPUTS))
		print(stdout, subject);
}

static bool complete(const struct request *request, struct task_set *set)
{
	static const char *const orders[] = { [BY_PRIORITY] = "priority",
					      [BY_PERIOD] = "period",
					      [BY_DEADLINE] = "deadline",
					      [BY_NOTHING] = "none" };

	for (int i = BY_PRIORITY; request->analysis && i <= BY_NOTHING; i++)
		if (!strcmp(request->analysis, orders[i]))
			set->order = i;
	for (size_t i = 0; i < request->overrides.count; i++)
		if (!set_override(set, request->overrides.at[i]))
			return false;
	return set_complete(set);
}

static struct json_object *describe(const struct request *request,
				    const struct outcome *outcome)
{
	struct json_object *run = outcome_json(outcome), *overrides;
	struct gpu_device *device = NULL;

	json_add_text(run, "label", request->label ?: outcome->policy);
	json_add_text(run, "chip",
		      gpu_device_open(NULL, &device) ?
			      NULL :
			      gpu_device_limits(device)->name);
	gpu_device_close(device);
	overrides = json_add_array(run, "overrides");
	for (size_t i = 0; i < request->overrides.count; i++)
		json_object_array_add(
			overrides,
			json_object_new_string(request->overrides.at[i]));
	return run;
}

static bool report_run(const struct request *request,
		       const struct outcome *outcome,
		       struct trace_client *trace)
{
	struct json_object *run = describe(request, outcome);
	const char *const *paths = request->paths;
	bool written = result_write(paths[JSON], result_print_json, run);

	written &= result_write(paths[CSV], outcome_print_csv, outcome);
	written &= result_write(paths[SVG], gantt_print, outcome);
	if (paths[TRACE])
		written &=
			trace_client_fetch(trace, 0, UINT64_MAX) &&
			result_write(paths[TRACE], trace_client_print, trace);
	print_table(request, run_print_table, run);
	json_object_put(run);
	return written;
}

static bool run_file(const struct request *request, const char *path)
{
	static struct task_set set;
	struct outcome outcome = { 0 };
	struct trace_client trace = { outcome_print_trace, &outcome };
	bool ran = set_read(&set, path) && complete(request, &set) &&
		   (!request->paths[TRACE] || trace_client_start(&trace)) &&
		   outcome_measure(&outcome, &set) &&
		   report_run(request, &outcome, &trace);

	trace_client_end(&trace);
	outcome_free(&outcome);
	return ran;
}

static bool add_random_run(const struct request *request,
			   const struct recipe *recipe,
			   struct json_object *runs)
{
	static struct task_set set;
	struct outcome outcome = { 0 };
	bool ran;

	set_draw(&set, recipe);
	ran = complete(request, &set) && outcome_measure(&outcome, &set);
	if (ran) {
		struct json_object *run = describe(request, &outcome);
		struct json_object *random = json_add_object(run, "random");

		json_add_count(random, "seed", recipe->seed);
		json_add_count(random, "utilization_percent", recipe->percent);
		json_add_count(random, "number", recipe->number);
		json_add_count(random, "tasks", recipe->tasks);
		json_add_count(random, "shortest_ms", recipe->shortest_ms);
		json_add_count(random, "longest_ms", recipe->longest_ms);
		json_object_array_add(runs, run);
	}
	outcome_free(&outcome);
	return ran;
}

static bool add_random_runs(const struct request *request,
			    struct json_object *runs)
{
	struct recipe recipe = request->recipe;

	for (size_t i = 0; i < request->percent_count; i++) {
		recipe.percent = request->percents[i];
		for (recipe.number = 0; recipe.number < request->sets;
		     recipe.number++)
			if (!add_random_run(request, &recipe, runs))
				return false;
	}
	return true;
}

/* Of random sets, or else of the files. */
static bool report_several(const struct request *request, char **paths)
{
	struct json_object *root = json_object_new_object(), *runs;
	struct json_object *seen = json_object_new_object();
	bool valid;

	json_add_count(root, "file_version", TASKS_FILE_VERSION);
	runs = json_add_array(root, "runs");
	valid = !request->sets || add_random_runs(request, runs);
	for (; valid && *paths; paths++)
		valid = runs_read(runs, seen, *paths);
	json_object_put(seen);
	if (valid) {
		valid &= result_write(request->paths[JSON], result_print_json,
				      root);
		valid &=
			result_write(request->paths[CSV], runs_print_csv, runs);
		valid &= result_write(request->paths[SVG], figure_print, runs);
		print_table(request, runs_print_table, runs);
	}
	json_object_put(root);
	return valid;
}

static size_t parse_list(const char *option, const char *text, uint64_t most,
			 uint64_t *values, size_t room)
{
	char *rest = text_of("%s", text);
	size_t count = 0;

	while (rest) {
		if (count == room)
			usage_error("%s takes up to %zu numbers", option, room);
		values[count++] =
			option_number(option, strsep(&rest, ","), 1, most);
	}
	return count;
}

static void parse_recipe(struct request *request, const char *utilizations,
			 const char *periods)
{
	struct recipe *recipe = &request->recipe;
	uint64_t range[2] = { 0 };

	if (!request->sets &&
	    (utilizations || periods || recipe->tasks || recipe->seed))
		usage_error(
			"--utilization, --tasks, --periods-ms and --seed need --random");
	request->percent_count = parse_list(
		"--utilization", utilizations ?: "50,60,70,80,90,100", 400,
		request->percents, MAX_UTILIZATIONS);
	parse_list("--periods-ms", periods ?: "2,20", 1000, range, 2);
	if (range[0] > range[1])
		usage_error("--periods-ms takes the shortest and the longest");
	recipe->shortest_ms = range[0];
	recipe->longest_ms = range[1];
	recipe->tasks = recipe->tasks ?: 4;
	recipe->seed = recipe->seed ?: 1;
}

int command_tasks(int argc, char **argv)
{
	const char *utilizations = NULL, *periods = NULL;
	struct request request = { 0 };
	const struct command_option options[] = {
		{ "The run:" },
		{ "--set [NAME.]KEY=VALUE",
		  "overrides a key of one task, or of all",
		  .list = &request.overrides },
		{ "--label TEXT", "its name when merged; default: the policy's",
		  .text = &request.label, .needs = "text" },
		{ "--analysis ORDER",
		  "priority, period, deadline or none; default: by the policy's name",
		  .text = &request.analysis,
		  .choices = "priority, period, deadline or none" },
		{ "Random sets, with rate-monotonic priorities:" },
		{ "--random N", "how many for each utilisation",
		  .number = &request.sets, 1, 10000 },
		{ "--utilization A,B,...",
		  "in percent; default: 50,60,70,80,90,100",
		  .text = &utilizations },
		{ "--tasks N", "in each; default: 4",
		  .number = &request.recipe.tasks, 1, MAX_TASKS },
		{ "--periods-ms MIN,MAX", "default: 2,20", .text = &periods },
		{ "--seed N", "default: 1", .number = &request.recipe.seed, 1,
		  UINT32_MAX },
		{ "The results; '-' as a file prints that instead of the table:" },
		{ "--json=FILE", "the summary", .text = &request.paths[JSON],
		  .needs = "file" },
		{ "--csv=FILE", "every job, or for several runs every task",
		  .text = &request.paths[CSV], .needs = "file" },
		{ "--svg=FILE",
		  "a Gantt chart, or a comparison of several runs",
		  .text = &request.paths[SVG], .needs = "file" },
		{ "--trace=FILE",
		  "what the driver and each SM did, for Perfetto",
		  .text = &request.paths[TRACE], .needs = "file" },
		{ NULL },
	};
	const struct command_line line = { usage, notes, options, argc };
	char **words = options_parse(&line, argc, argv);
	bool merges = *words && !strcmp(*words, "merge");

	parse_recipe(&request, utilizations, periods);
	if (request.sets ? !!*words : !*words || merges == !words[1])
		usage_error(
			"give one task file, --random, or 'merge' and some results");
	if ((merges || request.sets) && request.paths[TRACE])
		usage_error("--trace is for a task file");
	if (merges &&
	    (request.label || request.analysis || request.overrides.count))
		usage_error(
			"--set, --label and --analysis are not for 'merge'");
	if (!results_check(request.paths, OUTPUTS))
		return EXIT_FAILURE;
	if (merges || request.sets)
		return !report_several(&request, words + merges);
	return !run_file(&request, *words);
}
