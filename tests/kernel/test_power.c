// SPDX-License-Identifier: MIT
/* Runtime and system suspend. */
#include <sys/mman.h>

#include "jobs.h"
#include "kms.h"
#include "system.h"

static void an_idle_device_suspends_and_a_job_wakes_it(void **state)
{
	uint32_t queue = queue_ordinary(*state);

	write_file(power_path("autosuspend_delay_ms"), "20");
	for (uint32_t jobs = 1; jobs <= 3; jobs++) {
		check_queue_computes(*state, queue);
		AWAIT(device_is_suspended());
		assert_int_equal(queue_slot(*state, queue), -1);
		assert_int_equal(queue_timing(*state, queue).switches, jobs);
	}
	/* A bind needs no device. */
	vm_unmap(*state, ARENA_ADDRESS, PAGE);
	assert_true(device_is_suspended());
	assert_int_equal(device_status(*state).resets, 0);
}

static void a_long_running_kernel_keeps_it_awake(void **state)
{
	struct spinner spinner;

	spinner_start(*state, &spinner, DRM_TYCHO_PRIORITY_LOW, ONE_THREAD);
	await_change(spinner.count);
	usleep(200 * 1000);
	assert_false(device_is_suspended());
	*spinner.stop = 1;
	AWAIT(device_is_suspended());
}

static uint64_t system_suspends(void)
{
	return number_after(read_file("/sys/power/suspend_stats/success"), "");
}

/* One is counted just after the work that it stopped has gone on. */
static uint64_t moves(struct client *client)
{
	struct drm_tycho_paging paging = device_memory(client).paging;

	return paging.moves_to_system + paging.moves_to_device;
}

/* Other drivers may wait for our fences as they suspend. */
static void jobs_go_on_while_other_devices_suspend(void **state)
{
	struct spinner spinner = spinner_create(*state, ONE_THREAD);
	uint32_t queue = queue_ordinary(*state);
	int fence = job_start(*state, queue, spinner.job);
	uint32_t preemptions;

	await_change(spinner.count);
	/* This calls every driver's suspend, but not its suspend_late. */
	write_file("/sys/power/pm_test", "devices");
	write_file("/sys/power/state", "freeze");
	*spinner.stop = 1;
	assert_false(fence_finish(fence));
	/* Only the moves of its buffers, off the card and back, have stopped it. */
	preemptions = queue_timing(*state, queue).preemptions;
	assert_true(preemptions);
	AWAIT(preemptions <= moves(*state));
}

/* The kernel counts its iterations in a register, and in memory too. */
static void a_jobs_result_survives_a_suspend_in_its_middle(void **state)
{
	struct client *client = *state;
	volatile uint64_t *stop = client_alloc(client, 2 * sizeof(*stop));
	volatile uint64_t *count = client_word(client);
	struct job job = job_launch(client, KERNEL_TALLY,
				    client_address(client, stop),
				    client_address(client, count));
	uint32_t queue = queue_ordinary(client);
	uint64_t suspends = system_suspends();
	int fence = job_start(client, queue, job);

	await_change(count);
	/* QEMU cannot wake this guest: suspend every device, and turn back. */
	write_file("/sys/power/pm_test", "platform");
	write_file("/sys/power/state", "freeze");
	assert_int_equal(system_suspends(), suspends + 1);

	await_change(count);
	*stop = 1;
	assert_false(fence_finish(fence));
	assert_int_equal(stop[1], *count);
	assert_true(queue_timing(client, queue).preemptions);
	assert_int_equal(device_status(client).resets, 0);
	check_queue_computes(client, queue);
}

static void buffers_keep_their_contents_through_a_suspend(void **state)
{
	struct client *client = *state;
	struct buffer buffer = buffer_create_at(
		client, 4 << 20, DRM_TYCHO_BO_DEVICE, SPARE_ADDRESS);
	uint32_t queue = queue_ordinary(client);
	size_t words = buffer.bytes / sizeof(*buffer.words);

	for (size_t i = 0; i < words; i++)
		buffer.words[i] = ~i;
	write_file("/sys/power/pm_test", "platform");
	write_file("/sys/power/state", "freeze");
	/* So it would not have mattered if the card had lost its power. */
	assert_int_equal(device_memory(client).free_bytes,
			 device_memory(client).buffer_bytes);

	AWAIT(gpu_read(client, queue, SPARE_ADDRESS + 8) == ~1ULL &&
	      device_memory(client).paging.bytes_to_device >= buffer.bytes);
	for (size_t i = 0; i < words; i++)
		assert_int_equal(buffer.words[i], ~i);
}

static void the_picture_comes_back_after_a_suspend(void **state)
{
	struct kms *kms = *state;
	uint64_t suspends = system_suspends();
	uint32_t second = fb_of_colour(kms, 0x654321);

	kms_flip(kms, fb_of_colour(kms, 0x123456));
	write_file("/sys/power/pm_test", "platform");
	write_file("/sys/power/state", "freeze");
	assert_int_equal(system_suspends(), suspends + 1);
	assert_int_equal(device_memory(kms->client).free_bytes,
			 device_memory(kms->client).buffer_bytes);
	check_screen_is(kms, 0x123456);
	kms_flip(kms, second);
	check_screen_is(kms, 0x654321);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		CLIENT_TEST(an_idle_device_suspends_and_a_job_wakes_it),
		CLIENT_TEST(a_long_running_kernel_keeps_it_awake),
		CLIENT_TEST(jobs_go_on_while_other_devices_suspend),
		CLIENT_TEST(a_jobs_result_survives_a_suspend_in_its_middle),
		CLIENT_TEST(buffers_keep_their_contents_through_a_suspend),
		KMS_TEST(the_picture_comes_back_after_a_suspend),
	};

	/* The 9p transport does not resume, so no page can be read afterwards. */
	if (mlockall(MCL_CURRENT))
		return 1;
	return cmocka_run_group_tests(tests, NULL, NULL);
}
