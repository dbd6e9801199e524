# SPDX-License-Identifier: MIT
test(
  'sampling-formats',
  executable('formats', 'formats.c', dependencies: [fixture_dep, m_dep]),
  protocol: 'tap',
)

if osmesa_dep.found()
  formats_like_mesa = executable(
    'like_mesa',
    'like_mesa.c',
    'requests.c',
    dependencies: [fixture_dep, m_dep, osmesa_dep],
  )
else
  formats_like_mesa = find_program('no_mesa.sh')
endif
test('sampling-like-mesa', formats_like_mesa, protocol: 'tap', timeout: 300)
