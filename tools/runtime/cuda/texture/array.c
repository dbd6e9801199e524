// SPDX-License-Identifier: MIT
/* Making and freeing arrays, with or without mipmaps. */
#include "runtime/cuda/texture/array.h"

#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/cuda/region.h"
#include "tycho_image.h"

#define ARRAY_FLAGS                                                        \
	(cudaArrayLayered | cudaArraySurfaceLoadStore | cudaArrayCubemap | \
	 cudaArrayTextureGather)
#define CUBE_FACES 6

static void *arrays, *mipmaps;

unsigned int format_channels(const struct cudaChannelFormatDesc *f)
{
	if (!f || (unsigned int)f->f > cudaChannelFormatKindFloat ||
	    (f->x != 8 && f->x != 16 && f->x != 32) ||
	    (f->x == 8 && f->f == cudaChannelFormatKindFloat))
		return 0;
	if (!f->z && !f->w && (!f->y || f->y == f->x))
		return f->y ? 2 : 1;
	return f->y == f->x && f->z == f->x && f->w == f->x ? 4 : 0;
}

cudaError_t array_check(cudaArray_const_t array)
{
	return tfind(array, &arrays, compare_handles) ?
		       cudaSuccess :
		       cudaErrorInvalidResourceHandle;
}

cudaError_t mipmap_check(cudaMipmappedArray_const_t mipmap)
{
	return tfind(mipmap, &mipmaps, compare_handles) ?
		       cudaSuccess :
		       cudaErrorInvalidResourceHandle;
}

void array_forget(cudaArray_t array)
{
	cudaMipmappedArray_t mipmap =
		(void *)((char *)array -
			 offsetof(struct cudaMipmappedArray, levels));

	for (unsigned int n = 0; n < mipmap->count; n++)
		tdelete(&mipmap->levels[n], &arrays, compare_handles);
	tdelete(mipmap, &mipmaps, compare_handles);
	free(mipmap);
}

static bool shape_is_possible(struct cudaExtent e, unsigned int flags)
{
	if (!e.width || e.width > TYCHO_MAX_IMAGE_WIDTH ||
	    e.height > TYCHO_MAX_IMAGE_SIZE || e.depth > TYCHO_MAX_IMAGE_SIZE ||
	    flags & ~ARRAY_FLAGS)
		return false;
	if (flags & cudaArrayTextureGather && (!e.height || e.depth))
		return false;
	if (flags & cudaArrayCubemap)
		return e.width == e.height && e.depth &&
		       !(e.depth % CUBE_FACES);
	return flags & cudaArrayLayered ? e.depth : e.height || !e.depth;
}

static bool has_layers(cudaArray_const_t array)
{
	return array->flags & (cudaArrayLayered | cudaArrayCubemap);
}

/* Down to one texel. */
static unsigned int most_levels(cudaArray_const_t array)
{
	const struct cudaExtent e = array->extent;
	unsigned int longest =
		MAX(MAX(e.width, e.height), has_layers(array) ? 0 : e.depth);

	return CHAR_BIT * sizeof(longest) - __builtin_clz(longest);
}

/* A missing dimension stays 0. */
static size_t halved(size_t size)
{
	return size > 1 ? size / 2 : size;
}

/* Returns the bytes of all the levels. */
static size_t shape_levels(cudaMipmappedArray_t mipmap, struct cudaArray level)
{
	size_t bytes = 0;

	for (unsigned int n = 0; n < mipmap->count; n++) {
		mipmap->levels[n] = level;
		bytes += array_bytes(&level);
		level.extent.width = halved(level.extent.width);
		level.extent.height = halved(level.extent.height);
		if (!has_layers(&level))
			level.extent.depth = halved(level.extent.depth);
	}
	return bytes;
}

