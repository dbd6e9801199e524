# SPDX-License-Identifier: MIT
png_dep = dependency('libpng')
presenter_dep = declare_dependency(
  link_with: static_library('presenter', 'presenter.c', dependencies: vulkan_test_dep),
  dependencies: vulkan_test_dep,
)

test(
  'vulkan-swapchain',
  executable('display_test', 'display_test.c', dependencies: [png_dep, presenter_dep]),
  protocol: 'tap',
  suite: ['guest', 'free'],
  timeout: 120,
)
test(
  'vulkan-x11',
  executable('x11_test', 'x11_test.c', dependencies: [presenter_dep, x11_dep]),
  protocol: 'tap',
  suite: ['guest', 'free'],
  timeout: 120,
)
test(
  'weston',
  files('weston.sh'),
  args: [cube_picture, executable('primaries_picture', 'primaries_picture.c', dependencies: png_dep).full_path()],
  protocol: 'tap',
  suite: 'deep-weston',
  timeout: 1200,
)
