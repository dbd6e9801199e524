# SPDX-License-Identifier: MIT
cuda_sources += files('nvtx.c', 'text.c')
install_data('nvToolsExt.h', install_dir: data_dir / 'devlib')
install_data('nvtx3/nvToolsExt.h', install_dir: data_dir / 'devlib' / 'nvtx3')
