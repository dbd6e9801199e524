/* SPDX-License-Identifier: MIT */
/* From NVRTC's options to clang's. */
#ifndef NVRTC_OPTIONS_H
#define NVRTC_OPTIONS_H

#include <stdbool.h>
#include <stdio.h>

#include "nvrtc.h"

struct settings {
	char **flags;
	size_t flag_count;
	/* Times ten. */
	unsigned int capability;
	unsigned int max_registers;
	/* The architecture is sm_NN, and not compute_NN. */
	bool is_real;
	bool all_is_device_code;
	/* The caller's. An #include goes there for each --pre-include. */
	FILE *prologue;
};

/* On NVRTC_ERROR_INVALID_OPTION, *bad is the option. Free the settings in any case. */
nvrtcResult settings_read(struct settings *settings, int count,
			  const char *const *options, const char **bad);
void settings_free(struct settings *settings);

#endif
