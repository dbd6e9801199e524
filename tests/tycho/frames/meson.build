# SPDX-License-Identifier: MIT
test('frames-flips', executable('flips', 'flips.c', dependencies: [cmocka_dep, commands_dep]), protocol: 'tap')
test('frames-guest', files('guest.sh'), protocol: 'tap', suite: ['guest', 'shared'], timeout: 120)
test('frames-hog', files('hog.sh'), protocol: 'tap', suite: 'deep-frames', timeout: 3600)
