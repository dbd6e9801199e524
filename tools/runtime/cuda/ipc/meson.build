# SPDX-License-Identifier: MIT
cuda_sources += files('event.c', 'handle.c', 'memory.c')
