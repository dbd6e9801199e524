# SPDX-License-Identifier: MIT
cuda_sources += files('array.c', 'array_copy.c', 'image.c', 'module_reference.c', 'texture.c')
