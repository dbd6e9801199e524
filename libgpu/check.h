/* SPDX-License-Identifier: MIT */
/* Records for `tycho check`: see gpu_check.h. Without it, these do nothing. */
#ifndef GPU_CHECK_PRIVATE_H
#define GPU_CHECK_PRIVATE_H

#include "device.h"
#include "gpu_check.h"

int gpu_check_open(struct gpu_device *device);
void gpu_check_close(struct gpu_device *device);
void gpu_check_note_module(const struct gpu_module *module);
/* Returns once the checker knows all that has been noted. */
void gpu_check_flush(struct gpu_device *device);

#endif
