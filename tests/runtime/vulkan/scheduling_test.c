// SPDX-License-Identifier: MIT
/* Usage: scheduling_test KERNELS. Priorities and preemption, with libgpu's test kernels. */
#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "draw.h"
#include "fixture.h"
#include "gpu.h"
#include "tycho_reports.h"

#define QUEUE queues[0][0]
#define PRIORITY(name)             \
	((struct context_options){ \
		.priority = VK_QUEUE_GLOBAL_PRIORITY_##name##_EXT })
/* More groups than any chip has room for. */
#define WHOLE_CHIP 1024
#define ENDLESS_SLICE_US 1000000
#define PREEMPTIONS 1000
#define MAX_FRAMES 2000
#define MAX_PAUSE_US 400
#define ROUNDS 8

static const char *kernels_path;

static void a_higher_priority_preempts_and_an_equal_one_waits(void **state)
{
	struct job hog = new_spinner(WHOLE_CHIP), equal, higher;
	struct context *equals, *highers;
	VkFence waiting;

	change_parameter("slice_us", ENDLESS_SLICE_US);
	change_parameter("starvation_ms", PATIENCE_NS / 1000000);
	equals = context_open(PRIORITY(MEDIUM));
	equal = new_counter(0, 1);
	highers = context_open(PRIORITY(HIGH));
	higher = new_counter(0, 1);

	context_use(first);
	submit(QUEUE, hog.commands);
	await_start(hog);
	context_use(equals);
	waiting = submit(QUEUE, equal.commands);
	EXPECT(await(waiting, WHILE_NS), VK_TIMEOUT);
	context_use(highers);
	OK(await(submit(QUEUE, higher.commands), PATIENCE_NS));
	assert_int_equal(*higher.words, 1);
	stop_spinner(hog);
	context_use(equals);
	OK(await(waiting, PATIENCE_NS));
}

static void set_sys_nice(bool is_effective)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2];

	assert_false(syscall(SYS_capget, &header, data));
	data[0].effective &= ~(1u << CAP_SYS_NICE);
	data[0].effective |= is_effective << CAP_SYS_NICE;
	assert_false(syscall(SYS_capset, &header, data));
}

static void high_priorities_need_cap_sys_nice(void **state)
{
	struct context *context;
	VkResult low, high, realtime;

	skip_unless(has_extension("VK_EXT_global_priority"), "priorities");
	set_sys_nice(false);
	low = context_try_open(PRIORITY(LOW), &context);
	high = context_try_open(PRIORITY(HIGH), &context);
	realtime = context_try_open(PRIORITY(REALTIME), &context);
	set_sys_nice(true);
	/* The loader tells of each refusal. */
	take_messages();
	OK(low);
	EXPECT(high, VK_ERROR_NOT_PERMITTED_EXT);
	EXPECT(realtime, VK_ERROR_NOT_PERMITTED_EXT);
	context_open(PRIORITY(REALTIME));
}

/*
 * Records a frame in which every fragment counts, by blending, stencil and a query,
 * so that one that is lost or repeated shows. Gives the colours of its two
 * passes, the stencil and the count of samples.
 */
static void record_frame(struct buffer results[4])
{
	const VkStencilOpState count = {
		.passOp = VK_STENCIL_OP_INCREMENT_AND_WRAP,
		.depthFailOp = VK_STENCIL_OP_INVERT,
		.compareOp = VK_COMPARE_OP_ALWAYS,
		.writeMask = 0xff,
	};
	VkQueryPool pool = CREATE(QueryPool, QUERY_POOL,
				  .queryType = VK_QUERY_TYPE_OCCLUSION,
				  .queryCount = 1);
	struct frame sampled, frame;
	VkRenderPass pass;
	struct draw *draw;

	begin(0);
	vkCmdResetQueryPool(commands, pool, 0, 1);
	vkCmdBeginQuery(commands, pool, 0, VK_QUERY_CONTROL_PRECISE_BIT);
	sampled = draw_frame(
		USUAL(.geometry = "invocations_geom", .blend[0] = OVER,
		      .multisample.rasterizationSamples = 4, DEPTH(D16_UNORM),
		      .vertex_count = MESH_VERTICES,
		      .vertices = new_mesh(1.5f)));
	draw = USUAL(.fragment = "plain_frag", DEPTH(D24_UNORM_S8_UINT),
		     .blend[0] = BLEND(CONSTANT_COLOR, REVERSE_SUBTRACT, ONE),
		     .output.blendConstants = { 0.01f, 0.02f, 0.03f, 0.04f },
		     .tests.stencilTestEnable = true, .tests.front = count,
		     .tests.back = count, .vertex_count = MESH_VERTICES,
		     .instance_count = 4, .push[0] = { 0.05f, 0.03f },
		     .set = SET(
			     BIND_IMAGE(COMBINED_IMAGE_SAMPLER,
					SAMPLER(.magFilter = VK_FILTER_LINEAR),
					VIEW(sampled.targets[0]))));
	pass = begin_frame(draw, &frame, VK_SUBPASS_CONTENTS_INLINE);
	draw_in(draw, pass, 0);
	for (uint32_t i = 1; i < ROUNDS; i++)
		vkCmdDraw(commands, MESH_VERTICES - i, 4, i, 0);
	vkCmdEndRenderPass(commands);
	vkCmdEndQuery(commands, pool, 0);

	results[0] = download(&sampled.targets[0], 0, COLOUR_ASPECT);
	results[1] = download(&frame.targets[0], 0, COLOUR_ASPECT);
	results[2] = download(&frame.depth, 0, VK_IMAGE_ASPECT_STENCIL_BIT);
	results[3] = new_buffer(4, NULL);
	vkCmdCopyQueryPoolResults(commands, pool, 0, 1, results[3].handle, 0, 4,
				  VK_QUERY_RESULT_WAIT_BIT);
	end();
}

