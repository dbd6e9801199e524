/* SPDX-License-Identifier: MIT */
/*
 * The latest picture, in memory that the emulator writes and tycho-vnc reads. The
 * emulator never waits: a reader that it has overtaken starts again.
 */
#ifndef FRAME_H
#define FRAME_H

#include <stdint.h>
#include <sys/types.h>

#include "tycho_hw_display.h"

struct vnc_frame {
	/* The server exits with this process. */
	pid_t owner;
	/* Odd while the rest is being changed. */
	uint32_t sequence;
	uint32_t width, height;
	/* Rows of XRGB8888, with no gaps. */
	uint32_t pixels[TYCHO_DISPLAY_MAX_WIDTH * TYCHO_DISPLAY_MAX_HEIGHT];
};

#endif
