// SPDX-License-Identifier: MIT
/* Stale and foreign handles, limits, and faults. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

struct handles {
	cl_context context;
	cl_command_queue queue;
	cl_mem memory;
	cl_sampler sampler;
	cl_program program;
	cl_kernel kernel;
	cl_event event;
};

/* The kernel is of the fixture's context, which has the built program. */
static struct handles new_handles(void)
{
	struct handles h;

	h.context = MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &error));
	h.queue = MADE(clCreateCommandQueue(h.context, device, 0, &error));
	h.memory = MADE(clCreateBuffer(h.context, 0, 64, NULL, &error));
	h.sampler = MADE(clCreateSampler(h.context, CL_FALSE, CL_ADDRESS_NONE,
					 CL_FILTER_NEAREST, &error));
	h.program = from_source(h.context, "");
	h.kernel = MADE(clCreateKernel(program, "append_digit", &error));
	h.event = MADE(clCreateUserEvent(h.context, &error));
	return h;
}

static void release_handles(const struct handles *h)
{
	OK(clReleaseEvent(h->event) | clReleaseKernel(h->kernel) |
	   clReleaseProgram(h->program) | clReleaseSampler(h->sampler) |
	   clReleaseMemObject(h->memory) | clReleaseCommandQueue(h->queue) |
	   clReleaseContext(h->context));
}

static void expect_invalid(const struct handles *h)
{
	cl_kernel sample = new_kernel("sample");
	cl_uint word;

	REFUSED(CL_INVALID_CONTEXT,
		clCreateBuffer(h->context, 0, 4, NULL, &error));
	GIVES(CL_INVALID_CONTEXT, clRetainContext(h->context));
	GIVES(CL_INVALID_COMMAND_QUEUE, clFinish(h->queue));
	GIVES(CL_INVALID_COMMAND_QUEUE, clReleaseCommandQueue(h->queue));
	GIVES(CL_INVALID_MEM_OBJECT, clReleaseMemObject(h->memory));
	GIVES(CL_INVALID_MEM_OBJECT,
	      clEnqueueReadBuffer(queue, h->memory, CL_TRUE, 0, 4, &word,
				  UNTRACKED));
	GIVES(CL_INVALID_MEM_OBJECT,
	      clSetKernelArg(sample, 3, sizeof(cl_mem), &h->memory));
	GIVES(CL_INVALID_SAMPLER, clRetainSampler(h->sampler));
	GIVES(CL_INVALID_SAMPLER,
	      clSetKernelArg(sample, 1, sizeof(cl_sampler), &h->sampler));
	GIVES(CL_INVALID_PROGRAM,
	      clBuildProgram(h->program, 0, NULL, NULL, NULL, NULL));
	GIVES(CL_INVALID_KERNEL, clSetKernelArg(h->kernel, 1, 4, &word));
	GIVES(CL_INVALID_KERNEL, clEnqueueTask(queue, h->kernel, UNTRACKED));
	GIVES(CL_INVALID_EVENT, clWaitForEvents(1, &h->event));
	GIVES(CL_INVALID_EVENT_WAIT_LIST,
	      clEnqueueMarkerWithWaitList(queue, 1, &h->event, NULL));
}

static void released_handles_are_refused(void **state)
{
	struct handles stale = new_handles(), fresh;

	release_handles(&stale);
	fresh = new_handles();
	expect_invalid(&stale);
	release_handles(&fresh);
}

static void handles_of_the_wrong_type_are_refused(void **state)
{
	struct handles h = new_handles();

	expect_invalid(&(struct handles){ (void *)h.queue, (void *)h.memory,
					  (void *)h.sampler, (void *)h.program,
					  (void *)h.kernel, (void *)h.event,
					  (void *)h.context });
	release_handles(&h);
}

/* Another platform's object starts with a table of calls too. Ours takes the call here. */
static void handles_that_we_never_gave_are_refused(void **state)
{
	void *forged[32] = { *(void **)context }, *p = forged;

	expect_invalid(&(struct handles){ p, p, p, p, p, p, p });
	REFUSED(CL_INVALID_DEVICE, clCreateCommandQueue(context, p, 0, &error));
}

