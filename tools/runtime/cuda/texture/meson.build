# SPDX-License-Identifier: MIT
cuda_sources += files('array.c', 'texture.c')
