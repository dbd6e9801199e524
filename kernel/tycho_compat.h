/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef TYCHO_COMPAT_H
#define TYCHO_COMPAT_H

/*
 * Every difference between supported kernels, for which Kbuild tests. The driver
 * is written for the newest.
 */

#include <drm/drm_gpuvm.h>
#include <drm/gpu_scheduler.h>
#include <drm/ttm/ttm_device.h>
#include <linux/mm.h>
#include <linux/module.h>

/* Older kernels put quotes around the name themselves. */
#undef MODULE_IMPORT_NS
#define MODULE_IMPORT_NS(name) MODULE_INFO(import_ns, name)

#ifdef TYCHO_NO_FENCE_SPINLOCK
#define dma_fence_spinlock(fence) ((fence)->lock)
#endif

#ifdef TYCHO_NO_SHMEM_VMA_FLAGS
#define TYCHO_SHMEM_NORESERVE VM_NORESERVE
#else
#define TYCHO_SHMEM_NORESERVE mk_vma_flags(VMA_NORESERVE_BIT)
#endif

#ifdef TYCHO_NO_VMA_IS_COW_MAPPING
#define vma_is_cow_mapping(vma) is_cow_mapping((vma)->vm_flags)
#endif

#ifdef TYCHO_NO_MAP_REQUEST
struct drm_gpuvm_map_req {
	struct drm_gpuva_op_map map;
};

static inline int tycho_compat_sm_map(struct drm_gpuvm *vm, void *data,
				      const struct drm_gpuvm_map_req *req)
{
	return drm_gpuvm_sm_map(vm, data, req->map.va.addr, req->map.va.range,
				req->map.gem.obj, req->map.gem.offset);
}

#define drm_gpuvm_sm_map tycho_compat_sm_map
#endif

#ifdef TYCHO_NO_SCHED_INIT_ARGS
struct drm_sched_init_args {
	const struct drm_sched_backend_ops *ops;
	struct workqueue_struct *submit_wq;
	u32 num_rqs;
	u32 credit_limit;
	long timeout;
	const char *name;
	struct device *dev;
};

static inline int tycho_compat_sched_init(struct drm_gpu_scheduler *sched,
					  const struct drm_sched_init_args *a)
{
	return drm_sched_init(sched, a->ops, a->submit_wq, a->num_rqs,
			      a->credit_limit, 0, a->timeout, NULL, NULL,
			      a->name, a->dev);
}

#define drm_sched_init tycho_compat_sched_init
#endif

#ifdef TYCHO_NO_GPU_BUDDY
#include <drm/drm_buddy.h>

#define gpu_buddy drm_buddy
#define gpu_buddy_block drm_buddy_block
#define gpu_buddy_init drm_buddy_init
#define gpu_buddy_fini drm_buddy_fini
#define gpu_buddy_alloc_blocks drm_buddy_alloc_blocks
#define gpu_buddy_free_list drm_buddy_free_list
#define gpu_buddy_block_offset drm_buddy_block_offset
#define gpu_buddy_block_size drm_buddy_block_size
#else
#include <linux/gpu_buddy.h>
#endif

#ifdef TYCHO_NO_VM_BO_OBTAIN_LOCKED
#define drm_gpuvm_bo_obtain_locked drm_gpuvm_bo_obtain
#endif

#ifdef TYCHO_NO_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		struct hrtimer *new = (timer);      \
		hrtimer_init(new, clock, mode);     \
		new->function = (callback);         \
	} while (0)
#endif

#ifdef TYCHO_NO_TTM_BO_FINI
#define ttm_bo_fini ttm_bo_put
#endif

#ifdef TYCHO_NO_TTM_ALLOC_FLAGS
#define ttm_device_init(ttm, funcs, dev, mapping, offsets, flags) \
	((void)(flags),                                           \
	 ttm_device_init(ttm, funcs, dev, mapping, offsets, false, false))
#endif

#ifdef TYCHO_NO_ATOMIC_COMMIT_STRUCT
/* First, since it declares a function of that name. */
#include <drm/drm_atomic.h>

#define drm_atomic_commit drm_atomic_state
#define drm_atomic_commit_put drm_atomic_state_put
#endif

#ifdef TYCHO_NO_FB_FORMAT_INFO
#include <drm/drm_modeset_helper.h>

#define drm_helper_mode_fill_fb_struct(drm, fb, info, args) \
	((void)(info), drm_helper_mode_fill_fb_struct(drm, fb, args))
/* The parameters of &drm_mode_config_funcs.fb_create, and their format. */
#define TYCHO_FB_CREATE_ARGS const struct drm_mode_fb_cmd2 *args
#define TYCHO_FB_CREATE_INFO drm_get_format_info(drm, args)
#else
#define TYCHO_FB_CREATE_ARGS \
	const struct drm_format_info *info, const struct drm_mode_fb_cmd2 *args
#define TYCHO_FB_CREATE_INFO info
#endif

#ifdef TYCHO_NO_SCHED_CLIENT_ID
#define drm_sched_job_init(job, entity, credits, owner, client_id) \
	((void)(client_id), drm_sched_job_init(job, entity, credits, owner))
#endif

#endif
