# SPDX-License-Identifier: MIT
test('compatibility-host', files('host.sh'), protocol: 'tap', timeout: 120)
test('compatibility-guest', files('guest.sh'), protocol: 'tap', suite: 'guest', timeout: 180)
