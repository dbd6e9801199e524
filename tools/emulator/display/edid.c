// SPDX-License-Identifier: MIT
/* The monitor, as an EDID 1.4 base block. Its modes are VESA's, at 60 Hz. */
#include <string.h>

#include "emulator/display/display.h"

#define LETTER(c) ((c) - 'A' + 1)
#define MAKER (LETTER('T') << 10 | LETTER('Y') << 5 | LETTER('C'))
#define WIDTH_MM 320
#define HEIGHT_MM 240

enum aspect {
	ASPECT_16_10,
	ASPECT_4_3,
	ASPECT_5_4,
	ASPECT_16_9,
};

#define STANDARD_TIMING(width, aspect) ((width) / 8 - 31), ((aspect) << 6)
#define NO_TIMING 1, 1

/* A detailed timing keeps the high bits of two numbers in a third byte. */
#define PAIR(a, b) ((a) & 255), ((b) & 255), ((a) >> 8 << 4 | (b) >> 8)
#define DESCRIPTOR(offset, tag) [(offset) + 3] = (tag), 0

/* clang-format off */
static const uint8_t base_block[TYCHO_EDID_BYTES] = {
	0, 255, 255, 255, 255, 255, 255, 0,
	MAKER >> 8, MAKER & 255,
	/* The product, and no serial number. */
	1, 0, 0, 0, 0, 0,
	/* The model year, and EDID's version. */
	255, 2026 - 1990, 1, 4,
	/* Digital with 8 bits a channel; the size in cm; a gamma of 2.2. */
	0xa0, WIDTH_MM / 10, HEIGHT_MM / 10, 220 - 100,
	/* It is sRGB, and the preferred mode is native. Then sRGB's primaries. */
	0x06, 0xee, 0x91, 0xa3, 0x54, 0x4c, 0x99, 0x26, 0x0f, 0x50, 0x54,
	/* Established timings: 640x480, 800x600 and 1024x768. */
	0x21, 0x08, 0,
	STANDARD_TIMING(1280, ASPECT_16_9),
	STANDARD_TIMING(1280, ASPECT_5_4),
	STANDARD_TIMING(1600, ASPECT_16_9),
	STANDARD_TIMING(1920, ASPECT_16_9),
	NO_TIMING, NO_TIMING, NO_TIMING, NO_TIMING,

	/* The preferred mode: its clock in 10 kHz, and its sizes with their blanks. */
	4000 & 255, 4000 >> 8,
	PAIR(DISPLAY_PREFERRED_WIDTH, 256), PAIR(DISPLAY_PREFERRED_HEIGHT, 28),
	/* The offsets and lengths of its syncs, which are separate and positive. */
	40, 128, 1 << 4 | 4, 0, PAIR(WIDTH_MM, HEIGHT_MM), 0, 0, 0x1e,

	/* The name, and two descriptors that are unused. */
	DESCRIPTOR(72, 0xfc),
	'T', 'y', 'c', 'h', 'o', '\n', ' ', ' ', ' ', ' ', ' ', ' ', ' ',
	DESCRIPTOR(90, 0x10),
	DESCRIPTOR(108, 0x10),
};
/* clang-format on */

void display_write_edid(uint8_t edid[TYCHO_EDID_BYTES])
{
	uint8_t sum = 0;

	for (int i = 0; i < TYCHO_EDID_BYTES; i++)
		sum += base_block[i];
	memcpy(edid, base_block, TYCHO_EDID_BYTES);
	edid[TYCHO_EDID_BYTES - 1] = -sum;
}
