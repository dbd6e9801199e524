# SPDX-License-Identifier: MIT
# run.sh gives these the debug kernel.
test('kunit', files('kunit.sh'), protocol: 'tap', suite: 'deep-debug', timeout: 120)
test('igt', files('igt.sh'), protocol: 'tap', suite: ['deep-debug', 'guest', 'free'], timeout: 300)
test(
  'fuzz-ioctls',
  files('ioctls.sh'),
  args: executable('fuzz_ioctls', 'fuzz_ioctls.c', include_directories: '../kernel', dependencies: kernel_test_dep).full_path(),
  protocol: 'tap',
  suite: 'deep-debug',
  timeout: 0,
)
test('reload', files('reload.sh'), protocol: 'tap', suite: ['deep-debug', 'guest', 'free'], timeout: 600)
test(
  'nonsense',
  files('nonsense.sh'),
  args: executable('nonsense', 'nonsense.c', include_directories: '../kernel', dependencies: kernel_test_dep).full_path(),
  protocol: 'tap',
  suite: 'deep-debug',
  timeout: 300,
)

# It limits each sample's time itself.
test('samples', files('samples.sh'), args: files('samples.txt'), protocol: 'tap', suite: 'deep-samples', timeout: 0)
test(
  'piglit',
  files('piglit.sh'),
  args: [files('piglit.txt'), shared_module('regex_cache', 'regex_cache.c', gnu_symbol_visibility: 'default').full_path()],
  protocol: 'tap',
  suite: 'deep-piglit',
  timeout: 0,
)
