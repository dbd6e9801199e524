// SPDX-License-Identifier: MIT
/* Building, compiling and linking. Each has ended when its call returns. */
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/opencl/program.h"

struct build {
	cl_uint device_count;
	const cl_device_id *devices;
	void (*notify)(cl_program program, void *data);
	void *data;
	struct clc_job job;
	cl_int (*step)(const struct clc_job *job, struct clc_program **program,
		       char **log);
	/* Such as CL_BUILD_PROGRAM_FAILURE. */
	cl_int failure;
};

/* This library is in lib, beside share. */
static void find_builder(char path[PATH_MAX])
{
	Dl_info self;
	char *library = dladdr(&program_type, &self) ?
				realpath(self.dli_fname, NULL) :
				NULL;

	snprintf(path, PATH_MAX, "%s/../share/tycho/" BUILDER_PROGRAM,
		 library ? dirname(library) : "/usr/lib");
	free(library);
}

static cl_int check_request(const struct device_list *allowed,
			    const struct build *b)
{
	return !b->notify && b->data ?
		       CL_INVALID_VALUE :
		       device_list_check(allowed, b->devices, b->device_count);
}

static cl_int check_rebuild(cl_program program, const struct build *b)
{
	cl_int error = object_check(&program_type, program) ?:
			       check_request(&program->devices, b);

	if (!error && (program->users || program->is_linked ||
		       program->status == CL_BUILD_IN_PROGRESS))
		return CL_INVALID_OPERATION;
	return error;
}

