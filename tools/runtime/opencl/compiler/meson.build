# SPDX-License-Identifier: MIT
opencl_compiler_dep = declare_dependency(
  link_with: static_library(
    'opencl-compiler',
    'build.c',
    'image.c',
    'options.c',
    'print.c',
    'program.c',
    dependencies: [compiler_dep, gpu_dep],
    pic: true,
  ),
  dependencies: [compiler_dep, gpu_dep],
)
