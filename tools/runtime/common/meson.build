# SPDX-License-Identifier: MIT
runtime_dep = declare_dependency(
  link_with: static_library(
    'runtime',
    'box.c',
    'cache.c',
    'pool.c',
    'queue.c',
    'runtime.c',
    dependencies: [compiler_dep, gpu_dep, threads_dep],
    pic: true,
  ),
  dependencies: [compiler_dep, gpu_dep, threads_dep],
)
