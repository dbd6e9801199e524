// SPDX-License-Identifier: MIT
#include "runtime/cuda/copy.h"

#include "runtime/cuda/graph/capture.h"
#include "runtime/cuda/registry.h"
#include "runtime/cuda/stream.h"
#include "runtime/cuda/transfer.h"

/* Where there are two, one serves each direction of the link. */
#define UPLOAD_ENGINE 0
#define DOWNLOAD_ENGINE 1

/* From the first byte that the copy touches to the last, with the gaps. */
static bool find_bytes(const struct copy_end *end, struct cudaExtent extent,
		       size_t *bytes)
{
	size_t rows, slices;

	return !__builtin_mul_overflow(end->row_pitch, extent.height - 1,
				       &rows) &&
	       !__builtin_mul_overflow(end->slice_pitch, extent.depth - 1,
				       &slices) &&
	       !__builtin_add_overflow(rows, slices, bytes) &&
	       !__builtin_add_overflow(*bytes, extent.width, bytes);
}

/* An end of a copy, and the region that holds it, if any does. */
struct place {
	struct copy_end end;
	const struct region *region;
	enum cudaMemoryType type;
};

static cudaError_t locate(struct place *place, struct cudaExtent extent,
			  bool on_device)
{
	const struct region *region = region_at(place->end.start);
	uint64_t start = (uintptr_t)place->end.start;
	size_t bytes;

	if (place->end.row_pitch < extent.width)
		return cudaErrorInvalidPitchValue;
	if (!place->end.start || !find_bytes(&place->end, extent, &bytes))
		return cudaErrorInvalidValue;
	place->region = region;
	place->type = region_type(region);
	if (region ? bytes <= region->memory.address + region->bytes - start :
		     !on_device)
		return cudaSuccess;
	gpu_check_note(runtime.device, GPU_CHECK_BAD_COPY, start, bytes);
	return cudaErrorInvalidValue;
}

static struct tycho_copy_end end_of(const struct place *place, bool for_cpu)
{
	const struct region *region = place->region;
	uint64_t address = (uintptr_t)place->end.start;

	if (region && for_cpu)
		address +=
			(uintptr_t)region->memory.cpu - region->memory.address;
	else if (region)
		address = region_gpu_address(region, place->end.start);
	return (struct tycho_copy_end){ address, place->end.row_pitch,
					place->end.slice_pitch };
}

static bool is_host(const struct place *place)
{
	return place->type == cudaMemoryTypeHost ||
	       place->type == cudaMemoryTypeUnregistered;
}

/* An engine takes time over each row, so rows with no gaps become one. */
static struct cudaExtent join_rows(const struct copy *c)
{
	struct cudaExtent e = c->extent;

	if (e.depth == 1 && c->to.row_pitch == e.width &&
	    (c->pattern_bytes || c->from.row_pitch == e.width))
		return make_cudaExtent(e.width * e.height, 1, 1);
	return e;
}

static cudaError_t encode(const struct copy *c, const struct place *to,
			  const struct place *from, struct tycho_copy *copy)
{
	bool by_cpu = is_host(to) && is_host(from);
	struct cudaExtent e = join_rows(c);
	uint64_t address;

	if (e.height > UINT32_MAX || e.depth > UINT32_MAX ||
	    e.height * e.depth > TYCHO_MAX_COPY_BYTES / e.width)
		return cudaErrorInvalidValue;
	*copy = (struct tycho_copy){
		end_of(to, by_cpu),
		end_of(from, by_cpu),
		e.width,
		e.height,
		e.depth,
		.fills = !!c->pattern_bytes,
		.engine = is_host(to) ? DOWNLOAD_ENGINE : UPLOAD_ENGINE,
	};
	for (size_t at = 0; copy->fills && at < sizeof(copy->pattern);
	     at += c->pattern_bytes)
		copy->pattern |= (uint64_t)c->pattern << at * CHAR_BIT;
	if (!to->region || to->region->kind != REGION_VARIABLE)
		return cudaSuccess;
	address = copy->to.address;
	if (gpu_module_writable_address(to->region->module, &address))
		return cudaErrorMemoryAllocation;
	copy->to.address = address;
	return cudaSuccess;
}

