// SPDX-License-Identifier: MIT
/* Making programs, and what can be asked about them. build.c compiles them. */
#include "runtime/opencl/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/opencl/query.h"

static void destroy_module(void *handle)
{
	gpu_module_unload(((struct module *)handle)->gpu);
}

static struct object_type module_type = { sizeof(struct module),
					  CL_INVALID_PROGRAM_EXECUTABLE,
					  destroy_module };

int program_load(cl_program program)
{
	struct gpu_module *gpu;
	int error = gpu_module_load_memory(runtime.device,
					   program->binary->code,
					   program->binary->code_bytes, &gpu);

	if (error)
		return error;
	program->module = object_new(&module_type);
	if (!program->module) {
		gpu_module_unload(gpu);
		return -ENOMEM;
	}
	program->module->gpu = gpu;
	return 0;
}

void program_unload(cl_program program)
{
	object_release(&module_type, program->module);
	program->module = NULL;
}

static void destroy(void *handle)
{
	cl_program program = handle;

	program_unload(program);
	clc_free(program->binary);
	free(program->log);
	free(program->options);
	free(program->source);
	device_list_free(&program->devices);
	object_drop(program->context);
}

struct object_type program_type = { sizeof(struct _cl_program),
				    CL_INVALID_PROGRAM, destroy };

cl_program program_new(cl_context context, const cl_device_id *devices,
		       cl_uint count)
{
	cl_program program = object_new(&program_type);

	if (!program)
		return NULL;
	program->context = object_hold(context);
	program->status = CL_BUILD_NONE;
	if (!device_list_copy(&program->devices,
			      devices ?: context->devices.devices,
			      count ?: context->devices.count))
		return program;
	object_release(&program_type, program);
	return NULL;
}

static char *join(cl_uint count, const char **strings, const size_t *lengths)
{
	char *text = NULL;
	size_t bytes;
	FILE *out = open_memstream(&text, &bytes);

	if (!out)
		return NULL;
	/* Some programs count the NUL at the end of each. */
	for (cl_uint n = 0; n < count; n++)
		fwrite(strings[n], 1,
		       lengths && lengths[n] ? strnlen(strings[n], lengths[n]) :
					       strlen(strings[n]),
		       out);
	if (!(ferror(out) | fclose(out)))
		return text;
	free(text);
	return NULL;
}

static cl_int create_from_source(cl_context context, cl_uint count,
				 const char **strings, const size_t *lengths,
				 cl_program *result)
{
	cl_program program;

	if (!count || !strings)
		return CL_INVALID_VALUE;
	for (cl_uint n = 0; n < count; n++)
		if (!strings[n])
			return CL_INVALID_VALUE;
	program = program_new(context, NULL, 0);
	if (!program)
		return CL_OUT_OF_HOST_MEMORY;
	program->source = join(count, strings, lengths);
	if (!program->source)
		return object_abandon(program, CL_OUT_OF_HOST_MEMORY);
	*result = program;
	return CL_SUCCESS;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count,
				     const char **strings,
				     const size_t *lengths, cl_int *error)
{
	cl_program program = NULL;

	report(error, LOCKED(object_check(&context_type, context) ?:
				     create_from_source(context, count, strings,
							lengths, &program)));
	return program;
}

static cl_int load_binaries(cl_program program, cl_uint count,
			    const size_t *lengths,
			    const unsigned char **binaries, cl_int *statuses)
{
	cl_int first_error = CL_SUCCESS;

	for (cl_uint n = 0; n < count; n++) {
		struct clc_program *binary = NULL;
		cl_int error = lengths[n] && binaries[n] ?
				       clc_load(runtime.chip, binaries[n],
						lengths[n], &binary) :
				       CL_INVALID_VALUE;

		if (statuses)
			statuses[n] = error;
		first_error = first_error ?: error;
		if (!error && !program->binary)
			program->binary = binary;
		else if (!error)
			clc_free(binary);
	}
	return first_error;
}

static cl_int create_from_binary(cl_context context, cl_uint count,
				 const cl_device_id *devices,
				 const size_t *lengths,
				 const unsigned char **binaries,
				 cl_int *statuses, cl_program *result)
{
	cl_int error = device_list_check(&context->devices, devices, count);
	cl_program program;

	if (error || !count || !lengths || !binaries)
		return error ?: CL_INVALID_VALUE;
	program = program_new(context, devices, count);
	if (!program)
		return CL_OUT_OF_HOST_MEMORY;
	error = load_binaries(program, count, lengths, binaries, statuses);
	if (error)
		return object_abandon(program, error);
	*result = program;
	return CL_SUCCESS;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count,
				     const cl_device_id *devices,
				     const size_t *lengths,
				     const unsigned char **binaries,
				     cl_int *statuses, cl_int *error)
{
	cl_program program = NULL;

	report(error, LOCKED(object_check(&context_type, context) ?:
				     create_from_binary(context, count, devices,
							lengths, binaries,
							statuses, &program)));
	return program;
}

