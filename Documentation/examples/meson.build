# SPDX-License-Identifier: MIT
examples = {
  'saxpy': {'kernel': 'saxpy.cu'},
  'reduction': {'kernel': 'reduction.cl'},
  'matmul': {'kernel': 'matmul.cu'},
  'mandelbrot': {'kernel': 'mandelbrot.cl', 'needs': [dependency('libpng'), m_dep]},
  'mesh': {'kernel': 'mesh.cu', 'needs': [dependency('libpng'), m_dep]},
  'deferred': {'kernel': 'deferred.cu', 'needs': [dependency('libpng'), m_dep]},
  'cull': {'kernel': 'cull.cu', 'needs': [dependency('libpng'), m_dep]},
  'octree': {'kernel': 'octree.cl', 'needs': [dependency('libpng'), m_dep]},
  'stream': {'kernel': 'stream.cu', 'needs': [dependency('libpng'), m_dep]},
}

foreach name, example : examples
  executable(
    name,
    name + '.c',
    # The CPU's references must round as they are written.
    c_args: '-ffp-contract=off',
    dependencies: [gpu_dep, example.get('needs', [])],
    install: true,
    install_dir: data_dir / 'examples',
  )
  custom_target(
    input: example['kernel'],
    output: name + '.gpu',
    install: true,
    install_dir: data_dir / 'examples',
    kwargs: compile_kernel,
  )
endforeach

# Whole CUDA programs are installed as source, for "tycho cc" to build.
install_subdir('cuda', install_dir: data_dir / 'examples')

# Policies, task sets and experiments are source too.
foreach directory : ['frames', 'papers', 'policies', 'tasks']
  install_subdir(directory, install_dir: data_dir / 'examples', exclude_files: 'compile_flags.txt')
endforeach
