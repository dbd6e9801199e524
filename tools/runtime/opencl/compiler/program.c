// SPDX-License-Identifier: MIT
/* Reads a program's binary, and checks its description against its code. */
#include <stdlib.h>

#include "compiler/opencl/binary.h"
#include "gpu_object.h"
#include "lib/json_writer.h"
#include "runtime/opencl/compiler/compiler.h"

static size_t count_in(struct json_object *of, const char *key)
{
	size_t count = 0;

	while (element_in(of, key, count))
		count++;
	return count;
}

static cl_mem_object_type image_type_of(const char *name)
{
	static const struct {
		const char *name;
		cl_mem_object_type type;
	} images[] = {
		{ "image1d_t", CL_MEM_OBJECT_IMAGE1D },
		{ "image1d_array_t", CL_MEM_OBJECT_IMAGE1D_ARRAY },
		{ "image1d_buffer_t", CL_MEM_OBJECT_IMAGE1D_BUFFER },
		{ "image2d_t", CL_MEM_OBJECT_IMAGE2D },
		{ "image2d_array_t", CL_MEM_OBJECT_IMAGE2D_ARRAY },
		{ "image3d_t", CL_MEM_OBJECT_IMAGE3D },
	};

	for (size_t n = 0; n < sizeof(images) / sizeof(*images); n++)
		if (!strcmp(name, images[n].name))
			return images[n].type;
	return 0;
}

static cl_kernel_arg_type_qualifier qualifiers_of(const char *words)
{
	return (strstr(words, "const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
	       (strstr(words, "restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
	       (strstr(words, "volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

static bool read_arg(struct json_object *json,
		     const struct tycho_param_record *param,
		     struct clc_arg *arg)
{
	static const struct {
		cl_kernel_arg_address_qualifier address;
		enum clc_arg_kind kind;
	} spaces[] = {
		{ CL_KERNEL_ARG_ADDRESS_PRIVATE, CLC_ARG_VALUE },
		{ CL_KERNEL_ARG_ADDRESS_GLOBAL, CLC_ARG_BUFFER },
		{ CL_KERNEL_ARG_ADDRESS_CONSTANT, CLC_ARG_BUFFER },
		{ CL_KERNEL_ARG_ADDRESS_LOCAL, CLC_ARG_LOCAL },
	};
	unsigned int space = *text_in(json, "space") - '0';
	const char *base_type = text_in(json, "base_type");

	if (space >= sizeof(spaces) / sizeof(*spaces))
		return false;
	*arg = (struct clc_arg){
		.kind = spaces[space].kind,
		.bytes = param->bytes,
		.image_type = image_type_of(base_type),
		.address = spaces[space].address,
		.access = CL_KERNEL_ARG_ACCESS_NONE,
		.qualifiers = qualifiers_of(text_in(json, "qualifiers")),
		.type_name = text_in(json, "type"),
		.name = text_in(json, "name"),
	};
	if (arg->image_type) {
		arg->kind = CLC_ARG_IMAGE;
		arg->access = strcmp(text_in(json, "access"), "write_only") ?
				      CL_KERNEL_ARG_ACCESS_READ_ONLY :
				      CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
	} else if (!strcmp(base_type, "sampler_t")) {
		arg->kind = CLC_ARG_SAMPLER;
	}
	return (arg->kind == CLC_ARG_VALUE || arg->bytes == sizeof(uint64_t)) &&
	       (arg->kind == CLC_ARG_LOCAL) ==
		       (param->kind == TYCHO_PARAM_SHARED);
}

static cl_int read_kernel(struct json_object *json,
			  const struct gpu_object *object,
			  struct clc_kernel *kernel)
{
	const struct gpu_kernel *code;

	kernel->name = text_in(json, "name");
	kernel->attributes = text_in(json, "attributes");
	for (size_t axis = 0; axis < 3; axis++)
		kernel->required_size[axis] = json_object_get_uint64(
			element_in(json, "required_size", axis));
	kernel->arg_count = count_in(json, "args");
	if (gpu_object_kernel(object, kernel->name, &code) ||
	    gpu_kernel_record(code)->param_count != kernel->arg_count + 1 ||
	    gpu_kernel_param(code, 0)->bytes != sizeof(struct clc_environment))
		return CL_INVALID_BINARY;
	kernel->args = calloc(kernel->arg_count + 1, sizeof(*kernel->args));
	if (!kernel->args)
		return CL_OUT_OF_HOST_MEMORY;
	for (size_t n = 0; n < kernel->arg_count; n++)
		if (!read_arg(element_in(json, "args", n),
			      gpu_kernel_param(code, n + 1), &kernel->args[n]))
			return CL_INVALID_BINARY;
	return CL_SUCCESS;
}

static cl_int read_executable(struct clc_program *program, struct text parts)
{
	size_t count = count_in(program->description, "kernels");
	bool prints = json_object_get_boolean(
		json_object_object_get(program->description, "prints"));
	cl_int status = CL_SUCCESS;
	struct gpu_object *object;
	struct text code;

	program->kernels = calloc(count + 1, sizeof(*program->kernels));
	if (!program->kernels)
		return CL_OUT_OF_HOST_MEMORY;
	if (!binary_take_part(&parts, &code) ||
	    gpu_object_parse(code.data, code.bytes, &object))
		return CL_INVALID_BINARY;
	program->code = code.data;
	program->code_bytes = code.bytes;
	program->kernel_count = count;
	for (size_t n = 0; !status && n < count; n++) {
		program->kernels[n].prints = prints;
		status = read_kernel(element_in(program->description, "kernels",
						n),
				     object, &program->kernels[n]);
	}
	gpu_object_free(object);
	return status;
}

static cl_int read_program(struct clc_program *program,
			   const struct tycho_limits *chip)
{
	static const cl_program_binary_type types[BINARY_TYPES] = {
		[BINARY_OBJECT] = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
		[BINARY_LIBRARY] = CL_PROGRAM_BINARY_TYPE_LIBRARY,
		[BINARY_EXECUTABLE] = CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
	};
	struct binary binary;

	if (!binary_open(&program->binary, chip, &binary))
		return CL_INVALID_BINARY;
	program->type = types[binary.type];
	program->description = binary.description;
	return binary.type == BINARY_EXECUTABLE ?
		       read_executable(program, binary.parts) :
		       CL_SUCCESS;
}

cl_int clc_load(const struct tycho_limits *chip, const void *binary,
		size_t bytes, struct clc_program **program)
{
	struct clc_program *new = calloc(1, sizeof(*new));
	cl_int status = CL_OUT_OF_HOST_MEMORY;

	if (new)
		new->binary = (struct text){ malloc(bytes ?: 1), bytes };
	if (new && new->binary.data) {
		memcpy(new->binary.data, binary, bytes);
		status = read_program(new, chip);
	}
	if (status)
		clc_free(new);
	*program = status ? NULL : new;
	return status;
}

void clc_free(struct clc_program *program)
{
	if (!program)
		return;
	for (size_t n = 0; n < program->kernel_count; n++)
		free(program->kernels[n].args);
	free(program->kernels);
	json_object_put(program->description);
	free(program->binary.data);
	free(program);
}