/* The device has none, so any name is wrong. */
cl_program clCreateProgramWithBuiltInKernels(cl_context context, cl_uint count,
					     const cl_device_id *devices,
					     const char *names, cl_int *error)
{
	report(error,
	       LOCKED(object_check(&context_type, context) ?:
			      device_list_check(&context->devices, devices, count) ?:
			      CL_INVALID_VALUE));
	return NULL;
}

cl_int clRetainProgram(cl_program program)
{
	return LOCKED(object_retain(&program_type, program));
}

cl_int clReleaseProgram(cl_program program)
{
	return LOCKED(object_release(&program_type, program));
}

/* Gives the sizes, or copies to where the program's pointers say. */
static cl_int answer_binaries(cl_program program, bool only_sizes,
			      struct query q)
{
	struct text binary = program->binary ? program->binary->binary :
					       (struct text){ 0 };
	size_t count = program->devices.count;

	if (q.value && q.room < count * sizeof(size_t))
		return CL_INVALID_VALUE;
	for (size_t n = 0; q.value && n < count; n++) {
		if (only_sizes)
			((size_t *)q.value)[n] = binary.bytes;
		else if (((char **)q.value)[n] && binary.bytes)
			memcpy(((char **)q.value)[n], binary.data,
			       binary.bytes);
	}
	if (q.bytes)
		*q.bytes = count * sizeof(size_t);
	return CL_SUCCESS;
}

static cl_int answer_kernel_names(const struct clc_program *binary,
				  struct query q)
{
	char *text = NULL;
	size_t bytes;
	FILE *out = open_memstream(&text, &bytes);
	cl_int error;

	if (!out)
		return CL_OUT_OF_HOST_MEMORY;
	for (size_t n = 0; n < binary->kernel_count; n++)
		fprintf(out, "%s%s", n ? ";" : "", binary->kernels[n].name);
	error = ferror(out) | fclose(out) ? CL_OUT_OF_HOST_MEMORY :
					    answer_text(q, text);
	free(text);
	return error;
}

static cl_int get_info(cl_program program, cl_program_info name, struct query q)
{
	switch (name) {
	case CL_PROGRAM_REFERENCE_COUNT:
		return answer_uint(q, program->object.references);
	case CL_PROGRAM_CONTEXT:
		return answer_pointer(q, program->context);
	case CL_PROGRAM_NUM_DEVICES:
		return answer_uint(q, program->devices.count);
	case CL_PROGRAM_DEVICES:
		return answer(q, program->devices.devices,
			      program->devices.count * sizeof(cl_device_id));
	case CL_PROGRAM_SOURCE:
		return answer_text(q, program->source);
	case CL_PROGRAM_IL:
		return answer(q, NULL, 0);
	case CL_PROGRAM_BINARY_SIZES:
	case CL_PROGRAM_BINARIES:
		return answer_binaries(program, name == CL_PROGRAM_BINARY_SIZES,
				       q);
	case CL_PROGRAM_NUM_KERNELS:
		return program->module ?
			       answer_size(q, program->binary->kernel_count) :
			       CL_INVALID_PROGRAM_EXECUTABLE;
	case CL_PROGRAM_KERNEL_NAMES:
		return program->module ?
			       answer_kernel_names(program->binary, q) :
			       CL_INVALID_PROGRAM_EXECUTABLE;
	case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
	case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
		return program->module ? answer_uint(q, CL_FALSE) :
					 CL_INVALID_PROGRAM_EXECUTABLE;
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room,
			void *value, size_t *bytes)
{
	return LOCKED(object_check(&program_type, program) ?:
			      get_info(program, name,
				       (struct query){ room, value, bytes }));
}

static cl_int get_build_info(cl_program program, cl_device_id device,
			     cl_program_build_info name, struct query q)
{
	if (!device_list_has(&program->devices, device))
		return CL_INVALID_DEVICE;
	switch (name) {
	case CL_PROGRAM_BUILD_STATUS:
		return answer_uint(q, program->status);
	case CL_PROGRAM_BUILD_OPTIONS:
		return answer_text(q, program->options);
	case CL_PROGRAM_BUILD_LOG:
		return answer_text(q, program->log);
	case CL_PROGRAM_BINARY_TYPE:
		return answer_uint(q, program->binary ?
					      program->binary->type :
					      CL_PROGRAM_BINARY_TYPE_NONE);
	case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
		return answer_size(q, 0);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device,
			     cl_program_build_info name, size_t room,
			     void *value, size_t *bytes)
{
	return LOCKED(
		object_check(&program_type, program) ?:
			get_build_info(program, device, name,
				       (struct query){ room, value, bytes }));
}
