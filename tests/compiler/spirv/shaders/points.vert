// SPDX-License-Identifier: MIT
#version 450
/* Vertex n is a square of two pixels, in the first row of such squares. */
layout(location = 0) out vec4 data[16];

void main()
{
	gl_Position = vec4(gl_VertexIndex % 4 / 2.0 - 0.75, -0.75, 0, 1);
	gl_PointSize = 2;
	for (int n = 0; n < 16; n++)
		data[n] = vec4(gl_VertexIndex, n, 4 * n + 2, 4 * n + 3);
}
