// SPDX-License-Identifier: MIT
/*
 * Usage: test_display [PATTERN]
 * What the display shows, and when. The pattern picks tests by name.
 */
#include <linux/dma-buf.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "jobs.h"
#include "kms.h"
#include "lib/clock.h"
#include "system.h"

#define RED 0xff0000
#define GREEN 0x00ff00
#define TWO_PIXELS(colour) ((colour) * 0x100000001ULL)
#define CURSOR_SIZE 64
/* The 28 lines from a blank's interrupt to its timestamp. */
#define BLANK_NS 739200
/* For an interrupt and a wake-up, even on a debug kernel. */
#define LATENCY_NS 300000

static void each_format_shows_its_colours(void **state)
{
	static const struct {
		uint32_t format, bytes, pixel;
	} oranges[] = {
		{ DRM_FORMAT_XRGB8888, 4, 0x12ff8200 },
		{ DRM_FORMAT_ARGB8888, 4, 0xffff8200 },
		{ DRM_FORMAT_XBGR8888, 4, 0x120082ff },
		{ DRM_FORMAT_ABGR8888, 4, 0xff0082ff },
		{ DRM_FORMAT_RGB565, 2, 0xfc00fc00 },
	};

	for (size_t i = 0; i < COUNT(oranges); i++) {
		struct dumb dumb =
			dumb_create(*state, WIDTH, HEIGHT, oranges[i].pixel);

		kms_show(*state, fb_try(*state, dumb.handle, oranges[i].format,
					WIDTH * oranges[i].bytes, 0));
		check_screen_is(*state, 0xff8200);
	}
}

static void a_part_of_a_larger_framebuffer_is_shown(void **state)
{
	const uint32_t stride = 1001, first = 1027, left = 33, top = 7;
	struct dumb dumb = dumb_create(*state, 1024, 700, 0);
	struct kms *kms = *state;
	const uint32_t *frame;
	uint32_t fb;

	for (size_t i = 0; i < dumb.bytes / 4; i++)
		dumb.pixels[i] = i;
	assert_false(drmModeAddFB2(kms->fd, 900, 650, DRM_FORMAT_XRGB8888,
				   (uint32_t[4]){ dumb.handle },
				   (uint32_t[4]){ 4 * stride },
				   (uint32_t[4]){ 4 * first }, &fb, 0));
	assert_false(drmModeSetCrtc(kms->fd, kms->crtc, fb, left, top,
				    &kms->connector, 1, &kms->mode));
	frame = kms_capture(kms);
	for (uint32_t i = 0; i < WIDTH * HEIGHT; i++)
		if (frame[i] !=
		    first + (top + i / WIDTH) * stride + left + i % WIDTH)
			fail_msg("pixel %u is %u", i, frame[i]);
}

static void the_cursor_is_blended_and_clipped(void **state)
{
	static const int places[][2] = {
		{ 100, 50 }, { -20, -30 }, { 900, 0 }, { 770, 590 }
	};
	struct dumb cursor = dumb_create(*state, CURSOR_SIZE, CURSOR_SIZE, 0);
	struct kms *kms = *state;

	/* Four fifths opaque, and each pixel names its column and row. */
	for (int i = 0; i < CURSOR_SIZE * CURSOR_SIZE; i++)
		cursor.pixels[i] = 0xcc000000 | i % CURSOR_SIZE << 8 |
				   i / CURSOR_SIZE;
	kms_show(kms, fb_of_colour(kms, RED));
	assert_false(drmModeSetCursor(kms->fd, kms->crtc, cursor.handle,
				      CURSOR_SIZE, CURSOR_SIZE));
	for (size_t n = 0; n < COUNT(places); n++) {
		const uint32_t *frame;

		assert_false(drmModeMoveCursor(kms->fd, kms->crtc, places[n][0],
					       places[n][1]));
		frame = kms_capture(kms);
		for (int i = 0; i < WIDTH * HEIGHT; i++) {
			uint32_t x = i % WIDTH - places[n][0];
			uint32_t y = i / WIDTH - places[n][1];

			if (frame[i] != (x < CURSOR_SIZE && y < CURSOR_SIZE ?
						 0x330000 | x << 8 | y :
						 RED))
				fail_msg("pixel %d is %#x", i, frame[i]);
		}
	}
}

