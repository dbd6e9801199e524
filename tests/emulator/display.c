// SPDX-License-Identifier: MIT
/* The display engine, through control memory. */
#include <math.h>

#include "fixture.h"

/* VESA's 800x600, and its frame. */
#define WIDTH 800
#define HEIGHT 600
#define FRAME_NS 16579200ULL
/* More than a cycle. */
#define MOMENT_NS 10

static const struct tycho_display_timing svga = { 40000, WIDTH, HEIGHT, 1056,
						  628 };
/* 160 frames a second. */
static const struct tycho_display_timing tiny = { 256, 32, 24, 40, 40 };
#define TINY_FRAME_NS 6250000ULL

static struct rig *rig_of(void **state)
{
	return ((struct fixture *)*state)->rig;
}

static const struct tycho_display_status *status(const struct rig *rig)
{
	return &rig->control->display.status;
}

static void post(struct rig *rig, const struct tycho_display_state *next)
{
	rig->control->display.control.state = *next;
	rig->control->display.control.sequence += 2;
	emulator_ring_doorbell(rig->emulator);
}

static void run_until(struct rig *rig, uint64_t ns)
{
	while (emulator_advance(rig->emulator, ns))
		continue;
}

static void run_to_vblank(struct rig *rig)
{
	for (uint32_t count = status(rig)->vblanks;
	     count == status(rig)->vblanks;) {
		assert_int_equal(status(rig)->output, TYCHO_DISPLAY_ON);
		emulator_advance(rig->emulator,
				 emulator_time_ns(rig->emulator) + FRAME_NS);
	}
}

static enum tycho_fault_kind capture_to(struct rig *rig, uint64_t address)
{
	uint32_t sequence = status(rig)->captured + 1;

	rig->control->display.control.capture =
		(struct tycho_display_capture){ rig->space.root, address,
						sequence };
	run_to_vblank(rig);
	assert_int_equal(status(rig)->captured, sequence);
	return status(rig)->capture_fault;
}

static const uint32_t *capture(struct rig *rig)
{
	struct rig_buffer frame =
		rig_alloc(rig, sizeof(uint32_t[HEIGHT][WIDTH]));

	assert_int_equal(capture_to(rig, frame.address), TYCHO_FAULT_NONE);
	return frame.cpu;
}

static struct tycho_display_plane plane_of(const struct rig *rig,
					   struct rig_buffer buffer,
					   uint32_t width, uint32_t height)
{
	return (struct tycho_display_plane){
		rig->space.root,      buffer.address, 4 * width,
		TYCHO_PLANE_ARGB8888, .width = width, .height = height
	};
}

static struct rig_buffer filled(struct rig *rig, size_t pixels, uint32_t colour)
{
	struct rig_buffer buffer = rig_alloc(rig, pixels * sizeof(colour));

	for (size_t i = 0; i < pixels; i++)
		((uint32_t *)buffer.cpu)[i] = colour;
	return buffer;
}

static void it_wakes_the_device_only_while_it_is_on(void **state)
{
	struct rig *rig = rig_of(state);

	rig_run_for(rig, FRAME_NS);
	assert_int_equal(emulator_idle_ns(rig->emulator), EMULATOR_FOREVER);
	assert_int_equal(status(rig)->vblanks, 0);

	post(rig, &(struct tycho_display_state){ svga });
	assert_int_equal(status(rig)->vblanks, 1);
	run_to_vblank(rig);
	assert_in_range(emulator_idle_ns(rig->emulator), FRAME_NS - MOMENT_NS,
			FRAME_NS + MOMENT_NS);

	post(rig, &(struct tycho_display_state){});
	run_to_vblank(rig);
	assert_int_equal(status(rig)->output, TYCHO_DISPLAY_OFF);
	assert_int_equal(emulator_idle_ns(rig->emulator), EMULATOR_FOREVER);
}

static void check_vblank_at(struct rig *rig, uint64_t ns, uint32_t count)
{
	run_until(rig, ns - MOMENT_NS);
	assert_int_equal(status(rig)->vblanks, count - 1);
	run_until(rig, ns + MOMENT_NS);
	assert_int_equal(status(rig)->vblanks, count);
}

/* A frame of 640x480 is no whole number of nanoseconds. */
static void vblanks_keep_time_for_an_hour(void **state)
{
	const struct tycho_display_state vga = { { 25175, 640, 480, 800,
						   525 } };
	struct rig *rig = rig_of(state);
	uint64_t start_ns = emulator_time_ns(rig->emulator);

	post(rig, &vga);
	for (uint32_t frames = 1; frames < 300000; frames *= 6)
		check_vblank_at(
			rig, start_ns + llround(frames * 420000.0 / 25.175e-3),
			frames + 1);
}