/* Gives each level its memory, and makes the handles valid. */
static bool publish(cudaMipmappedArray_t mipmap, char *memory)
{
	for (unsigned int n = 0; n < mipmap->count; n++) {
		mipmap->levels[n].memory = memory;
		memory += array_bytes(&mipmap->levels[n]);
		if (!tsearch(&mipmap->levels[n], &arrays, compare_handles))
			return false;
	}
	return !mipmap->levels->is_level ||
	       tsearch(mipmap, &mipmaps, compare_handles);
}

static cudaError_t create(cudaMipmappedArray_t *result, struct cudaArray first,
			  const struct cudaChannelFormatDesc *format,
			  unsigned int levels)
{
	cudaMipmappedArray_t mipmap;
	struct region *region;

	if (!format_channels(format))
		return cudaErrorInvalidChannelDescriptor;
	if (!result || !shape_is_possible(first.extent, first.flags))
		return cudaErrorInvalidValue;
	first.format = *format;
	levels = MIN(MAX(levels, 1), most_levels(&first));
	mipmap = calloc(1, sizeof(*mipmap) + levels * sizeof(first));
	if (!mipmap)
		return cudaErrorMemoryAllocation;
	mipmap->count = levels;
	if (region_allocate(shape_levels(mipmap, first), REGION_ARRAY,
			    &region)) {
		free(mipmap);
		return cudaErrorMemoryAllocation;
	}
	region->array = mipmap->levels;
	if (!publish(mipmap, region_start(region))) {
		region_remove(region);
		return cudaErrorMemoryAllocation;
	}
	*result = mipmap;
	return cudaSuccess;
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
				     const struct cudaChannelFormatDesc *format,
				     struct cudaExtent extent,
				     unsigned int levels, unsigned int flags)
{
	const struct cudaArray first = { .extent = extent, flags, true };

	return LOCKED(create(mipmap, first, format, levels));
}

static cudaError_t find_level(cudaArray_t *array,
			      cudaMipmappedArray_const_t mipmap,
			      unsigned int level)
{
	if (!array || level >= mipmap->count)
		return cudaErrorInvalidValue;
	*array = (cudaArray_t)&mipmap->levels[level];
	return cudaSuccess;
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array,
				       cudaMipmappedArray_const_t mipmap,
				       unsigned int level)
{
	return LOCKED(mipmap_check(mipmap) ?: find_level(array, mipmap, level));
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap)
{
	if (!mipmap)
		return LOCKED(cudaSuccess);
	return LOCKED(
		mipmap_check(mipmap) ?:
			region_free(mipmap->levels->memory, REGION_ARRAY));
}

cudaError_t cudaMalloc3DArray(cudaArray_t *array,
			      const struct cudaChannelFormatDesc *format,
			      struct cudaExtent extent, unsigned int flags)
{
	const struct cudaArray only = { .extent = extent, flags };
	cudaMipmappedArray_t made = NULL;
	cudaError_t error =
		LOCKED(create(array ? &made : NULL, only, format, 1));

	if (made)
		*array = made->levels;
	return error;
}

cudaError_t cudaMallocArray(cudaArray_t *array,
			    const struct cudaChannelFormatDesc *format,
			    size_t width, size_t height, unsigned int flags)
{
	return cudaMalloc3DArray(array, format,
				 make_cudaExtent(width, height, 0), flags);
}

static cudaError_t free_array(cudaArray_t array)
{
	return array->is_level ? cudaErrorInvalidValue :
				 region_free(array->memory, REGION_ARRAY);
}

cudaError_t cudaFreeArray(cudaArray_t array)
{
	if (!array)
		return LOCKED(cudaSuccess);
	return LOCKED(array_check(array) ?: free_array(array));
}

cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format,
			     struct cudaExtent *extent, unsigned int *flags,
			     cudaArray_t array)
{
	cudaError_t error = LOCKED(array_check(array));

	if (!error && format)
		*format = array->format;
	if (!error && extent)
		*extent = array->extent;
	if (!error && flags)
		*flags = array->flags;
	return error;
}

cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format,
			       cudaArray_const_t array)
{
	return cudaArrayGetInfo(format, NULL, NULL, (cudaArray_t)array);
}
