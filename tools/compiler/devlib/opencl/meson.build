# SPDX-License-Identifier: MIT
# What only OpenCL C links with; most only on the platform.
# A file that defines some overloads of a function and calls others must include all.
own_declarations = ['-cl-std=CL1.2', '-cl-no-stdinc']
foreach name, language : {
  'corrections.cl': own_declarations,
  'gamma.cl': ['-cl-std=CL1.2'],
  'halves.cl': own_declarations,
  'image_overloads.cl': ['-cl-std=CL1.2', '-D__IMAGE_SUPPORT__', '-Xclang', '-cl-ext=+cl_khr_3d_image_writes'],
  'images.c': [],
  'print.c': [],
  'vectors.cl': own_declarations,
  'version_3.cl': ['-cl-std=CL3.0', '-Xclang', '-cl-ext=+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics'],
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
