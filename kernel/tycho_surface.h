/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef TYCHO_SURFACE_H
#define TYCHO_SURFACE_H

#include "tycho_bo.h"
#include "tycho_mmu.h"

/**
 * struct tycho_surface - the part of a buffer that the display engine is to reach
 * @bo: a reference to the buffer
 * @client: a reference to the one that is charged for @mmu
 * @offset: where the part starts in the buffer
 * @bytes: its size
 * @mmu: an address space of its own, in which an address is an offset in @bo
 */
struct tycho_surface {
	struct tycho_bo *bo;
	struct tycho_client *client;
	u64 offset;
	u64 bytes;
	struct tycho_mmu mmu;
};

static inline u64 tycho_surface_page_table(const struct tycho_surface *surface)
{
	return surface->mmu.root->block.address;
}

struct tycho_surface *tycho_surface_create(struct drm_file *file,
					   struct drm_gem_object *obj,
					   u64 offset, u64 bytes);
void tycho_surface_destroy(struct tycho_surface *surface);
int tycho_surface_pin(struct tycho_surface *surface, enum tycho_access access);
void tycho_surface_unpin(struct tycho_surface *surface);

#endif
