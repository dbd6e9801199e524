# SPDX-License-Identifier: MIT
workbench_dep = declare_dependency(
  link_with: static_library(
    'workbench',
    'forms.c',
    'workbench.c',
    c_args: '-frounding-math',
    dependencies: [cmocka_dep, compiler_dep, m_dep, rig_dep],
  ),
  include_directories: '.',
  compile_args: '-DKERNELS="@0@"'.format(meson.current_source_dir() / 'kernels'),
  dependencies: [cmocka_dep, compiler_dep, m_dep, rig_dep],
)

foreach name : ['errors', 'floats', 'halves', 'integers', 'language', 'programs', 'subroutines', 'trade_offs']
  test(
    'compiler-' + name.replace('_', '-'),
    executable(
      name,
      name + '.c',
      c_args: '-frounding-math',
      dependencies: workbench_dep,
    ),
    protocol: 'tap',
    timeout: 120,
  )
endforeach

shaders = executable('shaders', 'shaders.c', dependencies: workbench_dep)
foreach name, arguments : {
  'cuda': [files('kernels/shaders.cu'), '0'],
  'opencl': [files('kernels/shaders.cl'), '0'],
  'spilled': [files('kernels/shaders.cu'), '8'],
}
  test('compiler-shaders-' + name, shaders, args: arguments, protocol: 'tap')
endforeach

generate = executable('generate', 'generate.c')
random = executable('random', 'random.c', dependencies: workbench_dep)
test(
  'compiler-random',
  random,
  args: [generate.full_path(), '1', '4'],
  protocol: 'tap',
  timeout: 240,
)
# Batches of 20 kernels.
foreach first : ['100', '120', '140', '160', '180']
  test(
    'compiler-random-' + first,
    random,
    args: [generate.full_path(), first, '20'],
    protocol: 'tap',
    suite: 'deep',
    timeout: 900,
  )
endforeach

divergence = executable(
  'divergent_kernels',
  'divergence/divergence.c',
  'divergence/generate.c',
  'divergence/reference.c',
  dependencies: workbench_dep,
)
# Batches of 20 kernels here too.
test('compiler-divergence', divergence, args: ['1', '5'], protocol: 'tap', timeout: 240)
foreach first : ['100', '150']
  test(
    'compiler-divergence-' + first,
    divergence,
    args: [first, '50'],
    protocol: 'tap',
    suite: 'deep',
    timeout: 1800,
  )
endforeach

test('compiler-commands', find_program('commands.sh'), protocol: 'tap', timeout: 120)

foreach name : ['opencl', 'opencl_builtins', 'opencl_images']
  test(
    'compiler-' + name.replace('_', '-'),
    executable(name, name + '.c', 'opencl_platform.c', dependencies: [opencl_compiler_dep, workbench_dep]),
    protocol: 'tap',
    timeout: 120,
  )
endforeach
test(
  'compiler-opencl-overloads',
  executable('opencl_overloads', 'opencl_overloads.c', 'opencl_platform.c', dependencies: [opencl_compiler_dep, workbench_dep]),
  protocol: 'tap',
  suite: 'deep',
  timeout: 1200,
)

if has_vulkan
  subdir('spirv')
else
  test('compiler-spirv', find_program('echo'), args: '1..0 # SKIP built without Vulkan', protocol: 'tap')
endif
