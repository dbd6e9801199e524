// SPDX-License-Identifier: MIT
/* The copies that may have an array at either end. */
#include <sys/param.h>

#include "runtime/cuda/texture/array.h"

static bool fits(size_t start, size_t count, size_t room)
{
	return start <= room && count <= room - start;
}

/* Positions and the extent's width count bytes here. */
static cudaError_t find_end(cudaArray_const_t array, struct cudaPitchedPtr p,
			    struct cudaPos at, struct cudaExtent extent,
			    struct copy_end *end)
{
	if (!array == !p.ptr)
		return cudaErrorInvalidValue;
	if (array) {
		if (array_check(array))
			return cudaErrorInvalidResourceHandle;
		p.ptr = array->memory;
		p.pitch = array->extent.width * texel_bytes(&array->format);
		p.ysize = array->extent.height ?: 1;
		if (!fits(at.x, extent.width, p.pitch) ||
		    !fits(at.y, extent.height, p.ysize) ||
		    !fits(at.z, extent.depth, array->extent.depth ?: 1))
			return cudaErrorInvalidValue;
	} else if ((at.x && !fits(at.x, extent.width, p.pitch)) ||
		   ((at.z || extent.depth > 1) &&
		    !fits(at.y, extent.height, p.ysize))) {
		return cudaErrorInvalidValue;
	}
	*end = (struct copy_end){
		(char *)p.ptr + (at.z * p.ysize + at.y) * p.pitch + at.x,
		p.pitch,
		p.pitch * p.ysize,
	};
	return cudaSuccess;
}

static cudaError_t describe_bytes(struct cudaMemcpy3DParms p, struct copy *c)
{
	*c = (struct copy){ .extent = p.extent, .kind = p.kind };
	return find_end(p.dstArray, p.dstPtr, p.dstPos, p.extent, &c->to) ?:
		       find_end(p.srcArray, p.srcPtr, p.srcPos, p.extent,
				&c->from);
}

cudaError_t array_copy_bytes(struct cudaMemcpy3DParms p, cudaStream_t stream)
{
	struct copy c;

	return describe_bytes(p, &c) ?: copy_run(c, stream);
}

cudaError_t array_describe_copy(struct cudaMemcpy3DParms p, struct copy *copy)
{
	size_t from, to;

	if ((p.srcArray && array_check(p.srcArray)) ||
	    (p.dstArray && array_check(p.dstArray)))
		return cudaErrorInvalidResourceHandle;
	from = p.srcArray ? texel_bytes(&p.srcArray->format) : 1;
	to = p.dstArray ? texel_bytes(&p.dstArray->format) : 1;
	if ((p.srcArray && p.dstArray && from != to) ||
	    __builtin_mul_overflow(p.extent.width, MAX(from, to),
				   &p.extent.width) ||
	    __builtin_mul_overflow(p.srcPos.x, from, &p.srcPos.x) ||
	    __builtin_mul_overflow(p.dstPos.x, to, &p.dstPos.x))
		return cudaErrorInvalidValue;
	return describe_bytes(p, copy);
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *copy,
			      cudaStream_t stream)
{
	struct copy c;

	if (!copy)
		return cuda_result(cudaErrorInvalidValue);
	return LOCKED(array_describe_copy(*copy, &c) ?: copy_run(c, stream));
}

cudaError_t cudaMemcpy3D(const struct cudaMemcpy3DParms *copy)
{
	return cudaMemcpy3DAsync(copy, SYNCHRONOUS);
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y,
				     const void *from, size_t pitch,
				     size_t width, size_t height,
				     enum cudaMemcpyKind kind,
				     cudaStream_t stream)
{
	const struct cudaMemcpy3DParms p = { .srcPtr = { (void *)from, pitch },
					     .dstArray = to,
					     .dstPos = { x, y },
					     .extent = { width, height, 1 },
					     .kind = kind };

	return LOCKED(array_copy_bytes(p, stream));
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y,
				const void *from, size_t pitch, size_t width,
				size_t height, enum cudaMemcpyKind kind)
{
	return cudaMemcpy2DToArrayAsync(to, x, y, from, pitch, width, height,
					kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch,
				  cudaArray_const_t from, size_t x, size_t y,
				  size_t width, size_t height,
				  enum cudaMemcpyKind kind)
{
	const struct cudaMemcpy3DParms p = { .srcArray = (cudaArray_t)from,
					     .srcPos = { x, y },
					     .dstPtr = { to, pitch },
					     .extent = { width, height, 1 },
					     .kind = kind };

	return LOCKED(array_copy_bytes(p, SYNCHRONOUS));
}

/* These copies run on from one row into the next. */
static cudaError_t find_texels(cudaArray_const_t array, size_t x, size_t y,
			       size_t bytes, char **start)
{
	struct copy_end end;
	cudaError_t error = find_end(array, (struct cudaPitchedPtr){ 0 },
				     make_cudaPos(x, y, 0),
				     make_cudaExtent(0, 1, 1), &end);

	if (error)
		return error;
	*start = end.start;
	return fits(end.start - (char *)array->memory, bytes,
		    array_bytes(array)) ?
		       cudaSuccess :
		       cudaErrorInvalidValue;
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y,
				   const void *from, size_t bytes,
				   enum cudaMemcpyKind kind,
				   cudaStream_t stream)
{
	char *texel = NULL;
	cudaError_t error = LOCKED(find_texels(to, x, y, bytes, &texel));

	return error ?: cudaMemcpyAsync(texel, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y,
			      const void *from, size_t bytes,
			      enum cudaMemcpyKind kind)
{
	return cudaMemcpyToArrayAsync(to, x, y, from, bytes, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x,
				size_t y, size_t bytes,
				enum cudaMemcpyKind kind)
{
	char *texel = NULL;
	cudaError_t error = LOCKED(find_texels(from, x, y, bytes, &texel));

	return error ?: cudaMemcpy(to, texel, bytes, kind);
}
