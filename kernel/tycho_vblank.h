/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef TYCHO_VBLANK_H
#define TYCHO_VBLANK_H

#include "tycho_display.h"

void tycho_vblank_poll(struct tycho_display *display);
void tycho_vblank_arm_event(struct tycho_display *display);
void tycho_vblank_send_event(struct tycho_display *display);

/* For &struct drm_crtc_funcs. */
int tycho_vblank_enable(struct drm_crtc *crtc);
void tycho_vblank_disable(struct drm_crtc *crtc);
u32 tycho_vblank_get_counter(struct drm_crtc *crtc);
bool tycho_vblank_get_timestamp(struct drm_crtc *crtc, int *max_error,
				ktime_t *time, bool in_vblank_irq);

#endif
