// SPDX-License-Identifier: MIT
/* The output unit's other work: clears. */
#include "emulator/base/bits.h"
#include "emulator/graphics/draw.h"
#include "emulator/graphics/pixel.h"

#define CLEAR_STEP_PIXELS 64

/* Clears the next few pixels of a row, within one page. */
static uint32_t clear_pixels(struct draw *draw, const uint8_t *pattern,
			     uint32_t bytes)
{
	const struct tycho_clear *clear = &draw->record.clear;
	uint32_t column = draw->record.primitive;
	uint64_t address = pixel_address(&clear->surface,
					 clear->area.x + column,
					 clear->area.y + draw->record.instance);
	uint32_t count =
		MIN(MIN(clear->area.width - column, CLEAR_STEP_PIXELS),
		    (TYCHO_PAGE_BYTES - (address & PAGE_OFFSET_MASK)) >>
			    lowest_bit(bytes));
	uint8_t *memory = draw_reach(draw, address, count * bytes,
				     TYCHO_ACCESS_WRITE,
				     TYCHO_REQUESTER_TARGET);

	if (memory)
		memcpy(memory, pattern, (size_t)count * bytes);
	draw_charge_memory(draw, count * bytes);
	draw->clocks[OUTPUT] +=
		(double)count / draw->hardware.chip->output_pixels_per_cycle;
	return count;
}

bool run_clear(struct draw *draw)
{
	struct tycho_draw_record *record = &draw->record;
	const struct tycho_clear *clear = &record->clear;
	uint32_t format = clear->surface.format;
	size_t bytes = tycho_pixel_bytes(format);
	uint8_t pattern[CLEAR_STEP_PIXELS * sizeof(float4)];
	bool progress = false;
	float4 value;

	memcpy(&value, clear->value, sizeof(value));
	store_pixel(pattern, format, value);
	for (size_t done = bytes; done < CLEAR_STEP_PIXELS * bytes; done *= 2)
		memcpy(pattern + done, pattern, done);
	while (!draw_finished(draw) && unit_has_time(draw, OUTPUT) &&
	       memory_has_room(draw)) {
		if (record->primitive < clear->area.width)
			record->primitive += clear_pixels(draw, pattern, bytes);
		if (record->primitive >= clear->area.width) {
			record->primitive = 0;
			record->instance++;
		}
		progress = true;
	}
	return progress;
}
