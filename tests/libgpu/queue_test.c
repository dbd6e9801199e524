// SPDX-License-Identifier: MIT
/* Usage: queue_test KERNELS.gpu */
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "fixture.h"
#include "tycho_drm.h"

/* Enough to go through several buffers of commands. */
#define LAUNCHES 1500
#define NOBODY 65534

static const struct gpu_queue_options long_running = {
	.flags = GPU_QUEUE_LONG_RUNNING,
};

static void release(struct words flag)
{
	__atomic_store_n(flag.cpu, 1, __ATOMIC_RELEASE);
}

/* A spinning kernel keeps every launch in flight until the last is queued. */
static void check_many_in_flight(void)
{
	struct words flag = new_words(1, NULL), cell = new_words(1, NULL);
	uint32_t expected = 0;

	expect_success(launch("spin", 1, 1, flag.address, 1));
	for (uint32_t i = 0; i < LAUNCHES; i++) {
		expect_success(launch("fold", 1, 1, cell.address, i));
		expected = expected * 31 + i;
	}
	expect_error(gpu_queue_wait(queue, 0), -ETIME, "has not ended");
	assert_int_equal(*cell.cpu, 0);
	release(flag);
	expect_success(gpu_queue_wait(queue, PATIENCE_NS));
	assert_int_equal(*cell.cpu, expected);
}

static void launches_in_flight_keep_their_order_and_arguments(void **state)
{
	check_many_in_flight();
}

static void a_long_running_queue_takes_as_many_launches(void **state)
{
	new_queue(long_running);
	check_many_in_flight();
}

static uint64_t next_free_address(void)
{
	struct words words = new_words(1 << 18, NULL);

	gpu_buffer_destroy(words.buffer);
	return words.address;
}

static void command_memory_is_used_again(void **state)
{
	struct words cell = new_words(1, NULL);
	uint64_t settled = 0;

	for (int job = 0; job < 30; job++) {
		expect_success(gpu_queue_begin(queue));
		for (int i = 0; i < 200; i++)
			expect_success(launch("add_atomically", 1, 1,
					      cell.address, 1));
		expect_success(gpu_queue_submit(queue));
		expect_success(gpu_queue_wait(queue, PATIENCE_NS));
		if (job == 10)
			settled = next_free_address();
	}
	assert_int_equal(*cell.cpu, 30 * 200);
	assert_int_equal(next_free_address(), settled);
}

static void local_memory_grows_under_launches_in_flight(void **state)
{
	struct words flag = new_words(1, NULL), out = new_words(20 * 96, NULL);

	expect_success(launch("spin", 1, 1, flag.address, 1));
	expect_success(launch("local_16", 20, 96, out.address, 0));
	expect_success(launch("local_200", 20, 96, out.address, 0));
	release(flag);
	expect_success(gpu_queue_wait(queue, PATIENCE_NS));
	expect_success(run("local_16", 20, 96, out.address, 0));
	for (uint32_t i = 0; i < 20 * 96; i++)
		assert_int_equal(out.cpu[i], 2 * i * (i % 16) + i * (i % 200));
}

static void one_job_can_be_awaited_while_later_ones_run(void **state)
{
	struct words cell = new_words(1, NULL);

	expect_success(gpu_queue_wait(queue, 0));
	expect_success(launch("fill", 1, 1, cell.address, 5));
	expect_success(launch("spin", 1, 1, cell.address, 1));
	assert_int_equal(gpu_queue_last_job(queue), 2);
	expect_success(gpu_queue_wait_job(queue, 1, GPU_WAIT_FOREVER));
	assert_int_equal(*cell.cpu, 5);
	expect_error(gpu_queue_wait_job(queue, 2, 1000000), -ETIME, "job 2");
	expect_error(gpu_queue_wait_job(queue, 3, 0), -EINVAL, "never");
}

