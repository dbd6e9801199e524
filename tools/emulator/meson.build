# SPDX-License-Identifier: MIT
emulator_deps = [gpu_headers_dep, interface_dep, lib_dep, m_dep, threads_dep]
exact_args = ['-ffp-contract=off', '-fno-math-errno', '-fno-strict-aliasing']

# The instructions and the work on pixels are built once for each path that the host might take.
execute_paths = {'portable': []}
if host_machine.cpu_family() == 'x86_64'
  # Counting bits would otherwise be a call. Every processor since 2010 can.
  exact_args += '-mpopcnt'
  execute_paths += {
    'avx2': ['-DEXECUTE_AVX2', '-march=x86-64-v3', '-mno-vzeroupper'],
    'avx512': ['-DEXECUTE_AVX512', '-march=x86-64-v4', '-mno-vzeroupper']
    + cc.get_supported_arguments('-mno-stv'),
  }
  emulator_deps += cc.find_library('Zydis', has_headers: 'Zydis/Zydis.h')
endif
generator_sources = files(
  'execute/generate/lower.c',
  'execute/generate/regions.c',
  'execute/generate/values.c',
  'execute/generate/x86.c',
)
executors = []
foreach path, path_args : execute_paths
  executors += static_library(
    'execute_' + path,
    'execute/atomic.c',
    'execute/choose.c',
    'execute/compare.c',
    'execute/control.c',
    'execute/convert.c',
    'execute/derive.c',
    'execute/double.c',
    'execute/float.c',
    'execute/gang.c',
    'execute/gather.c',
    'execute/greedy.c',
    'execute/image.c',
    'execute/infer.c',
    'execute/integer.c',
    'execute/memory.c',
    'execute/move.c',
    'execute/probed.c',
    'execute/rows.c',
    'execute/scattered.c',
    'execute/special.c',
    'execute/texture.c',
    'execute/write_out.c',
    'graphics/output.c',
    'graphics/rasteriser.c',
    'graphics/setup.c',
    path == 'avx512' ? generator_sources : [],
    # Tracking variables through so much inlining would double the build's time.
    # Pairing scalars up in vectors stalls the host's stores.
    c_args: path_args + exact_args + ['-frounding-math', '-g1', '-fno-tree-slp-vectorize'],
    dependencies: emulator_deps,
  )
endforeach

emulator_dep = declare_dependency(
  link_with: static_library(
    'emulator',
    'check/accesses.c',
    'check/allocations.c',
    'check/findings.c',
    'check/process.c',
    'check/races.c',
    'check/run.c',
    'check/shadow.c',
    'check/sync.c',
    'check/unset.c',
    'core/emulator.c',
    'core/inject.c',
    'core/lockstep.c',
    'core/monitor.c',
    'core/monitor_check.c',
    'core/monitor_trace.c',
    'core/pace.c',
    'core/recording.c',
    'core/registers.c',
    'core/riscv.c',
    'core/timeline.c',
    'engine/commands.c',
    'engine/copy.c',
    'engine/distributor.c',
    'engine/engine.c',
    'engine/eviction.c',
    'engine/method.c',
    'engine/quantum.c',
    'engine/save.c',
    'engine/switch_time.c',
    'engine/victims.c',
    'engine/workers.c',
    'graphics/assembler.c',
    'graphics/clear.c',
    'graphics/draw.c',
    'graphics/draw_context.c',
    'graphics/primitive.c',
    'graphics/stage.c',
    'memory/ecc.c',
    'memory/mmu.c',
    'memory/physical.c',
    'pci/carrier.c',
    'pci/dma.c',
    'pci/function.c',
    'pci/ivshmem.c',
    'pci/vfio_message.c',
    'pci/vfio_user.c',
    'sm/context.c',
    'sm/context_registers.c',
    'sm/grid.c',
    'sm/port.c',
    'sm/program.c',
    'sm/residency.c',
    'sm/sm.c',
    'timing/counters/cost.c',
    'timing/counters/lane_access.c',
    'timing/counters/occupancy.c',
    'timing/counters/pattern.c',
    'timing/counters/report.c',
    'timing/counters/tally.c',
    'timing/cycle/epoch.c',
    'timing/cycle/issue.c',
    'timing/cycle/load_store.c',
    'timing/cycle/memory_system.c',
    c_args: exact_args,
    link_whole: executors,
    dependencies: emulator_deps,
  ),
  dependencies: [interface_dep, lib_dep],
)
