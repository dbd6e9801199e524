# SPDX-License-Identifier: MIT
scene_object = custom_target(input: 'shaders.cu', output: 'shaders.gpu', kwargs: compile_kernel)
scene_dep = declare_dependency(
  link_with: static_library(
    'scene',
    'on_rig.c',
    'picture.c',
    'scene.c',
    scene_object,
    c_args: '-DSCENE_OBJECT="@0@"'.format(scene_object.full_path()),
    dependencies: [dependency('libpng'), m_dep, rig_dep],
  ),
  include_directories: '.',
  dependencies: [m_dep, rig_dep],
)

osmesa_dep = dependency('osmesa', required: false)
if osmesa_dep.found()
  mesa_scene_dep = declare_dependency(
    link_with: static_library(
      'mesa_scene',
      'mesa_program.c',
      'mesa_state.c',
      'mesa_surfaces.c',
      'on_mesa.c',
      c_args: '-DSCENE_GLSL="@0@"'.format(meson.current_source_dir() / 'shaders.glsl'),
      dependencies: [osmesa_dep, scene_dep],
    ),
    dependencies: scene_dep,
  )
endif
