# SPDX-License-Identifier: MIT
victim_dep = declare_dependency(
  link_with: static_library('victim', 'any_kernel.c', 'victim.c', dependencies: fixture_dep),
  dependencies: fixture_dep,
)

ptx_seeds = files('../libgpu/kernels.ptx', 'seeds/calls.ptx', 'seeds/compute.ptx')

fat_binary_seed = custom_target(
  input: 'seeds/calls.ptx',
  output: 'seed.fatbin',
  command: [files('../runtime/cuda/wrap_ptx.sh'), '@INPUT@'],
  capture: true,
)

# Each has its dependencies, its longest input and its seeds.
fuzz_targets = {
  'checker': [victim_dep, 512, []],
  'chip': [fixture_dep, 4096, chip_files],
  'fat_binary': [fat_binary_dep, 16384, fat_binary_seed.full_path()],
  'instructions': [victim_dep, 512, []],
  'object': [[gpu_object_dep, lib_dep], 16384, ptx_seeds],
  'packets': [victim_dep, 64, []],
  'page_tables': [victim_dep, 256, []],
  'ptx': [[compiler_dep, gpu_object_dep, lib_dep], 16384, ptx_seeds + files('../compiler/kernels/language.ptx')],
  'vfio_user': [emulator_dep, 512, []],
  'views': [victim_dep, 64, []],
}

if has_vulkan
  spirv_seeds = []
  foreach module : spirv_modules
    spirv_seeds += module.full_path()
  endforeach
  spirv_fuzz_dep = declare_dependency(
    sources: spirv_modules,
    dependencies: [compiler_dep, gpu_object_dep, lib_dep],
  )
  fuzz_targets += {'spirv': [spirv_fuzz_dep, 16384, spirv_seeds]}
  test(
    'compiler-spirv-mutations',
    executable('mutate_spirv', 'spirv.c', 'mutate_words.c', dependencies: spirv_fuzz_dep),
    args: ['1500', spirv_seeds],
    protocol: 'tap',
    timeout: 120,
  )
endif

# tests/deep/run.sh makes the build that has libFuzzer.
has_fuzzer = get_option('b_sanitize').contains('address') and cc.get_id() == 'clang'
fuzzers = []
foreach name, target : fuzz_targets
  program = executable(
    'fuzz_' + name,
    name + '.c',
    has_fuzzer ? [] : 'replay.c',
    link_args: has_fuzzer ? '-fsanitize=fuzzer' : [],
    dependencies: target[0],
  )
  if has_fuzzer
    test_name = 'fuzz-' + name.replace('_', '-')
    fuzzers += program
    alias_target(test_name, program, fat_binary_seed)
    test(
      test_name,
      files('fuzz.sh'),
      args: [program.full_path(), target[1].to_string(), target[2]],
      protocol: 'tap',
      suite: 'deep-fuzz',
      timeout: 0,
    )
  endif
endforeach
if has_fuzzer
  alias_target('fuzzers', fuzzers, fat_binary_seed)
endif
