// SPDX-License-Identifier: MIT
// It only moves the texel's bits, so it serves formats of integers too.
#version 450

layout(set = 0, binding = 0) uniform sampler2D source;
layout(push_constant) uniform Blit {
	vec2 scale;
	vec2 shift;
	float z;
};
layout(location = 0) out vec4 color;

void main()
{
	color = textureLod(source, gl_FragCoord.xy * scale + shift, 0);
}
