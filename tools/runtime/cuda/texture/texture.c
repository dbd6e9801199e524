// SPDX-License-Identifier: MIT
/* Texture and surface objects and references: each is a struct tycho_image. */
#include "runtime/cuda/texture/texture.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/cuda/registry.h"
#include "runtime/cuda/texture/image.h"
#include "runtime/cuda/texture/module_reference.h"

struct texture_binding {
	LIST_ENTRY(texture_binding) link;
	const struct textureReference *reference;
	/* The reference as it was when its image was last written. */
	struct textureReference applied;
	struct cudaResourceDesc resource;
	/* For an array: how its texels are read, or zeros for its own format. */
	struct cudaChannelFormatDesc format;
};

static cudaError_t create(unsigned long long *object,
			  const struct cudaResourceDesc *resource,
			  const struct cudaTextureDesc *sampling)
{
	struct tycho_image image;
	struct region *region;
	cudaError_t error =
		object ? image_describe(&image, resource, NULL, sampling) :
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

static cudaError_t apply(struct texture_binding binding)
{
	const struct textureReference *t = &binding.applied;
	struct cudaTextureDesc sampling = {
		.filterMode = t->filterMode,
		.sRGB = t->sRGB,
		.normalizedCoords = t->normalized,
		.mipmapFilterMode = t->mipmapFilterMode,
		.mipmapLevelBias = t->mipmapLevelBias,
		.minMipmapLevelClamp = t->minMipmapLevelClamp,
		.maxMipmapLevelClamp = t->maxMipmapLevelClamp,
	};
	struct variable variable;
	cudaError_t error = find_reference(binding.reference, &variable,
					   cudaErrorInvalidTexture);

	if (error)
		return error;
	memcpy(sampling.addressMode, t->addressMode, sizeof(t->addressMode));
	sampling.readMode = variable.read_mode;
	return image_rewrite(variable.memory.cpu, &binding.resource,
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
	struct variable variable;

	/* The reference may have gone with its shared library. */
	return !registry_variable(now, &variable) &&
	       /* NOLINTNEXTLINE(*memory-comparison): it has no padding. */
	       memcmp(now, &binding->applied, sizeof(*now));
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
	return module_references_update();
}

void textures_clear(void)
{
	module_references_forget(NULL);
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

cudaError_t
cudaBindTextureToMipmappedArray(const struct textureReference *reference,
				cudaMipmappedArray_const_t mipmap,
				const struct cudaChannelFormatDesc *format)
{
	const struct cudaResourceDesc resource = {
		cudaResourceTypeMipmappedArray,
		.res.mipmap = { (cudaMipmappedArray_t)mipmap },
	};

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
			image_rewrite(variable.memory.cpu, &resource, format,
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
