# SPDX-License-Identifier: MIT
vm_protocol = static_library('vm-protocol', 'channel.c', 'request.c', dependencies: tools_dep)

# Sanitizers cannot link statically or be preloaded, so their builds borrow these.
if get_option('b_sanitize') == 'none'
  shared_module(
    'clock',
    'clock/clock.c',
    name_prefix: '',
    dependencies: [tools_dep, interface_dep],
    install: true,
    install_dir: data_dir / 'vm',
  )

  # Process 1 of the guest; tools/scripts/setup/initramfs.sh packs it.
  executable(
    'tycho-agent',
    'agent/command.c',
    'agent/main.c',
    'agent/system.c',
    '../lib/file.c',
    '../lib/trace/ftrace.c',
    link_with: vm_protocol,
    dependencies: tools_dep,
    link_args: '-static',
    install: true,
    install_dir: data_dir / 'vm',
  )
endif

if vnc_dep.found()
  executable(
    'tycho-vnc',
    'vnc/main.c',
    dependencies: [interface_dep, tools_dep, vnc_dep],
    install: true,
    install_dir: 'libexec',
  )
endif

# For --kernel and --carrier vfio-user.
install_data(
  'prepare.sh',
  '../scripts/setup/initramfs.sh',
  '../scripts/setup/mirror.sh',
  '../scripts/setup/module.sh',
  '../scripts/setup/suite.sh',
  install_dir: data_dir / 'vm',
)
install_data('../../Kbuild', install_dir: data_dir / 'driver')
foreach directory : ['kernel', 'uapi', 'firmware/interface']
  install_subdir(
    '../..' / directory,
    install_dir: data_dir / 'driver' / directory,
    strip_directory: true,
    exclude_files: '.clang-tidy',
  )
endforeach

vm_dep = declare_dependency(
  link_with: static_library(
    'vm',
    'console.c',
    'gpu_options.c',
    'launcher.c',
    'machine.c',
    'prepare.c',
    'progress.c',
    'qemu.c',
    'screen.c',
    'snapshot.c',
    'terminal.c',
    'trace.c',
    link_with: vm_protocol,
    dependencies: emulator_dep,
  ),
)
