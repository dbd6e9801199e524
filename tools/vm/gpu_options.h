/* SPDX-License-Identifier: MIT */
/* The options that choose a GPU, for both `tycho vm` and `tycho emulator`. */
#ifndef GPU_OPTIONS_H
#define GPU_OPTIONS_H

#include "emulator/pci/carrier.h"
#include "lib/options.h"
#include "vm/screen.h"

/* Starts as zeros. */
struct gpu_options {
	const char *chip_name, *timing, *carrier_name;
	struct words overrides;
	/* 0 leaves one core to the guest. */
	uint64_t threads;
	uint64_t memory_mib;
	const char *monitor_size, *display_port;
	bool shows_display;

	/* Set by gpu_options_finish(). */
	struct chip chip;
	enum carrier_kind carrier;
	uint16_t port;
	struct screen_config screen;
};

/* Rows for a table of options. */
/* clang-format off */
#define GPU_OPTIONS(gpu) \
	{ "--chip NAME|FILE", "the GPU to emulate (default " CHIP_DEFAULT ")", \
	  .text = &(gpu)->chip_name }, \
	{ "--set KEY=VALUE", "override a key of the chip file", \
	  .list = &(gpu)->overrides }, \
	{ "--timing fast|cycle", "the timing model (default fast)", \
	  .text = &(gpu)->timing, .choices = "fast or cycle" }, \
	{ "--threads N", "emulator threads (default: all cores but one)", \
	  .number = &(gpu)->threads, 1, CHIP_MAX_SMS }, \
	{ "--carrier NAME", "ivshmem (default), or vfio-user for QEMU 10.1 on", \
	  .text = &(gpu)->carrier_name, .choices = "ivshmem or vfio-user" }, \
	{ "--memory MIB", "the guest's RAM (default 2048)", \
	  .number = &(gpu)->memory_mib, CARRIER_MIN_MEMORY_MIB, \
	  CARRIER_MAX_MEMORY_MIB }, \
	{ "--display[=PORT]", "show the screen by VNC on 127.0.0.1 (default 5900)", \
	  &(gpu)->shows_display, .text = &(gpu)->display_port }, \
	{ "--monitor WxH", "the monitor's size, up to 1920x1080 (default 800x600)", \
	  .text = &(gpu)->monitor_size, .choices = "800x600, 1024x768, " \
	  "1280x720, 1280x1024, 1600x900 or 1920x1080" }
/* clang-format on */

/* Fills in the defaults and loads the chip. A bad one is a usage_error(). */
void gpu_options_finish(struct gpu_options *gpu);
/* Opens the screen, if that was asked for. Returns as screen_open() does. */
bool gpu_options_open_screen(struct gpu_options *gpu, struct screen *screen);

#endif
