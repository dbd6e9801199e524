// SPDX-License-Identifier: MIT
/* The monitor, as an EDID 1.4 base block. */
#include <string.h>

#include "emulator/display/display.h"

#define LETTER(c) ((c) - 'A' + 1)
#define MAKER (LETTER('T') << 10 | LETTER('Y') << 5 | LETTER('C'))
#define PIXELS_PER_CM 40

#define SIZE_OFFSET 21
#define STANDARD_TIMINGS_OFFSET 38
#define DETAILED_TIMING_OFFSET 54

enum aspect {
	ASPECT_16_10,
	ASPECT_4_3,
	ASPECT_5_4,
	ASPECT_16_9,
};

/* In pixels across, or in lines down. */
struct axis {
	uint32_t active, front_porch, sync, blank;
};

/* VESA's, at 60 Hz. Every monitor has 640x480 and 1024x768, by bits of their own. */
static const struct mode {
	uint32_t clock_khz;
	struct axis x, y;
	enum aspect aspect;
	bool has_positive_syncs;
} modes[] = {
	{ 40000, { 800, 40, 128, 256 }, { 600, 1, 4, 28 }, ASPECT_4_3, true },
	{ 65000, { 1024, 24, 136, 320 }, { 768, 3, 6, 38 }, ASPECT_4_3 },
	{ 74250, { 1280, 110, 40, 370 }, { 720, 5, 5, 30 }, ASPECT_16_9, true },
	{ 108000, { 1280, 48, 112, 408 }, { 1024, 1, 3, 42 }, ASPECT_5_4, true },
	{ 108000, { 1600, 24, 80, 200 }, { 900, 1, 3, 100 }, ASPECT_16_9, true },
	{ 148500, { 1920, 88, 44, 280 }, { 1080, 4, 5, 45 }, ASPECT_16_9 },
	{},
};

#define NO_TIMING 1, 1
#define DESCRIPTOR(offset, tag) [(offset) + 3] = (tag), 0

/* clang-format off */
static const uint8_t base_block[TYCHO_EDID_BYTES] = {
	0, 255, 255, 255, 255, 255, 255, 0,
	/* The maker and product, and no serial number. */
	MAKER >> 8, MAKER & 255, 1, 0, 0, 0, 0, 0,
	/* The model year, and EDID's version. */
	255, 2026 - 1990, 1, 4,
	/* Digital with 8 bits a channel; room for the size; a gamma of 2.2. */
	0xa0, 0, 0, 220 - 100,
	/* It is sRGB, and the preferred mode is native. Then sRGB's primaries. */
	0x06, 0xee, 0x91, 0xa3, 0x54, 0x4c, 0x99, 0x26, 0x0f, 0x50, 0x54,
	/* Those two, then room for eight standard timings. */
	0x20, 0x08, 0,
	NO_TIMING, NO_TIMING, NO_TIMING, NO_TIMING,
	NO_TIMING, NO_TIMING, NO_TIMING, NO_TIMING,
	/* After the preferred mode: the name, and two descriptors that are unused. */
	DESCRIPTOR(72, 0xfc),
	'T', 'y', 'c', 'h', 'o', '\n', ' ', ' ', ' ', ' ', ' ', ' ', ' ',
	DESCRIPTOR(90, 0x10),
	DESCRIPTOR(108, 0x10),
};
/* clang-format on */

/* Two numbers, with the high bits of both in a third byte. */
#define PAIR(a, b) (a), (b), ((a) >> 8 << 4 | (b) >> 8)

static void write_native_mode(uint8_t *edid, const struct mode *mode)
{
	const struct axis *x = &mode->x, *y = &mode->y;
	uint32_t width_cm = x->active / PIXELS_PER_CM;
	uint32_t height_cm = y->active / PIXELS_PER_CM;
	const uint8_t timing[] = {
		mode->clock_khz / 10,
		mode->clock_khz / 10 >> 8,
		PAIR(x->active, x->blank),
		PAIR(y->active, y->blank),
		x->front_porch,
		x->sync,
		y->front_porch << 4 | y->sync,
		0,
		PAIR(10 * width_cm, 10 * height_cm),
		/* No borders, and separate syncs. */
		0,
		0,
		mode->has_positive_syncs ? 0x1e : 0x18,
	};

	memcpy(edid + DETAILED_TIMING_OFFSET, timing, sizeof(timing));
	edid[SIZE_OFFSET] = width_cm;
	edid[SIZE_OFFSET + 1] = height_cm;
}

void display_write_edid(uint8_t edid[TYCHO_EDID_BYTES], uint32_t width,
			uint32_t height)
{
	uint8_t *next = edid + STANDARD_TIMINGS_OFFSET, sum = 0;
	const struct mode *native = modes;

	memcpy(edid, base_block, TYCHO_EDID_BYTES);
	for (const struct mode *mode = modes; mode->clock_khz; mode++) {
		if (mode->x.active > width || mode->y.active > height)
			continue;
		*next++ = mode->x.active / 8 - 31;
		*next++ = mode->aspect << 6;
		native = mode;
	}
	write_native_mode(edid, native);
	for (int i = 0; i < TYCHO_EDID_BYTES; i++)
		sum += edid[i];
	edid[TYCHO_EDID_BYTES - 1] = -sum;
}
