// SPDX-License-Identifier: MIT
#include "runtime/cuda/texture/image.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/cuda/region.h"
#include "runtime/cuda/stream.h"
#include "runtime/cuda/texture/array.h"

/* No mipmap has more levels. */
#define MAX_LEVEL_BIAS 32

_Static_assert((int)cudaAddressModeBorder == (int)TYCHO_ADDRESS_BORDER,
	       "the address modes have the same numbers");

static cudaError_t set_format(struct tycho_image *image,
			      const struct cudaChannelFormatDesc *format,
			      const struct cudaTextureDesc *sampling)
{
	bool is_signed = format->f == cudaChannelFormatKindSigned;
	enum tycho_channel_kind kind;

	if (format->f != cudaChannelFormatKindFloat && format->x == 32 &&
	    sampling->readMode != cudaReadModeElementType)
		return cudaErrorInvalidNormSetting;
	if (format->f == cudaChannelFormatKindFloat)
		kind = TYCHO_CHANNEL_FLOAT;
	else if (sampling->readMode == cudaReadModeElementType)
		kind = is_signed ? TYCHO_CHANNEL_SIGNED :
				   TYCHO_CHANNEL_UNSIGNED;
	else
		kind = is_signed ? TYCHO_CHANNEL_SNORM : TYCHO_CHANNEL_UNORM;
	if (kind <= TYCHO_CHANNEL_SIGNED && image->flags & TYCHO_IMAGE_LINEAR)
		return cudaErrorInvalidFilterSetting;
	image->format = TYCHO_IMAGE_FORMAT(kind, format->x / 8,
					   format_channels(format));
	return cudaSuccess;
}

static cudaError_t set_sampling(struct tycho_image *image,
				const struct cudaTextureDesc *sampling)
{
	if (sampling->sRGB)
		return cuda_explain(cudaErrorNotSupported,
				    "sRGB textures are not supported");
	if (sampling->normalizedCoords)
		image->flags |= TYCHO_IMAGE_NORMALIZED;
	if (sampling->filterMode == cudaFilterModeLinear)
		image->flags |= TYCHO_IMAGE_LINEAR;
	for (int axis = 0; axis < 3; axis++) {
		if ((unsigned int)sampling->addressMode[axis] >
		    cudaAddressModeBorder)
			return cudaErrorInvalidValue;
		image->address_modes[axis] = sampling->addressMode[axis];
	}
	memcpy(image->border, sampling->borderColor, sizeof(image->border));
	return cudaSuccess;
}

static cudaError_t describe_array(struct tycho_image *image,
				  cudaArray_const_t array,
				  const struct cudaChannelFormatDesc *format,
				  const struct cudaTextureDesc *sampling)
{
	if (array_check(array))
		return cudaErrorInvalidResourceHandle;
	if (format && texel_bytes(format) != texel_bytes(&array->format))
		return cudaErrorInvalidChannelDescriptor;
	image->address = (uintptr_t)array->memory;
	image->width = array->extent.width;
	image->height = array->extent.height;
	image->depth = array->extent.depth;
	if (array->flags & (cudaArrayLayered | cudaArrayCubemap))
		image->flags |= TYCHO_IMAGE_LAYERED;
	if (array->flags & cudaArrayCubemap) {
		image->flags |= TYCHO_IMAGE_NORMALIZED;
		memset(image->address_modes, TYCHO_ADDRESS_CLAMP, 2);
	}
	return set_format(image, format ?: &array->format, sampling);
}

/* A level, brought within bounds, as the hardware counts it. */
static int level_steps(float level, int least, int most)
{
	float steps = isnan(level) ? 0 : level * TYCHO_LEVEL_STEPS;

	return (int)MIN(MAX(steps, (float)(least * TYCHO_LEVEL_STEPS)),
			(float)(most * TYCHO_LEVEL_STEPS));
}

