// SPDX-License-Identifier: MIT
#version 450
#extension GL_GOOGLE_include_directive : require
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer In { vec4 inputs[]; };
layout(binding = 1) buffer Out { float results[][64]; };
layout(push_constant) uniform Special { float nan, inf; };

/* Fused, this would be the error of rounding x * y. */
float uncontracted(float x, float y)
{
	precise vec2 zero = vec2(y, -y) * mat2(x, x, 0, 0);

	return zero.x;
}

void main()
{
	uint id = gl_GlobalInvocationID.x, k = 0;
	float x = inputs[id].x, y = inputs[id].y, t = inputs[id].z, p = inputs[id].w, whole;
	int exponent;

#define CASE(glsl, c, ulps, absolute) results[id][k++] = glsl;
#include "floats.inc"
}
