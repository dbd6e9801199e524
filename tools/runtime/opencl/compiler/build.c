// SPDX-License-Identifier: MIT
/* Compiling and linking are the builder's work; this asks it. */
#include <errno.h>
#include <stdlib.h>

#include "compiler/opencl/options.h"
#include "runtime/opencl/compiler/compiler.h"
#include "runtime/opencl/compiler/options.h"

/* What messages call a program's source. */
#define SOURCE_NAME "<source>"

/* One of the API's calls. */
struct call {
	/* As lib/builder.h has them. */
	const char *step;
	bool has_linker_options;
	cl_int bad_options;
	cl_int failure;
};

static cl_int ask_builder(const struct call *call, const struct clc_job *job,
			  const struct clc_options *options,
			  struct clc_program **program, char **log)
{
	struct text *inputs = calloc(job->input_count + 1, sizeof(*inputs));
	const struct builder_job request = {
		.language = "opencl",
		.source = { SOURCE_NAME, job->source ?: "" },
		.headers = job->headers,
		.header_count = job->header_count,
		.options = options->flags,
		.option_count = options->count,
		.step = options->creates_library ? "archive" : call->step,
		.chip = job->chip,
		.inputs = inputs,
		.input_count = job->input_count,
	};
	struct text binary, messages;
	cl_int status = call->failure;

	if (!inputs)
		return CL_OUT_OF_HOST_MEMORY;
	for (size_t n = 0; n < job->input_count; n++)
		inputs[n] = job->inputs[n]->binary;
	if (builder_run(job->builder, &request, &binary, &messages))
		status =
			clc_load(job->chip, binary.data, binary.bytes, program);
	*log = messages.data;
	if (status == CL_INVALID_BINARY || (status && !messages.bytes)) {
		free(*log);
		*log = strdup("tycho-builder gave no usable binary\n");
		status = call->failure;
	}
	free(binary.data);
	free(inputs);
	return status;
}

static bool is_built(const struct clc_job *job)
{
	return !job->source && job->input_count == 1 &&
	       job->inputs[0]->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

static cl_int run(const struct call *call, const struct clc_job *job,
		  struct clc_program **program, char **log)
{
	struct clc_options options;
	int error = clc_options_read(job->options, call->has_linker_options,
				     &options);
	cl_int status = CL_OUT_OF_HOST_MEMORY;

	*program = NULL;
	*log = NULL;
	if (error == -EINVAL) {
		status = call->bad_options;
		if (asprintf(log, "invalid option '%s': %s\n", options.bad,
			     options.reason) < 0)
			*log = NULL;
	} else if (!error && !call->has_linker_options && is_built(job)) {
		status = clc_load(job->chip, job->inputs[0]->binary.data,
				  job->inputs[0]->binary.bytes, program);
	} else if (!error) {
		status = ask_builder(call, job, &options, program, log);
	}
	*log = *log ?: strdup("");
	clc_options_free(&options);
	return status;
}

cl_int clc_build(const struct clc_job *job, struct clc_program **program,
		 char **log)
{
	const struct call call = { job->source ? "build" : "link", false,
				   CL_INVALID_BUILD_OPTIONS,
				   CL_BUILD_PROGRAM_FAILURE };

	return run(&call, job, program, log);
}

cl_int clc_compile(const struct clc_job *job, struct clc_program **program,
		   char **log)
{
	static const struct call call = { "compile", false,
					  CL_INVALID_COMPILER_OPTIONS,
					  CL_COMPILE_PROGRAM_FAILURE };

	return run(&call, job, program, log);
}

cl_int clc_link(const struct clc_job *job, struct clc_program **program,
		char **log)
{
	static const struct call call = { "link", true,
					  CL_INVALID_LINKER_OPTIONS,
					  CL_LINK_PROGRAM_FAILURE };

	return run(&call, job, program, log);
}

const char *clc_extensions(const struct tycho_limits *chip)
{
	return opencl_extensions(chip);
}

const char *clc_features(const struct tycho_limits *chip)
{
	return opencl_features(chip);
}
