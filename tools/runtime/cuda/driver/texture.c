// SPDX-License-Identifier: MIT
/* The driver API: texture and surface objects and references. */
#include <string.h>

#include "runtime/cuda/driver/driver.h"
#include "runtime/cuda/texture/array.h"
#include "runtime/cuda/texture/image.h"
#include "runtime/cuda/texture/module_reference.h"

#define TEXTURE_FLAGS                                               \
	(CU_TRSF_READ_AS_INTEGER | CU_TRSF_NORMALIZED_COORDINATES | \
	 CU_TRSF_SRGB | CU_TRSF_DISABLE_TRILINEAR_OPTIMIZATION)

static struct cudaResourceDesc of_array(CUarray array)
{
	return (struct cudaResourceDesc){ cudaResourceTypeArray,
					  .res.array = { (cudaArray_t)array } };
}

static struct cudaResourceDesc of_mipmap(CUmipmappedArray mipmap)
{
	return (struct cudaResourceDesc){
		cudaResourceTypeMipmappedArray,
		.res.mipmap = { (cudaMipmappedArray_t)mipmap },
	};
}

static struct cudaResourceDesc of_memory(CUdeviceptr pointer,
					 struct cudaChannelFormatDesc format,
					 size_t bytes)
{
	return (struct cudaResourceDesc){
		cudaResourceTypeLinear,
		.res.linear = { gpu_pointer(pointer), format, bytes },
	};
}

static struct cudaResourceDesc
of_rows(CUdeviceptr pointer, const CUDA_ARRAY_DESCRIPTOR *d, size_t pitch)
{
	return (struct cudaResourceDesc){
		cudaResourceTypePitch2D,
		.res.pitch2D = { gpu_pointer(pointer),
				 channel_format(d->Format, d->NumChannels),
				 d->Width, d->Height, pitch },
	};
}

static struct cudaResourceDesc runtime_resource(const CUDA_RESOURCE_DESC *d)
{
	const typeof(d->res.linear) *line = &d->res.linear;
	const typeof(d->res.pitch2D) *rows = &d->res.pitch2D;

	switch (d->resType) {
	case CU_RESOURCE_TYPE_ARRAY:
		return of_array(d->res.array.hArray);
	case CU_RESOURCE_TYPE_MIPMAPPED_ARRAY:
		return of_mipmap(d->res.mipmap.hMipmappedArray);
	case CU_RESOURCE_TYPE_LINEAR:
		return of_memory(line->devPtr,
				 channel_format(line->format,
						line->numChannels),
				 line->sizeInBytes);
	default:
		return of_rows(rows->devPtr,
			       &(CUDA_ARRAY_DESCRIPTOR){
				       rows->width, rows->height, rows->format,
				       rows->numChannels },
			       rows->pitchInBytes);
	}
}

/* Checks the resource too. */
static cudaError_t find_format(const struct cudaResourceDesc *resource,
			       struct cudaChannelFormatDesc *format)
{
	const struct cudaTextureDesc plain = { .normalizedCoords = true };
	struct tycho_image image;
	cudaError_t error = image_describe(&image, resource, NULL, &plain);

	if (error)
		return error;
	if (resource->resType == cudaResourceTypeArray)
		*format = resource->res.array.array->format;
	else if (resource->resType == cudaResourceTypeMipmappedArray)
		*format = resource->res.mipmap.mipmap->levels->format;
	else
		*format = resource->res.linear.desc;
	return cudaSuccess;
}

static struct cudaTextureDesc runtime_sampling(const CUDA_TEXTURE_DESC *d)
{
	struct cudaTextureDesc sampling = {
		.filterMode = (enum cudaTextureFilterMode)d->filterMode,
		.mipmapFilterMode =
			(enum cudaTextureFilterMode)d->mipmapFilterMode,
		.mipmapLevelBias = d->mipmapLevelBias,
		.minMipmapLevelClamp = d->minMipmapLevelClamp,
		.maxMipmapLevelClamp = d->maxMipmapLevelClamp,
	};

	memcpy(sampling.addressMode, d->addressMode, sizeof(d->addressMode));
	memcpy(sampling.borderColor, d->borderColor, sizeof(d->borderColor));
	return sampling;
}

CUresult cuTexObjectCreate(CUtexObject *object, const CUDA_RESOURCE_DESC *what,
			   const CUDA_TEXTURE_DESC *how,
			   const CUDA_RESOURCE_VIEW_DESC *view)
{
	struct cudaChannelFormatDesc format = { 0 };
	struct cudaResourceDesc resource;
	struct cudaTextureDesc sampling;
	CUresult result;

	if (!what || !how || what->flags || how->flags & ~TEXTURE_FLAGS ||
	    (unsigned int)what->resType > CU_RESOURCE_TYPE_PITCH2D)
		return CUDA_ERROR_INVALID_VALUE;
	resource = runtime_resource(what);
	sampling = runtime_sampling(how);
	result = DRIVER(LOCKED(find_format(&resource, &format)));
	sampling_set_flags(&sampling, how->flags, &format);
	return result ?:
			DRIVER(cudaCreateTextureObject(object, &resource,
						       &sampling,
						       (const void *)view));
}

CUresult cuTexObjectDestroy(CUtexObject object)
{
	return DRIVER(cudaDestroyTextureObject(object));
}

