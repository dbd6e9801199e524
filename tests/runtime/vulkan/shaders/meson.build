# SPDX-License-Identifier: MIT
# Each "#ifdef NAME_STAGE" in a file is a shader, which becomes NAME_STAGE.spv.
vulkan_shader_directory = meson.current_build_dir()

# For each: its file, its macro, its name and further options.
shaders = [['typed.glsl', 'bits_frag', 'bits_frag', []], ['typed.glsl', 'filter_comp', 'filter_float_comp', []]]
foreach file : ['compute.glsl', 'fragment.glsl', 'geometry.glsl', 'texture.glsl', 'vertex.glsl']
  foreach line : import('fs').read(file).split('\n')
    if line.startswith('#ifdef ')
      shaders += [[file, line.split()[1], line.split()[1], []]]
    endif
  endforeach
endforeach
foreach type, qualifiers : {
  'float': ['rgba32f', 'rgba16f', 'r32f', 'rg32f', 'rgba8', 'rgba8_snorm'],
  'int': ['rgba32i', 'rgba16i', 'rgba8i', 'r32i', 'rg32i'],
  'uint': ['rgba32ui', 'rgba16ui', 'rgba8ui', 'r32ui', 'rg32ui'],
}
  foreach macro : ['attribute_vert', 'fetch_comp', 'texel_comp', 'value_frag']
    shaders += [['typed.glsl', macro, macro.replace('_', f'_@type@_'), [f'-Dof_@type@']]]
  endforeach
  foreach format : qualifiers
    shaders += [['typed.glsl', 'exchange_comp', f'exchange_@format@_comp', [f'-Dof_@type@', f'-DFORMAT=@format@']]]
  endforeach
endforeach

foreach shader : shaders
  custom_target(
    input: shader[0],
    output: shader[2] + '.spv',
    command: [glslang, '--quiet', '-V', '-S', shader[1].split('_')[-1], '-D' + shader[1], shader[3], '-o', '@OUTPUT@', '@INPUT@'],
    build_by_default: true,
  )
endforeach
