# SPDX-License-Identifier: MIT
cuda_sources += files(
  'array.c',
  'device.c',
  'function.c',
  'jit.c',
  'link.c',
  'mapping.c',
  'module.c',
  'texture.c',
  'work.c',
)
