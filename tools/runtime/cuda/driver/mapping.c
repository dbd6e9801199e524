// SPDX-License-Identifier: MIT
/*
 * The driver API: virtual memory management. A program reserves addresses, creates memory,
 * maps the one to the other, and then allows access; only that last step changes the GPU's
 * page tables. None of these belongs to a context.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>

#include "runtime/cuda/driver/driver.h"
#include "runtime/cuda/region.h"
#include "runtime/cuda/stream.h"
#include "tycho_packets.h"

/* The driver maps this much with one entry. */
#define GRANULE_BYTES (2 << 20)

struct reservation {
	LIST_ENTRY(reservation) link;
	/* It is larger if the start had to be aligned. */
	struct gpu_buffer *range;
	uint64_t start, end;
};

struct physical {
	LIST_ENTRY(physical) link;
	struct gpu_buffer *buffer;
	CUmemAllocationProp properties;
	/* It is freed once both are 0. */
	unsigned int handles, mappings;
};

struct mapping {
	TAILQ_ENTRY(mapping) link;
	struct reservation *reservation;
	struct physical *memory;
	uint64_t start, end;
	CUmemAccess_flags access;
};

static LIST_HEAD(, reservation) reservations;
static LIST_HEAD(, physical) memories;
/* In order of address. */
static TAILQ_HEAD(, mapping) mappings = TAILQ_HEAD_INITIALIZER(mappings);

static cudaError_t check_location(const CUmemLocation *location)
{
	if (!location || location->type != CU_MEM_LOCATION_TYPE_DEVICE)
		return cudaErrorInvalidValue;
	return location->id ? cudaErrorInvalidDevice : cudaSuccess;
}

