// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <unistd.h>

#include "fixture.h"
#include "lib/file.h"

#define POLL_US 200
#define MAX_SPINNERS 4
#define MAX_PARAMETERS 2

enum {
	HAS_STARTED,
	MAY_END
};

struct parameter {
	char path[128], before[16];
};

struct context *first;

static struct job spinners[MAX_SPINNERS];
static size_t spinner_count;
static struct parameter parameters[MAX_PARAMETERS];
static size_t parameter_count;

static void write_parameter(const struct parameter *parameter, const char *text)
{
	FILE *file = fopen(parameter->path, "w");

	must(file, "cannot change a parameter of the driver");
	fputs(text, file);
	assert_int_equal(fclose(file), 0);
}

void change_parameter(const char *name, unsigned int value)
{
	struct parameter *parameter;
	char text[16];

	must(parameter_count < MAX_PARAMETERS, "too many parameters");
	parameter = &parameters[parameter_count];
	snprintf(parameter->path, sizeof(parameter->path),
		 "/sys/module/tycho/parameters/%s", name);
	assert_true(file_read_line(parameter->path, parameter->before,
				   sizeof(parameter->before)));
	parameter_count++;
	snprintf(text, sizeof(text), "%u", value);
	write_parameter(parameter, text);
}

int fixture_open(void **state)
{
	first = context_open((struct context_options){});
	return 0;
}

int fixture_close(void **state)
{
	while (spinner_count)
		stop_spinner(spinners[--spinner_count]);
	for (size_t i = 0; i < parameter_count; i++)
		write_parameter(&parameters[i], parameters[i].before);
	parameter_count = 0;
	context_close_all();
	return take_messages();
}

static struct job new_job(const char *shader, uint32_t family, uint32_t groups)
{
	struct buffer words = new_buffer(16, NULL);

	begin(family);
	dispatch(shader, SET(BIND_BUFFER(STORAGE_BUFFER, words)), groups);
	return (struct job){ end(), words.words };
}

struct job new_counter(uint32_t family, uint32_t groups)
{
	return new_job("count_comp", family, groups);
}

struct job new_spinner(uint32_t groups)
{
	skip_unless(is_tycho(), "shaders that may run for ever");
	assert_true(spinner_count < MAX_SPINNERS);
	spinners[spinner_count] = new_job("spin_comp", 0, groups);
	return spinners[spinner_count++];
}

void await_start(struct job spinner)
{
	for (uint64_t us = 0; !spinner.words[HAS_STARTED]; us += POLL_US) {
		assert_true(us < PATIENCE_NS / 1000);
		usleep(POLL_US);
	}
}

void stop_spinner(struct job spinner)
{
	spinner.words[MAY_END] = 1;
}

VkSemaphore new_timeline(uint64_t value, const void *next)
{
	const VkSemaphoreTypeCreateInfo type = {
		TYPE(SEMAPHORE_TYPE_CREATE_INFO), next,
		VK_SEMAPHORE_TYPE_TIMELINE, value
	};

	return CREATE(Semaphore, SEMAPHORE, .pNext = &type);
}

uint64_t timeline_value(VkSemaphore timeline)
{
	uint64_t value;

	OK(EXT(vkGetSemaphoreCounterValueKHR)(device, timeline, &value));
	return value;
}

void timeline_signal(VkSemaphore timeline, uint64_t value)
{
	const VkSemaphoreSignalInfo info = { TYPE(SEMAPHORE_SIGNAL_INFO), NULL,
					     timeline, value };

	OK(EXT(vkSignalSemaphoreKHR)(device, &info));
}

VkResult timeline_wait(VkSemaphore timeline, uint64_t value,
		       uint64_t timeout_ns)
{
	const VkSemaphoreWaitInfo info = { TYPE(SEMAPHORE_WAIT_INFO),
					   .semaphoreCount = 1, &timeline,
					   &value };

	return EXT(vkWaitSemaphoresKHR)(device, &info, timeout_ns);
}

VkFence submit_batch(VkQueue queue, struct batch batch)
{
	const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
	const VkTimelineSemaphoreSubmitInfo values = {
		TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO),
		.waitSemaphoreValueCount = !!batch.wait,
		.pWaitSemaphoreValues = &batch.wait_value,
		.signalSemaphoreValueCount = !!batch.signal,
		.pSignalSemaphoreValues = &batch.signal_value,
	};
	const VkSubmitInfo info = {
		TYPE(SUBMIT_INFO),
		.pNext = &values,
		.waitSemaphoreCount = !!batch.wait,
		.pWaitSemaphores = &batch.wait,
		.pWaitDstStageMask = &stage,
		.commandBufferCount = !!batch.commands,
		.pCommandBuffers = &batch.commands,
		.signalSemaphoreCount = !!batch.signal,
		.pSignalSemaphores = &batch.signal,
	};
	VkFence fence = CREATE(Fence, FENCE);

	OK(vkQueueSubmit(queue, 1, &info, fence));
	return fence;
}
