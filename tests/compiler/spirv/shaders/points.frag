// SPDX-License-Identifier: MIT
#version 450
layout(location = 0) in vec4 data;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;

void main()
{
	first = data;
	second = vec4(gl_PointCoord, gl_PrimitiveID, gl_Layer);
}
