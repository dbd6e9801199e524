# SPDX-License-Identifier: MIT
protocols = wayland_protocols_dep.get_variable('pkgdatadir')
dma_buf_protocol = []
foreach kind, file : {'client-header': 'linux-dmabuf.h', 'private-code': 'linux-dmabuf.c'}
  dma_buf_protocol += custom_target(
    input: protocols / 'unstable/linux-dmabuf/linux-dmabuf-unstable-v1.xml',
    output: file,
    command: [wayland_scanner, kind, '@INPUT@', '@OUTPUT@'],
  )
endforeach

windows_dep = declare_dependency(
  sources: [dma_buf_protocol, files('compositor.c', 'wayland.c', 'x11.c')],
  dependencies: [wayland_dep, x11_dep],
)
