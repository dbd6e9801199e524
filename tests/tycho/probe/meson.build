# SPDX-License-Identifier: MIT
test('probe', files('probe.sh'), args: foreign_ivshmem.full_path(), protocol: 'tap', timeout: 180)

wrap_args = []
foreach name : [
  'copy_start',
  'copy_start_moves',
  'display_vblank',
  'draw_restore',
  'emulator_forget_memory',
  'eventfd_write',
  'format_pack',
  'function_is_bus_master',
  'function_write',
  'mmu_copy',
  'mmu_invalidate',
]
  wrap_args += '-Wl,--wrap=' + name
endforeach
test(
  'probe-defects',
  files('defects.sh'),
  args: executable(
    'defective',
    'defective.c',
    link_args: wrap_args,
    dependencies: [commands_dep, emulator_dep],
  ).full_path(),
  protocol: 'tap',
  suite: 'deep-pci',
  timeout: 600,
)
