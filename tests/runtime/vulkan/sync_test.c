// SPDX-License-Identifier: MIT
/* Fences, semaphores, events and timestamps, within one device. */
#include <pthread.h>
#include <unistd.h>

#include "fixture.h"

#define ALL_COMMANDS VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
#define GRAPHICS queues[0][0]
#define COMPUTE queues[1][0]
#define TRANSFER queues[2][0]

static void a_fence_follows_its_work_and_can_be_reset(void **state)
{
	VkFence fence =
		CREATE(Fence, FENCE, .flags = VK_FENCE_CREATE_SIGNALED_BIT);
	struct job job = new_counter(0, 5);
	const VkSubmitInfo twice[] = {
		{ TYPE(SUBMIT_INFO), .commandBufferCount = 1, &job.commands },
		{ TYPE(SUBMIT_INFO), .commandBufferCount = 1, &job.commands },
	};

	for (uint32_t round = 1; round <= 2; round++) {
		OK(vkGetFenceStatus(device, fence));
		OK(vkResetFences(device, 1, &fence));
		EXPECT(vkGetFenceStatus(device, fence), VK_NOT_READY);
		EXPECT(await(fence, 0), VK_TIMEOUT);
		EXPECT(await(fence, WHILE_NS), VK_TIMEOUT);
		OK(vkQueueSubmit(GRAPHICS, 2, twice, fence));
		OK(await(fence, UINT64_MAX));
		assert_int_equal(*job.words, 10 * round);
	}
}

static void a_fence_with_no_batch_waits_for_all_before_it(void **state)
{
	struct job spinner = new_spinner(1);
	VkFence fence = CREATE(Fence, FENCE);

	submit(GRAPHICS, spinner.commands);
	OK(vkQueueSubmit(GRAPHICS, 0, NULL, fence));
	EXPECT(await(fence, WHILE_NS), VK_TIMEOUT);
	stop_spinner(spinner);
	OK(await(fence, PATIENCE_NS));
}

static void fences_are_awaited_all_or_any(void **state)
{
	VkSemaphore gate = new_timeline(0, NULL);
	VkFence fences[2];

	fences[1] = SUBMIT(GRAPHICS, .wait = gate, .wait_value = 1);
	fences[0] = SUBMIT(GRAPHICS, .wait = gate, .wait_value = 2);
	EXPECT(vkWaitForFences(device, 2, fences, false, WHILE_NS), VK_TIMEOUT);
	timeline_signal(gate, 1);
	OK(vkWaitForFences(device, 2, fences, false, PATIENCE_NS));
	EXPECT(vkWaitForFences(device, 2, fences, true, WHILE_NS), VK_TIMEOUT);
	timeline_signal(gate, 2);
	OK(vkWaitForFences(device, 2, fences, true, PATIENCE_NS));
}

static void a_timeline_counts_in_64_bits(void **state)
{
	const uint64_t start = 0xfffffffe;
	VkSemaphore timeline = new_timeline(start, NULL);

	assert_int_equal(timeline_value(timeline), start);
	OK(timeline_wait(timeline, 0, 0));
	OK(timeline_wait(timeline, start, 0));
	EXPECT(timeline_wait(timeline, start + 1, 0), VK_TIMEOUT);
	timeline_signal(timeline, start + 3);
	EXPECT(timeline_wait(timeline, start + 4, WHILE_NS), VK_TIMEOUT);
	SUBMIT(GRAPHICS, .signal = timeline, .signal_value = start + 9);
	OK(timeline_wait(timeline, start + 9, PATIENCE_NS));
	OK(timeline_wait(timeline, start + 5, 0));
	assert_int_equal(timeline_value(timeline), start + 9);
}

