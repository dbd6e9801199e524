# SPDX-License-Identifier: MIT
cuda_sources += files('nesting.c')
