// SPDX-License-Identifier: MIT
// One triangle over the whole viewport.
#version 450

void main()
{
	vec2 corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);

	gl_Position = vec4(4 * corner - 1, 0, 1);
}
