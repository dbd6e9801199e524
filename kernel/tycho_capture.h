/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef TYCHO_CAPTURE_H
#define TYCHO_CAPTURE_H

#include <drm/drm_ioctl.h>

#include "tycho_display.h"

int tycho_capture_init(struct tycho_display *display);
void tycho_capture_fini(struct tycho_display *display);

drm_ioctl_t tycho_capture_ioctl;

#endif