static void what_a_job_draws_is_shown_wherever_it_is(void **state)
{
	static const uint32_t flags[] = { 0, DRM_TYCHO_BO_DEVICE,
					  DRM_TYCHO_BO_SYSTEM };
	struct kms *kms = *state;
	struct client *client = kms->client;
	uint32_t queue = queue_ordinary(client);

	for (uint32_t i = 0; i < COUNT(flags); i++) {
		struct buffer buffer = buffer_create_at(
			client, FRAME_BYTES, flags[i], SPARE_ADDRESS);
		int dma_buf = kms_export(kms, &buffer);
		int drawn = job_start(client, queue,
				      job_copy(client, SPARE_ADDRESS, 0,
					       FRAME_BYTES, TWO_PIXELS(i + 1)));

		assert_false(kms_commit(kms, fb_of_dma_buf(kms, dma_buf), drawn,
					NULL));
		kms_await_flip(kms);
		check_screen_is(kms, i + 1);
		assert_false(fence_finish(drawn));
		close(dma_buf);
	}
	/* Only the capture's buffer has moved. */
	assert_int_equal(device_memory(client).paging.moves_to_system, 1);
	assert_int_equal(device_memory(client).paging.moves_to_device, 0);
}

/* It waits for a fence in a dma-buf, or if that is -1 for IN_FENCE_FD. */
static void check_flip_waits(struct kms *kms, uint32_t green_fb, int dma_buf)
{
	struct spinner spinner = spinner_create(kms->client, ONE_THREAD);
	uint32_t red_fb = fb_of_colour(kms, RED);
	struct dma_buf_import_sync_file import = { DMA_BUF_SYNC_WRITE };
	int shown;

	kms_flip(kms, red_fb);
	import.fd = job_start(kms->client, queue_ordinary(kms->client),
			      spinner.job);
	if (dma_buf >= 0)
		assert_false(drmIoctl(dma_buf, DMA_BUF_IOCTL_IMPORT_SYNC_FILE,
				      &import));
	assert_false(kms_commit(kms, green_fb, dma_buf < 0 ? import.fd : -1,
				&shown));
	assert_int_equal(kms_commit(kms, red_fb, -1, NULL), EBUSY);
	kms_await_vblanks(kms, 1);
	check_screen_is(kms, RED);
	assert_false(fence_signals_within(shown, 0));

	*spinner.stop = 1;
	kms_await_flip(kms);
	assert_true(fence_signals_within(import.fd, 0));
	assert_false(fence_finish(shown));
	check_screen_is(kms, GREEN);
	close(import.fd);
}

static void a_flip_waits_for_its_fence(void **state)
{
	check_flip_waits(*state, fb_of_colour(*state, GREEN), -1);
}

static void fill_green(volatile uint64_t *words)
{
	for (size_t i = 0; i < FRAME_BYTES / sizeof(*words); i++)
		words[i] = TWO_PIXELS(GREEN);
}

static void a_flip_waits_for_a_fence_in_its_buffer(void **state)
{
	struct kms *kms = *state;
	struct buffer buffer = buffer_create(kms->client, FRAME_BYTES, 0);
	int dma_buf = kms_export(kms, &buffer);

	fill_green(buffer.words);
	check_flip_waits(kms, fb_of_dma_buf(kms, dma_buf), dma_buf);
	close(dma_buf);
}

static void so_does_a_flip_to_another_drivers_buffer(void **state)
{
	int memfd = memfd_create("frame", MFD_ALLOW_SEALING);
	int dma_buf = udmabuf_create(memfd, 2 << 20);

	fill_green(mmap(NULL, FRAME_BYTES, PROT_WRITE, MAP_SHARED, memfd, 0));
	check_flip_waits(*state, fb_of_dma_buf(*state, dma_buf), dma_buf);
	close(dma_buf);
	close(memfd);
}

