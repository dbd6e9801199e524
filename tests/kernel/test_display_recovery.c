// SPDX-License-Identifier: MIT
/*
 * Usage: test_display_recovery [function]
 * The display beside faults, resets, a full card and unbinding. placement.sh gives it
 * a guest with a small card.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "jobs.h"
#include "kms.h"
#include "system.h"

#define RED 0xff0000
#define GREEN 0x00ff00
#define MIB (1ULL << 20)

static bool is_function;

/* One in system memory needs the bus too. */
static uint32_t green_fb(struct kms *kms, uint64_t bytes, uint32_t flags,
			 struct buffer *buffer)
{
	int dma_buf;
	uint32_t fb;

	*buffer = buffer_create_at(kms->client, bytes, flags, SPARE_ADDRESS);
	for (size_t i = 0; i < FRAME_BYTES / sizeof(*buffer->words); i++)
		buffer->words[i] = GREEN * 0x100000001ULL;
	dma_buf = kms_export(kms, buffer);
	fb = fb_of_dma_buf(kms, dma_buf);
	close(dma_buf);
	return fb;
}

static void release(struct kms *kms, uint32_t fb, struct buffer *buffer)
{
	assert_false(drmModeRmFB(kms->fd, fb));
	buffer_destroy(kms->client, buffer);
}

static void a_flip_goes_ahead_when_its_job_faults(void **state)
{
	struct kms *kms = *state;
	struct client *client = kms->client;
	int fence = job_start(client, queue_ordinary(client),
			      job_launch(client, KERNEL_TRAP, 0, 0));

	assert_false(kms_commit(kms, fb_of_colour(kms, RED), fence, NULL));
	kms_await_flip(kms);
	assert_int_equal(fence_finish(fence), EFAULT);
	check_screen_is(kms, RED);
}

static void flips_go_on_through_a_hang_and_its_reset(void **state)
{
	struct kms *kms = *state;
	struct client *client = kms->client;
	unsigned int usual = set_parameter("firmware_timeout_ms", 500);
	uint32_t resets = device_status(client).resets;
	struct buffer buffer;
	uint32_t fb = green_fb(kms, FRAME_BYTES, DRM_TYCHO_BO_SYSTEM, &buffer);
	int fence;

	kms_flip(kms, fb);
	check_screen_is(kms, GREEN);
	assert_true(inject("hang"));
	fence = job_start(client, queue_ordinary(client),
			  job_set(client, client_word(client), 1));
	while (!fence_signals_within(fence, 0)) {
		assert_false(kms_commit(kms, fb, -1, NULL));
		check_screen_is(kms, GREEN);
		kms_await_flip(kms);
	}
	close(fence);
	set_parameter("firmware_timeout_ms", usual);
	assert_true(device_status(client).resets > resets);
	kms_flip(kms, fb_of_colour(kms, RED));
	check_screen_is(kms, RED);
	release(kms, fb, &buffer);
}

static void a_lost_interrupt_only_delays_the_display(void **state)
{
	uint32_t fb = fb_of_colour(*state, RED);

	assert_true(inject("lost-interrupt"));
	kms_flip(*state, fb);
	assert_true(inject("lost-interrupt"));
	check_screen_is(*state, RED);
	assert_true(inject("lost-interrupt"));
	kms_flip(*state, fb);
}

static void capture_for_ever(struct child *parent)
{
	struct kms kms = { .client = client_open() };

	kms_capture(&kms);
	child_send(parent, 0);
	for (;;)
		kms_capture(&kms);
}

static void kill_a_capture(void)
{
	struct child child = child_start(capture_for_ever);

	child_receive(&child);
	usleep(5000);
	assert_false(kill(child.pid, SIGKILL));
	assert_int_equal(waitpid(child.pid, NULL, 0), child.pid);
	close(child.socket);
}

static void a_killed_capture_leaves_the_next_one_right(void **state)
{
	kms_flip(*state, fb_of_colour(*state, RED));
	kill_a_capture();
	kms_flip(*state, fb_of_colour(*state, GREEN));
	check_screen_is(*state, GREEN);
}

static void it_keeps_the_device_awake_while_it_is_on(void **state)
{
	struct kms *kms = *state;
	uint32_t fb = fb_of_colour(kms, RED);

	write_file(power_path("autosuspend_delay_ms"), "20");
	AWAIT(device_is_suspended());
	kms_show(kms, fb);
	usleep(200 * 1000);
	assert_false(device_is_suspended());
	check_screen_is(kms, RED);
	assert_false(drmModeRmFB(kms->fd, fb));
	AWAIT(device_is_suspended());
	write_file(power_path("autosuspend_delay_ms"), "10000");
}

