// SPDX-License-Identifier: MIT
/* Kernels and their arguments. */
#include "runtime/opencl/kernel.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/opencl/memory.h"
#include "runtime/opencl/query.h"
#include "runtime/opencl/sampler.h"
#include "tycho_isa.h"

static void destroy(void *handle)
{
	cl_kernel kernel = handle;

	free(kernel->values);
	free(kernel->args);
	kernel->program->users--;
	object_drop(kernel->program);
}

struct object_type kernel_type = { sizeof(struct _cl_kernel), CL_INVALID_KERNEL,
				   destroy };

/* A binary's description might not be that of its code. */
static bool matches_code(cl_kernel kernel)
{
	const struct clc_kernel *source = kernel->source;

	return !gpu_module_kernel(kernel->program->module->gpu, source->name,
				  &kernel->code) &&
	       gpu_kernel_record(kernel->code)->param_count ==
		       source->arg_count + 1;
}

static cl_int create(cl_program program, const struct clc_kernel *source,
		     cl_kernel *result)
{
	cl_kernel kernel = object_new(&kernel_type);

	if (!kernel)
		return CL_OUT_OF_HOST_MEMORY;
	kernel->program = object_hold(program);
	program->users++;
	kernel->source = source;
	if (!matches_code(kernel))
		return object_abandon(kernel, CL_INVALID_KERNEL_DEFINITION);
	kernel->args = calloc(source->arg_count ?: 1, sizeof(*kernel->args));
	for (size_t n = 0; kernel->args && n < source->arg_count; n++) {
		kernel->args[n].offset = kernel->value_bytes;
		kernel->value_bytes += source->args[n].bytes;
	}
	kernel->values = calloc(1, kernel->value_bytes ?: 1);
	if (!kernel->args || !kernel->values)
		return object_abandon(kernel, CL_OUT_OF_HOST_MEMORY);
	*result = kernel;
	return CL_SUCCESS;
}

static cl_int check_executable(cl_program program)
{
	return object_check(&program_type, program) ?:
		       program->module ? CL_SUCCESS :
					 CL_INVALID_PROGRAM_EXECUTABLE;
}

static cl_int create_named(cl_program program, const char *name,
			   cl_kernel *result)
{
	const struct clc_program *binary = program->binary;

	if (!name)
		return CL_INVALID_VALUE;
	for (size_t n = 0; n < binary->kernel_count; n++)
		if (!strcmp(binary->kernels[n].name, name))
			return create(program, &binary->kernels[n], result);
	return CL_INVALID_KERNEL_NAME;
}

cl_kernel clCreateKernel(cl_program program, const char *name, cl_int *error)
{
	cl_kernel kernel = NULL;

	report(error, LOCKED(check_executable(program) ?:
				     create_named(program, name, &kernel)));
	return kernel;
}

static cl_int create_all(cl_program program, cl_uint room, cl_kernel *kernels,
			 cl_uint *count)
{
	const struct clc_program *binary = program->binary;

	if (kernels && room < binary->kernel_count)
		return CL_INVALID_VALUE;
	for (size_t n = 0; kernels && n < binary->kernel_count; n++) {
		cl_int error =
			create(program, &binary->kernels[n], &kernels[n]);

		if (!error)
			continue;
		while (n--)
			object_release(&kernel_type, kernels[n]);
		return error;
	}
	if (count)
		*count = binary->kernel_count;
	return CL_SUCCESS;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room,
				cl_kernel *kernels, cl_uint *count)
{
	return LOCKED(check_executable(program) ?:
			      create_all(program, room, kernels, count));
}

static cl_int duplicate(cl_kernel kernel, cl_kernel *result)
{
	cl_int error = create(kernel->program, kernel->source, result);

	if (!*result)
		return error;
	memcpy((*result)->args, kernel->args,
	       kernel->source->arg_count * sizeof(*kernel->args));
	memcpy((*result)->values, kernel->values, kernel->value_bytes);
	return CL_SUCCESS;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int *error)
{
	cl_kernel kernel = NULL;

	report(error, LOCKED(object_check(&kernel_type, original) ?:
				     duplicate(original, &kernel)));
	return kernel;
}

cl_int clRetainKernel(cl_kernel kernel)
{
	return LOCKED(object_retain(&kernel_type, kernel));
}

cl_int clReleaseKernel(cl_kernel kernel)
{
	return LOCKED(object_release(&kernel_type, kernel));
}

static cl_int check_image(cl_mem image, const struct clc_arg *declared)
{
	cl_mem_flags refusing =
		declared->access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ?
			CL_MEM_READ_ONLY :
			CL_MEM_WRITE_ONLY;

	if (image->type != declared->image_type)
		return CL_INVALID_MEM_OBJECT;
	return image->flags & refusing ? CL_INVALID_ARG_VALUE : CL_SUCCESS;
}

static cl_int set_handle(cl_kernel kernel, cl_uint index, const void *value)
{
	const struct clc_arg *declared = &kernel->source->args[index];
	cl_context context = kernel->program->context;
	struct kernel_arg *arg = &kernel->args[index];
	void *handle = NULL;
	uint64_t bits = 0;

	if (value)
		memcpy(&handle, value, sizeof(handle));
	else if (declared->kind != CLC_ARG_BUFFER)
		return CL_INVALID_ARG_VALUE;
	if (declared->kind == CLC_ARG_SAMPLER) {
		cl_sampler sampler = handle;

		if (object_check(&sampler_type, sampler) ||
		    sampler->context != context)
			return CL_INVALID_SAMPLER;
		bits = clc_sampler(sampler->is_normalized, sampler->addressing,
				   sampler->filter);
	} else {
		bool is_image = declared->kind == CLC_ARG_IMAGE;
		cl_mem memory = handle;

		if (memory ? memory_check(memory, context, is_image) : is_image)
			return CL_INVALID_MEM_OBJECT;
		if (is_image && check_image(memory, declared))
			return check_image(memory, declared);
		arg->memory = memory;
	}
	memcpy(kernel->values + arg->offset, &bits,
	       MIN(sizeof(bits), declared->bytes));
	return CL_SUCCESS;
}

