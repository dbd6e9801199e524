// SPDX-License-Identifier: MIT
/* tycho frames: what the display shows while an unmodified renderer runs. */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/options.h"
#include "lib/process.h"
#include "lib/scheduling.h"
#include "lib/trace/ftrace.h"
#include "tycho/commands.h"
#include "tycho/frames/report.h"

#define EXIT_NO_RESULT 125
#define DEFAULT_WARM_UP 10

static const char usage[] =
	"Usage: tycho frames [OPTION]... [--] COMMAND [ARGUMENT]...\n"
	"       tycho frames merge RESULT.json... [OPTION]...\n\n"
	"Runs COMMAND, and reports the frames that the display showed meanwhile, the refreshes\n"
	"that had no new one, and the frames' times. Run it as root, inside 'tycho vm'.\n"
	"'merge' compares the results of several runs.\n";

static const char notes[] =
	"Ctrl-C ends COMMAND, and still gives the results. Misses do not change the exit\n"
	"status, which is COMMAND's, or 125 if there is no result.\n\n"
	"Example:\n"
	"  tycho frames -- tycho chrt --priority high -- vkcube --c 70\n";

enum {
	JSON,
	CSV,
	SVG,
	OUTPUTS
};

struct request {
	const char *paths[OUTPUTS], *label;
	uint64_t warm_up;
	struct words panels;
};

static bool publish(const struct request *request,
		    const struct frames_report *report,
		    struct json_object *json)
{
	const char *const *paths = request->paths;
	bool written = result_write(paths[JSON], result_print_json, json);

	written &= result_write(paths[CSV], frames_print_csv, report);
	written &= result_write(paths[SVG], frames_print_svg, report);
	if (!results_take_stdout(paths, OUTPUTS))
		frames_print_table(stdout, report);
	return written;
}

static bool report_flips(const struct request *request,
			 const struct flips *flips)
{
	struct frames_report report = { json_object_new_array() };
	struct json_object *run =
		frames_describe(flips, request->label, request->warm_up);
	bool written;

	json_object_array_add(report.runs, run);
	written = publish(request, &report, run);
	json_object_put(report.runs);
	return written;
}

static bool report_log(const struct request *request, const struct text *text)
{
	struct flips flips = { 0 };
	struct trace_log log;
	bool reported = false;

	if (!log_parse(&log, text->data, text->bytes) ||
	    !flips_find(&flips, &log, request->warm_up))
		warnx("out of memory");
	else if (log.dropped)
		warnx("ftrace had no room for %" PRIu64
		      " jobs' and flips' events; measure a shorter run",
		      log.dropped);
	else if (!flips.skipped)
		warnx("the display showed no frame");
	else if (!flips.count)
		warnx("the warm-up took all %zu frames; show more, or lower --warm-up",
		      flips.skipped);
	else
		reported = report_flips(request, &flips);
	free(flips.list);
	log_release(&log);
	return reported;
}

static bool start_recording(struct ftrace_recording *recording)
{
	char policy[POLICY_NAME_BYTES];
	int error;

	/* That says so if there is no driver. */
	if (!policy_name(policy))
		return false;
	error = ftrace_record(recording, flips_events);
	if (error == -EBUSY)
		warnx("another 'tycho frames' is running");
	else if (error)
		warnx("cannot use ftrace, which needs root: %s",
		      strerror(-error));
	return !error;
}

static int measure(const struct request *request, char **command)
{
	static const int aside[] = { STDIN_FILENO, STDERR_FILENO,
				     STDERR_FILENO };
	struct ftrace_recording recording = { FTRACE_INSTANCES "tycho-frames" };
	bool takes_stdout = results_take_stdout(request->paths, OUTPUTS), ran;
	struct text text;
	int status, error;

	if (!results_check(request->paths, OUTPUTS) ||
	    !start_recording(&recording))
		return EXIT_NO_RESULT;
	status = process_watch((const char *const *)command,
			       takes_stdout ? aside : NULL, &ran);
	error = ftrace_finish(&recording, &text);
	if (error)
		warnx("cannot read ftrace's log: %s", strerror(-error));
	if (error || (ran && !report_log(request, &text)))
		status = status ?: EXIT_NO_RESULT;
	free(text.data);
	return status;
}

static void parse_panel(struct frames_panel *panel, const char *text,
			size_t runs)
{
	const char *equals = strrchr(text, '='), *at = equals;

	for (size_t i = 0; i < runs; i++) {
		char *end = NULL;
		double value = at ? strtod(at + 1, &end) : NAN;

		if (!end || end == at + 1 || !isfinite(value) || value < 0 ||
		    *end != (i + 1 < runs ? ',' : '\0'))
			usage_error(
				"--panel takes a title, '=' and a number from 0 for each of the %zu runs, not '%s'",
				runs, text);
		panel->values[i] = value;
		at = end;
	}
	panel->title = text_of("%.*s", (int)(equals - text), text);
}

static bool merge(const struct request *request, char **paths)
{
	struct json_object *root = json_object_new_object();
	struct frames_report report = { 0 };
	bool valid = results_check(request->paths, OUTPUTS);

	json_add_count(root, "file_version", FRAMES_FILE_VERSION);
	report.runs = json_add_array(root, "runs");
	for (; valid && *paths; paths++)
		valid = frames_read(report.runs, *paths);
	for (size_t i = 0; valid && i < request->panels.count; i++)
		parse_panel(&report.panels[report.panel_count++],
			    request->panels.at[i],
			    json_object_array_length(report.runs));
	valid = valid && publish(request, &report, root);
	json_object_put(root);
	return valid;
}

int command_frames(int argc, char **argv)
{
	bool merges = argc > 1 && !strcmp(argv[1], "merge");
	struct request request = { 0 };
	const struct command_option options[] = {
		{ "The run:" },
		{ "--warm-up N",
		  "frames to leave out, from each mode set on; default: 10",
		  .number = &request.warm_up, 1, UINT32_MAX },
		{ "--label TEXT", "its name; default: COMMAND",
		  .text = &request.label, .needs = "text" },
		{ "The results; '-' as a file prints that instead of the table:" },
		{ "--json=FILE", "the summary, and every frame",
		  .text = &request.paths[JSON], .needs = "file" },
		{ "--csv=FILE", "every frame", .text = &request.paths[CSV],
		  .needs = "file" },
		{ "--svg=FILE", "a plot of them", .text = &request.paths[SVG],
		  .needs = "file" },
		{ "--panel TITLE=A,B,...",
		  "for 'merge': plots a figure of your own for each run",
		  .list = &request.panels },
		{ NULL },
	};
	const struct command_line line = { usage, notes, options,
					   merges ? argc : 0, !merges };
	char **words = options_parse(&line, argc, argv);

	if (!words[merges])
		usage_error(
			"give a command to run, or 'merge' and some results");
	if (merges && (request.label || request.warm_up))
		usage_error("--label and --warm-up are not for 'merge'");
	if (request.panels.count > (merges ? FRAMES_MAX_PANELS : 0))
		usage_error("--panel is for 'merge', up to %d times",
			    FRAMES_MAX_PANELS);
	if (merges)
		return !merge(&request, words + 1);
	request.label = request.label ?: *words;
	request.warm_up = request.warm_up ?: DEFAULT_WARM_UP;
	return measure(&request, words);
}
