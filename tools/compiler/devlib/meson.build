# SPDX-License-Identifier: MIT
# Copied, so that the build's own tycho finds them before it is installed.
headers = [
  'cooperative_groups.h',
  'cuda.h',
  'cuda_bf16.h',
  'cuda_device_runtime_api.h',
  'cuda_fp16.h',
  'cuda_runtime.h',
  'cuda_runtime_api.h',
  'device_launch_parameters.h',
  'driver_types.h',
  'host_defines.h',
  'math_constants.h',
  'nvrtc.h',
  'texture_types.h',
  'tycho_atomics.h',
  'tycho_cuda.h',
  'tycho_cuda_attributes.h',
  'tycho_cuda_errors.h',
  'tycho_intrinsics.h',
  'tycho_math.h',
  'tycho_opencl.h',
  'tycho_rtc.h',
  'tycho_runtime_templates.h',
  'tycho_shader.h',
  'tycho_simd.h',
  'tycho_textures.h',
  'vector_functions.h',
  'vector_types.h',
  '../../../uapi/hw/tycho_shader_io.h',
]
cuda_headers_dep = declare_dependency(
  include_directories: include_directories('.', is_system: true),
)
device_files = []
foreach header : headers
  device_files += import('fs').copyfile(
    header,
    install: true,
    install_dir: data_dir / 'devlib',
  )
endforeach

# Other names for our headers.
foreach header, names : {
  'cuda.h': ['cudaProfiler'],
  'cuda_runtime.h': [
    'builtin_types',
    'channel_descriptor',
    'common_functions',
    'cuda_occupancy',
    'cuda_profiler_api',
    'cuda_surface_types',
    'cuda_texture_types',
    'device_atomic_functions',
    'device_functions',
    'device_types',
    'driver_functions',
    'math_functions',
    'sm_20_atomic_functions',
    'sm_20_intrinsics',
    'sm_30_intrinsics',
    'surface_functions',
    'surface_types',
    'texture_fetch_functions',
  ],
}
  foreach name : names
    configure_file(
      input: 'alias.h.in',
      output: name + '.h',
      configuration: {'HEADER': header},
      install_dir: data_dir / 'devlib',
    )
  endforeach
endforeach
subdir('cooperative_groups')
install_data('fallback/omp.h', install_dir: data_dir / 'devlib' / 'fallback')

foreach what, names : {
  'cuBLAS': ['cublas', 'cublas_v2'],
  'cuFFT': ['cufft'],
  'cuRAND': ['curand', 'curand_kernel'],
  'cuSOLVER': ['cusolverDn'],
  'cuSPARSE': ['cusparse', 'cusparse_v2'],
  'graphics interop': ['cudaGL', 'cuda_gl_interop'],
  'NPP': ['npp'],
  'tensor cores': ['mma'],
}
  foreach name : names
    configure_file(
      input: 'refusal.h.in',
      output: name + '.h',
      configuration: {'WHAT': what},
      install_dir: data_dir / 'devlib',
    )
  endforeach
endforeach

device_files += custom_target(
  input: 'builtins.c',
  output: 'builtins.bc',
  depend_files: [
    'maths/bessel.h',
    'maths/exact.h',
    'maths/pairs.h',
    'maths/series.h',
    'maths/special.h',
  ],
  command: [
    clang,
    '--target=nvptx64--nvidiacl',
    ['-march=sm_75', '-Xclang', '-target-feature', '-Xclang', '+ptx78'],
    '--cuda-path=/nonexistent',
    ['-O2', '-ffreestanding', '-ffp-contract=off', '-fno-math-errno'],
    ['-Wall', '-Werror'],
    ['-emit-llvm', '-c', '@INPUT@', '-o', '@OUTPUT@'],
  ],
  install: true,
  install_dir: data_dir / 'devlib',
)
subdir('opencl')
