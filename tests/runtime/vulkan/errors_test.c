// SPDX-License-Identifier: MIT
/* Bad programs. There are no layers here, so that the driver sees them. */
#include <spirv/unified1/spirv.h>

#include "fixture.h"

#define QUEUE queues[0][0]
#define TIMEOUT_MS 2
/* More than a driver would carve out of memory that it keeps. */
#define LARGE_BYTES (16 << 20)
#define HEADER_WORDS 5
#define MUTATIONS 200

struct module {
	uint32_t *words;
	size_t bytes;
};

static struct module good_module(void)
{
	struct module module;

	skip_unless(is_tycho(), "a driver that checks SPIR-V");
	module.words = read_shader("count_comp", &module.bytes);
	return module;
}

static uint32_t *find(struct module module, SpvOp opcode)
{
	uint32_t *word = module.words + HEADER_WORDS;

	for (; (*word & SpvOpCodeMask) != opcode;
	     word += *word >> SpvWordCountShift)
		assert_true(word < module.words + module.bytes / 4 - 1);
	return word;
}

/* Frees the module. */
static VkResult build(struct module module, const char *entry)
{
	static const VkDescriptorSetLayoutBinding words = {
		0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL
	};
	VkDescriptorSetLayout set = CREATE(DescriptorSetLayout,
					   DESCRIPTOR_SET_LAYOUT,
					   .bindingCount = 1, &words);
	const VkComputePipelineCreateInfo info = {
		TYPE(COMPUTE_PIPELINE_CREATE_INFO),
		.stage = { TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
			   .stage = VK_SHADER_STAGE_COMPUTE_BIT,
			   CREATE(ShaderModule, SHADER_MODULE,
				  .codeSize = module.bytes, module.words),
			   entry },
		.layout = new_pipeline_layout(&set, 1),
	};
	/* Any handle, to see that a failure clears it. */
	VkPipeline pipeline = (VkPipeline)set;
	VkResult result;

	free(module.words);
	result = vkCreateComputePipelines(device, NULL, 1, &info, NULL,
					  &pipeline);
	assert_int_equal(!pipeline, result != VK_SUCCESS);
	vkDestroyPipeline(device, pipeline, NULL);
	return result;
}

static void check_device_works(void)
{
	struct job job = new_counter(0, 3);

	OK(await(submit(QUEUE, job.commands), PATIENCE_NS));
	assert_int_equal(*job.words, 3);
}

static void malformed_spirv_is_refused(void **state)
{
	/* A word's place is counted from the first instruction of that kind. */
	static const struct {
		SpvOp opcode;
		int place;
		uint32_t word;
	} damage[] = {
		{ SpvOpCapability, -5, 0x12345678 }, /* the magic number */
		{ SpvOpCapability, -2, 2 }, /* the bound on ids */
		{ SpvOpCapability, 1, SpvCapabilityKernel },
		{ SpvOpAtomicIAdd, 0, SpvOpAtomicIAdd },
		{ SpvOpAtomicIAdd, 0, 0xffff0000 | SpvOpAtomicIAdd },
		{ SpvOpAtomicIAdd, 0, 0x0007fff0 },
		{ SpvOpAtomicIAdd, 3, 0x7fffffff },
		{ SpvOpEntryPoint, 1, SpvExecutionModelFragment },
	};
	struct module module;

	OK(build(good_module(), "main"));
	EXPECT(build(good_module(), "other"), VK_ERROR_UNKNOWN);
	for (size_t i = 0; i < COUNT(damage); i++) {
		module = good_module();
		find(module, damage[i].opcode)[damage[i].place] =
			damage[i].word;
		if (build(module, "main") != VK_ERROR_UNKNOWN)
			fail_msg("damage %zu was accepted", i);
	}
	module = good_module();
	module.bytes -= 8;
	EXPECT(build(module, "main"), VK_ERROR_UNKNOWN);
	check_device_works();
}

