# SPDX-License-Identifier: MIT
project(
  'tycho',
  'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=gnu11',
    'buildtype=debugoptimized',
    'warning_level=2',
    'werror=true',
    'prefix=/',
    'libdir=lib',
    'datadir=share',
    'includedir=include',
    'pkgconfig.relocatable=true',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-Wshadow',
  '-Wmissing-prototypes',
  '-Wno-unused-parameter',
  '-Wno-missing-field-initializers',
  language: 'c',
)

data_dir = get_option('datadir') / 'tycho'
clang = find_program('clang-22')
m_dep = cc.find_library('m')
threads_dep = dependency('threads')
json_dep = dependency('json-c')
elf_dep = dependency('libelf')
drm_dep = dependency('libdrm')
# Both are left out without the packages that packages.txt lists for graphics.
vulkan_dep = dependency('vulkan', method: 'pkg-config', required: false)
glslang = find_program('glslangValidator', required: false)
wayland_dep = dependency('wayland-client', method: 'pkg-config', required: false)
wayland_protocols_dep = dependency('wayland-protocols', method: 'pkg-config', required: false)
wayland_scanner = find_program('wayland-scanner', required: false)
x11_dep = dependency('x11-xcb', method: 'pkg-config', required: false)
has_vulkan = (
  vulkan_dep.found()
  and wayland_dep.found()
  and wayland_protocols_dep.found()
  and wayland_scanner.found()
  and x11_dep.found()
  and glslang.found()
  and dependency('SPIRV-Headers', method: 'pkg-config', required: false).found()
)
vnc_dep = dependency('libvncserver', required: false)

uapi_dep = declare_dependency(include_directories: ['uapi', 'uapi/hw'])
interface_dep = declare_dependency(
  include_directories: 'firmware/interface',
  dependencies: uapi_dep,
)

subdir('firmware')
subdir('libgpu')
subdir('tools')
subdir('Documentation/examples')
subdir('Documentation/lessons')
subdir('tests')
