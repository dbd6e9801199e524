/* SPDX-License-Identifier: MIT */
/*
 * The texture and surface references of modules that the driver API has loaded. A program
 * sets their parts one by one, so the image is only written at the next launch.
 */
#ifndef MODULE_REFERENCE_H
#define MODULE_REFERENCE_H

#include "runtime/cuda/module.h"

struct CUtexref_st {
	LIST_ENTRY(CUtexref_st) link;
	CUmodule module;
	/* The module's variable, as the CPU sees it. */
	void *image;
	struct cudaResourceDesc resource;
	struct cudaChannelFormatDesc format;
	/* Its readMode is left out: that follows from the flags and the format. */
	struct cudaTextureDesc sampling;
	/* CU_TRSF_* */
	unsigned int flags;
	bool is_bound, has_changed;
};

/* A name gives the same handle each time. */
cudaError_t module_reference_find(CUmodule module, const char *name,
				  CUtexref *handle);
cudaError_t module_reference_check(CUtexref handle);
/* Writes the changed images of the current context's modules. */
cudaError_t module_references_update(void);
/* Those of a module; for NULL, of all in the current context. */
void module_references_forget(CUmodule module);

/* Sets what CU_TRSF_* flags say of a texture with such texels. */
void sampling_set_flags(struct cudaTextureDesc *sampling, unsigned int flags,
			const struct cudaChannelFormatDesc *format);

#endif
