// SPDX-License-Identifier: MIT
// The mean of a pixel's samples; or for integers, the bits of the first.
#version 450

layout(set = 0, binding = 0) uniform sampler2DMS source;
layout(push_constant) uniform Resolve {
	ivec2 shift;
	uint is_integer;
};
layout(location = 0) out vec4 color;

void main()
{
	ivec2 at = ivec2(gl_FragCoord.xy) + shift;

	color = texelFetch(source, at, 0);
	if (is_integer == 0)
		color = (color + texelFetch(source, at, 1) + texelFetch(source, at, 2) +
			 texelFetch(source, at, 3)) * 0.25;
}
