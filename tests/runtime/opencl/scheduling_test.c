// SPDX-License-Identifier: MIT
/* What shows that command queues are the GPU's: priorities, sub-devices and engines. */
#include <unistd.h>

#include "fixture.h"

/* Less than the driver's time slice, of 500 us. */
#define PROMPT_NS 200000
#define HOG_US 2000
#define GROUPS 1024

static cl_uint sms_of(cl_device_id part)
{
	return INFO(cl_uint, clGetDeviceInfo, part,
		    CL_DEVICE_MAX_COMPUTE_UNITS);
}

/* Takes all local memory of every SM, until the flag has that value. */
static cl_event occupy(cl_command_queue on, cl_mem flag, cl_uint wanted)
{
	cl_kernel kernel = new_kernel("await");
	cl_event *event = event_slot();

	SET_ARG(kernel, 0, flag);
	SET_ARG(kernel, 1, wanted);
	OK(clSetKernelArg(kernel, 2,
			  INFO(cl_ulong, clGetDeviceInfo, device,
			       CL_DEVICE_LOCAL_MEM_SIZE),
			  NULL));
	OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, SIZES(sms_of(device)),
				  SIZES(1), 0, NULL, event));
	return *event;
}

/* Returns the word that ends it, which a kernel sees since it is pinned. */
static cl_uint *start_hog(cl_command_queue on)
{
	cl_mem flag = keep_memory(clCreateBuffer(
		context, CL_MEM_ALLOC_HOST_PTR, sizeof(cl_uint), NULL, &error));
	cl_uint *word =
		MADE(clEnqueueMapBuffer(on, flag, CL_TRUE, CL_MAP_WRITE, 0,
					sizeof(*word), UNTRACKED, &error));

	*word = 0;
	occupy(on, flag, 1);
	return word;
}

static cl_ulong response_ns(cl_event event)
{
	OK(clWaitForEvents(1, &event));
	return INFO(cl_ulong, clGetEventProfilingInfo, event,
		    CL_PROFILING_COMMAND_END) -
	       INFO(cl_ulong, clGetEventProfilingInfo, event,
		    CL_PROFILING_COMMAND_SUBMIT);
}

static cl_command_queue with_priority(cl_queue_priority_khr priority)
{
	const cl_queue_properties list[] = { CL_QUEUE_PROPERTIES,
					     CL_QUEUE_PROFILING_ENABLE,
					     CL_QUEUE_PRIORITY_KHR, priority,
					     0 };

	return MADE(clCreateCommandQueueWithProperties(context, device, list,
						       &error));
}

static cl_ulong response_beside_hog_ns(cl_queue_priority_khr of_hog,
				       cl_queue_priority_khr of_probe)
{
	cl_command_queue load = with_priority(of_hog);
	cl_command_queue probe = with_priority(of_probe);
	cl_mem zero = new_words(1);
	cl_uint *stop = start_hog(load);
	cl_event event = occupy(probe, zero, 0);

	usleep(HOG_US);
	*stop = 1;
	OK(clFinish(load) | clReleaseCommandQueue(load) |
	   clReleaseCommandQueue(probe));
	return response_ns(event);
}

static void a_higher_priority_preempts_and_a_lower_waits(void **state)
{
	const cl_queue_priority_khr high = CL_QUEUE_PRIORITY_HIGH_KHR;
	const cl_queue_priority_khr medium = CL_QUEUE_PRIORITY_MED_KHR;
	const cl_queue_priority_khr low = CL_QUEUE_PRIORITY_LOW_KHR;

	assert_in_range(response_beside_hog_ns(medium, high), 1, PROMPT_NS);
	assert_in_range(response_beside_hog_ns(low, medium), 1, PROMPT_NS);
	assert_true(response_beside_hog_ns(high, medium) > HOG_US * 1000UL);
	assert_true(response_beside_hog_ns(medium, low) > HOG_US * 1000UL);
}

