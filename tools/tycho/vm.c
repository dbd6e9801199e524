// SPDX-License-Identifier: MIT
/* tycho vm: its options. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <err.h>
#include <inttypes.h>

#include "lib/datadir.h"
#include "lib/options.h"
#include "tycho/commands.h"
#include "vm/launcher.h"
#include "vm/prepare.h"

#define DEFAULT_GDB_PORT 1234
#define MAX_CPUS 64
/* What fits on the kernel's command line beside our own arguments. */
#define MAX_WORDS_BYTES 1024

static const char usage[] =
	"Usage: tycho vm [OPTION]... [-- COMMAND [ARGUMENT]...]\n"
	"Boot a guest with the GPU and its driver, and run COMMAND or a shell in it.\n"
	"The guest sees the host's files read-only, and the current directory\n"
	"read-write, at the same paths. What it writes to /tmp stays in its memory.\n";

static const char notes[] =
	"--set and the -arg options may be repeated. The exit status is COMMAND's,\n"
	"or 125 if the guest's kernel, the driver, QEMU or the emulator fails.\n";

struct settings {
	struct machine_options machine;
	const char *trace_path;
	const char *kernel;
	const char *clock;
	bool no_module;
	const char *module_arguments;
};

static const char *joined(const char *option, const struct words *words)
{
	const char *text = "";

	for (size_t i = 0; i < words->count; i++) {
		text = text_of("%s%s ", text, words->at[i]);
		if (strlen(text) >= MAX_WORDS_BYTES)
			usage_error("%s takes at most %d bytes in all", option,
				    MAX_WORDS_BYTES - 2);
	}
	return text;
}

static void choose_clock(struct settings *settings)
{
	bool is_vfio_user = settings->machine.gpu.carrier == CARRIER_VFIO_USER;

	if (!settings->clock && is_vfio_user)
		warnx("vfio-user runs with '--clock free': the guest's times are not the GPU's");
	if (!settings->clock)
		settings->clock = is_vfio_user ? "free" : "shared";
	settings->machine.shares_clock = !strcmp(settings->clock, "shared");
	if (settings->machine.shares_clock && is_vfio_user)
		usage_error("--clock shared needs --carrier ivshmem");
}

/* Returns the guest's command. */
static char **read_options(struct settings *settings, int argc, char **argv)
{
	struct machine_options *machine = &settings->machine;
	struct words for_module = { 0 }, for_kernel = { 0 };
	bool debugs = false;
	const struct command_option options[] = {
		GPU_OPTIONS(&machine->gpu),
		{ "--clock shared|free",
		  "keep guest and GPU on one clock (default), or run faster",
		  .text = &settings->clock, .choices = "shared or free" },
		{ "--iommu", "put the GPU behind an IOMMU; needs vfio-user",
		  &machine->iommu },
		{ "--kernel DIR", "boot the Linux that is built there",
		  .text = &settings->kernel },
		{ "--gdb[=PORT]",
		  "wait for a debugger on localhost (default 1234)", &debugs,
		  .number = &machine->gdb_port, 1, UINT16_MAX },
		{ "--cpus N", "the guest's processors (default 1)",
		  .number = &machine->cpus, 1, MAX_CPUS },
		{ "--module-arg NAME=VALUE", "a parameter of tycho.ko",
		  .list = &for_module },
		{ "--no-module", "do not load tycho.ko", &settings->no_module },
		{ "--kernel-arg WORD", "add to the kernel's command line",
		  .list = &for_kernel },
		{ "--qemu-arg WORD", "add to QEMU's command line",
		  .list = &machine->qemu_arguments },
		{ "--trace FILE",
		  "write what the guest and the GPU did, for Perfetto",
		  .text = &settings->trace_path, .needs = "file" },
		{ "-v, --verbose", "show the console on standard error",
		  &machine->verbose },
		{ NULL },
	};
	const struct command_line line = { usage, notes, options,
					   .runs_command = true };
	char **command = options_parse(&line, argc, argv);

	settings->module_arguments = joined("--module-arg", &for_module);
	machine->kernel_arguments = joined("--kernel-arg", &for_kernel);
	if (debugs && !machine->gdb_port)
		machine->gdb_port = DEFAULT_GDB_PORT;
	gpu_options_finish(&machine->gpu);
	if (machine->iommu && machine->gpu.carrier != CARRIER_VFIO_USER)
		usage_error("--iommu needs --carrier vfio-user");
	choose_clock(settings);
	return command;
}

/* Or one of our sockets would take the number of a closed stream. */
static void occupy_standard_streams(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDONLY);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

/* What prepare_qemu() is to look for, or NULL if any QEMU will do. */
static const char *qemu_need(const struct machine_options *machine)
{
	if (machine->shares_clock)
		return "lockstep";
	if (machine->gpu.carrier == CARRIER_VFIO_USER)
		return "vfio-user";
	return machine->cpus > 1 ? "smp" : NULL;
}

