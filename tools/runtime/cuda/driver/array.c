// SPDX-License-Identifier: MIT
/* The driver API: arrays, and copies of several dimensions. A CUarray is a cudaArray_t. */
#include "runtime/cuda/texture/array.h"

#include "runtime/cuda/driver/driver.h"
#include "runtime/cuda/per_thread.h"

static const struct {
	CUarray_format format;
	int bits;
	enum cudaChannelFormatKind kind;
} formats[] = {
	{ CU_AD_FORMAT_UNSIGNED_INT8, 8, cudaChannelFormatKindUnsigned },
	{ CU_AD_FORMAT_UNSIGNED_INT16, 16, cudaChannelFormatKindUnsigned },
	{ CU_AD_FORMAT_UNSIGNED_INT32, 32, cudaChannelFormatKindUnsigned },
	{ CU_AD_FORMAT_SIGNED_INT8, 8, cudaChannelFormatKindSigned },
	{ CU_AD_FORMAT_SIGNED_INT16, 16, cudaChannelFormatKindSigned },
	{ CU_AD_FORMAT_SIGNED_INT32, 32, cudaChannelFormatKindSigned },
	{ CU_AD_FORMAT_HALF, 16, cudaChannelFormatKindFloat },
	{ CU_AD_FORMAT_FLOAT, 32, cudaChannelFormatKindFloat },
};

#define FORMAT_COUNT (sizeof(formats) / sizeof(*formats))

struct cudaChannelFormatDesc channel_format(CUarray_format format,
					    unsigned int channels)
{
	for (size_t n = 0; n < FORMAT_COUNT && channels <= 4; n++) {
		int bits = formats[n].bits;

		if (formats[n].format == format)
			return cudaCreateChannelDesc(bits * (channels > 0),
						     bits * (channels > 1),
						     bits * (channels > 2),
						     bits * (channels > 3),
						     formats[n].kind);
	}
	return (struct cudaChannelFormatDesc){ 0 };
}

static CUarray_format array_format(const struct cudaChannelFormatDesc *format)
{
	for (size_t n = 0; n < FORMAT_COUNT; n++)
		if (formats[n].bits == format->x &&
		    formats[n].kind == format->f)
			return formats[n].format;
	return CU_AD_FORMAT_FLOAT;
}

static struct cudaExtent extent_of(const CUDA_ARRAY3D_DESCRIPTOR *d)
{
	return make_cudaExtent(d->Width, d->Height, d->Depth);
}

CUresult cuArray3DCreate(CUarray *array, const CUDA_ARRAY3D_DESCRIPTOR *d)
{
	struct cudaChannelFormatDesc format;

	if (!d)
		return CUDA_ERROR_INVALID_VALUE;
	format = channel_format(d->Format, d->NumChannels);
	return DRIVER(cudaMalloc3DArray((cudaArray_t *)array, &format,
					extent_of(d), d->Flags));
}

CUresult cuArrayCreate(CUarray *array, const CUDA_ARRAY_DESCRIPTOR *d)
{
	if (!d)
		return CUDA_ERROR_INVALID_VALUE;
	return cuArray3DCreate(
		array, &(CUDA_ARRAY3D_DESCRIPTOR){ d->Width, d->Height, 0,
						   d->Format, d->NumChannels });
}

CUresult cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR *d, CUarray array)
{
	struct cudaChannelFormatDesc format;
	struct cudaExtent e;
	unsigned int flags;
	CUresult result = DRIVER(
		cudaArrayGetInfo(&format, &e, &flags, (cudaArray_t)array));

	if (result || !d)
		return result ?: CUDA_ERROR_INVALID_VALUE;
	*d = (CUDA_ARRAY3D_DESCRIPTOR){ e.width,
					e.height,
					e.depth,
					array_format(&format),
					format_channels(&format),
					flags };
	return CUDA_SUCCESS;
}

CUresult cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR *d, CUarray array)
{
	CUDA_ARRAY3D_DESCRIPTOR whole;
	CUresult result = cuArray3DGetDescriptor(&whole, array);

	if (result || !d || whole.Depth)
		return result ?: CUDA_ERROR_INVALID_VALUE;
	*d = (CUDA_ARRAY_DESCRIPTOR){ whole.Width, whole.Height, whole.Format,
				      whole.NumChannels };
	return CUDA_SUCCESS;
}

CUresult cuArrayDestroy(CUarray array)
{
	return DRIVER(array ? cudaFreeArray((cudaArray_t)array) :
			      cudaErrorInvalidResourceHandle);
}

CUresult cuMipmappedArrayCreate(CUmipmappedArray *mipmap,
				const CUDA_ARRAY3D_DESCRIPTOR *d,
				unsigned int levels)
{
	struct cudaChannelFormatDesc format;

	if (!d)
		return CUDA_ERROR_INVALID_VALUE;
	format = channel_format(d->Format, d->NumChannels);
	return DRIVER(cudaMallocMipmappedArray((cudaMipmappedArray_t *)mipmap,
					       &format, extent_of(d), levels,
					       d->Flags));
}

