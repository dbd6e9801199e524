// SPDX-License-Identifier: MIT
#version 450
layout(location = 0) in vec4 floats[10];
layout(location = 10) in ivec4 integers[2];
layout(binding = 1) buffer Out { vec4 results[][12]; };

void main()
{
	for (int n = 0; n < 12; n++)
		results[gl_VertexIndex][n] = n < 10 ? floats[n] : vec4(integers[n - 10]);
	gl_Position = vec4(0, 0, 0, 1);
}