static void a_copy_runs_beside_a_kernel(void **state)
{
	cl_command_queue load = new_queue(0);
	cl_mem from = new_words(1024), to = new_words(1024);
	cl_uint *stop = start_hog(load);
	cl_event *copy = event_slot();

	OK(clEnqueueCopyBuffer(queue, from, to, 0, 0, 4096, 0, NULL, copy));
	assert_in_range(response_ns(*copy), 1, PROMPT_NS);
	*stop = 1;
	OK(clFinish(load));
}

static void out_of_order_launches_share_the_chip(void **state)
{
	cl_command_queue any =
		new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_kernel waiter = new_kernel("await");
	cl_mem flag = new_words(1);
	cl_uint wanted = 7;

	SET_ARG(waiter, 0, flag);
	SET_ARG(waiter, 1, wanted);
	OK(clSetKernelArg(waiter, 2, 1, NULL));
	OK(clEnqueueTask(any, waiter, UNTRACKED));
	launch(any, "append_digit", 1, flag, wanted, NULL);
	OK(clFinish(any));
}

/* A bit for each SM on which a large launch has run, in a context of the owner. */
static uint64_t sms_used(cl_device_id part, cl_device_id owner)
{
	static const char source[] =
		"kernel void where(global uint *out) { uint sm; __asm__(\"mov.u32 %0, %%smid;\" : \"=r\"(sm)); out[get_group_id(0)] = sm; }";
	cl_context own =
		MADE(clCreateContext(NULL, 1, &owner, NULL, NULL, &error));
	cl_command_queue on = MADE(clCreateCommandQueue(own, part, 0, &error));
	cl_program built = from_source(own, source);
	cl_uint sms[GROUPS];
	cl_mem out = MADE(clCreateBuffer(own, 0, sizeof(sms), NULL, &error));
	uint64_t mask = 0;
	cl_kernel kernel;

	OK(clBuildProgram(built, 0, NULL, NULL, NULL, NULL));
	kernel = MADE(clCreateKernel(built, "where", &error));
	SET_ARG(kernel, 0, out);
	OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, SIZES(GROUPS), SIZES(1),
				  UNTRACKED));
	OK(clEnqueueReadBuffer(on, out, CL_TRUE, 0, sizeof(sms), sms,
			       UNTRACKED));
	for (int n = 0; n < GROUPS; n++)
		mask |= 1ULL << sms[n];
	OK(clReleaseKernel(kernel) | clReleaseProgram(built) |
	   clReleaseMemObject(out) | clReleaseCommandQueue(on) |
	   clReleaseContext(own));
	return mask;
}

static void sub_devices_have_their_own_sms(void **state)
{
	cl_device_partition_property counts[] = { CL_DEVICE_PARTITION_BY_COUNTS,
						  1, 4, 0, 0 };
	const cl_device_partition_property pairs[] = {
		CL_DEVICE_PARTITION_EQUALLY, 2, 0
	};
	cl_device_id parts[2], halves[2];

	OK(clCreateSubDevices(device, counts, 2, parts, NULL));
	OK(clCreateSubDevices(parts[1], pairs, 2, halves, NULL));
	assert_int_equal(sms_of(parts[1]), 4);
	assert_int_equal(sms_used(parts[0], parts[0]), 0x01);
	assert_int_equal(sms_used(parts[1], device), 0x1e);
	assert_int_equal(sms_used(halves[1], device), 0x18);
	OK(clReleaseDevice(parts[0]) | clReleaseDevice(parts[1]) |
	   clReleaseDevice(halves[0]) | clReleaseDevice(halves[1]));
	GIVES(CL_INVALID_DEVICE, clRetainDevice(parts[1]));
	counts[2] = sms_of(device);
	GIVES(CL_INVALID_DEVICE_PARTITION_COUNT,
	      clCreateSubDevices(device, counts, 2, parts, NULL));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_higher_priority_preempts_and_a_lower_waits),
		TEST(a_copy_runs_beside_a_kernel),
		TEST(out_of_order_launches_share_the_chip),
		TEST(sub_devices_have_their_own_sms),
	};

	fixture_start(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
