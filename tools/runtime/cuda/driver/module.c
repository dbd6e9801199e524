// SPDX-License-Identifier: MIT
/* The driver API: modules and kernels. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "lib/file.h"
#include "runtime/cuda/driver/driver.h"
#include "runtime/cuda/fat_binary.h"
#include "runtime/cuda/launch.h"
#include "runtime/cuda/stream.h"

/* The options of cuModuleLoadDataEx() that change anything. */
struct jit {
	unsigned int max_registers;
	char *error_log;
	void **error_log_bytes;
};

static cudaError_t load_ptx(CUmodule *module, const char *name,
			    const char *text, const struct jit *jit)
{
	const struct translator_text ptx = { name, text, strlen(text) };
	const struct module_source source = { &ptx, 1, jit->max_registers };
	char message[MODULE_MESSAGE_BYTES];
	cudaError_t error;
	size_t room;

	error = module_translate(&source, module, message);
	room = jit->error_log_bytes ?
		       (unsigned int)(uintptr_t)*jit->error_log_bytes :
		       0;
	if (jit->error_log && room) {
		snprintf(jit->error_log, room, "%s", message);
		*jit->error_log_bytes = gpu_pointer(strlen(jit->error_log));
	} else if (*message) {
		cuda_explain(0, "%s", message);
	}
	return error;
}

static cudaError_t load(CUmodule *module, const char *name, const char *image,
			size_t bytes, const struct jit *jit)
{
	const char *reason;
	cudaError_t error;
	char *ptx;

	if (!module)
		return cudaErrorInvalidValue;
	if (!strncmp(image, "\177ELF", 4))
		return cuda_explain(cudaErrorInvalidKernelImage,
				    "%s: cubins are not supported; load PTX",
				    name);
	if (!is_fat_binary(image))
		return load_ptx(module, name, image, jit);
	error = fat_binary_ptx(image, bytes, &ptx, &reason);
	error = error ? cuda_explain(error, "%s: %s", name, reason) :
			load_ptx(module, name, ptx, jit);
	free(ptx);
	return error;
}

static cudaError_t read_options(unsigned int count, const CUjit_option *options,
				void **values, struct jit *jit)
{
	if (count && (!options || !values))
		return cudaErrorInvalidValue;
	for (unsigned int n = 0; n < count; n++) {
		switch (options[n]) {
		case CU_JIT_MAX_REGISTERS:
			jit->max_registers = (uintptr_t)values[n];
			if (jit->max_registers - 1 < TRANSLATOR_MIN_REGISTERS)
				jit->max_registers = TRANSLATOR_MIN_REGISTERS;
			break;
		case CU_JIT_ERROR_LOG_BUFFER:
			jit->error_log = values[n];
			break;
		case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
			jit->error_log_bytes = &values[n];
			break;
		case CU_JIT_INFO_LOG_BUFFER:
			if (values[n])
				*(char *)values[n] = '\0';
			break;
		case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
		case CU_JIT_WALL_TIME:
			values[n] = NULL;
			break;
		default:
			if ((unsigned int)options[n] > CU_JIT_CACHE_MODE)
				return cudaErrorInvalidValue;
		}
	}
	return cudaSuccess;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image,
			    unsigned int count, CUjit_option *options,
			    void **values)
{
	struct jit jit = { 0 };

	if (!image)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(read_options(count, options, values, &jit) ?:
				     load(module, "PTX", image,
					  FAT_BINARY_ANY_BYTES, &jit)));
}

CUresult cuModuleLoadData(CUmodule *module, const void *image)
{
	return cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult cuModuleLoad(CUmodule *module, const char *path)
{
	struct text text = { 0 };
	int error = path ? file_read(path, FAT_BINARY_MAX_PTX_BYTES, &text) : 0;
	CUresult result = CUDA_ERROR_INVALID_IMAGE;

	if (!path)
		return CUDA_ERROR_INVALID_VALUE;
	if (error == -ENOENT || error == -EACCES || error == -ENOTDIR)
		result = CUDA_ERROR_FILE_NOT_FOUND;
	else if (!error && text.bytes)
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
	if (!error)
		module_unload(module);
	return error;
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

static cudaError_t find_global(CUdeviceptr *pointer, size_t *bytes,
			       CUmodule module, const char *name)
{
	const struct region *region;

	if (!name)
		return cudaErrorInvalidValue;
	region = module_variable(module, name);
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

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute,
			    CUfunction function)
{
	struct cudaFuncAttributes a = { 0 };
	CUresult result = DRIVER(LOCKED(
		function_check(function) ?: function_attributes(function, &a)));
	const size_t values[] = {
		a.maxThreadsPerBlock, a.sharedSizeBytes, a.constSizeBytes,
		a.localSizeBytes,     a.numRegs,	 a.ptxVersion,
		a.binaryVersion
	};

	if (!value ||
	    (unsigned int)attribute > CU_FUNC_ATTRIBUTE_BINARY_VERSION)
		return CUDA_ERROR_INVALID_VALUE;
	if (!result)
		*value = (int)values[attribute];
	return result;
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference)
{
	if ((unsigned int)preference > CU_FUNC_CACHE_PREFER_EQUAL)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(function_check(function)));
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
						     CUfunction function,
						     int threads,
						     size_t shared_bytes)
{
	return DRIVER(LOCKED(function_check(function) ?:
				     function_occupancy(function, threads,
							shared_bytes, blocks)));
}

CUresult cuLaunchKernel(CUfunction function, unsigned int grid_x,
			unsigned int grid_y, unsigned int grid_z,
			unsigned int block_x, unsigned int block_y,
			unsigned int block_z, unsigned int shared_bytes,
			CUstream stream, void **arguments, void **extra)
{
	const struct launch_shape shape = { { grid_x, grid_y, grid_z },
					    { block_x, block_y, block_z },
					    shared_bytes,
					    stream };
	const void *packed = NULL;
	size_t bytes = 0;

	for (; extra && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
		if (arguments || !extra[1])
			return CUDA_ERROR_INVALID_VALUE;
		if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
			packed = extra[1];
		else if (*extra == CU_LAUNCH_PARAM_BUFFER_SIZE)
			/* Programs point to an int as well as to a size_t. */
			bytes = *(unsigned int *)extra[1];
		else
			return CUDA_ERROR_INVALID_VALUE;
	}
	return DRIVER(
		LOCKED(function_check(function) ?:
			       launch_function(function, shape, arguments,
					       packed, packed ? bytes : 0)));
}
