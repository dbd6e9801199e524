// SPDX-License-Identifier: MIT
/* Texture and surface objects and references: each is a struct tycho_image. */
#include "runtime/cuda/texture/texture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "runtime/cuda/texture/array.h"
#include "runtime/cuda/registry.h"
#include "runtime/cuda/stream.h"
#include "tycho_image.h"

_Static_assert((int)cudaAddressModeBorder == (int)TYCHO_ADDRESS_BORDER,
	       "the address modes have the same numbers");

struct texture_binding {
	LIST_ENTRY(texture_binding) link;
	const struct textureReference *reference;
	/* The reference as it was when its image was last written. */
	struct textureReference applied;
	struct cudaResourceDesc resource;
	/* For an array: how its texels are read, or zeros for its own format. */
	struct cudaChannelFormatDesc format;
};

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

/* A format, if there is one, says how to read an array's texels. */
static cudaError_t describe(struct tycho_image *image,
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
	case cudaResourceTypeLinear:
	case cudaResourceTypePitch2D:
		return describe_memory(image, resource, sampling);
	default:
		return cuda_explain(cudaErrorNotSupported,
				    "mipmapped arrays are not supported");
	}
}

static cudaError_t create(unsigned long long *object,
			  const struct cudaResourceDesc *resource,
			  const struct cudaTextureDesc *sampling)
{
	struct tycho_image image;
	struct region *region;
	cudaError_t error = object ?
				    describe(&image, resource, NULL, sampling) :
				    cudaErrorInvalidValue;

	error = error ?: region_allocate(sizeof(image), REGION_IMAGE, &region);
	if (error)
		return error;
	memcpy(region->memory.cpu, &image, sizeof(image));
	*object = region->memory.address;
	return cudaSuccess;
}

static cudaError_t destroy(unsigned long long object)
{
	struct region *region =
		region_starting_at(gpu_pointer(object), REGION_IMAGE);

	if (region)
		region_retire(region);
	return region || !object ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t *object,
				    const struct cudaResourceDesc *resource,
				    const struct cudaTextureDesc *sampling,
				    const struct cudaResourceViewDesc *view)
{
	if (view)
		return cuda_result(
			cuda_explain(cudaErrorNotSupported,
				     "resource views are not supported"));
	return LOCKED(create(object, resource, sampling));
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object)
{
	return LOCKED(destroy(object));
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *object,
				    const struct cudaResourceDesc *resource)
{
	if (!resource || resource->resType != cudaResourceTypeArray)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(create(object, resource, &(struct cudaTextureDesc){ 0 }));
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t object)
{
	return LOCKED(destroy(object));
}

static cudaError_t find_reference(const void *reference,
				  struct variable *variable,
				  cudaError_t if_none)
{
	cudaError_t error = registry_variable(reference, variable);

	if (error == cudaErrorInvalidSymbol || (!error && !variable->is_image))
		return if_none;
	return error;
}

/*
 * Kernels that were launched before must see the old image, so a change waits
 * for them. Programs that rebind the same memory do not.
 */
static cudaError_t write_image(const struct variable *variable,
			       const struct cudaResourceDesc *resource,
			       const struct cudaChannelFormatDesc *format,
			       const struct cudaTextureDesc *sampling)
{
	struct tycho_image image;
	cudaError_t error = describe(&image, resource, format, sampling);

	if (error || !memcmp(variable->memory.cpu, &image, sizeof(image)))
		return error;
	error = streams_wait_all();
	memcpy(variable->memory.cpu, &image, sizeof(image));
	return error;
}

static cudaError_t apply(struct texture_binding binding)
{
	const struct textureReference *t = &binding.applied;
	struct cudaTextureDesc sampling = { .filterMode = t->filterMode,
					    .sRGB = t->sRGB,
					    .normalizedCoords = t->normalized };
	struct variable variable;
	cudaError_t error = find_reference(binding.reference, &variable,
					   cudaErrorInvalidTexture);

	if (error)
		return error;
	memcpy(sampling.addressMode, t->addressMode, sizeof(t->addressMode));
	sampling.readMode = variable.read_mode;
	return write_image(&variable, &binding.resource,
			   binding.format.x ? &binding.format : NULL,
			   &sampling);
}

static void unbind(const struct textureReference *reference)
{
	struct texture_binding *binding;

	LIST_FOREACH(binding, &context->texture_bindings, link) {
		if (binding->reference == reference) {
			LIST_REMOVE(binding, link);
			free(binding);
			return;
		}
	}
}