static void a_vblank_is_on_time_beside_a_kernel(void **state)
{
	struct fixture *fixture = *state;
	struct rig *rig = fixture->rig;
	uint64_t due_ns = emulator_time_ns(rig->emulator) + FRAME_NS;

	post(rig, &(struct tycho_display_state){ svga });
	run_until(rig, due_ns - 200000);
	EMIT(&fixture->code, BRA);
	code_submit(&fixture->code, &rig->queue);
	while (status(rig)->vblanks == 1)
		emulator_advance(rig->emulator, 2 * due_ns);
	assert_int_equal(emulator_idle_ns(rig->emulator), 0);
	assert_in_range(emulator_time_ns(rig->emulator), due_ns - MOMENT_NS,
			due_ns + MOMENT_NS);
}

static void a_new_mode_begins_at_a_vblank(void **state)
{
	struct rig *rig = rig_of(state);
	uint64_t start_ns = emulator_time_ns(rig->emulator);

	post(rig, &(struct tycho_display_state){ svga });
	post(rig, &(struct tycho_display_state){ tiny });
	check_vblank_at(rig, start_ns + FRAME_NS, 2);
	check_vblank_at(rig, start_ns + FRAME_NS + TINY_FRAME_NS, 3);
}

static void only_what_was_asked_for_interrupts(void **state)
{
	const struct tycho_display_state on = { tiny };
	struct rig *rig = rig_of(state);

	post(rig, &on);
	run_to_vblank(rig);
	rig->interrupts = 0;
	run_to_vblank(rig);
	assert_int_equal(rig->interrupts, 0);
	post(rig, &on);
	run_to_vblank(rig);
	assert_int_equal(rig->interrupts, 1);
	capture(rig);
	assert_int_equal(rig->interrupts, 2);
	rig->control->display.control.vblank_interrupt = 1;
	rig_run_for(rig, 5 * TINY_FRAME_NS);
	assert_int_equal(rig->interrupts, 7);
}

static void state_is_latched_whole_and_only_at_a_vblank(void **state)
{
	struct rig *rig = rig_of(state);
	struct tycho_display_control *control = &rig->control->display.control;
	struct tycho_display_state next = {
		tiny, { plane_of(rig, filled(rig, 1, 0x112233), 1, 1) }
	};

	post(rig, &next);
	control->sequence++;
	control->state.planes[0].address = filled(rig, 1, 0x445566).address;
	assert_int_equal(*capture(rig), 0x112233);
	control->sequence++;
	emulator_ring_doorbell(rig->emulator);
	rig_run_for(rig, TINY_FRAME_NS / 2);
	assert_int_equal(status(rig)->latched, 2);
	assert_int_equal(*capture(rig), 0x445566);
	assert_int_equal(status(rig)->latched, 4);
}

static uint32_t rgb(double red, double green, double blue)
{
	return lround(red) << 16 | lround(green) << 8 | lround(blue);
}

static uint32_t decode(enum tycho_plane_format format, const uint8_t *byte)
{
	if (format == TYCHO_PLANE_RGB565)
		return rgb((byte[1] >> 3) * 255 / 31.0,
			   ((byte[1] & 7) << 3 | byte[0] >> 5) * 255 / 63.0,
			   (byte[0] & 31) * 255 / 31.0);
	if (format == TYCHO_PLANE_XBGR8888 || format == TYCHO_PLANE_ABGR8888)
		return rgb(byte[0], byte[1], byte[2]);
	return rgb(byte[2], byte[1], byte[0]);
}

static uint32_t over(const uint8_t *front, uint32_t back)
{
	double channels[3];

	for (int i = 0; i < 3; i++)
		channels[i] = fmin(front[i] + (back >> 8 * i & 255) *
						      (1 - front[3] / 255.0),
				   255);
	return rgb(channels[2], channels[1], channels[0]);
}

static uint32_t below(struct fixture *fixture, uint32_t limit)
{
	return fixture_random(fixture) % limit;
}

/* Returns its top left pixel. */
static const uint8_t *random_plane(struct fixture *fixture, uint32_t max_size,
				   struct tycho_display_plane *plane)
{
	uint32_t pixel = plane->format == TYCHO_PLANE_RGB565 ? 2 : 4;
	uint32_t offset = pixel * below(fixture, 2000);
	struct rig *rig = fixture->rig;
	struct rig_buffer buffer;
	size_t bytes;

