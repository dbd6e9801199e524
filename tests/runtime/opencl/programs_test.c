// SPDX-License-Identifier: MIT
/* Building and linking; arguments, ranges and printf(). */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "fixture.h"

static const char *log_of(cl_program built)
{
	static char log[4096];

	OK(clGetProgramBuildInfo(built, device, CL_PROGRAM_BUILD_LOG,
				 sizeof(log), log, NULL));
	return log;
}

/* Runs its kernel "answer", and releases it. */
static cl_uint answer_of(cl_program built)
{
	cl_kernel kernel = MADE(clCreateKernel(built, "answer", &error));
	cl_mem words = new_words(1);

	SET_ARG(kernel, 0, words);
	OK(clEnqueueTask(queue, kernel, UNTRACKED));
	OK(clReleaseKernel(kernel));
	OK(clReleaseProgram(built));
	return word_at(words, 0);
}

static void a_failed_build_shows_its_line_and_can_be_retried(void **state)
{
	cl_program built = from_source(
		context,
		"kernel void answer(global uint *out)\n{\n\t*out = NUMBER;\n}\n");

	GIVES(CL_INVALID_BUILD_OPTIONS,
	      clBuildProgram(built, 0, NULL, "-nonsense", NULL, NULL));
	GIVES(CL_BUILD_PROGRAM_FAILURE,
	      clBuildProgram(built, 0, NULL, NULL, NULL, NULL));
	expect_text(log_of(built), ":3:");
	expect_text(log_of(built), "*out = NUMBER;");
	REFUSED(CL_INVALID_PROGRAM_EXECUTABLE,
		clCreateKernel(built, "answer", &error));
	OK(clBuildProgram(built, 0, NULL, "-D NUMBER=42", NULL, NULL));
	assert_int_equal(answer_of(built), 42);
}

static void parts_are_compiled_and_linked(void **state)
{
	const char *name = "lib/twice.h";
	cl_program header = from_source(context, "uint twice(uint n);");
	cl_program callee =
		from_source(context, "uint twice(uint n) { return 2 * n; }");
	cl_program parts[2] = {
		from_source(
			context,
			"#include \"lib/twice.h\"\nkernel void answer(global uint *out) { *out = twice(8); }")
	};
	cl_program broken;

	OK(clCompileProgram(callee, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
	OK(clCompileProgram(parts[0], 0, NULL, NULL, 1, &header, &name, NULL,
			    NULL));
	parts[1] = MADE(clLinkProgram(context, 0, NULL, "-create-library", 1,
				      &callee, NULL, NULL, &error));
	assert_int_equal(
		answer_of(MADE(clLinkProgram(context, 0, NULL, NULL, 2, parts,
					     NULL, NULL, &error))),
		16);
	broken = clLinkProgram(context, 0, NULL, NULL, 1, parts, NULL, NULL,
			       &error);
	GIVES(CL_LINK_PROGRAM_FAILURE, error);
	expect_text(log_of(broken), "twice");
	OK(clReleaseProgram(broken) | clReleaseProgram(header) |
	   clReleaseProgram(callee) | clReleaseProgram(parts[0]) |
	   clReleaseProgram(parts[1]));
}

static void a_damaged_binary_is_refused(void **state)
{
	size_t bytes = INFO(size_t, clGetProgramInfo, program,
			    CL_PROGRAM_BINARY_SIZES);
	unsigned char *binary = malloc(bytes);
	cl_int status;

	OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(binary),
			    &binary, NULL));
	binary[bytes / 2] ^= 1;
	REFUSED(CL_INVALID_BINARY,
		clCreateProgramWithBinary(context, 1, &device, &bytes,
					  (const unsigned char **)&binary,
					  &status, &error));
	GIVES(CL_INVALID_BINARY, status);
	free(binary);
}

static void arguments_of_every_kind_arrive(void **state)
{
	cl_kernel kernel = new_kernel("add_arguments");
	struct {
		cl_char small;
		cl_long large;
	} b = { 2, 1L << 40 };
	cl_mem out = new_words(16), d = new_words(2);
	cl_int3 c = { { 0, 0, 30000 } };
	cl_long sums[8];
	cl_char a = -7;

	launch(queue, "append_digit", 2, d, 500000, NULL);
	SET_ARG(kernel, 0, out);
	SET_ARG(kernel, 1, a);
	SET_ARG(kernel, 2, b);
	SET_ARG(kernel, 3, c);
	SET_ARG(kernel, 4, d);
	OK(clSetKernelArg(kernel, 5, 8 * sizeof(cl_int), NULL));
	OK(clSetKernelArg(kernel, 6, sizeof(cl_mem), NULL));
	GIVES(CL_INVALID_KERNEL_ARGS, clEnqueueTask(queue, kernel, UNTRACKED));
	OK(clSetKernelArg(kernel, 7, 8 * sizeof(cl_short), NULL));
	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(8), SIZES(8),
				  UNTRACKED));
	OK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(sums), sums,
			       UNTRACKED));
	for (long n = 0; n < 8; n++)
		assert_int_equal(sums[n], -7 + 2 + (1L << 40) + 530000 +
						  101 * (7 - n) + 1);
}

