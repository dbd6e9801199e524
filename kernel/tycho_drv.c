// SPDX-License-Identifier: GPL-2.0 OR MIT

/**
 * DOC: Locking
 *
 * Locks are taken in this order:
 *
 * 1. &tycho_vm.bo_lock, or the lock of &tycho_device.imports
 * 2. one buffer's &dma_resv lock; others are only tried
 * 3. &tycho_mman.evict_lock
 * 4. &tycho_mman.stop_lock
 * 5. &tycho_timeline.push_lock, to keep jobs in order; or &tycho_paging.lock
 * 6. &tycho_mmu.lock, for an address space's mappings
 * 7. &tycho_slots.invalidate_lock
 * 8. &tycho_device.lock, for everything that the interrupt handler sees
 * 9. &tycho_timeline.lock, the fences' own; or &tycho_blocks.io_lock
 *
 * DRM's mode-setting locks and &tycho_capture.lock come before all of those.
 *
 * No lock is taken under &tycho_client.bind_lock, &tycho_display.lock, or those that
 * guard a list of DMA mappings, of pinned pages or of device memory. The first two of
 * these, and those from 5 on, are taken on the way to signalling a fence, and nothing
 * is allocated under them: a job gets its fence and its memory when it is submitted,
 * a bind its page tables when it is accepted, and a queue its ring when it is made.
 *
 * A client can make a page fault last for ever, so user memory is never touched
 * under a lock or inside drm_dev_enter().
 */

#include <drm/drm_drv.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <linux/module.h>

#include "tycho_capture.h"
#include "tycho_client.h"
#include "tycho_compat.h"
#include "tycho_debugfs.h"
#include "tycho_device.h"
#include "tycho_drv.h"
#include "tycho_framebuffer.h"
#include "tycho_import.h"
#include "tycho_vram.h"

static int tycho_open(struct drm_device *drm, struct drm_file *file)
{
	struct tycho_file *tfile;

	if (tycho_device_is_gone(to_tycho_device(drm)))
		return -ENODEV;

	tfile = kzalloc(sizeof(*tfile), GFP_KERNEL_ACCOUNT);
	if (!tfile)
		return -ENOMEM;

	tfile->client = tycho_client_create(
		file->client_id,
		tycho_vram_max_client_bytes(&to_tycho_device(drm)->mman.vram));
	if (!tfile->client) {
		kfree(tfile);
		return -ENOMEM;
	}

	tycho_bind_jobs_init(tfile->client);
	xa_init_flags(&tfile->vms, XA_FLAGS_ALLOC1);
	xa_init_flags(&tfile->queues, XA_FLAGS_ALLOC1);
	file->driver_priv = tfile;
	return 0;
}

static void tycho_postclose(struct drm_device *drm, struct drm_file *file)
{
	struct tycho_file *tfile = file->driver_priv;

	tycho_queue_close_all(tfile);
	tycho_vm_close_all(tfile);
	tycho_client_put(tfile->client);
	kfree(tfile);
}

#define TYCHO_IOCTL(number, name)                               \
	DRM_IOCTL_DEF_DRV(TYCHO_##number, tycho_##name##_ioctl, \
			  DRM_RENDER_ALLOW)

static const struct drm_ioctl_desc tycho_ioctls[] = {
	TYCHO_IOCTL(QUERY, query),
	TYCHO_IOCTL(BO_CREATE, bo_create),
	TYCHO_IOCTL(BO_MMAP_OFFSET, bo_mmap_offset),
	TYCHO_IOCTL(VM_CREATE, vm_create),
	TYCHO_IOCTL(VM_DESTROY, vm_destroy),
	TYCHO_IOCTL(VM_BIND, vm_bind),
	TYCHO_IOCTL(QUEUE_CREATE, queue_create),
	TYCHO_IOCTL(QUEUE_DESTROY, queue_destroy),
	TYCHO_IOCTL(QUEUE_SUBMIT, queue_submit),
	TYCHO_IOCTL(QUEUE_QUERY, queue_query),
	TYCHO_IOCTL(WAIT_VALUE, wait_value),
	TYCHO_IOCTL(SET_WEIGHT, set_weight),
	TYCHO_IOCTL(BO_USERPTR, bo_userptr),
	TYCHO_IOCTL(BO_ADVISE, bo_advise),
	TYCHO_IOCTL(QUEUE_SET_SMS, queue_set_sms),
	TYCHO_IOCTL(QUEUE_SET_PARAMS, queue_set_params),
	DRM_IOCTL_DEF_DRV(TYCHO_CAPTURE, tycho_capture_ioctl,
			  DRM_RENDER_ALLOW | DRM_ROOT_ONLY),
};

static const struct file_operations tycho_fops = {
	.owner = THIS_MODULE,
	.show_fdinfo = drm_show_fdinfo,
	DRM_GEM_FOPS,
};

const struct drm_driver tycho_drm_driver = {
	.driver_features = DRIVER_RENDER | DRIVER_GEM | DRIVER_GEM_GPUVA |
			   DRIVER_SYNCOBJ | DRIVER_SYNCOBJ_TIMELINE |
			   DRIVER_MODESET | DRIVER_ATOMIC,
	.open = tycho_open,
	.postclose = tycho_postclose,
	.show_fdinfo = tycho_show_fdinfo,
	.ioctls = tycho_ioctls,
	.num_ioctls = ARRAY_SIZE(tycho_ioctls),
	.fops = &tycho_fops,
	.gem_prime_import = tycho_import,
	.dumb_create = tycho_dumb_create,
	.name = "tycho",
	.desc = "Tycho GPU",
	.major = 1,
	.minor = 4,
};
