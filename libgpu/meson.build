# SPDX-License-Identifier: MIT
gpu_headers_dep = declare_dependency(
  include_directories: 'include',
  dependencies: uapi_dep,
)

# The half that needs no device, for the compiler's and the emulator's use too.
gpu_object_lib = static_library(
  'gpu_object',
  'encode.c',
  'error.c',
  'graphics.c',
  'kernel.c',
  'object.c',
  'object_elf.c',
  'state.c',
  dependencies: [gpu_headers_dep, elf_dep],
  implicit_include_directories: false,
  pic: true,
)
gpu_object_dep = declare_dependency(
  link_with: gpu_object_lib,
  dependencies: [gpu_headers_dep, elf_dep],
)

gpu_libs = both_libraries(
  'gpu',
  'address.c',
  'buffer.c',
  'check.c',
  'device.c',
  'fault.c',
  'job.c',
  'module.c',
  'profile.c',
  'queue.c',
  'scheduling.c',
  'scratch.c',
  'trace.c',
  objects: gpu_object_lib.extract_all_objects(recursive: false),
  dependencies: [gpu_headers_dep, drm_dep, elf_dep],
  implicit_include_directories: false,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libgpu.map',
  link_depends: 'libgpu.map',
  version: meson.project_version(),
  soversion: 0,
  install: true,
)

# Static, so that our programs run wherever the tree is put.
gpu_dep = declare_dependency(
  link_with: gpu_libs.get_static_lib(),
  dependencies: [gpu_headers_dep, drm_dep, elf_dep],
)

install_headers(
  'include/gpu.h',
  'include/gpu_graphics.h',
  'include/gpu_object.h',
  'include/gpu_profile.h',
  '../uapi/hw/tycho_batch_layout.h',
  '../uapi/tycho_bpf.h',
  '../uapi/hw/tycho_counters.h',
  '../uapi/tycho_drm.h',
  '../uapi/hw/tycho_format.h',
  '../uapi/hw/tycho_graphics.h',
  '../uapi/hw/tycho_graphics_check.h',
  '../uapi/hw/tycho_image.h',
  '../uapi/hw/tycho_isa.h',
  '../uapi/hw/tycho_isa_table.h',
  '../uapi/tycho_object.h',
  '../uapi/hw/tycho_occupancy.h',
  '../uapi/hw/tycho_packets.h',
  '../uapi/tycho_reports.h',
  '../uapi/hw/tycho_save_area.h',
  '../uapi/hw/tycho_shader_io.h',
  '../uapi/hw/tycho_view.h',
)

import('pkgconfig').generate(
  gpu_libs.get_shared_lib(),
  name: 'libgpu',
  filebase: 'libgpu',
  description: 'Buffers, kernels and queues on a Tycho GPU',
)
