# SPDX-License-Identifier: MIT
cuda_sources += files('log.c', 'nesting.c')
