# SPDX-License-Identifier: MIT
opencl_fixture = static_library('fixture', 'fixture.c', dependencies: [cmocka_dep, opencl_loader_dep])
opencl_kernels = files('kernels.cl')
opencl_tests = {}
foreach name : ['buffers', 'errors', 'events', 'images', 'programs', 'scheduling']
  opencl_tests += {
    name: executable(
      name + '_test',
      name + '_test.c',
      dependencies: [cmocka_dep, opencl_loader_dep, threads_dep],
      link_with: opencl_fixture,
    ),
  }
  test(
    'opencl-' + name,
    opencl_tests[name],
    args: opencl_kernels,
    protocol: 'tap',
    suite: name == 'scheduling' ? ['guest', 'shared'] : 'guest',
    timeout: 120,
  )
endforeach

opencl_client = executable('client', 'client.c', dependencies: opencl_loader_dep).full_path()
test(
  'opencl-tools',
  files('tools.sh'),
  args: [opencl_client, opencl_tests['images'].full_path(), opencl_kernels],
  protocol: 'tap',
  suite: ['guest', 'shared'],
  timeout: 180,
)
test(
  'opencl-chips',
  files('chips.sh'),
  args: [opencl_client, opencl_tests['buffers'].full_path(), opencl_tests['programs'].full_path(), opencl_kernels],
  protocol: 'tap',
  timeout: 300,
)

test('pyopencl', files('pyopencl.sh'), protocol: 'tap', suite: 'deep-opencl', timeout: 1800)
# These limit each program's time themselves.
test('clblast', files('clblast.sh'), protocol: 'tap', suite: 'deep-opencl', timeout: 0)
test('clpeak', files('clpeak.sh'), protocol: 'tap', suite: 'deep-opencl', timeout: 0)
