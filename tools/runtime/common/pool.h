/* SPDX-License-Identifier: MIT */
/* Memory for the GPU. Small allocations share a buffer. */
#ifndef POOL_H
#define POOL_H

#include "runtime/common/runtime.h"

#define MEMORY_ALIGN 256

enum memory_kind {
	MEMORY_DEVICE,
	MEMORY_SYSTEM,
	/* The CPU sees these two at their GPU addresses, unless a sanitizer has taken those. */
	MEMORY_HOST,
	MEMORY_MANAGED,
	MEMORY_KINDS
};

struct allocation {
	uint64_t address;
	char *cpu;
	struct slab *slab;
};

/*
 * The memory is zeroed. It is aligned to MEMORY_ALIGN, and to any power of two
 * up to a page that divides its size. Returns 0 or -ENOMEM.
 */
int pool_allocate(size_t bytes, enum memory_kind kind,
		  struct allocation *result);
/* Likewise, but not zeroed. */
int pool_take(size_t bytes, enum memory_kind kind, struct allocation *result);
/* Likewise, and it shares its slab with no other. */
int pool_take_slab(size_t bytes, enum memory_kind kind,
		   struct allocation *result);
void pool_free(const struct allocation *allocation);
/* Also for whatever shares a managed page with the range. It needs no lock. */
int pool_advise(const struct allocation *allocation, size_t offset,
		size_t bytes, enum drm_tycho_advice advice);
/* Makes a dma-buf of device memory, which has whatever shares its buffer too. */
int pool_export(const struct allocation *allocation, int *fd, size_t *offset);
/* How much more device memory can be allocated without evicting any. */
int pool_available(size_t *bytes);
/* Once all has been freed, before the device is closed. */
void pool_close(void);

#endif