	plane->width = 1 + below(fixture, max_size);
	plane->height = 1 + below(fixture, max_size);
	plane->x = below(fixture, WIDTH - plane->width + 1);
	plane->y = below(fixture, HEIGHT - plane->height + 1);
	plane->pitch = pixel * (plane->width + below(fixture, 100));
	bytes = offset + (size_t)plane->pitch * plane->height;
	buffer = (below(fixture, 2) ? rig_map : rig_map_system)(
		rig, &rig->space, bytes, TYCHO_PTE_READ);
	if (!buffer.cpu)
		abort();
	for (size_t i = 0; i < bytes; i++)
		((uint8_t *)buffer.cpu)[i] = below(fixture, 256);
	plane->page_table = rig->space.root;
	plane->address = buffer.address + offset;
	return (uint8_t *)buffer.cpu + offset;
}

static const uint8_t *pixel_at(const struct tycho_display_plane *plane,
			       const uint8_t *first, size_t x, size_t y)
{
	x -= plane->x;
	y -= plane->y;
	if (x >= plane->width || y >= plane->height)
		return NULL;
	return first + y * plane->pitch +
	       x * (plane->format == TYCHO_PLANE_RGB565 ? 2 : 4);
}

static void random_planes_are_composed_as_specified(void **state)
{
	struct rig *rig = rig_of(state);

	for (int round = 0; round < 15; round++) {
		struct tycho_display_state next = {
			svga,
			{ { .format = TYCHO_PLANE_XRGB8888 + round % 5 },
			  { .format = TYCHO_PLANE_ARGB8888 } }
		};
		struct tycho_display_plane *planes = next.planes;
		const uint8_t *back = random_plane(*state, HEIGHT, &planes[0]);
		const uint8_t *front =
			random_plane(*state, TYCHO_CURSOR_MAX_SIZE, &planes[1]);
		const uint32_t *frame;

		post(rig, &next);
		frame = capture(rig);
		for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++) {
			size_t x = i % WIDTH, y = i / WIDTH;
			const uint8_t *at = pixel_at(&planes[0], back, x, y);
			uint32_t colour = at ? decode(planes[0].format, at) : 0;

			at = pixel_at(&planes[1], front, x, y);
			assert_int_equal(frame[i],
					 at ? over(at, colour) : colour);
		}
	}
}

static void a_page_that_cannot_be_read_is_black(void **state)
{
	const size_t page = TYCHO_PAGE_BYTES / 4;
	struct rig *rig = rig_of(state);
	struct rig_buffer white = filled(rig, 6 * page, 0xffffff);
	uint64_t *entries = rig_entry(rig, &rig->space, white.address,
				      TYCHO_TABLE_LEVELS - 1);
	const uint32_t *frame;

	entries[1] &= ~TYCHO_PTE_VALID;
	entries[2] |= TYCHO_PTE_PRIVILEGED;
	entries[3] |= TYCHO_PTE_ADDRESS;
	post(rig, &(struct tycho_display_state){
			  svga, { plane_of(rig, white, WIDTH, 7) } });
	frame = capture(rig);
	for (size_t i = 0; i < 5 * page; i++)
		assert_int_equal(frame[i], i / page % 4 ? 0 : 0xffffff);
}

static void a_capture_obeys_the_page_tables(void **state)
{
	struct rig *rig = rig_of(state);
	struct rig_buffer read_only =
		rig_map(rig, &rig->space, 1, TYCHO_PTE_READ);

	post(rig, &(struct tycho_display_state){
			  svga, { plane_of(rig, filled(rig, 1, 1), 1, 1) } });
	assert_int_equal(capture_to(rig, read_only.address),
			 TYCHO_FAULT_PROTECTION);
	assert_int_equal(*(uint32_t *)read_only.cpu, 0);
	assert_int_equal(capture_to(rig, rig_alloc(rig, 1).address),
			 TYCHO_FAULT_UNMAPPED);
}

#define WORD(member) (offsetof(struct tycho_display_state, member) / 4)

static struct tycho_display_state good_state(struct rig *rig)
{
	struct rig_buffer buffer = filled(rig, 64, 0xff0000ff);

	return (struct tycho_display_state){ svga,
					     { plane_of(rig, buffer, 8, 8),
					       plane_of(rig, buffer, 8, 8) } };
}

static void show(struct rig *rig, const struct tycho_display_state *next)
{
	post(rig, next);
	rig_run_for(rig, 1000000000 / TYCHO_DISPLAY_MIN_HZ);
	assert_int_equal(status(rig)->latched,
			 rig->control->display.control.sequence);
}

