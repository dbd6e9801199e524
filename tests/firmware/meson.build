# SPDX-License-Identifier: MIT
foreach name : ['masks', 'methods', 'overlap', 'packets', 'schedule', 'table']
  test(
    'firmware-' + name,
    executable(name, name + '.c', dependencies: fixture_dep),
    protocol: 'tap',
    timeout: 120,
  )
endforeach

copies = executable('copies', 'copies.c', dependencies: fixture_dep)
test('firmware-copies', copies, protocol: 'tap', timeout: 120)
test('firmware-copies-cycle', copies, args: 'cycle', protocol: 'tap', timeout: 120)

slow_firmware = custom_target(
  input: [firmware_parts, firmware_compiler.process('slow/loop.c')],
  output: 'slow.bin',
  command: [clang, firmware_link_args, '-Wl,--wrap=grid_start', '-o', '@OUTPUT@', '-T', '@INPUT@'],
  build_by_default: true,
)
test(
  'firmware-switches',
  executable('switches', 'switches.c', dependencies: fixture_dep),
  args: slow_firmware.full_path(),
  protocol: 'tap',
  timeout: 120,
)
