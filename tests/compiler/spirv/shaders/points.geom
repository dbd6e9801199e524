// SPDX-License-Identifier: MIT
#version 450
/* Vulkan's least limits: 64 components in, 32 invocations, 256 vertices and more than 1024 components out. */
layout(triangles_adjacency, invocations = 32) in;
layout(points, max_vertices = 256) out;
layout(location = 0) in vec4 data[][16];
layout(location = 0) out vec4 color;

void main()
{
	/* Each invocation has two pixels, and draws on them in turn. Four points are too many. */
	for (int n = 0; n < 260; n++) {
		int pixel = 2 * gl_InvocationID + n % 2;

		gl_Position = vec4((vec2(pixel % 8, pixel / 8) + 0.5) / 4 - 1, 0, 1);
		gl_PointSize = gl_in[n % 6].gl_PointSize / 2;
		color = data[pixel % 6][pixel % 16] + vec4(0, 0, 0, 1000 * n);
		EmitVertex();
	}
}