/* A copy that has been checked. If it has no bytes, so has the engine's. */
struct route {
	struct place to, from;
	struct tycho_copy copy;
};

static cudaError_t find_route(const struct copy *c, struct route *r)
{
	bool both = c->kind == cudaMemcpyDeviceToDevice;
	cudaError_t error;

	*r = (struct route){ { c->to },
			     { c->from, NULL, cudaMemoryTypeDevice } };
	if ((unsigned int)c->kind > cudaMemcpyDefault)
		return cudaErrorInvalidMemcpyDirection;
	if (!c->extent.width || !c->extent.height || !c->extent.depth)
		return cudaSuccess;
	error = locate(&r->to, c->extent,
		       both || c->kind == cudaMemcpyHostToDevice);
	if (!error && !c->pattern_bytes)
		error = locate(&r->from, c->extent,
			       both || c->kind == cudaMemcpyDeviceToHost);
	return error ?: encode(c, &r->to, &r->from, &r->copy);
}

cudaError_t copy_check(struct copy c)
{
	struct route r;

	return find_route(&c, &r);
}

static cudaError_t start(const struct route *r, cudaStream_t stream)
{
	cudaError_t error;

	if (is_host(&r->to) && is_host(&r->from)) {
		error = stream_wait(stream);
		if (!error)
			transfer_by_cpu(&r->copy);
		return error;
	}
	if (r->to.type == cudaMemoryTypeUnregistered)
		return transfer_download(&r->copy, stream);
	if (r->from.type == cudaMemoryTypeUnregistered)
		return transfer_upload(&r->copy, stream);
	return transfer_queue(&r->copy, stream);
}

cudaError_t copy_run(struct copy c, cudaStream_t stream)
{
	bool waits = stream == SYNCHRONOUS;
	struct route r;
	cudaError_t error = find_route(&c, &r);

	if (error || !r.copy.row_bytes)
		return error;
	if (!waits && is_capturing(&stream))
		return capture_copy(stream, c);
	stream = waits ? NULL : stream;
	error = stream_enter(&stream);
	if (error)
		return error;
	/* A copy that stays on the device must not make its caller wait for kernels. */
	if (r.to.type == cudaMemoryTypeDevice &&
	    r.from.type == cudaMemoryTypeDevice && stream_is_busy(stream))
		waits = false;
	/* Earlier work may still be writing what the CPU is about to stage. */
	if (waits && r.from.type == cudaMemoryTypeUnregistered)
		error = stream_wait(stream);
	error = error ?: start(&r, stream);
	return error || !waits ? error : stream_wait(stream);
}

cudaError_t copy_defer(struct copy c, cudaStream_t stream)
{
	struct route r;
	cudaError_t error = find_route(&c, &r);
	bool uploads = r.from.type == cudaMemoryTypeUnregistered;

	if (error || !r.copy.row_bytes)
		return error;
	if (is_host(&r.to) && is_host(&r.from))
		return transfer_defer_to_cpu(&r.copy, stream);
	if (uploads || r.to.type == cudaMemoryTypeUnregistered)
		return transfer_defer(&r.copy, uploads, stream);
	return transfer_queue(&r.copy, stream);
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from,
			      size_t from_pitch, size_t width, size_t height,
			      enum cudaMemcpyKind kind, cudaStream_t stream)
{
	const struct copy c = { { to, to_pitch },
				{ (char *)from, from_pitch },
				{ width, height, 1 },
				kind };

	return LOCKED(copy_run(c, stream));
}

cudaError_t cudaMemcpy2D(void *to, size_t to_pitch, const void *from,
			 size_t from_pitch, size_t width, size_t height,
			 enum cudaMemcpyKind kind)
{
	return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height,
				 kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes,
			    enum cudaMemcpyKind kind, cudaStream_t stream)
{
	return cudaMemcpy2DAsync(to, bytes, from, bytes, bytes, 1, kind,
				 stream);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes,
		       enum cudaMemcpyKind kind)
{
	return cudaMemcpyAsync(to, from, bytes, kind, SYNCHRONOUS);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from,
				int from_device, size_t bytes,
				cudaStream_t stream)
{
	if (to_device || from_device)
		return cuda_result(cudaErrorInvalidDevice);
	return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice,
			       stream);
}

