// SPDX-License-Identifier: MIT
#version 450
/* Draws a point's square twice in the second layer, as two strips, with a gap between. */
layout(points) in;
layout(triangle_strip, max_vertices = 8) out;
layout(location = 0) in vec4 data[];
layout(location = 0) out vec4 color;

void main()
{
	for (int strip = 0; strip < 2; strip++) {
		for (int n = 0; n < 4; n++) {
			gl_Position = gl_in[0].gl_Position + vec4(n % 2 / 2.0 - 0.25, n / 2 / 2.0 - 0.25 + strip, 0, 0);
			gl_Layer = 1;
			gl_PrimitiveID = 10 * gl_PrimitiveIDIn + strip;
			color = data[0];
			EmitVertex();
		}
		EndPrimitive();
	}
}
