// SPDX-License-Identifier: MIT
#version 450
/* A triangle over the whole target, at a depth of 0.25 and with a w of 2. */
layout(push_constant) uniform Push { float clip_x; };
layout(location = 0) out vec2 at;
out float gl_ClipDistance[2];
out float gl_CullDistance[1];

void main()
{
	vec2 corner = vec2(gl_VertexIndex % 3 & 1, gl_VertexIndex % 3 >> 1);

	at = 16 * corner;
	gl_Position = vec4(8 * corner - 2, 0.5, 2);
	gl_ClipDistance[0] = 1;
	gl_ClipDistance[1] = at.x - clip_x;
	gl_CullDistance[0] = gl_VertexIndex < 6 ? 3 : -1;
}
