# SPDX-License-Identifier: MIT
# These start guests of their own, so they run on the host.
foreach name : ['ending', 'streams', 'files', 'libraries', 'options', 'processors']
  test('vm-' + name, files(name + '.sh'), protocol: 'tap', timeout: 300)
endforeach
test('vm-snapshot', files('snapshot.sh'), protocol: 'tap', suite: 'shared', timeout: 300)
test('vm-display', files('display.sh'), protocol: 'tap', suite: 'shared', timeout: 180)
test(
  'vm-vnc',
  executable(
    'vnc',
    'vnc.c',
    c_args: '-DHAS_VNC=@0@'.format(vnc_dep.found().to_int()),
    dependencies: [cmocka_dep, dependency('libpng'), lib_dep],
  ),
  protocol: 'tap',
  timeout: 180,
)
test('vm-clock', files('clock.sh'), protocol: 'tap', suite: 'shared', timeout: 400)
test(
  'vm-terminal',
  executable('terminal', 'terminal.c', dependencies: cmocka_dep),
  protocol: 'tap',
  timeout: 120,
)

test(
  'vm-trace',
  files('trace.sh'),
  args: [
    executable('sprites', 'sprites.c', dependencies: gpu_dep).full_path(),
    custom_target(
      input: 'sprites.cu',
      output: 'sprites.gpu',
      build_by_default: true,
      kwargs: compile_kernel,
    ).full_path(),
  ],
  protocol: 'tap',
  timeout: 300,
)

test('vm-patching', files('patching.sh'), protocol: 'tap', suite: 'deep', timeout: 1500)
test('vm-guest', files('guest.sh'), protocol: 'tap', suite: 'guest', timeout: 60)
