# SPDX-License-Identifier: MIT
version_args = '-DTYCHO_VERSION="@0@"'.format(meson.project_version())

# Debian 12's own libbpf is too old, so a newer one is linked statically.
bpf_dep = dependency('libbpf', version: '>= 1.4', required: false)
if not bpf_dep.found()
  libbpf = run_command(
    'sh',
    ['-c', 'cd "$0" && tools/scripts/setup/libbpf.sh "${TYCHO_CACHE:-build/cache}"'],
    meson.project_source_root(),
    check: true,
  ).stdout().strip()
  bpf_dep = declare_dependency(
    compile_args: '-isystem' + libbpf / 'include',
    link_args: libbpf / 'lib/x86_64-linux-gnu/libbpf.a',
    dependencies: [elf_dep, dependency('zlib')],
  )
endif
install_data('policy/tycho_policy.bpf.h', install_dir: data_dir / 'bpf')

# A library, so that tests can link a subcommand's parts.
commands_dep = declare_dependency(
  link_with: static_library(
    'commands',
    'cc/command.c',
    'cc/device_code.c',
    'cc/host_code.c',
    'cc/nvcc_syntax.c',
    'cc/object.c',
    'cc/options.c',
    'cc/options_file.c',
    'cc/output.c',
    'cc/relocatable.c',
    'check/clients.c',
    'check/command.c',
    'check/emulator.c',
    'check/modules.c',
    'check/places.c',
    'check/report.c',
    'chrt.c',
    'coredump/command.c',
    'coredump/decode.c',
    'dis.c',
    'emulator/command.c',
    'emulator/recipe.c',
    'frames/command.c',
    'frames/figure.c',
    'frames/flips.c',
    'frames/report.c',
    'info.c',
    'inject.c',
    'latency/arguments.c',
    'latency/command.c',
    'latency/command_load.c',
    'latency/compare.c',
    'latency/compute_load.c',
    'latency/graphics_load.c',
    'latency/latency.c',
    'latency/load.c',
    'latency/load_gpu.c',
    'latency/measure.c',
    'latency/picture.c',
    'latency/probe.c',
    'latency/report.c',
    'latency/result_file.c',
    'latency/samples.c',
    'latency/table.c',
    'occupancy/command.c',
    'occupancy/picture.c',
    'policy/attach.c',
    'policy/command.c',
    'probe/bench.c',
    'probe/card.c',
    'probe/card_checks.c',
    'probe/command.c',
    'probe/control_checks.c',
    'probe/display_checks.c',
    'probe/draw_checks.c',
    'probe/kernel_checks.c',
    'probe/memory_checks.c',
    'probe/space.c',
    'prof/bottleneck.c',
    'prof/command.c',
    'prof/figures.c',
    'prof/json.c',
    'prof/records.c',
    'prof/text.c',
    'run/argument.c',
    'run/files.c',
    'run/run.c',
    'screenshot.c',
    'tasks/analysis.c',
    'tasks/command.c',
    'tasks/figure.c',
    'tasks/gantt.c',
    'tasks/job.c',
    'tasks/random.c',
    'tasks/report.c',
    'tasks/runs.c',
    'tasks/set.c',
    'tasks/trial.c',
    'tasks/worker.c',
    'top/clients.c',
    'top/command.c',
    'top/screen.c',
    'trace.c',
    'vm.c',
    c_args: version_args,
    dependencies: [
      bpf_dep,
      dependency('inih'),
      dependency('libpng'),
      dependency('pciaccess'),
      device_library_dep,
      drm_dep,
      emulator_dep,
      gpu_dep,
      m_dep,
      threads_dep,
      vm_dep,
    ],
  ),
  dependencies: lib_dep,
)
tycho = executable(
  'tycho',
  'main.c',
  c_args: version_args,
  dependencies: commands_dep,
  install: true,
)

# Kernels that the build compiles, with the tycho that it has just made:
#   custom_target(input: 'x.cu', output: 'x.gpu', kwargs: compile_kernel)
# For more options, add + {'command': kernel_command + ['-O0']} to the kwargs.
kernel_command = [
  tycho,
  ['cc', '--object', '@INPUT@', '-o', '@OUTPUT@', '--depfile', '@DEPFILE@'],
  ['--chip', chip_files[0]],
]
compile_kernel = {
  'command': kernel_command,
  'depfile': '@PLAINNAME@.d',
  'depends': device_files,
  'env': {'TYCHO_DATA_DIR': meson.project_build_root() / 'tools/compiler'},
}

subdir('latency/kernels')
custom_target(
  input: 'tasks/synthetic.cu',
  output: 'synthetic.gpu',
  install: true,
  install_dir: data_dir / 'tasks',
  kwargs: compile_kernel + {'command': kernel_command + ['--max-regs', '32']},
)