static void an_open_job_waits_for_its_submission(void **state)
{
	struct words cell = new_words(1, NULL);

	expect_error(gpu_queue_submit(queue), -EINVAL, "no open job");
	expect_success(gpu_queue_begin(queue));
	expect_error(gpu_queue_begin(queue), -EINVAL, "open job already");
	expect_success(run("fold", 1, 1, cell.address, 1));
	expect_error(launch("fold", 1, 2048, cell.address, 9), -EINVAL,
		     "block x is 2048");
	expect_success(run("fold", 1, 1, cell.address, 2));
	assert_int_equal(*cell.cpu, 0);
	expect_success(gpu_queue_submit(queue));
	expect_success(gpu_queue_wait(queue, PATIENCE_NS));
	assert_int_equal(*cell.cpu, 33);
	assert_int_equal(gpu_queue_last_job(queue), 1);
}

static void timestamps_enclose_the_kernels_instructions(void **state)
{
	struct words stamps = new_words(4, NULL), out = new_words(4096, NULL);
	const uint64_t *times = (const void *)stamps.cpu;
	struct tycho_timing timing;

	expect_success(gpu_queue_begin(queue));
	expect_success(gpu_queue_timestamp(queue, stamps.address));
	expect_success(launch("fill", 16, 256, out.address, 0));
	expect_success(gpu_queue_timestamp(queue, stamps.address + 8));
	expect_error(gpu_queue_timestamp(queue, stamps.address + 4), -EINVAL,
		     "no multiple of 8");
	expect_success(gpu_queue_submit(queue));
	expect_success(gpu_queue_wait(queue, PATIENCE_NS));
	expect_success(gpu_queue_timing(queue, &timing, sizeof(timing)));
	assert_in_range(timing.first_instruction_ns, times[0], times[1]);
	assert_in_range(timing.last_instruction_ns,
			timing.first_instruction_ns + 1, times[1]);
	assert_in_range(times[0], timing.request_ns, times[1]);
}

static uint64_t cpu_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void a_job_passes_the_drivers_points_in_order(void **state)
{
	struct words out = new_words(4096, NULL);
	struct drm_tycho_passage passage;
	uint64_t start_ns = cpu_ns();

	expect_success(launch("fill", 16, 256, out.address, 0));
	expect_success(gpu_queue_wait(queue, PATIENCE_NS));
	expect_success(gpu_queue_passage(queue, &passage, sizeof(passage)));
	assert_in_range(passage.queued_ns, start_ns, passage.posted_ns);
	assert_in_range(passage.rung_ns, passage.posted_ns,
			passage.interrupt_ns);
	assert_in_range(passage.signalled_ns, passage.interrupt_ns, cpu_ns());
}

static void raw_packets_run_if_they_are_whole(void **state)
{
	struct words cell = new_words(2, NULL);
	struct tycho_packet_write write = {
		.header = { TYCHO_PACKET_WRITE, sizeof(write) },
		.address = cell.address,
		.value = 0x200000001,
	};

	for (size_t bytes = 1; bytes < sizeof(write); bytes++)
		expect_error(gpu_queue_packets(queue, &write, bytes), -EINVAL,
			     "offset 0 has a bad size");
	expect_success(gpu_queue_packets(queue, &write, sizeof(write)));
	expect_success(gpu_queue_wait(queue, PATIENCE_NS));
	assert_int_equal(cell.cpu[0], 1);
	assert_int_equal(cell.cpu[1], 2);
}

static void a_job_past_its_timeout_fails_its_queue(void **state)
{
	struct words flag = new_words(1, NULL);

	new_queue((struct gpu_queue_options){ .timeout_ms = 5 });
	expect_error(run("spin", 1, 1, flag.address, 1), -ETIMEDOUT,
		     "job 1 ran past its queue's timeout");
}

static void polling_ends_with_the_job_its_time_or_its_failure(void **state)
{
	struct words flag = new_words(1, NULL);

	new_queue((struct gpu_queue_options){ .timeout_ms = 5 });
	expect_error(gpu_queue_poll_job(queue, 1, 0), -EINVAL,
		     "never submitted");
	expect_success(launch("spin", 1, 1, flag.address, 1));
	expect_error(gpu_queue_poll_job(queue, 1, 100000), -ETIME,
		     "has not ended");
	flag.cpu[0] = 1;
	expect_success(gpu_queue_poll_job(queue, 1, PATIENCE_NS));
	assert_int_equal(gpu_queue_ended_job(queue), 1);

	flag.cpu[0] = 0;
	expect_success(launch("spin", 1, 1, flag.address, 1));
	expect_error(gpu_queue_poll_job(queue, 2, PATIENCE_NS), -ETIMEDOUT,
		     "job 2 ran past its queue's timeout");
}

