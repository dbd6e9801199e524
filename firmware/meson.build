# SPDX-License-Identifier: MIT
firmware_args = [
  '--target=riscv32',
  '-march=rv32im',
  '-mabi=ilp32',
  '-std=gnu11',
  '-O2',
  '-ffreestanding',
  '-fno-strict-aliasing',
  '-fno-delete-null-pointer-checks',
  '-Wall',
  '-Wextra',
  '-Wno-missing-field-initializers',
  '-Werror',
  '-I' + meson.current_source_dir() / 'include',
  '-I' + meson.current_source_dir() / 'interface',
  '-I' + meson.project_source_root() / 'uapi',
  '-I' + meson.project_source_root() / 'uapi/hw',
]
firmware_link_args = firmware_args + ['-nostdlib', '-fuse-ld=lld', '-Wl,--oformat=binary']

firmware_compiler = generator(
  clang,
  output: '@BASENAME@.o',
  depfile: '@BASENAME@.d',
  arguments: firmware_args + ['-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@'],
)

firmware_parts = [
  files('scheduler.ld'),
  firmware_compiler.process(
    'copy.c',
    'grid.c',
    'hardware.c',
    'mailbox.c',
    'overlap.c',
    'packets.c',
    'recovery.c',
    'schedule.c',
    'slot.c',
    'start.c',
    'table.c',
    'timer.c',
    'usage.c',
    'wait.c',
  ),
]
firmware = custom_target(
  'firmware',
  input: firmware_parts,
  output: 'scheduler.bin',
  command: [clang, firmware_link_args, '-o', '@OUTPUT@', '-T', '@INPUT@'],
  install: true,
  install_dir: data_dir / 'firmware/tycho',
)
