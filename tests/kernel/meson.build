# SPDX-License-Identifier: MIT
kernel_test_deps = [cmocka_dep, drm_dep, interface_dep, json_dep, lib_dep, m_dep, threads_dep]
kernel_test_dep = declare_dependency(
  link_with: static_library(
    'kernel-test',
    'client.c',
    'jobs.c',
    'kms.c',
    'slices.c',
    'system.c',
    dependencies: kernel_test_deps,
  ),
  dependencies: kernel_test_deps,
)

# These look for races, and many wait for seconds beside a busy GPU: the free clock
# suits both. Those that rebind the driver come last, since the next test needs a
# new boot.
foreach name : [
  'arguments',
  'jobs',
  'faults',
  'memory',
  'userptr',
  'binds',
  'leftovers',
  'limits',
  'scheduling',
  'policies',
  'crowds',
  'modes',
  'inspection',
  'privacy',
  'recovery',
  'lifetime',
]
  test(
    'kernel-' + name,
    executable('test_' + name, 'test_' + name + '.c', dependencies: kernel_test_dep),
    protocol: 'tap',
    suite: ['guest', 'free'],
    timeout: 300,
  )
endforeach

test_display = executable('test_display', 'test_display.c', dependencies: kernel_test_dep)
test('kernel-display', test_display, protocol: 'tap', suite: 'guest', timeout: 180)
test(
  'kernel-display-free',
  test_display,
  args: '*vblank*',
  protocol: 'tap',
  suite: ['guest', 'free'],
  timeout: 180,
)

test_storm = executable('test_storm', 'test_storm.c', dependencies: kernel_test_dep)
test('kernel-storm', test_storm, args: '40', protocol: 'tap', suite: ['guest', 'free'], timeout: 180)
test(
  'kernel-long-storm',
  test_storm,
  args: '1000',
  protocol: 'tap',
  suite: ['guest', 'free', 'deep'],
  timeout: 1800,
)

test(
  'kernel-firmware',
  find_program('firmware.sh'),
  protocol: 'tap',
  suite: ['guest', 'free'],
  timeout: 120,
)

# These boot guests of their own.
test_reset = executable('test_reset', 'test_reset.c', dependencies: kernel_test_dep)
foreign_ivshmem = executable('foreign-ivshmem', 'foreign_ivshmem.c')
test(
  'kernel-reset',
  find_program('reset.sh'),
  args: test_reset.full_path(),
  protocol: 'tap',
  timeout: 180,
)
test_placement = executable('test_placement', 'test_placement.c', dependencies: kernel_test_dep)
test(
  'kernel-placement',
  find_program('placement.sh'),
  args: test_placement.full_path(),
  protocol: 'tap',
  timeout: 300,
)
test(
  'kernel-placement-function',
  find_program('placement.sh'),
  args: [test_placement.full_path(), 'function'],
  protocol: 'tap',
  suite: 'deep-pci',
  timeout: 300,
)
test_display_recovery = executable(
  'test_display_recovery',
  'test_display_recovery.c',
  dependencies: kernel_test_dep,
)
test(
  'kernel-display-recovery',
  find_program('placement.sh'),
  args: test_display_recovery.full_path(),
  protocol: 'tap',
  timeout: 180,
)
test(
  'kernel-display-function',
  find_program('placement.sh'),
  args: [test_display_recovery.full_path(), 'function'],
  protocol: 'tap',
  suite: 'deep-pci',
  timeout: 180,
)
test(
  'kernel-timeouts',
  find_program('timeouts.sh'),
  args: executable('test_timeouts', 'test_timeouts.c', dependencies: kernel_test_dep).full_path(),
  protocol: 'tap',
  suite: 'shared',
  timeout: 300,
)
test(
  'kernel-foreign',
  find_program('foreign.sh'),
  args: foreign_ivshmem.full_path(),
  protocol: 'tap',
  timeout: 180,
)
test(
  'kernel-dma',
  find_program('dma.sh'),
  protocol: 'tap',
  timeout: 180,
)
test(
  'kernel-power',
  find_program('power.sh'),
  args: executable('test_power', 'test_power.c', dependencies: kernel_test_dep).full_path(),
  protocol: 'tap',
  timeout: 180,
)
test(
  'kernel-pause',
  find_program('pause.sh'),
  args: executable('paused', 'paused.c', dependencies: kernel_test_dep).full_path(),
  protocol: 'tap',
  timeout: 180,
)
test(
  'kernel-monitor',
  find_program('monitor.sh'),
  args: executable('outlive', 'outlive.c', dependencies: kernel_test_dep).full_path(),
  protocol: 'tap',
  timeout: 180,
)
test(
  'kernel-example-policy',
  find_program('example_policy.sh'),
  args: meson.current_build_dir() / 'test_policies',
  protocol: 'tap',
  suite: 'deep',
  timeout: 900,
)

bench_driver = executable(
  'bench_driver',
  '../bench/driver.c',
  dependencies: kernel_test_dep,
  build_by_default: false,
)
benchmark(
  'driver',
  find_program('../bench/driver.sh'),
  args: bench_driver.full_path(),
  depends: bench_driver,
)