static bool prepare(struct machine_options *machine, const char *kernel)
{
	if (kernel)
		machine->guest_directory = prepare_guest(kernel);
	if (kernel && !machine->guest_directory)
		return false;
	if (qemu_need(machine)) {
		machine->qemu = prepare_qemu(qemu_need(machine));
		if (!machine->qemu)
			return false;
	}
	if (machine->qemu && !*machine->qemu) {
		free(machine->qemu);
		machine->qemu = NULL;
		machine->cpus_share_thread = true;
	}
	if (machine->gdb_port)
		warnx("waiting for gdb -ex 'target remote 127.0.0.1:%" PRIu64
		      "'",
		      machine->gdb_port);
	return true;
}

static char *find_installed(const char *name)
{
	char *path = datadir_path("%s", name);
	char *resolved = path ? realpath(path, NULL) : NULL;

	if (!resolved)
		return path;
	free(path);
	return resolved;
}

/* The loaders would otherwise offer the host's drivers. Returns false if out of memory. */
static bool choose_drivers(void)
{
	char *opencl = find_installed("../../lib/libtycho-opencl.so.0");
	char *vulkan = find_installed("../vulkan/icd.d/tycho.json");
	bool is_set = opencl && vulkan &&
		      !setenv("OCL_ICD_VENDORS", opencl, 1) &&
		      !setenv("VK_ICD_FILENAMES", vulkan, 1) &&
		      !unsetenv("VK_DRIVER_FILES") &&
		      !setenv("MESA_LOADER_DRIVER_OVERRIDE", "zink", 1);

	free(opencl);
	free(vulkan);
	return is_set;
}

static int run(const struct settings *settings, char **command)
{
	char *shell[2] = { getenv("SHELL") };
	char *program = realpath("/proc/self/exe", NULL);
	char *firmware = find_installed("firmware");
	char *libraries = find_installed("cuda/lib64");
	char *vkcube = find_installed("vm/vkcube");
	char *guest = settings->machine.guest_directory;
	char *modules = guest ? realpath(text_of("%s/modules", guest), NULL) :
				find_installed("vm/modules");
	char *directory = getcwd(NULL, 0);
	struct request request = {
		.settings.load_driver = !settings->no_module,
		.settings.traces = settings->trace_path,
		.settings.shares_clock = settings->machine.shares_clock,
		.settings.umask = umask(0),
		.directory = directory,
		.program = program,
		.firmware = firmware,
		.libraries = libraries,
		.vkcube = vkcube,
		.modules = modules,
		.driver_parameters = settings->module_arguments,
		.arguments = *command ? command : shell,
	};
	int status = EXIT_MACHINE;

	if (!shell[0] || !*shell[0])
		shell[0] = "/bin/sh";
	if (program && firmware && libraries && vkcube && modules &&
	    directory && choose_drivers()) {
		/* For scripts and result files; the device knows neither of these. */
		setenv("TYCHO_CLOCK", settings->clock, 1);
		setenv("TYCHO_TIMING", settings->machine.gpu.timing, 1);
		request.environment = environ;
		status = launcher_run(&settings->machine, &request, !*command);
	} else {
		warn("cannot find %s", !directory ? "the current directory" :
				       modules	  ? "this program" :
						    "the guest's modules/");
	}
	free(directory);
	free(modules);
	free(vkcube);
	free(libraries);
	free(firmware);
	free(program);
	return status;
}

/* For result files: the options as a shell would need them. */
static void record_options(char *const *words, int count)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyz0123456789_-=./,:";
	char *text = NULL;
	size_t bytes;
	FILE *out = open_memstream(&text, &bytes);

	if (!out)
		return;
	for (int i = 0; i < count && strcmp(words[i], "--"); i++) {
		const char *quote =
			*words[i] && !words[i][strspn(words[i], plain)] ? "" :
									  "'";

		fprintf(out, "%s%s", i ? " " : "", quote);
		for (const char *c = words[i]; *c; c++)
			fprintf(out, *c == '\'' ? "'\\%c'" : "%c", *c);
		fputs(quote, out);
	}
	if (!fclose(out))
		setenv("TYCHO_VM_OPTIONS", text, 1);
	free(text);
}

int command_vm(int argc, char **argv)
{
	struct settings settings = { .machine.cpus = 1 };
	struct machine_options *machine = &settings.machine;
	char **command = read_options(&settings, argc, argv);
	struct screen screen = { 0 };
	int status = EXIT_MACHINE;

	occupy_standard_streams();
	record_options(argv + 1, command - argv - 1);
	if (settings.trace_path)
		machine->trace = trace_create(settings.trace_path);
	if ((machine->trace || !settings.trace_path) &&
	    gpu_options_open_screen(&machine->gpu, &screen) &&
	    prepare(machine, settings.kernel))
		status = run(&settings, command);
	screen_close(&screen);
	trace_destroy(machine->trace);
	free(machine->guest_directory);
	free(machine->qemu);
	return status;
}
