# SPDX-License-Identifier: MIT
subdir('compiler')

opencl_args = ['-DCL_TARGET_OPENCL_VERSION=300']
foreach version : ['1_0', '1_1', '1_2', '2_0', '2_1', '2_2']
  opencl_args += '-DCL_USE_DEPRECATED_OPENCL_@0@_APIS'.format(version)
endforeach
# For programs, which reach the platform through the loader.
opencl_loader_dep = declare_dependency(compile_args: opencl_args, dependencies: dependency('OpenCL'))

shared_library(
  'tycho-opencl',
  'absent.c',
  'buffer_commands.c',
  'build.c',
  'callback.c',
  'command_queue.c',
  'context.c',
  'device.c',
  'device_info.c',
  'dispatch.c',
  'event.c',
  'image.c',
  'image_commands.c',
  'kernel.c',
  'launch.c',
  'map.c',
  'memory.c',
  'object.c',
  'platform.c',
  'program.c',
  'query.c',
  'region.c',
  'request.c',
  'sampler.c',
  'schedule.c',
  'texel.c',
  'thread.c',
  'transfer.c',
  'work.c',
  c_args: [opencl_args, '-DTYCHO_VERSION="@0@"'.format(meson.project_version())],
  dependencies: [lib_dep, m_dep, opencl_compiler_dep, runtime_dep],
  link_args: [
    # The loader has functions of the same names.
    '-Wl,-Bsymbolic-functions',
    '-Wl,--build-id',
    '-Wl,--version-script=' + meson.current_source_dir() / 'opencl.map',
    # Its threads may outlive a dlclose().
    '-Wl,-z,nodelete',
  ],
  link_depends: 'opencl.map',
  soversion: 0,
  install: true,
)
