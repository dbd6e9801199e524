/* SPDX-License-Identifier: MIT */
/* The GPU's monitor, as the host sees it: by VNC, on 127.0.0.1. */
#ifndef SCREEN_H
#define SCREEN_H

#include <sys/types.h>

#include "emulator/core/emulator.h"

#define SCREEN_DEFAULT_PORT 5900

struct vnc_frame;

/* All zeros is closed. */
struct screen {
	struct vnc_frame *frame;
	pid_t server;
	/* The state that the frame was made from, and the host time at which it was. */
	uint32_t latched;
	uint64_t shown_ns;
};

/*
 * Starts the server, which ends with this process at the latest, and says where it
 * is. Port 0 is any that is free. Prints the reason and returns false on failure.
 */
bool screen_open(struct screen *screen, uint16_t port);
void screen_close(struct screen *screen);

/* As in struct screen_config, for an emulator in this process or a fork of it. */
void screen_show(void *opaque, const struct display *display);

#endif
