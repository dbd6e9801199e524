# SPDX-License-Identifier: MIT
foreach name : ['api', 'builds', 'cc', 'copies', 'driver', 'examples', 'nvcc', 'settings']
  test('cuda-' + name, files(name + '.sh'), protocol: 'tap', timeout: 400)
endforeach
test('cuda-disturbed', files('disturbed.sh'), protocol: 'tap', suite: 'deep', timeout: 900)
# Named as the driver's tests are, so that it runs on every kernel and carrier.
test('kernel-pressure', files('pressure.sh'), protocol: 'tap', timeout: 400)

foreach name, flags : {'O0': ['-O0'], 'O2': ['-O2'], 'spilled': ['-maxrregcount=8']}
  test(
    'cuda-semantics-' + name,
    files('semantics.sh'),
    args: flags,
    protocol: 'tap',
    timeout: 400,
  )
endforeach

test(
  'cuda-programs',
  files('programs.sh'),
  args: ['together', '-O2', '-O0 -g -maxrregcount=16'],
  protocol: 'tap',
  timeout: 400,
)
foreach name, flags : {
  'O0': '-O0',
  'O2': '-O2',
  'g': '-g',
  'spilled': '-maxrregcount=16',
}
  test(
    'cuda-programs-' + name,
    files('programs.sh'),
    args: ['apart', flags],
    protocol: 'tap',
    suite: 'deep',
    timeout: 900,
  )
endforeach

accuracy = executable('accuracy', 'accuracy.c', dependencies: workbench_dep)
test('cuda-accuracy', accuracy, args: [files('accuracy.cu'), '1'], protocol: 'tap', timeout: 300)
test(
  'cuda-accuracy-long',
  accuracy,
  args: [files('accuracy.cu'), '50'],
  protocol: 'tap',
  suite: 'deep',
  timeout: 900,
)

benchmark(
  'translation',
  executable(
    'translation',
    'translation.c',
    dependencies: [bench_dep, workbench_dep],
    build_by_default: false,
  ),
  args: generate.full_path(),
)

# The tests link these with tycho cc; here they are built so that they can be linted.
static_library('count_jobs', 'count_jobs.c', dependencies: [drm_dep, uapi_dep])
static_library('load_module', 'load_module.c', dependencies: cuda_headers_dep)
subdir('graph')
subdir('nested')
