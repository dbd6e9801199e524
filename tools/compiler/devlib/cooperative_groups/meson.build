# SPDX-License-Identifier: MIT
foreach header : ['memcpy_async.h', 'reduce.h', 'tycho_grid.h']
  device_files += import('fs').copyfile(
    header,
    install: true,
    install_dir: data_dir / 'devlib' / 'cooperative_groups',
  )
endforeach
configure_file(
  input: '../alias.h.in',
  output: 'scan.h',
  configuration: {'HEADER': 'reduce.h'},
  install_dir: data_dir / 'devlib' / 'cooperative_groups',
)
