/* SPDX-License-Identifier: MIT */
/* NVRTC: compiles CUDA C while a program runs. Link with -lnvrtc. */
#ifndef __NVRTC_H__
#define __NVRTC_H__

#include <stdlib.h>

typedef enum {
	NVRTC_SUCCESS,
	NVRTC_ERROR_OUT_OF_MEMORY,
	NVRTC_ERROR_PROGRAM_CREATION_FAILURE,
	NVRTC_ERROR_INVALID_INPUT,
	NVRTC_ERROR_INVALID_PROGRAM,
	NVRTC_ERROR_INVALID_OPTION,
	NVRTC_ERROR_COMPILATION,
	NVRTC_ERROR_BUILTIN_OPERATION_FAILURE,
	NVRTC_ERROR_NO_NAME_EXPRESSIONS_AFTER_COMPILATION,
	NVRTC_ERROR_NO_LOWERED_NAMES_BEFORE_COMPILATION,
	NVRTC_ERROR_NAME_EXPRESSION_NOT_VALID,
	NVRTC_ERROR_INTERNAL_ERROR,
} nvrtcResult;

typedef struct _nvrtcProgram *nvrtcProgram;

#ifdef __cplusplus
extern "C" {
#endif

/* clang-format off */
const char *nvrtcGetErrorString(nvrtcResult result);
nvrtcResult nvrtcVersion(int *major, int *minor);
nvrtcResult nvrtcGetNumSupportedArchs(int *count);
nvrtcResult nvrtcGetSupportedArchs(int *capabilities);

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name, int header_count, const char *const *headers, const char *const *header_names);
nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program);
nvrtcResult nvrtcAddNameExpression(nvrtcProgram program, const char *expression);
nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int option_count, const char *const *options);

/* The sizes of the log and of the PTX count their final NUL. */
nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *bytes);
nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log);
nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *bytes);
nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx);
/* An image for cuModuleLoadData(). It is empty unless the architecture is an sm_ one. */
nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *bytes);
nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin);
/* The name lasts as long as the program. */
nvrtcResult nvrtcGetLoweredName(nvrtcProgram program, const char *expression, const char **name);
/* clang-format on */

#ifdef __cplusplus
}
#endif

#endif
