# SPDX-License-Identifier: MIT
spirv_grammar = dependency('SPIRV-Headers').get_variable('includedir') / 'spirv/unified1'

spirv_sources = files(
  'composite.c',
  'constant.c',
  'decoration.c',
  'flow.c',
  'link.c',
  'lower/arithmetic.c',
  'lower/atomic.c',
  'lower/attribute.c',
  'lower/build.c',
  'lower/control.c',
  'lower/descriptor.c',
  'lower/glsl.c',
  'lower/image.c',
  'lower/inputs.c',
  'lower/instruction.c',
  'lower/maths.c',
  'lower/matrix.c',
  'lower/memory.c',
  'lower/outputs.c',
  'lower/packing.c',
  'lower/pointer.c',
  'lower/sample.c',
  'lower/variable.c',
  'module.c',
  'parse.c',
  'read.c',
  'slots.c',
  'type.c',
)
spirv_sources += custom_target(
  input: [
    spirv_grammar / 'spirv.core.grammar.json',
    spirv_grammar / 'extinst.glsl.std.450.grammar.json',
  ],
  output: 'grammar.c',
  command: [files('grammar.py'), '@INPUT@'],
  capture: true,
)
