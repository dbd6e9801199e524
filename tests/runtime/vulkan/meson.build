# SPDX-License-Identifier: MIT
if not has_vulkan
  foreach suite : ['', 'deep-vulkan', 'deep-glmark2', 'deep-glsl', 'deep-weston']
    test('vulkan-absent' + (suite == '' ? '' : '-' + suite), files('absent.sh'), protocol: 'tap', suite: suite)
  endforeach
  subdir_done()
endif

subdir('shaders')

# The tests leave most fields to their defaults, and override those of a template.
vulkan_test_deps = [
  declare_dependency(compile_args: '-Wno-override-init', include_directories: '.'),
  cmocka_dep,
  lib_dep,
  m_dep,
  vulkan_dep,
]
vulkan_test_dep = declare_dependency(
  link_with: static_library(
    'fixture',
    'context.c',
    'draw.c',
    'fixture.c',
    'objects.c',
    custom_target(
      output: 'formats.c',
      command: [files('formats.py'), vulkan_dep.get_variable('prefix') / 'share/vulkan/registry/vk.xml'],
      depend_files: 'formats.py',
      capture: true,
    ),
    c_args: '-DSHADER_DIRECTORY="@0@"'.format(vulkan_shader_directory),
    dependencies: vulkan_test_deps,
  ),
  dependencies: vulkan_test_deps,
)

vulkan_tests = {}
foreach name : ['required', 'sync', 'external', 'errors', 'scheduling']
  vulkan_tests += {
    name: executable(name + '_test', name + '_test.c', dependencies: [gpu_dep, threads_dep, vulkan_test_dep]),
  }
endforeach
cube_picture = executable('cube_picture', 'cube_picture.c', dependencies: dependency('libpng')).full_path()
subdir('scenes')

foreach name, program : vulkan_tests
  test('vulkan-' + name, program, args: libgpu_kernels[0], protocol: 'tap', suite: ['guest', 'free'], timeout: 300)
endforeach
test('vulkan-clients', files('clients.sh'), args: cube_picture, protocol: 'tap', suite: ['guest', 'free'], timeout: 300)
test('vulkan-scenes', files('scenes.sh'), args: [vulkan_scenes, 'gk110', '-formats'], protocol: 'tap', timeout: 600)
foreach chip : ['gf100', 'gk110', 'gm107']
  test('vulkan-' + chip, files('scenes.sh'), args: [vulkan_scenes, chip], protocol: 'tap', suite: 'deep-vulkan', timeout: 1800)
endforeach
glmark2_size = shared_module(
  'glmark2_size',
  '../../deep/glmark2_size.c',
  dependencies: drm_dep,
  gnu_symbol_visibility: 'default',
)
test('glmark2', files('../../deep/glmark2.sh'), args: glmark2_size.full_path(), protocol: 'tap', suite: 'deep-glmark2', timeout: 3600)
# It limits each process's time itself.
test('glsl', files('../../deep/glsl.py'), protocol: 'tap', suite: 'deep-glsl', timeout: 0)
subdir('present')
