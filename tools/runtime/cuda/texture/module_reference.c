// SPDX-License-Identifier: MIT
#include "runtime/cuda/texture/module_reference.h"

#include <stdlib.h>

#include "runtime/cuda/texture/image.h"

static LIST_HEAD(, CUtexref_st) references;

cudaError_t module_reference_find(CUmodule module, const char *name,
				  CUtexref *handle)
{
	const struct region *variable;
	CUtexref reference;

	if (!name || !handle)
		return cudaErrorInvalidValue;
	variable = module_variable(module, name);
	if (!variable || variable->bytes != sizeof(struct tycho_image) ||
	    variable->memory.address % TYCHO_IMAGE_ALIGN)
		return cudaErrorSymbolNotFound;
	LIST_FOREACH(reference, &references, link)
		if (reference->image == variable->memory.cpu)
			break;
	if (!reference) {
		reference = calloc(1, sizeof(*reference));
		if (!reference)
			return cudaErrorMemoryAllocation;
		reference->module = module;
		reference->image = variable->memory.cpu;
		reference->format = cudaCreateChannelDesc(
			32, 0, 0, 0, cudaChannelFormatKindFloat);
		LIST_INSERT_HEAD(&references, reference, link);
	}
	*handle = reference;
	return cudaSuccess;
}

cudaError_t module_reference_check(CUtexref handle)
{
	CUtexref reference;

	LIST_FOREACH(reference, &references, link)
		if (reference == handle)
			return cudaSuccess;
	return cudaErrorInvalidResourceHandle;
}

void sampling_set_flags(struct cudaTextureDesc *sampling, unsigned int flags,
			const struct cudaChannelFormatDesc *format)
{
	/* Integers of 32 bits are never read as fractions. */
	sampling->readMode = flags & CU_TRSF_READ_AS_INTEGER ||
					     format->x == 32 ?
				     cudaReadModeElementType :
				     cudaReadModeNormalizedFloat;
	sampling->normalizedCoords = !!(flags & CU_TRSF_NORMALIZED_COORDINATES);
	sampling->sRGB = !!(flags & CU_TRSF_SRGB);
}

/* It takes a copy, since another thread may free the original while this waits. */
static cudaError_t apply(struct CUtexref_st r)
{
	if (r.resource.resType >= cudaResourceTypeLinear)
		r.resource.res.linear.desc = r.format;
	sampling_set_flags(&r.sampling, r.flags, &r.format);
	return image_rewrite(r.image, &r.resource, &r.format, &r.sampling);
}

static CUtexref first_changed(void)
{
	CUtexref r;

	LIST_FOREACH(r, &references, link)
		if (r->is_bound && r->has_changed &&
		    r->module->context == context)
			break;
	return r;
}

cudaError_t module_references_update(void)
{
	CUtexref reference;

	while ((reference = first_changed())) {
		cudaError_t error;

		reference->has_changed = false;
		error = apply(*reference);
		/* The array may be gone, if no kernel reads it any more. */
		if (error && error != cudaErrorInvalidResourceHandle)
			return error;
	}
	return cudaSuccess;
}

void module_references_forget(CUmodule module)
{
	for (CUtexref r = LIST_FIRST(&references), next; r; r = next) {
		next = LIST_NEXT(r, link);
		if (module ? r->module != module :
			     r->module->context != context)
			continue;
		LIST_REMOVE(r, link);
		free(r);
	}
}
