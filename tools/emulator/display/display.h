/* SPDX-License-Identifier: MIT */
/*
 * The display engine: see tycho_hw_display.h.
 *
 * It keeps time and latches state, but reads no pixel unless somebody looks, by a
 * capture or from the host. So a frame costs an idle machine next to nothing.
 */
#ifndef DISPLAY_H
#define DISPLAY_H

#include "emulator/base/clock.h"
#include "emulator/memory/physical.h"

struct display {
	const struct chip *chip;
	const struct physical *physical;
	/* Our own copies, since the guest can change control memory. */
	struct tycho_display_state state;
	struct tycho_display_status status;
	/* The device time at which the mode began, and the frames since. */
	uint64_t start_ns, frames;
	/* Of the next vertical blank; NEVER while it is off. */
	uint64_t vblank_cycle;
};

static inline bool display_is_on(const struct display *display)
{
	return display->status.output == TYCHO_DISPLAY_ON;
}

/* It is off, with its counts at zero. */
void display_init(struct display *display, const struct chip *chip,
		  const struct physical *physical);
/* Turns it off, and leaves control memory alone. */
void display_stop(struct display *display);

/* While it is off. Returns whether that has turned it on. */
bool display_ring_doorbell(struct display *display, uint64_t cycle);
/* Once device time has reached vblank_cycle. */
void display_vblank(struct display *display);

/* What it reads from memory, on average over a frame. */
double display_bytes_per_cycle(const struct display *display);

/* compose.c: a row of the frame as it is now, in XRGB8888 with X as zero. */
void display_compose_row(const struct display *display, uint32_t y,
			 uint32_t *row);

static inline uint32_t display_pixel_bytes(enum tycho_plane_format format)
{
	return format == TYCHO_PLANE_RGB565 ? 2 : 4;
}

/* edid.c: a monitor with the modes that fit a size. It prefers the largest. */
#define DISPLAY_DEFAULT_WIDTH 800
#define DISPLAY_DEFAULT_HEIGHT 600
void display_write_edid(uint8_t edid[TYCHO_EDID_BYTES], uint32_t width,
			uint32_t height);

#endif