static cudaError_t check_properties(const CUmemAllocationProp *p)
{
	if (!p || p->type != CU_MEM_ALLOCATION_TYPE_PINNED)
		return cudaErrorInvalidValue;
	if (p->requestedHandleTypes & ~CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
		return cudaErrorNotSupported;
	return check_location(&p->location);
}

CUresult cuMemGetAllocationGranularity(size_t *bytes,
				       const CUmemAllocationProp *properties,
				       CUmemAllocationGranularity_flags which)
{
	if (!bytes ||
	    (unsigned int)which > CU_MEM_ALLOC_GRANULARITY_RECOMMENDED)
		return CUDA_ERROR_INVALID_VALUE;
	*bytes = GRANULE_BYTES;
	return DRIVER(WITH_DEVICE(check_properties(properties)));
}

static cudaError_t reserve(CUdeviceptr *pointer, size_t bytes, size_t align,
			   CUdeviceptr wish)
{
	struct reservation *r = calloc(1, sizeof(*r));
	size_t spare = align > GRANULE_BYTES || bytes < GRANULE_BYTES ? align :
									0;

	if (!r)
		return cudaErrorMemoryAllocation;
	if ((!wish || wish % align ||
	     gpu_buffer_reserve(runtime.device, bytes, wish, &r->range)) &&
	    (bytes > SIZE_MAX / 2 - spare ||
	     gpu_buffer_reserve(runtime.device, bytes + spare, 0, &r->range))) {
		free(r);
		return cudaErrorMemoryAllocation;
	}
	r->start = roundup(gpu_buffer_address(r->range), align);
	r->end = r->start + bytes;
	LIST_INSERT_HEAD(&reservations, r, link);
	cuda.device_users++;
	*pointer = r->start;
	return cudaSuccess;
}

CUresult cuMemAddressReserve(CUdeviceptr *pointer, size_t bytes, size_t align,
			     CUdeviceptr wish, unsigned long long flags)
{
	if (!pointer || !bytes || (bytes | wish) % TYCHO_PAGE_BYTES || flags ||
	    !powerof2(align) || align > SIZE_MAX / 4)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(WITH_DEVICE(
		reserve(pointer, bytes, MAX(align, GRANULE_BYTES), wish)));
}

/* The one that holds all of a range, or NULL. */
static struct reservation *reservation_of(uint64_t start, size_t bytes)
{
	struct reservation *r;

	LIST_FOREACH(r, &reservations, link)
		if (start >= r->start && start < r->end &&
		    bytes <= r->end - start)
			break;
	return r;
}

/* The one that holds an address, or else the next. */
static struct mapping *mapping_from(uint64_t address)
{
	struct mapping *m;

	TAILQ_FOREACH(m, &mappings, link)
		if (m->end > address)
			break;
	return m;
}

static struct mapping *mapping_at(uint64_t address)
{
	struct mapping *m = mapping_from(address);

	return m && m->start <= address ? m : NULL;
}

static bool is_unmapped(uint64_t start, size_t bytes)
{
	const struct mapping *next = mapping_from(start);

	return !next || next->start >= start + bytes;
}

static cudaError_t free_addresses(uint64_t start, size_t bytes)
{
	struct reservation *r = reservation_of(start, bytes);

	if (!r || bytes != r->end - r->start || !is_unmapped(start, bytes))
		return cudaErrorInvalidValue;
	LIST_REMOVE(r, link);
	gpu_buffer_destroy(r->range);
	free(r);
	cuda.device_users--;
	return cudaSuccess;
}

CUresult cuMemAddressFree(CUdeviceptr pointer, size_t bytes)
{
	return DRIVER(WITH_DEVICE(free_addresses(pointer, bytes)));
}

/* It takes the buffer over. */
static cudaError_t add_memory(struct gpu_buffer *buffer,
			      CUmemAllocationHandleType sharing,
			      CUmemGenericAllocationHandle *handle)
{
	struct physical *memory = malloc(sizeof(*memory));

	if (!memory) {
		gpu_buffer_destroy(buffer);
		return cudaErrorMemoryAllocation;
	}
	*memory = (struct physical){
		.buffer = buffer,
		.properties = { CU_MEM_ALLOCATION_TYPE_PINNED,
				sharing,
				{ CU_MEM_LOCATION_TYPE_DEVICE } },
		.handles = 1,
	};
	LIST_INSERT_HEAD(&memories, memory, link);
	cuda.device_users++;
	*handle = (uintptr_t)memory;
	return cudaSuccess;
}

static cudaError_t create(CUmemGenericAllocationHandle *handle, size_t bytes,
			  CUmemAllocationHandleType sharing)
{
	const struct gpu_buffer_options options = {
		.flags = GPU_BUFFER_DEVICE |
			 (sharing ? GPU_BUFFER_SHAREABLE : 0),
	};
	struct gpu_buffer *buffer;

	if (gpu_buffer_create(runtime.device, bytes, &options, &buffer))
		return cudaErrorMemoryAllocation;
	return add_memory(buffer, sharing, handle);
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes,
		     const CUmemAllocationProp *properties,
		     unsigned long long flags)
{
	if (!handle || !bytes || bytes % GRANULE_BYTES || flags)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(
		WITH_DEVICE(check_properties(properties) ?:
				    create(handle, bytes,
					   properties->requestedHandleTypes)));
}

/* NULL unless the handle is live. */
static struct physical *memory_of(CUmemGenericAllocationHandle handle)
{
	struct physical *memory;

	LIST_FOREACH(memory, &memories, link)
		if ((uintptr_t)memory == handle && memory->handles)
			break;
	return memory;
}

static void free_if_unused(struct physical *memory)
{
	if (memory->handles || memory->mappings)
		return;
	LIST_REMOVE(memory, link);
	gpu_buffer_destroy(memory->buffer);
	free(memory);
	cuda.device_users--;
}

static cudaError_t release(struct physical *memory)
{
	if (!memory)
		return cudaErrorInvalidValue;
	memory->handles--;
	free_if_unused(memory);
	return cudaSuccess;
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle)
{
	return DRIVER(WITH_DEVICE(release(memory_of(handle))));
}

static cudaError_t retain(CUmemGenericAllocationHandle *handle,
			  const struct mapping *m)
{
	if (!handle || !m)
		return cudaErrorInvalidValue;
	m->memory->handles++;
	*handle = (uintptr_t)m->memory;
	return cudaSuccess;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle,
				     void *pointer)
{
	return DRIVER(
		WITH_DEVICE(retain(handle, mapping_at((uintptr_t)pointer))));
}

static cudaError_t describe(CUmemAllocationProp *properties,
			    const struct physical *memory)
{
	if (!properties || !memory)
		return cudaErrorInvalidValue;
	*properties = memory->properties;
	return cudaSuccess;
}

CUresult
cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp *properties,
				       CUmemGenericAllocationHandle handle)
{
	return DRIVER(WITH_DEVICE(describe(properties, memory_of(handle))));
}

