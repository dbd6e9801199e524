// SPDX-License-Identifier: MIT
/* The driver API: loading modules, and finding what they hold. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/driver/driver.h"
#include "runtime/cuda/driver/jit.h"
#include "runtime/cuda/fat_binary.h"
#include "runtime/cuda/stream.h"
#include "runtime/cuda/texture/module_reference.h"

static cudaError_t load(CUmodule *module, const char *name, const char *image,
			size_t bytes, const struct jit *jit)
{
	char *ptx = NULL;
	cudaError_t error;

	if (!module)
		return cudaErrorInvalidValue;
	error = jit_find_ptx(jit, name, image, bytes, &ptx) ?:
			jit_translate(jit, name, ptx, module);
	free(ptx);
	return error;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image,
			    unsigned int count, CUjit_option *options,
			    void **values)
{
	struct jit jit = { 0 };

	if (!image)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(jit_read_options(&jit, count, options, values) ?:
				     load(module, "PTX", image,
					  FAT_BINARY_ANY_BYTES, &jit)));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoadFatBinary(CUmodule *module, const void *image)
{
	return cuModuleLoadData(module, image);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
	struct text text;
	CUresult result = jit_read_file(path, &text);

	if (!result)
		result = DRIVER(LOCKED(load(module, path, text.data, text.bytes,
					    &(struct jit){ 0 })));
	free(text.data);
	return result;
}

static cudaError_t unload(CUmodule module)
{
	cudaError_t error = module_check(module);

	if (error)
		return error;
	context = module->context;
	/* Another thread may unload it during the wait. */
	error = streams_wait_all() ?: module_check(module);
	if (error)
		return error;
	module_references_forget(module);
	module_unload(module);
	return cudaSuccess;
}

CUresult cuModuleUnload(CUmodule module)
{
	return DRIVER(LOCKED(unload(module)));
}

static cudaError_t find_function(CUfunction *function, CUmodule module,
				 const char *name)
{
	if (!function || !name)
		return cudaErrorInvalidValue;
	*function = module_function(module, name);
	return *function ? cudaSuccess : cudaErrorSymbolNotFound;
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module,
			     const char *name)
{
	return DRIVER(LOCKED(module_check(module) ?:
				     find_function(function, module, name)));
}

/* Clang mangles the name of a static variable at file scope, and nvcc does not. */
static const struct region *static_variable(CUmodule module, const char *name)
{
	const struct region *region;
	char *mangled;

	if (asprintf(&mangled, "_ZL%zu%s", strlen(name), name) < 0)
		return NULL;
	region = module_variable(module, mangled);
	free(mangled);
	return region;
}

static cudaError_t find_global(CUdeviceptr *pointer, size_t *bytes,
			       CUmodule module, const char *name)
{
	const struct region *region;

	if (!name)
		return cudaErrorInvalidValue;
	region = module_variable(module, name) ?: static_variable(module, name);
	if (!region)
		return cudaErrorSymbolNotFound;
	if (pointer)
		*pointer = region->memory.address;
	if (bytes)
		*bytes = region->bytes;
	return cudaSuccess;
}

CUresult cuModuleGetGlobal(CUdeviceptr *pointer, size_t *bytes, CUmodule module,
			   const char *name)
{
	return DRIVER(
		LOCKED(module_check(module) ?:
			       find_global(pointer, bytes, module, name)));
}
