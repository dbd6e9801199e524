# SPDX-License-Identifier: MIT
shared_library(
  'tycho-nvrtc',
  'compile.c',
  'options.c',
  'program.c',
  dependencies: [cuda_headers_dep, lib_dep],
  link_args: '-Wl,--version-script=' + meson.current_source_dir() / 'libnvrtc.map',
  link_depends: 'libnvrtc.map',
  soversion: 0,
  install: true,
  install_dir: cuda_dir / 'lib64',
)
install_symlink(
  'libnvrtc.so',
  pointing_to: 'libtycho-nvrtc.so.0',
  install_dir: cuda_dir / 'lib64',
)
