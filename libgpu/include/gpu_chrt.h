/* SPDX-License-Identifier: MIT */
/*
 * The variables by which `tycho chrt` reaches libgpu in another program. Each holds
 * decimal numbers with spaces between them, and overrides what that program asks for.
 */
#ifndef GPU_CHRT_H
#define GPU_CHRT_H

/* An enum drm_tycho_priority, and a level. */
#define GPU_CHRT_PRIORITY "TYCHO_CHRT_PRIORITY"
#define GPU_CHRT_WEIGHT "TYCHO_CHRT_WEIGHT"
#define GPU_CHRT_DEADLINE "TYCHO_CHRT_DEADLINE_NS"
/* The budget, and the period. */
#define GPU_CHRT_BUDGET "TYCHO_CHRT_BUDGET_NS"
/* The words of a struct tycho_sm_mask. */
#define GPU_CHRT_SMS "TYCHO_CHRT_SMS"
/* TYCHO_PREEMPT_DRAIN, TYCHO_PREEMPT_RESTART, or 0 for a save. */
#define GPU_CHRT_METHOD "TYCHO_CHRT_METHOD"

#endif
