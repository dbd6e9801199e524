/* SPDX-License-Identifier: MIT */
/*
 * For each test: a context on the loader's first device, an in-order queue with
 * profiling, and the program of kernels.cl. They are all destroyed by its end, or it fails.
 */
#ifndef FIXTURE_H
#define FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <CL/cl_ext.h>
#include <cmocka.h>

extern cl_device_id device;
extern cl_context context;
extern cl_command_queue queue;
extern cl_program program;
/* For the errcode_ret of a call in MADE() or REFUSED(). */
extern cl_int error;

#define GIVES(code, ...) assert_int_equal((__VA_ARGS__), (code))
#define OK(...) GIVES(CL_SUCCESS, __VA_ARGS__)
#define MADE(...)                                        \
	({                                               \
		__auto_type made_object = (__VA_ARGS__); \
		OK(error);                               \
		made_object;                             \
	})
#define REFUSED(code, ...)                  \
	do {                                \
		assert_null((__VA_ARGS__)); \
		GIVES(code, error);         \
	} while (0)
/* The answer of a clGet*Info() call, given the arguments before the last three. */
#define INFO(type, call, ...)                                       \
	({                                                          \
		type answer;                                        \
		OK(call(__VA_ARGS__, sizeof(type), &answer, NULL)); \
		answer;                                             \
	})
#define SET_ARG(kernel, index, value) \
	OK(clSetKernelArg(kernel, index, sizeof(__typeof__(value)), &(value)))
#define SIZES(...) ((const size_t[3]){ __VA_ARGS__ })
/* The last three arguments of a clEnqueue*() call. */
#define UNTRACKED 0, NULL, NULL

/* The program's argument is the path of kernels.cl. */
void fixture_start(int argc, char **argv);
int fixture_open(void **state);
int fixture_close(void **state);
#define TEST(name) \
	cmocka_unit_test_setup_teardown(name, fixture_open, fixture_close)

/* What these give is released after the test. */
cl_kernel new_kernel(const char *name);
cl_mem keep_memory(cl_mem memory);
/* Zeroed. */
cl_mem new_words(size_t count);
cl_command_queue new_queue(cl_command_queue_properties flags);
cl_event new_user_event(void);
/* Where a call can leave an event. */
cl_event *event_slot(void);

cl_program from_source(cl_context owner, const char *source);
/* For a kernel that takes a buffer and a number. It may have an event to wait for. */
cl_event launch(cl_command_queue on, const char *name, size_t items,
		cl_mem words, cl_uint number, cl_event after);
cl_uint word_at(cl_mem words, size_t index);
cl_int status_of(cl_event event);
/* Makes no call of OpenCL's, and fails after some seconds. */
void await_count(const int *count, int wanted);

/* Collects what goes to standard output or error in between. */
void start_capture(int fd);
const char *end_capture(void);
void expect_text(const char *text, const char *part);

#endif
