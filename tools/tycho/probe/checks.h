/* SPDX-License-Identifier: MIT */
/* The checks; each returns false by way of bench_fail(). */
#ifndef CHECKS_H
#define CHECKS_H

#include "tycho/probe/bench.h"

/* control_checks.c */
bool check_identity(struct bench *bench);
bool check_limits(struct bench *bench);
bool check_doorbell(struct bench *bench);
bool check_firmware(struct bench *bench);
bool check_mailbox(struct bench *bench);

/* memory_checks.c */
bool check_dma(struct bench *bench);
bool check_interrupt(struct bench *bench);
bool check_large_page(struct bench *bench);
bool check_mmu_faults(struct bench *bench);

/* card_checks.c */
bool check_device_memory(struct bench *bench);
bool check_paging_engine(struct bench *bench);
bool check_copy_engines(struct bench *bench);
bool check_wait(struct bench *bench);
bool check_page_fault(struct bench *bench);

/* display_checks.c */
bool check_vblank(struct bench *bench);
bool check_scanout(struct bench *bench);

/* kernel_checks.c */
bool check_kernel(struct bench *bench);
bool check_invalidation(struct bench *bench);
bool check_save_restore(struct bench *bench);
bool check_reset(struct bench *bench);
bool check_bus_master(struct bench *bench);
bool check_function_reset(struct bench *bench);

/* draw_checks.c */
bool check_clear(struct bench *bench);
bool check_draw(struct bench *bench);
bool check_depth_stencil(struct bench *bench);
bool check_multisample(struct bench *bench);
bool check_draw_restore(struct bench *bench);

#endif
