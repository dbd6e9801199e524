# SPDX-License-Identifier: MIT
# Everything here is included by its path from this folder.
tools_dep = declare_dependency(include_directories: '.', dependencies: uapi_dep)

# Each may use only those before it.
subdir('lib')
subdir('compiler')
subdir('emulator')
subdir('runtime/common')
subdir('runtime/cuda')
subdir('runtime/nvrtc')
subdir('runtime/opencl')
if has_vulkan
  subdir('runtime/vulkan')
endif
subdir('vm')
subdir('tycho')
