// SPDX-License-Identifier: MIT
/*
 * The driver API: linking. The translator links PTX when a module is loaded, so the result
 * is a fat binary with the PTX of all the inputs, which has been tried once.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/driver/driver.h"
#include "runtime/cuda/driver/jit.h"
#include "runtime/cuda/fat_binary.h"
#include "runtime/cuda/fat_binary_format.h"
#include "runtime/cuda/library.h"

#define DEVICE_RUNTIME "libcudadevrt."
#define EMPTY_PTX ".version 7.8\n.target sm_35\n.address_size 64\n"

struct CUlinkState_st {
	LIST_ENTRY(CUlinkState_st) link;
	struct jit jit;
	/* The files so far, each after a PTX_STAMP. */
	FILE *out;
	struct text ptx;
	/* What cuLinkComplete() gave. */
	struct text image;
};

static LIST_HEAD(, CUlinkState_st) states;

static cudaError_t check_state(CUlinkState handle)
{
	CUlinkState state;

	LIST_FOREACH(state, &states, link)
		if (state == handle)
			return cudaSuccess;
	return cudaErrorInvalidResourceHandle;
}

static cudaError_t create(const struct jit *jit, CUlinkState *result)
{
	CUlinkState state = calloc(1, sizeof(*state));

	if (state)
		state->out =
			open_memstream(&state->ptx.data, &state->ptx.bytes);
	if (!state || !state->out) {
		free(state);
		return cudaErrorMemoryAllocation;
	}
	state->jit = *jit;
	LIST_INSERT_HEAD(&states, state, link);
	*result = state;
	return cudaSuccess;
}

CUresult cuLinkCreate(unsigned int count, CUjit_option *options, void **values,
		      CUlinkState *state)
{
	struct jit jit = { 0 };

	if (!state)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(jit_read_options(&jit, count, options, values) ?:
				     create(&jit, state)));
}

static cudaError_t destroy(CUlinkState state)
{
	LIST_REMOVE(state, link);
	fclose(state->out);
	free(state->ptx.data);
	free(state->image.data);
	free(state);
	return cudaSuccess;
}

CUresult cuLinkDestroy(CUlinkState state)
{
	return DRIVER(WITH_DEVICE(check_state(state) ?: destroy(state)));
}

static cudaError_t try_loading(const struct jit *jit, const char *name,
			       const char *ptx)
{
	CUmodule module;
	cudaError_t error = jit_translate(jit, name, ptx, &module);

	if (!error)
		module_unload(module);
	return error;
}

/* What it lacks may come from a later input. */
static cudaError_t check_alone(const struct jit *jit, const char *name,
			       const char *ptx)
{
	char message[MODULE_MESSAGE_BYTES] = "";
	void *bytes;
	const struct jit quiet = { 0, message, sizeof(message), &bytes };
	cudaError_t error = try_loading(&quiet, name, ptx);

	if (!error || strstr(message, "is not defined"))
		return cudaSuccess;
	jit_report(jit, message);
	return error;
}

static void append(CUlinkState state, const struct jit *jit, const char *name,
		   const char *ptx)
{
	if (jit->max_registers)
		state->jit.max_registers = jit->max_registers;
	if (strncmp(ptx, PTX_STAMP, strlen(PTX_STAMP)) != 0)
		fprintf(state->out, PTX_STAMP "0 %.*s\n",
			(int)strcspn(name, "\n"), name);
	fprintf(state->out, "%s\n", ptx);
}

/* tycho cc's objects, and so its archives, hold their PTX as strings. */
static cudaError_t add_objects(CUlinkState state, const struct jit *jit,
			       const char *name, const char *data, size_t bytes)
{
	const char *end = data + bytes, *ptx;
	bool has_any = false;

	while ((ptx = memmem(data, end - data, PTX_STAMP, strlen(PTX_STAMP))) &&
	       (data = memchr(ptx, '\0', end - ptx))) {
		append(state, jit, name, ptx);
		has_any = true;
	}
	return has_any ? cudaSuccess :
			 jit_fail(jit, cudaErrorNoKernelImageForDevice, name,
				  "it has no device code from tycho cc");
}

static cudaError_t add(CUlinkState state, CUjitInputType type, const char *name,
		       struct text input, const struct jit *own)
{
	struct jit jit = own->error_log ? *own : state->jit;
	char *ptx = NULL;
	cudaError_t error;

	jit.max_registers = own->max_registers;
	if (type == CU_JIT_INPUT_OBJECT || type == CU_JIT_INPUT_LIBRARY)
		return add_objects(state, &jit, name, input.data, input.bytes);
	error = jit_find_ptx(&jit, name, input.data, input.bytes, &ptx) ?:
			check_alone(&jit, name, ptx);
	if (!error)
		append(state, &jit, name, ptx);
	free(ptx);
	return error;
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void *data,
		       size_t bytes, const char *name, unsigned int count,
		       CUjit_option *options, void **values)
{
	struct jit jit = { 0 };

	if (!data || !bytes || (unsigned int)type > CU_JIT_INPUT_LIBRARY)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(
		LOCKED(check_state(state)				      ?:
			       jit_read_options(&jit, count, options, values) ?:
			       add(state, type, name ?: "input",
				   (struct text){ data, bytes }, &jit)));
}

CUresult cuLinkAddFile(CUlinkState state, CUjitInputType type, const char *path,
		       unsigned int count, CUjit_option *options, void **values)
{
	struct text text;
	CUresult result;

	/* Every module is linked with our own. */
	if (path && type == CU_JIT_INPUT_LIBRARY &&
	    !strncmp(basename(path), DEVICE_RUNTIME, strlen(DEVICE_RUNTIME)))
		return DRIVER(LOCKED(check_state(state)));
	result = jit_read_file(path, &text) ?:
			 cuLinkAddData(state, type, text.data, text.bytes, path,
				       count, options, values);
	free(text.data);
	return result;
}

static cudaError_t complete(CUlinkState state, void **image, size_t *bytes)
{
	cudaError_t error;

	/* A last file with no code takes the register limit to cuModuleLoadData(). */
	if (state->jit.max_registers)
		fprintf(state->out, PTX_STAMP "%u options\n" EMPTY_PTX,
			state->jit.max_registers);
	if (fflush(state->out))
		return cudaErrorMemoryAllocation;
	if (!image || !state->ptx.bytes)
		return cudaErrorInvalidValue;
	error = try_loading(&state->jit, "input", state->ptx.data);
	if (error)
		return error;
	free(state->image.data);
	if (!fat_binary_wrap(state->ptx.data, runtime.chip->capability,
			     &state->image))
		return cudaErrorMemoryAllocation;
	*image = state->image.data;
	if (bytes)
		*bytes = state->image.bytes;
	return cudaSuccess;
}

CUresult cuLinkComplete(CUlinkState state, void **image, size_t *bytes)
{
	return DRIVER(
		LOCKED(check_state(state) ?: complete(state, image, bytes)));
}
