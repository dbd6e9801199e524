// SPDX-License-Identifier: MIT
#include "emulator/display/display.h"

#include <string.h>
#include <sys/param.h>

#include "emulator/memory/mmu.h"

#define NS_PER_MS 1000000

static struct tycho_display_registers *
registers_of(const struct display *display)
{
	struct tycho_control *control = display->physical->bus->control;

	return &control->display;
}

static uint32_t load(const uint32_t *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

static void publish(const struct display *display, bool interrupts)
{
	struct tycho_display_status *to = &registers_of(display)->status;
	const struct tycho_display_status *from = &display->status;
	const struct bus *bus = display->physical->bus;

	__atomic_store_n(&to->vblanks, from->vblanks, __ATOMIC_RELEASE);
	__atomic_store_n(&to->output, from->output, __ATOMIC_RELEASE);
	__atomic_store_n(&to->latched, from->latched, __ATOMIC_RELEASE);
	__atomic_store_n(&to->capture_fault, from->capture_fault,
			 __ATOMIC_RELEASE);
	__atomic_store_n(&to->captured, from->captured, __ATOMIC_RELEASE);
	if (interrupts)
		bus->interrupt(bus->carrier);
}

void display_stop(struct display *display)
{
	display->state = (struct tycho_display_state){};
	display->status.output = TYCHO_DISPLAY_OFF;
	display->vblank_cycle = NEVER;
}

void display_init(struct display *display, const struct chip *chip,
		  const struct physical *physical)
{
	*display = (struct display){ chip, physical, .vblank_cycle = NEVER };
}

static bool lies_within(uint32_t start, uint32_t length, uint32_t limit)
{
	return length && (uint64_t)start + length <= limit;
}

static bool plane_is_valid(const struct tycho_display_state *state, int index)
{
	const struct tycho_display_plane *plane = &state->planes[index];
	uint32_t pixel_bytes = display_pixel_bytes(plane->format);

	if (plane->format == TYCHO_PLANE_OFF)
		return true;
	if (index == TYCHO_CURSOR_PLANE &&
	    (plane->format != TYCHO_PLANE_ARGB8888 ||
	     MAX(plane->width, plane->height) > TYCHO_CURSOR_MAX_SIZE))
		return false;
	return plane->format <= TYCHO_PLANE_RGB565 &&
	       lies_within(plane->x, plane->width, state->timing.width) &&
	       lies_within(plane->y, plane->height, state->timing.height) &&
	       !((plane->address | plane->pitch) % pixel_bytes) &&
	       plane->pitch >= plane->width * pixel_bytes &&
	       plane->pitch <= TYCHO_DISPLAY_MAX_PITCH;
}

static enum tycho_display_output
output_for(const struct tycho_display_state *state)
{
	if (!state->timing.clock_khz)
		return TYCHO_DISPLAY_OFF;
	return tycho_display_timing_is_valid(&state->timing) &&
			       plane_is_valid(state, TYCHO_PRIMARY_PLANE) &&
			       plane_is_valid(state, TYCHO_CURSOR_PLANE) ?
		       TYCHO_DISPLAY_ON :
		       TYCHO_DISPLAY_REFUSED;
}

/* Takes the driver's next state, if there is one and it is whole. */
static bool latch(struct display *display, uint64_t now_ns)
{
	const struct tycho_display_control *control =
		&registers_of(display)->control;
	uint32_t sequence = load(&control->sequence);
	struct tycho_display_state next;

	if (sequence % 2 || sequence == display->status.latched)
		return false;
	next = control->state;
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (load(&control->sequence) != sequence)
		return false;

	if (memcmp(&next.timing, &display->state.timing, sizeof(next.timing))) {
		display->start_ns = now_ns;
		display->frames = 0;
	}
	display->state = next;
	display->status.latched = sequence;
	display->status.output = output_for(&next);
	if (!display_is_on(display))
		display->state = (struct tycho_display_state){};
	return true;
}

static bool capture(struct display *display)
{
	const struct tycho_display_capture *request =
		&registers_of(display)->control.capture;
	const struct tycho_display_timing *timing = &display->state.timing;
	uint32_t sequence = load(&request->sequence);
	const struct space space = { display->physical, true,
				     request->page_table & TYCHO_PTE_PHYSICAL };
	struct transfer transfer = { &space, TYCHO_ACCESS_WRITE };
	uint32_t row[TYCHO_DISPLAY_MAX_WIDTH];
	uint64_t address = request->address;
	size_t bytes = timing->width * sizeof(*row);

	if (sequence == display->status.captured)
		return false;
	for (uint32_t y = 0; y < timing->height && !transfer.fault.kind; y++) {
		display_compose_row(display, y, row);
		mmu_copy(&transfer, address + y * bytes, row, bytes);
	}
	display->status.capture_fault = transfer.fault.kind;
	display->status.captured = sequence;
	return true;
}

/* From the start of the mode each time, so that no rounding adds up. */
static uint64_t vblank_ns(const struct display *display)
{
	const struct tycho_display_timing *timing = &display->state.timing;

	return display->start_ns +
	       (__uint128_t)display->frames * timing->total_width *
		       timing->total_height * NS_PER_MS / timing->clock_khz;
}

static void begin_frame(struct display *display, bool has_latched)
{
	bool has_captured = false;

	display->status.vblanks++;
	display->vblank_cycle = NEVER;
	if (display_is_on(display)) {
		has_captured = capture(display);
		display->frames++;
		display->vblank_cycle =
			ns_to_cycles(display->chip, vblank_ns(display));
	}
	publish(display,
		has_latched || has_captured ||
			load(&registers_of(display)->control.vblank_interrupt));
}

bool display_ring_doorbell(struct display *display, uint64_t cycle)
{
	if (!latch(display, cycles_to_ns(display->chip, cycle)))
		return false;
	if (display_is_on(display))
		begin_frame(display, true);
	else
		publish(display, true);
	return display_is_on(display);
}

void display_vblank(struct display *display)
{
	begin_frame(display, latch(display, vblank_ns(display)));
}

double display_bytes_per_cycle(const struct display *display)
{
	const struct tycho_display_timing *timing = &display->state.timing;
	double frame_bytes = 0;

	if (!display_is_on(display))
		return 0;
	for (int i = 0; i < TYCHO_PLANES; i++) {
		const struct tycho_display_plane *plane =
			&display->state.planes[i];

		if (plane->format != TYCHO_PLANE_OFF)
			frame_bytes += plane->width * plane->height *
				       display_pixel_bytes(plane->format);
	}
	return frame_bytes / (timing->total_width * timing->total_height) *
	       timing->clock_khz / display->chip->limits.clock_khz;
}
