# SPDX-License-Identifier: MIT
test('cuda-graphs', files('graphs.sh'), protocol: 'tap', timeout: 400)
test(
  'libgpu-sharing',
  executable(
    'buffers',
    'buffers.c',
    dependencies: [cmocka_dep, gpu_dep],
    include_directories: include_directories('../../../libgpu'),
    link_with: libgpu_fixture,
  ),
  args: libgpu_kernels[0],
  protocol: 'tap',
  suite: 'guest',
)

# The test links this with tycho cc; here it is built so that it can be linted.
static_library('annotations', 'annotations.c', dependencies: cuda_headers_dep)
