// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * TTM's manager of device memory. The buddy allocator gives the largest aligned
 * blocks that it has, so large buffers get large pages, and the MMU makes any free
 * pages do when it has none.
 */

#include <drm/drm_managed.h>
#include <linux/highmem.h>
#include <linux/io.h>
#include <linux/sizes.h>

#include "tycho_hw_mmu.h"
#include "tycho_vram.h"

#define TYCHO_PAGES_PER_PAGE (PAGE_SIZE >> TYCHO_PAGE_SHIFT)
#define TYCHO_PINNED_SHARE 4

static struct tycho_vram *tycho_vram_of(struct tycho_vram_range *range)
{
	return &tycho_device_of_ttm(range->base.bo->bdev)->mman.vram;
}

static int tycho_vram_take(struct tycho_vram *vram,
			   struct tycho_vram_range *range)
{
	size_t size = range->base.size;
	struct gpu_buddy_block *block;
	dma_addr_t *page = range->pages;
	int ret;

	guard(mutex)(&vram->lock);
	if (vram->closed || size > vram->buddy.avail)
		return -ENOSPC;

	ret = gpu_buddy_alloc_blocks(&vram->buddy, 0, vram->buddy.size, size,
				     PAGE_SIZE, &range->blocks, 0);
	if (ret)
		return ret;

	list_for_each_entry(block, &range->blocks, link) {
		u64 start = gpu_buddy_block_offset(block);
		u64 end = start + gpu_buddy_block_size(&vram->buddy, block);

		for (; start < end; start += TYCHO_PAGE_BYTES)
			*page++ = start | TYCHO_PTE_DEVICE;
	}
	list_add_tail(&range->link, &vram->ranges);
	return 0;
}

static int tycho_vram_alloc(struct ttm_resource_manager *manager,
			    struct ttm_buffer_object *tbo,
			    const struct ttm_place *place,
			    struct ttm_resource **resource)
{
	struct tycho_vram *vram =
		container_of(manager, struct tycho_vram, manager);
	size_t size = tbo->base.size;
	struct tycho_vram_range *range;
	int ret;

	if (size > tycho_vram_free_bytes(vram))
		return -ENOSPC;

	range = kzalloc(sizeof(*range), GFP_KERNEL_ACCOUNT);
	if (!range)
		return -ENOMEM;

	ttm_resource_init(tbo, place, &range->base);
	INIT_LIST_HEAD(&range->blocks);
	range->pages = kvmalloc_array(size >> TYCHO_PAGE_SHIFT,
				      sizeof(*range->pages), TYCHO_GFP_BULK);
	ret = range->pages ? tycho_vram_take(vram, range) : -ENOMEM;
	if (ret) {
		ttm_resource_fini(manager, &range->base);
		kvfree(range->pages);
		kfree(range);
		return ret;
	}
	atomic64_add(size, &to_tycho_bo(&tbo->base)->owner->resident);
	*resource = &range->base;
	return 0;
}

static void tycho_vram_free(struct ttm_resource_manager *manager,
			    struct ttm_resource *resource)
{
	struct tycho_vram_range *range = to_tycho_vram_range(resource);
	struct tycho_vram *vram = tycho_vram_of(range);

	mutex_lock(&vram->lock);
	gpu_buddy_free_list(&vram->buddy, &range->blocks, 0);
	list_del(&range->link);
	mutex_unlock(&vram->lock);

	atomic64_sub(resource->size,
		     &to_tycho_bo(&resource->bo->base)->owner->resident);
	ttm_resource_fini(manager, resource);
	kvfree(range->pages);
	kfree(range);
}

static const struct ttm_resource_manager_func tycho_vram_funcs = {
	.alloc = tycho_vram_alloc,
	.free = tycho_vram_free,
};

static void tycho_vram_fini(struct drm_device *drm, void *vram)
{
	/* TTM may still be deleting buffers. */
	drain_workqueue(to_tycho_device(drm)->mman.ttm.wq);
	gpu_buddy_fini(&((struct tycho_vram *)vram)->buddy);
}

