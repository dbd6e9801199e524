// SPDX-License-Identifier: MIT
#include "fixture.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_KEPT 1024
#define PATIENCE_MS 10000

cl_device_id device;
cl_context context;
cl_command_queue queue;
cl_program program;
cl_int error;

/* Built once. */
static unsigned char *binary;
static size_t binary_bytes;

static struct {
	cl_kernel kernels[MAX_KEPT];
	cl_mem memories[MAX_KEPT];
	cl_command_queue queues[MAX_KEPT];
	cl_event events[MAX_KEPT];
	size_t count;
} kept;
static int destroyed_contexts;
static int captured_fd, saved_fd;

cl_program from_source(cl_context owner, const char *source)
{
	return MADE(clCreateProgramWithSource(owner, 1, &source, NULL, &error));
}

void fixture_start(int argc, char **argv)
{
	FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
	cl_platform_id platform;
	char *source = NULL;
	size_t room;

	if (!file || getdelim(&source, &room, 0, file) < 0)
		errx(EXIT_FAILURE, "name the file kernels.cl");
	fclose(file);
	if (clGetPlatformIDs(1, &platform, NULL) ||
	    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
		errx(EXIT_FAILURE, "there is no OpenCL device");
	context = MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &error));
	program = from_source(context, source);
	if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL))
		errx(EXIT_FAILURE, "%s does not build", argv[1]);
	binary_bytes = INFO(size_t, clGetProgramInfo, program,
			    CL_PROGRAM_BINARY_SIZES);
	binary = malloc(binary_bytes);
	OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary),
			    &binary, NULL));
	OK(clReleaseProgram(program));
	OK(clReleaseContext(context));
	free(source);
}

static void note_destruction(cl_context gone, void *data)
{
	__atomic_fetch_add(&destroyed_contexts, 1, __ATOMIC_RELEASE);
}

int fixture_open(void **state)
{
	memset(&kept, 0, sizeof(kept));
	context = MADE(clCreateContext(NULL, 1, &device, NULL, NULL, &error));
	program = MADE(clCreateProgramWithBinary(
		context, 1, &device, &binary_bytes,
		(const unsigned char **)&binary, NULL, &error));
	OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
	queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
	return 0;
}

int fixture_close(void **state)
{
	int before = destroyed_contexts;

	OK(clSetContextDestructorCallback(context, note_destruction, NULL));
	for (size_t n = 0; n < kept.count; n++) {
		OK(kept.kernels[n] ? clReleaseKernel(kept.kernels[n]) : 0);
		OK(kept.memories[n] ? clReleaseMemObject(kept.memories[n]) : 0);
		OK(kept.queues[n] ? clReleaseCommandQueue(kept.queues[n]) : 0);
		OK(kept.events[n] ? clReleaseEvent(kept.events[n]) : 0);
	}
	OK(clReleaseProgram(program));
	OK(clReleaseContext(context));
	await_count(&destroyed_contexts, before + 1);
	return 0;
}

static size_t next_kept(void)
{
	if (kept.count >= MAX_KEPT)
		errx(EXIT_FAILURE, "a test has too many objects");
	return kept.count++;
}

cl_kernel new_kernel(const char *name)
{
	return kept.kernels[next_kept()] =
		       MADE(clCreateKernel(program, name, &error));
}

cl_mem keep_memory(cl_mem memory)
{
	OK(error);
	return kept.memories[next_kept()] = memory;
}

cl_mem new_words(size_t count)
{
	cl_uint *zeros = calloc(count, sizeof(*zeros));
	cl_mem words = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR,
				      count * sizeof(*zeros), zeros, &error);

	free(zeros);
	return keep_memory(words);
}

cl_command_queue new_queue(cl_command_queue_properties flags)
{
	return kept.queues[next_kept()] = MADE(
		       clCreateCommandQueue(context, device, flags, &error));
}

cl_event *event_slot(void)
{
	return &kept.events[next_kept()];
}

cl_event new_user_event(void)
{
	return *event_slot() = MADE(clCreateUserEvent(context, &error));
}

cl_event launch(cl_command_queue on, const char *name, size_t items,
		cl_mem words, cl_uint number, cl_event after)
{
	cl_kernel kernel = new_kernel(name);
	cl_event *event = event_slot();

	SET_ARG(kernel, 0, words);
	SET_ARG(kernel, 1, number);
	OK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, !!after,
				  after ? &after : NULL, event));
	return *event;
}

cl_uint word_at(cl_mem words, size_t index)
{
	cl_uint word;

	OK(clEnqueueReadBuffer(queue, words, CL_TRUE, index * sizeof(word),
			       sizeof(word), &word, UNTRACKED));
	return word;
}

cl_int status_of(cl_event event)
{
	return INFO(cl_int, clGetEventInfo, event,
		    CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void await_count(const int *count, int wanted)
{
	for (int ms = 0; ms < PATIENCE_MS &&
			 __atomic_load_n(count, __ATOMIC_ACQUIRE) < wanted;
	     ms++)
		usleep(1000);
	assert_int_equal(__atomic_load_n(count, __ATOMIC_ACQUIRE), wanted);
}

void start_capture(int fd)
{
	int file = memfd_create("capture", 0);

	fflush(NULL);
	captured_fd = fd;
	saved_fd = dup(fd);
	dup2(file, fd);
	close(file);
}

const char *end_capture(void)
{
	static char text[1 << 14];
	ssize_t bytes = pread(captured_fd, text, sizeof(text) - 1, 0);

	dup2(saved_fd, captured_fd);
	close(saved_fd);
	text[bytes > 0 ? bytes : 0] = '\0';
	return text;
}

void expect_text(const char *text, const char *part)
{
	if (!strstr(text, part))
		assert_string_equal(text, part);
}