static void a_flip_waits_for_no_other_job_that_maps_its_buffer(void **state)
{
	struct kms *kms = *state;
	struct client *client = kms->client;
	struct buffer buffer =
		buffer_create_at(client, FRAME_BYTES, 0, SPARE_ADDRESS);
	struct spinner spinner = spinner_create(client, ONE_THREAD);
	int dma_buf = kms_export(kms, &buffer), running;

	kms_flip(kms, fb_of_colour(kms, RED));
	running = job_start(client, queue_ordinary(client), spinner.job);
	await_change(spinner.count);
	kms_flip(kms, fb_of_dma_buf(kms, dma_buf));
	assert_false(fence_signals_within(running, 0));
	*spinner.stop = 1;
	assert_false(fence_finish(running));
	close(dma_buf);
}

/* On the free clock, device time may fall behind by any amount. */
static void check_frames_apart(struct flip first, struct flip last)
{
	int64_t late_ns = last.ns - first.ns -
			  (last.sequence - first.sequence) * FRAME_NS;

	assert_true(last.sequence > first.sequence);
	assert_true(last.ns > first.ns);
	if (clock_is_shared())
		assert_in_range(llabs(late_ns), 0, LATENCY_NS / 4);
}

static void flips_come_at_each_vblank_with_its_time(void **state)
{
	struct kms *kms = *state;
	const uint32_t fbs[] = { fb_of_colour(kms, RED),
				 fb_of_colour(kms, GREEN) };
	const int64_t start_ns = (int64_t)monotonic_ns();
	const struct flip first = kms_flip(kms, fbs[0]);

	for (uint32_t i = 1; i <= 20; i++) {
		struct flip flip;
		int64_t now_ns;

		assert_false(drmModePageFlip(kms->fd, kms->crtc, fbs[i % 2],
					     DRM_MODE_PAGE_FLIP_EVENT, NULL));
		flip = kms_await_flip(kms);
		now_ns = (int64_t)monotonic_ns();
		check_frames_apart(first, flip);
		assert_true(now_ns - start_ns >= i * FRAME_NS);
		assert_true(now_ns >= flip.ns - BLANK_NS);
		if (!clock_is_shared())
			continue;
		assert_int_equal(flip.sequence, first.sequence + i);
		/* Even a kernel with KASAN wakes us before the blank ends. */
		assert_in_range(now_ns - (flip.ns - BLANK_NS), 0, BLANK_NS);
	}
}

static uint64_t interrupts(void)
{
	return number_after(
		output_of("awk '/tycho/ { print $2 + $3 }' /proc/interrupts"),
		"");
}

static void vblanks_are_counted_and_timed_with_no_interrupt(void **state)
{
	struct kms *kms = *state;
	struct flip first = kms_flip(kms, fb_of_colour(kms, RED));
	uint64_t before = interrupts(), sequence, ns;

	usleep(300 * 1000);
	assert_int_equal(interrupts(), before);
	assert_false(drmCrtcGetSequence(kms->fd, kms->crtc, &sequence, &ns));
	check_frames_apart(first, (struct flip){ sequence, (int64_t)ns });
}

static void a_cursors_moves_wait_for_no_vblank(void **state)
{
	struct dumb cursor = dumb_create(*state, CURSOR_SIZE, CURSOR_SIZE, ~0U);
	struct kms *kms = *state;
	uint64_t before, after;

	kms_show(kms, fb_of_colour(kms, RED));
	assert_false(drmModeSetCursor(kms->fd, kms->crtc, cursor.handle,
				      CURSOR_SIZE, CURSOR_SIZE));
	assert_false(drmCrtcGetSequence(kms->fd, kms->crtc, &before, NULL));
	for (int i = 0; i < 200; i++)
		assert_false(drmModeMoveCursor(kms->fd, kms->crtc, i, 0));
	assert_false(drmCrtcGetSequence(kms->fd, kms->crtc, &after, NULL));
	assert_in_range(after - before, 0, 190);
}

