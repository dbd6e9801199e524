# SPDX-License-Identifier: MIT
test('cuda-nested', files('nested.sh'), protocol: 'tap', timeout: 400)
test(
  'cuda-nested-disturbed',
  files('disturbed.sh'),
  protocol: 'tap',
  suite: 'deep',
  timeout: 900,
)
