/* SPDX-License-Identifier: MIT */
/* The display engine's part of control memory. The firmware has no share in it. */
#ifndef TYCHO_HW_DISPLAY_H
#define TYCHO_HW_DISPLAY_H

#include <linux/types.h>

#define TYCHO_DISPLAY_MAX_WIDTH 1920
#define TYCHO_DISPLAY_MAX_HEIGHT 1200
#define TYCHO_DISPLAY_MAX_TOTAL 4096
#define TYCHO_DISPLAY_MAX_CLOCK_KHZ 200000
#define TYCHO_DISPLAY_MIN_HZ 20
#define TYCHO_DISPLAY_MAX_HZ 250
#define TYCHO_DISPLAY_MAX_PITCH 65536
#define TYCHO_CURSOR_MAX_SIZE 256
#define TYCHO_EDID_BYTES 128

/**
 * enum tycho_plane_format - a pixel's bits, from the most significant
 * @TYCHO_PLANE_OFF: the plane shows nothing, and its other members are ignored
 * @TYCHO_PLANE_XRGB8888: opaque
 * @TYCHO_PLANE_ARGB8888: the colours are premultiplied by alpha
 * @TYCHO_PLANE_XBGR8888: opaque
 * @TYCHO_PLANE_ABGR8888: premultiplied
 * @TYCHO_PLANE_RGB565: opaque; each channel is rounded to the nearest of 8 bits
 */
enum tycho_plane_format {
	TYCHO_PLANE_OFF,
	TYCHO_PLANE_XRGB8888,
	TYCHO_PLANE_ARGB8888,
	TYCHO_PLANE_XBGR8888,
	TYCHO_PLANE_ABGR8888,
	TYCHO_PLANE_RGB565,
};

/* From the back. */
#define TYCHO_PRIMARY_PLANE 0
#define TYCHO_CURSOR_PLANE 1
#define TYCHO_PLANES 2

/**
 * struct tycho_display_plane - a rectangle of pixels, which lies within the screen
 * @page_table: the physical address of its address space's root table
 * @address: the GPU address of its top left pixel, a multiple of a pixel's size
 * @pitch: the bytes from one row to the next, likewise; at least a row's, and at
 *	most %TYCHO_DISPLAY_MAX_PITCH
 * @format: an &enum tycho_plane_format; the cursor has only ARGB8888
 * @x: the screen's column for that pixel
 * @y: and its row
 * @width: not zero; the cursor's is at most %TYCHO_CURSOR_MAX_SIZE
 * @height: likewise
 */
struct tycho_display_plane {
	__u64 page_table;
	__u64 address;
	__u32 pitch;
	__u32 format;
	__u32 x;
	__u32 y;
	__u32 width;
	__u32 height;
};

/**
 * struct tycho_display_timing - a video mode
 * @clock_khz: the pixel clock, up to %TYCHO_DISPLAY_MAX_CLOCK_KHZ; zero turns the
 *	display off
 * @width: the pixels that a line shows, from 1 to %TYCHO_DISPLAY_MAX_WIDTH
 * @height: the lines that a frame shows, from 1 to %TYCHO_DISPLAY_MAX_HEIGHT
 * @total_width: a line's length with its blank, up to %TYCHO_DISPLAY_MAX_TOTAL
 * @total_height: a frame's, likewise. Neither blank may be empty.
 * @pad: zero
 *
 * There must be from %TYCHO_DISPLAY_MIN_HZ to %TYCHO_DISPLAY_MAX_HZ frames a second.
 */
struct tycho_display_timing {
	__u32 clock_khz;
	__u32 width;
	__u32 height;
	__u32 total_width;
	__u32 total_height;
	__u32 pad;
};

/**
 * struct tycho_display_state - all that is latched together
 * @timing: the mode
 * @planes: %TYCHO_PRIMARY_PLANE and %TYCHO_CURSOR_PLANE
 */
struct tycho_display_state {
	struct tycho_display_timing timing;
	struct tycho_display_plane planes[TYCHO_PLANES];
};

/**
 * struct tycho_display_capture - a request for a copy of a frame, @sequence last
 * @page_table: as for a plane
 * @address: where to write the frame, as rows of XRGB8888 with no gaps; X is zero
 * @sequence: a value other than the status's ``captured`` asks for it
 * @pad: zero
 */
struct tycho_display_capture {
	__u64 page_table;
	__u64 address;
	__u32 sequence;
	__u32 pad;
};

/**
 * struct tycho_display_control - written by the driver
 * @sequence: odd while @state is being changed. An even value other than the
 *	status's ``latched`` asks for it to be latched.
 * @vblank_interrupt: if not zero, every vertical blank interrupts
 * @state: the next
 * @capture: the latest request
 */
struct tycho_display_control {
	__u32 sequence;
	__u32 vblank_interrupt;
	struct tycho_display_state state;
	struct tycho_display_capture capture;
};

/**
 * enum tycho_display_output - what the engine makes of its latched state
 * @TYCHO_DISPLAY_OFF: no signal, as was asked
 * @TYCHO_DISPLAY_ON: frames
 * @TYCHO_DISPLAY_REFUSED: no signal, since the state breaks a rule of this header
 */
enum tycho_display_output {
	TYCHO_DISPLAY_OFF,
	TYCHO_DISPLAY_ON,
	TYCHO_DISPLAY_REFUSED,
};

/**
 * struct tycho_display_status - written by the hardware, in this order
 * @vblanks: the count of vertical blanks since power-on
 * @output: an &enum tycho_display_output
 * @latched: the ``sequence`` of the state in use; a change interrupts
 * @capture_fault: the &enum tycho_fault_kind that the last capture ended with
 * @captured: that capture's ``sequence``; a change interrupts
 * @pad: zero
 */
struct tycho_display_status {
	__u32 vblanks;
	__u32 output;
	__u32 latched;
	__u32 capture_fault;
	__u32 captured;
	__u32 pad;
};

/**
 * struct tycho_display_registers - the whole part
 * @control: at 0
 * @status: at 0x88
 * @edid: at 0xa0, written by the hardware at power-on: the base block of the
 *	monitor's EDID, or zeros if it has no monitor
 */
struct tycho_display_registers {
	struct tycho_display_control control;
	struct tycho_display_status status;
	__u8 edid[TYCHO_EDID_BYTES];
};

/* Whether a timing that is not off keeps the rules above. */
static inline _Bool
tycho_display_timing_is_valid(const struct tycho_display_timing *timing)
{
	__u64 frame = (__u64)timing->total_width * timing->total_height;
	__u64 clock_hz = timing->clock_khz * 1000ULL;

	return timing->width && timing->width <= TYCHO_DISPLAY_MAX_WIDTH &&
	       timing->height && timing->height <= TYCHO_DISPLAY_MAX_HEIGHT &&
	       timing->total_width > timing->width &&
	       timing->total_width <= TYCHO_DISPLAY_MAX_TOTAL &&
	       timing->total_height > timing->height &&
	       timing->total_height <= TYCHO_DISPLAY_MAX_TOTAL &&
	       timing->clock_khz <= TYCHO_DISPLAY_MAX_CLOCK_KHZ &&
	       clock_hz >= frame * TYCHO_DISPLAY_MIN_HZ &&
	       clock_hz <= frame * TYCHO_DISPLAY_MAX_HZ;
}

#endif
