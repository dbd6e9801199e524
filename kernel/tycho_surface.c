// SPDX-License-Identifier: GPL-2.0 OR MIT

/**
 * DOC: Scan-out buffers
 *
 * The display engine reads through page tables, so a framebuffer need not be
 * contiguous or on the card. Each has tables of its own, and is pinned from the
 * commit that shows it until the vertical blank that replaces it.
 *
 * A buffer is pinned where it is. Bringing it to the card would make a flip wait for
 * evictions, and so for other clients. Pinned buffers may have a quarter of the
 * card; one that would take more goes to system memory first.
 */

#include <drm/drm_file.h>
#include <linux/slab.h>

#include "tycho_move.h"
#include "tycho_place.h"
#include "tycho_surface.h"

static int tycho_surface_make_tables(struct tycho_surface *surface)
{
	struct tycho_device *tdev = tycho_bo_device(surface->bo);
	int cookie, ret;

	if (!drm_dev_enter(&tdev->drm, &cookie))
		return -ENODEV;

	ret = tycho_mmu_init(&surface->mmu, &tdev->blocks,
			     &surface->client->pinned);
	if (!ret) {
		ret = tycho_mmu_hold(&surface->mmu, surface->offset,
				     surface->bytes);
		if (ret)
			tycho_mmu_fini(&surface->mmu);
	}
	drm_dev_exit(cookie);
	return ret;
}

struct tycho_surface *tycho_surface_create(struct drm_file *file,
					   struct drm_gem_object *obj,
					   u64 offset, u64 bytes)
{
	struct tycho_file *tfile = file->driver_priv;
	struct tycho_surface *surface;
	int ret;

	/* A managed buffer has to be free to follow whoever touches it. */
	if (to_tycho_bo(obj)->kind == TYCHO_BO_MANAGED ||
	    offset + bytes > obj->size)
		return ERR_PTR(-EINVAL);

	surface = kzalloc(sizeof(*surface), GFP_KERNEL_ACCOUNT);
	if (!surface)
		return ERR_PTR(-ENOMEM);

	surface->bo = to_tycho_bo(obj);
	surface->client = tfile->client;
	surface->offset = ALIGN_DOWN(offset, TYCHO_PAGE_BYTES);
	surface->bytes =
		ALIGN(offset + bytes, TYCHO_PAGE_BYTES) - surface->offset;
	ret = tycho_surface_make_tables(surface);
	if (ret) {
		kfree(surface);
		return ERR_PTR(ret);
	}
	drm_gem_object_get(obj);
	tycho_client_get(surface->client);
	return surface;
}

/*
 * Entries change only while the surface is not pinned. The engine is not using it
 * then, and keeps no translation past a latch, so there is no TLB to invalidate.
 */
static void tycho_surface_write(struct tycho_surface *surface, u64 permissions)
{
	struct tycho_mmu *mmu = &surface->mmu;

	guard(mutex)(&mmu->lock);
	if (permissions)
		tycho_mmu_map(mmu, surface->offset, surface->bytes,
			      surface->bo->pages +
				      (surface->offset >> TYCHO_PAGE_SHIFT),
			      permissions);
	else
		tycho_mmu_unmap(mmu, surface->offset, surface->bytes);
	mmu->stale = false;
}

void tycho_surface_destroy(struct tycho_surface *surface)
{
	tycho_surface_write(surface, 0);
	tycho_mmu_release(&surface->mmu, surface->offset, surface->bytes);
	tycho_mmu_fini(&surface->mmu);
	tycho_client_put(surface->client);
	tycho_bo_put(surface->bo);
	kfree(surface);
}

static struct tycho_quota *tycho_surface_card_quota(struct tycho_bo *bo)
{
	return &tycho_bo_device(bo)->mman.vram.pinned;
}

/* Only surfaces pin buffers on the card, so the first and last pins are ours. */
static bool tycho_surface_may_stay_on_card(struct tycho_bo *bo)
{
	return bo->base.pin_count ||
	       tycho_quota_take(tycho_surface_card_quota(bo),
				tycho_bo_size(bo));
}

static int tycho_surface_pin_bo(struct tycho_bo *bo, bool may_use_card)
{
	int ret = 0;

	tycho_client_touch(bo->owner);
	/* Blanking the screen pins the buffer that is on it once more. */
	if (bo->lost && !bo->base.pin_count)
		return -EIO;
	if (may_use_card && !bo->base.resource)
		ret = tycho_place(bo, false);
	if (!ret && !(may_use_card && tycho_bo_is_on_card(bo) &&
		      tycho_surface_may_stay_on_card(bo)))
		ret = tycho_place_in_system(bo);
	if (ret)
		return ret;

	ttm_bo_pin(&bo->base);
	tycho_move_settle(bo);
	return 0;
}

static void tycho_surface_unpin_bo(struct tycho_bo *bo)
{
	ttm_bo_unpin(&bo->base);
	if (tycho_bo_is_on_card(bo) && !bo->base.pin_count)
		tycho_quota_return(tycho_surface_card_quota(bo),
				   tycho_bo_size(bo));
	tycho_move_settle(bo);
}

/* One that is to be written goes to system memory, where the CPU will read it. */
int tycho_surface_pin(struct tycho_surface *surface, enum tycho_access access)
{
	bool writes = access == TYCHO_ACCESS_WRITE;
	struct tycho_bo *bo = surface->bo;
	int ret;

	if (writes && bo->read_only)
		return -EINVAL;

	ret = tycho_bo_lock_interruptible(bo);
	if (ret)
		return ret;

	if (bo->kind != TYCHO_BO_FOREIGN)
		ret = tycho_surface_pin_bo(bo, !writes);
	/* It has no pages if the device has gone meanwhile. */
	if (!ret && bo->pages)
		tycho_surface_write(surface,
				    writes ? TYCHO_PTE_WRITE : TYCHO_PTE_READ);
	tycho_bo_unlock(bo);
	return ret;
}

void tycho_surface_unpin(struct tycho_surface *surface)
{
	struct tycho_bo *bo = surface->bo;

	if (bo->kind == TYCHO_BO_FOREIGN)
		return;

	tycho_bo_lock(bo);
	tycho_surface_unpin_bo(bo);
	tycho_bo_unlock(bo);
}