static cudaError_t describe_mipmap(struct tycho_image *image,
				   cudaMipmappedArray_const_t mipmap,
				   const struct cudaChannelFormatDesc *format,
				   const struct cudaTextureDesc *sampling)
{
	int last;

	if (mipmap_check(mipmap))
		return cudaErrorInvalidResourceHandle;
	if (!sampling->normalizedCoords)
		return cudaErrorInvalidValue;
	last = (int)mipmap->count - 1;
	image->levels = mipmap->count;
	if (sampling->mipmapFilterMode == cudaFilterModeLinear)
		image->flags |= TYCHO_IMAGE_MIPMAP_LINEAR;
	image->level_bias = (int16_t)level_steps(
		sampling->mipmapLevelBias, -MAX_LEVEL_BIAS, MAX_LEVEL_BIAS);
	image->min_level = level_steps(sampling->minMipmapLevelClamp, 0, last);
	image->level_margin =
		last * TYCHO_LEVEL_STEPS -
		level_steps(sampling->maxMipmapLevelClamp, 0, last);
	return describe_array(image, mipmap->levels, format, sampling);
}

/* Linear memory has the same fields as this, up to the size. */
static cudaError_t describe_memory(struct tycho_image *image,
				   const struct cudaResourceDesc *resource,
				   const struct cudaTextureDesc *sampling)
{
	const typeof(resource->res.pitch2D) *r = &resource->res.pitch2D;
	const struct region *region = region_at(r->devPtr);
	size_t unit = texel_bytes(&r->desc), room;

	if (!unit)
		return cudaErrorInvalidChannelDescriptor;
	image->address = (uintptr_t)r->devPtr;
	if (!region || region->kind == REGION_REGISTERED ||
	    image->address % unit)
		return cudaErrorInvalidValue;
	room = region->memory.address + region->bytes - image->address;
	if (resource->resType == cudaResourceTypeLinear) {
		room = MIN(room, resource->res.linear.sizeInBytes);
		image->width = MIN(room / unit, TYCHO_MAX_IMAGE_WIDTH);
		image->flags = 0;
	} else if (r->width <= TYCHO_MAX_IMAGE_SIZE &&
		   r->height - 1 < TYCHO_MAX_IMAGE_SIZE &&
		   r->pitchInBytes <= INT_MAX && !(r->pitchInBytes % unit) &&
		   r->pitchInBytes >= r->width * unit &&
		   (r->height - 1) * r->pitchInBytes + r->width * unit <=
			   room) {
		image->width = r->width;
		image->height = r->height;
		image->pitch_bytes = r->pitchInBytes;
	}
	return image->width ? set_format(image, &r->desc, sampling) :
			      cudaErrorInvalidValue;
}

cudaError_t image_describe(struct tycho_image *image,
			   const struct cudaResourceDesc *resource,
			   const struct cudaChannelFormatDesc *format,
			   const struct cudaTextureDesc *sampling)
{
	cudaError_t error;

	if (!resource || !sampling)
		return cudaErrorInvalidValue;
	*image = (struct tycho_image){ .levels = 1 };
	error = set_sampling(image, sampling);
	if (error)
		return error;
	switch (resource->resType) {
	case cudaResourceTypeArray:
		return describe_array(image, resource->res.array.array, format,
				      sampling);
	case cudaResourceTypeMipmappedArray:
		return describe_mipmap(image, resource->res.mipmap.mipmap,
				       format, sampling);
	case cudaResourceTypeLinear:
	case cudaResourceTypePitch2D:
		return describe_memory(image, resource, sampling);
	default:
		return cudaErrorInvalidValue;
	}
}

cudaError_t image_rewrite(void *old, const struct cudaResourceDesc *resource,
			  const struct cudaChannelFormatDesc *format,
			  const struct cudaTextureDesc *sampling)
{
	struct tycho_image image;
	cudaError_t error = image_describe(&image, resource, format, sampling);

	if (error || !memcmp(old, &image, sizeof(image)))
		return error;
	error = streams_wait_all();
	memcpy(old, &image, sizeof(image));
	return error;
}