static void objects_of_another_context_are_refused(void **state)
{
	struct handles h = new_handles();
	cl_event both[] = { new_user_event(), h.event };

	GIVES(CL_INVALID_CONTEXT,
	      clEnqueueCopyBuffer(queue, new_words(1), h.memory, 0, 0, 4,
				  UNTRACKED));
	GIVES(CL_INVALID_CONTEXT, clEnqueueTask(h.queue, h.kernel, UNTRACKED));
	GIVES(CL_INVALID_CONTEXT,
	      clEnqueueBarrierWithWaitList(queue, 1, &h.event, NULL));
	GIVES(CL_INVALID_CONTEXT, clWaitForEvents(2, both));
	release_handles(&h);
}

static void a_command_keeps_no_handle_valid(void **state)
{
	cl_mem words = MADE(clCreateBuffer(context, 0, 4, NULL, &error));
	cl_kernel kernel =
		MADE(clCreateKernel(program, "append_digit", &error));
	cl_event gate = new_user_event(), event;
	cl_uint digit = 1;

	SET_ARG(kernel, 0, words);
	SET_ARG(kernel, 1, digit);
	OK(clEnqueueTask(queue, kernel, 1, &gate, &event));
	OK(clReleaseMemObject(words));
	GIVES(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, UNTRACKED));
	OK(clReleaseKernel(kernel) | clReleaseEvent(event));
	GIVES(CL_INVALID_MEM_OBJECT, clRetainMemObject(words));
	GIVES(CL_INVALID_KERNEL, clRetainKernel(kernel));
	GIVES(CL_INVALID_EVENT, clRetainEvent(event));
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clFinish(queue));
}

static void a_launch_past_a_limit_harms_nothing(void **state)
{
	cl_ulong local_bytes = INFO(cl_ulong, clGetDeviceInfo, device,
				    CL_DEVICE_LOCAL_MEM_SIZE);
	size_t most = INFO(size_t, clGetDeviceInfo, device,
			   CL_DEVICE_MAX_WORK_GROUP_SIZE);
	cl_kernel kernel = new_kernel("await");
	cl_mem flag = new_words(1);
	cl_uint wanted = 0;

	SET_ARG(kernel, 0, flag);
	SET_ARG(kernel, 1, wanted);
	OK(clSetKernelArg(kernel, 2, local_bytes + 1, NULL));
	start_capture(STDERR_FILENO);
	error = clEnqueueTask(queue, kernel, UNTRACKED);
	expect_text(end_capture(), "await");
	GIVES(CL_OUT_OF_RESOURCES, error);
	OK(clSetKernelArg(kernel, 2, local_bytes, NULL));
	GIVES(CL_INVALID_WORK_GROUP_SIZE,
	      clEnqueueNDRangeKernel(queue, kernel, 2, NULL, SIZES(most, 2),
				     SIZES(most, 2), UNTRACKED));
	GIVES(CL_INVALID_GLOBAL_WORK_SIZE,
	      clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(1UL << 60),
				     SIZES(1), UNTRACKED));
	GIVES(CL_INVALID_VALUE,
	      clEnqueueReadBuffer(queue, flag, CL_TRUE, SIZE_MAX - 1, 4,
				  &wanted, UNTRACKED));
	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &most, &most,
				  UNTRACKED));
	OK(clFinish(queue));
}

static void note_status(cl_event event, cl_int status, void *negated)
{
	__atomic_store_n((int *)negated, -status, __ATOMIC_RELEASE);
}