static void a_higher_queue_preempts_a_lower_one(void **state)
{
	struct words flag = new_words(1, NULL);
	struct gpu_queue *low;

	new_queue((struct gpu_queue_options){ .flags = GPU_QUEUE_LONG_RUNNING,
					      .priority = GPU_PRIORITY_LOW });
	expect_success(launch("spin", 1000, 1024, flag.address, 1));
	expect_error(gpu_queue_wait(queue, 1000000), -ETIME, "");
	low = queue;
	expect_success(gpu_queue_create(device, NULL, &queue));
	expect_success(run("fill", 1, 1, flag.address, 1));
	expect_success(gpu_queue_wait(low, PATIENCE_NS));
}

static void impossible_queues_are_refused(void **state)
{
	struct gpu_queue_options options = { .timeout_ms = UINT32_MAX };
	struct gpu_queue *other;

	expect_error(gpu_queue_create(device, &options, &other), -EINVAL,
		     "the driver allows");
	options.flags = GPU_QUEUE_LONG_RUNNING;
	expect_error(gpu_queue_create(device, &options, &other), -EINVAL,
		     "has no timeout");
	options = (struct gpu_queue_options){ .priority = 3 };
	expect_error(gpu_queue_create(device, &options, &other), -EINVAL,
		     "unknown priority 3");
}

static void high_priority_without_the_capability_names_it(void **state)
{
	struct gpu_queue_options options = { .priority = GPU_PRIORITY_HIGH };
	pid_t child = fork();
	int status;

	if (!child)
		_exit((!getuid() && setuid(NOBODY)) ||
		      gpu_queue_create(device, &options, &queue) != -EACCES ||
		      !strstr(gpu_error(), "CAP_SYS_NICE"));
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
}

static void a_grid_in_memory_is_read_when_its_launch_is_reached(void **state)
{
	struct words grid = new_words(3, NULL), cell = new_words(1, NULL);
	const uint32_t one = 1;
	const struct gpu_arg args[] = { GPU_ARG(cell.address), GPU_ARG(one) };
	struct gpu_launch call = { .block = { 2 },
				   .arg_count = 2,
				   .args = args,
				   .grid_address = grid.address };

	expect_success(
		gpu_module_kernel(module, "add_atomically", &call.kernel));
	expect_success(gpu_queue_begin(queue));
	expect_success(gpu_queue_launch(queue, &call));
	expect_success(launch("fill", 1, 3, grid.address, 4));
	expect_success(gpu_queue_launch(queue, &call));
	expect_success(gpu_queue_submit(queue));
	expect_success(gpu_queue_wait(queue, PATIENCE_NS));
	assert_int_equal(*cell.cpu, 2 * 4 * 5 * 6);

	grid.cpu[2] = UINT32_MAX;
	expect_success(gpu_queue_launch(queue, &call));
	expect_error(gpu_queue_wait(queue, PATIENCE_NS), -EFAULT, "bad grid");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(launches_in_flight_keep_their_order_and_arguments),
		TEST(a_long_running_queue_takes_as_many_launches),
		TEST(command_memory_is_used_again),
		TEST(local_memory_grows_under_launches_in_flight),
		TEST(one_job_can_be_awaited_while_later_ones_run),
		TEST(a_grid_in_memory_is_read_when_its_launch_is_reached),
		TEST(an_open_job_waits_for_its_submission),
		TEST(timestamps_enclose_the_kernels_instructions),
		TEST(a_job_passes_the_drivers_points_in_order),
		TEST(raw_packets_run_if_they_are_whole),
		TEST(a_job_past_its_timeout_fails_its_queue),
		TEST(polling_ends_with_the_job_its_time_or_its_failure),
		TEST(a_higher_queue_preempts_a_lower_one),
		TEST(impossible_queues_are_refused),
		TEST(high_priority_without_the_capability_names_it),
	};

	kernels_path = argv[1];
	return cmocka_run_group_tests(tests, NULL, NULL);
}
