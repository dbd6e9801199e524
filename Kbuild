# SPDX-License-Identifier: GPL-2.0 OR MIT
# Builds tycho.ko outside the kernel's tree: make -C KDIR M=$PWD

CONFIG_DRM_TYCHO := m
CONFIG_DRM_TYCHO_BPF := $(and $(CONFIG_BPF_SYSCALL),$(CONFIG_BPF_JIT),$(CONFIG_DEBUG_INFO_BTF),m)
include $(src)/kernel/Makefile
tycho-y := $(addprefix kernel/,$(tycho-y))
tycho_bpf-y := $(addprefix kernel/,$(tycho_bpf-y))

ccflags-y += -I$(src)/kernel -I$(src)/uapi -I$(src)/uapi/hw -I$(src)/firmware/interface

# Distributions backport DRM, so ask the headers and not the version number.
# $(call tycho-unless,WORD,HEADER,MACRO) defines MACRO if HEADER lacks WORD.
tycho-unless = $(shell grep -qsw $(1) $(srctree)/include/$(2) || echo -D$(3))

ccflags-y += $(call tycho-unless,drm_sched_init_args,drm/gpu_scheduler.h,TYCHO_NO_SCHED_INIT_ARGS)
ccflags-y += $(call tycho-unless,drm_client_id,drm/gpu_scheduler.h,TYCHO_NO_SCHED_CLIENT_ID)
ccflags-y += $(call tycho-unless,drm_gpuvm_map_req,drm/drm_gpuvm.h,TYCHO_NO_MAP_REQUEST)
ccflags-y += $(call tycho-unless,dma_fence_spinlock,linux/dma-fence.h,TYCHO_NO_FENCE_SPINLOCK)
ccflags-y += $(call tycho-unless,vma_flags_t,linux/shmem_fs.h,TYCHO_NO_SHMEM_VMA_FLAGS)
ccflags-y += $(call tycho-unless,gpu_buddy_init,linux/gpu_buddy.h,TYCHO_NO_GPU_BUDDY)
ccflags-y += $(call tycho-unless,ttm_bo_fini,drm/ttm/ttm_bo.h,TYCHO_NO_TTM_BO_FINI)
ccflags-y += $(call tycho-unless,alloc_flags,drm/ttm/ttm_device.h,TYCHO_NO_TTM_ALLOC_FLAGS)
ccflags-y += $(call tycho-unless,drm_gpuvm_bo_obtain_locked,drm/drm_gpuvm.h,TYCHO_NO_VM_BO_OBTAIN_LOCKED)
ccflags-y += $(call tycho-unless,DRIVER_GEM_GPUVA,drm/drm_drv.h,DRIVER_GEM_GPUVA=0)
ccflags-y += $(call tycho-unless,hrtimer_setup,linux/hrtimer.h,TYCHO_NO_HRTIMER_SETUP)
ccflags-y += $(call tycho-unless,vma_is_cow_mapping,linux/mm.h,TYCHO_NO_VMA_IS_COW_MAPPING)
ccflags-y += $(call tycho-unless,drm_format_info,drm/drm_modeset_helper.h,TYCHO_NO_FB_FORMAT_INFO)
ccflags-y += $(call tycho-unless,drm_atomic_commit_put,drm/drm_atomic.h,TYCHO_NO_ATOMIC_COMMIT_STRUCT)