static void a_fault_ends_its_event_and_says_where(void **state)
{
	struct handles other = new_handles();
	cl_mem words = new_words(1);
	cl_event gate = new_user_event();
	cl_event before = launch(queue, "append_digit", 1, words, 1, gate);
	cl_event faulty = launch(queue, "overrun", 1, words, 1 << 24, NULL);
	cl_event after =
		launch(new_queue(0), "append_digit", 1, words, 1, faulty);
	const char *message;
	int negated = 0;
	cl_uint word = 5;

	OK(clSetEventCallback(faulty, CL_COMPLETE, note_status, &negated));
	start_capture(STDERR_FILENO);
	clSetUserEventStatus(gate, CL_COMPLETE);
	error = clWaitForEvents(1, &after);
	message = end_capture();
	GIVES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, error);
	expect_text(message, "overrun");
	expect_text(message, "<source>:56");
	assert_string_equal(strchr(message, '\n'), "\n");
	GIVES(CL_COMPLETE, status_of(before));
	GIVES(CL_OUT_OF_RESOURCES, status_of(faulty));
	await_count(&negated, -CL_OUT_OF_RESOURCES);
	GIVES(CL_OUT_OF_RESOURCES, clFinish(queue));
	GIVES(CL_OUT_OF_RESOURCES, clEnqueueReadBuffer(queue, words, CL_TRUE, 0,
						       4, &word, UNTRACKED));
	OK(clEnqueueWriteBuffer(other.queue, other.memory, CL_TRUE, 0, 4, &word,
				UNTRACKED));
	release_handles(&other);
}

static void keep_text(const char *text, const void *binary, size_t bytes,
		      void *kept)
{
	*(char **)kept = strdup(text);
}

static void without_the_privilege_a_high_priority_is_medium(void **state)
{
	const cl_queue_properties list[] = { CL_QUEUE_PRIORITY_KHR,
					     CL_QUEUE_PRIORITY_HIGH_KHR, 0 };
	char *text = NULL;
	cl_context own = MADE(
		clCreateContext(NULL, 1, &device, keep_text, &text, &error));
	cl_command_queue hinted;

	start_capture(STDERR_FILENO);
	OK(seteuid(65534));
	hinted = clCreateCommandQueueWithProperties(own, device, list, &error);
	OK(seteuid(0));
	expect_text(end_capture(), "CAP_SYS_NICE");
	OK(error | clFinish(hinted) | clReleaseCommandQueue(hinted) |
	   clReleaseContext(own));
	expect_text(text ?: "", "medium");
	free(text);
}

static void a_forked_child_cannot_harm_its_parent(void **state)
{
	cl_mem words = new_words(1);
	int status;

	if (!fork())
		_exit(clReleaseMemObject(words) != CL_OUT_OF_RESOURCES);
	wait(&status);
	assert_int_equal(status, 0);
	launch(queue, "append_digit", 1, words, 6, NULL);
	assert_int_equal(word_at(words, 0), 6);
}

static unsigned long count_mappings(void)
{
	FILE *file = fopen("/proc/self/maps", "r");
	unsigned long count = 0;
	char line[512];

	while (file && fgets(line, sizeof(line), file))
		count += !!strstr(line, "/dev/dri/");
	assert_true(file && !fclose(file));
	return count;
}

/* Each queue of the GPU's has a mapping at least. */
static void an_event_keeps_no_released_queue(void **state)
{
	unsigned long before = count_mappings();

	for (int n = 0; n < 8; n++) {
		cl_command_queue brief =
			MADE(clCreateCommandQueue(context, device, 0, &error));

		assert_true(count_mappings() > before);
		OK(clEnqueueMarkerWithWaitList(brief, 0, NULL, event_slot()));
		OK(clReleaseCommandQueue(brief));
		GIVES(CL_INVALID_COMMAND_QUEUE, clFinish(brief));
		assert_int_equal(count_mappings(), before);
	}
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(released_handles_are_refused),
		TEST(handles_of_the_wrong_type_are_refused),
		TEST(handles_that_we_never_gave_are_refused),
		TEST(objects_of_another_context_are_refused),
		TEST(a_command_keeps_no_handle_valid),
		TEST(a_launch_past_a_limit_harms_nothing),
		TEST(a_fault_ends_its_event_and_says_where),
		TEST(without_the_privilege_a_high_priority_is_medium),
		TEST(a_forked_child_cannot_harm_its_parent),
		TEST(an_event_keeps_no_released_queue),
	};

	fixture_start(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