static void a_state_that_breaks_a_rule_is_refused(void **state)
{
	static const uint32_t changes[][2] = {
		{ WORD(timing.clock_khz), 13000 },
		{ WORD(timing.clock_khz), 166000 },
		{ WORD(timing.width), 0 },
		{ WORD(timing.height), 628 },
		{ WORD(timing.total_width), WIDTH },
		{ WORD(timing.total_height), 0x80000274 },
		{ WORD(planes[0].address), 2 },
		{ WORD(planes[0].pitch), 28 },
		{ WORD(planes[0].pitch), 34 },
		{ WORD(planes[0].pitch), TYCHO_DISPLAY_MAX_PITCH + 4 },
		{ WORD(planes[0].format), TYCHO_PLANE_RGB565 + 1 },
		{ WORD(planes[0].x), WIDTH - 7 },
		{ WORD(planes[0].y), -4 },
		{ WORD(planes[0].height), 0 },
		{ WORD(planes[1].format), TYCHO_PLANE_XRGB8888 },
		{ WORD(planes[1].height), TYCHO_CURSOR_MAX_SIZE + 1 },
	};
	struct rig *rig = rig_of(state);
	const struct tycho_display_state good = good_state(rig);

	for (size_t i = 0; i < COUNT(changes); i++) {
		struct tycho_display_state bad = good;

		memcpy((uint32_t *)&bad + changes[i][0], &changes[i][1], 4);
		show(rig, &good);
		assert_int_equal(status(rig)->output, TYCHO_DISPLAY_ON);
		show(rig, &bad);
		assert_int_equal(status(rig)->output, TYCHO_DISPLAY_REFUSED);
		assert_int_equal(emulator_idle_ns(rig->emulator),
				 EMULATOR_FOREVER);
	}
}

/* For the sanitizers, above all. */
static void damaged_states_are_refused_or_shown(void **state)
{
	struct rig *rig = rig_of(state);
	struct tycho_display_state good = good_state(rig);
	struct rig_buffer frame = rig_alloc(rig, 16 << 20);
	int shown = 0;

	good.timing = tiny;
	for (int round = 0; round < 2000; round++) {
		struct tycho_display_state next = good;

		for (int i = 0; i < 3; i++)
			((uint8_t *)&next)[below(*state, sizeof(next))] ^=
				1 << below(*state, 8);
		show(rig, &next);
		if (status(rig)->output != TYCHO_DISPLAY_ON)
			continue;
		assert_int_equal(capture_to(rig, frame.address),
				 TYCHO_FAULT_NONE);
		shown++;
	}
	assert_in_range(shown, 50, 1000);
}

static void a_reset_of_the_core_leaves_it_on(void **state)
{
	struct rig *rig = rig_of(state);
	const struct tycho_display_state good = good_state(rig);
	uint64_t start_ns = emulator_time_ns(rig->emulator);

	post(rig, &good);
	rig_restart(rig);
	check_vblank_at(rig, start_ns + FRAME_NS, 2);
	assert_int_equal(*capture(rig), 0xff);
}

static double time_stores(struct fixture *fixture)
{
	uint64_t start_ns = emulator_time_ns(fixture->rig->emulator);

	code_begin(&fixture->code);
	fixture->code.launch.grid[0] = 512;
	fixture->code.launch.block[0] = 256;
	code_thread_index(&fixture->code, 0);
	code_store_word(&fixture->code, 0, 0);
	fixture_run(fixture);
	return (double)(emulator_time_ns(fixture->rig->emulator) - start_ns);
}

/* 800 x 600 x 4 bytes a frame are 116 MB/s, of the 500 that this memory has. */
static void its_reads_take_their_share_of_memory(void **state)
{
	struct fixture *fixture =
		fixture_change_chip(state, "memory_gb_per_s=0.5");
	struct rig *rig = fixture->rig;
	double alone_ns = time_stores(fixture);

	post(rig,
	     &(struct tycho_display_state){
		     svga, { plane_of(rig, fixture->data, WIDTH, HEIGHT) } });
	assert_float_equal(alone_ns / time_stores(fixture), 1 - 116 / 500.0,
			   0.01);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(it_wakes_the_device_only_while_it_is_on),
		RIG_TEST(vblanks_keep_time_for_an_hour),
		RIG_TEST(a_vblank_is_on_time_beside_a_kernel),
		RIG_TEST(a_new_mode_begins_at_a_vblank),
		RIG_TEST(only_what_was_asked_for_interrupts),
		RIG_TEST(state_is_latched_whole_and_only_at_a_vblank),
		RIG_TEST(random_planes_are_composed_as_specified),
		RIG_TEST(a_page_that_cannot_be_read_is_black),
		RIG_TEST(a_capture_obeys_the_page_tables),
		RIG_TEST(a_state_that_breaks_a_rule_is_refused),
		RIG_TEST(damaged_states_are_refused_or_shown),
		RIG_TEST(a_reset_of_the_core_leaves_it_on),
		RIG_TEST(its_reads_take_their_share_of_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