struct intruder {
	struct gpu_device *device;
	struct gpu_queue *queue;
	const struct gpu_kernel *kernel;
	uint64_t address;
	uint32_t switches;
};

static struct intruder new_intruder(void)
{
	const struct gpu_queue_options urgent = { .priority =
							  GPU_PRIORITY_HIGH };
	struct intruder made = {};
	struct gpu_module *module;
	struct gpu_buffer *cell;

	assert_false(gpu_device_open(NULL, &made.device));
	assert_false(gpu_module_load(made.device, kernels_path, &module));
	assert_false(gpu_module_kernel(module, "fold", &made.kernel));
	assert_false(gpu_buffer_create(made.device, 4, NULL, &cell));
	assert_false(gpu_queue_create(made.device, &urgent, &made.queue));
	made.address = gpu_buffer_address(cell);
	return made;
}

/* Runs a kernel. Returns whether the driver says that a context was saved for it. */
static bool intrude(struct intruder *intruder)
{
	const uint32_t switches = intruder->switches;
	const struct gpu_arg args[] = { GPU_ARG(intruder->address),
					GPU_ARG(switches) };
	const struct gpu_launch call = { .kernel = intruder->kernel,
					 .grid = { 1 },
					 .block = { 1 },
					 .arg_count = COUNT(args),
					 .args = args };
	struct tycho_timing timing;

	assert_false(gpu_queue_launch(intruder->queue, &call));
	assert_false(gpu_queue_wait(intruder->queue, PATIENCE_NS));
	assert_false(
		gpu_queue_timing(intruder->queue, &timing, sizeof(timing)));
	intruder->switches = timing.switches;
	return timing.switches != switches && timing.saved_bytes;
}

static void frames_are_identical_under_a_thousand_preemptions(void **state)
{
	struct buffer results[4], expected[COUNT(results)];
	unsigned int preemptions = 0, frames = 0;
	struct intruder intruder;

	record_frame(results);
	OK(await(submit(QUEUE, commands), PATIENCE_NS));
	for (size_t i = 0; i < COUNT(results); i++)
		expected[i] = new_buffer(results[i].bytes, results[i].cpu);
	assert_true(*results[3].words > 4 * SIZE * SIZE);
	for (size_t i = 0; i < 3; i++)
		assert_memory_not_equal(results[i].cpu, results[i].words + 1,
					results[i].bytes - 4);

	skip_unless(is_tycho(), "preemption");
	intruder = new_intruder();
	seed_random(1);
	while (preemptions < PREEMPTIONS) {
		VkFence fence;

		if (++frames > MAX_FRAMES)
			fail_msg("there were only %u preemptions", preemptions);
		for (size_t i = 0; i < COUNT(results); i++)
			memset(results[i].cpu, 0, results[i].bytes);
		fence = submit(QUEUE, commands);
		while (await(fence, random_word() % MAX_PAUSE_US * 1000ULL) ==
		       VK_TIMEOUT)
			preemptions += intrude(&intruder);
		OK(vkGetFenceStatus(device, fence));
		for (size_t i = 0; i < COUNT(results); i++)
			assert_memory_equal(results[i].cpu, expected[i].cpu,
					    results[i].bytes);
	}
	print_message("# %u preemptions in %u frames\n", preemptions, frames);
	gpu_device_close(intruder.device);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_higher_priority_preempts_and_an_equal_one_waits),
		TEST(high_priorities_need_cap_sys_nice),
		TEST(frames_are_identical_under_a_thousand_preemptions),
	};

	kernels_path = argv[1];
	instance_open(true);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
