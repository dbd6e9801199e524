# SPDX-License-Identifier: MIT
# What only the kernels of the OpenCL platform link with.
foreach name, language : {
  'gamma.cl': ['-cl-std=CL1.2'],
  'image_overloads.cl': ['-cl-std=CL1.2', '-D__IMAGE_SUPPORT__', '-Xclang', '-cl-ext=+cl_khr_3d_image_writes'],
  'images.c': [],
  'print.c': [],
  'work_items.c': [],
}
  device_files += custom_target(
    input: name,
    output: '@BASENAME@.bc',
    depfile: '@BASENAME@.d',
    command: [
      clang,
      '--target=nvptx64--nvidiacl',
      ['-march=sm_75', '-Xclang', '-target-feature', '-Xclang', '+ptx78'],
      '--cuda-path=/nonexistent',
      language,
      ['-I', meson.project_source_root() / 'tools'],
      ['-I', meson.project_source_root() / 'uapi/hw'],
      ['-idirafter', '/usr/include', '-idirafter', '/usr/include/x86_64-linux-gnu'],
      ['-O2', '-ffreestanding', '-ffp-contract=off', '-fno-math-errno'],
      ['-Wall', '-Werror', '-MD', '-MF', '@DEPFILE@'],
      ['-emit-llvm', '-c', '@INPUT@', '-o', '@OUTPUT@'],
    ],
    install: true,
    install_dir: data_dir / 'devlib' / 'opencl',
  )
endforeach
