# SPDX-License-Identifier: MIT
subdir('scene')
scenes = static_library(
  'scenes',
  'output_scenes.c',
  'pixel_scenes.c',
  'primitive_scenes.c',
  'raster_scenes.c',
  dependencies: scene_dep,
)

if osmesa_dep.found()
  like_mesa = executable(
    'like_mesa',
    'like_mesa.c',
    link_with: scenes,
    dependencies: [fixture_dep, mesa_scene_dep],
  )
else
  like_mesa = find_program('no_mesa.sh')
endif
test('graphics-like-mesa', like_mesa, protocol: 'tap', timeout: 300)

studio_dep = declare_dependency(
  link_with: static_library('studio', 'studio.c', dependencies: [fixture_dep, scene_dep]),
  dependencies: [fixture_dep, scene_dep],
)
spilling = custom_target(
  input: 'scene/shaders.cu',
  output: 'spilling.gpu',
  kwargs: compile_kernel + {
    'command': kernel_command + ['--max-regs', '10'],
    'build_by_default': true,
  },
)

foreach name, args : {
  'bad_primitives': [],
  'bad_state': [],
  'draw_timing': [],
  'exact_rules': [],
  'fill_rule': [],
  'mode_switch': [tangle.full_path(), spilling.full_path()],
  'same_every_way': [],
  'stopping': [],
  'vertex_order': [],
}
  test(
    'graphics-' + name.replace('_', '-'),
    executable(name, name + '.c', link_with: scenes, dependencies: studio_dep),
    args: args,
    protocol: 'tap',
    timeout: 300,
  )
endforeach