static void what_the_engine_cannot_show_is_refused(void **state)
{
	const uint32_t format = DRM_FORMAT_XRGB8888, pitch = 4 * WIDTH;
	struct drm_tycho_bo_create managed = { FRAME_BYTES,
					       DRM_TYCHO_BO_MANAGED };
	uint32_t small = dumb_create(*state, WIDTH, HEIGHT, 0).handle;
	struct kms *kms = *state;
	uint32_t large, fb, unused;
	uint64_t bytes;

	assert_false(drmModeCreateDumbBuffer(kms->fd, 20000, HEIGHT, 32, 0,
					     &large, &unused, &bytes));
	assert_false(drmIoctl(kms->fd, DRM_IOCTL_TYCHO_BO_CREATE, &managed));
	assert_false(fb_try(kms, managed.handle, format, pitch, 0));
	assert_false(fb_try(kms, small, format, pitch, PAGE));
	assert_false(fb_try(kms, large, format, pitch + 2, 0));
	assert_false(fb_try(kms, large, format, pitch, 2));
	assert_false(fb_try(kms, large, format, 65540, 0));
	assert_false(fb_try(kms, large, DRM_FORMAT_RGB888, pitch, 0));

	fb = fb_try(kms, large, format, 65536, 0);
	kms_show(kms, fb);
	assert_int_equal(drmModeSetCursor(kms->fd, kms->crtc, small, 257, 8),
			 -EINVAL);
	assert_int_equal(drmModeSetPlane(kms->fd, kms->primary, kms->crtc, fb,
					 0, 0, 0, WIDTH, HEIGHT, 0, 0,
					 WIDTH << 15, HEIGHT << 15),
			 -ERANGE);
	kms->mode.clock /= 4;
	assert_int_equal(kms_commit(kms, fb, -1, NULL), EINVAL);
}

static int capture_error(struct client *client, uint64_t bytes)
{
	struct buffer buffer = buffer_create(client, bytes, 0);
	struct drm_tycho_capture args = { buffer.handle };
	int error = client_ioctl(client, DRM_IOCTL_TYCHO_CAPTURE, &args);

	buffer_destroy(client, &buffer);
	return error;
}

static void capture_as_nobody(struct child *parent)
{
	struct client *client = client_open();

	become_nobody();
	assert_int_equal(capture_error(client, FRAME_BYTES), EACCES);
}

static void a_capture_needs_root_room_and_a_picture(void **state)
{
	static _Alignas(PAGE) const uint64_t constant[PAGE / 8];
	struct kms *kms = *state;
	uint32_t fb = fb_of_colour(kms, RED);
	struct buffer read_only;
	struct child nobody;

	kms_show(kms, fb);
	nobody = child_start(capture_as_nobody);
	child_finish(&nobody);
	assert_int_equal(capture_error(kms->client, FRAME_BYTES - PAGE),
			 ENOSPC);
	assert_false(buffer_wrap(kms->client, constant, PAGE,
				 DRM_TYCHO_USERPTR_READ_ONLY, &read_only));
	assert_int_equal(
		client_ioctl(kms->client, DRM_IOCTL_TYCHO_CAPTURE,
			     &(struct drm_tycho_capture){ read_only.handle }),
		EINVAL);
	assert_false(drmModeRmFB(kms->fd, fb));
	assert_int_equal(capture_error(kms->client, FRAME_BYTES), ENODATA);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		KMS_TEST(each_format_shows_its_colours),
		KMS_TEST(a_part_of_a_larger_framebuffer_is_shown),
		KMS_TEST(the_cursor_is_blended_and_clipped),
		KMS_TEST(what_a_job_draws_is_shown_wherever_it_is),
		KMS_TEST(a_flip_waits_for_its_fence),
		KMS_TEST(a_flip_waits_for_a_fence_in_its_buffer),
		KMS_TEST(so_does_a_flip_to_another_drivers_buffer),
		KMS_TEST(a_flip_waits_for_no_other_job_that_maps_its_buffer),
		KMS_TEST(flips_come_at_each_vblank_with_its_time),
		KMS_TEST(vblanks_are_counted_and_timed_with_no_interrupt),
		KMS_TEST(a_cursors_moves_wait_for_no_vblank),
		KMS_TEST(what_the_engine_cannot_show_is_refused),
		KMS_TEST(a_capture_needs_root_room_and_a_picture),
	};

	if (argc > 1)
		cmocka_set_test_filter(argv[1]);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
