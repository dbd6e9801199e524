/* SPDX-License-Identifier: GPL-2.0 OR MIT */
#ifndef TYCHO_KMS_H
#define TYCHO_KMS_H

#include "tycho_display.h"

int tycho_kms_init(struct tycho_device *tdev);
int tycho_kms_suspend(struct tycho_device *tdev);
void tycho_kms_resume(struct tycho_device *tdev);
void tycho_kms_remove(struct tycho_device *tdev);

/* Its parts, each in the file of its name. */
int tycho_planes_init(struct tycho_display *display);
int tycho_crtc_init(struct tycho_display *display);
int tycho_connector_init(struct tycho_display *display);

#endif