static void expect_range(cl_uint dimensions, const size_t *offset,
			 const size_t *global, const size_t *local)
{
	size_t count = global[0] * global[1] * global[2];
	cl_kernel kernel = new_kernel("describe_range");
	cl_mem out = new_words(count * 6);
	const cl_ulong *ids;

	SET_ARG(kernel, 0, out);
	OK(clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
				  local, UNTRACKED));
	ids = MADE(clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_READ, 0,
				      count * 3 * sizeof(*ids), UNTRACKED,
				      &error));
	for (size_t n = 0; n < count; n++) {
		for (size_t axis = 0, rest = n; axis < 3;
		     rest /= global[axis++]) {
			size_t at = rest % global[axis];

			assert_int_equal(ids[n * 3 + axis],
					 (at + offset[axis]) << 32 |
						 at / local[axis] << 12 |
						 at % local[axis] << 2 |
						 dimensions);
		}
	}
	OK(clEnqueueUnmapMemObject(queue, out, (void *)ids, UNTRACKED));
}

/* The old chips' grids have two dimensions, of 65,535 blocks. */
static void work_items_know_their_range(void **state)
{
	expect_range(3, SIZES(5, 6, 7), SIZES(6, 4, 6), SIZES(3, 2, 2));
	expect_range(2, SIZES(1, 9), SIZES(8, 1, 1), SIZES(4, 1, 1));
	expect_range(1, SIZES(3), SIZES(65540, 1, 1), SIZES(1, 1, 1));
}

static void a_required_size_is_enforced(void **state)
{
	cl_kernel kernel = new_kernel("in_eights");
	cl_mem words = new_words(32);

	SET_ARG(kernel, 0, words);
	GIVES(CL_INVALID_WORK_GROUP_SIZE,
	      clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(32),
				     SIZES(16), UNTRACKED));
	OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, SIZES(32), NULL,
				  UNTRACKED));
	assert_int_equal(word_at(words, 31), 8);
}

/* chips.sh runs this with too little memory to pin for a print buffer each. */
static void launches_print_in_their_order(void **state)
{
	cl_event gate = new_user_event();
	char wanted[1024], *end = wanted;

	start_capture(STDOUT_FILENO);
	for (cl_uint n = 0; n < 40; n++) {
		launch(queue, "greet", 1, NULL, n, gate);
		end += sprintf(end, "launch %u 1,-2\n", n);
	}
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	OK(clFinish(queue));
	assert_string_equal(end_capture(), wanted);
}

static void a_program_is_rebuilt_while_a_launch_waits(void **state)
{
	cl_program built = from_source(
		context,
		"kernel void answer(global uint *out) { *out = NUMBER; }");
	cl_event gate = new_user_event();
	cl_mem words = new_words(1);
	cl_kernel kernel;

	OK(clBuildProgram(built, 0, NULL, "-DNUMBER=1", NULL, NULL));
	kernel = MADE(clCreateKernel(built, "answer", &error));
	SET_ARG(kernel, 0, words);
	OK(clEnqueueTask(queue, kernel, 1, &gate, NULL));
	GIVES(CL_INVALID_OPERATION,
	      clBuildProgram(built, 0, NULL, "-DNUMBER=2", NULL, NULL));
	OK(clReleaseKernel(kernel));
	OK(clBuildProgram(built, 0, NULL, "-DNUMBER=2", NULL, NULL));
	OK(clSetUserEventStatus(gate, CL_COMPLETE));
	assert_int_equal(answer_of(built), 2);
	assert_int_equal(word_at(words, 0), 1);
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(a_failed_build_shows_its_line_and_can_be_retried),
		TEST(parts_are_compiled_and_linked),
		TEST(a_damaged_binary_is_refused),
		TEST(arguments_of_every_kind_arrive),
		TEST(work_items_know_their_range),
		TEST(a_required_size_is_enforced),
		TEST(launches_print_in_their_order),
		TEST(a_program_is_rebuilt_while_a_launch_waits),
	};

	fixture_start(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
