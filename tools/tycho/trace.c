// SPDX-License-Identifier: MIT
/* tycho trace: records what the guest and the device do while a program runs. */
#include <stdlib.h>

#include "lib/monitor/trace_client.h"
#include "lib/options.h"
#include "lib/outfile.h"
#include "tycho/commands.h"
#include "lib/process.h"

#define EXIT_NO_TRACE 125

static const char usage[] =
	"Usage: tycho trace [-o FILE] [--] COMMAND [ARGUMENT]...\n\n"
	"Runs COMMAND, and writes what processes, the driver, the firmware and each SM did\n"
	"meanwhile, for https://ui.perfetto.dev. Run it inside 'tycho vm'.\n";

static bool save(struct trace_client *trace, const char *path,
		 bool command_failed)
{
	if (!trace_client_fetch(trace, 0, UINT64_MAX))
		return false;
	/* A command that failed before it used the GPU keeps the old trace. */
	if (command_failed && !trace->has_work)
		return true;
	return !outfile_report(path,
			       outfile_print(path, trace_client_print, trace));
}

static int trace_command(const char *path, char **command)
{
	struct trace_client trace = { 0 };
	bool ran;
	int status;

	if (outfile_report(path, outfile_check(path)) ||
	    !trace_client_start(&trace))
		return EXIT_NO_TRACE;
	status = process_watch((const char *const *)command, NULL, &ran);
	if (ran && !save(&trace, path, status))
		status = EXIT_NO_TRACE;
	trace_client_end(&trace);
	return status;
}

int command_trace(int argc, char **argv)
{
	const char *path = "trace.json";
	const struct command_option options[] = {
		{ "-o, --output FILE", "where; default: trace.json",
		  .text = &path, .needs = "file" },
		{ NULL },
	};
	const struct command_line line = {
		usage,
		"The exit status is COMMAND's, or 125 if tracing fails.\n",
		options, .runs_command = true
	};
	char **command = options_parse(&line, argc, argv);

	if (!*command)
		usage_error("name a command to trace");
	return trace_command(path, command);
}