static void timelines_are_awaited_all_or_any(void **state)
{
	const VkSemaphore both[] = { new_timeline(0, NULL),
				     new_timeline(0, NULL) };
	const uint64_t values[] = { 3, 4 };
	VkSemaphoreWaitInfo info = { TYPE(SEMAPHORE_WAIT_INFO),
				     NULL,
				     VK_SEMAPHORE_WAIT_ANY_BIT,
				     2,
				     both,
				     values };
	PFN_vkWaitSemaphoresKHR wait = EXT(vkWaitSemaphoresKHR);

	EXPECT(wait(device, &info, WHILE_NS), VK_TIMEOUT);
	SUBMIT(GRAPHICS, .signal = both[1], .signal_value = 4);
	OK(wait(device, &info, PATIENCE_NS));
	info.flags = 0;
	EXPECT(wait(device, &info, WHILE_NS), VK_TIMEOUT);
	timeline_signal(both[0], 3);
	OK(wait(device, &info, 0));
}

static void *signal_later(void *timeline)
{
	usleep(WHILE_NS / 1000);
	timeline_signal(timeline, 2);
	return NULL;
}

static void work_may_be_submitted_before_its_signal(void **state)
{
	VkSemaphore gate = new_timeline(0, NULL);
	struct job job = new_counter(0, 1);
	VkFence fence = SUBMIT(GRAPHICS, gate, 2, job.commands, gate, 3);
	pthread_t thread;

	submit(GRAPHICS, job.commands);
	timeline_signal(gate, 1);
	EXPECT(await(fence, WHILE_NS), VK_TIMEOUT);
	assert_int_equal(pthread_create(&thread, NULL, signal_later, gate), 0);
	OK(vkQueueWaitIdle(GRAPHICS));
	assert_int_equal(*job.words, 2);
	assert_int_equal(timeline_value(gate), 3);
	pthread_join(thread, NULL);
}

/* Each queue copies a word one place on. They are submitted last first. */
static void a_timeline_orders_all_the_queues(void **state)
{
	const uint32_t steps = FAMILIES * QUEUES_PER_FAMILY;
	VkSemaphore timeline = new_timeline(0, NULL);
	struct buffer row = new_buffer(4 * (steps + 1), NULL);

	skip_unless(queues[FAMILIES - 1][QUEUES_PER_FAMILY - 1],
		    "several queues of three families");
	for (uint32_t i = steps; i--;) {
		begin(i % FAMILIES);
		vkCmdCopyBuffer(commands, row.handle, row.handle, 1,
				&(VkBufferCopy){ 4 * i, 4 * i + 4, 4 });
		SUBMIT(queues[i % FAMILIES][i / FAMILIES], timeline, i + 1,
		       end(), timeline, i + 2);
	}
	EXPECT(timeline_wait(timeline, 2, WHILE_NS), VK_TIMEOUT);
	row.words[0] = 42;
	timeline_signal(timeline, 1);
	OK(timeline_wait(timeline, steps + 1, PATIENCE_NS));
	assert_int_equal(row.words[steps], 42);
}

static void a_binary_semaphore_orders_two_queues_each_time(void **state)
{
	VkSemaphore semaphore = CREATE(Semaphore, SEMAPHORE);
	struct job job;

	skip_unless(COMPUTE, "a compute queue");
	job = new_counter(1, 1);
	for (uint32_t round = 0; round < 2; round++) {
		struct job spinner = new_spinner(1);
		VkFence fence;

		SUBMIT(GRAPHICS, .commands = spinner.commands,
		       .signal = semaphore);
		fence = SUBMIT(COMPUTE, semaphore, .commands = job.commands);
		EXPECT(await(fence, WHILE_NS), VK_TIMEOUT);
		assert_int_equal(*job.words, round);
		stop_spinner(spinner);
		OK(await(fence, PATIENCE_NS));
		assert_int_equal(*job.words, round + 1);
	}
}

static void a_transfer_queue_fills_an_image_beside_a_busy_queue(void **state)
{
	struct job spinner = new_spinner(1);
	struct buffer from = new_random_buffer(16 * 16 * 4), to;
	VkFence busy = submit(GRAPHICS, spinner.commands);
	struct image image;

	await_start(spinner);
	begin(2);
	image = IMAGE(.extent = { 16, 16 });
	upload(&image, 0, COLOUR_ASPECT, from);
	to = download(&image, 0, COLOUR_ASPECT);
	OK(await(submit(TRANSFER, end()), PATIENCE_NS));
	assert_memory_equal(to.cpu, from.cpu, from.bytes);
	EXPECT(vkGetFenceStatus(device, busy), VK_NOT_READY);
}

