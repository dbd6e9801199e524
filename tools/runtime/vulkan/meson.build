# SPDX-License-Identifier: MIT
vulkan_tables = custom_target(
  input: ['tables.py', 'extensions.txt'],
  output: 'tables.c',
  command: [
    find_program('python3'),
    '@INPUT0@',
    vulkan_dep.get_variable('prefix') / 'share/vulkan/registry/vk.xml',
    '@INPUT1@',
    '@OUTPUT@',
  ],
)

meta_shaders = []
foreach file : ['blit_2d.frag', 'blit_3d.frag', 'copy_queries.comp', 'cover.vert', 'resolve.frag']
  meta_shaders += custom_target(
    input: 'shaders' / file,
    output: file + '.h',
    command: [glslang, '--quiet', '-V', '-x', '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

version_number = 'VK_MAKE_API_VERSION(0,@0@)'.format(meson.project_version().replace('.', ','))

subdir('present')

shared_library(
  'tycho-vulkan',
  'commands/barrier.c',
  'commands/bind.c',
  'commands/blit.c',
  'commands/buffer.c',
  'commands/copy.c',
  'commands/draw.c',
  'commands/implicit_sync.c',
  'commands/job.c',
  'commands/query.c',
  'commands/render_pass.c',
  'descriptor_layout.c',
  'descriptor_pool.c',
  'descriptor_update.c',
  'device.c',
  'device_features.c',
  'format.c',
  'image.c',
  'instance.c',
  'memory.c',
  'meta.c',
  'pass.c',
  'pipeline.c',
  'pipeline_state.c',
  'present/display.c',
  'present/kms.c',
  'present/surface.c',
  'present/swapchain.c',
  'program.c',
  'properties.c',
  'queue.c',
  'sampler.c',
  'sync.c',
  meta_shaders,
  vulkan_tables,
  c_args: [
    '-DTYCHO_VERSION="@0@"'.format(meson.project_version()),
    '-DTYCHO_VERSION_NUMBER=' + version_number,
  ],
  dependencies: [
    compiler_dep,
    drm_dep,
    gpu_dep,
    m_dep,
    threads_dep,
    vulkan_dep.partial_dependency(compile_args: true),
    windows_dep,
  ],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'vulkan.map',
  link_depends: 'vulkan.map',
  soversion: 0,
  install: true,
)

# The loader looks here under /usr and /usr/local, so installing registers the driver.
install_data('manifest.json', rename: 'tycho.json', install_dir: get_option('datadir') / 'vulkan/icd.d')