static cudaError_t export(int *fd, const struct physical *memory)
{
	if (!fd || !memory || !memory->properties.requestedHandleTypes)
		return cudaErrorInvalidValue;
	return cuda_from_errno(gpu_buffer_export(memory->buffer, fd));
}

CUresult cuMemExportToShareableHandle(void *fd,
				      CUmemGenericAllocationHandle handle,
				      CUmemAllocationHandleType type,
				      unsigned long long flags)
{
	if (type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR || flags)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(WITH_DEVICE(export(fd, memory_of(handle))));
}

static cudaError_t import(CUmemGenericAllocationHandle *handle, int fd)
{
	struct gpu_buffer *buffer;
	int error = gpu_buffer_import(runtime.device, fd, NULL, &buffer);

	if (error == -EINVAL || error == -EBADF)
		return cudaErrorInvalidValue;
	return cuda_from_errno(error) ?:
		       add_memory(buffer,
				  CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR,
				  handle);
}

CUresult cuMemImportFromShareableHandle(CUmemGenericAllocationHandle *handle,
					void *fd,
					CUmemAllocationHandleType type)
{
	if (!handle || type != CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(WITH_DEVICE(import(handle, (int)(uintptr_t)fd)));
}

static cudaError_t map(uint64_t start, size_t bytes, struct physical *memory)
{
	struct reservation *r = reservation_of(start, bytes);
	struct mapping *m, *next = mapping_from(start);

	if (!r || !memory || bytes > gpu_buffer_bytes(memory->buffer) ||
	    !is_unmapped(start, bytes))
		return cudaErrorInvalidValue;
	m = malloc(sizeof(*m));
	if (!m)
		return cudaErrorMemoryAllocation;
	*m = (struct mapping){ .reservation = r, memory, start, start + bytes };
	memory->mappings++;
	if (next)
		TAILQ_INSERT_BEFORE(next, m, link);
	else
		TAILQ_INSERT_TAIL(&mappings, m, link);
	return cudaSuccess;
}

CUresult cuMemMap(CUdeviceptr pointer, size_t bytes, size_t offset,
		  CUmemGenericAllocationHandle handle, unsigned long long flags)
{
	if (!bytes || (pointer | bytes) % GRANULE_BYTES || offset || flags)
		return CUDA_ERROR_INVALID_VALUE;
	return DRIVER(WITH_DEVICE(map(pointer, bytes, memory_of(handle))));
}

/* The first of the whole mappings that make up a range, or NULL if none do. */
static struct mapping *first_covering(uint64_t start, size_t bytes)
{
	struct mapping *first = mapping_from(start);
	uint64_t at = start;

	for (const struct mapping *m = first; m && m->start == at;
	     m = TAILQ_NEXT(m, link)) {
		at = m->end;
		if (at - start == bytes)
			return first;
	}
	return NULL;
}

static void remove_regions(void)
{
	const struct mapping *m;

	TAILQ_FOREACH(m, &mappings, link) {
		struct region *region = region_starting_at(
			gpu_pointer(m->start), REGION_MAPPED);

		if (region)
			region_remove(region);
	}
}

/* A copy may not leave its region, so accessible mappings that touch share one. */
static cudaError_t add_regions(void)
{
	struct region run = { .kind = REGION_MAPPED };
	const struct mapping *m;

	TAILQ_FOREACH(m, &mappings, link) {
		const struct mapping *next = TAILQ_NEXT(m, link);

		if (!m->access)
			continue;
		run.memory.address = run.bytes ? run.memory.address : m->start;
		run.bytes = m->end - run.memory.address;
		if (next && next->access && next->start == m->end)
			continue;
		if (region_add(&run))
			return cudaErrorMemoryAllocation;
		run.bytes = 0;
	}
	return cudaSuccess;
}

static cudaError_t allow(struct mapping *m, CUmemAccess_flags access)
{
	struct gpu_buffer *range = m->reservation->range;
	cudaError_t error = cuda_from_errno(gpu_buffer_map(
		range, m->start - gpu_buffer_address(range), m->end - m->start,
		access ? m->memory->buffer : NULL, 0,
		access == CU_MEM_ACCESS_FLAGS_PROT_READ ? GPU_BUFFER_READ_ONLY :
							  0));

	if (!error)
		m->access = access;
	return error;
}

static void remove_mapping(struct mapping *m)
{
	TAILQ_REMOVE(&mappings, m, link);
	m->memory->mappings--;
	free_if_unused(m->memory);
	free(m);
}

static cudaError_t change(uint64_t start, size_t bytes,
			  CUmemAccess_flags access, bool unmaps)
{
	struct mapping *m = first_covering(start, bytes), *next;
	cudaError_t error = cudaSuccess, later;

	if (!m)
		return cudaErrorInvalidValue;
	remove_regions();
	for (; m && m->start < start + bytes && !error; m = next) {
		next = TAILQ_NEXT(m, link);
		error = allow(m, access);
		if (unmaps && !error)
			remove_mapping(m);
	}
	later = add_regions();
	return error ?: later;
}

/* For the current context, if there is one. Its failure is not this call's. */
static void wait_for_work(void)
{
	DRIVER(LOCKED(streams_wait_all()));
}

CUresult cuMemUnmap(CUdeviceptr pointer, size_t bytes)
{
	wait_for_work();
	return DRIVER(WITH_DEVICE(
		change(pointer, bytes, CU_MEM_ACCESS_FLAGS_PROT_NONE, true)));
}

CUresult cuMemSetAccess(CUdeviceptr pointer, size_t bytes,
			const CUmemAccessDesc *rights, size_t count)
{
	CUmemAccess_flags access = CU_MEM_ACCESS_FLAGS_PROT_NONE;

	if (!rights || !count)
		return CUDA_ERROR_INVALID_VALUE;
	for (size_t n = 0; n < count; n++) {
		access = rights[n].flags;
		if (check_location(&rights[n].location))
			return (CUresult)check_location(&rights[n].location);
		if (access && access != CU_MEM_ACCESS_FLAGS_PROT_READ &&
		    access != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
			return CUDA_ERROR_INVALID_VALUE;
	}
	if (access != CU_MEM_ACCESS_FLAGS_PROT_READWRITE)
		wait_for_work();
	return DRIVER(WITH_DEVICE(change(pointer, bytes, access, false)));
}

static cudaError_t read_access(unsigned long long *flags,
			       const struct mapping *m)
{
	if (!flags || !m)
		return cudaErrorInvalidValue;
	*flags = m->access;
	return cudaSuccess;
}

CUresult cuMemGetAccess(unsigned long long *flags,
			const CUmemLocation *location, CUdeviceptr pointer)
{
	return DRIVER(
		WITH_DEVICE(check_location(location) ?:
				    read_access(flags, mapping_at(pointer))));
}