static void events_pass_between_host_and_device(void **state)
{
	VkEvent host = CREATE(Event, EVENT), own = CREATE(Event, EVENT);
	struct buffer words = new_buffer(8, NULL);
	const VkMemoryBarrier written = { TYPE(MEMORY_BARRIER), NULL,
					  VK_ACCESS_TRANSFER_WRITE_BIT,
					  VK_ACCESS_TRANSFER_READ_BIT };

	EXPECT(vkGetEventStatus(device, host), VK_EVENT_RESET);
	OK(vkSetEvent(device, host));
	EXPECT(vkGetEventStatus(device, host), VK_EVENT_SET);
	begin(0);
	vkCmdWaitEvents(commands, 1, &host, VK_PIPELINE_STAGE_HOST_BIT,
			ALL_COMMANDS, 0, NULL, 0, NULL, 0, NULL);
	vkCmdFillBuffer(commands, words.handle, 0, 4, 42);
	vkCmdSetEvent(commands, own, ALL_COMMANDS);
	vkCmdWaitEvents(commands, 1, &own, ALL_COMMANDS, ALL_COMMANDS, 1,
			&written, 0, NULL, 0, NULL);
	vkCmdCopyBuffer(commands, words.handle, words.handle, 1,
			&(VkBufferCopy){ 0, 4, 4 });
	vkCmdResetEvent(commands, host, ALL_COMMANDS);
	EXPECT(vkGetEventStatus(device, own), VK_EVENT_RESET);
	flush();
	assert_int_equal(words.words[1], 42);
	EXPECT(vkGetEventStatus(device, host), VK_EVENT_RESET);
	EXPECT(vkGetEventStatus(device, own), VK_EVENT_SET);
	OK(vkResetEvent(device, own));
	EXPECT(vkGetEventStatus(device, own), VK_EVENT_RESET);
}

static void timestamps_enclose_work(void **state)
{
	const VkQueryResultFlags flags = VK_QUERY_RESULT_64_BIT |
					 VK_QUERY_RESULT_WAIT_BIT;
	struct buffer count = new_buffer(4, NULL),
		      copied = new_buffer(16, NULL);
	uint64_t times[2], before = 0;

	for (uint32_t family = 0; family < 2 && queues[family][0]; family++) {
		VkQueryPool pool = CREATE(QueryPool, QUERY_POOL,
					  .queryType = VK_QUERY_TYPE_TIMESTAMP,
					  .queryCount = 2);

		begin(family);
		vkCmdResetQueryPool(commands, pool, 0, 2);
		vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
				    pool, 0);
		dispatch("count_comp", SET(BIND_BUFFER(STORAGE_BUFFER, count)),
			 1000);
		vkCmdWriteTimestamp(commands,
				    VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool,
				    1);
		vkCmdCopyQueryPoolResults(commands, pool, 0, 2, copied.handle,
					  0, 8, flags);
		submit(queues[family][0], end());
		OK(vkGetQueryPoolResults(device, pool, 0, 2, sizeof(times),
					 times, 8, flags));
		OK(vkDeviceWaitIdle(device));
		assert_memory_equal(copied.cpu, times, sizeof(times));
		assert_true(before < times[0] && times[0] < times[1]);
		before = times[1];
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_fence_follows_its_work_and_can_be_reset),
		TEST(a_fence_with_no_batch_waits_for_all_before_it),
		TEST(fences_are_awaited_all_or_any),
		TEST(a_timeline_counts_in_64_bits),
		TEST(timelines_are_awaited_all_or_any),
		TEST(work_may_be_submitted_before_its_signal),
		TEST(a_timeline_orders_all_the_queues),
		TEST(a_binary_semaphore_orders_two_queues_each_time),
		TEST(a_transfer_queue_fills_an_image_beside_a_busy_queue),
		TEST(events_pass_between_host_and_device),
		TEST(timestamps_enclose_work),
	};

	instance_open(true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
