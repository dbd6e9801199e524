# SPDX-License-Identifier: MIT
lib_dep = declare_dependency(
  link_with: static_library(
    'lib',
    'builder.c',
    'chip/chip.c',
    'clock.c',
    'datadir.c',
    'device_json.c',
    'file.c',
    'ini_line.c',
    'isa/isa.c',
    'isa/print.c',
    'json_writer.c',
    'monitor/port.c',
    'monitor/trace_client.c',
    'occupancy.c',
    'options.c',
    'outfile.c',
    'page_table.c',
    'plot/bars.c',
    'plot/canvas.c',
    'plot/curves.c',
    'plot/plot.c',
    'plot/scale.c',
    'process.c',
    'results.c',
    'scheduling.c',
    'trace/ftrace.c',
    'trace/guest.c',
    'trace/log.c',
    'trace/origin.c',
    'trace/writer.c',
    'words.c',
    dependencies: [dependency('inih'), gpu_dep, interface_dep, json_dep, m_dep, tools_dep],
    pic: true,
  ),
  dependencies: [gpu_headers_dep, json_dep, tools_dep],
)

# The default comes first.
chip_files = files(
  'chip/gk110.ini',
  'chip/g80.ini',
  'chip/gt200.ini',
  'chip/gf100.ini',
  'chip/gm107.ini',
)
install_data(chip_files, install_dir: data_dir / 'chips')

# For Documentation/hardware/isa.rst.
custom_target(
  output: 'opcodes.rst',
  command: executable('isa-manual', 'isa/manual.c', dependencies: lib_dep),
  capture: true,
  build_by_default: true,
)
