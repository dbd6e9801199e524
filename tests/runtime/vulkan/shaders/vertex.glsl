// SPDX-License-Identifier: MIT
#version 450
#extension GL_EXT_multiview : enable

layout(location = 0) in vec4 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 colour;
// How far each instance moves in x and y, and in w what points add to their size.
layout(push_constant) uniform Push { vec4 step; };

#ifndef wide_vert
void place()
{
	gl_Position = position;
	gl_Position.xy += step.xy * gl_InstanceIndex * position.w;
	gl_PointSize = 1 + step.w;
	colour = tint;
}
#endif

#ifdef mesh_vert
void main() { place(); }
#endif

#ifdef cover_vert
void main()
{
	colour = vec4(gl_VertexIndex & 2, gl_VertexIndex << 1 & 2, 0, 1);
	gl_Position = vec4(2 * colour.xy - 1, 0, 1);
}
#endif

#ifdef wide_vert
// 64 components, with the position.
out gl_PerVertex { vec4 gl_Position; };
layout(location = 1) out vec4 vectors[7];
layout(location = 8) out mat4 matrix;
layout(location = 12) flat out ivec4 numbers;
layout(location = 13, component = 0) out float single;
layout(location = 13, component = 1) out vec3 triple;
layout(location = 14) out Block { vec4 last; };

void main()
{
	gl_Position = position;
	colour = tint;
	for (int i = 0; i < 7; i++)
		vectors[i] = fract(tint * (i + 2) + 0.001);
	matrix = outerProduct(tint, tint.wzyx);
	numbers = gl_VertexIndex * ivec4(1, -3, 0x1000001, 7);
	single = tint.y;
	triple = tint.zwx;
	last = 1 - tint;
}
#endif

#ifdef clip_vert
out float gl_ClipDistance[8];

void main()
{
	place();
	for (int i = 0; i < 8; i++)
		gl_ClipDistance[i] = dot(position.xyw, vec3(cos(i * 0.8), sin(i * 0.8), 0.55));
}
#endif

#ifdef cull_vert
out float gl_ClipDistance[1];
out float gl_CullDistance[2];

void main()
{
	place();
	gl_ClipDistance[0] = position.x + 0.5 * position.w;
	gl_CullDistance[0] = tint.r - 0.7;
	gl_CullDistance[1] = tint.g - 0.7;
}
#endif

#ifdef views_vert
void main()
{
	place();
	gl_Position.x += gl_ViewIndex * position.w / 8;
}
#endif

#ifdef textured_vert
layout(binding = 0) uniform sampler2D image;

void main()
{
	place();
	colour = textureLod(image, position.xy / 2, gl_VertexIndex % 3);
}
#endif

#ifdef stray_vert
void main()
{
	gl_Position = vec4((ivec2(gl_VertexIndex % 32, gl_VertexIndex / 32) + 0.25) / 16 - 1, 0, 1);
	gl_PointSize = 1;
	// Past the buffer's end, only 0 and 1 may be read.
	colour = vec4(lessThanEqual(abs(position) + abs(tint), vec4(2)));
}
#endif
