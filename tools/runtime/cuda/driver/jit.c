// SPDX-License-Identifier: MIT
#include "runtime/cuda/driver/jit.h"

#include <elf.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/clock.h"
#include "runtime/cuda/fat_binary.h"
#include "runtime/cuda/library.h"

#define NEXT_FILE "\n" PTX_STAMP

static unsigned int register_limit(unsigned int wanted)
{
	return wanted && wanted < TRANSLATOR_MIN_REGISTERS ?
		       TRANSLATOR_MIN_REGISTERS :
		       wanted;
}

cudaError_t jit_read_options(struct jit *jit, unsigned int count,
			     const CUjit_option *options, void **values)
{
	if (count && (!options || !values))
		return cudaErrorInvalidValue;
	for (unsigned int n = 0; n < count; n++) {
		switch (options[n]) {
		case CU_JIT_MAX_REGISTERS:
			jit->max_registers =
				register_limit((uintptr_t)values[n]);
			break;
		case CU_JIT_ERROR_LOG_BUFFER:
			jit->error_log = values[n];
			break;
		case CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES:
			jit->error_log_room =
				(unsigned int)(uintptr_t)values[n];
			jit->error_log_bytes = &values[n];
			break;
		case CU_JIT_INFO_LOG_BUFFER:
			if (values[n])
				*(char *)values[n] = '\0';
			break;
		case CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES:
			values[n] = NULL;
			break;
		case CU_JIT_WALL_TIME:
			jit->wall_time = &values[n];
			break;
		default:
			if ((unsigned int)options[n] > CU_JIT_CACHE_MODE)
				return cudaErrorInvalidValue;
		}
	}
	return cudaSuccess;
}

CUresult jit_read_file(const char *path, struct text *text)
{
	int error;

	*text = (struct text){ 0 };
	if (!path)
		return CUDA_ERROR_INVALID_VALUE;
	error = file_read(path, FAT_BINARY_MAX_PTX_BYTES, text);
	if (error == -ENOENT || error == -EACCES || error == -ENOTDIR)
		return CUDA_ERROR_FILE_NOT_FOUND;
	return error || !text->bytes ? CUDA_ERROR_INVALID_IMAGE : CUDA_SUCCESS;
}

void jit_report(const struct jit *jit, const char *message)
{
	if (jit->error_log && jit->error_log_room) {
		snprintf(jit->error_log, jit->error_log_room, "%s", message);
		*jit->error_log_bytes = gpu_pointer(strlen(jit->error_log));
	} else if (*message) {
		cuda_explain(0, "%s", message);
	}
}

cudaError_t jit_fail(const struct jit *jit, cudaError_t error, const char *name,
		     const char *reason)
{
	char message[MODULE_MESSAGE_BYTES];

	snprintf(message, sizeof(message), "%s: %s", name, reason);
	jit_report(jit, message);
	return error;
}

cudaError_t jit_find_ptx(const struct jit *jit, const char *name,
			 const char *image, size_t bytes, char **ptx)
{
	const char *reason;
	cudaError_t error;

	if (bytes >= SELFMAG && !strncmp(image, ELFMAG, SELFMAG))
		return jit_fail(jit, cudaErrorInvalidKernelImage, name,
				"cubins are not supported; load PTX");
	if (bytes < sizeof(uint32_t) || !is_fat_binary(image)) {
		*ptx = strndup(image, bytes);
		return *ptx ? cudaSuccess : cudaErrorMemoryAllocation;
	}
	error = fat_binary_ptx(image, bytes, ptx, &reason);
	return error ? jit_fail(jit, error, name, reason) : cudaSuccess;
}

static size_t count_files(const char *ptx)
{
	size_t count = 1;

	while ((ptx = strstr(ptx, NEXT_FILE))) {
		ptx++;
		count++;
	}
	return count;
}

/* Fills in the first file's text, and what its stamp says. Returns the next file. */
static const char *take_file(const char *ptx, struct translator_text *text,
			     char name[NAME_MAX], struct module_source *source)
{
	const char *next = strstr(ptx, NEXT_FILE);
	unsigned int limit;
	char *rest;

	next = next ? next + 1 : strchr(ptx, '\0');
	text->text = ptx;
	text->bytes = next - ptx;
	if (strncmp(ptx, PTX_STAMP, strlen(PTX_STAMP)) != 0)
		return next;
	limit = register_limit(strtoul(ptx + strlen(PTX_STAMP), &rest, 10));
	if (limit && (!source->max_registers || limit < source->max_registers))
		source->max_registers = limit;
	rest += *rest == ' ';
	snprintf(name, NAME_MAX, "%.*s (its PTX)", (int)strcspn(rest, "\n"),
		 rest);
	text->name = name;
	return next;
}

static void report_time(const struct jit *jit, uint64_t start_ns)
{
	float ms = (float)(monotonic_ns() - start_ns) / 1e6F;

	if (jit->wall_time)
		memcpy(jit->wall_time, &ms, sizeof(ms));
}

cudaError_t jit_translate(const struct jit *jit, const char *name,
			  const char *ptx, CUmodule *module)
{
	size_t count = count_files(ptx);
	struct translator_text *texts = calloc(count, sizeof(*texts));
	char (*names)[NAME_MAX] = calloc(count, sizeof(*names));
	struct module_source source = { texts, count, jit->max_registers };
	cudaError_t error = cudaErrorMemoryAllocation;
	uint64_t start_ns = monotonic_ns();
	char message[MODULE_MESSAGE_BYTES];

	if (texts && names) {
		for (size_t n = 0; n < count; n++) {
			texts[n].name = name;
			ptx = take_file(ptx, &texts[n], names[n], &source);
		}
		error = module_translate(&source, module, message);
		jit_report(jit, message);
		report_time(jit, start_ns);
	}
	free(names);
	free(texts);
	return error;
}
