// SPDX-License-Identifier: MIT
/* The display engine. It needs no SM, and the firmware only to tell the time. */
#include <string.h>

#include "tycho/probe/checks.h"
#include "tycho_packets.h"

/* A mode of few pixels, to need little memory: a frame takes 16 ms. */
#define WIDTH 64
#define HEIGHT 48
#define FRAME_NS 16000000ULL
#define PITCH 272
#define CURSOR_SIZE 8
#define CURSOR_X 50
#define CURSOR_Y 3
#define TIMED_FRAMES 12

static const struct tycho_display_timing timing = { 400, WIDTH, HEIGHT, 100,
						    64 };

static volatile struct tycho_display_registers *registers(struct bench *bench)
{
	return &bench->control->display;
}

static bool latch(struct bench *bench, const struct tycho_display_state *state,
		  enum tycho_display_output output)
{
	volatile struct tycho_display_registers *display = registers(bench);
	uint32_t sequence = (display->control.sequence | 1) + 1;

	display->control.sequence = sequence - 1;
	write_words(&display->control.state, state, sizeof(*state));
	display->control.sequence = sequence;
	card_ring_doorbell(&bench->card);
	return bench_await(bench, &display->status.latched, sequence,
			   "display.latched") &&
	       bench_expect(bench, display->status.output, output,
			    "display.output");
}

/* After a failure too, which stays the one that is reported. */
static bool turn_off(struct bench *bench, bool passed)
{
	char failure[sizeof(bench->failure)];
	bool is_off;

	memcpy(failure, bench->failure, sizeof(failure));
	is_off = latch(bench, &(struct tycho_display_state){},
		       TYCHO_DISPLAY_OFF);
	if (!passed)
		memcpy(bench->failure, failure, sizeof(failure));
	return passed && is_off;
}

static bool has_monitor(struct bench *bench)
{
	const volatile uint32_t *edid =
		(const volatile uint32_t *)registers(bench)->edid;
	uint8_t sum = 0;

	for (size_t i = 0; i < TYCHO_EDID_BYTES / sizeof(*edid); i++) {
		uint32_t word = edid[i];

		sum += word + (word >> 8) + (word >> 16) + (word >> 24);
	}
	return bench_expect(bench, edid[0] | (uint64_t)edid[1] << 32,
			    0x00ffffffffffff00, "the EDID's header") &&
	       bench_expect(bench, sum, 0, "the EDID's checksum");
}

static bool read_device_time(struct bench *bench, struct queue *queue,
			     struct buffer word, uint64_t *ns)
{
	const struct tycho_packet_timestamp packet = {
		{ TYCHO_PACKET_TIMESTAMP, sizeof(packet) }, word.address
	};

	queue_submit(bench, queue, &packet, sizeof(packet));
	if (!queue_finish(bench, queue))
		return false;
	*ns = *(volatile uint64_t *)word.cpu;
	return true;
}

/* Counts on either side of each timestamp bound the blanks between the two. */
static bool keeps_time(struct bench *bench, struct queue *queue)
{
	const volatile uint32_t *vblanks = &registers(bench)->status.vblanks;
	struct buffer word =
		space_map(&bench->space, TYCHO_PAGE_BYTES, SPACE_READ_WRITE);
	uint32_t most = -*vblanks, least;
	uint64_t start_ns, end_ns, frames;

	if (!read_device_time(bench, queue, word, &start_ns))
		return false;
	least = -*vblanks;
	for (int i = 0; i < TIMED_FRAMES; i++)
		if (!bench_await_change(bench, vblanks, "display.vblanks"))
			return false;
	least += *vblanks;
	if (!read_device_time(bench, queue, word, &end_ns))
		return false;
	most += *vblanks;
	frames = (end_ns - start_ns) / FRAME_NS;
	return (least <= frames + 1 && frames <= most) ||
	       bench_fail(
		       bench,
		       "%u to %u blanks came in the device time of %u frames",
		       least, most, (uint32_t)frames);
}

