// SPDX-License-Identifier: MIT
#include "vm/gpu_options.h"

#include <stdlib.h>
#include <string.h>

void gpu_options_finish(struct gpu_options *gpu)
{
	struct chip_error error;

	if (chip_load(&gpu->chip, gpu->chip_name ?: CHIP_DEFAULT,
		      gpu->overrides.at, &error))
		usage_error("%s", error.text);
	gpu->timing = gpu->timing ?: "fast";
	gpu->chip.cycle_timing = !strcmp(gpu->timing, "cycle");
	gpu->carrier = strcmp(gpu->carrier_name ?: "", "vfio-user") ?
			       CARRIER_IVSHMEM :
			       CARRIER_VFIO_USER;
	gpu->memory_mib = gpu->memory_mib ?: CARRIER_DEFAULT_MEMORY_MIB;
	gpu->port = gpu->display_port ?
			    option_number("--display", gpu->display_port, 0,
					  UINT16_MAX) :
			    SCREEN_DEFAULT_PORT;
	if (gpu->monitor_size) {
		char *cross;

		gpu->screen.width = strtoul(gpu->monitor_size, &cross, 10);
		gpu->screen.height = strtoul(cross + 1, NULL, 10);
	}
}

bool gpu_options_open_screen(struct gpu_options *gpu, struct screen *screen)
{
	if (!gpu->shows_display)
		return true;
	gpu->screen.show = screen_show;
	gpu->screen.context = screen;
	return screen_open(screen, gpu->port);
}
