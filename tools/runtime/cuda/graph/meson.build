# SPDX-License-Identifier: MIT
cuda_sources += files(
  'capture.c',
  'dot.c',
  'exec.c',
  'graph.c',
  'memory.c',
  'nodes.c',
  'plan.c',
  'topology.c',
  'update.c',
  'work.c',
)