bool check_vblank(struct bench *bench)
{
	const volatile uint32_t *vblanks = &registers(bench)->status.vblanks;
	struct tycho_display_state state = { timing };
	struct tycho_display_state no_blank = state;
	struct queue queue;

	no_blank.timing.total_height = HEIGHT;
	return has_monitor(bench) && bench_boot(bench) &&
	       queue_start(bench, &queue, 0) &&
	       turn_off(bench,
			latch(bench, &no_blank, TYCHO_DISPLAY_REFUSED) &&
				latch(bench, &state, TYCHO_DISPLAY_ON) &&
				keeps_time(bench, &queue) &&
				bench_reset(bench, false) &&
				bench_await_change(
					bench, vblanks,
					"display.vblanks, after a reset,")) &&
	       bench_expect_still(bench, vblanks, "display.vblanks");
}

static uint32_t background(uint32_t x, uint32_t y)
{
	return x << 18 | y << 9 | (x ^ y);
}

/* The cursor's left half is opaque, and its right half is clear. */
static uint32_t cursor(uint32_t x, uint32_t y)
{
	return x < CURSOR_SIZE / 2 && y < CURSOR_SIZE ? 0xff80c000 + y : 0;
}

static struct tycho_display_plane
make_plane(struct bench *bench, uint32_t width, uint32_t height,
	   uint32_t (*colour)(uint32_t x, uint32_t y))
{
	struct buffer buffer = space_map(&bench->space, (size_t)PITCH * height,
					 TYCHO_PTE_READ);
	uint32_t *pixels = buffer.cpu;

	for (uint32_t y = 0; y < height; y++)
		for (uint32_t x = 0; x < width; x++)
			pixels[y * PITCH / 4 + x] = colour(x, y);
	return (struct tycho_display_plane){
		bench->space.root,    buffer.address, PITCH,
		TYCHO_PLANE_ARGB8888, .width = width, .height = height
	};
}

static bool shows_both_planes(struct bench *bench)
{
	volatile struct tycho_display_registers *display = registers(bench);
	struct buffer copy = space_map(&bench->space,
				       sizeof(uint32_t[HEIGHT][WIDTH]),
				       SPACE_READ_WRITE);
	const struct tycho_display_capture request = {
		bench->space.root, copy.address, display->status.captured + 1
	};
	const volatile uint32_t *pixel = copy.cpu;

	write_words(&display->control.capture, &request, sizeof(request));
	if (!bench_await(bench, &display->status.captured, request.sequence,
			 "display.captured") ||
	    !bench_expect(bench, display->status.capture_fault,
			  TYCHO_FAULT_NONE, "display.capture_fault"))
		return false;
	for (uint32_t y = 0; y < HEIGHT; y++)
		for (uint32_t x = 0; x < WIDTH; x++, pixel++) {
			uint32_t front = cursor(x - CURSOR_X, y - CURSOR_Y);
			uint32_t colour = (front ?: background(x, y)) &
					  0xffffff;

			if (*pixel != colour)
				return bench_fail(
					bench, "pixel (%u, %u) is %#x, not %#x",
					x, y, *pixel, colour);
		}
	return true;
}

bool check_scanout(struct bench *bench)
{
	struct tycho_display_state state = { timing };
	struct tycho_display_plane *planes = state.planes;

	if (!bench_boot(bench))
		return false;
	planes[TYCHO_PRIMARY_PLANE] =
		make_plane(bench, WIDTH, HEIGHT, background);
	planes[TYCHO_PRIMARY_PLANE].format = TYCHO_PLANE_XRGB8888;
	planes[TYCHO_CURSOR_PLANE] =
		make_plane(bench, CURSOR_SIZE, CURSOR_SIZE, cursor);
	planes[TYCHO_CURSOR_PLANE].x = CURSOR_X;
	planes[TYCHO_CURSOR_PLANE].y = CURSOR_Y;
	return turn_off(bench, latch(bench, &state, TYCHO_DISPLAY_ON) &&
				       shows_both_planes(bench));
}
