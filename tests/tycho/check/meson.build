# SPDX-License-Identifier: MIT
test('check', files('check.sh'), protocol: 'tap', timeout: 400)
test('check-examples', files('examples.sh'), protocol: 'tap', suite: 'deep', timeout: 1800)
benchmark('check', find_program('overhead.sh'))
