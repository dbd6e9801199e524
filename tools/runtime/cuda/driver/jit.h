/* SPDX-License-Identifier: MIT */
/* What loading and linking share: their options, and the way from an image to a module. */
#ifndef JIT_H
#define JIT_H

#include "lib/file.h"
#include "runtime/cuda/module.h"

/* The options that change anything. The pointers are the program's, or NULL. */
struct jit {
	unsigned int max_registers;
	char *error_log;
	size_t error_log_room;
	/* These two are among the options' values, which are overwritten. */
	void **error_log_bytes;
	void **wall_time;
};

cudaError_t jit_read_options(struct jit *jit, unsigned int count,
			     const CUjit_option *options, void **values);
/* The caller frees the data, even after a failure. */
CUresult jit_read_file(const char *path, struct text *text);

/* Puts a message, which may be empty, in the error log or else on standard error. */
void jit_report(const struct jit *jit, const char *message);
/* Reports "name: reason", and returns the error. */
cudaError_t jit_fail(const struct jit *jit, cudaError_t error, const char *name,
		     const char *reason);

/* An image is PTX or a fat binary. The caller frees the string. */
cudaError_t jit_find_ptx(const struct jit *jit, const char *name,
			 const char *image, size_t bytes, char **ptx);
/* The PTX may be that of several files, each after its PTX_STAMP, which are linked. */
cudaError_t jit_translate(const struct jit *jit, const char *name,
			  const char *ptx, CUmodule *module);

#endif