static void the_shown_buffer_stays_while_the_card_is_filled(void **state)
{
	struct kms *kms = *state;
	struct client *other = client_open();
	struct buffer buffer, most;
	uint32_t fb = green_fb(kms, 12 * MIB, DRM_TYCHO_BO_DEVICE, &buffer);

	kms_flip(kms, fb);
	assert_int_equal(buffer_advise(kms->client, &buffer,
				       DRM_TYCHO_ADVICE_MOVE_TO_SYSTEM),
			 EBUSY);
	assert_false(buffer_advise(kms->client, &buffer,
				   DRM_TYCHO_ADVICE_MOVE_TO_DEVICE));
	/* Long enough for its owner to count as idle. */
	usleep(100 * 1000);
	most = buffer_create_at(other, device_memory(other).max_device_bytes,
				DRM_TYCHO_BO_DEVICE, SPARE_ADDRESS);
	assert_int_equal(device_memory(kms->client).paging.evictions, 0);
	check_screen_is(kms, GREEN);

	/* Off the screen it can be evicted, and is then shown where it has gone. */
	kms_show(kms, fb_of_colour(kms, RED));
	AWAIT(!buffer_advise(other, &most, DRM_TYCHO_ADVICE_MOVE_TO_DEVICE));
	assert_true(device_memory(kms->client).resident_bytes < buffer.bytes);
	kms_flip(kms, fb);
	check_screen_is(kms, GREEN);
	release(kms, fb, &buffer);
	buffer_destroy(other, &most);
	client_close(other);
}

static void a_large_buffer_is_shown_from_system_memory(void **state)
{
	struct kms *kms = *state;
	struct buffer buffer;
	uint32_t fb = green_fb(kms, 32 * MIB, DRM_TYCHO_BO_DEVICE, &buffer);

	assert_true(device_memory(kms->client).resident_bytes >= buffer.bytes);
	kms_flip(kms, fb);
	assert_true(device_memory(kms->client).resident_bytes < MIB);
	check_screen_is(kms, GREEN);
	release(kms, fb, &buffer);
}

static void a_reset_of_the_function_restores_the_picture(void **state)
{
	char path[128];

	if (!is_function) {
		print_message("ivshmem has no function-level reset\n");
		skip();
	}
	snprintf(path, sizeof(path), DRIVER_DIRECTORY "/%s/reset",
		 device_name());
	kms_flip(*state, fb_of_colour(*state, RED));
	write_file(path, "1");
	check_screen_is(*state, RED);
	kms_flip(*state, fb_of_colour(*state, GREEN));
	check_screen_is(*state, GREEN);
}

static void unbinding_ends_a_flip_that_waits_and_saves_its_buffer(void **state)
{
	struct kms *kms = *state;
	struct spinner spinner = spinner_create(kms->client, ONE_THREAD);
	const char *device = device_name();
	struct buffer buffer;
	uint32_t fb = green_fb(kms, FRAME_BYTES, DRM_TYCHO_BO_DEVICE, &buffer);
	int running, shown;

	kms_flip(kms, fb_of_colour(kms, RED));
	kill_a_capture();
	running = job_start(kms->client, queue_ordinary(kms->client),
			    spinner.job);
	assert_false(kms_commit(kms, fb, running, &shown));
	write_file(DRIVER_DIRECTORY "/unbind", device);
	assert_int_equal(fence_finish(running), ENODEV);
	assert_false(fence_finish(shown));
	assert_int_equal(drmModePageFlip(kms->fd, kms->crtc, fb, 0, NULL),
			 -ENODEV);

	/* The new driver's first buffer takes the same part of the card. */
	write_file(DRIVER_DIRECTORY "/bind", device);
	kms_teardown(state);
	kms_setup(state);
	kms_flip(*state, fb_of_colour(*state, RED));
	check_screen_is(*state, RED);
	assert_int_equal((uint32_t)buffer.words[1000], GREEN);
}

static void nothing_waits_for_a_card_that_is_pulled_out(void **state)
{
	struct kms *kms = *state;
	uint32_t fb = fb_of_colour(kms, RED);

	kms_flip(kms, fb);
	kms_capture(kms);
	assert_true(inject("unplug"));
	kms_flip(kms, fb);
	assert_int_equal(
		client_ioctl(kms->client, DRM_IOCTL_TYCHO_CAPTURE,
			     &(struct drm_tycho_capture){ kms->frame.handle }),
		ENODEV);
	write_file(DRIVER_DIRECTORY "/unbind", device_name());
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		KMS_TEST(a_flip_goes_ahead_when_its_job_faults),
		KMS_TEST(flips_go_on_through_a_hang_and_its_reset),
		KMS_TEST(a_lost_interrupt_only_delays_the_display),
		KMS_TEST(a_killed_capture_leaves_the_next_one_right),
		KMS_TEST(it_keeps_the_device_awake_while_it_is_on),
		KMS_TEST(the_shown_buffer_stays_while_the_card_is_filled),
		KMS_TEST(a_large_buffer_is_shown_from_system_memory),
		KMS_TEST(a_reset_of_the_function_restores_the_picture),
		KMS_TEST(unbinding_ends_a_flip_that_waits_and_saves_its_buffer),
		KMS_TEST(nothing_waits_for_a_card_that_is_pulled_out),
	};

	is_function = argc > 1 && !strcmp(argv[1], "function");
	return cmocka_run_group_tests(tests, NULL, NULL);
}
