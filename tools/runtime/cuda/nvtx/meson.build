# SPDX-License-Identifier: MIT
cuda_sources += files('nvtx.c', 'text.c')
install_data(
  '../../../compiler/devlib/nvtx3/nvToolsExt.h',
  install_dir: data_dir / 'devlib' / 'nvtx3',
)
configure_file(
  input: '../../../compiler/devlib/alias.h.in',
  output: 'nvToolsExt.h',
  configuration: {'HEADER': 'nvtx3/nvToolsExt.h'},
  install_dir: data_dir / 'devlib',
)
