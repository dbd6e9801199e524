# SPDX-License-Identifier: GPL-2.0 OR MIT

ccflags-y += -I$(srctree)/include/uapi/drm
# Where define_trace.h finds tycho_trace.h.
CFLAGS_tycho_trace.o := -I$(src)

tycho-y := \
	tycho_args.o \
	tycho_bind.o \
	tycho_bind_job.o \
	tycho_block.o \
	tycho_bo.o \
	tycho_capture.o \
	tycho_client.o \
	tycho_connector.o \
	tycho_context.o \
	tycho_coredump.o \
	tycho_crtc.o \
	tycho_debugfs.o \
	tycho_display.o \
	tycho_dma.o \
	tycho_drv.o \
	tycho_ecc.o \
	tycho_fence.o \
	tycho_firmware.o \
	tycho_framebuffer.o \
	tycho_gem.o \
	tycho_guard.o \
	tycho_huge.o \
	tycho_import.o \
	tycho_ioctl_memory.o \
	tycho_ioctl_queue.o \
	tycho_irq.o \
	tycho_job.o \
	tycho_kms.o \
	tycho_mailbox.o \
	tycho_memory.o \
	tycho_mmu.o \
	tycho_modes.o \
	tycho_module.o \
	tycho_move.o \
	tycho_page_fault.o \
	tycho_paging.o \
	tycho_params.o \
	tycho_pci.o \
	tycho_place.o \
	tycho_plan.o \
	tycho_plane.o \
	tycho_pm.o \
	tycho_policies.o \
	tycho_policy_deadline.o \
	tycho_policy_fair.o \
	tycho_policy_priority.o \
	tycho_probe.o \
	tycho_query.o \
	tycho_queue.o \
	tycho_reset.o \
	tycho_residency.o \
	tycho_ring.o \
	tycho_sched.o \
	tycho_sched_policy.o \
	tycho_settings.o \
	tycho_shrinker.o \
	tycho_slot.o \
	tycho_status.o \
	tycho_submit.o \
	tycho_surface.o \
	tycho_syncs.o \
	tycho_trace.o \
	tycho_tt.o \
	tycho_user.o \
	tycho_userptr.o \
	tycho_vblank.o \
	tycho_vm.o \
	tycho_vram.o \
	tycho_wait.o \
	tycho_watchdog.o

tycho-$(CONFIG_DRM_TYCHO_KUNIT_TEST) += \
	tests/tycho_mmu_test.o \
	tests/tycho_policy_test.o

obj-$(CONFIG_DRM_TYCHO) += tycho.o

tycho_bpf-y := tycho_bpf_ops.o tycho_bpf_policy.o

obj-$(CONFIG_DRM_TYCHO_BPF) += tycho_bpf.o
