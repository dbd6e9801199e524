// SPDX-License-Identifier: MIT
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 64) in;
layout(binding = 1) buffer Out { uvec4 results[]; };

#define FUNCTION
#define STRUCT
#include "flow.inc"

uint calls = 10;

void exchange(inout uint a, out uint b)
{
	b = a;
	a = calls++;
}

void main()
{
	uint id = gl_GlobalInvocationID.x, a = id, b;
	uvec3 v = uvec3(1, 2, 3);

	exchange(a, b);
	exchange(a, v[id % 3]);
	results[id] = uvec4(branches(id), arrays(id), a + 100 * b, v.x + 100 * v.z);
}
