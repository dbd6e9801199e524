// SPDX-License-Identifier: MIT
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { uvec2 pairs[]; };
layout(binding = 1) buffer Out { uint results[][64]; };

uint mask(bool a, bool b, bool c, bool d)
{
	return uint(a) + 2 * uint(b) + 4 * uint(c) + 8 * uint(d);
}

void main()
{
	uint id = gl_GlobalInvocationID.x, a = pairs[id].x, b = pairs[id].y, k = 0, high, low;
	int x = int(a), y = int(b), n = int(id % 16), top, bottom;
	bvec2 signs = lessThan(ivec2(x, y), ivec2(0));

#define CASE(glsl, c) results[id][k++] = uint(glsl);
#include "integers.inc"
}
