// SPDX-License-Identifier: MIT
/* From the planes in memory to the pixels on the screen. */
#include <string.h>
#include <sys/param.h>

#include "emulator/display/display.h"
#include "emulator/memory/mmu.h"

#define COLOUR_MASK 0xffffffU

/* A plane's part of a row of the screen. Returns false if it has none. */
static bool fetch(const struct display *display,
		  const struct tycho_display_plane *plane, uint32_t y,
		  void *pixels)
{
	const struct space space = { display->physical, true,
				     plane->page_table & TYCHO_PTE_PHYSICAL };
	uint64_t address =
		plane->address + (uint64_t)(y - plane->y) * plane->pitch;
	size_t bytes =
		(size_t)plane->width * display_pixel_bytes(plane->format);
	size_t done = 0, part;

	if (plane->format == TYCHO_PLANE_OFF || y - plane->y >= plane->height)
		return false;
	do {
		const uint8_t *host =
			mmu_translate(&space, address + done, TYCHO_ACCESS_READ)
				.host;

		part = MIN(bytes - done, TYCHO_PAGE_BYTES - ((address + done) &
							     PAGE_OFFSET_MASK));
		if (host)
			memcpy((uint8_t *)pixels + done, host, part);
		else
			memset((uint8_t *)pixels + done, 0, part);
		done += part;
	} while (done < bytes);
	return true;
}

static uint32_t widen(uint32_t channel, uint32_t max)
{
	return (channel * 255 + max / 2) / max;
}

/* Only black is behind it, so its alpha changes nothing. */
static void draw_primary(const struct display *display, uint32_t y,
			 uint32_t *row)
{
	const struct tycho_display_plane *plane =
		&display->state.planes[TYCHO_PRIMARY_PLANE];
	const uint32_t width = plane->width;
	union {
		uint32_t wide[TYCHO_DISPLAY_MAX_WIDTH];
		uint16_t narrow[TYCHO_DISPLAY_MAX_WIDTH];
	} in;

	if (!fetch(display, plane, y, &in))
		return;
	row += plane->x;
	switch (plane->format) {
	case TYCHO_PLANE_RGB565:
		for (uint32_t x = 0; x < width; x++)
			row[x] = widen(in.narrow[x] >> 11, 31) << 16 |
				 widen(in.narrow[x] >> 5 & 63, 63) << 8 |
				 widen(in.narrow[x] & 31, 31);
		break;
	case TYCHO_PLANE_XBGR8888:
	case TYCHO_PLANE_ABGR8888:
		for (uint32_t x = 0; x < width; x++)
			row[x] = __builtin_bswap32(in.wide[x]) >> 8;
		break;
	default:
		for (uint32_t x = 0; x < width; x++)
			row[x] = in.wide[x] & COLOUR_MASK;
	}
}

static uint32_t blend(uint32_t front, uint32_t back)
{
	uint32_t transparency = 255 - (front >> 24), result = 0;

	for (int shift = 0; shift < 24; shift += 8) {
		uint32_t behind =
			((back >> shift & 255) * transparency + 127) / 255;

		result |= MIN((front >> shift & 255) + behind, 255) << shift;
	}
	return result;
}

static void draw_cursor(const struct display *display, uint32_t y,
			uint32_t *row)
{
	const struct tycho_display_plane *plane =
		&display->state.planes[TYCHO_CURSOR_PLANE];
	uint32_t in[TYCHO_CURSOR_MAX_SIZE];

	if (!fetch(display, plane, y, in))
		return;
	for (uint32_t x = 0; x < plane->width; x++)
		row[plane->x + x] = blend(in[x], row[plane->x + x]);
}

void display_compose_row(const struct display *display, uint32_t y,
			 uint32_t *row)
{
	memset(row, 0, display->state.timing.width * sizeof(*row));
	draw_primary(display, y, row);
	draw_cursor(display, y, row);
}
