# SPDX-License-Identifier: MIT
device_library = []
foreach name : ['heap', 'manager', 'nest', 'print', 'status']
  device_library += custom_target(
    input: 'device' / name + '.c',
    output: name + '.ptx',
    depfile: name + '.ptx.d',
    command: [
      clang,
      ['--target=nvptx64-nvidia-cuda', '--cuda-path=/nonexistent'],
      ['-march=sm_75', '-Xclang', '-target-feature', '-Xclang', '+ptx78'],
      ['-std=gnu11', '-O2', '-ffreestanding', '-Wall', '-Werror'],
      # Only for a <linux/types.h> that needs no Linux.
      ['-I', meson.project_source_root() / 'firmware/include'],
      ['-I', meson.project_source_root() / 'uapi'],
      ['-I', meson.project_source_root() / 'uapi/hw'],
      ['-I', meson.project_source_root() / 'tools'],
      ['-I', meson.project_source_root() / 'tools/compiler/devlib'],
      ['-MD', '-MF', '@DEPFILE@', '-S', '@INPUT@', '-o', '@OUTPUT@'],
    ],
  )
endforeach

# An object does not depend on what .incbin reads, so this does it instead.
library_stamp = custom_target(
  input: device_library,
  output: 'library_stamp.h',
  command: ['sh', '-c', 'echo "/* $(cat "$@" | cksum) */"', 'sh', '@INPUT@'],
  capture: true,
)
device_library_dep = declare_dependency(
  link_with: static_library(
    'device_library',
    'library.c',
    library_stamp,
    c_args: '-DPTX_DIRECTORY="@0@"'.format(meson.current_build_dir()),
    dependencies: compiler_dep,
    pic: true,
  ),
  dependencies: compiler_dep,
)

fat_binary_dep = declare_dependency(
  link_with: static_library(
    'fat_binary',
    'fat_binary.c',
    dependencies: [cuda_headers_dep, tools_dep, dependency('liblz4'), dependency('libzstd')],
    pic: true,
  ),
  dependencies: [cuda_headers_dep, tools_dep],
)

# Laid out as an SDK is, for Makefiles that take CUDA_PATH.
cuda_dir = data_dir / 'cuda'
cuda_sources = files(
  'context.c',
  'cooperative.c',
  'copy.c',
  'device.c',
  'event.c',
  'heap.c',
  'launch.c',
  'managed.c',
  'memory.c',
  'memory_pool.c',
  'memory_pool_calls.c',
  'module.c',
  'output.c',
  'per_thread.c',
  'process.c',
  'region.c',
  'registry.c',
  'stream.c',
  'transfer.c',
)
subdir('driver')
subdir('graph')
subdir('ipc')
subdir('nested')
subdir('nvtx')
subdir('texture')
cuda_library = shared_library(
  'tycho-cuda',
  cuda_sources,
  dependencies: [cuda_headers_dep, device_library_dep, fat_binary_dep, runtime_dep],
  link_args: [
    # Its own calls must not reach the functions of release_13.c.
    '-Wl,-Bsymbolic-functions',
    '-Wl,--build-id',
    '-Wl,--version-script=' + meson.current_source_dir() / 'libcudart.map',
  ],
  link_depends: 'libcudart.map',
  soversion: 0,
  install: true,
  install_dir: cuda_dir / 'lib64',
)
# Under their full names, since tycho cc's -lcudart and -lcuda must not find them.
shared_library(
  'cudart.so',
  'release_13.c',
  name_suffix: '13',
  dependencies: cuda_headers_dep,
  link_with: cuda_library,
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'release_13.map',
  link_depends: 'release_13.map',
  install: true,
  install_dir: cuda_dir / 'lib64',
  install_rpath: '$ORIGIN',
)
shared_library(
  'cuda.so',
  'static_runtime.c',
  name_suffix: '1',
  dependencies: cuda_headers_dep,
  install: true,
  install_dir: cuda_dir / 'lib64',
)
foreach name : [
  'libcuda.so',
  'libcudadevrt.so',
  'libcudart.so',
  'libcudart_static.so',
  'libnvToolsExt.so',
]
  install_symlink(
    name,
    pointing_to: 'libtycho-cuda.so.0',
    install_dir: cuda_dir / 'lib64',
  )
endforeach
# Clang's code for OpenMP needs LLVM's library, which serves gcc's code too. Under
# this name, "g++ -fopenmp" finds it beside libcudart.
install_symlink(
  'libgomp.so',
  pointing_to: '/usr/lib/x86_64-linux-gnu/libomp.so.5',
  install_dir: cuda_dir / 'lib64',
)
# Where NVIDIA's Makefiles look for the driver API.
install_symlink(
  'libcuda.so',
  pointing_to: '../libtycho-cuda.so.0',
  install_dir: cuda_dir / 'lib64/stubs',
)
# CMake knows an SDK by this directory.
install_emptydir(cuda_dir / 'nvvm/libdevice')
install_symlink('include', pointing_to: '../devlib', install_dir: cuda_dir)
install_data('nvcc', install_dir: cuda_dir / 'bin', install_mode: 'rwxr-xr-x')
