# SPDX-License-Identifier: MIT
instructions = executable(
  'instructions',
  'arithmetic.c',
  'control.c',
  'image.c',
  'instructions.c',
  'memory.c',
  'reference_float.c',
  'reference_integer.c',
  'sampling/bad_views.c',
  'sampling/random_views.c',
  'sampling/reference.c',
  'sampling/requests.c',
  'texture.c',
  'warp.c',
  dependencies: [fixture_dep, m_dep, dependency('mpfr')],
)
foreach path : ['portable', 'avx2', 'avx512', 'eager-avx2', 'eager-avx512']
  test('emulator-instructions-' + path, instructions, args: path, protocol: 'tap', timeout: 300)
endforeach

regions = executable('regions', 'regions.c', dependencies: fixture_dep)
foreach path : ['avx2', 'avx512']
  test('emulator-regions-' + path, regions, args: 'eager-' + path, protocol: 'tap', timeout: 300)
endforeach

riscv_image = custom_target(
  input: ['riscv/image.ld', firmware_compiler.process('riscv/image.c')],
  output: 'riscv.bin',
  command: [clang, firmware_link_args, '-o', '@OUTPUT@', '-T', '@INPUT@'],
  build_by_default: true,
)
tangle = custom_target(
  input: 'tangle.cu',
  output: 'tangle.gpu',
  kwargs: compile_kernel + {'build_by_default': true},
)

foreach name, args : {
  'affine': [],
  'display': [],
  'ecc': [],
  'mmu': [],
  'paths': [],
  'preemption': tangle.full_path(),
  'quanta': [],
  'riscv': riscv_image.full_path(),
  'untrusted': [],
}
  test(
    'emulator-' + name,
    executable(name, name + '.c', dependencies: [fixture_dep, m_dep]),
    args: args,
    protocol: 'tap',
    timeout: 300,
  )
endforeach