int tycho_vram_init(struct tycho_device *tdev, phys_addr_t start, u64 bytes)
{
	struct tycho_vram *vram = &tdev->mman.vram;
	int ret;

	vram->start = start;
	vram->pinned.limit = bytes / TYCHO_PINNED_SHARE;
	mutex_init(&vram->lock);
	INIT_LIST_HEAD(&vram->ranges);
	ret = gpu_buddy_init(&vram->buddy, bytes, PAGE_SIZE);
	if (ret)
		return ret;

	vram->manager.func = &tycho_vram_funcs;
	ttm_resource_manager_init(&vram->manager, &tdev->mman.ttm, bytes);
	ttm_set_driver_manager(&tdev->mman.ttm, TTM_PL_VRAM, &vram->manager);
	ttm_resource_manager_set_used(&vram->manager, true);
	return drmm_add_action_or_reset(&tdev->drm, tycho_vram_fini, vram);
}

void tycho_vram_set_closed(struct tycho_vram *vram, bool closed)
{
	guard(mutex)(&vram->lock);
	WRITE_ONCE(vram->closed, closed);
}

u64 tycho_vram_free_bytes(struct tycho_vram *vram)
{
	guard(mutex)(&vram->lock);
	return vram->buddy.avail;
}

/* A client that has this much still has room for its code and save areas. */
u64 tycho_vram_max_client_bytes(const struct tycho_vram *vram)
{
	u64 bytes = vram->manager.size;

	return bytes - min_t(u64, bytes / 8, SZ_64M);
}

bool tycho_vram_range_holds(struct tycho_vram_range *range, u64 offset)
{
	struct gpu_buddy *buddy = &tycho_vram_of(range)->buddy;
	struct gpu_buddy_block *block;

	list_for_each_entry(block, &range->blocks, link) {
		if (offset - gpu_buddy_block_offset(block) <
		    gpu_buddy_block_size(buddy, block))
			return true;
	}
	return false;
}

/* Returns a reference to the buffer that has an offset of device memory, or NULL. */
struct tycho_bo *tycho_vram_find(struct tycho_vram *vram, u64 offset)
{
	struct tycho_vram_range *range;

	guard(mutex)(&vram->lock);
	list_for_each_entry(range, &vram->ranges, link) {
		struct drm_gem_object *obj = &range->base.bo->base;

		if (tycho_vram_range_holds(range, offset) &&
		    kref_get_unless_zero(&obj->refcount))
			return to_tycho_bo(obj);
	}
	return NULL;
}

static phys_addr_t tycho_vram_cpu_address(struct tycho_vram_range *range,
					  unsigned long page)
{
	return tycho_vram_of(range)->start +
	       (range->pages[page * TYCHO_PAGES_PER_PAGE] & TYCHO_PTE_ADDRESS);
}

/* Copies a range through the BAR, for a device that can no longer do it. */
int tycho_vram_read(struct tycho_vram_range *range, struct page **to)
{
	for (unsigned long i = 0; i < PFN_UP(range->base.size); i++) {
		void __iomem *from =
			ioremap_wc(tycho_vram_cpu_address(range, i), PAGE_SIZE);

		if (!from)
			return -ENOMEM;
		memcpy_fromio(page_address(to[i]), from, PAGE_SIZE);
		iounmap(from);
		cond_resched();
	}
	return 0;
}

int tycho_vram_io_reserve(struct ttm_device *ttm, struct ttm_resource *resource)
{
	resource->bus.is_iomem = tycho_is_vram(resource);
	resource->bus.caching = ttm_write_combined;
	return 0;
}

unsigned long tycho_vram_io_pfn(struct ttm_buffer_object *tbo,
				unsigned long page)
{
	return PHYS_PFN(tycho_vram_cpu_address(
		to_tycho_vram_range(tbo->resource), page));
}
