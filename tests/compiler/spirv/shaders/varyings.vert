// SPDX-License-Identifier: MIT
#version 450
/* The second corner has a w of 2, so that perspective shows. */
layout(location = 0) out float smooth_x;
layout(location = 0, component = 2) out vec2 shared_location;
layout(location = 1) out float linear_x;
layout(location = 2) out ivec2 ids;
layout(location = 3) out vec4 unread;
layout(location = 4) out Block { mat2 matrix; float array[3]; layout(location = 31) float last; } block;
layout(location = 10) out float centroid_x;

void main()
{
	vec2 corner = vec2(gl_VertexIndex % 3 & 1, gl_VertexIndex % 3 >> 1);

	gl_Position = vec4(4 * corner - 1, 0, 1) * (1 + corner.x);
	smooth_x = linear_x = centroid_x = corner.x;
	shared_location = vec2(5, 6);
	ids = ivec2(gl_VertexIndex, gl_InstanceIndex);
	unread = vec4(9);
	block.matrix = mat2(1, 2, 3, 4);
	for (int n = 0; n < gl_InstanceIndex; n++)
		block.array[n] = 10 * n;
	block.last = 7;
}
