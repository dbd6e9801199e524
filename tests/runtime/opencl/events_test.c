// SPDX-License-Identifier: MIT
/* The order of commands, user events, callbacks, profiling and threads. */
#include <pthread.h>
#include <unistd.h>

#include "fixture.h"

#define ITEMS 4096
#define THREADS 3
#define ROUNDS 40

static cl_event append(cl_command_queue on, cl_mem words, cl_uint digit,
		       cl_event after)
{
	return launch(on, "append_digit", ITEMS, words, digit, after);
}

static void events_order_commands_across_queues(void **state)
{
	cl_command_queue queues[] = { queue, new_queue(0), new_queue(0) };
	cl_event gate = new_user_event(), last = gate;
	cl_mem words = new_words(ITEMS);

	for (cl_uint digit = 1; digit <= 9; digit++)
		last = append(queues[digit % 3], words, digit, last);
	assert_true(status_of(last) > CL_RUNNING);
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	assert_int_equal(word_at(words, ITEMS - 1), 123456789);
}

static void out_of_order_a_command_passes_one_that_waits(void **state)
{
	cl_command_queue any =
		new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_event gate = new_user_event(), passing;
	cl_mem words = new_words(ITEMS);

	append(any, words, 2, gate);
	passing = append(any, words, 1, NULL);
	OK(clWaitForEvents(1, &passing));
	assert_int_equal(word_at(words, 0), 1);
	OK(clEnqueueBarrierWithWaitList(any, UNTRACKED));
	append(any, words, 4, append(any, words, 3, NULL));
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clFinish(any));
	assert_int_equal(word_at(words, ITEMS - 1), 1234);
}

static void a_marker_waits_for_all_before_it(void **state)
{
	cl_command_queue any =
		new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
	cl_event gate = new_user_event(), *marker = event_slot(), later;
	cl_mem words = new_words(ITEMS);

	append(any, words, 2, gate);
	OK(clEnqueueMarkerWithWaitList(any, 0, NULL, marker));
	later = append(any, words, 1, NULL);
	OK(clWaitForEvents(1, &later));
	append(queue, words, 3, *marker);
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	assert_int_equal(word_at(words, 0), 123);
}

static void a_failed_user_event_cancels_what_waits_for_it(void **state)
{
	cl_mem words = new_words(ITEMS);
	cl_event gate = new_user_event();
	cl_event first = append(new_queue(0), words, 1, gate);
	cl_event second = append(new_queue(0), words, 2, first);
	cl_uint word;

	OK(clSetUserEventStatus(gate, -99));
	GIVES(CL_INVALID_OPERATION, clSetUserEventStatus(gate, CL_COMPLETE));
	GIVES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
	      clWaitForEvents(1, &second));
	assert_true(status_of(first) < 0 && status_of(second) < 0);
	GIVES(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
	      clEnqueueReadBuffer(queue, words, CL_TRUE, 0, sizeof(word), &word,
				  1, &second, NULL));
	append(queue, words, 3, NULL);
	assert_int_equal(word_at(words, 0), 3);
}

static void count_status(cl_event event, cl_int status, void *counts)
{
	__atomic_fetch_add((int *)counts + status, 1, __ATOMIC_RELEASE);
}

static void open_gate(cl_event event, cl_int status, void *gate)
{
	clSetUserEventStatus(gate, status);
}

static void callbacks_run_while_the_program_makes_no_call(void **state)
{
	cl_event start = new_user_event(), gate = new_user_event();
	cl_mem words = new_words(ITEMS);
	cl_event first = append(queue, words, 1, start);
	cl_event second = append(new_queue(0), words, 2, gate);
	int counts[CL_SUBMITTED + 1] = { 0 };

	OK(clSetEventCallback(first, CL_COMPLETE, open_gate, gate));
	for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
		OK(clSetEventCallback(second, status, count_status, counts));
	assert_int_equal(counts[CL_COMPLETE] + counts[CL_RUNNING], 0);
	OK(clSetUserEventStatus(start, CL_COMPLETE));
	for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
		await_count(&counts[status], 1);
	OK(clSetEventCallback(second, CL_COMPLETE, count_status, counts));
	await_count(&counts[CL_COMPLETE], 2);
	assert_int_equal(word_at(words, 0), 12);
}

static pthread_mutex_t mutex = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

/* In the thread that has the mutex, locking it fails. */
static void count_under_mutex(cl_event event, cl_int status, void *count)
{
	if (pthread_mutex_lock(&mutex))
		return;
	__atomic_fetch_add((int *)count, 1, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&mutex);
}

static void a_callback_may_need_a_mutex_of_the_caller(void **state)
{
	cl_event gate = new_user_event();
	cl_event event = append(queue, new_words(ITEMS), 1, gate);
	int count = 0;

	OK(clSetEventCallback(event, CL_SUBMITTED, count_under_mutex, &count));
	OK(clSetEventCallback(event, CL_COMPLETE, count_under_mutex, &count));
	pthread_mutex_lock(&mutex);
	error = clSetUserEventStatus(gate, CL_COMPLETE) ?: clFinish(queue);
	pthread_mutex_unlock(&mutex);
	OK(error);
	await_count(&count, 2);
	pthread_mutex_lock(&mutex);
	error = clSetEventCallback(event, CL_COMPLETE, count_under_mutex,
				   &count);
	pthread_mutex_unlock(&mutex);
	await_count(&count, 3);
}

