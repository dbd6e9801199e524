// SPDX-License-Identifier: MIT
/* The tycho command: finds the subcommand and runs it. */
#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lib/options.h"
#include "tycho/commands.h"

struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
};

#define ROW(name, summary) { #name, command_##name, summary },
static const struct command commands[] = { COMMANDS(ROW){ NULL } };

static void print_help(FILE *out)
{
	fputs("Usage: tycho COMMAND [ARGUMENT]...\n"
	      "       tycho --help | --version\n\n"
	      "Commands:\n",
	      out);
	for (const struct command *c = commands; c->name; c++)
		fprintf(out, "  %-12s%s\n", c->name, c->summary);
	fputs("\n'tycho COMMAND --help' describes a command.\n", out);
}

/* Results that were lost, to a full disk say, are no success. */
static void check_output(int status, void *unused)
{
	errno = 0;
	if (fflush(stdout) || ferror(stdout)) {
		warnx("cannot write to standard output%s%s", errno ? ": " : "",
		      errno ? strerror(errno) : "");
		_exit(status ?: EXIT_FAILURE);
	}
}

int main(int argc, char **argv)
{
	program_invocation_short_name = "tycho";
	on_exit(check_output, NULL);
	if (argc < 2) {
		print_help(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h")) {
		print_help(stdout);
		return EXIT_SUCCESS;
	}
	if (!strcmp(argv[1], "--version")) {
		puts("tycho " TYCHO_VERSION);
		return EXIT_SUCCESS;
	}
	for (const struct command *c = commands; c->name; c++) {
		if (strcmp(argv[1], c->name))
			continue;
		program_invocation_short_name = text_of("tycho %s", c->name);
		return c->run(argc - 1, argv + 1);
	}
	usage_error("unknown %s '%s'", argv[1][0] == '-' ? "option" : "command",
		    argv[1]);
}
