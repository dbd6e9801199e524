# SPDX-License-Identifier: MIT
spirv_opt = find_program('spirv-opt', required: false)

# The tests find these in this build directory, and the fuzzer starts from them.
spirv_modules = []
foreach name : [
  'attributes.vert',
  'built_ins.frag',
  'constants.comp',
  'cover.vert',
  'discard.frag',
  'floats.comp',
  'flow.comp',
  'integers.comp',
  'layouts.comp',
  'matrices.comp',
  'points.frag',
  'points.geom',
  'points.vert',
  'robust.comp',
  'sample.comp',
  'sample.frag',
  'storage.comp',
  'strips.geom',
  'varyings.frag',
  'varyings.vert',
  'workgroup.comp',
]
  module = custom_target(
    input: 'shaders' / name,
    output: name + '.spv',
    depfile: name + '.d',
    command: [glslang, '--quiet', '-V', '@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@'],
  )
  spirv_modules += module
  if spirv_opt.found()
    spirv_modules += custom_target(
      input: module,
      output: name + '.opt.spv',
      command: [spirv_opt, '-O', '--scalar-block-layout', '@INPUT@', '-o', '@OUTPUT@'],
    )
  endif
endforeach

spirv_bench_dep = declare_dependency(
  link_with: static_library(
    'spirv_bench',
    'bench.c',
    'words.c',
    c_args: '-DMODULES="@0@"'.format(meson.current_build_dir()),
    dependencies: workbench_dep,
  ),
  sources: spirv_modules,
  dependencies: workbench_dep,
)

foreach name : ['compute', 'draws', 'images']
  program = executable(name, name + '.c', dependencies: spirv_bench_dep)
  test('compiler-spirv-' + name, program, args: '.spv', protocol: 'tap')
  test(
    'compiler-spirv-' + name + '-optimized',
    spirv_opt.found() ? program : find_program('echo'),
    args: spirv_opt.found() ? '.opt.spv' : '1..0 # SKIP spirv-opt is not installed',
    protocol: 'tap',
  )
endforeach
foreach name : ['errors', 'opcodes']
  test(
    'compiler-spirv-' + name,
    executable(name, name + '.c', dependencies: spirv_bench_dep),
    protocol: 'tap',
    timeout: 120,
  )
endforeach
