// SPDX-License-Identifier: MIT
/*
 * Usage: client [LAUNCHES [BUILD-OPTIONS]]
 * A plain OpenCL program, for the tools and the installed platform to run. Each launch
 * reverses the words of each work-group. -DRACE and -DOVERRUN plant bugs, and -DSLOW
 * keeps the GPU busy.
 */
#include <CL/cl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#define GROUP 128
#define WORDS (250UL * GROUP)

static const char *source =
	"kernel void reverse(global int *words, local int *copy)\n"
	"{\n"
	"	copy[get_local_id(0)] = words[get_global_id(0)];\n"
	"#ifndef RACE\n"
	"	barrier(CLK_LOCAL_MEM_FENCE);\n"
	"#endif\n"
	"	words[get_global_id(0)] = copy[get_local_size(0) - 1 - get_local_id(0)];\n"
	"#ifdef OVERRUN\n"
	"	words[get_global_size(0)] = 0;\n"
	"#elif defined(SLOW)\n"
	"	for (volatile int n = 0; n < 1000; n++);\n"
	"#endif\n"
	"}\n";

static void check(cl_int error)
{
	if (error)
		errx(EXIT_FAILURE, "OpenCL error %d", error);
}

static void run(cl_context context, cl_device_id device, cl_kernel kernel,
		long launches)
{
	cl_command_queue queue =
		clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	const size_t global = WORDS, local = GROUP;
	static cl_uint words[WORDS];
	cl_mem buffer = clCreateBuffer(context, 0, sizeof(words), NULL, NULL);

	for (cl_uint n = 0; n < WORDS; n++)
		words[n] = n;
	check(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof(words),
				   words, 0, NULL, NULL));
	check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
	check(clSetKernelArg(kernel, 1, GROUP * sizeof(*words), NULL));
	for (long n = 0; n < launches; n++)
		check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global,
					     &local, 0, NULL, NULL));
	check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof(words),
				  words, 0, NULL, NULL));
	for (cl_uint n = 0; n < WORDS; n++)
		if (words[n] != (launches % 2 ? n ^ (GROUP - 1) : n))
			errx(EXIT_FAILURE, "word %u is %u", n, words[n]);
	check(clReleaseMemObject(buffer));
	check(clReleaseCommandQueue(queue));
}

int main(int argc, char **argv)
{
	cl_platform_id platform;
	cl_device_id device;
	cl_context context;
	cl_program program;
	cl_kernel kernel;
	cl_uint units;

	check(clGetPlatformIDs(1, &platform, NULL));
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
	check(clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS,
			      sizeof(units), &units, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
	check(clBuildProgram(program, 0, NULL, argc > 2 ? argv[2] : NULL, NULL,
			     NULL));
	kernel = clCreateKernel(program, "reverse", NULL);
	run(context, device, kernel, argc > 1 ? strtol(argv[1], NULL, 10) : 1);
	check(clReleaseKernel(kernel));
	check(clReleaseProgram(program));
	check(clReleaseContext(context));
	printf("right, on %u compute units\n", units);
	return 0;
}