static cudaError_t bind(const struct textureReference *reference,
			const struct cudaResourceDesc *resource,
			const struct cudaChannelFormatDesc *format)
{
	struct texture_binding *binding = calloc(1, sizeof(*binding));
	struct variable variable;
	cudaError_t error = binding ? find_reference(reference, &variable,
						     cudaErrorInvalidTexture) :
				      cudaErrorMemoryAllocation;

	if (!error) {
		*binding = (struct texture_binding){ .reference = reference,
						     *reference,
						     *resource };
		if (format)
			binding->format = *format;
		error = apply(*binding);
	}
	if (error) {
		free(binding);
		return error;
	}
	unbind(reference);
	LIST_INSERT_HEAD(&context->texture_bindings, binding, link);
	return cudaSuccess;
}

static bool has_new_modes(const struct texture_binding *binding)
{
	const struct textureReference *now = binding->reference;
	const struct textureReference *old = &binding->applied;
	struct variable variable;

	/* The reference may have gone with its shared library. */
	return !registry_variable(now, &variable) &&
	       (now->normalized != old->normalized ||
		now->filterMode != old->filterMode || now->sRGB != old->sRGB ||
		memcmp(now->addressMode, old->addressMode,
		       sizeof(old->addressMode)));
}

cudaError_t textures_update(void)
{
	struct texture_binding *binding =
		LIST_FIRST(&context->texture_bindings);

	while (binding) {
		cudaError_t error;

		if (!has_new_modes(binding)) {
			binding = LIST_NEXT(binding, link);
			continue;
		}
		binding->applied = *binding->reference;
		error = apply(*binding);
		/* These two mean that the memory is gone, as it may be if unread. */
		if (error && error != cudaErrorInvalidResourceHandle &&
		    error != cudaErrorInvalidValue)
			return error;
		/* The list may have changed while apply() waited. */
		binding = LIST_FIRST(&context->texture_bindings);
	}
	return cudaSuccess;
}

void textures_clear(void)
{
	while (!LIST_EMPTY(&context->texture_bindings))
		unbind(LIST_FIRST(&context->texture_bindings)->reference);
}

cudaError_t cudaBindTexture(size_t *offset,
			    const struct textureReference *reference,
			    const void *pointer,
			    const struct cudaChannelFormatDesc *format,
			    size_t bytes)
{
	struct cudaResourceDesc resource = {
		cudaResourceTypeLinear,
		.res.linear = { (void *)pointer, .sizeInBytes = bytes },
	};

	if (format)
		resource.res.linear.desc = *format;
	if (offset)
		*offset = 0;
	return LOCKED(bind(reference, &resource, NULL));
}

cudaError_t cudaBindTexture2D(size_t *offset,
			      const struct textureReference *reference,
			      const void *pointer,
			      const struct cudaChannelFormatDesc *format,
			      size_t width, size_t height, size_t pitch)
{
	struct cudaResourceDesc resource = {
		cudaResourceTypePitch2D,
		.res.pitch2D = { (void *)pointer, .width = width, height,
				 pitch },
	};

	if (format)
		resource.res.pitch2D.desc = *format;
	if (offset)
		*offset = 0;
	return LOCKED(bind(reference, &resource, NULL));
}

static struct cudaResourceDesc resource_of(cudaArray_const_t array)
{
	return (struct cudaResourceDesc){ cudaResourceTypeArray,
					  .res.array = { (cudaArray_t)array } };
}

cudaError_t cudaBindTextureToArray(const struct textureReference *reference,
				   cudaArray_const_t array,
				   const struct cudaChannelFormatDesc *format)
{
	const struct cudaResourceDesc resource = resource_of(array);

	return LOCKED(bind(reference, &resource, format));
}

cudaError_t cudaBindSurfaceToArray(const struct surfaceReference *reference,
				   cudaArray_const_t array,
				   const struct cudaChannelFormatDesc *format)
{
	const struct cudaResourceDesc resource = resource_of(array);
	struct variable variable;

	return LOCKED(
		find_reference(reference, &variable, cudaErrorInvalidSurface) ?:
			write_image(&variable, &resource, format,
				    &(struct cudaTextureDesc){ 0 }));
}

/* Reading it afterwards is undefined, so the image stays for earlier kernels. */
cudaError_t cudaUnbindTexture(const struct textureReference *reference)
{
	struct variable variable;
	cudaError_t error = cuda_enter() ?:
				    find_reference(reference, &variable,
						   cudaErrorInvalidTexture);

	if (!error)
		unbind(reference);
	return cuda_leave(error);
}

cudaError_t cudaGetTextureReference(const struct textureReference **reference,
				    const void *symbol)
{
	struct variable variable = { 0 };
	cudaError_t error;

	if (!reference)
		return cuda_result(cudaErrorInvalidValue);
	error = LOCKED(registry_symbol(symbol, &variable));
	if (error == cudaErrorInvalidSymbol || (!error && !variable.is_image))
		return cuda_result(cudaErrorInvalidTexture);
	if (!error)
		*reference = variable.host;
	return error;
}