static cl_ulong time_of(cl_event event, cl_profiling_info name)
{
	return INFO(cl_ulong, clGetEventProfilingInfo, event, name);
}

static cl_ulong duration_ns(cl_event event)
{
	for (cl_uint name = CL_PROFILING_COMMAND_QUEUED;
	     name < CL_PROFILING_COMMAND_END; name++)
		assert_true(time_of(event, name) <= time_of(event, name + 1));
	return time_of(event, CL_PROFILING_COMMAND_END) -
	       time_of(event, CL_PROFILING_COMMAND_START);
}

static void profiled_times_are_in_order_and_grow_with_the_work(void **state)
{
	cl_mem words = new_words(1 << 20);
	cl_event gate = new_user_event();
	cl_event plain = append(new_queue(0), words, 1, gate);
	cl_event small = append(queue, words, 1, plain);
	cl_event large = launch(queue, "append_digit", 1 << 20, words, 1, NULL);
	cl_ulong ns;

	GIVES(CL_PROFILING_INFO_NOT_AVAILABLE,
	      clGetEventProfilingInfo(small, CL_PROFILING_COMMAND_END,
				      sizeof(ns), &ns, NULL));
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clFinish(queue));
	GIVES(CL_PROFILING_INFO_NOT_AVAILABLE,
	      clGetEventProfilingInfo(plain, CL_PROFILING_COMMAND_END,
				      sizeof(ns), &ns, NULL));
	assert_true(time_of(small, CL_PROFILING_COMMAND_END) <=
		    time_of(large, CL_PROFILING_COMMAND_START));
	assert_true(duration_ns(large) > 4 * duration_ns(small));
}

static void *finish_queue(void *finished)
{
	__atomic_store_n((int *)finished, !clFinish(queue), __ATOMIC_RELEASE);
	return NULL;
}

static void finishing_does_not_wait_for_later_commands(void **state)
{
	cl_event early = new_user_event(), late = new_user_event();
	cl_mem words = new_words(ITEMS);
	pthread_t thread;
	int finished = 0;

	append(queue, words, 1, early);
	OK(pthread_create(&thread, NULL, finish_queue, &finished));
	usleep(100000);
	append(queue, words, 2, late);
	OK(clSetUserEventStatus(early, CL_COMPLETE));
	await_count(&finished, 1);
	OK(clSetUserEventStatus(late, CL_COMPLETE));
	pthread_join(thread, NULL);
	assert_int_equal(word_at(words, 0), 12);
}

/* Returns NULL if all went well. */
static void *exchange_words(void *buffer)
{
	for (cl_uint n = 0, back; n < ROUNDS; n++) {
		cl_int failure = clEnqueueFillBuffer(
			queue, buffer, &n, sizeof(n), 0, sizeof(n), UNTRACKED);

		failure |= clEnqueueReadBuffer(queue, buffer, n % 2, 0,
					       sizeof(back), &back, UNTRACKED);
		if (failure || (n % 2 == 0 && clFinish(queue)) || back != n)
			return buffer;
	}
	return NULL;
}

static void threads_share_a_queue(void **state)
{
	pthread_t threads[THREADS];
	void *failure;

	for (int n = 0; n < THREADS; n++)
		OK(pthread_create(&threads[n], NULL, exchange_words,
				  new_words(1)));
	for (int n = 0; n < THREADS; n++) {
		pthread_join(threads[n], &failure);
		assert_null(failure);
	}
}

static void a_released_queue_ends_its_commands(void **state)
{
	cl_command_queue brief =
		MADE(clCreateCommandQueue(context, device, 0, &error));
	cl_event gate = new_user_event();
	cl_mem words = new_words(ITEMS);

	append(queue, words, 2, append(brief, words, 1, gate));
	OK(clReleaseCommandQueue(brief));
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	assert_int_equal(word_at(words, 0), 12);
}

static void await_gate(cl_event event, cl_int status, void *gates)
{
	cl_event *gate = gates;

	clSetUserEventStatus(gate[0], CL_COMPLETE);
	clSetUserEventStatus(gate[2], clWaitForEvents(1, &gate[1]));
}

static void a_callback_may_wait_for_another(void **state)
{
	cl_event gates[] = { new_user_event(), new_user_event(),
			     new_user_event() };
	cl_event event = append(queue, new_words(ITEMS), 1, NULL);

	OK(clSetEventCallback(gates[0], CL_COMPLETE, open_gate, gates[1]));
	OK(clSetEventCallback(event, CL_COMPLETE, await_gate, gates));
	OK(clWaitForEvents(1, &gates[2]));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(events_order_commands_across_queues),
		TEST(out_of_order_a_command_passes_one_that_waits),
		TEST(a_marker_waits_for_all_before_it),
		TEST(a_failed_user_event_cancels_what_waits_for_it),
		TEST(callbacks_run_while_the_program_makes_no_call),
		TEST(a_callback_may_need_a_mutex_of_the_caller),
		TEST(profiled_times_are_in_order_and_grow_with_the_work),
		TEST(finishing_does_not_wait_for_later_commands),
		TEST(threads_share_a_queue),
		TEST(a_released_queue_ends_its_commands),
		TEST(a_callback_may_wait_for_another),
	};

	fixture_start(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
