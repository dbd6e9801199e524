# SPDX-License-Identifier: MIT
cuda_sources += files('device.c', 'module.c', 'work.c')