static cl_int load(cl_program program, const struct build *b)
{
	int error;

	if (program->binary->type != CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
		return CL_SUCCESS;
	error = program_load(program);
	if (!error)
		return CL_SUCCESS;
	free(program->log);
	program->log = strdup(gpu_error());
	return error == -ENOEXEC ? b->failure : CL_OUT_OF_RESOURCES;
}

static cl_int run(cl_program program, const struct build *b)
{
	struct clc_program *binary = NULL;
	struct clc_job job = b->job;
	char builder[PATH_MAX], *log = NULL;
	cl_int error;

	job.builder = builder;
	job.chip = runtime.chip;
	program->status = CL_BUILD_IN_PROGRESS;
	program_unload(program);
	object_hold(program);

	pthread_mutex_unlock(&runtime.lock);
	find_builder(builder);
	error = b->step(&job, &binary, &log);
	pthread_mutex_lock(&runtime.lock);

	free(program->options);
	program->options = strdup(job.options ?: "");
	if (!program->is_linked)
		program->has_arg_info =
			strstr(job.options ?: "", "-cl-kernel-arg-info");
	free(program->log);
	program->log = log;
	/* One that was made from a binary keeps it, for another try. */
	if (!error || program->source) {
		clc_free(program->binary);
		program->binary = error ? NULL : binary;
	}
	error = error ?: load(program, b);
	program->status = error ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
	if (b->notify && (!error || error == b->failure)) {
		pthread_mutex_unlock(&runtime.lock);
		b->notify(program, b->data);
		pthread_mutex_lock(&runtime.lock);
	}
	object_drop(program);
	return error;
}

static cl_int build(cl_program program, struct build b)
{
	const struct clc_program *input = program->binary;

	b.job.source = program->source;
	b.job.inputs = &input;
	b.job.input_count = !program->source;
	return run(program, &b);
}

cl_int clBuildProgram(cl_program program, cl_uint device_count,
		      const cl_device_id *devices, const char *options,
		      void (*notify)(cl_program, void *), void *data)
{
	const struct build b = { device_count,
				 devices,
				 notify,
				 data,
				 { .options = options },
				 clc_build,
				 CL_BUILD_PROGRAM_FAILURE };

	return LOCKED(check_rebuild(program, &b) ?: build(program, b));
}

static cl_int check_headers(cl_uint count, const cl_program *headers,
			    const char **names)
{
	if (!headers != !count || !names != !count)
		return CL_INVALID_VALUE;
	for (cl_uint n = 0; n < count; n++) {
		if (object_check(&program_type, headers[n]))
			return CL_INVALID_PROGRAM;
		if (!names[n])
			return CL_INVALID_VALUE;
		if (!headers[n]->source)
			return CL_INVALID_OPERATION;
	}
	return CL_SUCCESS;
}

static cl_int compile(cl_program program, struct build b, cl_uint count,
		      const cl_program *headers, const char **names)
{
	cl_int error = check_headers(count, headers, names);
	struct builder_file *files;

	if (error || !program->source)
		return error ?: CL_INVALID_OPERATION;
	files = calloc(count ?: 1, sizeof(*files));
	if (!files)
		return CL_OUT_OF_HOST_MEMORY;
	for (cl_uint n = 0; n < count; n++) {
		files[n] =
			(struct builder_file){ names[n], headers[n]->source };
		object_hold(headers[n]);
	}
	b.job.source = program->source;
	b.job.headers = files;
	b.job.header_count = count;
	error = run(program, &b);
	for (cl_uint n = 0; n < count; n++)
		object_drop(headers[n]);
	free(files);
	return error;
}

cl_int clCompileProgram(cl_program program, cl_uint device_count,
			const cl_device_id *devices, const char *options,
			cl_uint header_count, const cl_program *headers,
			const char **names, void (*notify)(cl_program, void *),
			void *data)
{
	const struct build b = { device_count,
				 devices,
				 notify,
				 data,
				 { .options = options },
				 clc_compile,
				 CL_COMPILE_PROGRAM_FAILURE };

	return LOCKED(
		check_rebuild(program, &b) ?:
			compile(program, b, header_count, headers, names));
}

static cl_int check_inputs(cl_context context, cl_uint count,
			   const cl_program *inputs)
{
	if (!count || !inputs)
		return CL_INVALID_VALUE;
	for (cl_uint n = 0; n < count; n++)
		if (object_check(&program_type, inputs[n]) ||
		    inputs[n]->context != context)
			return CL_INVALID_PROGRAM;
	for (cl_uint n = 0; n < count; n++)
		if (inputs[n]->status == CL_BUILD_IN_PROGRESS ||
		    !inputs[n]->binary ||
		    inputs[n]->binary->type ==
			    CL_PROGRAM_BINARY_TYPE_EXECUTABLE)
			return CL_INVALID_OPERATION;
	return CL_SUCCESS;
}

static cl_int link_into(cl_program program, struct build b, cl_uint count,
			const cl_program *inputs)
{
	const struct clc_program **binaries = calloc(count, sizeof(void *));
	cl_int error;

	if (!binaries)
		return CL_OUT_OF_HOST_MEMORY;
	for (cl_uint n = 0; n < count; n++) {
		binaries[n] = inputs[n]->binary;
		program->has_arg_info |= inputs[n]->has_arg_info;
		inputs[n]->users++;
		object_hold(inputs[n]);
	}
	b.job.inputs = binaries;
	b.job.input_count = count;
	program->is_linked = true;
	error = run(program, &b);
	for (cl_uint n = 0; n < count; n++) {
		inputs[n]->users--;
		object_drop(inputs[n]);
	}
	free(binaries);
	return error;
}

static cl_int link_programs(cl_context context, const struct build *b,
			    cl_uint count, const cl_program *inputs,
			    cl_program *result)
{
	cl_int error = check_request(&context->devices, b) ?:
			       check_inputs(context, count, inputs);
	cl_program program;

	if (error)
		return error;
	program = program_new(context, b->devices, b->device_count);
	if (!program)
		return CL_OUT_OF_HOST_MEMORY;
	error = link_into(program, *b, count, inputs);
	/* After a failure of the link itself, the program has the log. */
	if (error && error != b->failure)
		return object_abandon(program, error);
	*result = program;
	return error;
}

cl_program clLinkProgram(cl_context context, cl_uint device_count,
			 const cl_device_id *devices, const char *options,
			 cl_uint input_count, const cl_program *inputs,
			 void (*notify)(cl_program, void *), void *data,
			 cl_int *error)
{
	const struct build b = { device_count,
				 devices,
				 notify,
				 data,
				 { .options = options },
				 clc_link,
				 CL_LINK_PROGRAM_FAILURE };
	cl_program program = NULL;

	report(error, LOCKED(object_check(&context_type, context) ?:
				     link_programs(context, &b, input_count,
						   inputs, &program)));
	return program;
}