cudaError_t cudaMemcpyPeer(void *to, int to_device, const void *from,
			   int from_device, size_t bytes)
{
	return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes,
				   SYNCHRONOUS);
}

cudaError_t copy_describe_symbol(const void *symbol, size_t offset, void *other,
				 size_t bytes, bool to_symbol,
				 enum cudaMemcpyKind kind, struct copy *c)
{
	struct variable variable;
	cudaError_t error = registry_symbol(symbol, &variable);
	char *start;

	if (error)
		return error;
	if (kind != cudaMemcpyDeviceToDevice && kind != cudaMemcpyDefault &&
	    kind != (to_symbol ? cudaMemcpyHostToDevice :
				 cudaMemcpyDeviceToHost))
		return cudaErrorInvalidMemcpyDirection;
	if (offset > variable.bytes || bytes > variable.bytes - offset)
		return cudaErrorInvalidValue;
	start = gpu_pointer(variable.memory.address);
	*c = (struct copy){ { to_symbol ? start + offset : other, bytes },
			    { to_symbol ? other : start + offset, bytes },
			    { bytes, 1, 1 },
			    cudaMemcpyDefault };
	return cudaSuccess;
}

static cudaError_t copy_symbol(const void *symbol, size_t offset, void *other,
			       size_t bytes, bool to_symbol,
			       enum cudaMemcpyKind kind, cudaStream_t stream)
{
	struct copy c = { 0 };

	return copy_describe_symbol(symbol, offset, other, bytes, to_symbol, kind, &c) ?:
		       copy_run(c, stream);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from,
				    size_t bytes, size_t offset,
				    enum cudaMemcpyKind kind,
				    cudaStream_t stream)
{
	return LOCKED(copy_symbol(symbol, offset, (void *)from, bytes, true,
				  kind, stream));
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from,
			       size_t bytes, size_t offset,
			       enum cudaMemcpyKind kind)
{
	return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind,
				       SYNCHRONOUS);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol,
				      size_t bytes, size_t offset,
				      enum cudaMemcpyKind kind,
				      cudaStream_t stream)
{
	return LOCKED(
		copy_symbol(symbol, offset, to, bytes, false, kind, stream));
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes,
				 size_t offset, enum cudaMemcpyKind kind)
{
	return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind,
					 SYNCHRONOUS);
}

cudaError_t cudaMemset3DAsync(struct cudaPitchedPtr to, int value,
			      struct cudaExtent extent, cudaStream_t stream)
{
	const struct copy c = { .to = { to.ptr, to.pitch, to.pitch * to.ysize },
				.extent = extent,
				.kind = cudaMemcpyHostToDevice,
				.pattern = (uint8_t)value,
				.pattern_bytes = 1 };

	return LOCKED(copy_run(c, stream));
}

cudaError_t cudaMemset3D(struct cudaPitchedPtr to, int value,
			 struct cudaExtent extent)
{
	return cudaMemset3DAsync(to, value, extent, SYNCHRONOUS);
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int value, size_t width,
			      size_t height, cudaStream_t stream)
{
	return cudaMemset3DAsync(make_cudaPitchedPtr(to, pitch, width, height),
				 value, make_cudaExtent(width, height, 1),
				 stream);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width,
			 size_t height)
{
	return cudaMemset2DAsync(to, pitch, value, width, height, SYNCHRONOUS);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes,
			    cudaStream_t stream)
{
	return cudaMemset2DAsync(to, bytes, value, bytes, 1, stream);
}

cudaError_t cudaMemset(void *to, int value, size_t bytes)
{
	return cudaMemsetAsync(to, value, bytes, SYNCHRONOUS);
}