CUresult cuMipmappedArrayGetLevel(CUarray *array, CUmipmappedArray mipmap,
				  unsigned int level)
{
	return DRIVER(cudaGetMipmappedArrayLevel(
		(cudaArray_t *)array, (cudaMipmappedArray_t)mipmap, level));
}

CUresult cuMipmappedArrayDestroy(CUmipmappedArray mipmap)
{
	return DRIVER(
		mipmap ? cudaFreeMipmappedArray((cudaMipmappedArray_t)mipmap) :
			 cudaErrorInvalidResourceHandle);
}

/* Of an end's three fields, its type says which counts. */
static void *memory_of(CUmemorytype type, const void *host, CUdeviceptr device)
{
	if (type == CU_MEMORYTYPE_DEVICE || type == CU_MEMORYTYPE_UNIFIED)
		return gpu_pointer(device);
	return type == CU_MEMORYTYPE_HOST ? (void *)host : NULL;
}

static cudaArray_t array_of(CUmemorytype type, CUarray array)
{
	return type == CU_MEMORYTYPE_ARRAY ? (cudaArray_t)array : NULL;
}

/* A pitch or a height of 0 means that there are no gaps. */
static struct cudaMemcpy3DParms runtime_copy(const CUDA_MEMCPY3D *c)
{
	return (struct cudaMemcpy3DParms){
		array_of(c->srcMemoryType, c->srcArray),
		{ c->srcXInBytes, c->srcY, c->srcZ },
		{ memory_of(c->srcMemoryType, c->srcHost, c->srcDevice),
		  c->srcPitch ?: c->srcXInBytes + c->WidthInBytes, 0,
		  c->srcHeight ?: c->srcY + c->Height },
		array_of(c->dstMemoryType, c->dstArray),
		{ c->dstXInBytes, c->dstY, c->dstZ },
		{ memory_of(c->dstMemoryType, c->dstHost, c->dstDevice),
		  c->dstPitch ?: c->dstXInBytes + c->WidthInBytes, 0,
		  c->dstHeight ?: c->dstY + c->Height },
		{ c->WidthInBytes, c->Height, c->Depth },
		cudaMemcpyDefault,
	};
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D *copy, CUstream stream)
{
	if (!copy || copy->srcLOD || copy->dstLOD)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(LOCKED(array_copy_bytes(runtime_copy(copy), stream)));
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D *copy)
{
	return cuMemcpy3DAsync(copy, SYNCHRONOUS);
}

#define SAME(field) .field = c->field
#define SAME_END(end)                                                 \
	SAME(end##XInBytes), SAME(end##Y), SAME(end##MemoryType),     \
		SAME(end##Host), SAME(end##Device), SAME(end##Array), \
		SAME(end##Pitch)

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *c, CUstream stream)
{
	if (!c)
		return CUDA_ERROR_INVALID_VALUE;
	return cuMemcpy3DAsync(&(CUDA_MEMCPY3D){ SAME_END(src), SAME_END(dst),
						 SAME(WidthInBytes),
						 SAME(Height), .Depth = 1 },
			       stream);
}

CUresult cuMemcpy2D(const CUDA_MEMCPY2D *copy)
{
	return cuMemcpy2DAsync(copy, SYNCHRONOUS);
}

CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *copy)
{
	return cuMemcpy2D(copy);
}

CUresult cuMemcpyHtoA(CUarray to, size_t offset, const void *from, size_t bytes)
{
	return DRIVER(cudaMemcpyToArray((cudaArray_t)to, offset, 0, from, bytes,
					cudaMemcpyHostToDevice));
}

CUresult cuMemcpyAtoH(void *to, CUarray from, size_t offset, size_t bytes)
{
	return DRIVER(cudaMemcpyFromArray(to, (cudaArray_t)from, offset, 0,
					  bytes, cudaMemcpyDeviceToHost));
}

/* clang-format off */
DRIVER_CALL(cuMemcpy2DAsync, (const CUDA_MEMCPY2D *copy, CUstream stream), copy, stream)
DRIVER_CALL(cuMemcpy2DUnaligned, (const CUDA_MEMCPY2D *copy), copy)
DRIVER_CALL(cuMemcpy3D, (const CUDA_MEMCPY3D *copy), copy)
DRIVER_CALL(cuMemcpy3DAsync, (const CUDA_MEMCPY3D *copy, CUstream stream), copy, stream)
DRIVER_CALL(cuMemcpyHtoA, (CUarray to, size_t offset, const void *from, size_t bytes),
	to, offset, from, bytes)
DRIVER_CALL(cuMemcpyAtoH, (void *to, CUarray from, size_t offset, size_t bytes),
	to, from, offset, bytes)
/* clang-format on */
