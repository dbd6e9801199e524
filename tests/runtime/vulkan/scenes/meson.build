# SPDX-License-Identifier: MIT
vulkan_scenes = executable(
  'scenes',
  'all_formats.c',
  'compute.c',
  'copies.c',
  'main.c',
  'output.c',
  'passes.c',
  'primitives.c',
  'result.c',
  'textures.c',
  dependencies: [dependency('libpng'), vulkan_test_dep],
).full_path()
