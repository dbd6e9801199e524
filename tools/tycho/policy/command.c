// SPDX-License-Identifier: MIT
/* tycho policy: shows, chooses, loads and unloads the driver's scheduling policy. */
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/builder.h"
#include "lib/datadir.h"
#include "lib/options.h"
#include "lib/outfile.h"
#include "lib/scheduling.h"
#include "tycho/commands.h"
#include "tycho/policy/attach.h"

#define MAX_FILE_BYTES (4 << 20)

static const char usage[] =
	"Usage: tycho policy [list | set NAME | load FILE | unload]\n"
	"       tycho policy build FILE.bpf.c FILE.o\n\n"
	"Prints the name of the scheduling policy, or changes it, even under load.\n\n"
	"  list      print the names of those that are built in or loaded\n"
	"  set       choose one that is built in\n"
	"  load      compile FILE.bpf.c, or take FILE.o, and run that in its place\n"
	"  unload    go back to the built-in one\n"
	"  build     only compile; this needs no guest\n";

static const char notes[] =
	"If a loaded policy has been ejected, the reason goes to standard error.\n"
	"There are examples in share/tycho/examples/policies.\n";

static int show(char **words)
{
	char name[POLICY_NAME_BYTES];

	if (!policy_name(name))
		return EXIT_FAILURE;
	policy_report_ejection();
	puts(name);
	return 0;
}

static bool is_built_in(const char *name, char **names)
{
	struct text list;

	if (file_read(DRIVER_PARAMETERS "policies", MAX_FILE_BYTES, &list))
		exit(failure("cannot read the driver's list of policies"));
	*names = text_of("\n%s", list.data);
	free(list.data);
	return strstr((*names)++, text_of("\n%s\n", name));
}

static int list(char **words)
{
	char name[POLICY_NAME_BYTES], *names;
	bool is_loaded;

	if (!policy_name(name))
		return EXIT_FAILURE;
	is_loaded = !is_built_in(name, &names);
	fputs(names, stdout);
	if (is_loaded)
		puts(name);
	return 0;
}

static int set(char **words)
{
	char name[POLICY_NAME_BYTES], *names;
	unsigned int count;
	FILE *parameter;

	if (!policy_name(name))
		return EXIT_FAILURE;
	if (!is_built_in(words[0], &names))
		return failure(
			"no built-in policy is called '%s'; see 'tycho policy list'",
			words[0]);
	parameter = fopen(DRIVER_PARAMETERS "policy", "we");
	if (parameter)
		fputs(words[0], parameter);
	if (!parameter || fclose(parameter))
		return failure("cannot set the policy: %s", strerror(errno));
	return policy_detach(&count);
}

static bool compile(const char *path, const char *source, struct text *object)
{
	const struct builder_job job = { "bpf", { path, source } };
	char *program = datadir_path(BUILDER_PROGRAM);
	struct text log = { 0 };
	bool built = program && builder_run(program, &job, object, &log);

	fputs(log.data ?: "", stderr);
	if (!built)
		failure("cannot compile %s", path);
	free(log.data);
	free(program);
	return built;
}

static int obtain_object(const char *path, struct text *object)
{
	int err = file_read(path, MAX_FILE_BYTES, object);
	struct text source = *object;
	bool built;

	if (err == -EFBIG)
		return failure("%s is larger than 4 MiB", path);
	if (err)
		return failure("cannot read %s: %s", path, strerror(-err));
	if (!strncmp(source.data, ELFMAG, SELFMAG))
		return 0;
	if (strlen(source.data) != source.bytes)
		return failure("%s is neither UTF-8 text nor a BPF object",
			       path);
	*object = (struct text){ 0 };
	built = compile(path, source.data, object);
	free(source.data);
	return built ? 0 : EXIT_FAILURE;
}

static int load(char **words)
{
	char name[POLICY_NAME_BYTES];
	struct text object = { 0 };
	int status = policy_name(name) ? 0 : EXIT_FAILURE;

	status = status ?: obtain_object(words[0], &object);
	status = status ?: policy_attach(words[0], &object);
	free(object.data);
	return status ?: policy_report_ejection();
}

static int unload(char **words)
{
	char name[POLICY_NAME_BYTES];
	unsigned int count;

	if (!policy_name(name) || policy_detach(&count))
		return EXIT_FAILURE;
	return count ? 0 : failure("no policy is loaded");
}

static int build(char **words)
{
	struct text object = { 0 };
	int status = obtain_object(words[0], &object);

	if (!status &&
	    outfile_report(words[1],
			   outfile_write(words[1], object.data, object.bytes)))
		status = EXIT_FAILURE;
	free(object.data);
	return status;
}

int command_policy(int argc, char **argv)
{
	static const struct {
		const char *name;
		int (*run)(char **words);
		int operands;
		const char *needs;
	} actions[] = {
		{ "list", list, 0, "nothing more" },
		{ "set", set, 1, "a name" },
		{ "load", load, 1, "a file" },
		{ "unload", unload, 0, "nothing more" },
		{ "build", build, 2, "a source and an output file" },
	};
	const struct command_line line = { usage, notes, NULL, 3 };
	char **words = options_parse(&line, argc, argv);

	if (!*words)
		return show(words);
	for (size_t i = 0; i < sizeof(actions) / sizeof(*actions); i++) {
		if (strcmp(*words, actions[i].name) != 0)
			continue;
		if (argv + argc - words != 1 + actions[i].operands)
			usage_error("%s takes %s", *words, actions[i].needs);
		return actions[i].run(words + 1);
	}
	usage_error("unknown action '%s'", *words);
}
