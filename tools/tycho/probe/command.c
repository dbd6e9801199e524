// SPDX-License-Identifier: MIT
/* tycho probe: checks a device against the specification, with no driver. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "lib/datadir.h"
#include "lib/file.h"
#include "lib/options.h"
#include "tycho/commands.h"
#include "tycho/probe/checks.h"

#define DEFAULT_TIMEOUT_MS 10000
#define MAX_TIMEOUT_MS 3600000

static const char usage[] =
	"Usage: tycho probe [OPTION]...\n"
	"Check a GPU that no driver holds against the hardware specification.\n"
	"It needs root, and prints TAP.\n";

enum {
	/* The later checks cannot do without it. */
	ESSENTIAL = 1,
	FUNCTION_ONLY = 2,
};

/* In the order of a bring-up. A section is a page of hardware/, and a heading. */
static const struct check {
	const char *name;
	bool (*run)(struct bench *bench);
	const char *section;
	unsigned int flags;
} checks[] = {
	{ "identity", check_identity, "control: Starting", ESSENTIAL },
	{ "limits", check_limits, "control: Reference", ESSENTIAL },
	{ "doorbell", check_doorbell, "control: Starting", ESSENTIAL },
	{ "firmware", check_firmware, "control: Starting", ESSENTIAL },
	{ "mailbox", check_mailbox, "control: Control memory", ESSENTIAL },
	{ "dma", check_dma, "control: Running a queue", ESSENTIAL },
	{ "interrupt", check_interrupt, "control: Control memory" },
	{ "large-page", check_large_page, "mmu: Page tables" },
	{ "mmu-faults", check_mmu_faults, "mmu: Page tables" },
	{ "device-memory", check_device_memory, "memory: Device memory" },
	{ "paging-engine", check_paging_engine, "memory: The paging engine" },
	{ "copy-engines", check_copy_engines, "memory: Copy engines" },
	{ "wait", check_wait, "packets: Waits" },
	{ "page-fault", check_page_fault, "memory: Page faults" },
	{ "kernel", check_kernel, "execution: Running a grid", ESSENTIAL },
	{ "invalidation", check_invalidation, "mmu: The TLBs" },
	{ "save-restore", check_save_restore, "context: The context image" },
	{ "reset", check_reset, "control: Starting" },
	{ "vblank", check_vblank, "display: Vertical blanks" },
	{ "scan-out", check_scanout, "display: Planes" },
	{ "bus-master", check_bus_master, "pci: Bus mastering", FUNCTION_ONLY },
	{ "function-reset", check_function_reset, "pci: Reset and power",
	  FUNCTION_ONLY },
	{ "clear", check_clear, "graphics: Clears" },
	{ "draw", check_draw, "graphics: Rasteriser", ESSENTIAL },
	{ "depth-stencil", check_depth_stencil, "graphics: Output" },
	{ "multisample", check_multisample, "graphics: Samples" },
	{ "draw-restore", check_draw_restore, "context: A draw" },
	{ NULL },
};

static int read_firmware(struct bench *bench, const char *path)
{
	const struct tycho_firmware_header *header = (void *)bench->firmware;
	struct text image;
	int err = file_read(path, sizeof(bench->firmware), &image);

	bench->firmware_bytes = MIN(image.bytes, sizeof(bench->firmware));
	if (image.bytes)
		memcpy(bench->firmware, image.data, bench->firmware_bytes);
	free(image.data);
	if (err && err != -EFBIG)
		return failure("%s: %s", path, strerror(-err));
	if (header->magic != TYCHO_FIRMWARE_MAGIC ||
	    header->interface_version != TYCHO_INTERFACE_VERSION)
		return failure(
			"%s: not Tycho firmware of this interface version",
			path);
	if (err || header->image_bytes != image.bytes)
		return failure(
			"%s: its size is not what its header says, or too large",
			path);
	return 0;
}

static bool is_interrupted(void)
{
	sigset_t pending;

	return !sigpending(&pending) && (sigismember(&pending, SIGINT) ||
					 sigismember(&pending, SIGTERM));
}

static bool run_checks(struct bench *bench)
{
	const char *blocker = NULL;
	bool all_passed = true;
	int number = 0;

	printf("# %s, %s\n", bench->card.name,
	       bench->card.is_function ? "a PCI function of its own" :
					 "on ivshmem");
	for (const struct check *check = checks;
	     check->name && !is_interrupted(); check++) {
		bool unfit = check->flags & FUNCTION_ONLY &&
			     !bench->card.is_function;
		bool passed = blocker || unfit || check->run(bench);

		printf("%s %d - %s (hardware/%s)", passed ? "ok" : "not ok",
		       ++number, check->name, check->section);
		if (blocker)
			printf(" # SKIP it needs %s", blocker);
		else if (unfit)
			printf(" # SKIP ivshmem has no such thing");
		else if (!passed)
			printf("\n# %s", bench->failure);
		putchar('\n');
		fflush(stdout);
		if (!passed && check->flags & ESSENTIAL)
			blocker = check->name;
		all_passed &= passed;
	}
	printf("1..%zu\n", sizeof(checks) / sizeof(*checks) - 1);
	return all_passed;
}

/* Signals wait, for the device must be stopped before its memory is freed. */
static int probe(struct bench *bench, const char *address)
{
	sigset_t all, before;
	bool passed;

	if (!card_open(&bench->card, address))
		return EXIT_FAILURE;
	bench->control = bench->card.control;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	passed = run_checks(bench);
	if (bench->space.pool.memory)
		bench_reset(bench, false);
	card_close(&bench->card);
	if (bench->space.pool.memory)
		space_destroy(&bench->space);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int list_checks(void)
{
	for (const struct check *check = checks; check->name; check++)
		printf("%-16shardware/%s\n", check->name, check->section);
	return EXIT_SUCCESS;
}

int command_probe(int argc, char **argv)
{
	static struct bench bench;
	const char *address = NULL, *firmware = NULL;
	uint64_t timeout_ms = DEFAULT_TIMEOUT_MS;
	bool lists = false;
	const struct command_option options[] = {
		{ "--device ADDRESS",
		  "its PCI address (default: the first that is free)",
		  .text = &address },
		{ "--firmware FILE",
		  "the image to load (default: the installed one)",
		  .text = &firmware },
		{ "--timeout MS",
		  "CPU time to wait for each answer (default 10000)",
		  .number = &timeout_ms, 1, MAX_TIMEOUT_MS },
		{ "--list",
		  "list the checks and their sections, with no device",
		  &lists },
		{ NULL },
	};
	char *installed;
	int status;

	options_parse(&(struct command_line){ usage, .options = options }, argc,
		      argv);
	if (lists)
		return list_checks();
	bench.timeout_ms = timeout_ms;
	installed = datadir_path("firmware/" TYCHO_FIRMWARE_NAME);
	if (!firmware)
		firmware = installed ?: TYCHO_FIRMWARE_NAME;
	status = read_firmware(&bench, firmware);
	free(installed);
	return status ?: probe(&bench, address);
}