CUresult cuSurfObjectCreate(CUsurfObject *object,
			    const CUDA_RESOURCE_DESC *what)
{
	struct cudaResourceDesc resource;

	if (!what || what->flags || what->resType != CU_RESOURCE_TYPE_ARRAY)
		return CUDA_ERROR_INVALID_VALUE;
	resource = runtime_resource(what);
	return DRIVER(cudaCreateSurfaceObject(object, &resource));
}

CUresult cuSurfObjectDestroy(CUsurfObject object)
{
	return DRIVER(cudaDestroySurfaceObject(object));
}

CUresult cuModuleGetTexRef(CUtexref *reference, CUmodule module,
			   const char *name)
{
	return DRIVER(
		LOCKED(module_check(module) ?:
			       module_reference_find(module, name, reference)));
}

CUresult cuModuleGetSurfRef(CUsurfref *reference, CUmodule module,
			    const char *name)
{
	return cuModuleGetTexRef((CUtexref *)reference, module, name);
}

/* Sets a field of a reference, if the value is valid. */
static cudaError_t set_field(CUtexref reference, bool is_valid, size_t offset,
			     const void *value, size_t bytes)
{
	cudaError_t error = module_reference_check(reference);

	if (error || !is_valid)
		return error ?: cudaErrorInvalidValue;
	memcpy((char *)reference + offset, value, bytes);
	reference->has_changed = true;
	return cudaSuccess;
}

#define SET(reference, is_valid, field, value)                                 \
	DRIVER(LOCKED(set_field(reference, is_valid,                           \
				offsetof(struct CUtexref_st, field), &(value), \
				sizeof(value))))

/* All but linear memory bring their format with them. */
static cudaError_t bind(CUtexref reference, struct cudaResourceDesc resource)
{
	cudaError_t error = module_reference_check(reference);

	if (error)
		return error;
	if (resource.resType == cudaResourceTypeLinear)
		resource.res.linear.desc = reference->format;
	error = find_format(&resource, &reference->format);
	if (error)
		return error;
	reference->resource = resource;
	reference->is_bound = true;
	reference->has_changed = true;
	return cudaSuccess;
}

CUresult cuTexRefSetArray(CUtexref reference, CUarray array, unsigned int flags)
{
	if (flags != CU_TRSA_OVERRIDE_FORMAT)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(bind(reference, of_array(array))));
}

CUresult cuTexRefSetMipmappedArray(CUtexref reference, CUmipmappedArray mipmap,
				   unsigned int flags)
{
	if (flags != CU_TRSA_OVERRIDE_FORMAT)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(bind(reference, of_mipmap(mipmap))));
}

CUresult cuTexRefSetAddress(size_t *offset, CUtexref reference,
			    CUdeviceptr pointer, size_t bytes)
{
	const struct cudaChannelFormatDesc none = { 0 };

	if (offset)
		*offset = 0;
	return DRIVER(LOCKED(bind(reference, of_memory(pointer, none, bytes))));
}

CUresult cuTexRefSetAddress2D(CUtexref reference,
			      const CUDA_ARRAY_DESCRIPTOR *d,
			      CUdeviceptr pointer, size_t pitch)
{
	if (!d)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(bind(reference, of_rows(pointer, d, pitch))));
}

CUresult cuSurfRefSetArray(CUsurfref reference, CUarray array,
			   unsigned int flags)
{
	if (flags)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(bind((CUtexref)reference, of_array(array))));
}

CUresult cuTexRefSetFormat(CUtexref reference, CUarray_format format,
			   int channels)
{
	struct cudaChannelFormatDesc made = channel_format(format, channels);

	return SET(reference, format_channels(&made), format, made);
}

CUresult cuTexRefSetFlags(CUtexref reference, unsigned int flags)
{
	return SET(reference, !(flags & ~TEXTURE_FLAGS), flags, flags);
}

CUresult cuTexRefSetAddressMode(CUtexref reference, int axis,
				CUaddress_mode mode)
{
	bool is_valid = axis >= 0 && axis < 3 &&
			(unsigned int)mode <= CU_TR_ADDRESS_MODE_BORDER;

	return SET(reference, is_valid,
		   sampling.addressMode[is_valid ? axis : 0], mode);
}

CUresult cuTexRefSetBorderColor(CUtexref reference, float *color)
{
	return SET(reference, color, sampling.borderColor,
		   *(float (*)[4])color);
}

CUresult cuTexRefSetFilterMode(CUtexref reference, CUfilter_mode mode)
{
	return SET(reference, (unsigned int)mode <= CU_TR_FILTER_MODE_LINEAR,
		   sampling.filterMode, mode);
}

CUresult cuTexRefSetMipmapFilterMode(CUtexref reference, CUfilter_mode mode)
{
	return SET(reference, (unsigned int)mode <= CU_TR_FILTER_MODE_LINEAR,
		   sampling.mipmapFilterMode, mode);
}

CUresult cuTexRefSetMipmapLevelBias(CUtexref reference, float bias)
{
	return SET(reference, true, sampling.mipmapLevelBias, bias);
}

CUresult cuTexRefSetMipmapLevelClamp(CUtexref reference, float least,
				     float most)
{
	return SET(reference, true, sampling.minMipmapLevelClamp, least) ?:
		       SET(reference, true, sampling.maxMipmapLevelClamp, most);
}