static cl_int set_arg(cl_kernel kernel, cl_uint index, size_t bytes,
		      const void *value)
{
	const struct clc_arg *declared;
	struct kernel_arg *arg;
	cl_int error = CL_SUCCESS;

	if (index >= kernel->source->arg_count)
		return CL_INVALID_ARG_INDEX;
	declared = &kernel->source->args[index];
	arg = &kernel->args[index];
	if (declared->kind == CLC_ARG_LOCAL ? !bytes : bytes != declared->bytes)
		return CL_INVALID_ARG_SIZE;
	if (declared->kind == CLC_ARG_LOCAL && !value)
		arg->local_bytes = MIN(bytes, UINT32_MAX);
	else if (declared->kind == CLC_ARG_VALUE && value)
		memcpy(kernel->values + arg->offset, value, bytes);
	else if (declared->kind == CLC_ARG_LOCAL ||
		 declared->kind == CLC_ARG_VALUE)
		error = CL_INVALID_ARG_VALUE;
	else
		error = set_handle(kernel, index, value);
	arg->is_set |= !error;
	return error;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes,
		      const void *value)
{
	return LOCKED(object_check(&kernel_type, kernel) ?:
			      set_arg(kernel, index, bytes, value));
}

uint64_t kernel_local_bytes(cl_kernel kernel)
{
	uint64_t bytes = gpu_kernel_record(kernel->code)->shared_bytes;

	for (size_t n = 0; n < kernel->source->arg_count; n++) {
		uint64_t align =
			gpu_kernel_param(kernel->code, n + 1)->pointee_align ?:
									       1;

		if (kernel->args[n].local_bytes)
			bytes = roundup(bytes, align) +
				kernel->args[n].local_bytes;
	}
	return bytes;
}

static cl_int get_info(cl_kernel kernel, cl_kernel_info name, struct query q)
{
	switch (name) {
	case CL_KERNEL_FUNCTION_NAME:
		return answer_text(q, kernel->source->name);
	case CL_KERNEL_NUM_ARGS:
		return answer_uint(q, kernel->source->arg_count);
	case CL_KERNEL_REFERENCE_COUNT:
		return answer_uint(q, kernel->object.references);
	case CL_KERNEL_CONTEXT:
		return answer_pointer(q, kernel->program->context);
	case CL_KERNEL_PROGRAM:
		return answer_pointer(q, kernel->program);
	case CL_KERNEL_ATTRIBUTES:
		return answer_text(q, kernel->source->attributes);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info name, size_t room,
		       void *value, size_t *bytes)
{
	return LOCKED(object_check(&kernel_type, kernel) ?:
			      get_info(kernel, name,
				       (struct query){ room, value, bytes }));
}

static cl_int get_arg_info(cl_kernel kernel, cl_uint index,
			   cl_kernel_arg_info name, struct query q)
{
	const struct clc_arg *arg;

	if (index >= kernel->source->arg_count)
		return CL_INVALID_ARG_INDEX;
	if (!kernel->program->has_arg_info)
		return CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
	arg = &kernel->source->args[index];
	switch (name) {
	case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
		return answer_uint(q, arg->address);
	case CL_KERNEL_ARG_ACCESS_QUALIFIER:
		return answer_uint(q, arg->access);
	case CL_KERNEL_ARG_TYPE_NAME:
		return answer_text(q, arg->type_name);
	case CL_KERNEL_ARG_TYPE_QUALIFIER:
		return answer_ulong(q, arg->qualifiers);
	case CL_KERNEL_ARG_NAME:
		return answer_text(q, arg->name);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index,
			  cl_kernel_arg_info name, size_t room, void *value,
			  size_t *bytes)
{
	return LOCKED(
		object_check(&kernel_type, kernel) ?:
			get_arg_info(kernel, index, name,
				     (struct query){ room, value, bytes }));
}

static cl_int get_group_info(cl_kernel kernel, cl_device_id device,
			     cl_kernel_work_group_info name, struct query q)
{
	const struct device_list *devices = &kernel->program->devices;

	if (device ? !device_list_has(devices, device) : devices->count > 1)
		return CL_INVALID_DEVICE;
	switch (name) {
	case CL_KERNEL_WORK_GROUP_SIZE:
		return answer_size(q, kernel_most_threads(kernel));
	case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
		return answer(q, kernel->source->required_size,
			      sizeof(kernel->source->required_size));
	case CL_KERNEL_LOCAL_MEM_SIZE:
		return answer_ulong(q, kernel_local_bytes(kernel));
	case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
		return answer_size(q, TYCHO_WARP_LANES);
	case CL_KERNEL_PRIVATE_MEM_SIZE:
		return answer_ulong(
			q, gpu_kernel_record(kernel->code)->local_bytes);
	default:
		return CL_INVALID_VALUE;
	}
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device,
				cl_kernel_work_group_info name, size_t room,
				void *value, size_t *bytes)
{
	return LOCKED(
		object_check(&kernel_type, kernel) ?:
			get_group_info(kernel, device, name,
				       (struct query){ room, value, bytes }));
}
