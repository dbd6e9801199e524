# SPDX-License-Identifier: MIT
test('cuda-graphs', files('graphs.sh'), protocol: 'tap', timeout: 400)

# The test links this with tycho cc; here it is built so that it can be linted.
static_library(
  'annotations',
  'annotations.c',
  dependencies: cuda_headers_dep,
  include_directories: include_directories('../../../../tools/runtime/cuda/nvtx'),
)