static void random_damage_to_spirv_does_no_harm(void **state)
{
	unsigned int refusals = 0;

	seed_random(1);
	for (int i = 0; i < MUTATIONS; i++) {
		struct module module = good_module();
		uint32_t *word =
			module.words + random_word() % (module.bytes / 4);

		*word ^= 1u << (random_word() >> 27);
		refusals += build(module, "main") == VK_ERROR_UNKNOWN;
	}
	assert_in_range(refusals, MUTATIONS / 4, MUTATIONS);
	check_device_works();
}

/* The fence is that of `commands`. */
static void check_device_is_lost(VkFence fence)
{
	const VkSubmitInfo batch = { TYPE(SUBMIT_INFO), .commandBufferCount = 1,
				     &commands };

	EXPECT(await(fence, PATIENCE_NS), VK_ERROR_DEVICE_LOST);
	EXPECT(vkQueueSubmit(QUEUE, 1, &batch, NULL), VK_ERROR_DEVICE_LOST);
	EXPECT(vkDeviceWaitIdle(device), VK_ERROR_DEVICE_LOST);
}

/* The first device has been running the spinner all along. */
static void check_others_go_on(struct job spinner, VkFence fence)
{
	context_open((struct context_options){});
	check_device_works();
	context_use(first);
	EXPECT(vkGetFenceStatus(device, fence), VK_NOT_READY);
	stop_spinner(spinner);
	OK(await(fence, PATIENCE_NS));
	check_device_works();
}

static void a_fault_loses_its_own_device_alone(void **state)
{
	VkMemoryAllocateInfo info = { TYPE(MEMORY_ALLOCATE_INFO) };
	struct job spinner = new_spinner(1);
	VkFence bystander = submit(QUEUE, spinner.commands);
	VkMemoryRequirements needs;
	struct buffer gone;

	context_open((struct context_options){});
	gone.handle = CREATE(Buffer, BUFFER, .size = LARGE_BYTES,
			     .usage = BUFFER_USAGE_ALL);
	vkGetBufferMemoryRequirements(device, gone.handle, &needs);
	info.allocationSize = needs.size;
	info.memoryTypeIndex = __builtin_ctz(needs.memoryTypeBits);
	OK(vkAllocateMemory(device, &info, NULL, &gone.memory));
	OK(vkBindBufferMemory(device, gone.handle, gone.memory, 0));
	begin(0);
	/* In the middle, where nothing that is allocated later will be. */
	dispatch("count_comp",
		 SET(BIND_BUFFER(STORAGE_BUFFER, gone,
				 .buffer.offset = LARGE_BYTES / 2)),
		 1);
	end();
	vkFreeMemory(device, gone.memory, NULL);
	check_device_is_lost(submit(QUEUE, commands));
	check_others_go_on(spinner, bystander);
}

static void an_endless_shader_loses_its_own_device_alone(void **state)
{
	struct job spinner = new_spinner(1);
	VkFence bystander = submit(QUEUE, spinner.commands), fence;
	VkSemaphore timeline;

	/* A queue keeps the timeout that it was made with. */
	change_parameter("job_timeout_ms", TIMEOUT_MS);
	context_open((struct context_options){});
	timeline = new_timeline(0, NULL);
	fence = SUBMIT(QUEUE, .commands = new_spinner(1).commands,
		       .signal = timeline, .signal_value = 1);
	check_device_is_lost(fence);
	assert_int_not_equal(timeline_wait(timeline, 2, PATIENCE_NS),
			     VK_TIMEOUT);
	check_others_go_on(spinner, bystander);
}

static void too_much_memory_is_refused(void **state)
{
	const VkMemoryAllocateInfo info = { TYPE(MEMORY_ALLOCATE_INFO), NULL,
					    1ULL << 50 };
	VkDeviceMemory memory;

	EXPECT(vkAllocateMemory(device, &info, NULL, &memory),
	       VK_ERROR_OUT_OF_DEVICE_MEMORY);
	/* lavapipe says so in a message too. */
	take_messages();
	check_device_works();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(malformed_spirv_is_refused),
		TEST(random_damage_to_spirv_does_no_harm),
		TEST(a_fault_loses_its_own_device_alone),
		TEST(an_endless_shader_loses_its_own_device_alone),
		TEST(too_much_memory_is_refused),
	};

	instance_open(false);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
