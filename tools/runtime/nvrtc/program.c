// SPDX-License-Identifier: MIT
/* Making programs, and reading what their compilation gave. */
#include "runtime/nvrtc/program.h"

#include <string.h>

#include "cuda.h"

#define NAME(result) [result] = #result

const char *nvrtcGetErrorString(nvrtcResult result)
{
	static const char *const names[] = {
		NAME(NVRTC_SUCCESS),
		NAME(NVRTC_ERROR_OUT_OF_MEMORY),
		NAME(NVRTC_ERROR_PROGRAM_CREATION_FAILURE),
		NAME(NVRTC_ERROR_INVALID_INPUT),
		NAME(NVRTC_ERROR_INVALID_PROGRAM),
		NAME(NVRTC_ERROR_INVALID_OPTION),
		NAME(NVRTC_ERROR_COMPILATION),
		NAME(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE),
		NAME(NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION),
		NAME(NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION),
		NAME(NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID),
		NAME(NVRTC_ERROR_INTERNAL_ERROR),
	};

	return (unsigned int)result <= NVRTC_ERROR_INTERNAL_ERROR ?
		       names[result] :
		       "NVRTC_ERROR unknown";
}

nvrtcResult nvrtcVersion(int *major, int *minor)
{
	if (!major || !minor)
		return NVRTC_ERROR_INVALID_INPUT;
	*major = CUDA_VERSION / 1000;
	*minor = CUDA_VERSION % 1000 / 10;
	return NVRTC_SUCCESS;
}

static bool copy_file(struct builder_file *file, const char *name,
		      const char *text)
{
	*file = (struct builder_file){ strdup(name), strdup(text) };
	return file->name && file->text;
}

static void free_file(const struct builder_file *file)
{
	free((char *)file->name);
	free((char *)file->text);
}

static bool headers_are_valid(int count, const char *const *texts,
			      const char *const *names)
{
	if (count < 0 || (count && (!texts || !names)))
		return false;
	while (count--)
		if (!texts[count] || !names[count] || !*names[count])
			return false;
	return true;
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source,
			       const char *name, int header_count,
			       const char *const *headers,
			       const char *const *header_names)
{
	nvrtcProgram made;
	bool done;

	if (!program)
		return NVRTC_ERROR_INVALID_PROGRAM;
	if (!source || !headers_are_valid(header_count, headers, header_names))
		return NVRTC_ERROR_INVALID_INPUT;
	made = calloc(1, sizeof(*made));
	if (!made)
		return NVRTC_ERROR_OUT_OF_MEMORY;
	made->headers = calloc(header_count + 1L, sizeof(*made->headers));
	done = made->headers &&
	       copy_file(&made->source,
			 name && *name ? name : "default_program", source);
	for (int n = 0; n < header_count && done; n++)
		done = copy_file(&made->headers[made->header_count++],
				 header_names[n], headers[n]);
	if (!done)
		nvrtcDestroyProgram(&made);
	*program = made;
	return done ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

static void forget(struct text *text)
{
	free(text->data);
	*text = (struct text){ 0 };
}

void program_forget_results(nvrtcProgram program)
{
	forget(&program->log);
	forget(&program->ptx);
	forget(&program->image);
	for (size_t n = 0; n < program->name_count; n++) {
		free(program->names[n].lowered);
		program->names[n].lowered = NULL;
	}
	program->is_compiled = false;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
	nvrtcProgram old = program ? *program : NULL;

	if (!old)
		return NVRTC_ERROR_INVALID_PROGRAM;
	program_forget_results(old);
	free_file(&old->source);
	for (size_t n = 0; n < old->header_count; n++)
		free_file(&old->headers[n]);
	for (size_t n = 0; n < old->name_count; n++)
		free(old->names[n].text);
	free(old->headers);
	free(old->names);
	free(old);
	*program = NULL;
	return NVRTC_SUCCESS;
}

nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression)
{
	struct name_expression *names;

	if (!program)
		return NVRTC_ERROR_INVALID_PROGRAM;
	if (!expression)
		return NVRTC_ERROR_INVALID_INPUT;
	if (program->is_compiled)
		return NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION;
	names = reallocarray(program->names, program->name_count + 1,
			     sizeof(*names));
	if (!names)
		return NVRTC_ERROR_OUT_OF_MEMORY;
	program->names = names;
	names += program->name_count;
	*names = (struct name_expression){ strdup(expression) };
	program->name_count += !!names->text;
	return names->text ? NVRTC_SUCCESS : NVRTC_ERROR_OUT_OF_MEMORY;
}

static nvrtcResult check(nvrtcProgram program, const void *result)
{
	if (!program)
		return NVRTC_ERROR_INVALID_PROGRAM;
	return result ? NVRTC_SUCCESS : NVRTC_ERROR_INVALID_INPUT;
}

nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression,
				const char **name)
{
	nvrtcResult result = check(program, expression ? name : NULL);

	if (result)
		return result;
	if (!program->is_compiled)
		return NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION;
	for (size_t n = 0; n < program->name_count; n++) {
		if (!strcmp(program->names[n].text, expression)) {
			*name = program->names[n].lowered;
			return NVRTC_SUCCESS;
		}
	}
	return NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID;
}

enum result {
	LOG,
	PTX,
	CUBIN,
};

/* The log and the PTX are strings, with their NUL. */
static struct text result_of(nvrtcProgram program, enum result which)
{
	struct text text = which == LOG ? program->log :
			   which == PTX ? program->ptx :
					  program->image;

	return (struct text){ text.data ?: "", text.bytes + (which != CUBIN) };
}

static nvrtcResult measure(nvrtcProgram program, enum result which,
			   size_t *bytes)
{
	nvrtcResult result = check(program, bytes);

	if (!result)
		*bytes = result_of(program, which).bytes;
	return result;
}

static nvrtcResult copy(nvrtcProgram program, enum result which, char *to)
{
	nvrtcResult result = check(program, to);

	if (!result)
		memcpy(to, result_of(program, which).data,
		       result_of(program, which).bytes);
	return result;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *bytes)
{
	return measure(program, LOG, bytes);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log)
{
	return copy(program, LOG, log);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *bytes)
{
	return measure(program, PTX, bytes);
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx)
{
	return copy(program, PTX, ptx);
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *bytes)
{
	return measure(program, CUBIN, bytes);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin)
{
	return copy(program, CUBIN, cubin);
}
